package console

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
	"deskhand/internal/memory"
)

// An Agent is a connected client.
type Agent struct {
	Name    string    `json:"name"`
	Since   time.Time `json:"since"`
	Desktop string    `json:"desktop,omitempty"` // empty for the person's own
}

// The states of the driver.
const (
	DriverIdle    = "idle" // it connects at the next call
	DriverRunning = "running"
	DriverStopped = "stopped" // by the person
	DriverFailed  = "failed"  // its last attempt to connect did
)

// A Driver is the state of the connection to the desktop.
type Driver struct {
	State      string        `json:"state"`
	Backend    string        `json:"backend,omitempty"`
	HearsChord bool          `json:"hears_chord,omitempty"` // the off chord works
	Events     []DriverEvent `json:"events"`                // newest first
}

// A DriverEvent is one line of the driver's log.
type DriverEvent struct {
	At     time.Time `json:"at"`
	Kind   string    `json:"kind"` // started, stopped, recovered or failed
	Detail string    `json:"detail,omitempty"`
}

func (e DriverEvent) when() time.Time { return e.At }

// activity is what happens on one desktop, or on all of them.
type activity struct {
	Revision string   `json:"revision"`
	Agents   []Agent  `json:"agents"`
	Actions  []action `json:"actions"`
	Pictures []shot   `json:"pictures"`
	Work     []work   `json:"work"`
}

// state is all that the page shows without being asked. page/types.js mirrors it.
type state struct {
	activity
	Version       string          `json:"version"`
	Settings      config.Settings `json:"settings"`
	SettingsPath  string          `json:"settings_path"`
	SettingsError string          `json:"settings_error,omitempty"`
	Pending       []config.Change `json:"pending,omitempty"`
	Driver        Driver          `json:"driver"`
	Memory        memory.Status   `json:"memory"`
}

type poll struct {
	After string `json:"after"`
}

// betweenPolls is how long an open page may take to ask again.
const betweenPolls = 2 * time.Second

func (c *Console) state(ctx context.Context, p poll) (state, error) {
	defer time.AfterFunc(betweenPolls, c.opts.Hold())
	wait, cancel := context.WithTimeout(ctx, longPoll)
	defer cancel()

	s := state{activity: c.activity(wait, p.After), Version: c.opts.Version, SettingsPath: c.opts.Settings.Path()}
	s.merge(c.privates.activities())
	var err error
	if s.Settings, err = c.opts.Settings.Current(); err != nil {
		s.SettingsError = desktop.AsRefusal(err).Cause.Error()
	}
	s.Pending = c.opts.Settings.Pending()
	s.Driver = c.opts.Desk.Driver()
	s.Memory = c.recorder(ctx, s)
	return s, nil
}

// activity returns this desktop's activity, once it is newer than after.
func (c *Console) activity(ctx context.Context, after string) activity {
	revision := c.news.await(ctx, after)
	a := c.log.activity()
	a.Revision, a.Agents = revision, append([]Agent{}, c.opts.Desk.Agents()...)
	return a
}

func (a *activity) merge(others []activity) {
	for _, other := range others {
		a.Agents = append(a.Agents, other.Agents...)
		a.Actions = append(a.Actions, other.Actions...)
		a.Pictures = append(a.Pictures, other.Pictures...)
		a.Work = append(a.Work, other.Work...)
	}
	slices.SortStableFunc(a.Agents, func(x, y Agent) int { return x.Since.Compare(y.Since) })
	a.Actions = newest(a.Actions, maxActions)
	a.Pictures = newest(a.Pictures, maxPictures)
	a.Work = newest(a.Work, len(a.Work))
}

// newest sorts items, newest first, and drops all after the first n.
func newest[T interface{ when() time.Time }](items []T, n int) []T {
	slices.SortStableFunc(items, func(a, b T) int { return b.when().Compare(a.when()) })
	return slices.Delete(items, min(n, len(items)), len(items))
}

func (c *Console) checks(ctx context.Context, p struct{ Prompt bool }) ([]desktop.Check, error) {
	defer c.deskChanged() // Checking connects the driver, or fails to.
	checks, err := c.opts.Desk.Checks(ctx, p.Prompt)
	return append([]desktop.Check{}, checks...), err
}

func (c *Console) setDriver(ctx context.Context, p struct{ Running bool }) (any, error) {
	defer c.Changed()
	if p.Running {
		return nil, c.opts.Desk.Start(ctx)
	}
	return nil, c.opts.Desk.Stop()
}

// setSettings changes the settings that are named, and returns those in force.
func (c *Console) setSettings(_ context.Context, changes json.RawMessage) (any, error) {
	err := decode(changes, new(config.Settings))
	if err == nil {
		err = c.opts.Settings.Update(func(s *config.Settings) { _ = decode(changes, s) }) // It was read above.
	}
	settings, _ := c.opts.Settings.Current() // The state reports a broken file.
	return settings, err
}

// approve takes the edits that the page showed, so that a later one is not approved unseen.
func (c *Console) approve(_ context.Context, p struct{ Changes []config.Change }) (any, error) {
	return nil, c.opts.Settings.Approve(p.Changes)
}

func (c *Console) reject(context.Context, struct{}) (any, error) {
	return nil, c.opts.Settings.Reject()
}
