//go:build linux

package x11

import (
	"context"
	"image"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
)

// The buttons that stand for the wheel.
const (
	wheelUp = 4 + iota
	wheelDown
	wheelLeft
	wheelRight
)

func buttonNumber(b desktop.MouseButton) byte { return byte(b) + 1 }

// Pointer implements [desktop.Input].
func (in *input) Pointer(ctx context.Context, events []desktop.PointerEvent) error {
	for len(events) > 0 {
		// A step holds at most one first press, since that may have to wait.
		n, seen := 0, false
		for ; n < len(events) && (!seen || !beginsClick(events[n])); n++ {
			seen = seen || beginsClick(events[n])
		}
		batch := events[:n]
		if i := slices.IndexFunc(batch, beginsClick); i >= 0 {
			if err := in.keepApart(ctx, batch[i]); err != nil {
				return err
			}
			if err := in.convince(ctx); err != nil {
				return err
			}
		}
		if err := in.step(ctx, func(cl client) error { return in.point(ctx, cl, batch) }); err != nil {
			return err
		}
		events = events[n:]
	}
	return nil
}

func beginsClick(e desktop.PointerEvent) bool { return e.Kind == desktop.Down && e.Count <= 1 }

// keepApart sees to it that a press is not taken for the second of a double click.
func (in *input) keepApart(ctx context.Context, e desktop.PointerEvent) error {
	cl, err := in.target(ctx)
	if err != nil {
		return err
	}
	origin := cl.Bounds.Min
	in.h.mu.Lock()
	at, wait := in.presses.Apart(e.At.Add(origin), e.Button, e.Slack.Intersect(cl.Area()).Add(origin))
	in.detours[e.At] = at.Sub(origin)
	in.h.mu.Unlock()
	if wait > 0 {
		return desktop.Pause(ctx, wait)
	}
	return nil
}

// convince gives the window the focus well ahead of a press, if its toolkit needs that.
func (in *input) convince(ctx context.Context) error {
	if !in.lease.kit.slowToBelieve || in.mode == desktop.Foreground {
		return nil
	}
	cl, err := in.target(ctx)
	if err != nil || cl.Active {
		return err
	}
	if err := in.Focus(ctx); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, readKeysWithin)
	defer cancel()
	_ = in.h.d.c.drained(limited, cl) // Failing that, the sentry puts the focus back.
	return ctx.Err()
}

// pair returns the devices that make the pointer's events.
func (in *input) pair() pair {
	if in.mode == desktop.Foreground {
		return person
	}
	return in.lease.seat.pair
}

// point makes the events of one step.
func (in *input) point(ctx context.Context, cl client, events []desktop.PointerEvent) error {
	h, c := in.h, in.h.c
	if in.lease.tucked {
		h.tuck(ctx, in.lease)
	}
	r, err := h.newReach(ctx, cl)
	if err != nil {
		return err
	}
	theirs, err := c.pointerIn(ctx, c.root, person.pointer)
	if err != nil {
		return err
	}
	if err := in.takePointer(ctx, cl, theirs); err != nil {
		return err
	}
	c.assign(0, in.pair())
	defer in.endStep()
	for _, e := range events {
		p, ok := in.detours[e.At]
		if !ok {
			p = e.At
		}
		if in.mode == desktop.Background && p.Add(r.origin) == theirs.at && !cl.Active {
			// A hole under the person's own pointer would let their click through too.
			p.X ^= 1
		}
		at, hit, err := r.open(ctx, p)
		if err != nil && (len(in.held) == 0 || e.Kind == desktop.Down || ctx.Err() != nil) {
			return err // A held button keeps the events in the window, wherever they are.
		}
		in.holdModifiers(modifierMask(e.Mods))
		in.moveTo(at, e.Kind == desktop.Move)
		switch e.Kind {
		case desktop.Down:
			if e.Count > 1 && c.sync(ctx) == nil {
				time.Sleep(time.Millisecond) // Chromium joins no presses that have the same time.
			}
			in.press(buttonNumber(e.Button), hit)
			in.presses.Remember(p.Add(cl.Bounds.Min), e.Button)
		case desktop.Up:
			in.release(buttonNumber(e.Button))
		case desktop.Wheel:
			in.turn(e.Notches.Y, wheelUp, wheelDown, hit)
			in.turn(e.Notches.X, wheelLeft, wheelRight, hit)
		case desktop.Move:
		}
	}
	return nil
}

// takePointer makes sure that the events will go to this app and no other. In the
// background it leaves the pointer grabbed, unless the app's own menu has it.
func (in *input) takePointer(ctx context.Context, cl client, theirs pointerState) error {
	h, c, l := in.h, in.h.c, in.lease
	if len(in.held) > 0 {
		return nil
	}
	if in.mode == desktop.Foreground {
		if !in.moved {
			in.start = theirs.at
		}
	} else if err := h.believe(ctx, l, cl); err != nil {
		return err
	}
	free, err := c.grab(in.pair().pointer, l.seat.pad, flowing, h.blank).won(ctx)
	if err != nil {
		return err
	}
	if in.grabbed = free; !free {
		if popups, err := c.popups(ctx, cl); err != nil || len(popups) == 0 {
			return desktop.BackgroundUnavailable.Errorf("another window holds the pointer, as an open menu or a drag does. Try again in a moment")
		}
	}
	if in.mode == desktop.Background {
		c.place(l.seat.pad, offScreen)
	}
	return nil
}

// moveTo moves the pointer. Its first move is made under our grab, so that no
// window on the way sees it, and a window manager that focuses whatever the
// pointer enters overlooks it.
func (in *input) moveTo(at image.Point, always bool) {
	c := in.h.c
	if in.grabbed {
		c.fake(xproto.MotionNotify, 0, at)
		c.ungrab(in.pair().pointer)
	}
	if always || in.grabbed || !in.moved || at != in.at {
		c.fake(xproto.MotionNotify, 0, at)
	}
	in.at, in.moved, in.grabbed = at, true, false
}

// press presses a button over hit. A window manager would catch that press, to
// focus and raise the window, and hold it meanwhile. So we catch it first and replay
// it, which skips every such catch from hit upwards.
func (in *input) press(button byte, hit xproto.Window) {
	h, c, pointer := in.h, in.h.c, in.pair().pointer
	replay := len(in.held) == 0
	if in.held = append(in.held, button); in.mode == desktop.Foreground {
		h.journal.Buttons = in.held
		h.note()
	}
	if replay {
		c.grab(pointer, hit, frozen, h.blank)
		c.allow(pointer, xiSyncDevice)
	}
	c.fake(xproto.ButtonPress, button, image.Point{})
	if replay {
		c.allow(pointer, xiReplayDevice)
	}
}

func (in *input) release(button byte) {
	in.h.c.fake(xproto.ButtonRelease, button, image.Point{})
	in.held = slices.DeleteFunc(slices.Clone(in.held), func(b byte) bool { return b == button })
}

func (in *input) turn(notches int, back, forth byte, hit xproto.Window) {
	if notches < 0 {
		notches, forth = -notches, back
	}
	for range notches {
		in.press(forth, hit)
		in.release(forth)
	}
}

// holdModifiers holds exactly these modifiers, beside any that the person holds.
func (in *input) holdModifiers(mods uint16) {
	h := in.h
	if mods == in.mods {
		return
	}
	if in.mode == desktop.Foreground {
		h.journal.Locks |= mods
		h.note()
	}
	h.c.changeLocks(in.pair().keyboard, mods|in.mods, mods)
	in.mods = mods
}

// endStep undoes what must not be seen by any other client.
func (in *input) endStep() {
	h, c := in.h, in.h.c
	if len(in.held) == 0 {
		in.holdModifiers(0)
	}
	if h.journal.Shift != nil || in.grabbed {
		in.leave()
		c.ungrab(in.pair().pointer)
		in.grabbed = false
	}
	if h.journal.Shift != nil {
		h.journal.unshift(c)
		h.note()
	}
	c.assign(0, person)
}

// leave takes the pointer out of the window.
func (in *input) leave() {
	h, c := in.h, in.h.c
	if in.mode == desktop.Background {
		ctx, cancel := briefly(context.Background())
		defer cancel()
		in.lease.seat.stepAside(ctx, c)
	} else if in.moved && len(in.held) == 0 {
		c.fake(xproto.MotionNotify, 0, in.start)
		in.at = in.start
	}
	h.journal.mendHoles(c)
}

// releasePointer lets go of the buttons and closes the holes.
func (in *input) releasePointer() {
	h := in.h
	if !in.moved && len(h.journal.Holes) == 0 {
		return
	}
	if in.lease.seat != nil {
		h.c.driving(in.pair(), func() {
			for _, button := range in.held {
				in.release(button)
			}
			in.holdModifiers(0)
			in.leave()
		})
	}
	h.journal.mendHoles(h.c)
	h.journal.releasePerson(h.c)
	h.note()
}
