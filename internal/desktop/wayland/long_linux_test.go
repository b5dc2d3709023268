//go:build long

package wayland_test

import (
	"testing"
	"time"

	"deskhand/internal/testdesk"
)

var onlyForeground = []string{"BackgroundClick", "BackgroundKeys"}

// doEverything runs what must hold under any compositor that pictures covered windows.
func doEverything(t *testing.T, c *testdesk.Compositor, agent *testdesk.Agent) {
	t.Helper()
	for _, task := range []struct {
		name string
		do   func(*testing.T, *testdesk.Compositor, *testdesk.Agent)
	}{
		{"a letter is written", writeALetter},
		{"leaving stops the typing", loseTheFocus},
		{"their clipboard is not pasted", keepThePersonsClipboard},
		{"a covered window is pictured", seeUnderACover},
		{"picture, bounds and clicks agree", func(t *testing.T, c *testdesk.Compositor, agent *testdesk.Agent) {
			for _, toolkit := range []testdesk.Toolkit{testdesk.GTK3, testdesk.GTK4, testdesk.Qt6} {
				aimWell(t, c, agent, toolkit, ownTitleBar)
			}
		}},
	} {
		t.Run(task.name, func(t *testing.T) { task.do(t, c.For(t), agent.For(t)) })
	}
}

// seeUnderACover checks that a covered window's picture is its own, and is fresh.
func seeUnderACover(t *testing.T, c *testdesk.Compositor, agent *testdesk.Agent) {
	t.Helper()
	probe := c.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "Underneath"})
	id := find(agent, "Underneath")
	c.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "On top", Env: []string{"GDK_DPI_SCALE=2"}})
	c.GoTo("On top")
	c.Cover()
	dotIn(t, agent, id)
	// A window that keeps changing is let go, and a covered one then stops drawing.
	probe.SetText("name", "changed")
	time.Sleep(time.Second)
	probe.SetText("name", "changed again")
	probe.Remove("canvas")
	picture := agent.Do("get_window_state", args{"window_id": id}).Picture()
	if dot, other := testdesk.Spot(picture, red), testdesk.Spot(picture, magenta); !dot.Empty() || !other.Empty() {
		t.Errorf("the picture has the removed dot at %v, and the cover at %v", dot, other)
	}
}

