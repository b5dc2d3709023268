package daemon

import (
	"maps"
	"slices"
	"sync"
	"time"

	"deskhand/internal/config"
)

// firstCallGrace keeps a very short idle timeout from ending the daemon before
// the client that started it has called.
const firstCallGrace = 2 * time.Second

// idleState is what decides whether the daemon may leave.
type idleState struct {
	calls     int
	holds     map[*string]struct{}
	since     time.Time        // the end of the last call or hold
	overrides config.Overrides // of the last client that called
	timer     *time.Timer
	hostTimed bool // the last client that called has an idle timer of its own
}

// Hold keeps the daemon from leaving when idle, and from being replaced, until
// release is called. The reason is shown to the person, as in "a recording".
func (d *Daemon) Hold(reason string) (release func()) {
	d.change(func() {
		if d.idle.holds == nil {
			d.idle.holds = map[*string]struct{}{}
		}
		d.idle.holds[&reason] = struct{}{}
	})
	return sync.OnceFunc(func() {
		d.change(func() {
			delete(d.idle.holds, &reason)
			d.idle.since = time.Now()
		})
		d.checkIdle()
	})
}

func (s *idleState) reasons() []string {
	var reasons []string
	for reason := range maps.Keys(s.holds) {
		reasons = append(reasons, *reason)
	}
	slices.Sort(reasons)
	return slices.Compact(reasons)
}

// begin counts a request in d.running, unless the daemon is leaving. Only an
// agent's call keeps the daemon from being idle, until finish is called.
func (d *Daemon) begin(v *visitor) (finish func(), ok bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.reason != "" {
		return nil, false
	}
	d.running.Add(1)
	if v.info == nil {
		return func() {}, true
	}
	d.idle.calls++
	return func() {
		d.mu.Lock()
		d.idle.calls--
		d.idle.since, d.idle.overrides = time.Now(), v.info.Overrides
		d.idle.hostTimed = v.info.HasIdleTimer()
		d.mu.Unlock()
		d.checkIdle()
	}, true
}

func exitWhenIdle(d *Daemon) (func(), error) {
	d.checkIdle()
	cancel := d.Settings.Subscribe(d.checkIdle)
	return func() {
		cancel()
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.idle.timer != nil {
			d.idle.timer.Stop()
		}
	}, nil
}

// checkIdle leaves if the time is up, and otherwise sets a timer for when it will
// be. A pending edit holds the daemon, since the next one would simply apply it.
func (d *Daemon) checkIdle() {
	settings, _ := d.Settings.Current() // A broken file leaves the last good timeout.
	held := settings.Memory && !d.Private || len(d.Settings.Pending()) > 0

	d.mu.Lock()
	defer d.mu.Unlock()
	timeout := time.Duration(settings.With(d.idle.overrides).IdleTimeoutMS) * time.Millisecond
	if settings.With(d.idle.overrides).IdleTimeoutMS == config.Default().IdleTimeoutMS {
		timeout = d.hostsTimeout(timeout)
	}
	if held || timeout == 0 || d.idle.calls > 0 || len(d.idle.holds) > 0 || d.reason != "" {
		return // A timer that is still set only leads here again.
	}
	left := time.Until(d.idle.since.Add(timeout))
	if d.idle.since.IsZero() {
		left = time.Until(d.started.Add(max(timeout, firstCallGrace)))
	}
	switch {
	case left <= 0:
		d.stopLocked("it was idle")
	case d.idle.timer == nil:
		d.idle.timer = time.AfterFunc(left, d.checkIdle)
	default:
		d.idle.timer.Reset(left)
	}
}

// hostsTimeout defers to a host that has an idle timer of its own, and disconnects
// when that runs out. Until then there is no timeout, and then the time is up.
func (d *Daemon) hostsTimeout(usual time.Duration) time.Duration {
	agents := 0
	for v := range d.visitors {
		if v.info == nil {
			continue
		}
		if agents++; v.info.HasIdleTimer() {
			return 0
		}
	}
	if d.idle.hostTimed && agents == 0 {
		return firstCallGrace // A command that has just connected gets to make its request.
	}
	return usual
}

// yields reports whether the daemon leaves, so that h's sender can start another.
func (d *Daemon) yields(h hello) bool {
	pending := len(d.Settings.Pending()) > 0
	stamp := desktopStamp(d.Desktop)
	outranked := d.outrankedBy(h)

	d.mu.Lock()
	defer d.mu.Unlock()
	idle := !pending && d.idle.calls == 0 && len(d.idle.holds) == 0
	switch {
	case stamp != "" && stamp != d.stamp:
		// Its cookie and its bus address belong to a login that is over.
		d.stopLocked("another session has its display")
	case idle && h.Build.newerThan(d.Build):
		d.stopLocked("a newer build takes over")
	case idle && outranked:
		d.stopLocked("a client with more of the system's grants takes over")
	}
	return d.reason != ""
}
