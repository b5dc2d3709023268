//go:build linux

package wayland

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"
	"unicode"

	"github.com/godbus/dbus/v5"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/keysym"
)

const (
	// arrivalLimit is how long an event may take through the portal. GNOME drops a
	// keysym that the layout lacks without a word, so one that takes longer was dropped.
	arrivalLimit = 1500 * time.Millisecond
	// maxCommit keeps an input method's text within one Wayland message.
	maxCommit = 500
)

// gnomeDevices are the portal's pointer and keyboard. The portal returns before an
// event has arrived, so the extension confirms each one.
type gnomeDevices struct {
	*gnome
	target  pane
	session dbus.ObjectPath
	held    desktop.Modifier
	trip
}

func (g *gnome) devices(_ context.Context, _ *scene, p pane, mode desktop.Mode) (devices, error) {
	if mode == desktop.Background {
		return nil, errNoBackground
	}
	return &gnomeDevices{gnome: g, target: p}, nil
}

func (d *gnomeDevices) ready(ctx context.Context) (err error) {
	if d.session, err = d.portal.open(ctx, false); err != nil || d.plugged == d.session {
		return err
	}
	// GNOME makes each device at its first event, so these two come to nothing.
	const noKey = 240
	if err := errors.Join(d.notify(ctx, "NotifyPointerMotion", 0.0, 0.0), d.strike(ctx, "NotifyKeyboardKeycode", noKey)); err != nil {
		return err
	}
	d.plugged = d.session
	return awaitPlugging(ctx, d.apps, d.target)
}

var errDropped = desktop.NotResponding.Errorf("GNOME did not take the input in time. Read the window to see what happened")

// notify sends one event, and returns once the shell has it. Once sent it must be
// counted, so ctx does not cut that short.
func (d *gnomeDevices) notify(ctx context.Context, method string, args ...any) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*arrivalLimit)
	defer cancel()
	expecting := d.ask(ctx, "Expect", nil) // A release must go out even if this fails.
	call := d.bus.Object(portalName, portalPath).CallWithContext(ctx, remoteDesktop+"."+method, 0, append([]any{d.session, options{}}, args...)...)
	if call.Err != nil {
		d.portal.end()
		return desktop.Interrupted.Errorf("the remote desktop session has ended (%w). Read the window, then try again", call.Err)
	}
	var arrived bool
	if err := errors.Join(expecting, d.ask(ctx, "Arrived", []any{uint32(arrivalLimit.Milliseconds())}, &arrived)); err != nil || arrived {
		return err
	}
	return errDropped
}

func (d *gnomeDevices) strike(ctx context.Context, method string, key int32) error {
	return errors.Join(d.notify(ctx, method, key, uint32(1)), d.notify(ctx, method, key, uint32(0)))
}

func (d *gnomeDevices) focused(ctx context.Context) (bool, error) {
	var handle string
	err := d.ask(ctx, "Focused", nil, &handle)
	return handle == d.target.handle, err
}

func (d *gnomeDevices) move(ctx context.Context, to image.Point) error {
	if err := d.leave(ctx, d.pointer); err != nil {
		return err
	}
	// The portal places the pointer only within a shared screen, and deskhand shares none.
	if err := d.ask(ctx, "Warp", []any{int32(to.X), int32(to.Y)}); err != nil {
		return err
	}
	return d.notify(ctx, "NotifyPointerMotion", 0.0, 0.0)
}

func (d *gnomeDevices) reaches(ctx context.Context, at image.Point) (bool, error) {
	var handle string
	if err := d.ask(ctx, "WindowAt", []any{int32(at.X), int32(at.Y)}, &handle); err != nil {
		return false, err
	}
	now, err := d.pointer(ctx)
	return handle == d.target.handle && now == at, err
}

func (d *gnomeDevices) button(ctx context.Context, code int, down bool) error {
	return d.notify(ctx, "NotifyPointerButton", int32(code), uint32(state(down)))
}

func (d *gnomeDevices) wheel(ctx context.Context, axis, sign int) error {
	return d.notify(ctx, "NotifyPointerAxisDiscrete", uint32(axis), int32(sign))
}

func (d *gnomeDevices) hold(ctx context.Context, mods desktop.Modifier) (err error) {
	for _, m := range modifierKeys {
		if mods.Has(m.mod) != d.held.Has(m.mod) {
			d.held ^= m.mod
			err = errors.Join(err, d.notify(ctx, "NotifyKeyboardKeysym", int32(m.symbol), uint32(state(mods.Has(m.mod)))))
		}
	}
	return err
}

func (d *gnomeDevices) tap(ctx context.Context, key desktop.Key) error {
	symbol, err := keysym.OfKey(key)
	if err == nil {
		err = d.strike(ctx, "NotifyKeyboardKeysym", int32(symbol))
	}
	if !errors.Is(err, errDropped) {
		return err
	}
	if s, ok := shortcutStroke(key, d.held); ok {
		return d.strike(ctx, "NotifyKeyboardKeycode", int32(s.code))
	}
	return errNoKey
}

// write prefers the input method's way into a field, which depends on no layout or lock.
func (d *gnomeDevices) write(ctx context.Context, text []rune) (int, error) {
	text = text[:min(len(text), maxCommit)]
	if err := d.apps.Ping(ctx, d.target.Window); err != nil { // The field may have only just got the focus.
		return 0, err
	}
	sure, cancel := releasing(ctx)
	defer cancel()
	var committed bool
	if err := d.ask(sure, "Commit", []any{d.target.handle, string(text)}, &committed); err != nil {
		return 0, err
	}
	if committed {
		// The text goes out when the shell is next idle, and a key must not overtake it.
		return len(text), d.notify(ctx, "NotifyPointerMotion", 0.0, 0.0)
	}
	if slices.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return 0, errNoKey
	}
	if focused, err := d.focused(ctx); err != nil || !focused {
		return 0, err
	}
	if err := d.strike(ctx, "NotifyKeyboardKeysym", text[0]); errors.Is(err, errDropped) {
		return 0, errNoKey
	} else if err != nil {
		return 0, err
	}
	return 1, nil
}

func (d *gnomeDevices) putBack(ctx context.Context) error { return d.end(ctx, d) }
