//go:build linux

package x11

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"
	"golang.org/x/sync/errgroup"
)

// leaveWithin is how long apps get for each step before the seats go.
const leaveWithin = 700 * time.Millisecond

// A guest is a window whose app holds a seat.
type guest struct {
	Window   xproto.Window
	Seat     device // its pointer
	Keyboard device
	Messages bool
}

// noteGuests puts the holders of the seats into the journal.
func (h *hands) noteGuests() {
	var guests []guest
	for _, s := range h.seats {
		if l := s.holder; l != nil {
			guests = append(guests, guest{l.window, s.pointer, s.keyboard, l.kit.messages})
		}
	}
	if !slices.Equal(guests, h.journal.Guests) {
		h.journal.Guests = guests
		h.note()
	}
}

// closeMenus comes before the seats are removed. An app must first have read what
// it was sent, or a menu that it opens late would grab the person's devices. A menu
// that is left open would lie above their windows, and perhaps hold their pointer.
func (j *journal) closeMenus(ctx context.Context, c *conn) {
	ctx, cancel := context.WithTimeout(ctx, leaveWithin)
	defer cancel()
	defer c.flush()
	for _, g := range j.Guests {
		cl, err := await(ctx, c, c.askClient(g.Window))
		for before := math.MaxInt; err == nil && c.drained(ctx, cl) == nil; {
			popups, _ := c.popups(ctx, cl)
			open := len(slices.DeleteFunc(popups, func(p popup) bool { return p.passive }))
			if open == 0 || open >= before { // What Escape does not close is no menu.
				break
			}
			before = open
			g.escape(ctx, c)
		}
	}
}

func (g guest) escape(ctx context.Context, c *conn) {
	if g.Messages {
		c.sendKey(xproto.KeyPress, g.Window, stroke{code: escapeKey}, xproto.TimeCurrentTime)
		c.sendKey(xproto.KeyRelease, g.Window, stroke{code: escapeKey}, xproto.TimeCurrentTime)
		return
	}
	_ = c.exclusively(func() error {
		_, err := c.focusOf(ctx, g.Keyboard)
		if err == nil { // Without the seat, the key would be the person's.
			c.driving(pair{g.Seat, g.Keyboard}, func() { c.tap(escapeKey) })
		}
		return err
	})
}

// park takes the pointers out of every window, and returns once all apps have
// heard of that. GTK 3 sets the cursor of a pointer that comes or goes, and quits
// if that pointer has been removed by then.
func (c *conn) park(ctx context.Context, pointers []device) error {
	for _, pointer := range pointers {
		c.grab(pointer, c.root, flowing, 0)
	}
	return c.pingAll(ctx)
}

// pingAll returns once every app that takes pings has answered one.
func (c *conn) pingAll(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, leaveWithin)
	defer cancel()
	o, err := c.order(ctx)
	if err != nil {
		return err
	}
	var all errgroup.Group
	for _, w := range o.stacking {
		all.Go(func() error {
			if cl, err := await(ctx, c, c.askClient(w)); err == nil && cl.pings {
				return c.drained(ctx, cl)
			}
			return ctx.Err()
		})
	}
	return all.Wait()
}
