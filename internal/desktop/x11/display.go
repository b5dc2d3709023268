//go:build linux

package x11

import (
	"context"
	"io"
	"sync"

	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
)

// Options says which X server to use.
type Options struct {
	Display string // as in DISPLAY
	// Authority is the file of cookies. If it is empty or missing, the usual
	// places are searched.
	Authority string
}

// OptionsFromEnv returns the options that an environment names.
func OptionsFromEnv(getenv func(string) string) Options {
	return Options{Display: getenv("DISPLAY"), Authority: getenv("XAUTHORITY")}
}

// A Display is an open X server. It is safe for concurrent use.
type Display struct {
	opts     Options
	c        *conn
	clock    xproto.Window
	roster   *roster
	surfaces *surfaces
	reader   *pixelReader
	mirror   *mirror
	hands    *hands
	idle     idleCounters
	fillings fillings
	grabs    ownGrabs
	sprites  sprites
	workers  sync.WaitGroup
	close    func() error
}

// Open connects to an X server, and undoes what a killed deskhand left there. A
// server that cannot be reached is [desktop.NoDesktop], with the cause.
func Open(ctx context.Context, opts Options) (*Display, error) {
	c, err := connect(ctx, opts)
	if err != nil {
		return nil, err
	}
	if _, err := sweep(ctx, c); err != nil {
		c.close()
		return nil, err
	}
	d := &Display{
		opts: opts, c: c, clock: c.newClock(), roster: newRoster(c), reader: &pixelReader{c: c},
		grabs:   ownGrabs{keys: map[stroke]int{}},
		sprites: sprites{all: map[string]*sprite{}},
	}
	d.mirror = &mirror{c: c, reader: d.reader}
	d.surfaces = &surfaces{c: c, dropped: d.mirror.forget, all: map[xproto.Window]*surface{}}
	d.hands = &hands{d: d, leaseFor: leaseFor}
	d.close = sync.OnceValue(func() error {
		err := d.hands.close()
		c.close()
		d.workers.Wait()
		d.roster.lapse.Stop()
		d.surfaces.close()
		d.reader.close()
		return err
	})
	return d, nil
}

// Close undoes every change to the server and disconnects.
func (d *Display) Close() error { return d.close() }

// Backend returns the abilities that this server has. Closing it closes d.
func (d *Display) Backend() *desktop.Backend {
	b := &desktop.Backend{
		Name: "x11", Windows: d, Activator: d, Session: d, Screen: d, Lost: d.c.lost,
		Watchers: []desktop.Watcher{d}, Pingers: []desktop.Pinger{d}, Checkers: []desktop.Checker{d}, Closers: []io.Closer{d},
	}
	if d.c.has(pictureExtensions...) {
		b.Pictures = d
	}
	if d.c.has(inputExtensions...) {
		b.Input, b.Shortcuts, b.Overlay = d, d, d
	}
	if d.c.has(extFixes) {
		b.Clipboard = d
	}
	return b
}

// AccessibilityBus returns the address that the accessibility bus has left on the
// root window, or "".
func (d *Display) AccessibilityBus(ctx context.Context) string {
	address := d.c.named(d.c.root, "AT_SPI_BUS")
	if d.c.sync(ctx) != nil {
		return ""
	}
	return string(address.bytes())
}
