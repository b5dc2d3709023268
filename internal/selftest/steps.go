package selftest

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"strings"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/notify"
)

// sample needs more than any one keyboard layout has.
const sample = "Ab1 é你🙂"

func (t *test) inspect(ctx context.Context, role desktop.Role, name string) (desktop.Window, *desktop.Element, error) {
	w, err := t.window(ctx, t.target)
	switch s, _ := t.target.current(); {
	case err != nil:
		return w, nil, err
	case s.Plain:
		return w, nil, desktop.Unsupported.Errorf("not tried: the test window needs Python's GTK 3 bindings to have a tree")
	case t.Trees == nil:
		return w, nil, lacks("trees")
	}
	e, err := retry(ctx, func() (*desktop.Element, error) {
		root, err := t.Trees.Tree(ctx, w, desktop.TreeOptions{})
		if err != nil {
			return nil, err
		}
		var seen []string
		for e := range root.All() {
			if e.Role == role && e.Name == name {
				return t.Trees.Inspect(ctx, w, e.Ref)
			}
			seen = append(seen, fmt.Sprintf("%s %q", e.Role, e.Name))
		}
		return nil, fmt.Errorf("no %s %q among: %s", role, name, strings.Join(seen, ", "))
	})
	return w, e, err
}

func (t *test) tree(ctx context.Context) (string, error) {
	w, button, err := t.inspect(ctx, desktop.Button, buttonName)
	if err != nil {
		return "", err
	}
	if at := spot(w.Area(), buttonBand); !at.In(button.Bounds) {
		return "", fmt.Errorf("the button's bounds %v lack %v", button.Bounds, at)
	}
	// The ref shows which of a back end's sources answered.
	return fmt.Sprintf("the button is %.60q", button.Ref), nil
}

func (t *test) picture(ctx context.Context, covered bool) (string, error) {
	if t.Pictures == nil {
		return "", lacks("pictures")
	}
	return retry(ctx, func() (string, error) {
		w, err := t.window(ctx, t.target)
		if err != nil {
			return "", err
		}
		img, err := t.Pictures.Capture(ctx, w)
		if covered && errors.Is(err, desktop.NotActionable) {
			return "", desktop.Unsupported.Errorf("%w", desktop.AsRefusal(err).Cause)
		}
		if err != nil {
			return "", err
		}
		at := spot(img.Rect, markBand)
		if got := img.RGBAAt(at.X, at.Y); !alike(got, t.target.Mark) {
			return "", fmt.Errorf("the picture has the colour %v where the window has %v", got, t.target.Mark)
		}
		return fmt.Sprintf("%dx%d", img.Rect.Dx(), img.Rect.Dy()), nil
	})
}

// alike allows for a display's colour profile.
func alike(a, b color.RGBA) bool {
	near := func(x, y uint8) bool { return max(x, y)-min(x, y) < 40 }
	return near(a.R, b.R) && near(a.G, b.G) && near(a.B, b.B)
}

func (t *test) act(ctx context.Context, role desktop.Role, name string, a desktop.Action, text string) error {
	w, e, err := t.inspect(ctx, role, name)
	if err != nil {
		return err
	}
	if t.Actor == nil || !e.Actions.Has(a) {
		return lacks("such action on a " + string(role))
	}
	return t.Actor.Act(ctx, w, e.Ref, a, text)
}

// pressed checks that f presses the button.
func (t *test) pressed(ctx context.Context, f func() error) error {
	before, _ := t.target.current()
	if err := f(); err != nil {
		return err
	}
	return t.target.await(ctx, func(s state) bool { return s.Presses == before.Presses+1 })
}

func (t *test) press(ctx context.Context) error {
	return t.pressed(ctx, func() error { return t.act(ctx, desktop.Button, buttonName, desktop.Press, "") })
}

func (t *test) setValue(ctx context.Context) error { return t.setText(ctx, "set "+sample) }

func (t *test) setText(ctx context.Context, text string) error {
	if err := t.act(ctx, desktop.Textbox, fieldName, desktop.SetValue, text); err != nil {
		return err
	}
	return t.target.await(ctx, func(s state) bool { return s.Text == text })
}

func (t *test) events(ctx context.Context) (string, error) {
	w, err := t.window(ctx, t.target)
	if err != nil {
		return "", err
	}
	heard := notify.NewAlarm()
	for _, watcher := range t.Watchers {
		stop, err := watcher.Watch(ctx, w, func(desktop.Event) { heard.Ring() })
		if err != nil {
			return "", err
		}
		defer stop()
	}
	if err := t.setText(ctx, ""); err != nil {
		return "", err
	}
	return "", receive(ctx, heard, "the field changed and no event came")
}

func receive(ctx context.Context, c <-chan struct{}, failure string) error {
	select {
	case <-c:
		return nil
	case <-ctx.Done():
		return errors.New(failure)
	}
}

// input opens one route to the target, and keeps it until the app has caught up.
func (t *test) input(ctx context.Context, mode desktop.Mode, send func(desktop.Input, desktop.Window) error) error {
	if t.Input == nil {
		return lacks("input")
	}
	w, err := t.window(ctx, t.target)
	if err != nil {
		return err
	}
	in, err := t.Input.OpenInput(ctx, w, mode)
	if err != nil {
		return err
	}
	if err = send(in, w); err == nil {
		for _, p := range t.Pingers {
			err = errors.Join(err, p.Ping(ctx, w))
		}
	}
	return errors.Join(err, in.Close())
}

func (t *test) clickBand(ctx context.Context, mode desktop.Mode, band int) error {
	return t.input(ctx, mode, func(in desktop.Input, w desktop.Window) error {
		at := spot(w.Area(), band)
		return in.Pointer(ctx, []desktop.PointerEvent{{Kind: desktop.Move, At: at}, {Kind: desktop.Down, At: at, Count: 1}, {Kind: desktop.Up, At: at, Count: 1}})
	})
}

func (t *test) click(ctx context.Context, mode desktop.Mode) error {
	return t.pressed(ctx, func() error { return t.clickBand(ctx, mode, buttonBand) })
}

func (t *test) keys(ctx context.Context, mode desktop.Mode) error {
	if err := t.clickBand(ctx, mode, fieldBand); err != nil {
		return err
	}
	text := mode.String() + " " + sample
	if s, _ := t.target.current(); s.Plain {
		text = mode.String() // Such a window knows only the first levels of a key.
	}
	if err := t.input(ctx, mode, func(in desktop.Input, _ desktop.Window) error {
		if err := in.Focus(ctx); err != nil {
			return err
		}
		if _, err := in.Text(ctx, text+"#"); err != nil {
			return err
		}
		return in.Key(ctx, desktop.Chord{Key: desktop.KeyBackspace})
	}); err != nil {
		return err
	}
	// A click decided where in the field the text went.
	return t.target.await(ctx, func(s state) bool { return strings.Contains(s.Text, text) && !strings.Contains(s.Text, "#") })
}

var testChord = desktop.Chord{Mods: desktop.Ctrl | desktop.Shift, Key: "f9"}

func (t *test) chord(ctx context.Context) error {
	if t.Shortcuts == nil {
		return lacks("global chords")
	}
	heard := notify.NewAlarm()
	stop, err := t.Shortcuts.Grab(ctx, testChord, heard.Ring)
	if err != nil {
		return err
	}
	defer stop()
	pressed, err := pressAsPerson(t.Name)
	if err == nil && !pressed {
		err = t.input(ctx, desktop.Foreground, func(in desktop.Input, _ desktop.Window) error { return in.Key(ctx, testChord) })
	}
	// A desktop may take the focus away while it handles the chord.
	if err != nil && !errors.Is(err, desktop.Interrupted) {
		return err
	}
	return receive(ctx, heard, testChord.String()+" was sent and not heard")
}

// overlay cannot see its sprite, so it checks that nothing else does.
func (t *test) overlay(ctx context.Context) (string, error) {
	if t.Overlay == nil {
		return "", lacks("overlay")
	}
	w, err := t.window(ctx, t.target)
	if err != nil {
		return "", err
	}
	sprite := image.NewRGBA(image.Rect(0, 0, 40, 40))
	for i := range sprite.Pix {
		sprite.Pix[i] = 0xFF
	}
	if err := t.Overlay.ShowSprite(ctx, "selftest", sprite, spot(w.Area(), markBand).Add(w.Bounds.Min).Sub(image.Pt(20, 20))); err != nil {
		return "", err
	}
	_, err = t.picture(ctx, false)
	return "it stays out of pictures", errors.Join(err, t.Overlay.HideSprite(ctx, "selftest"))
}

func (t *test) session(ctx context.Context) (string, error) {
	if t.Screen == nil || t.Session == nil {
		return "", lacks("account of the screen and its lock")
	}
	size, scale, sizeErr := t.Screen.ScreenSize(ctx)
	idle, idleErr := t.Session.Idle(ctx)
	locked, err := t.Session.Locked(ctx)
	if locked {
		err = errors.New("the screen counts as locked")
	}
	return fmt.Sprintf("%dx%d at scale %g, idle for %v", size.X, size.Y, scale, idle.Round(time.Second)), errors.Join(sizeErr, idleErr, err)
}

func (t *test) apps(ctx context.Context) (string, error) {
	if t.Apps == nil {
		return "", lacks("list of apps")
	}
	apps, err := t.Apps.Installed(ctx)
	return fmt.Sprintf("%d found", len(apps)), err
}

func (t *test) kill(ctx context.Context) (string, error) {
	if t.Processes == nil {
		return "", lacks("processes")
	}
	pid := t.bystander.cmd.Process.Pid
	if p, err := t.Processes.Process(pid); err != nil || !p.Mine {
		return "", errors.Join(errors.New("the test window's process does not count as this user's"), err)
	}
	if err := t.Processes.Kill(pid); err != nil {
		return "", err
	}
	return "", receive(ctx, t.bystander.ended, "the test window's process lives on")
}
