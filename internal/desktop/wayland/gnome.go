//go:build linux

package wayland

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/wayland/wire"
)

const (
	gnomeShell    = "org.gnome.Shell"
	extensionName = "org.gnome.Shell.Extensions.Deskhand"
	extensionPath = "/org/gnome/Shell/Extensions/Deskhand"
)

var noExtension = lack{
	"GNOME tells where windows are only to deskhand's shell extension, which is not running",
	"Run `deskhand install gnome`, then log out and in again",
}

// A shell is GNOME Shell, with or without the extension.
type shell struct {
	conn *wire.Conn
	bus  *dbus.Conn
}

var errExtensionChanged = desktop.NoDesktop.Errorf("deskhand's GNOME extension was switched on or off, or the screen locked. Call list_windows")

func (s shell) call(ctx context.Context, method string, args ...any) *dbus.Call {
	return s.bus.Object(gnomeShell, extensionPath).CallWithContext(ctx, extensionName+"."+method, dbus.FlagNoAutoStart, args...)
}

func (s shell) extended(ctx context.Context) bool { return s.call(ctx, "Idle").Err == nil }

func (s shell) Locked(ctx context.Context) (bool, error) {
	locked, _ := saverActive(ctx, s.bus, gnomeShell, "org.gnome.ScreenSaver")
	return locked, ctx.Err()
}

type gnome struct {
	shell
	apps    Apps
	watches remoteWatches
	chords  chords
	portal  *portal
	plugged dbus.ObjectPath // the session whose devices apps know of
	era     uint64          // keeps the stamps of two connections apart
	signals chan *dbus.Signal
	worker  sync.WaitGroup
}

func openGNOME(sh shell, apps Apps, tokenFile string) *gnome {
	g := &gnome{shell: sh, apps: apps, portal: newPortal(sh.bus, tokenFile), era: uint64(rand.Uint32()) << 32, signals: make(chan *dbus.Signal)}
	g.watches.set = func(ctx context.Context, handle string, on bool) error {
		return g.ask(ctx, "Watch", []any{handle, on})
	}
	sh.bus.Signal(g.signals)
	g.worker.Go(func() {
		for s := range g.signals {
			var name string
			switch one := dbus.Store(s.Body, &name) == nil; {
			case one && s.Name == extensionName+".Changed":
				g.watches.tell(windowID(name))
			case one && s.Name == extensionName+".Pressed":
				g.chords.press(name)
			default:
				g.portal.hear(s)
			}
		}
	})
	return g
}

func (g *gnome) close() {
	_ = g.bus.Close() // The portal and the extension forget a caller that has gone.
	g.portal.close()
	g.worker.Wait()
}

// ask calls the extension.
func (g *gnome) ask(ctx context.Context, method string, args []any, results ...any) error {
	err := g.call(ctx, method, args...).Store(results...)
	refused, answered := errors.AsType[dbus.Error](err)
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case answered && refused.Name == extensionName+".Error" && strings.Contains(refused.Error(), "no such window"):
		return desktop.WindowGone.Errorf("the window has closed. Call list_windows")
	case answered && refused.Name == extensionName+".Error":
		return desktop.NotActionable.Errorf("GNOME Shell declined (%w). Try again", err)
	default:
		g.conn.Close() // The driver opens the back end anew.
		return errExtensionChanged
	}
}

func (g *gnome) scene(ctx context.Context) (*scene, error) {
	var text string
	if err := g.ask(ctx, "Scene", nil, &text); err != nil {
		return nil, err
	}
	return parseReport(text)
}

func (g *gnome) activate(ctx context.Context, p pane) error {
	return g.ask(ctx, "Activate", []any{p.handle})
}

func (g *gnome) capture(ctx context.Context, of *shot) (*image.RGBA, error) {
	s, p := of.scene, of.pane
	return compose(p, func(m popup) (image.Image, image.Rectangle, error) {
		var data []byte
		var span []int32
		asleep := m.handle == p.handle && len(s.covers(p)) > 0 // GNOME lets a covered window stop drawing.
		if err := g.ask(ctx, "Picture", []any{m.handle, asleep}, &data, &span); err != nil {
			return nil, image.Rectangle{}, err
		}
		img, err := png.Decode(bytes.NewReader(data))
		if err != nil || len(span) != 4 {
			return nil, image.Rectangle{}, desktop.NotActionable.Errorf("GNOME Shell gave no picture of the window. Try again")
		}
		return img, box{float64(span[0]), float64(span[1]), float64(span[2]), float64(span[3])}.rect(), nil
	})
}

func (g *gnome) pointer(ctx context.Context) (image.Point, error) { return pointerIn(g.scene(ctx)) }

func pointerIn(s *scene, err error) (image.Point, error) {
	if err != nil {
		return image.Point{}, err
	}
	return s.pointer, nil
}

func (g *gnome) Watch(ctx context.Context, w desktop.Window, notify func(desktop.Event)) (func(), error) {
	return g.watches.watch(ctx, g, w, notify)
}

func (g *gnome) Idle(ctx context.Context) (time.Duration, error) {
	var ms uint64
	err := g.ask(ctx, "Idle", nil, &ms)
	return time.Duration(ms) * time.Millisecond, err
}

func (g *gnome) Stamp(ctx context.Context, s desktop.Selection) (desktop.Stamp, error) {
	var counts []uint32
	if err := g.ask(ctx, "Fillings", nil, &counts); err != nil || int(s) >= len(counts) || counts[s] == 0 {
		return desktop.Stamp{}, err
	}
	return desktop.Stamp{Serial: g.era | uint64(counts[s])}, nil
}

func (g *gnome) reserved(ctx context.Context, c desktop.Chord) (bool, error) {
	var shortcuts []string // such as "<Control><Alt>Delete"
	err := g.ask(ctx, "Shortcuts", nil, &shortcuts)
	return slices.ContainsFunc(shortcuts, func(s string) bool {
		bound, ok := chordOf(strings.Split(strings.ReplaceAll(s, "<", ""), ">"), false)
		return ok && bound == canonical(c)
	}), err
}

func (g *gnome) Checks(ctx context.Context, prompt bool) []desktop.Check {
	return []desktop.Check{
		{Ability: "windows", OK: true, Detail: "Wayland under GNOME Shell, through deskhand's extension"},
		{Ability: desktop.AbilityScreenRecording, OK: true, Detail: "pictures of covered windows too"},
		g.portal.check(ctx, prompt),
		onlyActive.check(desktop.AbilityBackgroundInput),
	}
}
