package atspi

import (
	"context"
	"slices"
	"sync"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/atspi/wire"
)

// atkEvents leaves out bounds-changed, which every animation floods.
var atkEvents = []string{
	"object:state-changed", "object:children-changed", "object:property-change", "object:text-changed",
	"object:selection-changed", "object:text-selection-changed", "object:active-descendant-changed",
	"object:visible-data-changed", "object:model-changed", "object:row-inserted", "object:row-deleted",
	"object:row-reordered", "object:text-caret-moved", "document:load-complete",
}

// A watch is the connection on which one app's events arrive. Closing it drops
// its registrations.
type watch struct {
	conn      *wire.Conn
	listeners map[*listener]bool // guarded by the app's mu
}

type listener struct {
	window desktop.WindowID
	notify func(desktop.Event)
}

// greetAll returns w's apps once they have answered. An app that is not on the
// bus is no error.
func (c *Client) greetAll(ctx context.Context, w desktop.Window) ([]*app, error) {
	b, err := c.connect(ctx)
	if err != nil || w.PID == 0 {
		return nil, ctx.Err()
	}
	apps, _ := b.appsOf(ctx, w.PID, false)
	return slices.DeleteFunc(apps, func(a *app) bool {
		_, err := a.greet(ctx, 0)
		return err != nil
	}), ctx.Err()
}

// Watch implements [desktop.Watcher]. It leaves out events from objects that are
// known to be in another window, and reports nothing for the zero Window.
func (c *Client) Watch(ctx context.Context, w desktop.Window, notify func(desktop.Event)) (func(), error) {
	apps, err := c.greetAll(ctx, w)
	l := &listener{w.ID, notify}
	stop := sync.OnceFunc(func() {
		for _, a := range apps {
			a.unlisten(l)
		}
	})
	for _, a := range apps {
		if err == nil && a.listen(ctx, l) != nil {
			err = ctx.Err() // An app that has just ended has no events.
		}
	}
	if err != nil {
		stop()
		return nil, err
	}
	return stop, nil
}

func (a *app) listen(ctx context.Context, l *listener) error {
	if err := a.turn.enter(ctx); err != nil {
		return err
	}
	defer a.turn.leave()
	a.mu.Lock()
	watched := a.watch != nil
	if watched {
		a.watch.listeners[l] = true
	}
	a.mu.Unlock()
	if watched {
		return nil
	}
	conn, err := a.bus.dial(ctx, a.report)
	if err != nil {
		return err
	}
	if err := a.register(ctx, conn); err != nil {
		conn.Close()
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.watch = &watch{conn, map[*listener]bool{l: true}}
	return nil
}

// register returns once the app has been told to send its events to conn.
func (a *app) register(ctx context.Context, conn *wire.Conn) error {
	for _, kind := range []string{"Object", "Document"} {
		askDaemon(conn, "AddMatch", "s", "type='signal',sender='"+a.name+"',interface='org.a11y.atspi.Event."+kind+"'")
	}
	events := []string{"object:"} // Qt makes a blocking call for each registration.
	if a.quirks.atk {
		events = atkEvents
	}
	var last *wire.Call
	for _, event := range events {
		last = conn.Start(registryName, registryPath, wire.Method{Interface: registryName, Member: "RegisterEvent", In: "sass"},
			event, []string{}, a.name)
	}
	if _, err := last.Wait(ctx); err != nil {
		return err
	}
	_, err := conn.Start(a.name, rootPath, getRole).Wait(ctx)
	return err
}

func (a *app) unlisten(l *listener) {
	a.mu.Lock()
	w := a.watch
	if w != nil {
		if delete(w.listeners, l); len(w.listeners) == 0 {
			a.watch = nil
		}
	}
	last := w != nil && a.watch == nil
	a.mu.Unlock()
	if last {
		w.conn.Close()
	}
}

// report passes an event on. Only its kind is decoded: the rest may hold what the
// person typed.
func (a *app) report(s wire.Signal) {
	const maxShownObjects = 32
	if s.Member == "BoundsChanged" || s.Member == "NameAcquired" {
		return
	}
	at := address{a.name, s.Path}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.watch == nil {
		return
	}
	if s.Member == "StateChanged" && s.Body.Text() == "showing" && s.Body.Bool() && !slices.Contains(a.shown, at) {
		a.shown = append(a.shown[max(len(a.shown)-maxShownObjects, 0):], at)
	}
	frame := a.facts[at].frame
	for l := range a.watch.listeners {
		if m := a.windows[l.window]; m == nil || frame == (address{}) || frame == m.frame {
			l.notify(desktop.TreeChanged)
		}
	}
}

func (a *app) lastShown() []address {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.shown)
}

// Ping implements [desktop.Pinger].
func (c *Client) Ping(ctx context.Context, w desktop.Window) error {
	apps, err := c.greetAll(ctx, w)
	for _, a := range apps {
		a.mu.Lock()
		watch := a.watch
		a.mu.Unlock()
		if watch == nil {
			continue
		}
		// An answer on the connection that events come on follows those events.
		route := []string{a.name}
		if a.quirks.keysDetour {
			route = []string{registryName, a.name, a.name}
		}
		for _, name := range route {
			if _, err := watch.conn.Start(name, rootPath, getRole).Wait(ctx); err != nil {
				return ctx.Err()
			}
		}
	}
	return err
}
