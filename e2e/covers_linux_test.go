package e2e

import (
	_ "embed"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

//go:embed testdata/covers.html
var coversPage string

func TestAClickOnAPageNeverGoesToWhatCoversItsElement(t *testing.T) {
	t.Run("chromium", func(t *testing.T) {
		desk := testdesk.Start(t)
		clickAmongCovers(t, desk, desk.Chromium(desk.Serve(coversPage)).Window)
	})
	t.Run("firefox", func(t *testing.T) {
		desk := testdesk.Start(t)
		clickAmongCovers(t, desk, desk.Firefox(desk.Serve(coversPage)).Window)
	})
}

func clickAmongCovers(t *testing.T, desk *testdesk.Desk, window testdesk.Window) {
	t.Helper()
	desk.Pad()
	agent := desk.Deskhand().Connect()
	agent.Read(window.ID, "Order 2")
	hits := func(want, tool string, pairs ...any) {
		t.Helper()
		agent.Do(tool, on(window.ID, pairs...))
		desk.AwaitWindow("Hit " + want + ".")
	}

	// Scrolling just far enough leaves the first under the footer, and the second under the header.
	hits("Order 70", "click", "name", "Order 70")
	hits("Order 20", "click", "name", "Order 20", "count", 2)
	hits("Midway", "click", "name", "Midway") // The footer is a dialog, and keeps only its own part from clicks.
	says(t, agent.Do("type_text", on(window.ID, "name", "Nick", "text", "Ada")), "confirmed")
	hits("Dark", "set_value", "role", "switch", "name", "Dark", "value", "true")
	hits("Land 33", "set_value", "name", "Country", "value", "Land 33")

	hits("Ask", "click", "name", "Ask")
	agent.Read(window.ID, "Sure?")
	agent.Refused(desktop.NotActionable, "click", on(window.ID, "name", "Wipe all"))
	desk.AwaitWindow("Hit Ask.")
	hits("No", "click", "name", "No")
}
