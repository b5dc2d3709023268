//go:build linux

package wayland

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/godbus/dbus/v5"

	"deskhand/internal/desktop"
)

// Grab implements [desktop.Shortcuts].
func (d *Display) Grab(ctx context.Context, c desktop.Chord, pressed func()) (func(), error) {
	route, ok := d.route.(interface {
		grab(ctx context.Context, c desktop.Chord, pressed func()) (release func(context.Context), err error)
	})
	if !ok {
		return nil, desktop.Unsupported.Errorf("this compositor gives a chord to no program. Bind `deskhand off` to one in its keyboard settings")
	}
	release, err := route.grab(ctx, c, pressed)
	if err != nil {
		return nil, err
	}
	return sync.OnceFunc(func() {
		ctx, cancel := releasing(context.Background())
		defer cancel()
		release(ctx)
	}), nil
}

func chordTaken(c desktop.Chord) error {
	return desktop.NotActionable.Errorf("the desktop or another program has the chord %s. Choose another off_chord", c)
}

// xkbNames are XKB's names for the named keys, where they are not the key's own with a capital.
var xkbNames = map[desktop.Key]string{
	desktop.KeySpace: "space", desktop.KeyBackspace: "BackSpace", desktop.KeyPageUp: "Page_Up", desktop.KeyPageDown: "Page_Down",
}

// spell writes a chord with each modifier in a format, and its key as XKB names it.
func spell(c desktop.Chord, format string) (text string) {
	for i, name := range []string{"Control", "Alt", "Shift", "Super"} {
		if c.Mods.Has(modifierKeys[i].mod) {
			text += fmt.Sprintf(format, name)
		}
	}
	if r, ok := c.Key.Rune(); ok && xkbNames[c.Key] == "" {
		return text + fmt.Sprintf("U%04X", r)
	}
	return text + cmp.Or(xkbNames[c.Key], strings.ToUpper(string(c.Key[:1]))+string(c.Key[1:]))
}

// chords are the listeners for chords, by the name that the compositor gives back.
type chords struct{ sync.Map }

func (cs *chords) press(name string) {
	if pressed, ok := cs.Load(name); ok {
		pressed.(func())()
	}
}

// swayChord starts the command of a binding of deskhand's. It does nothing but be reported.
const swayChord = "nop deskhand "

func (s *sway) grab(ctx context.Context, c desktop.Chord, pressed func()) (func(context.Context), error) {
	if taken, err := s.reserved(ctx, c); taken || err != nil {
		return nil, cmp.Or(err, chordTaken(c))
	}
	name := strings.NewReplacer("Alt+", "Mod1+", "Super+", "Mod4+").Replace(spell(c, "%s+"))
	s.chords.Store(name, pressed)
	if err := s.bindChord(ctx, name); err != nil {
		s.chords.Delete(name)
		return nil, err
	}
	return func(ctx context.Context) {
		s.chords.Delete(name)
		_ = s.command(ctx, "mode default unbindsym --inhibited %s", name) // One that stays does nothing.
	}, nil
}

func (s *sway) bindChord(ctx context.Context, name string) error {
	return s.command(ctx, "mode default bindsym --no-warn --inhibited %s %s%s", name, swayChord, name)
}

// rebindChords follows a reload of sway's config, which drops every binding.
func (s *sway) rebindChords() {
	ctx, cancel := releasing(context.Background())
	defer cancel()
	for name := range s.chords.Range {
		_ = s.bindChord(ctx, name.(string)) // It worked before.
	}
}

func (g *gnome) grab(ctx context.Context, c desktop.Chord, pressed func()) (func(context.Context), error) {
	name := spell(c, "<%s>")
	var held bool
	if err := g.call(ctx, "Grab", name, true).Store(&held); err != nil {
		return nil, cmp.Or(ctx.Err(), desktop.Unsupported.Errorf("deskhand's GNOME extension is too old to take a chord. %s", noExtension.fix))
	}
	if !held {
		return nil, chordTaken(c)
	}
	g.chords.Store(name, pressed)
	return func(ctx context.Context) {
		g.chords.Delete(name)
		g.call(ctx, "Grab", name, false) // The extension lets go of the chords of a caller that has gone.
	}, nil
}

func (k *kwin) grab(ctx context.Context, c desktop.Chord, pressed func()) (func(context.Context), error) {
	const service, component, present, asGiven = "org.kde.kglobalaccel", "deskhand", 2, 4
	call := func(ctx context.Context, method string, args ...any) *dbus.Call {
		return k.bus.Object(service, "/kglobalaccel").CallWithContext(ctx, "org.kde.KGlobalAccel."+method, dbus.FlagNoAutoStart, args...)
	}
	action := []string{component, c.String(), component, "Turn deskhand off"}
	match := []dbus.MatchOption{dbus.WithMatchSender(service), dbus.WithMatchObjectPath("/component/" + component), dbus.WithMatchMember("globalShortcutPressed")}
	signals, heard := make(chan *dbus.Signal), sync.WaitGroup{}
	k.bus.Signal(signals)
	over := make(chan struct{})
	heard.Go(func() {
		for {
			select {
			case s, open := <-signals:
				if !open {
					return
				}
				if len(s.Body) > 1 && s.Body[0] == component && s.Body[1] == action[1] {
					pressed()
				}
			case <-over:
				return
			}
		}
	})
	release := func(ctx context.Context) {
		call(ctx, "unregister", component, action[1]) // One that stays is taken over by the next daemon.
		_ = k.bus.RemoveMatchSignalContext(ctx, match...)
		k.bus.RemoveSignal(signals)
		close(over)
		heard.Wait()
	}
	var given []int32
	err := cmp.Or(k.bus.AddMatchSignalContext(ctx, match...), call(ctx, "doRegister", action).Err,
		call(ctx, "setShortcut", action, []int32{qtChord(c)}, uint32(present|asGiven)).Store(&given))
	switch {
	case err != nil:
		err = desktop.Unsupported.Errorf("KDE's service for global shortcuts does not answer (%w). Bind `deskhand off` to a chord in System Settings", err)
	case !slices.Contains(given, qtChord(c)):
		err = chordTaken(c)
	default:
		return release, nil
	}
	release(ctx)
	return nil, err
}
