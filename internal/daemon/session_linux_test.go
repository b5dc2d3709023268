package daemon

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestWhatAHostStrippedIsRecoveredFromOneDesktopOnly(t *testing.T) {
	const session = "HOME=/h XDG_CONFIG_HOME=/c DISPLAY=:0.0 WAYLAND_DISPLAY=w DBUS_SESSION_BUS_ADDRESS=bus XDG_RUNTIME_DIR=/r OTHER=x"
	const private = "HOME=/p DISPLAY=:5 DBUS_SESSION_BUS_ADDRESS=own XDG_RUNTIME_DIR=/p/r DESKHAND_SANDBOX=1 DESKHAND_CONFIG_DIR=/c/d"
	for _, c := range []struct {
		name, env string
		above     []string
		want      string
	}{
		{"everything", "", []string{"", session}, "HOME=/h XDG_CONFIG_HOME=/c DISPLAY=:0.0 WAYLAND_DISPLAY=w DBUS_SESSION_BUS_ADDRESS=bus XDG_RUNTIME_DIR=/r"},
		{"all but the display", "HOME=/h DISPLAY=unix:0", []string{"DISPLAY=:0", session}, "XDG_CONFIG_HOME=/c WAYLAND_DISPLAY=w DBUS_SESSION_BUS_ADDRESS=bus XDG_RUNTIME_DIR=/r"},
		{"all but Wayland", "HOME=/x WAYLAND_DISPLAY=w", []string{session}, "DISPLAY=:0.0 DBUS_SESSION_BUS_ADDRESS=bus XDG_RUNTIME_DIR=/r"},
		{"another display", "HOME=/x DISPLAY=:7", []string{session}, ""},
		{"no display, on purpose", "HOME=/x DISPLAY=", []string{session}, ""},
		{"a private desktop", "", []string{private, session}, private},
	} {
		t.Run(c.name, func(t *testing.T) {
			var sources [][]string
			for _, source := range c.above {
				sources = append(sources, strings.Fields(source))
			}
			if got := strings.Join(recovered(strings.Fields(c.env), slices.Values(sources)), " "); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestEachSpellingOfADisplayHasOneName(t *testing.T) {
	for env, want := range map[string]string{
		"DISPLAY=:1.0": ":1",
		"DISPLAY=unix:1 WAYLAND_DISPLAY=wayland-0": ":1",
		"DISPLAY=box.lan:10.0":                     "box.lan:10",
		"WAYLAND_DISPLAY=w XDG_RUNTIME_DIR=/r":     "/r/w",
		"WAYLAND_DISPLAY=/r/w":                     "/r/w",
		"HOME=/h":                                  "",
	} {
		if got := desktopName(strings.Fields(env)); got != want {
			t.Errorf("%s: got %q", env, got)
		}
	}
}

func TestADaemonOfAnEarlierLoginGivesWay(t *testing.T) {
	display := filepath.Join(t.TempDir(), "display")
	must(t, os.WriteFile(display, nil, 0o600))
	p := placeIn(t, t.TempDir(), "1.0.0", "DISPLAY=", "WAYLAND_DISPLAY="+display)
	expect(t, client(t, p), "", "list_windows", "")
	first := pidAt(t, p)
	must(t, os.Chtimes(display, time.Time{}, time.Now().Add(time.Hour)))
	expect(t, client(t, p), "", "list_windows", "")
	if pidAt(t, p) == first {
		t.Error("the old daemon still serves")
	}
}
