package driver

import (
	"context"
	"image"
	"math"
	"sync"
	"time"

	"deskhand/internal/desktop"
)

// A moment is how many events of each kind a [signal] has seen.
type moment [desktop.WindowsChanged + 1]uint64

// A signal counts events and wakes whoever waits for one. The zero value is ready.
type signal struct {
	mu   sync.Mutex
	seen moment
	wake chan struct{}
	next func()

	// drawn covers the events since drawnFrom, if they were all repaints.
	drawn     image.Rectangle
	drawnFrom moment
	swept     time.Time // when more than a line was last repainted, as in a scroll
}

// anywhere is the area of an event that has none.
var anywhere = image.Rect(math.MinInt16, math.MinInt16, math.MaxInt16, math.MaxInt16)

func (s *signal) notify(e desktop.Event) { s.count(e, anywhere) }

func (s *signal) draw(area image.Rectangle) { s.count(desktop.Repainted, area) }

func (s *signal) count(e desktop.Event, area image.Rectangle) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seen[e]++
	s.drawn = s.drawn.Union(area)
	if e == desktop.Repainted && area.Dy() > tallestLine {
		s.swept = time.Now()
	}
	if s.wake != nil {
		close(s.wake)
		s.wake = nil
	}
	if s.next != nil {
		go s.next()
		s.next = nil
	}
}

// onNext has f run once, in its own goroutine, at the next event.
func (s *signal) onNext(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.next = f
}

func (s *signal) now() moment {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seen
}

// sweptSince reports whether the window may have scrolled after a time.
func (s *signal) sweptSince(t time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.swept.After(t)
}

// drawnSince returns where the window has changed since a moment that restart returned.
func (s *signal) drawnSince(m moment) image.Rectangle {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.drawnSinceLocked(m)
}

func (s *signal) drawnSinceLocked(m moment) image.Rectangle {
	if m != s.drawnFrom {
		return anywhere
	}
	return s.drawn
}

// restart is drawnSince and now in one step, and has the area counted anew.
func (s *signal) restart(m moment) (drawn image.Rectangle, now moment) {
	s.mu.Lock()
	defer s.mu.Unlock()
	drawn, s.drawn, s.drawnFrom = s.drawnSinceLocked(m), image.Rectangle{}, s.seen
	return drawn, s.seen
}

// wait returns once an event has come after since, the deadline has passed or ctx
// has ended.
func (s *signal) wait(ctx context.Context, since moment, deadline time.Time) {
	s.mu.Lock()
	if s.wake == nil {
		s.wake = make(chan struct{})
	}
	wake, happened := s.wake, s.seen != since
	s.mu.Unlock()
	if happened {
		return
	}
	timer := time.NewTimer(time.Until(deadline))
	defer timer.Stop()
	select {
	case <-wake:
	case <-timer.C:
	case <-ctx.Done():
	}
}

// until runs check now, after each event and once more at the deadline, until it
// is done or fails. check may move the deadline.
func (s *signal) until(ctx context.Context, deadline *time.Time, check func(last bool) (done bool, err error)) (bool, error) {
	for {
		since := s.now()
		last := !time.Now().Before(*deadline)
		if done, err := check(last); done || err != nil {
			return done, err
		}
		if last && !time.Now().Before(*deadline) {
			return false, nil
		}
		if s.wait(ctx, since, *deadline); ctx.Err() != nil {
			return false, ctx.Err()
		}
	}
}

// after returns a deadline for until.
func after(d time.Duration) *time.Time { return new(time.Now().Add(d)) }
