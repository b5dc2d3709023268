package wayland_test

import (
	"image"
	"image/color"
	"os"
	"strings"
	"testing"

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

// hitButton right-clicks where a button's bounds have their middle, and checks that the probe agrees.
func hitButton(t *testing.T, agent *testdesk.Agent, probe *testdesk.Probe, id desktop.WindowID) {
	t.Helper()
	button := agent.Read(id, `"Press"`).Index(`"Press"`)
	probe.Forget()
	agent.Do("click", args{"window_id": id, "element_index": button, "button": "right", "delivery_mode": "foreground"})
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
