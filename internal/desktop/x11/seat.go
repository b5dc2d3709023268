//go:build linux

package x11

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
)

const escapeKey = 9

var (
	offScreen = image.Pt(-1, -1)
	// berth is where a pointer rests. Its pad takes the person's clicks on that pixel,
	// so it is on the screen's edge, and in no corner.
	berth = image.Pt(0, 233)
)

// A seat is a pointer and keyboard of our own. It is kept for as long as any app
// is leased, since every app has to take note of each device that comes or goes.
type seat struct {
	pair
	keys device // the part of the keyboard that makes its events
	// pad is where the pointer rests: a window of one pixel that it is in,
	// so that no other window sees it. The keyboard rests in the refuge.
	pad    xproto.Window
	refuge xproto.Window
	traps  []xproto.Window
	holder *lease
}

func (h *hands) addSeat(ctx context.Context) (*seat, error) {
	c := h.c
	name := fmt.Sprintf("%s %d", h.owner, len(h.seats)+1)
	if err := h.buildRefuge(ctx); err != nil {
		return nil, err
	}
	s := &seat{pad: c.helperWindow(), refuge: h.journal.Refuge}
	xproto.ChangeWindowAttributes(c.x, s.pad, xproto.CwCursor, []uint32{uint32(h.blank)})
	xproto.MapWindow(c.x, s.pad)
	// A seat that was begun must be finished, or nothing would know of it.
	ctx, cancel := briefly(ctx)
	defer cancel()
	err := c.exclusively(func() error {
		o, err := c.order(ctx)
		if err != nil {
			return err
		}
		if err := h.relay.cover(ctx, o.stacking); err != nil {
			return err
		}
		c.addPair(name)
		devices, err := c.devices(ctx)
		if err != nil {
			return err
		}
		for _, d := range devices {
			switch {
			case d.name == name+" pointer":
				s.pair = pair{d.id, d.attached}
			case d.name == name+" XTEST keyboard" && d.kind == xiSlaveKeyboard:
				s.keys = d.id
			}
		}
		if s.pointer == 0 {
			return desktop.Unsupported.Errorf("the X server gives deskhand no input devices of its own. Remove unused ones with `xinput`")
		}
		h.seats = append(h.seats, s)
		s.rest(ctx, c, h.blank)
		// A keyboard's first key replaces its keymap with that of the part that made
		// the key. That must not happen while spare keys are lent.
		c.driving(s.pair, func() { c.tap(escapeKey) })
		return nil
	})
	return s, err
}

// buildRefuge makes the window that our keyboards rest in. It outlasts our process:
// their focus would fall to the root with it, and the window manager would take
// that for the person's and leave no window focused.
func (h *hands) buildRefuge(ctx context.Context) error {
	if h.journal.Refuge != 0 {
		return nil
	}
	ctx, cancel := briefly(ctx)
	defer cancel()
	if err := h.c.sync(ctx); err != nil { // No older journal may arrive after this one.
		return err
	}
	c, err := connect(ctx, h.d.opts)
	if err != nil {
		return err
	}
	defer c.close()
	xproto.SetCloseDownMode(c.x, xproto.CloseDownRetainPermanent)
	h.journal.Refuge = c.helperWindow()
	xproto.MapWindow(c.x, h.journal.Refuge)
	h.journal.write(c, h.name)
	return c.sync(ctx)
}

// removeSeats leaves the server as it was before the first seat.
func (h *hands) removeSeats(ctx context.Context) error {
	var pointers []device
	for _, s := range h.seats {
		pointers = append(pointers, s.pointer)
	}
	return h.c.exclusively(func() error {
		if err := cmp.Or(undo(ctx, h.c, h.name), dismantle(ctx, h.c, h.name, pointers)); err != nil {
			return err
		}
		for _, s := range h.seats {
			xproto.DestroyWindow(h.c.x, s.pad)
		}
		h.seats, h.journal = nil, journal{}
		clear(h.clicks)
		h.sentry.standDown()
		if err := h.relay.cover(ctx, nil); err != nil {
			return err
		}
		return h.c.sync(ctx)
	})
}

// rest takes the seat away from every window. The pointer is left free: Chromium grabs
// every pointer for a drag and drop, and gives that up if it gets the person's and not ours.
func (s *seat) rest(ctx context.Context, c *conn, blank xproto.Cursor) {
	s.focus(c, nil)
	c.grab(s.pointer, s.pad, flowing, blank)
	c.driving(s.pair, func() { c.fake(xproto.MotionNotify, 0, berth) })
	s.letGo(ctx, c)
}

// letGo ends our grab of the pointer, with no window but the pad under it.
func (s *seat) letGo(ctx context.Context, c *conn) {
	s.stepAside(ctx, c)
	c.ungrab(s.pointer)
}

// focus gives the keyboard to the first window of a lineage, or to the refuge. The
// traps stay on its ancestors, to which the focus falls when the window closes.
func (s *seat) focus(c *conn, lineage []xproto.Window) {
	for _, w := range s.traps {
		c.untrapFocus(s.keyboard, w)
	}
	s.traps = nil
	if len(lineage) == 0 {
		c.sneakFocus(s.keyboard, s.refuge)
		return
	}
	s.traps = append(slices.Clone(lineage), c.root)
	for _, w := range s.traps[1:] {
		c.trapFocus(s.keyboard, w, flowing)
	}
	c.sneakFocus(s.keyboard, lineage[0])
}

// sneakFocus moves a keyboard's focus so that apps notice and the window manager does not.
func (c *conn) sneakFocus(keyboard device, w xproto.Window) {
	c.ungrab(keyboard)
	c.trapFocus(keyboard, w, flowing)
	c.setFocus(keyboard, w)
	c.ungrab(keyboard)
}

// stepAside puts the pad under the pointer, above all other windows. It makes no
// grab, because an app's menu could then not grab as of the click that opened it.
func (s *seat) stepAside(ctx context.Context, c *conn) {
	state, err := c.pointerIn(ctx, c.root, s.pointer)
	if err != nil {
		return
	}
	c.placeOnTop(s.pad, state.at)
}

// matchKeymap gives the seat the person's keymap. An app that
// holds the seat may load the keymap from either keyboard, and then keeps it.
func (s *seat) matchKeymap(ctx context.Context, c *conn) error {
	theirs, err := c.keymapOf(ctx, person.keyboard)
	if err != nil {
		return err
	}
	ours, err := c.keymapOf(ctx, s.keyboard)
	if err == nil && !ours.equal(theirs) {
		c.setKeymap(s.keys, theirs)
		c.setKeymap(s.keyboard, theirs)
	}
	return err
}

func (c *conn) blankCursor() xproto.Cursor {
	bitmap, gc, cursor := xproto.Pixmap(c.newID()), xproto.Gcontext(c.newID()), xproto.Cursor(c.newID())
	xproto.CreatePixmap(c.x, 1, bitmap, xproto.Drawable(c.root), 1, 1)
	xproto.CreateGC(c.x, gc, xproto.Drawable(bitmap), 0, nil)
	xproto.PolyPoint(c.x, xproto.CoordModeOrigin, xproto.Drawable(bitmap), gc, []xproto.Point{{}})
	xproto.CreateCursor(c.x, cursor, bitmap, bitmap, 0, 0, 0, 0, 0, 0, 0, 0)
	xproto.FreeGC(c.x, gc)
	xproto.FreePixmap(c.x, bitmap)
	return cursor
}
