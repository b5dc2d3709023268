package daemon

import (
	"context"
	"encoding/json"
	"runtime"
	"slices"
	"time"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
)

// The daemon's own control requests.
const (
	askStatus   = "status"
	askStop     = "stop"
	askOff      = "off"
	askAdopt    = "adopt"
	askAwait    = "await_settled"
	askRegister = "register"
	askDoctor   = "doctor"
)

const maxRecoveries = 50

// A Handler answers a control request, which no agent's connection can make. A
// []byte result is sent as it is, and any other as JSON. It may wait for as long
// as ctx lasts, and does not keep the daemon from being idle.
type Handler func(ctx context.Context, args json.RawMessage) (any, error)

// Handle adds a control request, for [Conn.Ask].
func (d *Daemon) Handle(name string, h Handler) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.handlers[name] = h
}

// Typed makes a [Handler] of a function that takes its arguments decoded.
func Typed[Args, Result any](f func(context.Context, Args) (Result, error)) Handler {
	return func(ctx context.Context, raw json.RawMessage) (any, error) {
		var args Args
		if err := json.Unmarshal(raw, &args); err != nil {
			return nil, desktop.InvalidArguments.Errorf("the request cannot be read: %w", err)
		}
		return f(ctx, args)
	}
}

func (d *Daemon) ask(ctx context.Context, name string, args json.RawMessage) ([]byte, error) {
	d.mu.Lock()
	h := d.handlers[name]
	d.mu.Unlock()
	if h == nil {
		return nil, desktop.Unsupported.Errorf("this daemon (deskhand %s) does not offer %.40q", d.Build.Version, name)
	}
	result, err := h(ctx, args)
	if raw, ok := result.([]byte); ok || err != nil {
		return raw, err
	}
	return json.Marshal(result)
}

func serveControls(d *Daemon) (func(), error) {
	d.Handle(askStatus, func(context.Context, json.RawMessage) (any, error) { return d.Status(), nil })
	d.Handle(askStop, func(context.Context, json.RawMessage) (any, error) {
		d.Stop("it was asked to stop")
		return nil, nil
	})
	d.Handle(askOff, func(context.Context, json.RawMessage) (any, error) {
		d.Settings.Halt()
		return nil, nil
	})
	d.Handle(askAdopt, Typed(func(_ context.Context, approved config.Settings) (any, error) {
		d.Settings.Adopt(approved)
		return nil, nil
	}))
	d.Handle(askAwait, d.awaitSettled)
	d.Handle(askDoctor, Typed(d.doctor))
	return nil, nil
}

// A Status is a daemon's state at one moment. It tells nothing of the screen.
type Status struct {
	Greeting
	Started    time.Time       `json:"started"`
	Goroutines int             `json:"goroutines"`
	Settings   config.Settings `json:"settings"`                 // those in force
	Broken     string          `json:"settings_error,omitempty"` // why the file cannot be used
	Pending    []config.Change `json:"pending,omitempty"`
	Agents     []Agent         `json:"agents,omitempty"`
	Holds      []string        `json:"holds,omitempty"`
	Privates   []string        `json:"private_desktops,omitempty"`
	Recoveries []Recovery      `json:"recoveries,omitempty"` // the oldest first
}

// An Agent is a connected client. Its name is what it says of itself.
type Agent struct {
	Name  string    `json:"name"`
	PID   int       `json:"pid"`
	Since time.Time `json:"since"`
}

// A Recovery is a fault that the daemon got over.
type Recovery struct {
	Time time.Time `json:"time"`
	What string    `json:"what"`
}

// Recovered notes a recovery for the log and the page. what holds no screen text.
func (d *Daemon) Recovered(what string) {
	d.Log.Warn(what)
	d.change(func() {
		d.recoveries = append(d.recoveries[max(0, len(d.recoveries)-maxRecoveries+1):], Recovery{time.Now(), what})
	})
}

// Status returns the daemon's state.
func (d *Daemon) Status() Status {
	s := Status{Greeting: d.greeting(), Started: d.started, Goroutines: runtime.NumGoroutine()}
	s.describe(d.Settings)
	d.mu.Lock()
	defer d.mu.Unlock()
	s.Holds, s.Recoveries = d.idle.reasons(), slices.Clone(d.recoveries)
	for v := range d.visitors {
		if v.info != nil {
			s.Agents = append(s.Agents, Agent{v.info.Name, v.info.PID, v.since})
		}
	}
	slices.SortFunc(s.Agents, func(a, b Agent) int { return a.Since.Compare(b.Since) })
	for _, conn := range d.privates {
		s.Privates = append(s.Privates, conn.Desktop)
	}
	return s
}

// Status asks the daemon for its state.
func (c *Conn) Status(ctx context.Context) (s Status, err error) {
	err = c.Ask(ctx, askStatus, nil, &s)
	return s, err
}
