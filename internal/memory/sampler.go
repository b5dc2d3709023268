package memory

import (
	"context"
	"maps"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"deskhand/internal/desktop"
	"deskhand/internal/driver"
	"deskhand/internal/notify"
)

const (
	// awayAfter is the time without input from which the person counts as away.
	awayAfter = 5 * time.Minute
	// heartbeat is how often the sampler asks about the lock and input, which raise
	// no events, and saves the time spent.
	heartbeat = 2 * time.Second
	// maxOversleep is how late a heartbeat may be before the machine counts as
	// having been suspended.
	maxOversleep = 3 * time.Second
	// typingPause is the quiet for which a read waits, for one interval at most, so
	// that an app is not asked for its text between two keys.
	typingPause = 500 * time.Millisecond
	// lookTimeout bounds what one step asks of the desktop.
	lookTimeout = 3 * time.Second
	// maxEvents is how many events of a window are heard between two reads. More say
	// nothing new, and cost its app and the daemon CPU.
	maxEvents = 50
	// A window that is being dragged raises events at the rate of the mouse. After a
	// burst of steps, they cause a few a second.
	stepsPerSecond, stepBurst = 4, 10
)

// A reading is the last read of one window.
type reading struct {
	at     time.Time
	title  string
	sample *Sample // nil if nothing may be stored
}

// A sampler follows the front window. One goroutine owns it.
type sampler struct {
	*Memory
	source Source
	wake   notify.Alarm

	windows, events watch // of the list of windows, and of the front one

	window   desktop.Window
	changes  atomic.Int32 // the events that window has raised since it was read
	stale    bool         // window must be read, events or none
	failure  error        // of the last write
	readings map[desktop.WindowID]reading

	present time.Time // the last moment at which the person was known to be there
	since   time.Time // when the time began that no entry accounts for yet; else zero
	entry   int64     // the entry that the time goes to, or 0
	shown   Sample    // its content
	saved   time.Time // its end, as stored
}

func newSampler(m *Memory, source Source) *sampler {
	return &sampler{Memory: m, source: source, wake: notify.NewAlarm(), readings: map[desktop.WindowID]reading{}}
}

// Record samples the front window of source whenever memory is on, until ctx
// ends. While memory is off it touches neither source nor the disk.
func (m *Memory) Record(ctx context.Context, source Source) {
	s := newSampler(m, source)
	defer m.settings.Subscribe(s.wake.Ring)()
	defer m.Subscribe(s.wake.Ring)()
	defer s.rest(context.WithoutCancel(ctx), Off, nil)
	timer := time.NewTimer(0)
	defer timer.Stop()
	var due time.Time
	pace := rate.NewLimiter(stepsPerSecond, stepBurst)
	for {
		select {
		case <-ctx.Done():
			s.leave(context.WithoutCancel(ctx), s.until(due))
			return
		case <-s.wake:
			if pace.Wait(ctx) != nil {
				continue
			}
		case <-timer.C:
		}
		timer.Stop()
		if wait := s.step(ctx, due); wait > 0 {
			due = wallClock().Add(wait)
			timer.Reset(wait)
		}
	}
}

// wallClock returns the time without its monotonic part, which stands still
// while some systems are suspended.
func wallClock() time.Time { return time.Now().Round(0) }

// until returns the present, unless the machine slept or its clock was set since
// the last step, which expected the next by due.
func (s *sampler) until(due time.Time) time.Time {
	if now := wallClock(); !now.Before(s.present) && now.Sub(due) <= maxOversleep {
		return now
	}
	return s.present
}

// step does what is due and returns the time until the next step, or 0 if only a
// change of the settings can call for one.
func (s *sampler) step(ctx context.Context, due time.Time) time.Duration {
	until := s.until(due)
	now := wallClock()
	if now.Sub(until).Abs() > time.Second {
		s.leave(ctx, until)
		clear(s.readings)
	}
	settings, err := s.settings.Current()
	if err != nil || !settings.Enabled || !settings.Memory {
		s.leave(ctx, until)
		s.rest(ctx, Off, nil)
		return 0
	}
	if _, paused := s.paused(); paused {
		s.leave(ctx, until)
		s.rest(ctx, Paused, nil)
		return heartbeat
	}
	glance, err := s.glance(ctx)
	switch {
	case err != nil:
		s.rest(ctx, Failing, err)
		return heartbeat
	case glance.Locked:
		s.rest(ctx, Away, nil)
		return heartbeat
	case glance.Idle >= awayAfter:
		s.leave(ctx, now.Add(awayAfter-glance.Idle))
		s.rest(ctx, Away, nil)
		return heartbeat
	}
	s.follow(ctx, glance.Window, now)
	s.present = now
	wait := s.sample(ctx, glance, now, time.Duration(settings.IntervalSeconds)*time.Second)
	if s.failure != nil {
		s.report(Failing, desktop.AsRefusal(s.failure).Cause.Error())
	} else {
		s.report(Recording, "")
	}
	return wait
}

func (s *sampler) glance(ctx context.Context) (driver.Glance, error) {
	looking, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	glance, err := s.source.Glance(looking)
	if err == nil && !glance.Locked && glance.Idle < awayAfter && !s.windows.running() {
		s.windows = s.watch(ctx, desktop.Window{}, func(desktop.Event) bool {
			s.wake.Ring()
			return true
		})
	}
	return glance, err
}

// A watch follows the events of a window, or of the list of windows, until it is
// stopped or the desktop goes away. The zero watch is not running.
type watch struct {
	cancel context.CancelFunc
	done   chan struct{}
}

// watch starts a watch that also ends once notify returns false.
func (s *sampler) watch(ctx context.Context, w desktop.Window, notify func(desktop.Event) bool) watch {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer cancel()
		// The next glance reports a desktop that is gone.
		_ = s.source.Follow(ctx, w, func(e desktop.Event) {
			if !notify(e) {
				cancel()
			}
		})
	}()
	return watch{cancel, done}
}

func (w watch) running() bool {
	select {
	case <-w.done:
		return false
	default:
		return w.done != nil
	}
}

func (w watch) stop() {
	if w.done != nil {
		w.cancel()
		<-w.done
	}
}

// rest stops following the desktop.
func (s *sampler) rest(ctx context.Context, state State, cause error) {
	s.leave(ctx, s.present)
	clear(s.readings)
	s.windows.stop()
	problem := ""
	if cause != nil {
		problem = desktop.AsRefusal(cause).Cause.Error()
	}
	s.report(state, problem)
}

// leave ends the stay in the current window. A stay too short for another read
// goes to the window's last reading.
func (s *sampler) leave(ctx context.Context, at time.Time) {
	if last := s.readings[s.window.ID]; !s.since.IsZero() && at.After(s.since) && last.sample != nil && last.title == s.window.Title {
		s.begin(ctx, *last.sample, at)
	}
	s.end(ctx, at)
	s.events.stop()
	s.window, s.since = desktop.Window{}, time.Time{}
}

// follow notes that w is in front.
func (s *sampler) follow(ctx context.Context, w desktop.Window, now time.Time) {
	if w.ID != s.window.ID {
		s.leave(ctx, now)
		s.since, s.stale = now, true
	} else if w.Title != s.window.Title {
		s.end(ctx, now)
		if s.stale = true; s.since.IsZero() {
			s.since = now
		}
	}
	s.window = w
}

// sample reads the window if that is due, and returns the time until the next step.
func (s *sampler) sample(ctx context.Context, glance driver.Glance, now time.Time, interval time.Duration) time.Duration {
	maps.DeleteFunc(s.readings, func(id desktop.WindowID, r reading) bool { return id != s.window.ID && now.Sub(r.at) >= interval })
	if s.window.ID == 0 {
		return heartbeat
	}
	last, read := s.readings[s.window.ID]
	age := now.Sub(last.at)
	wait := heartbeat
	// Scrolling raises no event in some toolkits, so input counts as one.
	switch wanted := s.stale || s.changes.Load() > 0 || glance.Idle < age; {
	case read && age < interval:
		wait = min(wait, interval-age)
	case !wanted:
	case !s.stale && glance.Idle > 0 && glance.Idle < typingPause && age < 2*interval:
		wait = typingPause
	default:
		s.read(ctx, now)
	}
	s.extend(ctx, now)
	return wait
}

func (s *sampler) read(ctx context.Context, now time.Time) {
	looking, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	if s.changes.Swap(0) >= maxEvents || !s.events.running() {
		s.events.stop()
		s.changes.Store(1) // A new watch may miss what happens during this read, so one more follows.
		s.events = s.watch(ctx, s.window, func(e desktop.Event) bool {
			return e != desktop.TreeChanged || s.changes.Add(1) < maxEvents
		})
	}
	sample, err := s.source.Sample(looking, s.window)
	if s.stale = false; sample.Text == "" {
		s.events.stop() // An app that has just started, or is busy, has no text or events yet.
		s.changes.Store(1)
	}
	result := reading{at: now, title: s.window.Title}
	_, paused := s.paused() // A pause that began during the read covers it.
	if err == nil && !paused {
		sample = sample.storable()
		result.sample = &sample
	}
	s.readings[s.window.ID] = result
	switch {
	case result.sample == nil:
		s.end(ctx, now)
		s.since = time.Time{}
	case s.entry == 0 || sample != s.shown:
		s.end(ctx, now)
		s.begin(ctx, sample, now)
	}
}

// begin stores a new entry, which takes the time not yet accounted for.
func (s *sampler) begin(ctx context.Context, sample Sample, now time.Time) {
	start := now
	if !s.since.IsZero() {
		start = s.since
	}
	s.since, s.shown = time.Time{}, sample
	if s.entry, s.failure = s.store.add(ctx, sample, start, now); s.failure != nil {
		s.entry, s.stale = 0, true
		return
	}
	s.saved = now
	s.notify()
}

// extend saves the time spent on the current entry, once a heartbeat.
func (s *sampler) extend(ctx context.Context, now time.Time) {
	if s.entry != 0 && now.Sub(s.saved) >= heartbeat {
		s.failure, s.saved = s.store.extend(ctx, s.entry, now), now
	}
}

func (s *sampler) end(ctx context.Context, at time.Time) {
	if s.entry != 0 && at.After(s.saved) {
		s.failure = s.store.extend(ctx, s.entry, at)
	}
	s.entry, s.shown = 0, Sample{}
}
