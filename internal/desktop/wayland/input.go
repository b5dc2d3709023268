//go:build linux

package wayland

import (
	"cmp"
	"context"
	"errors"
	"image"
	"time"

	"deskhand/internal/desktop"
)

// devices are a keyboard of one seat, and mostly a [mouse] too. They go wherever the compositor
// sends them: an [input] decides whether they may. Each method returns once the
// compositor has taken the event.
type devices interface {
	// ready comes before the first event, and may ask for the person's consent.
	ready(ctx context.Context) error
	// focused reports whether keys would now reach the window.
	focused(ctx context.Context) (bool, error)
	// hold makes exactly these modifiers be down.
	hold(ctx context.Context, mods desktop.Modifier) error
	// tap presses and releases a key.
	tap(ctx context.Context, key desktop.Key) error
	// write types one or more runes from the start of text, and returns how many. It
	// is [errNoKey] if the keyboard cannot type all of text, which is then inserted
	// whole: an insertion could overtake keys that went just before.
	write(ctx context.Context, text []rune) (int, error)
	// putBack returns the person's pointer to where it was.
	putBack(ctx context.Context) error
}

// A mouse is the pointer of some devices.
type mouse interface {
	move(ctx context.Context, to image.Point) error
	// reaches reports whether the pointer, moved to a point, is on the window as far
	// as the compositor knows more than its scene says.
	reaches(ctx context.Context, at image.Point) (bool, error)
	button(ctx context.Context, code int, down bool) error
	// wheel turns one notch along an axis: 0 is down and 1 is right.
	wheel(ctx context.Context, axis, sign int) error
}

// A trip takes the person's pointer away and back, under a compositor that tells where it is.
type trip struct{ home *image.Point }

func (t *trip) leave(ctx context.Context, where func(context.Context) (image.Point, error)) error {
	if t.home != nil {
		return nil
	}
	at, err := where(ctx)
	if err == nil {
		t.home = &at
	}
	return err
}

func (t *trip) end(ctx context.Context, m mouse) error {
	if t.home == nil {
		return nil
	}
	return m.move(ctx, *t.home)
}

var errNoKey = errors.New("the keyboard layout has no such key")

// buttonCodes are the kernel's.
var buttonCodes = map[desktop.MouseButton]int{desktop.LeftButton: 0x110, desktop.RightButton: 0x111, desktop.MiddleButton: 0x112}

func state(down bool) int {
	if down {
		return 1
	}
	return 0
}

// notchLength is how far a wheel's notch scrolls, as libinput reports it.
const notchLength = 15

// plugDelay is the time that apps get to hear of devices on a seat that had none.
const plugDelay = 150 * time.Millisecond

// awaitPlugging returns once p's app has asked for new devices, as far as can be known.
func awaitPlugging(ctx context.Context, apps Apps, p pane) error {
	if err := desktop.Pause(ctx, plugDelay); err != nil {
		return err
	}
	// The first round trip follows the news, and the second the app's requests.
	return cmp.Or(apps.Ping(ctx, p.Window), apps.Ping(ctx, p.Window))
}

// releaseLimit bounds the release of what is held, which outlives a cancelled call.
const releaseLimit = 2 * time.Second

// An input sends events only while the compositor confirms that they will reach its window.
type input struct {
	d       *Display
	window  desktop.Window
	dev     devices
	mouse   mouse // nil if dev has none
	started bool
	at      image.Point  // where in the window the pointer was last put
	pressed map[int]bool // buttons, by code
}

// OpenInput implements [desktop.Inputter].
func (d *Display) OpenInput(ctx context.Context, w desktop.Window, mode desktop.Mode) (desktop.Input, error) {
	s, p, err := d.find(ctx, w.ID)
	if err != nil {
		return nil, err
	}
	dev, err := d.route.devices(ctx, s, p, mode)
	if err != nil {
		return nil, err
	}
	m, _ := dev.(mouse)
	return &input{d: d, window: w, dev: dev, mouse: m, pressed: map[int]bool{}}, nil
}

var errNoBackground = desktop.BackgroundUnavailable.Errorf("this Wayland desktop sends keys and clicks only to the active window. " +
	"Use an element's index, or send it again with delivery_mode foreground")

var errLostFocus = desktop.Interrupted.Errorf("the window does not have the focus, so nothing more was sent. Read it, then try again")

// Focus confirms the focus, and so comes before every event.
func (in *input) Focus(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if !in.started {
		if err := in.dev.ready(ctx); err != nil {
			return err
		}
		in.started = true
	}
	in.d.steps.Add(1)
	focused, err := in.dev.focused(ctx)
	if err == nil && !focused {
		return errLostFocus
	}
	return err
}

func (in *input) Key(ctx context.Context, c desktop.Chord) error {
	if err := in.Focus(ctx); err != nil {
		return err
	}
	err := in.holding(ctx, c.Mods, func() error { return in.dev.tap(ctx, c.Key) })
	if errors.Is(err, errNoKey) {
		return desktop.Unsupported.Errorf("the person's keyboard layout has no key %q. Use invoke_menu or type_text", c.Key)
	}
	return err
}

func (in *input) holding(ctx context.Context, mods desktop.Modifier, do func() error) error {
	if mods == 0 {
		return do()
	}
	err := in.dev.hold(ctx, mods)
	if err == nil {
		err = do()
	}
	ctx, cancel := releasing(ctx)
	defer cancel()
	return errors.Join(err, in.dev.hold(ctx, 0))
}

func releasing(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), releaseLimit)
}

func (in *input) Text(ctx context.Context, text string) (sent int, err error) {
	for runes := []rune(text); sent < len(runes); {
		if err := in.Focus(ctx); err != nil {
			return sent, err
		}
		n, err := in.dev.write(ctx, runes[sent:])
		if errors.Is(err, errNoKey) {
			n, err = in.insert(ctx, runes[sent:])
		}
		if sent += n; err != nil {
			return sent, err
		}
	}
	return sent, nil
}

// insert enters text that the keyboard cannot type, after the keys that went before.
func (in *input) insert(ctx context.Context, text []rune) (int, error) {
	err := in.d.Ping(ctx, in.window)
	if err == nil {
		err = in.d.apps.InsertAtFocus(ctx, in.window, string(text))
	}
	if errors.Is(err, desktop.Unsupported) {
		err = desktop.Unsupported.Errorf("the keyboard layout lacks a character of the text, and the focused widget takes text only from keys. Use other characters, or the page tool in a browser")
	}
	if err != nil {
		return 0, err
	}
	return len(text), nil
}

func (in *input) Pointer(ctx context.Context, events []desktop.PointerEvent) error {
	if in.mouse == nil {
		return noPlaces.refuse("pointer")
	}
	var shift image.Point // keeps a click from joining an earlier one
	for i, e := range events {
		if i+1 < len(events) && e.Kind == desktop.Move && events[i+1].At == e.At && events[i+1].Kind != desktop.Move {
			continue // The next event moves there itself.
		}
		if e.Kind == desktop.Down && e.Count == 1 {
			at, wait := in.d.clicks.Apart(e.At, e.Button, e.Slack)
			if shift = at.Sub(e.At); desktop.Pause(ctx, wait) != nil {
				return ctx.Err()
			}
		}
		e.At = e.At.Add(shift)
		if err := in.point(ctx, e); err != nil {
			return err
		}
	}
	return nil
}

func (in *input) point(ctx context.Context, e desktop.PointerEvent) error {
	code := buttonCodes[e.Button]
	var err error
	switch again := e.At == in.at; {
	case again && e.Kind == desktop.Up && in.pressed[code]: // It follows its press wherever the focus has gone.
	case again && e.Kind == desktop.Down && e.Count > 1: // It must come soon after the first.
		err = in.Focus(ctx)
	default:
		err = in.aim(ctx, e.At)
	}
	if in.at = e.At; err != nil {
		return err
	}
	switch e.Kind {
	case desktop.Down:
		if err := in.dev.hold(ctx, e.Mods); err != nil {
			return err
		}
		in.pressed[code] = true
		in.d.clicks.Remember(e.At, e.Button)
		return in.mouse.button(ctx, code, true)
	case desktop.Up:
		delete(in.pressed, code)
		ctx, cancel := releasing(ctx)
		defer cancel()
		return errors.Join(in.mouse.button(ctx, code, false), in.dev.hold(ctx, 0))
	case desktop.Wheel:
		return in.holding(ctx, e.Mods, func() error { return in.turn(ctx, e.Notches) })
	default:
		return nil
	}
}

func (in *input) turn(ctx context.Context, notches image.Point) error {
	for axis, n := range []int{notches.Y, notches.X} {
		for range max(n, -n) {
			if err := errors.Join(ctx.Err(), in.mouse.wheel(ctx, axis, n/max(n, -n))); err != nil {
				return err
			}
		}
	}
	return nil
}

// aim moves the pointer to a point of the window, if the window is what is there.
func (in *input) aim(ctx context.Context, at image.Point) error {
	if err := in.Focus(ctx); err != nil {
		return err
	}
	s, p, err := in.d.find(ctx, in.window.ID)
	if err != nil {
		return err
	}
	if p.framed != 0 {
		return errFramed
	}
	at = at.Add(p.area.Min)
	if !s.shows(p, at) {
		return errCovered
	}
	if err := in.mouse.move(ctx, at); err != nil {
		return err
	}
	reaches, err := in.mouse.reaches(ctx, at)
	if err == nil && !reaches {
		return errCovered
	}
	return err
}

var errCovered = desktop.Unsupported.Errorf("that point of the window is covered or off the screen, and on Wayland the pointer reaches only what shows. " +
	"Use an element's index, or keys")

func (in *input) Close() error {
	if !in.started {
		return nil
	}
	ctx, cancel := releasing(context.Background())
	defer cancel()
	var errs []error
	for code := range in.pressed {
		errs = append(errs, in.mouse.button(ctx, code, false))
	}
	clear(in.pressed)
	return errors.Join(append(errs, in.dev.hold(ctx, 0), in.dev.putBack(ctx))...)
}
