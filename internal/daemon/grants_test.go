package daemon

import (
	"testing"

	"deskhand/internal/desktop"
)

func TestADaemonYieldsOnlyToAClientThatIsAllowedMore(t *testing.T) {
	const trees, pictures = desktop.AbilityAccessibility, desktop.AbilityScreenRecording
	home := t.TempDir()
	place := func(version, holder string, missing ...string) Place {
		p := placeIn(t, home, version)
		p.Grants = func() desktop.Grants { return desktop.Grants{Holder: holder, Missing: missing} }
		return p
	}
	first := serve(t, place("1.1.0", "Terminal", pictures))
	granted := place("1.1.0", "Editor")
	if s, err := granted.Status(t.Context()); err != nil || s.Grants.Holder != "Terminal" || len(s.Grants.Missing) != 1 {
		t.Errorf("the status has %+v, %v", s.Grants, err)
	}
	for _, p := range []Place{place("1.1.0", "Editor", pictures), place("1.1.0", "Editor", trees), place("1.0.0", "Editor"), place("1.1.0", "")} {
		if expect(t, client(t, p), "", "list_windows", ""); first.left() {
			t.Fatalf("it gave way to %s with %+v", p.Build.Version, p.Grants())
		}
	}
	release := first.Hold("a recording")
	if expect(t, client(t, granted), "", "list_windows", ""); first.left() {
		t.Fatal("it gave way during a recording")
	}
	release()
	if expect(t, client(t, granted), "", "list_windows", ""); !first.left() {
		t.Error("it did not give way")
	}
}
