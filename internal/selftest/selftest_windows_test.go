//go:build long

package selftest

import (
	"testing"

	"deskhand/internal/desktop/win32"
)

func TestEveryAbilityWorksOnWindows(t *testing.T) {
	b, err := win32.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	report := Run(t.Context(), b, windowCommand("usual"))
	t.Log(report)
	for _, r := range report.Results {
		// Wine has no route to the pixels of a covered window.
		if r.Outcome != Passed && (r.Outcome != Absent || r.Ability != "picture, covered") {
			t.Errorf("%+v", r)
		}
	}
}
