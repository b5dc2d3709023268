//go:build linux

package x11

import (
	"context"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"
)

// keepFocus runs with the server grabbed, and perhaps with the person's keyboard
// caught in a trap.
func (s *sentry) keepFocus(ctx context.Context, o order) error {
	h, c := s.h, s.h.c
	path, err := c.focusPath(ctx)
	if err != nil {
		return err
	}
	var focused xproto.Window
	for _, w := range path {
		if slices.Contains(o.stacking, w) || h.leases[c.clientOf(w)] != nil {
			focused = w
		}
	}
	l := h.leases[c.clientOf(focused)]
	s.mu.Lock()
	sprung := s.sprung
	s.sprung = 0
	s.mu.Unlock()
	if l == nil && slices.Contains(path, sprung) {
		s.refocus(path[0]) // The trap kept its arrival from the window manager, and the lease has ended since.
	}
	switch {
	case focused == 0:
		return nil // The window manager is between two windows, or no window is open.
	case focused == s.home || s.home == 0 || l == nil:
		s.home, s.homeFocus = focused, path[0]
	case s.suspect(focused) && slices.Contains(o.stacking, s.home):
		s.refocus(s.homeFocus)
		if s.caught(focused) { // KWin undoes a move of the focus that it was not asked for.
			now, _ := c.now(ctx, h.clock)
			c.askManager(s.home, "_NET_ACTIVE_WINDOW", fromPager, now)
		}
	default:
		s.home, s.homeFocus = focused, path[0]
		if l.open { // The input that is under way ends the lease when it closes.
			h.disbelieve(ctx, l)
		} else {
			h.end(ctx, l)
		}
		s.refocus(path[0])
		return nil
	}
	// The window manager cannot tell our keyboard from the person's, and some take
	// a window for focused as soon as they have tried to make it so.
	if o.managed && o.active != s.home && h.leases[c.clientOf(o.active)] != nil {
		s.refocus(s.homeFocus)
	}
	return nil
}

// refocus moves the person's focus to w so that the window manager sees it arrive,
// even if it was there before. Their keys wait meanwhile.
func (s *sentry) refocus(w xproto.Window) {
	c, pad := s.h.c, s.h.seats[0].pad
	c.grab(person.keyboard, pad, frozen, 0)
	c.setFocus(person.keyboard, pad)
	c.setFocus(person.keyboard, w)
}

// keepStacking puts a suspect, and whatever of its app was raised with it, back
// under the windows that covered the app before.
func (s *sentry) keepStacking(o order) {
	h, c := s.h, s.h.c
	calm := true
	for _, l := range h.leases {
		suspects := slices.DeleteFunc(slices.Clone(o.stacking), func(w xproto.Window) bool {
			return c.clientOf(w) != l.app || !s.suspect(w) || w == s.home
		})
		if len(suspects) == 0 {
			continue
		}
		calm = false
		for _, m := range restacking(s.stacking, o.stacking, l.window, c.sameApp(l.window)) {
			if m.window != s.home {
				c.restack(m)
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for w, until := range s.suspects {
		if time.Now().After(until) {
			delete(s.suspects, w)
		} else if !slices.Contains(o.stacking, w) {
			calm = false // The window manager is still taking it in.
		}
	}
	if s.lastHome = s.home; calm {
		s.stacking = o.stacking
	}
}

// A move puts a window directly under another.
type move struct{ window, under xproto.Window }

func (c *conn) restack(m move) {
	c.askManager(m.window, "_NET_RESTACK_WINDOW", fromPager, uint32(m.under), xproto.StackModeBelow)
	// Not every window manager knows that request. This is the older way to ask.
	const mask = uint16(xproto.ConfigWindowSibling | xproto.ConfigWindowStackMode)
	e := pack(byte(xproto.ConfigureRequest), byte(xproto.StackModeBelow), uint16(0), c.root, m.window, m.under,
		make([]byte, 10), mask, uint32(0))
	xproto.SendEvent(c.x, false, c.root, xproto.EventMaskSubstructureRedirect|xproto.EventMaskSubstructureNotify, string(e))
}

// restacking returns the moves that put each of an app's windows back under the
// other windows that were above it before. A new one takes the place of opener.
// Both orders run from back to front.
func restacking(before, now []xproto.Window, opener xproto.Window, mine func(xproto.Window) bool) []move {
	var moves []move
	for i, w := range now {
		if !mine(w) {
			continue
		}
		was := slices.Index(before, w)
		if was < 0 {
			was = slices.Index(before, opener)
		}
		if was < 0 {
			was = slices.IndexFunc(before, mine)
		}
		if was < 0 {
			continue
		}
		cover := slices.IndexFunc(now[:i], func(other xproto.Window) bool {
			return !mine(other) && slices.Contains(before[was+1:], other)
		})
		if cover >= 0 {
			moves = append(moves, move{w, now[cover]})
		}
	}
	return moves
}
