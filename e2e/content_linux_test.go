package e2e

import (
	"testing"

	"deskhand/internal/sandbox"
	"deskhand/internal/testdesk"
)

func TestAWindowGivesTheHalfThatExistsAndSaysWhyTheOtherIsMissing(t *testing.T) {
	desk := testdesk.Start(t)
	probe, terminal := desk.Probe(testdesk.GTK3), desk.Xterm()
	agent := desk.Deskhand().Connect()
	agent.Read(terminal.ID, `no outline: "xterm"`).Picture()

	probe.SetText("name", "Ada")
	probe.Minimize()
	reply := agent.Read(probe.ID, "no picture")
	says(t, reply, "minimized", `"Name" = "Ada"`, `"Colour" = "Red"`)
	if len(reply.Images) > 0 {
		t.Error("a minimized window has a picture")
	}
}

func TestAnAppThatMustRestartForItsTreeIsNamed(t *testing.T) {
	desk := testdesk.Start(t, sandbox.Options{AccessibilityOff: true})
	url := desk.Serve("<title>Early</title><button>Found</button>")
	early := desk.Chromium(url)
	desk.AwaitWindow("Early")

	agent := desk.Deskhand().Connect()
	says(t, agent.Read(early.ID, "no outline"), `"chromium"`, "restart the app")
	early.Kill()
	restarted := desk.Chromium(url)
	agent.Read(restarted.ID, `button "Found"`)
}
