// Package daemon runs the one process that owns a desktop, and connects agents
// and commands to it over a socket that only its user can reach.
//
// [Open] and [Daemon.Serve] are the daemon's side. A [Client] calls tools and
// starts the daemon when it has to; a [Conn] makes control requests.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
	"deskhand/internal/notify"
	"deskhand/internal/tools"
)

// drainTimeout is how long cancelled calls get to release their keys and answer.
const drainTimeout = 3 * time.Second

// ErrRunning says that the desktop has a daemon already.
var ErrRunning = errors.New("a daemon is running already")

// A Part is something that lives in the daemon beside the tools, such as memory
// or the Computer page. It is started before the first request is read, so it
// must be quick. stop may be nil.
type Part func(d *Daemon) (stop func(), err error)

// Options says how to run a daemon.
type Options struct {
	Place Place
	// Open opens the desktop's back end.
	Open  func(context.Context) (*desktop.Backend, error)
	Parts []Part
	// Log never receives arguments or screen text. Nil means slog's default.
	Log *slog.Logger
}

// A Daemon serves one desktop. Its methods are safe for concurrent use.
type Daemon struct {
	Place
	Settings *config.Store
	Tools    *tools.Service
	Log      *slog.Logger

	started     time.Time
	stamp       string // of the login that it was started in
	listener    net.Listener
	undo        []func()       // run in reverse as it leaves
	leaving     chan struct{}  // closed once it takes no more requests
	running     sync.WaitGroup // calls and requests
	chores      sync.WaitGroup // whatever ends when leaving is closed
	subscribers notify.Changes

	mu         sync.Mutex
	reason     string // why it is leaving
	handlers   map[string]Handler
	visitors   map[*visitor]struct{}
	privates   []*Conn
	recoveries []Recovery
	idle       idleState
}

// Open takes the desktop's lock and its socket. It is [ErrRunning] if another
// daemon has them. The caller must call [Daemon.Serve].
func Open(ctx context.Context, opts Options) (*Daemon, error) {
	d := &Daemon{
		Place:    opts.Place,
		Log:      opts.Log,
		started:  time.Now(),
		stamp:    desktopStamp(opts.Place.Desktop),
		leaving:  make(chan struct{}),
		handlers: map[string]Handler{},
		visitors: map[*visitor]struct{}{},
	}
	if d.Log == nil {
		d.Log = slog.Default()
	}
	d.Log = d.Log.With("pid", os.Getpid(), "desktop", d.Desktop)
	if err := d.claim(ctx); err != nil {
		return nil, err
	}
	d.Settings = config.Open(d.Dirs)
	d.inheritLimits(ctx)
	var err error
	if d.listener, err = listen(d.base()); err != nil {
		d.release()
		return nil, fmt.Errorf("opening its socket: %w", err)
	}
	d.Tools = tools.NewService(tools.Options{
		Dirs: d.Dirs, Settings: d.Settings, Open: opts.Open, Version: d.Build.Version,
		Private: d.Private, Hold: d.Hold, Recovered: d.Recovered,
	})
	d.undo = append(d.undo, func() {
		if err := d.Tools.Close(); err != nil {
			d.Log.Warn("releasing the desktop", "error", err)
		}
	})
	// A part that fails leaves the rest working, and the person is told.
	own := []Part{serveControls, watchSettings, shareConsent, meetSiblings, watchLock, exitWhenIdle}
	for _, part := range append(own, opts.Parts...) {
		stop, err := part(d)
		if err != nil {
			d.Recovered("carrying on without a part: " + err.Error())
		} else if stop != nil {
			d.undo = append(d.undo, stop)
		}
	}
	d.Log.Info("started", "version", d.Build.Version, "private", d.Private)
	return d, nil
}

func (d *Daemon) release() {
	for _, undo := range slices.Backward(d.undo) {
		undo()
	}
}

// Serve answers until ctx ends, [Daemon.Stop] is called or the daemon is idle.
// It returns once the desktop and the lock are released.
func (d *Daemon) Serve(ctx context.Context) {
	defer context.AfterFunc(ctx, func() { d.Stop("it was told to end") })()
	requests, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var visits sync.WaitGroup
	d.chores.Go(func() { d.accept(requests, &visits) })

	<-d.leaving
	_ = d.listener.Close()
	cancel()
	drained := waitFor(&d.running, drainTimeout)
	d.chores.Wait()
	d.release()
	d.dismiss(drained)
	waitFor(&visits, drainTimeout)
	d.Log.Info("ended", "reason", d.reason)
}

// Stop makes the daemon cancel what is running and leave. It does not wait.
func (d *Daemon) Stop(reason string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stopLocked(reason)
}

func (d *Daemon) stopLocked(reason string) {
	if d.reason == "" {
		d.reason = reason
		close(d.leaving)
	}
}

// Subscribe calls changed, which must be quick, whenever [Daemon.Status] or
// [Daemon.Privates] may give something new.
func (d *Daemon) Subscribe(changed func()) (cancel func()) { return d.subscribers.Add(changed) }

// change runs f under the lock and then tells the subscribers.
func (d *Daemon) change(f func()) {
	d.mu.Lock()
	f()
	d.mu.Unlock()
	d.subscribers.Publish()
}

func waitFor(wg *sync.WaitGroup, limit time.Duration) bool {
	done := make(chan struct{})
	go func() {
		wg.Wait()
		close(done)
	}()
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}
