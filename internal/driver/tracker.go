package driver

import (
	"context"
	"sync"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/policy"
)

// A window stays watched between calls, so that an action knows whether the last
// read still holds. One that keeps changing is let go sooner, since its events
// would cost CPU while deskhand is idle.
const (
	lingerChanging = 500 * time.Millisecond
	lingerStill    = time.Minute
)

// A tracker is what the driver knows about one window.
type tracker struct {
	pid      int
	watchers []desktop.Watcher
	events   signal

	watchMu sync.Mutex
	holders int
	stops   []func()
	linger  *time.Timer

	mu       sync.Mutex
	last     *snapshot
	secrets  policy.Secrets
	registry registry
	frozen   bool      // its app did not answer the last time
	prompted time.Time // when a read last showed a browser's prompt
}

func (c *connection) tracker(w desktop.Window) *tracker {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.trackers[w.ID]
	if t == nil {
		t = &tracker{pid: w.PID, watchers: c.Watchers}
		c.trackers[w.ID] = t
	}
	return t
}

// forget drops what is known of the windows that are gone.
func (c *connection) forget(gone func(id desktop.WindowID, pid int) bool) {
	var dropped []*tracker
	c.mu.Lock()
	for id, t := range c.trackers {
		if gone(id, t.pid) {
			dropped = append(dropped, t)
			delete(c.trackers, id)
		}
	}
	c.mu.Unlock()
	for _, t := range dropped {
		t.unwatch()
	}
}

// hold watches the window until release is called, and a little longer.
func (t *tracker) hold(ctx context.Context, w desktop.Window) (release func()) {
	t.watchMu.Lock()
	defer t.watchMu.Unlock()
	t.holders++
	if len(t.stops) < len(t.watchers) {
		t.stopLocked()
		ctx, cancel := context.WithTimeout(ctx, patienceAgain)
		defer cancel()
		t.stops = watch(ctx, t.watchers, w, t.events.notify)
	}
	return t.release
}

// watch starts the watchers that will. A window without one is still read and
// driven; its changes only show later.
func watch(ctx context.Context, watchers []desktop.Watcher, w desktop.Window, notify func(desktop.Event)) (stops []func()) {
	for _, watcher := range watchers {
		if stop, err := watcher.Watch(ctx, w, notify); err == nil {
			stops = append(stops, stop)
		}
	}
	return stops
}

// watchAll is watch with one function that stops it.
func watchAll(ctx context.Context, watchers []desktop.Watcher, w desktop.Window, notify func(desktop.Event)) (stop func()) {
	return all(watch(ctx, watchers, w, notify)...)
}

// all returns a function that calls each of fs.
func all(fs ...func()) func() {
	return func() {
		for _, f := range fs {
			f()
		}
	}
}

func (t *tracker) release() {
	t.watchMu.Lock()
	defer t.watchMu.Unlock()
	if t.holders--; t.holders > 0 {
		return
	}
	t.lingerLocked(lingerChanging, func() {
		t.watchMu.Lock()
		defer t.watchMu.Unlock()
		if t.holders > 0 {
			return
		}
		if t.current() == nil {
			t.stopLocked()
		} else {
			t.lingerLocked(lingerStill, t.unwatch)
			t.events.onNext(t.unwatch)
		}
	})
}

func (t *tracker) lingerLocked(d time.Duration, then func()) {
	if t.linger != nil {
		t.linger.Stop()
	}
	t.events.onNext(nil)
	t.linger = time.AfterFunc(d, then)
}

// unwatch stops watching, unless a call is using the window.
func (t *tracker) unwatch() {
	t.watchMu.Lock()
	defer t.watchMu.Unlock()
	if t.holders == 0 {
		t.stopLocked()
	}
}

func (t *tracker) stopLocked() {
	if t.linger != nil {
		t.linger.Stop()
	}
	all(t.stops...)()
	t.stops = nil
	t.events.onNext(nil)
	t.events.notify(desktop.Repainted) // What happens from now on goes unseen.
}

// guarded reports whether the window has been seen to have a protected field.
func (t *tracker) guarded() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.secrets.Any()
}

// legible reports whether such a field has been seen with text that a picture would show.
func (t *tracker) legible() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.secrets.Legible()
}

// current returns the last snapshot if nothing has been reported since it began.
func (t *tracker) current() *snapshot {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.last == nil || len(t.watchers) == 0 || t.last.at != t.events.now() {
		return nil
	}
	return t.last
}
