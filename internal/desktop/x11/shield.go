//go:build linux

package x11

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"deskhand/internal/desktop"

	"github.com/jezek/xgb/xproto"
)

const (
	// shieldFor is how long after an input a menu is expected.
	shieldFor = 250 * time.Millisecond
	// firmFor is how long after an input or a menu the shield does not give way to the person's click.
	firmFor = 100 * time.Millisecond
	// shieldPulse is the longest that the shield delays a move or a key.
	shieldPulse = 8 * time.Millisecond
	// The person's own app cannot open a menu under the shield. So it gets clickRest
	// after their click, and an input waits at most restWithin for that.
	clickRest  = 60 * time.Millisecond
	restWithin = 500 * time.Millisecond
)

// A shield keeps the person's pointer from an app that we are giving input.
//
// The menus of Qt and Chromium grab every pointer that is free, and would get the
// person's next click. So the gate holds that pointer itself, frozen: its events queue
// up and none is lost. At every pulse it lets moves and keys through and grabs again,
// while the server attends to nobody else. A press waits for its release, since the
// pointer would be free after that, or until the shield gives way.
type shield struct {
	up atomic.Bool

	mu      sync.Mutex
	raised  time.Time // when the last events were sent, or zero once their effect has come
	warned  time.Time // when the app last made or showed a menu
	watched time.Time // until when a late menu's grab is looked for
	clicked time.Time // when an app last heard of the person's buttons

	loosened []xproto.Window // the menus whose grab has been ended; it belongs to the gate's turn
}

// duty reports whether the pointer is to be held, and whether it is to be looked after at all.
func (s *shield) duty() (hold, watch bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Since(s.raised) < shieldFor || time.Since(s.warned) < firmFor, time.Now().Before(s.watched)
}

// firm reports whether the app may be just about to grab.
func (s *shield) firm() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return min(time.Since(s.raised), time.Since(s.warned)) < firmFor
}

func (s *shield) set(field *time.Time, to time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*field = to
}

func (s *shield) untilRested() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Until(s.clicked.Add(clickRest))
}

// expectMenu has the shield up soon, for a menu that may come after its input has
// ended. It makes no request.
func (g *gate) expectMenu() {
	g.shield.set(&g.shield.warned, time.Now())
	g.watchGrabs()
}

func (g *gate) watchGrabs() {
	g.shield.set(&g.shield.watched, time.Now().Add(shieldFor))
	g.wake.Ring()
}

// raiseShield has the shield up when it returns, unless the person holds the pointer.
func (g *gate) raiseShield(ctx context.Context) {
	s := &g.shield
	if len(g.presses) > 0 {
		g.lowerShield()
	}
	for limit := time.Now().Add(restWithin); !s.up.Load() && time.Now().Before(limit); {
		wait := s.untilRested()
		if state, err := g.c.pointerIn(ctx, g.c.root, person.pointer); err == nil && state.pressed {
			wait = shieldPulse
		}
		if wait <= 0 || desktop.Pause(ctx, wait) != nil {
			break
		}
	}
	if s.set(&s.raised, time.Now()); !s.up.Load() {
		g.turn()
	}
	g.watchGrabs()
}

// lowerShield lets the person's waiting press go on, and leaves their pointer free.
func (g *gate) lowerShield() {
	g.shield.set(&g.shield.warned, time.Time{})
	if g.shield.set(&g.shield.raised, time.Time{}); g.shield.up.Load() || len(g.presses) > 0 {
		g.turn()
	}
}

// seize grabs the pointer, and keeps it frozen if told to. It reports whether to try again at once.
func (g *gate) seize(ctx context.Context, keep bool) (again bool) {
	c, s := g.c, &g.shield
	beneath, state := c.beneathPointer(ctx)
	// A grab of the core protocol fails while a press is trapped. One of XInput would
	// take the trap's place, and swallow the press.
	grab, err := await(ctx, c, xproto.GrabPointer(c.x, false, beneath, 0, xproto.GrabModeSync, xproto.GrabModeSync, 0, 0, xproto.TimeCurrentTime).Reply)
	switch {
	case err != nil:
		return false
	case grab.Status == xproto.GrabStatusSuccess:
		s.loosened = nil
		// With Alt or Super down, the desktop is about to grab for one of its shortcuts.
		if s.up.Store(keep && state.mods&(xproto.ModMask1|xproto.ModMask4) == 0); !s.up.Load() {
			xproto.UngrabPointer(c.x, xproto.TimeCurrentTime)
		}
		return false
	case len(g.presses) > 0:
		return true
	default:
		return grab.Status == xproto.GrabStatusAlreadyGrabbed && !state.pressed && g.loosen(ctx)
	}
}

// loosen frees the person's pointer from a menu that came while the shield was down,
// and reports whether there was one. The server ends a grab whose window is unmapped,
// however briefly.
func (g *gate) loosen(ctx context.Context) bool {
	c, s := g.c, &g.shield
	_, _, charges := g.sentry.blameList()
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

// beneathPointer returns the innermost window that the person's pointer is in. A
// grab on that one does not tell it that the pointer has left.
func (c *conn) beneathPointer(ctx context.Context) (w xproto.Window, _ pointerState) {
	for w = c.root; ; {
		state, err := c.pointerIn(ctx, w, person.pointer)
		if err != nil {
			return c.root, state
		}
		if state.child == 0 {
			return w, state
		}
		w = state.child
	}
}
