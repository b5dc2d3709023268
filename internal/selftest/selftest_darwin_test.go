//go:build long

package selftest

import (
	"testing"

	"deskhand/internal/desktop/macos"
)

// The app that runs this needs the Accessibility and Screen Recording grants.
func TestEveryAbilityWorksOnMacOS(t *testing.T) {
	b, err := macos.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	report := Run(t.Context(), b, windowCommand("usual"))
	if t.Log(report); !report.OK() {
		t.Error("an ability failed")
	}
}
