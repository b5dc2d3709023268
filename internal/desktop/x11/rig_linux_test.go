package x11_test

import (
	"context"
	"image"
	"reflect"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/x11"
	"deskhand/internal/testdesk"
)

// A rig is the back end on a desk, bound to one test.
type rig struct {
	*x11.Display
	t    testing.TB
	desk *testdesk.Desk
}

func open(t testing.TB, desk *testdesk.Desk) rig {
	t.Helper()
	r := rig{t: t, desk: desk}
	var err error
	r.Display, err = x11.Open(r.ctx(), x11.OptionsFromEnv(desk.Getenv))
	r.must(err)
	t.Cleanup(func() { r.must(r.Close()) })
	return r
}

func (r rig) in(t testing.TB) rig { return rig{r.Display, t, r.desk.For(t)} }

func (r rig) ctx() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), testdesk.Patience)
	r.t.Cleanup(cancel)
	return ctx
}

func (r rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r rig) window(id desktop.WindowID) (found desktop.Window) {
	r.t.Helper()
	testdesk.Eventually(r.t, "the window to be listed", func() bool {
		list, err := r.Windows(r.ctx())
		r.must(err)
		for _, w := range list {
			if w.ID == id {
				found = w
			}
		}
		return found.ID != 0
	})
	return found
}

// act opens input as the driver does, runs f and waits for the app.
func (r rig) act(id desktop.WindowID, mode desktop.Mode, f func(ctx context.Context, in desktop.Input) error) {
	r.t.Helper()
	ctx, w := r.ctx(), r.window(id)
	in, err := r.OpenInput(ctx, w, mode)
	r.must(err)
	defer func() { r.must(in.Close()) }()
	r.must(f(ctx, in))
	r.must(r.Ping(ctx, w))
}

func (r rig) point(id desktop.WindowID, events ...desktop.PointerEvent) {
	r.t.Helper()
	r.act(id, desktop.Background, func(ctx context.Context, in desktop.Input) error { return in.Pointer(ctx, events) })
}

func (r rig) text(id desktop.WindowID, text string) {
	r.t.Helper()
	r.act(id, desktop.Background, func(ctx context.Context, in desktop.Input) error {
		r.must(in.Focus(ctx))
		_, err := in.Text(ctx, text)
		return err
	})
}

func (r rig) keys(id desktop.WindowID, chords ...string) {
	r.t.Helper()
	for _, name := range chords {
		chord, err := desktop.ParseChord(name)
		r.must(err)
		r.act(id, desktop.Background, func(ctx context.Context, in desktop.Input) error {
			r.must(in.Focus(ctx))
			return in.Key(ctx, chord)
		})
	}
}

// spot returns the middle of a widget in the window's picture, which leaves out its shadow.
func (r rig) spot(p *testdesk.Probe, widget string) image.Point {
	r.t.Helper()
	return p.OnScreen(widget).Sub(r.window(p.ID).Bounds.Min)
}

func (r rig) click(p *testdesk.Probe, widget string) {
	r.t.Helper()
	r.point(p.ID, clicks(r.spot(p, widget), desktop.LeftButton, 1)...)
}

func clicks(at image.Point, button desktop.MouseButton, count int) []desktop.PointerEvent {
	events := []desktop.PointerEvent{{Kind: desktop.Move, At: at}}
	for n := 1; n <= count; n++ {
		events = append(events,
			desktop.PointerEvent{Kind: desktop.Down, At: at, Button: button, Count: n},
			desktop.PointerEvent{Kind: desktop.Up, At: at, Button: button, Count: n})
	}
	return events
}

// menu waits for the window's nth open menu.
func (r rig) menu(id desktop.WindowID, n int) (area image.Rectangle) {
	r.t.Helper()
	testdesk.Eventually(r.t, "a menu to open", func() bool {
		menus := r.Menus(r.ctx(), r.window(id))
		if len(menus) >= n {
			area = menus[n-1]
		}
		return len(menus) >= n
	})
	return area
}

// A scene is a covered window beside the person's own, which has their focus.
type scene struct {
	rig
	pad, cover *testdesk.Probe
	seat       testdesk.Seat
}

func (r rig) hide(w testdesk.Window) scene {
	r.t.Helper()
	s := scene{rig: r, pad: r.desk.Pad(), cover: r.desk.Cover(w.Bounds())}
	s.pad.Activate()
	s.pad.Forget()
	s.seat = r.desk.Seat()
	return s
}

// undisturbed checks that the person noticed nothing.
func (s scene) undisturbed() {
	s.t.Helper()
	if seat := s.desk.Seat(); !reflect.DeepEqual(seat, s.seat) {
		s.t.Errorf("the person's seat changed from %+v to %+v", s.seat, seat)
	}
	if stray := append(s.pad.For(s.t).Input(), s.cover.For(s.t).Input()...); len(stray) > 0 {
		s.t.Errorf("other windows got %+v", stray)
	}
}
