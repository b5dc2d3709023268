package memory

import (
	"context"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
	"deskhand/internal/notify"
	"deskhand/internal/policy"
)

// expiryInterval is how often expired entries are removed from the disk, which
// rewrites the index. Views hide them from the moment they expire.
const expiryInterval = 6 * time.Hour

// Memory is the person's store, seen through their settings. It does not check
// the switch: the caller passes the gate where that is due. It is safe for
// concurrent use, also with other processes.
type Memory struct {
	folder      string
	settings    policy.Settings
	store       *store
	subscribers notify.Changes

	mu      sync.Mutex
	state   State  // as the sampler last saw it
	problem string // why the sampler is failing
}

// New returns the memory in dirs. It opens and creates nothing.
func New(dirs config.Dirs, settings policy.Settings) *Memory {
	folder := filepath.Join(dirs.Data, "memory")
	return &Memory{
		folder: folder, settings: settings, store: &store{path: filepath.Join(folder, storeName)},
		state: Off,
	}
}

// Close closes the store.
func (m *Memory) Close() error { return m.store.close() }

func oldest(s config.Settings, now time.Time) time.Time {
	return now.Add(-time.Duration(s.RetentionDays) * day)
}

// View returns what rules let through at this moment.
func (m *Memory) View(rules policy.Rules) View {
	now := time.Now()
	return View{m.store, now, oldest(rules.Settings, now).UnixMilli(), rules}
}

// inView asks a question under the settings in force.
func inView[T any](m *Memory, ask func(View) (T, error)) (T, error) {
	settings, err := m.settings.Current()
	if err != nil {
		var none T
		return none, err
	}
	return ask(m.View(policy.Rules{Settings: settings}))
}

// Search is [View.Search] under the settings in force.
func (m *Memory) Search(ctx context.Context, text string, f Filter, limit int) (Results, error) {
	return inView(m, func(v View) (Results, error) { return v.Search(ctx, text, f, limit) })
}

// Timeline is [View.Timeline] under the settings in force.
func (m *Memory) Timeline(ctx context.Context, f Filter, opts TimelineOptions) (Timeline, error) {
	return inView(m, func(v View) (Timeline, error) { return v.Timeline(ctx, f, opts) })
}

// Get is [View.Get] under the settings in force.
func (m *Memory) Get(ctx context.Context, id int64) (Entry, error) {
	return inView(m, func(v View) (Entry, error) { return v.Get(ctx, id) })
}

// Add masks and stores one screen that was in front from start to stop, and returns
// its entry. The caller has checked that it may be stored.
func (m *Memory) Add(ctx context.Context, s Sample, start, stop time.Time) (int64, error) {
	return m.store.add(ctx, s.storable(), start, stop)
}

// target checks a selection. An entry that touches its time at all is included.
func (s Selection) target() (target, error) {
	app := fold(nil, strings.TrimSpace(s.App))
	ids := s.Also
	if s.Entry != 0 {
		ids = append([]int64{s.Entry}, ids...)
	}
	p, err := s.period(time.Now())
	switch narrowed := len(app) > 0 || len(ids) > 0 || p != always(); {
	case err != nil:
		return target{}, err
	case narrowed && s.All:
		return target{}, desktop.InvalidArguments.Errorf("all was given together with a range, an app or an entry. Give one or the other")
	case !narrowed && !s.All:
		return target{}, desktop.InvalidArguments.Errorf("nothing was named to forget. Give a day, a length of time, an app, an entry, or all")
	}
	return target{p, func(r record, place Place) bool { return p.touches(r.start, r.stop) && inApp(place, app) }, ids}, nil
}

// Count returns how many entries [Memory.Forget] would remove.
func (m *Memory) Count(ctx context.Context, s Selection) (int, error) {
	what, err := s.target()
	if err != nil {
		return 0, err
	}
	_, n, err := m.store.survey(ctx, what)
	if err == nil && n == 0 && s.Entry != 0 {
		err = unknownEntry(s.Entry)
	}
	return n, err
}

// Forget removes entries, hidden ones too, and returns how many. When it
// returns, the text that no other entry shows is gone from the disk.
func (m *Memory) Forget(ctx context.Context, s Selection) (n int, err error) {
	what, err := s.target()
	if err != nil {
		return 0, err
	}
	defer m.notify()
	if s.All {
		return m.store.forgetAll(ctx)
	}
	if n, err = m.store.forget(ctx, what); err == nil && n == 0 && s.Entry != 0 {
		err = unknownEntry(s.Entry)
	}
	return n, err
}

// Expire removes the entries that are older than retention_days, and finishes
// any forgetting that was cut short. Broken settings remove nothing.
func (m *Memory) Expire(ctx context.Context) error {
	settings, err := m.settings.Current()
	if err != nil {
		return err
	}
	n, err := m.store.expire(ctx, oldest(settings, time.Now()))
	if n > 0 {
		m.notify()
	}
	return err
}

// Retain runs [Memory.Expire] now, every few hours and whenever the settings
// change, until ctx ends.
func (m *Memory) Retain(ctx context.Context) {
	changed := notify.NewAlarm()
	defer m.settings.Subscribe(changed.Ring)()
	tick := time.NewTicker(expiryInterval / 24) // Timers stand still during suspend.
	defer tick.Stop()
	for due := wallClock(); ; {
		if !wallClock().Before(due) {
			due = wallClock().Add(expiryInterval)
			if err := m.Expire(ctx); err != nil && ctx.Err() == nil {
				slog.Warn("old memory entries were not removed", "error", err)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
			due = time.Time{}
		case <-tick.C:
		}
	}
}

// Subscribe calls changed, which must be quick, when the state changes or
// entries come or go.
func (m *Memory) Subscribe(changed func()) (cancel func()) { return m.subscribers.Add(changed) }

func (m *Memory) notify() { m.subscribers.Publish() }
