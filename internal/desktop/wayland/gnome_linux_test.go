//go:build long

package wayland_test

import (
	"image"
	"path/filepath"
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
	"deskhand/internal/testdesk"
)

func TestGNOMEConforms(t *testing.T) {
	gnome := testdesk.GNOME(t, true)
	backend := gnome.Open()
	for _, checker := range backend.Checkers {
		checker.Checks(t.Context(), true)
	}
	gnome.Answer(true)
	for _, toolkit := range []testdesk.Toolkit{testdesk.GTK3, testdesk.GTK4, testdesk.Qt6} {
		t.Run(string(toolkit), func(t *testing.T) {
			subject := gnome.For(t).Subject(toolkit)
			subject.Lacks = onlyForeground
			desktoptest.Run(t, backend, subject)
		})
	}
}

func TestTasksOnGNOME(t *testing.T) {
	gnome := testdesk.GNOME(t, true)
	agent := gnome.Deskhand().Connect()
	gnome.AllowInput(agent)
	doEverything(t, gnome, agent)
	pad := gnome.Pad()
	agent.Refused(desktop.Protected, "press_key", args{"window_id": find(agent, "pad"), "key": "alt+f2"})
	if input := pad.Input(); len(input) > 0 {
		t.Errorf("the window got %+v", input)
	}
}

func TestGNOMEAsksThePersonOnce(t *testing.T) {
	gnome := testdesk.GNOME(t, true)
	hand := gnome.Deskhand()
	agent, pad := hand.Connect(), gnome.Pad()
	key := args{"window_id": find(agent, "pad"), "key": "k", "delivery_mode": "foreground"}
	refused := func(why string) {
		t.Helper()
		testdesk.Eventually(t, why, func() bool {
			return strings.Contains(agent.Refused(desktop.PermissionMissing, "press_key", key).Text, why)
		})
	}
	refused("is asking the person")
	gnome.Find(testdesk.ConsentTitle)
	agent.Refused(desktop.Protected, "get_window_state", args{"window_id": gnome.Find(testdesk.ConsentTitle).ID})
	gnome.Answer(false)
	refused("has not allowed")
	if said := hand.Run("doctor").Stdout; gnome.Has(testdesk.ConsentTitle) || !strings.Contains(said, "check_permissions") || len(pad.Input()) > 0 {
		t.Errorf("after a no, the window got %+v and doctor said:\n%s", pad.Input(), said)
	}

	agent.Do("check_permissions", args{"prompt": true})
	gnome.Answer(true)
	agent.Do("press_key", key)
	hand.Run("stop")
	key["window_id"] = find(agent, "pad")
	agent.Do("press_key", key)
	testdesk.EventuallyEqual(t, "the keys", []string{"k", "k"}, pad.Keys)
}

func TestGNOMEWithoutTheExtensionIsReadAndRefusesTheRest(t *testing.T) {
	gnome := testdesk.GNOME(t, false)
	probe := gnome.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "Probe"})
	workThroughTheAppAlone(t, gnome.Deskhand(), probe, "deskhand install gnome")
}

func TestScalingAndX11OnGNOME(t *testing.T) {
	aimOnEveryScreen(t, func(t *testing.T, screen testdesk.Screen) (*testdesk.Compositor, *testdesk.Agent) {
		gnome := testdesk.GNOME(t, true, screen)
		agent := gnome.Deskhand().Connect()
		gnome.AllowInput(agent)
		return gnome, agent
	})
}

func TestThePersonStaysInChargeOnGNOME(t *testing.T) {
	gnome := testdesk.GNOME(t, true)
	hand := gnome.Deskhand()
	agent := hand.Connect()
	wantDoctor(t, hand, "through deskhand's extension", "check_permissions")
	saver := gnome.Bus().Object("org.gnome.Shell", "/org/gnome/ScreenSaver")
	stayOutWhileLocked(t, gnome, agent, func() { saver.Go("org.gnome.ScreenSaver.Lock", 0, nil) })

	// GNOME stops extensions while it is locked, so the chord must be taken anew.
	saver.Call("org.gnome.ScreenSaver.SetActive", 0, false)
	agent.Await("list_windows", nil, "pad")
	const ctrl, alt, shift, escape = 0xffe3, 0xffe9, 0xffe1, 0xff1b
	testdesk.Eventually(t, "the switch to go off", func() bool {
		gnome.KeysOfGNOME(ctrl, alt, shift, escape)
		return agent.Call("list_windows", nil).Code() == desktop.SwitchedOff
	})

	gnome.DeskhandInGNOME("uninstall", "gnome")
	if left, _ := filepath.Glob(filepath.Join(gnome.Home(), ".local/share/gnome-shell/extensions/*")); len(left) > 0 {
		t.Errorf("uninstall left %q", left)
	}
	other := gnome.Deskhand()
	testdesk.Eventually(t, "the extension to stop", func() bool { return strings.Contains(other.Run("doctor").Stdout, "deskhand install gnome") })
}

func TestGNOMEWithoutTheExtensionPicturesTheActiveWindowOnceAllowed(t *testing.T) {
	gnome := testdesk.GNOME(t, false)
	hand := gnome.Deskhand()
	agent := hand.Connect()
	gnome.Launch("/usr/bin/python3", "-c", backdrop)
	find(agent, "Backdrop")
	gnome.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "Probe"})
	state := args{"window_id": find(agent, "Probe")}
	agent.Await("get_window_state", state, "check_permissions")
	agent.Do("check_permissions", args{"prompt": true})
	agent.Await("get_window_state", state, "is asking the person")
	gnome.AnswerScreenshots(true)
	agent.Await("get_window_state", state, "picture=")
	hand.Run("stop") // The answer outlasts the daemon.

	own := func(title string) {
		t.Helper()
		picture := agent.Await("get_window_state", args{"window_id": find(agent, title)}, "picture=").Picture()
		if n := count(picture, isMagenta); n > 0 || testdesk.Spot(picture, red).Size() != image.Pt(12, 12) {
			t.Errorf("%s: %d pixels are another window's, and the dot is at %v", title, n, testdesk.Spot(picture, red))
		}
	}
	own("Probe")
	if reply := agent.Do("get_window_state", args{"window_id": find(agent, "Backdrop")}); len(reply.Images) > 0 {
		t.Error("a window that is not the active one was pictured")
	}
	// Two windows of about one size cannot be told apart.
	twin := gnome.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "Twin"})
	agent.Await("get_window_state", args{"window_id": find(agent, "Twin")}, "no way to tell where")
	twin.Kill()
	own("Probe")
	for _, pattern := range []string{"*.png", "*/*.png"} {
		if left, _ := filepath.Glob(filepath.Join(gnome.Home(), pattern)); len(left) > 0 {
			t.Errorf("screenshots were left: %q", left)
		}
	}
	wantDoctor(t, hand, "Screenshot portal")
}

// backdrop is a magenta window behind every other.
const backdrop = `import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
window, style = Gtk.Window(title="Backdrop"), Gtk.CssProvider()
style.load_from_data(b"* { background: #ff00ff; }")
window.get_style_context().add_provider(style, 800)
window.maximize()
window.show()
Gtk.main()`

func TestGNOMERefusesPicturesAfterANo(t *testing.T) {
	gnome := testdesk.GNOME(t, false)
	hand := gnome.Deskhand()
	agent := hand.Connect()
	gnome.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "Probe"})
	state := args{"window_id": find(agent, "Probe")}
	agent.Do("check_permissions", args{"prompt": true})
	gnome.AnswerScreenshots(false)
	if reply := agent.Await("get_window_state", state, "does not let deskhand"); len(reply.Images) > 0 {
		t.Error("a picture came after a no")
	}
	wantDoctor(t, hand, "GNOME's Settings")
}
