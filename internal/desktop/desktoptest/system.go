package desktoptest

import (
	"context"
	"image"
	"maps"
	"slices"
	"time"

	"deskhand/internal/desktop"
)

// SetLocked locks or unlocks the screen.
func (f *Fake) SetLocked(locked bool) { f.locking(func() { f.locked = locked }) }

// SetPointer moves the person's pointer.
func (f *Fake) SetPointer(at image.Point) { f.locking(func() { f.pointer = at }) }

// Fill has a process fill a selection. Ctrl+C in a field fills the clipboard too.
func (f *Fake) Fill(s desktop.Selection, pid int) {
	f.locking(func() { f.stamps[s] = desktop.Stamp{Serial: f.next(), PID: pid} })
}

// Reserve makes the desktop take a chord.
func (f *Fake) Reserve(c desktop.Chord) { f.locking(func() { f.reserved = append(f.reserved, c) }) }

// PressShortcut has the person press a chord, and reports whether it was grabbed.
func (f *Fake) PressShortcut(c desktop.Chord) bool {
	var pressed func()
	f.locking(func() { pressed = f.grabs[c] })
	if pressed != nil {
		pressed()
	}
	return pressed != nil
}

// Sprites returns the area of each sprite that shows.
func (f *Fake) Sprites() (sprites map[string]image.Rectangle) {
	f.locking(func() { sprites = maps.Clone(f.sprites) })
	return sprites
}

type installed struct {
	desktop.App
	launch func(desktop.LaunchOptions) *Window
}

// Install adds an app whose launch opens a window.
func (f *Fake) Install(app desktop.App, launch func(desktop.LaunchOptions) *Window) {
	f.locking(func() { f.apps = append(f.apps, installed{app, launch}) })
}

// SetProcess adds or replaces a process. Each window's own is there already.
func (f *Fake) SetProcess(p desktop.Process) { f.locking(func() { f.processes[p.PID] = p }) }

// get is a back-end method that needs only the lock.
func get[T any](ctx context.Context, b backend, method string, value func() T) (v T, err error) {
	if err = b.enter(ctx, method); err == nil {
		b.locking(func() { v = value() })
	}
	return v, err
}

func (b backend) Locked(ctx context.Context) (bool, error) {
	return get(ctx, b, "Locked", func() bool { return b.locked })
}

func (b backend) Idle(ctx context.Context) (time.Duration, error) {
	return 0, b.enter(ctx, "Idle")
}

func (b backend) ScreenSize(ctx context.Context) (image.Point, float64, error) {
	return image.Pt(1920, 1080), 1, b.enter(ctx, "ScreenSize")
}

func (b backend) PointerPosition(ctx context.Context) (image.Point, error) {
	return get(ctx, b, "PointerPosition", func() image.Point { return b.pointer })
}

func (b backend) Stamp(ctx context.Context, s desktop.Selection) (desktop.Stamp, error) {
	return get(ctx, b, "Stamp", func() desktop.Stamp { return b.stamps[s] })
}

func (b backend) Reserved(ctx context.Context, c desktop.Chord) (bool, error) {
	return get(ctx, b, "Reserved", func() bool { return slices.Contains(b.reserved, c) || b.grabs[c] != nil })
}

func (b backend) Grab(ctx context.Context, c desktop.Chord, pressed func()) (func(), error) {
	return get(ctx, b, "Grab", func() func() {
		b.grabs[c] = pressed
		return func() { b.locking(func() { delete(b.grabs, c) }) }
	})
}

func (b backend) ShowSprite(ctx context.Context, name string, img *image.RGBA, at image.Point) error {
	err := b.enter(ctx, "ShowSprite")
	if err == nil {
		b.locking(func() { b.sprites[name] = image.Rectangle{at, at.Add(img.Rect.Size())} })
	}
	return err
}

func (b backend) HideSprite(ctx context.Context, name string) error {
	err := b.enter(ctx, "HideSprite")
	if err == nil {
		b.locking(func() { delete(b.sprites, name) })
	}
	return err
}

func (b backend) Installed(ctx context.Context) ([]desktop.App, error) {
	return get(ctx, b, "Installed", func() (apps []desktop.App) {
		for _, app := range b.apps {
			apps = append(apps, app.App)
		}
		return apps
	})
}

func (b backend) Launch(ctx context.Context, app desktop.App, opts desktop.LaunchOptions) (int, error) {
	apps, err := get(ctx, b, "Launch", func() []installed { return b.apps })
	if err != nil {
		return 0, err
	}
	for _, candidate := range apps {
		if candidate.ID == app.ID {
			return candidate.launch(opts).Info().PID, nil
		}
	}
	return 0, desktop.NotFound.Errorf("%q is not installed. List the apps", app.ID)
}

func (b backend) Process(pid int) (desktop.Process, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	p, ok := b.processes[pid]
	if !ok {
		return p, desktop.NotFound.Errorf("no process has the pid %d. List the apps", pid)
	}
	return p, nil
}

func (b backend) Kill(pid int) error {
	if _, err := b.Process(pid); err != nil {
		return err
	}
	var windows []*Window
	b.locking(func() {
		delete(b.processes, pid)
		windows = slices.DeleteFunc(slices.Clone(b.windows), func(w *Window) bool { return w.info.PID != pid })
	})
	for _, w := range windows {
		w.Close()
	}
	return nil
}

func (b backend) Checks(ctx context.Context, _ bool) []desktop.Check {
	var checks []desktop.Check
	err := b.enter(ctx, "Checks")
	for _, ability := range abilities() {
		check := desktop.Check{Ability: ability, OK: err == nil}
		if err != nil {
			check.Fix = err.Error()
		}
		checks = append(checks, check)
	}
	return checks
}

// abilities lists what every back end reports on.
func abilities() []string {
	return []string{desktop.AbilityAccessibility, desktop.AbilityScreenRecording, desktop.AbilityInput, desktop.AbilityBackgroundInput}
}
