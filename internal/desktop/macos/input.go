//go:build darwin || linux

package macos

import (
	"cmp"
	"context"
	"errors"
	"image"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/macos/sys"
)

// An input sends events to one window: posted to its process, or, in the
// foreground, as if they came from the person's own devices.
type input struct {
	*mac
	target target
	real   bool

	down    sys.Flags       // the modifier keys that are down
	held    []sys.Event     // the presses of the buttons that are down
	last    sys.Event       // the latest pointer event
	pressed image.Rectangle // where the window lay at the press
	home    *sys.Point      // where the person's pointer was, once we have moved it
}

// OpenInput implements [desktop.Inputter].
func (m *mac) OpenInput(ctx context.Context, w desktop.Window, mode desktop.Mode) (desktop.Input, error) {
	if err := m.lib.CanPost(); err != nil {
		return nil, err
	}
	t, err := m.find(ctx, w)
	if err != nil {
		return nil, err
	}
	return &input{mac: m, target: t, real: mode == desktop.Foreground}, nil
}

func errBackground(why string) error {
	return desktop.BackgroundUnavailable.Errorf("on macOS %s", why)
}

// ready is asked before every key and pointer event. Its trip to the app also
// keeps events from piling up in a queue that a change of focus would redirect.
func (in *input) ready(ctx context.Context, forKeys bool) error {
	t := in.target
	if err := ctx.Err(); err != nil {
		return err
	}
	session, err := in.lib.Session()
	if err != nil {
		return err
	}
	if session.Locked {
		return desktop.Interrupted.Errorf("the screen is locked. Try again once the person is back")
	}
	if err := in.routed(ctx, forKeys); err != nil || !forKeys {
		return err
	}
	// Apps turn secure input on while a password is typed. Another app's says
	// nothing of this window, and is often left on by mistake.
	on, err := in.lib.SecureInput()
	if on && (session.SecureInput == t.PID || session.SecureInput == 0 && in.real) {
		return desktop.Protected.Errorf("%q has turned secure input on, as apps do for a password. Ask the person to type", t.App)
	}
	return err
}

// routed reports why an event would not reach the window now, or nil.
func (in *input) routed(ctx context.Context, forKeys bool) error {
	t := in.target
	if in.real {
		if in.active(ctx, t) {
			return nil
		}
		return cmp.Or(ctx.Err(), desktop.Interrupted.Errorf("the window lost the focus. Read it to see what arrived"))
	}
	if t.app.quirks&deaf != 0 {
		return errBackground("this kind of app ignores keys and clicks unless it is in front")
	}
	t, err := in.find(ctx, t.Window)
	switch {
	case err != nil:
		return err
	case t.frame.filePanel:
		return errBackground("another process runs the Open and Save panels, and takes only real keys and clicks")
	case forKeys && !t.hasKeys():
		return errBackground("keys go to the window that the app used last, and that is another one")
	case !forKeys && !t.surface.OnScreen:
		return errBackground("a window that is not on screen takes no clicks")
	case !forKeys && t.state.frontmost && !t.hasKeys():
		return errBackground("a click in another window of the app in front would take the person's focus")
	default:
		return nil
	}
}

// post sends an event by the input's route.
func (in *input) post(e sys.Event) error {
	if !in.real {
		e.PID = in.target.PID
	}
	return in.lib.Post(e)
}

// Focus implements [desktop.Input]. An app keeps its focused widget while it is
// not in front, so there is only to check that this window would get the keys.
func (in *input) Focus(ctx context.Context) error { return in.routed(ctx, true) }

// Key implements [desktop.Input].
func (in *input) Key(ctx context.Context, c desktop.Chord) error {
	if _, ok := c.Key.Rune(); ok && c.Mods == 0 { // It need not be in the layout.
		_, err := in.Text(ctx, string(c.Key))
		return err
	}
	key, err := in.hotKey(c)
	if err != nil {
		return err
	}
	// These go through the menus. A chord such as cmd+down goes to the field itself.
	if _, isRune := c.Key.Rune(); isRune && !in.real && c.Mods.Has(desktop.Meta) {
		return errBackground("an app that is not in front ignores most cmd shortcuts, though invoke_menu reaches the same commands")
	}
	if err := in.ready(ctx, true); err != nil {
		return err
	}
	return cmp.Or(in.hold(key.Flags), in.stroke(key, ""), in.hold(0))
}

// hold presses and releases real modifier keys until exactly these are down, since
// flags alone can stick and some apps watch only the keys. Posted events carry just
// the flags.
func (in *input) hold(flags sys.Flags) error {
	if !in.real {
		return nil
	}
	var errs []error
	for _, m := range modifierKeys {
		if (in.down^flags)&m.key.Flags == 0 {
			continue
		}
		in.down ^= m.key.Flags
		e := sys.Event{Type: sys.KeyUp, Code: m.key.Code, Flags: in.down}
		if flags&m.key.Flags != 0 {
			e.Type = sys.KeyDown
		}
		errs = append(errs, in.post(e))
	}
	return cmp.Or(errs...)
}

func (in *input) stroke(key sys.HotKey, text string) error {
	e := sys.Event{Type: sys.KeyDown, Code: key.Code, Flags: key.Flags | ownFlags(key.Code), Text: text}
	if err := in.post(e); err != nil {
		return err
	}
	e.Type = sys.KeyUp
	return in.post(e)
}

// Text implements [desktop.Input]. Each event carries its character, so layout
// and locks play no part; the key code is for apps that look at it regardless.
func (in *input) Text(ctx context.Context, text string) (int, error) {
	l, _ := in.layout(0) // Most apps do without the code.
	sent := 0
	for _, c := range text {
		if err := in.ready(ctx, true); err != nil {
			return sent, err
		}
		key, _ := l.find(c)
		if err := in.stroke(sys.HotKey{Code: key.Code}, string(c)); err != nil {
			return sent, err
		}
		sent++
	}
	return sent, nil
}

// Close implements [desktop.Input].
func (in *input) Close() error {
	var errs []error
	for _, press := range in.held {
		up := in.last
		up.Type, up.Button, up.Clicks, up.Flags, up.By = press.Type+1, press.Button, press.Clicks, 0, sys.Point{}
		errs = append(errs, in.post(up))
	}
	errs = append(errs, in.hold(0))
	if in.home != nil { // An event, unlike a warp, cannot overtake the click.
		errs = append(errs, in.post(sys.Event{Type: sys.Moved, At: *in.home}))
	}
	in.held, in.home = nil, nil
	return errors.Join(errs...)
}
