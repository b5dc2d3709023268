//go:build linux

package x11

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
)

// The window manager is asked this often, and gets this long each time to comply. It
// drops a request if the focus has moved since that was made.
const (
	activateTries  = 4
	activateWithin = 600 * time.Millisecond
)

// Activate implements [desktop.Activator].
func (d *Display) Activate(ctx context.Context, w desktop.Window) error {
	cl, err := d.roster.find(ctx, w)
	if err != nil {
		return err
	}
	if err := d.hands.yield(ctx, cl.id()); err != nil {
		return err
	}
	for range activateTries {
		if err := d.activate(ctx, cl); !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			return err
		}
	}
	return desktop.NotActionable.Errorf("the window manager did not activate the window. Work on it in the background, or ask the person to click it")
}

func (d *Display) activate(ctx context.Context, cl client) error {
	c, w := d.c, cl.Window
	now, err := c.now(ctx, d.clock)
	if err != nil {
		return err
	}
	o, err := c.order(ctx)
	if err != nil {
		return err
	}
	if cl.OtherSpace { // Some window managers would move the window here instead.
		c.askManager(c.root, "_NET_CURRENT_DESKTOP", cl.space, now)
	}
	if o.managed {
		c.askManager(cl.id(), "_NET_ACTIVE_WINDOW", fromPager, now)
	} else {
		xproto.ConfigureWindow(c.x, cl.id(), xproto.ConfigWindowStackMode, []uint32{xproto.StackModeAbove})
		xproto.SetInputFocus(c.x, xproto.InputFocusParent, cl.id(), xproto.TimeCurrentTime)
	}
	waiting, cancel := context.WithTimeout(ctx, activateWithin)
	defer cancel()
	return d.until(waiting, func() (bool, error) {
		list, err := d.roster.list(waiting)
		if err != nil {
			return false, err
		}
		i := slices.IndexFunc(list, func(other client) bool { return other.Active })
		if i >= 0 && list[i].Modal && list[i].Owner == w.ID {
			return false, desktop.NotActionable.Errorf("the window's dialog %d has the focus in its place. Deal with that first", list[i].ID)
		}
		return i >= 0 && list[i].ID == w.ID && list[i].viewable, nil
	})
}
