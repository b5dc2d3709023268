//go:build linux

package x11

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/jezek/xgb/xproto"

	"deskhand/internal/notify"
)

const (
	// blameFor is how long after our input a new window counts as its result.
	blameFor = 5 * time.Second
	// suspectFor is how long the window manager may take to focus and raise one.
	// Once the focus has been put back, it only has relapseFor to try again.
	suspectFor = 2 * time.Second
	relapseFor = 700 * time.Millisecond
	// fromApp marks a request to the window manager as the app's own wish.
	fromApp = 1
)

// A sentry keeps the person's focus and stacking while apps are leased.
//
// Each window of such an app is a trap that freezes the person's keyboard when its
// focus enters. If the window is new, or has asked for the focus, the sentry puts
// the focus back before any key moves. Otherwise the person has chosen the window,
// and the lease ends.
type sentry struct {
	h    *hands
	wake notify.Alarm

	// These are guarded by h.mu.
	unfollow  func()
	home      xproto.Window // the person's window
	homeFocus xproto.Window // the part of it that has their keyboard

	// The listener and the gate share these.
	mu       sync.Mutex
	stacking []xproto.Window // as the person left it
	lastHome xproto.Window   // home, as of the last review
	apps     map[uint32]charge
	traps    map[xproto.Window]bool
	fresh    []xproto.Window             // that have no trap yet
	suspects map[xproto.Window]time.Time // until when
	popped   bool                        // a blamed app has a menu that is not yet tucked
	sprung   xproto.Window               // the trap that the focus has last entered
	remapped bool                        // the person's keymap has changed
}

// A charge says for how long an app is blamed, and which window of it got the input.
type charge struct {
	until  time.Time
	opener xproto.Window
	greedy bool
}

func newSentry(h *hands) *sentry {
	s := &sentry{
		h: h, wake: notify.NewAlarm(), apps: map[uint32]charge{},
		traps: map[xproto.Window]bool{}, suspects: map[xproto.Window]time.Time{},
	}
	h.c.listen(s.note)
	const newKeyboardAndMap = uint16(3)
	h.c.tell(extKeyboard, xkbSelectEvents, person.keyboard, newKeyboardAndMap, uint16(0), newKeyboardAndMap, xkbAllMapParts, xkbAllMapParts)
	return s
}

// brief tells a sentry that is not on duty which windows there are, since the gate asks it.
func (s *sentry) brief(o order) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unfollow == nil {
		s.stacking = o.stacking
	}
}

// watch begins or renews the watch over an app. With blame, what it opens in the
// next seconds is kept from the person's focus.
func (s *sentry) watch(ctx context.Context, l *lease, blame bool) error {
	c := s.h.c
	if s.unfollow == nil {
		// Qt addresses its requests to those who follow the root itself.
		s.unfollow = c.follow(c.root, xproto.EventMaskSubstructureNotify|xproto.EventMaskStructureNotify|xproto.EventMaskPropertyChange)
	}
	s.blame(l, blame)
	windows, err := s.h.windowsOf(ctx, l.app)
	if err != nil {
		return err
	}
	s.mu.Lock()
	s.fresh = append(s.fresh, windows...)
	s.mu.Unlock()
	return s.review(ctx)
}

func (s *sentry) blame(l *lease, blame bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.apps[l.app] = charge{}
	if blame {
		s.apps[l.app] = charge{time.Now().Add(blameFor), l.window, l.kit.greedy}
	}
}

// blameList returns the person's stacking and window, and the charges of the blamed
// apps but the one that they work in. There, a new menu may be their own.
func (s *sentry) blameList() (stacking []xproto.Window, home xproto.Window, charges []charge) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for app, ch := range s.apps {
		if app != s.h.c.clientOf(s.lastHome) && s.blamed(ch.opener) {
			charges = append(charges, ch)
		}
	}
	return s.stacking, s.lastHome, charges
}

func (s *sentry) dismiss(app uint32) {
	c := s.h.c
	var untrap []xproto.Window
	s.mu.Lock()
	delete(s.apps, app)
	for w := range s.traps {
		if c.clientOf(w) == app {
			delete(s.traps, w)
			delete(s.suspects, w)
			untrap = append(untrap, w)
		}
	}
	s.mu.Unlock()
	for _, w := range untrap {
		c.untrapFocus(person.keyboard, w)
		c.selectDeviceEvents(w, person.keyboard, 0)
	}
}

// standDown ends the following of the desktop, once no seat is left.
func (s *sentry) standDown() {
	if s.unfollow != nil {
		s.unfollow()
		s.unfollow, s.home, s.homeFocus = nil, 0, 0
	}
}

func (s *sentry) note(e event) {
	c := s.h.c
	s.mu.Lock()
	shield := false
	switch kind := e.kind(); {
	case kind == xproto.CreateNotify, kind == xproto.ReparentNotify, kind == xproto.MapNotify, kind == xproto.DestroyNotify:
		shield = s.noteWindow(e)
	case kind == xproto.ClientMessage:
		if xproto.Atom(e.u32(8)) == c.atoms["_NET_ACTIVE_WINDOW"] {
			s.noteRequest(e.window(4), e.u32(12))
		}
	case kind == xproto.PropertyNotify:
		if _, name := e.property(); name == c.atoms["_NET_ACTIVE_WINDOW"] || name == c.atoms["_NET_CLIENT_LIST_STACKING"] {
			s.wake.Ring()
		}
	case c.isDeviceEvent(e, xiFocusIn):
		s.sprung = e.window(24)
		s.wake.Ring()
	case c.is(e, extKeyboard) && device(e[8]) == person.keyboard && len(s.apps) > 0:
		s.remapped = true
		s.wake.Ring()
	}
	s.mu.Unlock()
	if shield {
		s.h.gate.expectMenu()
	}
}

func (s *sentry) blamed(w xproto.Window) bool {
	return time.Now().Before(s.apps[s.h.c.clientOf(w)].until)
}

// noteWindow follows a window through its life, and reports whether it is a menu
// that may soon grab the person's pointer.
func (s *sentry) noteWindow(e event) bool {
	w := e.subject()
	ch, watched := s.apps[s.h.c.clientOf(w)]
	if !watched {
		return false
	}
	greedy := ch.greedy && s.blamed(w)
	switch e.kind() {
	case xproto.DestroyNotify:
		delete(s.traps, w)
		delete(s.suspects, w)
	case xproto.CreateNotify:
		if e[22] == 0 {
			s.fresh = append(s.fresh, w)
			s.wake.Ring()
		}
		return e[22] != 0 && greedy
	case xproto.MapNotify:
		if e[12] != 0 {
			s.popped = s.popped || s.blamed(w)
			s.wake.Ring()
			return greedy
		}
		s.accuse(w) // The window manager uses no frames.
	case xproto.ReparentNotify:
		if e.window(12) != s.h.c.root {
			s.accuse(w)
		}
	}
	return false
}

func (s *sentry) noteRequest(w xproto.Window, source uint32) {
	if source == fromApp {
		s.accuse(w)
	} else {
		delete(s.suspects, w)
	}
}

func (s *sentry) accuse(w xproto.Window) {
	if s.blamed(w) {
		s.suspects[w] = time.Now().Add(suspectFor)
		s.wake.Ring()
	}
}

func (s *sentry) suspect(w xproto.Window) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Now().Before(s.suspects[w])
}

// caught notes that a suspect has had the focus taken from it, and reports whether
// it has got it again without asking.
func (s *sentry) caught(w xproto.Window) (again bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if soon := time.Now().Add(relapseFor); soon.Before(s.suspects[w]) {
		s.suspects[w] = soon
		return false
	}
	return true
}

func (s *sentry) run() {
	h := s.h
	for {
		select {
		case <-s.wake:
		case <-h.c.lost:
			return
		}
		h.mu.Lock()
		if !h.closed {
			ctx, cancel := briefly(context.Background())
			_ = s.review(ctx) // A window that closed meanwhile brings another event.
			cancel()
		}
		h.mu.Unlock()
	}
}

// review looks at the desktop and puts right what our input has upset.
func (s *sentry) review(ctx context.Context) error {
	h, c := s.h, s.h.c
	defer c.flush()
	s.mu.Lock()
	fresh := slices.DeleteFunc(s.fresh, func(w xproto.Window) bool {
		_, watched := s.apps[c.clientOf(w)]
		return s.traps[w] || !watched
	})
	for _, w := range fresh {
		s.traps[w] = true
	}
	remapped, popped := s.remapped, s.popped
	s.fresh, s.remapped, s.popped = nil, false, false
	s.mu.Unlock()
	for _, w := range fresh {
		c.trapFocus(person.keyboard, w, frozen)
		c.selectDeviceEvents(w, person.keyboard, 1<<xiFocusIn)
	}
	h.endDeparted(ctx, fresh)
	if remapped && len(h.journal.Keys) == 0 {
		for _, seat := range h.seats {
			_ = seat.matchKeymap(ctx, c) // The next input tries again.
		}
	}
	// No focus may move between our look at it and the keyboard's release.
	return c.exclusively(func() error {
		defer c.ungrab(person.keyboard)
		defer h.gate.fingers.awaitSafety()
		if len(h.seats) == 0 {
			return nil
		}
		o, err := c.order(ctx)
		if err != nil {
			return err
		}
		if err := h.relay.cover(ctx, o.stacking); err != nil {
			return err
		}
		if err := s.keepFocus(ctx, o); err != nil {
			return err
		}
		s.keepStacking(o)
		if _, _, charges := s.blameList(); popped {
			for _, ch := range charges {
				h.tuck(ctx, h.leases[c.clientOf(ch.opener)])
			}
		}
		return nil
	})
}
