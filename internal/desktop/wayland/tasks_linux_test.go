package wayland_test

import (
	"fmt"
	"image"
	"image/color"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

type args = testdesk.Args

var (
	red     = color.RGBA{R: 0xff}
	magenta = color.RGBA{R: 0xff, B: 0xff}
)

func find(agent *testdesk.Agent, title string) desktop.WindowID {
	return agent.Await("list_windows", nil, title).WindowID(title)
}

// dotIn waits for a picture of a probe that shows its dot, and returns the dot's middle.
func dotIn(t *testing.T, agent *testdesk.Agent, id desktop.WindowID) image.Point {
	t.Helper()
	var dot image.Rectangle
	testdesk.Eventually(t, "a picture with the dot", func() bool {
		if reply := agent.Do("get_window_state", args{"window_id": id}); len(reply.Images) > 0 {
			dot = testdesk.Spot(reply.Picture(), red)
		}
		return !dot.Empty()
	})
	return testdesk.Middle(dot)
}

// hitDot clicks the dot where the picture shows it, and checks that the probe agrees.
func hitDot(t *testing.T, agent *testdesk.Agent, probe *testdesk.Probe, id desktop.WindowID) {
	t.Helper()
	at := dotIn(t, agent, id)
	probe.Forget()
	agent.Do("click", args{"window_id": id, "x": at.X, "y": at.Y, "delivery_mode": "foreground"})
	if hit := probe.Await("button_down", ""); hit.Widget != "dot" || !image.Pt(hit.X, hit.Y).In(image.Rect(4, 4, 9, 9)) {
		t.Errorf("the middle of the dot, at %v in the picture, is %+v in the app", at, hit)
	}
}

// lastRightClick is in Unix nanoseconds.
var lastRightClick atomic.Int64

// hitButton right-clicks where a button's bounds have their middle, and checks that the probe agrees.
func hitButton(t *testing.T, agent *testdesk.Agent, probe *testdesk.Probe, id desktop.WindowID) {
	t.Helper()
	button := agent.Read(id, `"Press"`).Index(`"Press"`)
	probe.Forget()
	// A click that came sooner would move aside, so as not to be a double click.
	time.Sleep(time.Second - time.Since(time.Unix(0, lastRightClick.Load())))
	agent.Do("click", args{"window_id": id, "element_index": button, "button": "right", "delivery_mode": "foreground"})
	lastRightClick.Store(time.Now().UnixNano())
	scale := float64(probe.Where("dot").Dx()) / 12 // The probe logs in its own units.
	size, hit := probe.Where("button").Size(), probe.Await("button_down", "")
	off := image.Pt(hit.X, hit.Y).Sub(image.Pt(int(float64(size.X)/scale/2), int(float64(size.Y)/scale/2)))
	if hit.Widget != "button" || hit.Button != 3 || !off.In(image.Rect(-2, -2, 3, 3)) {
		t.Errorf("the middle of the button is %+v in the app, which is off by %v", hit, off)
	}
}

// writeALetter does a whole task in an editor while the person is in another window.
func writeALetter(t *testing.T, c *testdesk.Compositor, agent *testdesk.Agent) {
	t.Helper()
	file := c.File("letter.txt", "first line\n")
	c.Mousepad(file)
	id := find(agent, "letter.txt")
	pad := c.Pad()
	state := agent.Read(id, "first line")
	if len(state.Images) != 1 {
		t.Fatalf("no picture came with:\n%s", state.Text)
	}
	// Below the last line, a click puts the caret at the end. It starts at the top.
	size := state.Picture().Bounds().Size()
	agent.Do("click", args{"window_id": id, "x": size.X / 2, "y": size.Y * 3 / 4, "delivery_mode": "foreground"})
	const text = "Dear 王小姐，你好！Ça va? 🙂"
	if reply := agent.Do("type_text", args{"window_id": id, "text": text, "delivery_mode": "foreground"}); !strings.Contains(reply.Text, "confirmed") {
		t.Errorf("typing gave: %s", reply.Text)
	}
	agent.Do("press_key", args{"window_id": id, "key": "ctrl+s", "delivery_mode": "foreground"})
	testdesk.EventuallyEqual(t, "the saved file", "first line\n"+text, func() string {
		saved, _ := os.ReadFile(file)
		return string(saved)
	})
	if strays := pad.Input(); len(strays) > 0 {
		t.Errorf("the person's window got %+v", strays)
	}
	if !c.Find(testdesk.PadTitle).Active {
		t.Error("the person did not get their focus back")
	}
	if now := agent.Do("screen_now", nil); !strings.Contains(now.Text, "pad") || strings.Contains(now.Text, "王小姐") {
		t.Errorf("screen_now gave: %s", now.Text)
	}
}

// aimWell checks pictures, bounds and clicks on a probe that draws its own title bar and shadow.
func aimWell(t *testing.T, c *testdesk.Compositor, agent *testdesk.Agent, toolkit testdesk.Toolkit, env ...string) {
	t.Helper()
	probe := c.Probe(toolkit, testdesk.ProbeOptions{Title: "Aimed at", Env: env})
	defer probe.Kill()
	id := find(agent, "Aimed at")
	hitDot(t, agent, probe, id)
	hitButton(t, agent, probe, id)
}

// typeIntoBoth types into a Wayland window and an X11 one, with more different
// characters than one keymap holds.
func typeIntoBoth(t *testing.T, c *testdesk.Compositor, agent *testdesk.Agent) {
	t.Helper()
	text := []rune("Ab 1@é Жук 🙂")
	for r := range rune(120) {
		text = append(text, '一'+r)
	}
	probes := map[string]*testdesk.Probe{}
	for _, backend := range []string{"wayland", "x11"} {
		probes[backend] = c.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "On " + backend, Env: []string{"GDK_BACKEND=" + backend}})
		defer probes[backend].Kill()
	}
	for backend, probe := range probes {
		id := find(agent, "On "+backend)
		name := agent.Read(id, `textbox "Name"`).Index(`textbox "Name"`)
		agent.Do("type_text", args{"window_id": id, "element_index": name, "text": backend + string(text), "delivery_mode": "foreground"})
		hitDot(t, agent, probe, id)
		hitButton(t, agent, probe, id)
	}
	for backend, probe := range probes {
		if got := probe.State().Name; got != backend+string(text) {
			t.Errorf("the window on %s holds %q", backend, got)
		}
	}
}

// loseTheFocus has the person leave half-way through slow typing.
func loseTheFocus(t *testing.T, c *testdesk.Compositor, agent *testdesk.Agent) {
	t.Helper()
	pad, probe := c.Pad(), c.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "Typed into"})
	defer pad.Kill()
	defer probe.Kill()
	id := find(agent, "Typed into")
	name := agent.Read(id, `textbox "Name"`).Index(`textbox "Name"`)
	replies := make(chan testdesk.Reply, 1)
	go func() {
		reply, _ := agent.Try(t.Context(), "type_text", args{
			"window_id": id, "element_index": name, "text": strings.Repeat("x", 200), "delay_ms": 200, "delivery_mode": "foreground",
		})
		replies <- reply
	}()
	probe.AwaitState("the first characters", func(s testdesk.State) bool { return len(s.Name) > 1 })
	c.GoTo(testdesk.PadTitle)
	reply := <-replies
	if want := fmt.Sprintf("interrupted: %d of 200 characters", len(probe.State().Name)); !strings.HasPrefix(reply.Text, want) {
		t.Errorf("the reply is %q, want %q", reply.Text, want)
	}
	if strays := pad.Input(); len(strays) > 0 || pad.State().Notes != "" {
		t.Errorf("the person's window got %+v and holds %q", strays, pad.State().Notes)
	}
}

// keepThePersonsClipboard checks that only the agent's own copy can be pasted.
func keepThePersonsClipboard(t *testing.T, c *testdesk.Compositor, agent *testdesk.Agent) {
	t.Helper()
	probe := c.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "Pasted into"})
	defer probe.Kill()
	id := find(agent, "Pasted into")
	probe.SetText("name", "copy")
	agent.Read(id, "copy")
	c.GoTo("Pasted into")
	key := func(chord string) args { return args{"window_id": id, "key": chord} }
	for _, chord := range []string{"ctrl+a", "ctrl+c", "end", "ctrl+v"} {
		agent.Do("press_key", key(chord))
	}
	probe.AwaitState("the paste", func(s testdesk.State) bool { return s.Name == "copycopy" })
	probe.Forget()
	c.Press("Pasted into", "ctrl+a", "ctrl+c")
	probe.Await("key_up", "c")
	probe.State()
	agent.Refused(desktop.Protected, "press_key", key("ctrl+v"))
}

// workThroughTheAppAlone checks a desktop that gives neither pictures nor raw input:
// elements work, and the rest is refused with the fix, which doctor gives too.
func workThroughTheAppAlone(t *testing.T, hand *testdesk.Deskhand, probe *testdesk.Probe, fix string) {
	t.Helper()
	agent := hand.Connect()
	id := find(agent, "Probe")
	state := agent.Read(id, `button "Press"`)
	if len(state.Images) > 0 || !strings.Contains(state.Text, fix) {
		t.Errorf("%d pictures came with:\n%s", len(state.Images), state.Text)
	}
	agent.Do("click", args{"window_id": id, "element_index": state.Index(`button "Press"`)})
	agent.Do("type_text", args{"window_id": id, "element_index": state.Index(`textbox "Name"`), "text": "你好"})
	probe.AwaitState("the press and the text", func(s testdesk.State) bool { return s.Presses == 1 && s.Name == "你好" })
	if reply := agent.Call("click", args{"window_id": id, "x": 50, "y": 50, "delivery_mode": "foreground"}); !reply.IsError || !strings.Contains(reply.Text, fix) {
		t.Errorf("a click by pixel gave: %s", reply.Text)
	}
	if input := probe.Input(); len(input) > 0 {
		t.Errorf("the app got %+v", input)
	}
	if said := hand.Run("doctor").Stdout; !strings.Contains(said, fix) {
		t.Errorf("doctor said:\n%s", said)
	}
}

// typeWithoutPlaces types into a probe from the person's window, under a compositor that has no pointer to give.
func typeWithoutPlaces(t *testing.T, c *testdesk.Compositor, agent *testdesk.Agent, probe, pad *testdesk.Probe) {
	t.Helper()
	id := find(agent, "Probe")
	probe.SetText("name", "")
	probe.FocusWidget("name")
	key := args{"window_id": id, "key": "k"}
	agent.Refused(desktop.BackgroundUnavailable, "press_key", key)
	key["delivery_mode"] = "foreground"
	agent.Do("press_key", key)
	agent.Do("type_text", args{"window_id": id, "text": "é 你好", "delivery_mode": "foreground"})
	probe.AwaitState("the text", func(s testdesk.State) bool { return s.Name == "ké 你好" })
	if !c.Find(testdesk.PadTitle).Active || len(pad.Input()) > 0 {
		t.Errorf("the person lost their focus, or got %+v", pad.Input())
	}
	agent.Refused(desktop.Protected, "press_key", args{"window_id": id, "key": "alt+space", "delivery_mode": "foreground"})

	agent.Do("bring_to_front", args{"window_id": id})
	launcher := c.Intruder("launcher", image.Point{}, 1)
	launcher.Await("focus_in", "")
	if reply := agent.Call("press_key", key); !reply.IsError || len(launcher.Input()) > 0 {
		t.Errorf("a launcher got %+v, and the reply is: %s", launcher.Input(), reply.Text)
	}
}

// turnOffByChord has the person press the off chord in their own window, after something that may drop it.
func turnOffByChord(t *testing.T, c *testdesk.Compositor, hand *testdesk.Deskhand, upset func()) {
	t.Helper()
	agent, pad := hand.Connect(), c.Pad()
	defer pad.Kill()
	find(agent, "pad")
	upset()
	find(agent, "pad")
	testdesk.Eventually(t, "the switch to go off", func() bool {
		c.Press(testdesk.PadTitle, "ctrl+alt+shift+escape")
		return agent.Call("list_windows", nil).Code() == desktop.SwitchedOff
	})
}
