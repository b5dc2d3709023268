//go:build linux

package wayland

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"deskhand/internal/desktop/wayland/wire"
)

const inputMethods = "zwp_input_method_manager_v2"

// fieldLimit is how long an app gets to offer its field to a new input method.
const fieldLimit = time.Second

// cutsKeys reports whether an app would get another character than r from its key:
// Chromium keeps only 16 bits of it.
func cutsKeys(p pane, r rune) bool { return r > 0xffff && !p.x11 && loadsAny(p.PID, chromiumFile) }

// commit enters one character as an input method. It is [errNoKey] if no field takes
// it, or if the person runs an input method, of which a seat has only one.
func (d *typist) commit(ctx context.Context, r rune) error {
	const (
		commitString, apply, destroy            = 0, 3, 6
		activate, deactivate, done, unavailable = 0, 1, 5, 6
	)
	if !d.conn.Offers(inputMethods, 1) {
		return errNoKey
	}
	var active atomic.Bool
	var serial atomic.Uint32
	known := make(chan struct{})
	tell := sync.OnceFunc(func() { close(known) })
	method := d.conn.Send(d.bound.one(inputMethods, 1), 0, d.id, wire.Handler(func(e *wire.Event) {
		switch e.Opcode {
		case activate, deactivate:
			active.Store(e.Opcode == activate)
		case done:
			if serial.Add(1); active.Load() {
				tell()
			}
		case unavailable:
			tell()
		}
	}))
	defer d.conn.Send(method, destroy)
	waiting, cancel := context.WithTimeout(ctx, fieldLimit)
	defer cancel()
	_ = d.conn.Await(waiting, known) // What follows tells the outcome.
	if err := d.apps.Ping(ctx, d.target.Window); err != nil {
		return err
	}
	if focused, err := d.confirm(ctx); err != nil || !focused {
		return errors.Join(err, errLostFocus)
	}
	if !active.Load() {
		return errNoKey
	}
	d.conn.Send(method, commitString, string(r))
	d.conn.Send(method, apply, serial.Load())
	ctx, release := releasing(ctx)
	defer release()
	return errors.Join(d.conn.Sync(ctx), d.apps.Ping(ctx, d.target.Window))
}
