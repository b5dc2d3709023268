//go:build long

package matrix

import (
	"fmt"
	"testing"

	"deskhand/internal/testdesk"
)

// A waylandPerson is in their pad, or has left the app in front for the agent.
type waylandPerson struct {
	desk   *testdesk.Compositor
	pad    *testdesk.Probe
	active bool
}

const waylandApp = "On trial"

func (p waylandPerson) Resume(t *testing.T, upset bool) {
	desk := p.desk.For(t)
	if upset {
		if desk.Has("Probe dialog") {
			desk.GoTo("Probe dialog")
			desk.Press("Probe dialog", "escape")
		}
		desk.GoTo(waylandApp)
		desk.Press(waylandApp, "escape")
	}
	desk.GoTo(map[bool]string{true: waylandApp, false: testdesk.PadTitle}[p.active])
	p.pad.For(t).Forget()
}

func (p waylandPerson) Undisturbed(t *testing.T) error {
	if strays := p.pad.For(t).Input(); len(strays) > 0 {
		return fmt.Errorf("the person's window got %+v", strays)
	}
	return await(Deskhand{}.Patience(), "whether the person has the focus", !p.active, func() bool {
		return p.desk.For(t).Find(testdesk.PadTitle).Active
	})
}

func waylandColumns(t *testing.T, name string, desk *testdesk.Compositor, agent *testdesk.Agent) {
	t.Helper()
	pad := desk.Pad()
	for _, toolkit := range []testdesk.Toolkit{testdesk.GTK3, testdesk.GTK4, testdesk.Qt6, testdesk.Chromium} {
		for _, heading := range []string{name + ", active", name} {
			t.Run(string(toolkit)+"/"+heading, func(t *testing.T) {
				desk := desk.For(t)
				probe := desk.Probe(toolkit, testdesk.ProbeOptions{Title: waylandApp, Rows: 40})
				window := desk.Find(waylandApp).ID
				agent.For(t).Read(window, `menuitem "Edit"`)
				Run(t, Stage{
					Desktop: heading, App: ToolkitName(toolkit), Window: window, Driver: Deskhand{agent},
					Person: waylandPerson{desk, pad, heading != name}, Actions: ProbeActions(probe),
				})
				probe.Kill()
				testdesk.Eventually(t, "the window to go", func() bool { return !desk.Has(waylandApp) })
			})
		}
	}
}

func TestMatrixOnSway(t *testing.T) {
	sway := testdesk.Sway(t, "output * resolution 2000x900")
	sway.Swaymsg("seat seat0 fallback true; seat deskhand fallback false")
	waylandColumns(t, "sway", sway, sway.Deskhand().Connect())
}

func TestMatrixOnKWin(t *testing.T) {
	kwin := testdesk.KWin(t, 5, true)
	waylandColumns(t, "KWin", kwin, kwin.Deskhand().Connect())
}

func TestMatrixOnGNOME(t *testing.T) {
	gnome := testdesk.GNOME(t, true)
	agent := gnome.Deskhand().Connect()
	gnome.AllowInput(agent)
	waylandColumns(t, "GNOME", gnome, agent)
}
