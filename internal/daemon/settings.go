package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"deskhand/internal/config"
	"deskhand/internal/notify"
)

func watchSettings(d *Daemon) (func(), error) {
	d.Settings.Subscribe(d.subscribers.Publish)
	return d.Settings.Watch()
}

// awaitSettled answers once no edit is pending.
func (d *Daemon) awaitSettled(ctx context.Context, _ json.RawMessage) (any, error) {
	changed := notify.NewAlarm()
	defer d.Settings.Subscribe(changed.Ring)()
	for {
		if len(d.Settings.Pending()) == 0 {
			return nil, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Status returns the state of this place's daemon, and starts nothing. If none
// runs, PID is zero and the settings are those that one would start with.
func (p Place) Status(ctx context.Context) (Status, error) {
	conn, err := p.Dial(ctx)
	if err == nil {
		defer conn.Close()
		var s Status
		if s, err = conn.Status(ctx); err == nil {
			return s, nil
		}
	}
	if errors.Is(err, ErrNotRunning) || errors.Is(err, errLost) {
		err = nil
	}
	store := config.Open(p.Dirs)
	_ = p.inherit(ctx, store) // A daemon that starts would do without them too.
	s := Status{Build: p.Build, Desktop: p.Desktop, Private: p.Private}
	s.describe(store)
	return s, err
}

// InForce returns the settings of [Place.Status], or those of the file if the
// daemon is slow to answer.
func (p Place) InForce(ctx context.Context) config.Settings {
	ctx, cancel := context.WithTimeout(ctx, siblingTimeout)
	defer cancel()
	s, _ := p.Status(ctx)
	return s.Settings
}

func (s *Status) describe(store *config.Store) {
	var err error
	if s.Settings, err = store.Current(); err != nil {
		s.Broken = err.Error()
	}
	s.Pending = store.Pending()
}

// inherit keeps pending in store what is pending in another daemon. Otherwise a
// new private desktop would be a way round the person's yes.
func (p Place) inherit(ctx context.Context, store *config.Store) error {
	ctx, cancel := context.WithTimeout(ctx, siblingTimeout)
	defer cancel()
	return p.each(ctx, p.others(""), func(c *Conn) error {
		s, err := c.Status(ctx)
		if err == nil && len(s.Pending) > 0 {
			store.Adopt(s.Settings)
		}
		return err
	})
}

// Follow calls changed with the settings in force, at once and whenever they may
// have changed, until ctx ends. It starts nothing and polls nothing.
func (p Place) Follow(ctx context.Context, changed func(config.Settings)) error {
	edited := notify.NewAlarm()
	file := config.Open(p.Dirs)
	file.Subscribe(edited.Ring)
	stop, err := file.Watch()
	if err != nil {
		return err
	}
	defer stop()
	for ctx.Err() == nil {
		s, _ := p.Status(ctx) // It falls back on the file.
		changed(s.Settings)

		// The person's yes changes no file, so only a daemon can tell of it.
		waiting, cancel := context.WithCancel(ctx)
		var wg sync.WaitGroup
		if len(s.Pending) > 0 {
			wg.Go(func() { p.await(waiting, edited.Ring) })
		}
		select {
		case <-edited:
		case <-ctx.Done():
		}
		cancel()
		wg.Wait()
	}
	return nil
}

// await calls settled once a daemon that has pending edits has none, or has gone.
func (p Place) await(ctx context.Context, settled func()) {
	var waited atomic.Bool
	_ = p.Each(ctx, func(c *Conn) error {
		if s, err := c.Status(ctx); err != nil || len(s.Pending) == 0 {
			return err
		}
		waited.Store(true)
		err := c.Ask(ctx, askAwait, nil, nil)
		if err != nil {
			select {
			case <-c.Done():
			case <-ctx.Done():
				return nil
			}
		}
		settled()
		return nil
	})
	if !waited.Load() && ctx.Err() == nil {
		settled() // The yes came first.
	}
}

// TurnOff turns the switch off in every daemon of this home, and saves it.
// Neither waits for the other: the disk may be slow, and a daemon may be hung.
func (p Place) TurnOff(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, siblingTimeout)
	defer cancel()
	told := make(chan error, 1)
	go func() { told <- p.Each(ctx, func(c *Conn) error { return c.Ask(ctx, askOff, nil, nil) }) }()
	saved := config.Open(p.Dirs).TurnOff()
	if err := <-told; saved != nil {
		return errors.Join(saved, err)
	}
	return nil // A daemon that did not answer reads the file before its next step.
}

// TurnOn turns the switch on and approves the edits that are pending in any
// daemon of this home, if the person agrees. confirm gets those edits, and is not
// called if there is nothing to do. Only what it was shown is approved.
func (p Place) TurnOn(ctx context.Context, confirm func([]config.Change) error) error {
	store := config.Open(p.Dirs)
	wanted, err := store.Current()
	if err != nil {
		return err
	}
	changes := config.Diff(wanted, switchedOn(wanted))
	wanted = switchedOn(wanted)
	var mu sync.Mutex
	err = p.Each(ctx, func(c *Conn) error {
		s, err := c.Status(ctx)
		mu.Lock()
		defer mu.Unlock()
		for _, change := range config.Diff(s.Settings, wanted) {
			if err == nil && !slices.Contains(changes, change) {
				changes = append(changes, change)
			}
		}
		return err
	})
	if err != nil || len(changes) == 0 {
		return err
	}
	if err := confirm(changes); err != nil {
		return err
	}
	if err := store.Update(func(s *config.Settings) { s.Enabled = true }); err != nil {
		return err
	}
	return p.Each(ctx, func(c *Conn) error { return c.Ask(ctx, askAdopt, wanted, nil) })
}

func switchedOn(s config.Settings) config.Settings {
	s.Enabled = true
	return s
}
