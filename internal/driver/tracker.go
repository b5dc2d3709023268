package driver

import (
	"context"
	"image"
	"sync"
	"sync/atomic"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/policy"
)

// A window stays watched between calls, so that an action knows whether the last
// read still holds. One that keeps changing is let go sooner, since its events
// would cost CPU while deskhand is idle.
const (
	lingerChanging = 2 * time.Second
	lingerStill    = time.Minute
	maxBlinks      = 500 // repaints of a window that still counts as still
)

// A tracker is what the driver knows about one window.
type tracker struct {
	pid      int
	watchers []desktop.Watcher
	events   signal
	dropped  atomic.Bool // its window is gone

	watchMu sync.Mutex
	holders int
	stops   []func()
	linger  *time.Timer
	resting context.CancelFunc // ends the wait of [call.readAtRest]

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
		t.dropped.Store(true)
		t.unwatch()
	}
}

// hold watches the window until release is called, and a little longer.
func (t *tracker) hold(ctx context.Context, w desktop.Window) (release func()) {
	t.watchMu.Lock()
	defer t.watchMu.Unlock()
	t.holders++
	t.restLocked(nil)
	if len(t.stops) < len(t.watchers) {
		t.stopLocked()
		ctx, cancel := context.WithTimeout(ctx, patienceAgain)
		defer cancel()
		t.stops = watch(ctx, t.watchers, w, t.events.notify, t.events.draw)
	}
	return t.release
}

// watch starts the watchers that will. A window without one is still read and
// driven; its changes only show later. drawn may be nil; see [desktop.AreaWatcher].
func watch(ctx context.Context, watchers []desktop.Watcher, w desktop.Window, notify func(desktop.Event), drawn func(image.Rectangle)) (stops []func()) {
	for _, watcher := range watchers {
		start := watcher.Watch
		if areas, ok := watcher.(desktop.AreaWatcher); ok && drawn != nil {
			start = func(ctx context.Context, w desktop.Window, notify func(desktop.Event)) (func(), error) {
				return areas.WatchAreas(ctx, w, notify, drawn)
			}
		}
		if stop, err := start(ctx, w, notify); err == nil {
			stops = append(stops, stop)
		}
	}
	return stops
}

// watchAll is watch with one function that stops it.
func watchAll(ctx context.Context, watchers []desktop.Watcher, w desktop.Window, notify func(desktop.Event)) (stop func()) {
	return all(watch(ctx, watchers, w, notify, nil)...)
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
	if t.dropped.Load() {
		t.stopLocked()
		return
	}
	t.lingerLocked(lingerChanging, func() {
		t.watchMu.Lock()
		defer t.watchMu.Unlock()
		if t.holders == 0 {
			t.lingerLocked(lingerStill, t.unwatch)
			t.stayLocked(maxBlinks)
		}
	})
}

// stayLocked goes on watching for as long as the last read may be of use.
func (t *tracker) stayLocked(blinks int) {
	t.events.onNext(func() {
		t.watchMu.Lock()
		defer t.watchMu.Unlock()
		if t.holders == 0 && t.stops != nil {
			t.stayLocked(blinks - 1)
		}
	})
	if s := t.latest(); blinks == 0 || s == nil || !s.mayHoldDespite(t.events.drawnSince(s.at)) {
		t.stopLocked()
	}
}

// restLocked ends the last wait for the window to come to rest, and notes how to end the next.
func (t *tracker) restLocked(cancel context.CancelFunc) {
	if t.resting != nil {
		t.resting()
	}
	t.resting = cancel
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
	t.restLocked(nil)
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

// latest returns the last snapshot, or nil.
func (t *tracker) latest() *snapshot {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.last
}

func (t *tracker) keep(s *snapshot) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last = s
}
