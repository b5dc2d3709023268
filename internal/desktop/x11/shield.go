//go:build linux

package x11

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb/xproto"
)

const (
	// shieldFor is how long after an input a menu is expected.
	shieldFor = 250 * time.Millisecond
	// shieldPulse is the longest that the shield delays one of the person's events.
	shieldPulse = 8 * time.Millisecond
	// clickWithin is how long a press may last and still be waited out.
	clickWithin = 150 * time.Millisecond
)

// A shield keeps the person's pointer from an app that we have just given input.
//
// The menus of Qt and Chromium grab every pointer that is free, and would get the
// person's next click. So the gate holds that pointer itself, frozen: its events queue
// up and none is lost. At every pulse it lets the queue through and grabs again, while
// the server attends to nobody else.
type shield struct {
	until atomic.Pointer[time.Time]
	up    atomic.Bool
	free  signal // the person has let go of a button

	// These belong to the gate's turn.
	pressed  time.Time       // when a press went straight to the person's app
	loosened []xproto.Window // the menus whose grab has been ended
}

func (s *shield) wanted() bool {
	until := s.until.Load()
	return until != nil && time.Now().Before(*until)
}

// expectMenu has the shield up for a while, soon. It makes no request.
func (g *gate) expectMenu() {
	g.shield.until.Store(new(time.Now().Add(shieldFor)))
	g.wake.raise()
}

// raiseShield has the shield up when it returns, unless the person holds the pointer.
func (g *gate) raiseShield() {
	if g.shield.until.Store(new(time.Now().Add(shieldFor))); !g.shield.up.Load() {
		g.turn()
		g.wake.raise() // The pulses begin.
	}
}

// lowerShield is for input that needs the person's pointer itself.
func (g *gate) lowerShield() {
	if g.shield.until.Swap(nil) != nil {
		g.turn()
	}
}

// hold tries to freeze the pointer, and reports whether to try again at once.
func (g *gate) hold(ctx context.Context) (again bool) {
	c, s := g.c, &g.shield
	beneath, pressed := c.beneathPointer(ctx)
	// A grab of the core protocol fails while a press is trapped. One of XInput would
	// take the trap's place, and swallow the press.
	grab, err := await(ctx, c, xproto.GrabPointer(c.x, false, beneath, 0, xproto.GrabModeSync, xproto.GrabModeSync, 0, 0, xproto.TimeCurrentTime).Reply)
	switch {
	case err != nil:
		return false
	case grab.Status == xproto.GrabStatusSuccess:
		s.up.Store(true)
		s.loosened = nil
		return false
	case len(g.presses) > 0:
		return true
	case grab.Status != xproto.GrabStatusAlreadyGrabbed:
		return false
	case !pressed:
		return g.loosen(ctx)
	}
	// The pointer is free from the release until our grab, so no app may run in between.
	select {
	case <-s.free:
		return true
	case <-time.After(time.Until(s.pressed.Add(clickWithin))):
		return false
	}
}

// loosen frees the person's pointer from a menu that came while the shield was down,
// and reports whether there was one. The server ends a grab whose window is unmapped,
// however briefly.
func (g *gate) loosen(ctx context.Context) bool {
	c, s := g.c, &g.shield
	_, charges := g.sentry.blameList()
	layers, _ := c.layers(ctx) // What cannot be read is not open.
	for _, l := range layers {
		isGreedy := func(ch charge) bool { return ch.greedy && c.isPopupOf(l, ch.opener) }
		if slices.ContainsFunc(charges, isGreedy) && !slices.Contains(s.loosened, l.id) {
			s.loosened = append(s.loosened, l.id)
			xproto.UnmapWindow(c.x, l.id)
			xproto.MapWindow(c.x, l.id)
			return true
		}
	}
	return false
}

// beneathPointer returns the innermost window that the person's pointer is in, and
// whether a button is down. A grab on that window does not tell it that the pointer has left.
func (c *conn) beneathPointer(ctx context.Context) (w xproto.Window, pressed bool) {
	for w = c.root; ; {
		state, err := c.pointerIn(ctx, w, person.pointer)
		if err != nil {
			return c.root, false
		}
		if state.child == 0 {
			return w, state.pressed
		}
		w = state.child
	}
}
