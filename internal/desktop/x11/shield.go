//go:build linux

package x11

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb/xproto"
)

const (
	// shieldFor is how long after an input a menu is expected.
	shieldFor = 250 * time.Millisecond
	// shieldPulse is the longest that the shield delays one of the person's events.
	shieldPulse = 8 * time.Millisecond
)

// A shield keeps the person's pointer from an app that we have just given input.
//
// The menus of Qt and Chromium grab every pointer that is free, and would get the
// person's next click. So we hold that pointer ourselves, frozen: its events queue
// up and none is lost. At every pulse we let the queue through and grab again in
// one step. While the person holds a button the pointer is their app's, and the
// next pulse comes when they let go.
type shield struct {
	h    *hands
	wake signal
	free signal // the person has let go of a button

	mu    sync.Mutex
	until time.Time
	up    bool

	// on is the window of our grab, or zero. A grab must not move to another window:
	// apps would not hear that the pointer has entered, and GTK drops clicks until it does.
	on atomic.Uint32
}

func newShield(h *hands) *shield { return &shield{h: h, wake: newSignal(), free: newSignal()} }

// extend has the shield up for at least d from now, soon. It makes no request.
func (s *shield) extend(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if until := time.Now().Add(d); until.After(s.until) {
		s.until = until
	}
	s.wake.raise()
}

// raise puts the shield up ahead of the requests that follow.
func (s *shield) raise(ctx context.Context) {
	s.mu.Lock()
	up := s.up
	s.mu.Unlock()
	if !up {
		s.grab(s.beneathPointer(ctx))
	}
	s.extend(shieldFor)
}

// grab freezes the pointer on w, or where we already hold it.
func (s *shield) grab(w xproto.Window) grabAttempt {
	s.on.CompareAndSwap(0, uint32(w))
	return s.h.c.grab(person.pointer, xproto.Window(s.on.Load()), frozen, 0)
}

func (s *shield) ungrab() {
	s.on.Store(0)
	s.h.c.ungrab(person.pointer)
}

// beneathPointer returns the innermost window that the person's pointer is in. A
// grab on that one does not tell it that the pointer has left.
func (s *shield) beneathPointer(ctx context.Context) xproto.Window {
	for w := s.h.c.root; ; {
		state, err := s.h.c.pointerIn(ctx, w, person.pointer)
		if err != nil {
			return s.h.c.root
		}
		if state.child == 0 {
			return w
		}
		w = state.child
	}
}

// stays reports whether the shield's time goes on, and notes whether it is up.
func (s *shield) stays(up bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	stays := time.Now().Before(s.until)
	s.up = up && stays
	return stays
}

// lower ends the shield's time, for input that needs the person's pointer itself.
func (s *shield) lower() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.until, s.up = time.Time{}, false
	s.ungrab()
}

func (s *shield) run() {
	c := s.h.c
	for {
		select {
		case <-s.wake:
		case <-c.lost:
			return
		}
		for up := false; s.stays(up); {
			up = s.pulse()
			if !s.stays(up) {
				break
			}
			select {
			case <-time.After(shieldPulse):
			case <-s.free:
			case <-c.lost:
				return
			}
		}
		s.ungrab()
		c.flush()
	}
}

// pulse lets the queued events through, and reports whether the pointer is ours again.
func (s *shield) pulse() bool {
	c := s.h.c
	ctx, cancel := briefly(context.Background())
	defer cancel()
	w := s.beneathPointer(ctx)
	var attempt grabAttempt
	_ = c.exclusively(func() error {
		s.ungrab()
		attempt = s.grab(w)
		return nil
	})
	up, _ := attempt.won(ctx)
	if !up {
		s.ungrab()
		if state, err := c.pointerIn(ctx, c.root, person.pointer); err == nil && !state.pressed {
			s.h.sentry.suspectGrab()
		}
	}
	return up
}
