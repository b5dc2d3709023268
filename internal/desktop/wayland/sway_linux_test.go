package wayland_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
	"deskhand/internal/testdesk"
)

const floating, ownTitleBar = "for_window [app_id=.*] floating enable", "GTK_CSD=1"

func TestSwayConforms(t *testing.T) {
	for _, toolkit := range []testdesk.Toolkit{testdesk.GTK3, testdesk.GTK4, testdesk.Qt6} {
		t.Run(string(toolkit), func(t *testing.T) {
			sway := testdesk.Sway(t)
			sway.Swaymsg("seat deskhand fallback false")
			backend := sway.Open()
			desktoptest.Run(t, backend, sway.Subject(toolkit))
		})
	}
}

func TestALetterIsWrittenOnSway(t *testing.T) {
	sway := testdesk.Sway(t)
	writeALetter(t, sway, sway.Deskhand().Connect())
}

func TestPictureBoundsAndClicksAgreeOnSway(t *testing.T) {
	for _, c := range []struct {
		name    string
		toolkit testdesk.Toolkit
		env     string
		config  []string
	}{
		{"tiled", testdesk.GTK3, "", nil},
		{"with a shadow", testdesk.GTK3, ownTitleBar, []string{floating}},
		{"at twice the scale", testdesk.GTK4, ownTitleBar, []string{floating, "output * resolution 2000x1600 scale 2"}},
		{"at a fractional scale", testdesk.Qt6, "", []string{floating, "output * resolution 1800x1200 scale 1.5"}},
		{"on a turned screen", testdesk.GTK3, "", []string{floating, "output * transform 90"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			sway := testdesk.Sway(t, c.config...)
			aimWell(t, sway, sway.Deskhand().Connect(), c.toolkit, strings.Fields(c.env)...)
		})
	}
}

func TestAWindowAcrossTwoScreensIsPicturedWhole(t *testing.T) {
	sway := testdesk.Sway(t, floating, "output HEADLESS-1 position 0 0", "output HEADLESS-2 resolution 2000x1800 scale 2 position 1600 0")
	sway.Swaymsg("create_output")
	sway.Swaymsg("focus output HEADLESS-1")
	probe, agent := sway.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "Probe"}), sway.Deskhand().Connect()
	id := find(agent, "Probe")
	sway.Swaymsg("[con_id=%d] move absolute position 1500 100", id)
	hitDot(t, agent, probe, id)
}

func TestWaylandAndX11WindowsBothGetTheirInputOnSway(t *testing.T) {
	sway := testdesk.Sway(t, "xwayland enable")
	typeIntoBoth(t, sway, sway.Deskhand().Connect())
}

func TestThePersonKeepsTheirSeatOnSway(t *testing.T) {
	sway := testdesk.Sway(t, "set $mod Mod1", "bindsym $mod+Return exec true")
	agent := sway.Deskhand().Connect()
	t.Run("leaving stops the typing", func(t *testing.T) { loseTheFocus(t, sway.For(t), agent.For(t)) })
	t.Run("their clipboard is not pasted", func(t *testing.T) { keepThePersonsClipboard(t, sway.For(t), agent.For(t)) })

	probe := sway.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "Probe"})
	id := find(agent, "Probe")
	pad := sway.Pad()
	dot := dotIn(t, agent, id)
	t.Run("background input is refused without a seat that the app has", func(t *testing.T) {
		click := args{"window_id": id, "x": dot.X, "y": dot.Y}
		agent.For(t).Refused(desktop.BackgroundUnavailable, "click", click)
		sway.For(t).Swaymsg("seat deskhand fallback false")
		if reply := agent.For(t).Refused(desktop.BackgroundUnavailable, "click", click); !strings.Contains(reply.Text, "started before") {
			t.Error(reply.Text)
		}
		agent.For(t).Do("type_text", args{"window_id": id, "role": "textbox", "name": "Name", "text": "你好"})
		if input, name := append(probe.Input(), pad.Input()...), probe.State().Name; len(input) > 0 || name != "你好" {
			t.Errorf("the windows got %+v, and the field holds %q", input, name)
		}
	})
	t.Run("their pointer and focus come back", func(t *testing.T) {
		sway.For(t).Swaymsg("seat seat0 cursor set 1234 567")
		hitDot(t, agent.For(t), probe.For(t), id)
		if at := agent.For(t).Do("get_cursor_position", nil).Text; !strings.Contains(at, "1234") || !strings.Contains(at, "567") {
			t.Errorf("the pointer is at %s", at)
		}
		sway.For(t).Press(testdesk.PadTitle, "k")
		pad.For(t).Await("key_down", "k")
	})
	t.Run("sway's own chords are not sent", func(t *testing.T) {
		agent.For(t).Refused(desktop.Protected, "press_key", args{"window_id": id, "key": "alt+return", "delivery_mode": "foreground"})
	})
}

func TestPicturesOnSwayShowNoOtherWindow(t *testing.T) {
	sway := testdesk.Sway(t, "for_window [title=Cover] floating enable")
	hand := sway.Deskhand().Configure(`exclude_apps = ["cover"]`)
	agent := hand.Connect()
	probe := sway.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "Probe"})
	state := args{"window_id": find(agent, "Probe")}
	cover := sway.Cover()
	noPicture := func(why string) {
		t.Helper()
		if reply := agent.Do("get_window_state", state); len(reply.Images) > 0 || !strings.Contains(reply.Text, why) {
			t.Errorf("%d pictures came with:\n%s", len(reply.Images), reply.Text)
		}
	}
	noPicture("protected window")

	sway.GoTo("Probe")
	picture := agent.Await("get_window_state", state, "picture=").Picture()
	if other := testdesk.Spot(picture, magenta); !other.Empty() || testdesk.Spot(picture, red).Empty() {
		t.Errorf("the picture has the cover at %v, or lacks the dot", other)
	}
	middle := testdesk.Middle(picture.Bounds())
	probe.Forget()
	agent.Refused(desktop.Unsupported, "click", args{"window_id": state["window_id"], "x": middle.X, "y": middle.Y, "delivery_mode": "foreground"})
	if input := append(cover.Input(), probe.Input()...); len(input) > 0 {
		t.Errorf("a click under the cover gave %+v", input)
	}

	// sway goes on showing a closed window while its neighbour is slow to take its place.
	sway.Swaymsg("[title=Cover] floating disable")
	agent.Await("get_window_state", state, "picture=")
	cover.Kill()
	testdesk.Eventually(t, "a picture of the widened window", func() bool {
		reply := agent.Do("get_window_state", state)
		if len(reply.Images) > 0 && !testdesk.Spot(reply.Picture(), magenta).Empty() {
			t.Fatal("the closed window is in the picture")
		}
		return len(reply.Images) > 0 && reply.Picture().Bounds().Size() == picture.Bounds().Size()
	})
}

func TestNothingIsReadWhileSwayIsLocked(t *testing.T) {
	sway := testdesk.Sway(t)
	agent := sway.Deskhand().Connect()
	sway.Pad()
	state := args{"window_id": find(agent, "pad")}
	locker := sway.Launch("swaylock")
	testdesk.Eventually(t, "the refusal", func() bool { return agent.Call("get_window_state", state).Code() == desktop.Protected })
	agent.Refused(desktop.Protected, "type_text", args{"window_id": state["window_id"], "text": "x", "delivery_mode": "foreground"})
	locker.Kill()
}

func TestTheChordTurnsTheSwitchOffOnSway(t *testing.T) {
	sway := testdesk.Sway(t)
	turnOffByChord(t, sway, sway.Deskhand(), func() { sway.Swaymsg("reload") })
}

// Through a link elsewhere and without SWAYSOCK, sway is like any other compositor of wlroots.
func TestACompositorThatTellsNoPlacesTakesKeysAndRefusesTheRest(t *testing.T) {
	sway := testdesk.Sway(t)
	probe := sway.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "Probe"})
	pad := sway.Pad()
	link := filepath.Join(sway.Dir(), "wayland-9")
	if err := os.Symlink(sway.Getenv("WAYLAND_DISPLAY"), link); err != nil {
		t.Fatal(err)
	}
	hand := sway.Deskhand()
	hand.Env = []string{"WAYLAND_DISPLAY=" + link, "SWAYSOCK="}
	workThroughTheAppAlone(t, hand, probe, "deskhand mcp --sandbox")
	typeWithoutPlaces(t, sway, hand.Connect(), probe, pad)
}
