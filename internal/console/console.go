// Package console is the Computer page: where the person sees what agents do,
// and holds the switch, the settings and the memory.
//
// The page is the ES modules in page/. Everything that it shows or does is one of
// the JSON calls that [Console.Call] answers, whether they come from the loopback
// [Server] or, for a host that mounts the page itself, over the daemon's socket.
package console

import (
	"bytes"
	"context"
	"encoding/json"
	"reflect"
	"sync"
	"time"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
	"deskhand/internal/memory"
	"deskhand/internal/picture"
)

const (
	// longPoll is how long a call waits for news. It is short of the 30 s after
	// which proxies and RPC layers commonly give up.
	longPoll = 25 * time.Second
	// callTimeout bounds every call that a page makes.
	callTimeout = time.Minute
)

// A Desk is the desktop that a daemon drives. No method reads more than the
// policy gate lets an agent read.
type Desk interface {
	Agents() []Agent
	Driver() Driver
	// Start connects to the desktop.
	Start(ctx context.Context) error
	// Stop releases the desktop, until Start or an agent's call.
	Stop() error
	// Checks gives none while the driver is stopped.
	Checks(ctx context.Context, prompt bool) ([]desktop.Check, error)
	// Watch passes pictures of a window to show, one at once and another whenever
	// it may have changed, until show returns false or ctx ends.
	Watch(ctx context.Context, id desktop.WindowID, show func(*picture.Picture) bool) error
}

// Options configures a [Console]. Every field is needed.
type Options struct {
	Version  string
	Settings *config.Store
	Desk     Desk
	Memory   *memory.Memory
	// Hold keeps the daemon from exiting as idle until release is called.
	Hold func() (release func())
}

// A Console answers the page's calls. It has no timer or goroutine that runs
// while no page is open, and is safe for concurrent use.
type Console struct {
	opts        Options
	news        *news
	log         *activityLog
	privates    privates
	unsubscribe func()

	deskMu sync.Mutex
	desk   []any // its agents and driver, as last announced
}

// New returns a console with an empty log.
func New(opts Options) *Console {
	c := &Console{opts: opts, news: newNews(), log: newActivityLog()}
	c.unsubscribe = opts.Settings.Subscribe(c.settingsChanged)
	c.settingsChanged()
	return c
}

// Close stops following the settings.
func (c *Console) Close() { c.unsubscribe() }

// Changed tells open pages that the desk or the memory has news.
func (c *Console) Changed() { c.news.announce() }

// deskChanged is [Console.Changed] for a source that also reports a page's own
// holds on the daemon, which must not wake that page again.
func (c *Console) deskChanged() {
	now := []any{c.opts.Desk.Agents(), c.opts.Desk.Driver()}
	c.deskMu.Lock()
	defer c.deskMu.Unlock()
	if !reflect.DeepEqual(now, c.desk) {
		c.desk = now
		c.Changed()
	}
}

func (c *Console) settingsChanged() {
	settings, _ := c.opts.Settings.Current() // A broken file leaves the last good exclusions.
	c.log.obey(settings)
	c.Changed()
}

// An Answer is what a call returns, on every transport.
type Answer struct {
	Value any      `json:"value,omitempty"`
	Error *Problem `json:"error,omitempty"`
}

// A Problem is a refusal, as the page sees it.
type Problem struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Call answers one call of the page. Whoever can make it has the person's say.
func (c *Console) Call(ctx context.Context, method string, params json.RawMessage) Answer {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	value, err := c.method(method)(ctx, params)
	if err != nil {
		r := desktop.AsRefusal(err)
		return Answer{Error: &Problem{Code: string(r.Code), Message: r.Cause.Error()}}
	}
	return Answer{Value: value}
}

type method func(context.Context, json.RawMessage) (any, error)

func (c *Console) method(name string) method {
	switch name {
	case "asset":
		return taking(asset)
	case "state":
		return taking(c.state)
	case "picture":
		return taking(c.picture)
	case "live":
		return taking(c.live)
	case "checks":
		return taking(c.checks)
	case "driver":
		return taking(c.setDriver)
	case "settings":
		return c.setSettings
	case "approve":
		return taking(c.approve)
	case "reject":
		return taking(c.reject)
	}
	if m := memoryMethod(c.opts.Memory, name); m != nil {
		return m
	}
	return func(context.Context, json.RawMessage) (any, error) {
		return nil, desktop.InvalidArguments.Errorf("the page has no call %.40q here. Open it again with `deskhand open`", name)
	}
}

// taking makes a method of a function with typed parameters.
func taking[P, R any](f func(context.Context, P) (R, error)) method {
	return func(ctx context.Context, raw json.RawMessage) (any, error) {
		var params P
		if err := decode(raw, &params); err != nil {
			return nil, err
		}
		return f(ctx, params)
	}
}

// decode refuses unknown names, since a misspelt limit must not pass as saved.
func decode(raw json.RawMessage, into any) error {
	if len(raw) == 0 {
		return nil
	}
	d := json.NewDecoder(bytes.NewReader(raw))
	d.DisallowUnknownFields()
	if err := d.Decode(into); err != nil {
		return desktop.InvalidArguments.Errorf("the parameters cannot be read: %.200s. Send one JSON object", err.Error())
	}
	return nil
}
