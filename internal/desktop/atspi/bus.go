package atspi

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"deskhand/internal/desktop/atspi/wire"
)

// connectTimeout bounds the wait for a session whose services do not answer.
const connectTimeout = 3 * time.Second

// A bus is one connection to the accessibility bus, with the apps found on it.
type bus struct {
	address   string
	conn      *wire.Conn
	era       int   // how many buses came before; each gives out the same names again
	turnedOn  bool  // as in Client
	statusErr error // why accessibility could not be turned on

	mu   sync.Mutex
	apps map[string]*app // by unique name
}

// connect returns the bus, and dials it again if it has been restarted.
func (c *Client) connect(ctx context.Context) (*bus, error) {
	if err := c.turn.enter(ctx); err != nil {
		return nil, err
	}
	defer c.turn.leave()
	if c.closed {
		return nil, wire.ErrClosed
	}
	b := &bus{apps: map[string]*app{}}
	if old := c.bus; old != nil {
		if !old.conn.Closed() {
			return old, nil
		}
		old.close()
		b.era = old.era + 1
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	ofSession, wasOff, err := turnOn(ctx, c.opts)
	c.turnedOn = c.turnedOn || wasOff
	b.turnedOn, b.statusErr = c.turnedOn, err
	addresses := []string{ofSession}
	if c.opts.BusAddress != nil {
		addresses = []string{c.opts.BusAddress(ctx), ofSession}
	}
	for _, b.address = range slices.DeleteFunc(addresses, func(a string) bool { return a == "" }) {
		if b.conn, err = b.dial(ctx, nil); err == nil {
			c.bus = b
			return b, nil
		}
	}
	return nil, cmp.Or(err, errors.New("the session names none"))
}

// dial opens a further connection. The bus forgets whatever was asked for on it
// once it closes, even if this process is killed.
func (b *bus) dial(ctx context.Context, onSignal func(wire.Signal)) (*wire.Conn, error) {
	conn, err := wire.Dial(ctx, b.address, onSignal)
	if err == nil {
		askDaemon(conn, "Hello", "")
	}
	return conn, err
}

func askDaemon(conn *wire.Conn, member, in string, args ...any) *wire.Call {
	const name = "org.freedesktop.DBus"
	return conn.Start(name, "/org/freedesktop/DBus", wire.Method{Interface: name, Member: member, In: in}, args...)
}

func (b *bus) close() {
	b.conn.Close()
	for _, a := range b.appsWhere(func(*app) bool { return true }) {
		a.close()
	}
}

func (b *bus) appsWhere(wanted func(*app) bool) []*app {
	b.mu.Lock()
	defer b.mu.Unlock()
	apps := slices.DeleteFunc(slices.Collect(maps.Values(b.apps)), func(a *app) bool { return !wanted(a) })
	slices.SortFunc(apps, func(x, y *app) int { return cmp.Compare(x.name, y.name) })
	return apps
}

// appsOf returns what a process has on the bus: usually one app, but one for
// each toolkit that it loaded. With refresh it asks the registry even if it
// knows of one. It asks no app, so a frozen one does not hold it up.
func (b *bus) appsOf(ctx context.Context, pid int, refresh bool) ([]*app, error) {
	ofProcess := func(a *app) bool { return a.pid == pid }
	if apps := b.appsWhere(ofProcess); len(apps) > 0 && !refresh {
		return apps, nil
	}
	reply, err := b.conn.Start(registryName, rootPath, getChildren).Wait(ctx)
	if err != nil {
		return nil, err
	}
	listed := map[string]*wire.Call{}
	for range reply.Array(8) {
		name := readAddress(&reply).bus
		listed[name] = askDaemon(b.conn, "GetConnectionUnixProcessID", "s", name)
	}
	for name, call := range listed {
		if reply, err := call.Wait(ctx); err == nil {
			b.add(name, int(reply.Uint32()))
		}
	}
	for _, a := range b.appsWhere(func(a *app) bool { return listed[a.name] == nil }) {
		b.forgetIfGone(ctx, a)
	}
	return b.appsWhere(ofProcess), ctx.Err()
}

func (b *bus) add(name string, pid int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.apps[name] == nil {
		b.apps[name] = newApp(b, name, pid)
	}
}

// forgetIfGone keeps an app that is only missing from a restarted registry.
func (b *bus) forgetIfGone(ctx context.Context, a *app) {
	if reply, err := askDaemon(b.conn, "NameHasOwner", "s", a.name).Wait(ctx); err != nil || reply.Bool() {
		return
	}
	b.mu.Lock()
	delete(b.apps, a.name)
	b.mu.Unlock()
	a.close()
}
