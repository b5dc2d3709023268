package testdesk_test

import (
	"image"
	"image/color"
	"slices"
	"testing"

	"deskhand/internal/testdesk"
)

// The probes are the oracle of most other tests, so each is tried with the
// person's own devices.
func TestProbeReportsWhatThePersonDoes(t *testing.T) {
	for _, toolkit := range testdesk.Toolkits() {
		t.Run(string(toolkit), func(t *testing.T) {
			desk := testdesk.Shared(t)
			probe, person := desk.Probe(toolkit), desk.Person()
			probe.Activate()
			testdesk.Eventually(t, "the dot to be where the probe says", func() bool {
				dot := probe.OnScreen("dot")
				return desk.Screenshot().RGBAAt(dot.X, dot.Y) == color.RGBA{0xff, 0, 0, 0xff}
			})

			person.Click(probe.OnScreen("notes"))
			probe.AwaitState("the focus", func(s testdesk.State) bool { return s.Focus == "notes" })
			person.Type("Hi 1")
			person.Press(testdesk.KeyCtrl, 'a')
			testdesk.EventuallyEqual(t, "the keys", []string{"H", "i", "space", "1", "ctrl+a"}, probe.Keys)
			for _, widget := range []string{"dot", "check", "button"} {
				person.Click(probe.OnScreen(widget))
				probe.Await("button_down", widget)
			}
			probe.Await("button_up", "dot")
			person.ClickButton(probe.OnScreen("list"), 5)
			probe.Await("wheel", "down")
			probe.AwaitState("the outcomes", func(s testdesk.State) bool {
				return s.Notes == "Hi 1" && s.Check && s.Presses == 1 && s.Scroll > 0 && s.Combo == "Red"
			})

			second := probe.Second()
			second.SetText("name", "é")
			second.Relabel("button", "Other")
			second.InsertSibling("Before")
			second.Remove("check")
			if a, b := probe.State(), second.State(); a.Name != "" || b.Name != "é" || len(a.Widgets) != len(b.Widgets) {
				t.Errorf("the windows hold %+v and %+v", a, b)
			}
			second.Close()

			probe.Activate()
			person.Click(probe.OnScreen("open"))
			probe.Await("dialog_open", "")
			if toolkit != testdesk.Chromium && toolkit != testdesk.Firefox {
				desk.AwaitWindow("Probe dialog").Activate()
			}
			person.Type("yes\n")
			if e := probe.Await("dialog_close", "ok"); e.Value != "yes" {
				t.Errorf("the dialog closed with %+v", e)
			}
		})
	}
}

func TestCoverAndPadSeeThePersonsInput(t *testing.T) {
	desk := testdesk.Shared(t)
	pad, person := desk.Pad(), desk.Person()
	cover := desk.Cover(image.Rect(100, 100, 400, 300))
	before := desk.Seat()
	person.Type("mine")
	testdesk.EventuallyEqual(t, "the pad's text", "mine", func() string { return pad.State().Notes })
	if input := cover.Input(); len(input) > 0 || before.Focus != pad.ID || before.Active != pad.ID {
		t.Errorf("the cover got %+v, and the seat is %+v", input, before)
	}
	testdesk.EventuallyEqual(t, "the seat", before, desk.Seat)
	testdesk.EventuallyEqual(t, "the cover", color.RGBA{0xff, 0, 0xff, 0xff}, func() color.RGBA { return desk.Screenshot().RGBAAt(399, 299) })
	person.Click(image.Pt(200, 200))
	cover.Await("button_down", "")
	release := person.Hold(testdesk.KeyCtrl)
	if seat := desk.Seat(); len(seat.Held) != 1 || seat.Mask == 0 || seat.Pointer != image.Pt(200, 200) {
		t.Errorf("the seat is %+v", seat)
	}
	release()
	if devices := desk.Devices(); !slices.Contains(devices, "Virtual core keyboard") {
		t.Errorf("the devices are %q", devices)
	}
}
