//go:build long

package wayland_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"deskhand/internal/desktop"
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
		{"memory is kept", func(t *testing.T, c *testdesk.Compositor, _ *testdesk.Agent) { remember(t, c) }},
		{"a late dialog is outlasted", outlastALateDialog},
		{"big apps are worked in", workInBigApps},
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

// remember checks that memory keeps what the person sees, and nothing of an excluded app.
func remember(t *testing.T, c *testdesk.Compositor) {
	t.Helper()
	hand := c.Deskhand().Configure("memory = true\ninterval_seconds = 2\nexclude_apps = [\"pad\"]")
	agent, pad := hand.Connect(), c.Pad()
	pad.SetText("notes", "narwhal")
	time.Sleep(2500 * time.Millisecond)
	c.Mousepad(c.File("notes.txt", "walrus 部署\n"))
	c.GoTo("notes.txt")
	agent.Await("screen_now", nil, "walrus 部署")
	agent.Await("screen_search", args{"query": "walrus"}, "[entry ")
	if kept := hand.Run("memory", "export").Stdout; strings.Contains(kept, "narwhal") || !strings.Contains(kept, "walrus 部署") {
		t.Errorf("memory holds:\n%s", kept)
	}
	hand.Run("stop")
}

// workInBigApps types into and clicks on the browsers, and fills and saves a sheet.
func workInBigApps(t *testing.T, c *testdesk.Compositor, agent *testdesk.Agent) {
	t.Helper()
	for _, browser := range []testdesk.Toolkit{testdesk.Firefox, testdesk.Chromium} {
		t.Run(string(browser), func(t *testing.T) {
			c, agent := c.For(t), agent.For(t)
			probe := c.Probe(browser, testdesk.ProbeOptions{Title: "In " + string(browser)})
			id := find(agent, "In "+string(browser))
			name := agent.Read(id, `textbox "Name"`).Index(`textbox "Name"`)
			agent.Do("type_text", args{"window_id": id, "element_index": name, "text": "Ça " + testdesk.TaskText, "delivery_mode": "foreground"})
			testdesk.EventuallyEqual(t, "the field", "Ça "+testdesk.TaskText, func() string { return probe.State().Name })
			hitDot(t, agent, probe, id)
			hitButton(t, agent, probe, id)
		})
	}
	t.Run("Calc", func(t *testing.T) {
		c, agent := c.For(t), agent.For(t)
		path := c.File("costs.csv", "Item,Cost\nTeapot,30\n")
		c.Calc(path)
		id := find(agent, "costs.csv - LibreOffice")
		agent.Read(id, "Teapot")
		agent.Do("bring_to_front", args{"window_id": id})
		agent.Do("set_value", args{"window_id": id, "name": "A3", "value": "茶"})
		agent.Do("set_value", args{"window_id": id, "name": "B3", "value": "=B2+12"})
		agent.Do("press_key", args{"window_id": id, "key": "ctrl+s"})
		testdesk.EventuallyEqual(t, "the saved sheet", "Item,Cost\nTeapot,30\n茶,42\n", func() string {
			saved, _ := os.ReadFile(path)
			return string(saved)
		})
		agent.Await("get_window_state", args{"window_id": id}, "picture=")
	})
}

// aimOnEveryScreen checks pictures, bounds, clicks and keys under scaling, for native and X11 windows.
func aimOnEveryScreen(t *testing.T, start func(*testing.T, testdesk.Screen) (*testdesk.Compositor, *testdesk.Agent)) {
	t.Helper()
	for _, scale := range []float64{1, 1.25, 2} {
		t.Run(fmt.Sprintf("%g times", scale), func(t *testing.T) {
			c, agent := start(t, testdesk.Screen{Scale: scale, X11: true})
			for _, toolkit := range []testdesk.Toolkit{testdesk.GTK4, testdesk.Qt6} {
				aimWell(t, c, agent, toolkit, ownTitleBar)
			}
			typeIntoBoth(t, c, agent)
		})
	}
}

// stayOutWhileLocked checks that a locked screen stops reads and input.
func stayOutWhileLocked(t *testing.T, c *testdesk.Compositor, agent *testdesk.Agent, lock func()) {
	t.Helper()
	pad := c.Pad()
	pad.SetText("notes", "narwhal")
	id := find(agent, "pad")
	agent.Read(id, "narwhal")
	lock()
	testdesk.Eventually(t, "the refusal", func() bool { return agent.Call("get_window_state", args{"window_id": id}).Code() == desktop.Protected })
	agent.Refused(desktop.Protected, "list_windows", nil)
	agent.Refused(desktop.Protected, "type_text", args{"window_id": id, "text": "x", "delivery_mode": "foreground"})
	if now := agent.Call("screen_now", nil); strings.Contains(now.Text, "narwhal") || pad.State().Notes != "narwhal" {
		t.Errorf("screen_now gave %s, and the window holds %q", now.Text, pad.State().Notes)
	}
}

// wantDoctor checks that doctor says each of these.
func wantDoctor(t *testing.T, hand *testdesk.Deskhand, words ...string) {
	t.Helper()
	said := hand.Run("doctor").Stdout
	for _, word := range words {
		if !strings.Contains(said, word) {
			t.Errorf("doctor did not say %q:\n%s", word, said)
		}
	}
}

func TestLabwcTakesKeysAndRefusesTheRest(t *testing.T) {
	c := testdesk.Wlroots(t, "labwc")
	hand := c.Deskhand()
	t.Run("leaving stops the typing", func(t *testing.T) { loseTheFocus(t, c.For(t), hand.Connect().For(t)) })
	probe, pad := c.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "Probe"}), c.Pad()
	workThroughTheAppAlone(t, hand, probe, "deskhand mcp --sandbox")
	wantDoctor(t, hand, "keys only")
	typeWithoutPlaces(t, c, hand.Connect(), probe, pad)
}

// slowApp opens a dialog half a second after its button is pressed.
const slowApp = `import gi
gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk
window, button = Gtk.Window(title="Slow"), Gtk.Button(label="Go")
button.connect("clicked", lambda _: GLib.timeout_add(500, Gtk.Dialog(title="Late", transient_for=window).present))
window.add(button)
window.show_all()
Gtk.main()`

// outlastALateDialog checks that a dialog which comes after the reply does not keep the person's focus.
func outlastALateDialog(t *testing.T, c *testdesk.Compositor, agent *testdesk.Agent) {
	t.Helper()
	c.Launch("/usr/bin/python3", "-c", slowApp)
	id := find(agent, "Slow")
	button := agent.Read(id, `button "Go"`).Index(`button "Go"`)
	c.Pad()
	agent.Do("click", args{"window_id": id, "element_index": button})
	c.Find("Late")
	time.Sleep(time.Second)
	testdesk.Eventually(t, "the person's focus", func() bool { return c.Find(testdesk.PadTitle).Active })
}
