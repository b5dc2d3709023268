package driver

import (
	"context"
	"image"

	"deskhand/internal/desktop"
)

// Checks says what works on this desktop. It answers while the switch is off, and
// tells nothing of the screen.
func (d *Driver) Checks(ctx context.Context, prompt bool) (checks []desktop.Check, err error) {
	err = d.use(ctx, func(ctx context.Context, c *connection) error {
		for _, checker := range c.Checkers {
			checks = append(checks, checker.Checks(ctx, prompt)...)
		}
		return nil
	})
	return checks, err
}

// HoldChord calls pressed whenever the person presses a chord. It returns when ctx
// ends or the driver is stopped, or at once if the chord cannot be had.
func (d *Driver) HoldChord(ctx context.Context, chord desktop.Chord, pressed func()) error {
	return d.use(ctx, func(ctx context.Context, c *connection) error {
		if c.Shortcuts == nil {
			return c.lacks("global shortcuts")
		}
		stop, err := c.Shortcuts.Grab(ctx, chord, pressed)
		if err != nil {
			return err
		}
		defer stop()
		return c.await(ctx)
	})
}

// ScreenSize returns the main display's size, and its pixels per unit.
func (d *Driver) ScreenSize(ctx context.Context, client *Client) (size image.Point, scale float64, err error) {
	err = d.enter(ctx, client, func(ctx context.Context, c *call) error {
		if c.Screen == nil {
			return c.lacks("screen size")
		}
		size, scale, err = c.Screen.ScreenSize(ctx)
		return err
	})
	return size, scale, err
}

// PointerPosition returns where the person's pointer is.
func (d *Driver) PointerPosition(ctx context.Context, client *Client) (at image.Point, err error) {
	err = d.enter(ctx, client, func(ctx context.Context, c *call) error {
		if c.Screen == nil {
			return c.lacks("pointer position")
		}
		at, err = c.Screen.PointerPosition(ctx)
		return err
	})
	return at, err
}

// BringToFront makes a window the active one, and leaves it so.
func (d *Driver) BringToFront(ctx context.Context, client *Client, t Target) (w desktop.Window, err error) {
	err = d.enter(ctx, client, func(ctx context.Context, c *call) error {
		a := &act{call: c}
		return a.inTurn(ctx, t, new(Batch), func() error {
			w = a.Window
			if err := c.admitWindow(ctx, w); err != nil {
				return err
			}
			d.guard++ // The focus is to stay here.
			a.Mode, a.Window.Active = desktop.Foreground, false
			return a.raise(ctx)
		})
	})
	return w, err
}

// Overlay runs draw with the desktop's overlay, while the switch is on and the screen unlocked.
func (d *Driver) Overlay(ctx context.Context, client *Client, draw func(context.Context, desktop.Overlay) error) error {
	return d.enter(ctx, client, func(ctx context.Context, c *call) error {
		if c.Overlay == nil {
			return c.lacks("overlay for the agent's cursor")
		}
		return draw(ctx, c.Overlay)
	})
}
