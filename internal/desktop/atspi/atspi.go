// Package atspi reads and operates apps through the Linux accessibility bus.
//
// It knows no display server. A [desktop.Window] is joined to its accessible
// frame by process, title and geometry, and whatever only the display knows
// comes in through [Options].
//
// Every read asks the app afresh. What is remembered between reads is what
// cannot change, such as a widget's role, and which questions the last read
// asked, so that the next one can send them all at once. What differs between
// toolkits is in the table in quirks.go.
package atspi

import (
	"context"
	"image"

	"deskhand/internal/desktop"
)

// Options is what the display side knows. The zero value works.
type Options struct {
	// SessionAddress is the session bus. It defaults to DBUS_SESSION_BUS_ADDRESS,
	// and then to the socket in XDG_RUNTIME_DIR.
	SessionAddress string
	// BusAddress returns the accessibility bus that the display names, or "".
	// Apps prefer it to the session's, and so does the client.
	BusAddress func(ctx context.Context) string
	// Popups returns the areas of w's open menus and lists in w's coordinates,
	// oldest first. Without it an app's popups count as its active window's.
	Popups func(ctx context.Context, w desktop.Window) []image.Rectangle
}

// A Client is the tree reader, actor, watcher, pinger and checker of a desktop.
type Client struct {
	opts Options

	turn     gate // guards the fields below
	bus      *bus
	turnedOn bool // accessibility was off until this client turned it on
	closed   bool
}

// Open turns the desktop's accessibility on and connects to its bus. If that
// fails every call tries again, and says why it cannot.
func Open(ctx context.Context, opts Options) *Client {
	c := &Client{opts: opts, turn: newGate()}
	_, _ = c.connect(ctx) // Checks and Tree report the failure.
	return c
}

// Close disconnects. Accessibility stays on, because apps that start while it
// is off never offer a tree; see [TurnOff].
func (c *Client) Close() error {
	c.turn <- struct{}{}
	defer c.turn.leave()
	c.closed = true
	if c.bus != nil {
		c.bus.close()
	}
	return nil
}

// Checks reports whether trees can be read.
func (c *Client) Checks(ctx context.Context, _ bool) []desktop.Check {
	check := desktop.Check{Ability: desktop.AbilityAccessibility}
	b, err := c.connect(ctx)
	switch {
	case err != nil:
		check.Detail, check.Fix = "no accessibility bus: "+err.Error(), fixNoBus
	case b.statusErr != nil:
		check.OK = true
		check.Detail = "AT-SPI answers, but accessibility could not be turned on, " +
			"so Chromium, Electron and Firefox may offer no tree: " + b.statusErr.Error()
	case b.turnedOn:
		check.OK = true
		check.Detail = "deskhand turned the desktop's accessibility on. " +
			"Restart any Chromium, Electron or Firefox app that was running before"
	default:
		check.OK, check.Detail = true, "AT-SPI is on"
	}
	return []desktop.Check{check}
}

const fixNoBus = "Install at-spi2-core and log in again"

// A gate is a lock that a caller can stop waiting for.
type gate chan struct{}

func newGate() gate { return make(gate, 1) }

func (g gate) enter(ctx context.Context) error {
	select {
	case g <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g gate) leave() { <-g }
