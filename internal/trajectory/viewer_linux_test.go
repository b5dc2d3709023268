//go:build long

package trajectory

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"deskhand/internal/console/consoletest"
)

func TestViewerStepsByKeyboardAndPointerInChromium(t *testing.T) {
	t.Cleanup(consoletest.CloseBrowser)
	tab := consoletest.Open(t, "file://"+stop(t, recorded(t, 3)))
	const showing = `[...document.querySelectorAll("section")].map((s) => Number(s.checkVisibility())).join("")`
	tab.Await(showing+` + document.activeElement.id`, "100turn-1")
	tab.Keys(kb.ArrowDown)
	tab.Await(showing, "010")
	tab.Eval(`document.querySelectorAll("section")[1].querySelector("label:last-of-type").click()`)
	tab.Await(showing, "001")
	tab.Await(`document.querySelector("input:checked ~ section pre").textContent`, hostile)
	tab.Await(`document.querySelectorAll("img, script").length`, "0")
	tab.Resize(320)
	tab.Await(`document.querySelector("input:checked ~ section").scrollWidth`, "320")
}
