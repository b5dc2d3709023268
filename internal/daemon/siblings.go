package daemon

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
)

// siblingTimeout bounds a word with another daemon of the same home.
const siblingTimeout = 2 * time.Second

// Privates returns control connections to the daemons of the private desktops,
// in the order of their arrival. The caller must not close them.
func (d *Daemon) Privates() []*Conn {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.privates)
}

// meetSiblings joins private daemons to the person's own, whichever starts first.
// Both listen before they look, so one of the two finds the other.
func meetSiblings(d *Daemon) (func(), error) {
	ctx, cancel := context.WithCancel(context.Background())
	var wg sync.WaitGroup
	stop := func() {
		cancel()
		wg.Wait()
	}
	if d.Private {
		wg.Go(func() {
			d.tell(ctx, d.others(ownPrefix), askRegister, filepath.Base(d.base()))
		})
		return stop, nil
	}
	d.Handle(askRegister, Typed(func(_ context.Context, name string) (any, error) {
		if !strings.HasPrefix(name, privatePrefix) || name != filepath.Base(name) {
			return nil, desktop.InvalidArguments.Errorf("%.40q is not a private desktop", name)
		}
		wg.Go(func() { d.follow(ctx, filepath.Join(d.Dirs.Runtime, name)) })
		return nil, nil
	}))
	for _, base := range d.others(privatePrefix) {
		wg.Go(func() { d.follow(ctx, base) })
	}
	return stop, nil
}

// follow lists a private daemon for as long as it runs.
func (d *Daemon) follow(ctx context.Context, base string) {
	conn, err := connect(ctx, base, hello{Build: d.Build})
	if err != nil {
		return
	}
	defer conn.Close()
	var known bool
	d.change(func() {
		known = slices.ContainsFunc(d.privates, func(c *Conn) bool { return c.same(conn.Greeting) })
		if !known {
			d.privates = append(d.privates, conn)
		}
	})
	if known {
		return
	}
	select {
	case <-conn.Done():
	case <-ctx.Done():
	}
	d.change(func() { d.privates = slices.DeleteFunc(d.privates, func(c *Conn) bool { return c == conn }) })
}

func (g Greeting) same(other Greeting) bool { return g.PID == other.PID && g.Desktop == other.Desktop }

func (d *Daemon) tell(ctx context.Context, bases []string, name string, args any) {
	ctx, cancel := context.WithTimeout(ctx, siblingTimeout)
	defer cancel()
	if err := d.each(ctx, bases, func(c *Conn) error { return c.Ask(ctx, name, args, nil) }); err != nil {
		d.Log.Warn("telling the other daemons", "request", name, "error", err)
	}
}

// shareConsent passes on what the person approves here. The other daemons see
// only an edit of the file, and would keep it pending.
func shareConsent(d *Daemon) (func(), error) {
	return d.Settings.OnConsent(func(approved config.Settings) {
		d.tell(context.Background(), d.others(""), askAdopt, approved)
	}), nil
}

// inheritLimits runs before this daemon listens, so that two which start
// together do not wait for each other.
func (d *Daemon) inheritLimits(ctx context.Context) {
	if err := d.inherit(ctx, d.Settings); err != nil {
		d.Log.Warn("asking the other daemons for their limits", "error", err)
	}
}
