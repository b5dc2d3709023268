//go:build long

package win32

import (
	"image"
	"slices"
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/winapi"
	"deskhand/internal/testdesk"
)

func TestPointerAndKeysArriveExactlyInBothModes(t *testing.T) {
	for _, mode := range []desktop.Mode{desktop.Background, desktop.Foreground} {
		t.Run(mode.String(), func(t *testing.T) {
			r := newRig(t, testdesk.ProbeOptions{})
			person := r.person(testdesk.ProbeOptions{})
			if mode == desktop.Foreground {
				r.check(r.b.Activator.Activate(t.Context(), r.window()))
			}
			// Wine answers each move of the real pointer with late echoes, and by releasing
			// the modifiers. The next test covers what that hides.
			faithful := mode == desktop.Background || !underWine()
			seatNow := func() []string {
				parts := strings.Fields(person.Ask("seat")) // the focus, the pointer and the stacking
				if underWine() {
					parts[1] = "" // An earlier test's echo may still move it. The conformance suite checks it.
				}
				return parts
			}
			seat := seatNow()
			point := func(events ...desktop.PointerEvent) {
				t.Helper()
				r.check(r.input(mode, func(in desktop.Input) error { return in.Pointer(t.Context(), events) }))
			}
			a, b, c := r.onCanvas(10, 10), r.onCanvas(60, 20), r.onCanvas(120, 30)

			point(click(a)...)
			point(click(a)...)
			r.probe.Expect("down 10,10", "up 10,10", "down 10,10", "up 10,10")

			point(append(click(b), desktop.PointerEvent{Kind: desktop.Down, At: b, Count: 2}, desktop.PointerEvent{Kind: desktop.Up, At: b, Count: 2})...)
			r.probe.Expect("down 60,20", "up 60,20", "double 60,20", "up 60,20")

			if faithful {
				const both = desktop.Ctrl | desktop.Shift
				point(desktop.PointerEvent{Kind: desktop.Down, At: a, Count: 1, Mods: both},
					desktop.PointerEvent{Kind: desktop.Move, At: c, Mods: both}, desktop.PointerEvent{Kind: desktop.Up, At: c, Count: 1, Mods: both})
				r.probe.Expect("down 10,10 ctrl shift", "drag", "up 120,30 ctrl shift")
			}

			point(desktop.PointerEvent{Kind: desktop.Wheel, At: a, Notches: image.Pt(1, 2)})
			r.probe.Expect("wheel -120", "wheel -120", "sideways 120")

			// Closing the route lets go of a button that is still down.
			point(desktop.PointerEvent{Kind: desktop.Down, At: b, Count: 1})
			r.probe.Expect("down 60,20", "up 60,20")

			for chord, want := range map[string]string{"f5": "key 116", "shift+left": "key 37 shift", "ctrl+shift+k": "key 75 ctrl shift", "ctrl+s": "save"} {
				parsed, err := desktop.ParseChord(chord)
				r.check(err)
				r.check(r.input(mode, func(in desktop.Input) error { return in.Key(t.Context(), parsed) }))
				r.probe.Expect(want)
			}

			if now := seatNow(); !slices.Equal(now, seat) {
				t.Errorf("the person's seat went from %s to %s", seat, now)
			}
			if strays, held := person.Number("inputs"), person.Number("held"); strays != 0 || held != 0 {
				t.Errorf("%d events strayed, and %d keys or buttons are down", strays, held)
			}
		})
	}
}

func TestARealDragHoldsItsModifiersAndPutsThePointerBack(t *testing.T) {
	r := newRig(t, testdesk.ProbeOptions{})
	r.probe.Activate()
	f := useFake(t, &winapi.SendInput, &winapi.GetCursorPos, &winapi.SetCursorPos)
	r.check(r.input(desktop.Foreground, func(in desktop.Input) error {
		// The driver sends a drag piece by piece.
		for i, kind := range []desktop.PointerKind{desktop.Down, desktop.Move, desktop.Up} {
			r.check(in.Pointer(t.Context(), []desktop.PointerEvent{{Kind: kind, At: r.onCanvas(10*i, 10), Count: 1, Mods: desktop.Alt | desktop.Shift}}))
		}
		return nil
	}))
	// Without the other key, the release of Alt would open the menu bar.
	f.expect("+alt|+shift|move|+left|move|move|-left|+other|-other|-shift|-alt|pointer 7,-9")
}

func TestLongTextArrivesExactlyInBothModes(t *testing.T) {
	var text strings.Builder
	for i := range rune(300) {
		text.WriteString(string([]rune{0x4E00 + i, 'a' + i%26, 0x1F600 + i%40}))
	}
	r := newRig(t, testdesk.ProbeOptions{})
	r.person(beside)
	for _, mode := range []desktop.Mode{desktop.Background, desktop.Foreground} {
		if r.probe.Ask("set name", ""); mode == desktop.Foreground {
			r.check(r.b.Activator.Activate(t.Context(), r.window()))
		}
		r.check(r.act(desktop.Textbox, "Name", desktop.Focus, ""))
		r.check(r.input(mode, func(in desktop.Input) error { _, err := in.Text(t.Context(), text.String()); return err }))
		testdesk.EventuallyEqual(t, mode.String()+" text", text.String(), func() string { return r.probe.Ask("text name") })
	}
}

func TestFrameworksThatIgnorePostedInputGetNone(t *testing.T) {
	for class, framework := range map[string]string{"Chrome_WidgetWin_1": "Chromium", "HwndWrapper[app;;1]": "WPF", "WinUIDesktopWin32WindowClass": "WinUI"} {
		t.Run(framework, func(t *testing.T) {
			r := newRig(t, testdesk.ProbeOptions{Class: class})
			r.person(beside)
			for _, send := range []func(desktop.Input) error{
				func(in desktop.Input) error { return in.Pointer(t.Context(), click(r.onCanvas(5, 5))) },
				func(in desktop.Input) error { return in.Focus(t.Context()) },
			} {
				r.refused(desktop.BackgroundUnavailable, framework, r.input(desktop.Background, send))
			}
			if n := r.probe.Number("inputs"); n != 0 {
				t.Errorf("%d events were sent", n)
			}
		})
	}
}

func TestARealClickNeverLandsOnACover(t *testing.T) {
	r := newRig(t, testdesk.ProbeOptions{})
	cover := testdesk.StartProbe(t, testdesk.ProbeOptions{At: image.Pt(60, 0)})
	cover.Ask("topmost")
	r.check(r.b.Activator.Activate(t.Context(), r.window()))
	r.refused(desktop.NotActionable, "covered", r.input(desktop.Foreground, func(in desktop.Input) error { return in.Pointer(t.Context(), click(r.onCanvas(50, 50))) }))
	if n := cover.Number("inputs") + r.probe.Number("inputs"); n != 0 {
		t.Errorf("%d events were sent", n)
	}
}

func TestAFrozenAppIsSentNothing(t *testing.T) {
	r := newRig(t, testdesk.ProbeOptions{})
	r.person(beside)
	w, at := r.window(), r.onCanvas(5, 5)
	r.probe.Ask("freeze")
	in, err := r.b.Input.OpenInput(t.Context(), w, desktop.Background)
	r.check(err)
	for _, err := range []error{in.Pointer(briefly(t), click(at)), r.b.Activator.Activate(briefly(t), w)} {
		if err == nil || desktop.AsRefusal(err).Code != desktop.NotResponding {
			t.Errorf("got %v", err)
		}
	}
	r.check(in.Close())
	r.probe.Ask("thaw")
	r.check(r.b.Pingers[0].Ping(t.Context(), w))
	if n := r.probe.Number("inputs"); n != 0 || r.window().Active {
		t.Errorf("it woke to %d events, or to the focus", n)
	}
}
