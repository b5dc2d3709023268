//go:build long

package e2e

import (
	"image"
	"testing"

	"deskhand/internal/sandbox"
	"deskhand/internal/testdesk"
)

func TestCoversAreFoundOnAScaledDisplay(t *testing.T) {
	for name, open := range map[string]func(*testdesk.Desk, string, ...string) *testdesk.App{
		"chromium": (*testdesk.Desk).Chromium, "firefox": (*testdesk.Desk).Firefox,
	} {
		t.Run(name, func(t *testing.T) {
			desk := testdesk.Start(t, sandbox.Options{Size: image.Pt(2600, 1800), Env: []string{"GDK_SCALE=2"}})
			clickAmongCovers(t, desk, open(desk, desk.Serve(coversPage)).Window)
		})
	}
}
