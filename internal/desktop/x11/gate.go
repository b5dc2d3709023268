//go:build linux

package x11

import (
	"context"
	"image"
	"slices"
	"sync"
	"time"

	"github.com/jezek/xgb/xproto"

	"deskhand/internal/notify"
)

// A gate sees each of the person's presses before any window does, from the start
// of a background input until its results are no longer expected. It moves what our
// input has brought up out of the way, and lets the press go on.
//
// It has a connection of its own, so that a press never waits for an input's step.
type gate struct {
	c       *conn
	sentry  *sentry
	wake    notify.Alarm
	presses chan event // the pointer is frozen until the one in here goes on
	fingers fingers
	shield  shield
	timer   *time.Timer

	mu    sync.Mutex
	armed bool
	until time.Time // zero while an input is open
}

func newGate(c *conn, s *sentry) *gate {
	g := &gate{
		c: c, sentry: s, wake: notify.NewAlarm(), presses: make(chan event, 1),
		fingers: fingers{lifted: notify.NewAlarm(), all: map[finger]touch{}},
	}
	c.assign(0, person)
	g.timer = time.AfterFunc(blameFor, g.disarm)
	c.listen(func(e event) {
		switch {
		case c.isDeviceEvent(e, xiButtonPress):
			select {
			case g.presses <- e:
			default:
			}
			g.wake.Ring()
		case c.isDeviceEvent(e, xiRawButtonPress), c.isDeviceEvent(e, xiRawButtonRelease):
			if g.fingers.note(e); device(e.u16(10)) == person.pointer && e.u32(16) <= clickButtons {
				g.shield.set(&g.shield.clicked, time.Now())
			}
			if hold, _ := g.shield.duty(); hold {
				g.wake.Ring()
			}
		}
	})
	return g
}

// arm has the gate in place when it returns, until [gate.linger] is called.
func (g *gate) arm(ctx context.Context, d *Display) error {
	g.mu.Lock()
	armed := g.armed
	g.armed, g.until = true, time.Time{}
	g.mu.Unlock()
	if armed {
		return nil
	}
	c := g.c
	_ = c.exclusively(func() error {
		c.selectDeviceEvents(c.root, allDevices, 1<<xiRawButtonPress|1<<xiRawButtonRelease)
		c.trapPresses(c.root)
		return nil
	})
	if idle, err := d.Idle(ctx); err == nil { // Their last input may have been a click.
		g.shield.set(&g.shield.clicked, time.Now().Add(-idle))
	}
	return c.sync(ctx)
}

// linger keeps the gate for as long as a new window counts as an input's result.
func (g *gate) linger() {
	g.lowerShield()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.until = time.Now().Add(blameFor)
	g.timer.Reset(blameFor)
}

func (g *gate) disarm() {
	c := g.c
	_ = c.exclusively(func() error { // An arm that follows comes after these requests.
		g.mu.Lock()
		over := g.armed && !g.until.IsZero() && !time.Now().Before(g.until)
		g.armed = g.armed && !over
		g.mu.Unlock()
		if over {
			c.untrapPresses(c.root)
			c.selectDeviceEvents(c.root, allDevices, 0)
			_ = c.sync(context.Background()) // It ends with the connection.
			g.fingers.forget()
		}
		return nil
	})
}

func (g *gate) run() {
	var pulse <-chan time.Time
	for {
		select {
		case <-g.wake:
			if len(g.presses) > 0 || !g.shield.up.Load() {
				g.turn()
			}
		case <-pulse:
			pulse = nil
			g.turn()
		case <-g.c.lost:
			return
		}
		if _, watch := g.shield.duty(); pulse == nil && (watch || g.shield.up.Load() || len(g.presses) > 0) {
			pulse = time.After(shieldPulse)
		}
	}
}

// turn lets go on what need not wait, and then sees to the shield.
func (g *gate) turn() {
	c := g.c
	ctx, cancel := briefly(context.Background())
	defer cancel()
	_ = c.exclusively(func() error {
		// A press is trapped only if the shield's grab has ended with its window.
		if g.shield.up.Swap(false) && (c.sync(ctx) != nil || len(g.presses) == 0) {
			xproto.UngrabPointer(c.x, xproto.TimeCurrentTime)
		}
		for again := true; again && c.sync(ctx) == nil; {
			switch hold, watch := g.shield.duty(); {
			case len(g.presses) == 0:
				again = (hold || watch) && g.seize(ctx, hold)
			case !g.shield.firm():
				g.shield.set(&g.shield.raised, time.Time{})
				g.pass(ctx, <-g.presses)
			case g.fingers.releaseWaits():
				g.pass(ctx, <-g.presses)
			default:
				again = false // The trap keeps the pointer as well as the shield does.
			}
		}
		return nil
	})
}

// pass lets a press go on.
func (g *gate) pass(ctx context.Context, e event) {
	c := g.c
	g.shield.set(&g.shield.clicked, time.Now())
	if e.window(24) == c.root {
		// A window manager holds each press until it has looked at it, which takes long
		// while it loads a keymap or takes in a dialog. A replay from the window itself
		// skips it, so the press is caught once more there.
		if own := g.clear(ctx, image.Pt(int(int16(e.u16(34))), int(int16(e.u16(38))))); own != 0 {
			c.trapPresses(own)
			defer c.untrapPresses(own)
		}
	}
	g.fingers.awaitSafety()
	c.allow(person.pointer, xiReplayDevice)
}

// clear moves our input's windows from over the person's at a point. It returns the
// window that is hit there if the window manager has nothing to do about a press:
// the window has the focus or is about to get it back, and no other of theirs lies on it.
func (g *gate) clear(ctx context.Context, at image.Point) xproto.Window {
	c := g.c
	layers, err := c.layers(ctx)
	if err != nil {
		return 0
	}
	before, home, charges := g.sentry.blameList()
	charged := func(w xproto.Window) bool {
		return slices.ContainsFunc(charges, func(ch charge) bool { return c.sameApp(w)(ch.opener) })
	}
	known := func(w xproto.Window) bool { return slices.Contains(before, w) || charged(w) }
	var now []xproto.Window
	frames := map[xproto.Window]layer{}
	for _, l := range layers {
		if l.invisible || !at.In(l.bounds) {
			continue
		}
		if w := c.framed(ctx, l.id, known); w != 0 {
			now, frames[w] = append(now, w), l
		}
	}
	for _, ch := range charges {
		for _, m := range restacking(before, now, ch.opener, c.sameApp(ch.opener)) {
			moved := frames[m.window]
			c.pastManager(moved.id, moved.popup, func() { c.stack(moved.id, xproto.StackModeBelow, frames[m.under].id) })
			now = slices.DeleteFunc(now, func(w xproto.Window) bool { return w == m.window })
		}
	}
	focus, err := c.focusPath(ctx)
	if err != nil || len(now) == 0 {
		return 0
	}
	own := now[len(now)-1]
	if borrowed := own == home && slices.ContainsFunc(focus, charged); !borrowed && !slices.Contains(focus, own) {
		return 0
	}
	for _, l := range above(layers, frames[own].id) {
		if !l.popup && l.bounds.Overlaps(frames[own].bounds) && c.framed(ctx, l.id, charged) == 0 {
			return 0
		}
	}
	return own
}
