//go:build linux

package x11

import (
	"context"
	"image"
	"slices"
	"sync"
	"time"

	"github.com/jezek/xgb/xproto"
)

// liftWithin is the longest that a late press waits for the person to lift their finger.
const liftWithin = time.Second

// A gate sees each of the person's presses before any window does, from the start
// of a background input until its results are no longer expected. It moves what our
// input has brought up out of the way, and lets the press go on.
//
// It has a connection of its own, since a grab by the shield would replace the
// gate's and swallow the press.
type gate struct {
	c       *conn
	sentry  *sentry
	presses chan event // the pointer is frozen until the one in here goes on
	lifted  signal
	timer   *time.Timer

	mu      sync.Mutex
	armed   bool
	until   time.Time // zero while an input is open
	fingers map[finger]touch
}

// A finger is one button of one real device.
type finger struct {
	source device
	button uint32
}

// A touch is what a finger did last, whether or not any window has heard of it yet.
type touch struct {
	down         bool
	downAt, upAt uint32 // by the server's clock
}

func newGate(c *conn, s *sentry, free func()) *gate {
	g := &gate{c: c, sentry: s, presses: make(chan event, 1), lifted: newSignal(), fingers: map[finger]touch{}}
	g.timer = time.AfterFunc(blameFor, g.disarm)
	c.listen(func(e event) {
		switch {
		case c.isDeviceEvent(e, xiButtonPress):
			select {
			case g.presses <- e:
			default:
			}
		case c.isDeviceEvent(e, xiRawButtonRelease) && device(e.u16(10)) == person.pointer:
			free()
		case c.isDeviceEvent(e, xiRawButtonPress), c.isDeviceEvent(e, xiRawButtonRelease):
			g.feel(e)
		}
	})
	return g
}

// feel notes an event of a real device, which comes at once even if the pointer is frozen.
func (g *gate) feel(e event) {
	g.mu.Lock()
	defer g.mu.Unlock()
	f := finger{device(e.u16(10)), e.u32(16)}
	t := g.fingers[f]
	if t.down = e.u16(8) == xiRawButtonPress; t.down {
		t.downAt = e.u32(12)
	} else {
		t.upAt = e.u32(12)
		g.lifted.raise()
	}
	g.fingers[f] = t
}

// arm has the gate in place when it returns, until [gate.linger] is called.
func (g *gate) arm(ctx context.Context) error {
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
	return c.sync(ctx)
}

// linger keeps the gate for as long as a new window counts as an input's result.
func (g *gate) linger() {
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
		if over {
			g.armed = false
			clear(g.fingers)
		}
		g.mu.Unlock()
		if over {
			c.untrapPresses(c.root)
			c.selectDeviceEvents(c.root, allDevices, 0)
		}
		return nil
	})
}

func (g *gate) run() {
	for {
		select {
		case e := <-g.presses:
			for limit, patient := time.After(liftWithin), true; !g.pass(e, patient); {
				select {
				case <-g.lifted:
				case <-limit:
					patient = false
				}
			}
		case <-g.c.lost:
			return
		}
	}
}

// overtaken reports whether a later press of the same device is still down. The
// server would then drop the release that waits behind e, and two clicks would be one.
func (g *gate) overtaken(e event) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	after := func(t uint32) bool { return int32(t-e.u32(12)) > 0 }
	for f, t := range g.fingers {
		if f.source == device(e.u16(52)) && t.down && after(t.downAt) && after(t.upAt+1) {
			return true
		}
	}
	return false
}

// pass lets a press go on, unless it is patient and now is a bad time.
func (g *gate) pass(e event, patient bool) (passed bool) {
	c := g.c
	ctx, cancel := briefly(context.Background())
	defer cancel()
	_ = c.exclusively(func() error {
		own := g.clear(ctx, image.Pt(int(int16(e.u16(34))), int(int16(e.u16(38)))))
		if passed = !patient || !g.overtaken(e); !passed {
			return nil
		}
		// A window manager holds each press until it has looked at it, which takes long
		// while it loads a keymap or takes in a dialog. A replay from the window itself
		// skips it, so the press is caught once more there.
		if own != 0 && e.window(24) == c.root {
			c.trapPresses(own)
			defer c.untrapPresses(own)
		}
		c.allow(person.pointer, xiReplayDevice)
		return nil
	})
	return passed
}

// clear moves our input's windows from over the person's at a point. It returns the
// window that is hit there if the window manager has nothing to do about a press:
// the window has the focus, and no other lies on it.
func (g *gate) clear(ctx context.Context, at image.Point) xproto.Window {
	c := g.c
	layers, err := c.layers(ctx)
	if err != nil {
		return 0
	}
	before, openers := g.sentry.blameList()
	known := func(w xproto.Window) bool {
		return slices.Contains(before, w) || slices.ContainsFunc(openers, c.sameApp(w))
	}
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
	for _, opener := range openers {
		for _, m := range restacking(before, now, opener, c.sameApp(opener)) {
			moved := frames[m.window]
			c.pastManager(moved.id, moved.popup, func() { c.stack(moved.id, xproto.StackModeBelow, frames[m.under].id) })
			layers = slices.DeleteFunc(layers, func(l layer) bool { return l.id == moved.id })
			now = slices.DeleteFunc(now, func(w xproto.Window) bool { return w == m.window })
		}
	}
	focus, err := c.focusPath(ctx)
	if err != nil || len(now) == 0 || !slices.Contains(focus, now[len(now)-1]) {
		return 0
	}
	own := now[len(now)-1]
	if slices.ContainsFunc(above(layers, frames[own].id), func(l layer) bool { return !l.popup && l.bounds.Overlaps(frames[own].bounds) }) {
		return 0
	}
	return own
}
