//go:build linux

package x11

import (
	"context"
	"slices"

	"github.com/jezek/xgb/xproto"
)

// relayBacklog is how many key events may wait. The keyboard is frozen at each
// press until it has been passed on, so only releases can queue up.
const relayBacklog = 256

// A relay keeps the person's keyboard working in Chromium and Electron apps while
// a seat exists. They take keys from the newest master keyboard alone, which is
// then ours. So each key that the person presses in such a window is caught and
// sent on as a message, which they accept. It is neither looked up nor kept.
type relay struct {
	c       *conn
	keys    chan event
	windows map[xproto.Window]bool // those looked at, and whether each is relayed to; guarded by hands.mu
}

func newRelay(c *conn) *relay {
	r := &relay{c: c, keys: make(chan event, relayBacklog), windows: map[xproto.Window]bool{}}
	c.listen(func(e event) {
		if (c.isDeviceEvent(e, xiKeyPress) || c.isDeviceEvent(e, xiKeyRelease)) && device(e.u16(10)) == person.keyboard {
			select {
			case r.keys <- e:
			default:
			}
		}
	})
	return r
}

func (r *relay) run() {
	for {
		select {
		case e := <-r.keys:
			r.pass(e)
		case <-r.c.lost:
			return
		}
	}
}

func (r *relay) pass(e event) {
	const groupShift = 13
	kind := byte(e.u16(8)) // The core protocol numbers presses and releases alike.
	state := uint16(e.u32(72)&0xff) | uint16(e[79])<<groupShift
	r.c.sendKey(kind, e.window(24), stroke{xproto.Keycode(e.u32(16)), state}, e.u32(12))
	if kind == xiKeyPress {
		r.c.ungrab(person.keyboard) // The next key may complete a shortcut of the desktop's.
	}
	r.c.flush()
}

// cover relays to those of the windows that need it, and forgets all others.
func (r *relay) cover(ctx context.Context, windows []xproto.Window) error {
	c := r.c
	for w, relayed := range r.windows {
		if !slices.Contains(windows, w) {
			if delete(r.windows, w); relayed {
				c.untrap(person.keyboard, w, xiGrabKeycode)
				c.selectDeviceEvents(w, allMasters, 0)
			}
		}
	}
	pids := map[xproto.Window]func() int{}
	for _, w := range windows {
		if _, seen := r.windows[w]; !seen {
			pids[w] = c.askPID(w)
		}
	}
	if len(pids) == 0 {
		return nil
	}
	if err := c.sync(ctx); err != nil {
		return err
	}
	for w, pid := range pids {
		if r.windows[w] = isChromium(pid()); r.windows[w] {
			c.trap(person.keyboard, w, xiGrabKeycode, frozen, 1<<xiKeyPress|1<<xiKeyRelease)
			c.selectDeviceEvents(w, allMasters, 1<<xiKeyRelease) // The sentry has the mask for the person's keyboard.
		}
	}
	return nil
}
