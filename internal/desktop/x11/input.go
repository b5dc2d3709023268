//go:build linux

package x11

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/clicks"
)

const (
	// A window shares its app's one focus with the person's own window of that app,
	// so input to it waits for a pause of pauseNeeded, at most for pauseWithin.
	pauseNeeded = 300 * time.Millisecond
	pauseWithin = 1500 * time.Millisecond
)

// An input is one open route to a window.
type input struct {
	h       *hands
	w       desktop.Window
	mode    desktop.Mode
	lease   *lease
	presses *clicks.History // those that the app has had
	closed  bool

	// These are guarded by h.mu.
	moved   bool
	at      image.Point // where the pointer is on the screen
	start   image.Point // where the person's pointer was
	held    []byte
	mods    uint16
	grabbed bool                        // by us, until the first move
	lent    []xproto.Keysym             // what the spare keys were last given
	detours map[image.Point]image.Point // points that are clicked a little to the side
}

// OpenInput implements [desktop.Inputter]. In the background it also prepares
// the app for an action that comes by another channel, such as accessibility: a
// menu or dialog that opens while the input is open leaves the person alone.
func (d *Display) OpenInput(ctx context.Context, w desktop.Window, mode desktop.Mode) (desktop.Input, error) {
	in := &input{h: d.hands, w: w, mode: mode, detours: map[image.Point]image.Point{}}
	cl, err := in.target(ctx)
	if err != nil {
		return nil, err
	}
	o, err := d.c.order(ctx)
	if err != nil {
		return nil, err
	}
	if d.c.clientOf(o.active) == d.c.clientOf(cl.id()) && !cl.Active {
		if err := d.awaitPause(ctx); err != nil {
			return nil, err
		}
	}
	h := in.h
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.start(ctx); err != nil {
		return nil, err
	}
	defer h.c.flush()
	// A new seat keeps the window manager busy, so the gate comes first.
	h.sentry.brief(o)
	if err = h.gate.arm(ctx, d); err == nil {
		err = in.begin(ctx, cl)
	}
	if err != nil {
		h.gate.linger()
		return nil, err
	}
	return in, nil
}

// begin takes the lease of the app, and starts the watch over it.
func (in *input) begin(ctx context.Context, cl client) (err error) {
	h := in.h
	if in.lease, err = h.lease(ctx, cl); err != nil {
		return err
	}
	if h.clicks[in.lease.app] == nil {
		h.clicks[in.lease.app] = new(clicks.History)
	}
	in.presses, in.lease.open = h.clicks[in.lease.app], true
	h.noteGuests()
	if err := h.sentry.watch(ctx, in.lease, in.mode == desktop.Background && !cl.Active); err != nil {
		in.lease.open = false
		return err
	}
	if in.mode == desktop.Background {
		in.lend(ctx, cl)
		in.protect(ctx)
	}
	return nil
}

// lend lets the app grab the seat, in place of the person's devices.
func (in *input) lend(ctx context.Context, cl client) {
	c, s := in.h.c, in.lease.seat
	c.assign(cl.id(), s.pair)
	s.letGo(ctx, c)
}

// protect readies the person's pointer for the next events: for a menu that they may
// open, or for making them.
func (in *input) protect(ctx context.Context) {
	if in.mode == desktop.Foreground {
		in.h.gate.lowerShield()
	} else if in.lease.kit.greedy {
		in.h.gate.raiseShield(ctx)
	}
}

func (d *Display) awaitPause(ctx context.Context) error {
	for limit := time.Now().Add(pauseWithin); ; {
		idle, err := d.Idle(ctx)
		if errors.Is(err, desktop.Unsupported) || err == nil && idle >= pauseNeeded {
			return nil
		}
		if err != nil {
			return err
		}
		if time.Now().After(limit) {
			return desktop.BackgroundUnavailable.Errorf("the person is working in another window of the same app, " +
				"which has one focus for both. Try again when they pause")
		}
		if err := desktop.Pause(ctx, pauseNeeded-idle); err != nil {
			return err
		}
	}
}

// target returns the window as it is now, if it can take input.
func (in *input) target(ctx context.Context) (client, error) {
	if err := ctx.Err(); err != nil {
		return client{}, err
	}
	cl, err := in.h.d.roster.find(ctx, in.w)
	if err != nil {
		return client{}, err
	}
	if why := cl.hidden(); why != "" {
		return client{}, desktop.BackgroundUnavailable.Errorf("the window %s, so it takes no input. Use bring_to_front to show it", why)
	}
	return cl, nil
}

// step runs one batch of requests. The server attends to nobody else from our
// look at the focus and the covers until the last event is made.
func (in *input) step(ctx context.Context, f func(cl client) error) error {
	cl, err := in.target(ctx)
	if err != nil {
		return err
	}
	h := in.h
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return errLost
	}
	if in.closed || in.lease.seat == nil {
		return desktop.Interrupted.Errorf("the person has turned to this app. Read the window, then try again")
	}
	in.protect(ctx)
	err = h.c.exclusively(func() error {
		if err := in.stillFocused(ctx, cl); err != nil {
			return err
		}
		return f(cl)
	})
	if err != nil {
		return err
	}
	// The events are on their way, so the caller must hear that even if ctx has ended.
	ctx, cancel := briefly(ctx)
	defer cancel()
	return h.c.sync(ctx)
}

func (in *input) stillFocused(ctx context.Context, cl client) error {
	if in.mode != desktop.Foreground {
		return nil
	}
	path, err := in.h.c.focusPath(ctx)
	if err != nil {
		return err
	}
	if slices.Contains(path, cl.id()) {
		return nil
	}
	return desktop.Interrupted.Errorf("the focus has left the window. Read it to see what arrived, then go on in the background")
}

// Focus implements [desktop.Input].
func (in *input) Focus(ctx context.Context) error {
	return in.step(ctx, func(cl client) error { return in.h.believe(ctx, in.lease, cl) })
}

// Close implements [desktop.Input].
func (in *input) Close() error {
	ctx, cancel := briefly(context.Background())
	defer cancel()
	in.awaitKeys(ctx)
	h, l := in.h, in.lease
	h.mu.Lock()
	defer h.mu.Unlock()
	if in.closed || h.closed {
		return nil
	}
	in.closed = true
	defer h.gate.linger()
	_ = h.c.exclusively(func() error {
		in.releasePointer()
		h.returnSpareKeys(ctx)
		return nil
	})
	l.open, l.used = false, time.Now()
	if h.leases[l.app] != l {
		return h.c.sync(ctx)
	}
	s := h.sentry
	s.blame(l, in.mode == desktop.Background && s.home != l.window)
	if h.c.clientOf(s.home) == l.app {
		// The person's own window of this app needs its focus and devices back.
		if menus, _ := h.menus(ctx, l); len(menus) == 0 || in.mode == desktop.Foreground {
			h.unseat(ctx, l)
		}
	}
	return h.c.sync(ctx)
}
