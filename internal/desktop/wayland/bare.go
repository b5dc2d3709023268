//go:build linux

package wayland

import (
	"context"
	"image"

	"github.com/godbus/dbus/v5"

	"deskhand/internal/desktop"
)

// A lack is why a compositor cannot do something, and what the person can do about it.
type lack struct{ cause, fix string }

var noRoute = lack{
	"this Wayland compositor offers deskhand no route to its windows",
	"Use GNOME, KDE Plasma, sway or an X11 session, or a private desktop with `deskhand mcp --sandbox`",
}

var onlyActive = lack{
	"this compositor sends keys and clicks only to the active window; element actions work in the background",
	"For work that never takes the focus, use a private desktop with `deskhand mcp --sandbox`",
}

func (l lack) refuse(what string) error {
	return desktop.Unsupported.Errorf("%s, so there is no %s. Elements can still be read and operated by index. For the person: %s", l.cause, what, l.fix)
}

func (l lack) check(ability string) desktop.Check {
	return desktop.Check{Ability: ability, Detail: l.cause, Fix: l.fix}
}

// bare is a compositor that tells nothing. Nothing can be aimed at a window there,
// so all that works goes through the apps.
type bare struct {
	noIdle
	lack
	bus  *dbus.Conn
	apps Apps
}

func (b *bare) scene(ctx context.Context) (*scene, error) {
	windows, err := b.apps.Windows(ctx)
	s := new(scene)
	for _, w := range windows {
		s.add(pane{Window: w, area: w.Bounds})
	}
	return s, err
}

func (b *bare) Locked(ctx context.Context) (bool, error) {
	for _, name := range []string{"org.gnome.ScreenSaver", "org.freedesktop.ScreenSaver"} {
		if active, known := saverActive(ctx, b.bus, name, name); known {
			return active, nil
		}
	}
	return lockerRuns(), ctx.Err()
}

func (b *bare) Checks(context.Context, bool) []desktop.Check {
	return []desktop.Check{
		{Ability: "windows", OK: true, Detail: "Wayland: only the windows of apps that offer accessibility"},
		b.check(desktop.AbilityScreenRecording), b.check(desktop.AbilityInput), b.check(desktop.AbilityBackgroundInput),
	}
}

func (*bare) Watch(context.Context, desktop.Window, func(desktop.Event)) (func(), error) {
	return func() {}, nil
}

func (b *bare) activate(context.Context, pane) error {
	return b.refuse("way to activate one")
}

func (b *bare) capture(context.Context, *shot) (*image.RGBA, error) {
	return nil, b.refuse("picture")
}

func (b *bare) pointer(context.Context) (image.Point, error) {
	return image.Point{}, b.refuse("pointer position")
}

func (b *bare) devices(context.Context, *scene, pane, desktop.Mode) (devices, error) {
	return nil, b.refuse("pointer or keyboard")
}

func (*bare) reserved(context.Context, desktop.Chord) (bool, error) { return false, nil }

func (*bare) close() {}
