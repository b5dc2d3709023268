//go:build darwin || linux

package macos

import (
	"cmp"
	"context"
	"image"
	"slices"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/macos/sys"
)

// mouseButtons gives each button's number and events. A release's type is that
// of the press plus one.
var mouseButtons = [...]struct {
	number     uint32
	down, drag sys.EventType
}{
	desktop.LeftButton:   {0, sys.LeftDown, sys.LeftDragged},
	desktop.RightButton:  {1, sys.RightDown, sys.RightDragged},
	desktop.MiddleButton: {2, sys.OtherDown, sys.OtherDragged},
}

const linesPerNotch = 3

// postedHold is how long a posted click holds its button. A control may miss a
// release that comes before it has begun to track, and nothing tells when it has.
const postedHold = 30 * time.Millisecond

// Pointer implements [desktop.Input].
func (in *input) Pointer(ctx context.Context, events []desktop.PointerEvent) (err error) {
	if !in.real {
		if in.lib.CanAim() != nil {
			return errBackground("of this version a click cannot be aimed at a window that is not in front")
		}
		if drags(events) {
			return errBackground("a drag follows the real pointer, so it cannot be done in the background")
		}
	}
	// Modifiers stay down for the whole click or drag. Pressed anew for each event,
	// they would be the double tap that starts Dictation or Siri.
	defer func() {
		if len(in.held) == 0 {
			err = cmp.Or(err, in.hold(0))
		}
	}()
	for i, pe := range events {
		// A release follows its press unasked: the app may answer nothing in between.
		if i == 0 || len(in.held) == 0 {
			if err := in.ready(ctx, false); err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := in.point(ctx, pe); err != nil {
			return err
		}
	}
	return nil
}

// drags also holds for events that leave a button down: the press must not go
// out, or refusing the moves that follow would turn the drag into a click.
func drags(events []desktop.PointerEvent) bool {
	down := false
	for _, pe := range events {
		if pe.Kind == desktop.Move && down {
			return true
		}
		down = pe.Kind == desktop.Down || down && pe.Kind != desktop.Up
	}
	return down
}

func (in *input) point(ctx context.Context, pe desktop.PointerEvent) error {
	e, err := in.aim(ctx, pe)
	if err != nil {
		return err
	}
	if in.real && in.home == nil {
		home, err := in.lib.Pointer()
		if err != nil {
			return err
		}
		in.home = &home
	}
	e.Flags = flagsOf(pe.Mods)
	if err := in.hold(e.Flags); err != nil {
		return err
	}
	// Apps learn what lies under the pointer from a move.
	if pe.Kind != desktop.Move && len(in.held) == 0 && (in.last.Type == 0 || in.last.At != e.At) {
		if err := in.post(e); err != nil {
			return err
		}
	}
	button := mouseButtons[pe.Button]
	switch pe.Kind {
	case desktop.Down:
		e.Type, e.Button, e.Clicks = button.down, button.number, max(pe.Count, 1)
		in.held = append(in.held, e)
	case desktop.Up:
		if !in.real {
			time.Sleep(postedHold)
		}
		e.Type, e.Button, e.Clicks = button.down+1, button.number, max(pe.Count, 1)
		in.held = slices.DeleteFunc(in.held, func(press sys.Event) bool { return press.Button == button.number })
	case desktop.Wheel:
		lines := pe.Notches.Mul(-linesPerNotch)
		e.Type, e.Up, e.Left = sys.Wheel, int32(lines.Y), int32(lines.X)
	case desktop.Move:
		if len(in.held) > 0 {
			e.By = sys.Point{X: e.At.X - in.last.At.X, Y: e.At.Y - in.last.At.Y}
		}
		for _, b := range mouseButtons {
			if len(in.held) > 0 && in.held[0].Button == b.number {
				e.Type, e.Button, e.Clicks = b.drag, b.number, 1
			}
		}
	}
	in.last = e
	return in.post(e)
}

// aim returns a move to the event's place, on the window as it lies now.
func (in *input) aim(ctx context.Context, pe desktop.PointerEvent) (sys.Event, error) {
	shown, err := in.lib.Surfaces(true)
	if err != nil {
		return sys.Event{}, err
	}
	w, err := pick(shown, in.target.Window)
	if err != nil {
		if pe.Kind == desktop.Up && len(in.held) > 0 { // The press has closed the window.
			up := in.last
			up.By = sys.Point{}
			return up, nil
		}
		return sys.Event{}, err
	}
	if len(in.held) > 0 { // A window that is dragged by its title must not run away.
		w.Bounds = in.pressed
	}
	in.pressed = w.Bounds
	at := w.Bounds.Min.Add(pe.At)
	hit := w
	popups := in.popups(shown, w)
	if i := slices.IndexFunc(popups, func(s sys.Surface) bool { return at.In(s.Bounds) }); i >= 0 {
		hit = popups[i]
	}
	e := sys.Event{Type: sys.Moved, At: pointOf(at)}
	if !in.real {
		e.Window, e.Inside = hit.ID, pointOf(at.Sub(hit.Bounds.Min))
	}
	switch {
	case !at.In(hit.Bounds):
		return e, desktop.NotActionable.Errorf("the point lies outside the window and its menus. Read the window again")
	case in.real && in.covered(ctx, shown, hit, at, len(in.held) == 0):
		return e, desktop.NotActionable.Errorf("another window covers that point. Act on the element by its index, or ask the person to move it")
	default:
		return e, nil
	}
}

// covered reports whether real input at a point would land on something above s.
// The Dock and screen tools keep see-through surfaces over everything, so those
// count only if a hit test, where one may be made, finds their app.
func (in *input) covered(ctx context.Context, shown []sys.Surface, s sys.Surface, at image.Point, mayAsk bool) bool {
	var above []sys.Surface
	for _, other := range shown {
		if other.ID == s.ID {
			break
		}
		if at.In(other.Bounds) && !other.Clear && !in.runsPanel(in.target, other.PID) {
			above = append(above, other)
		}
	}
	if len(above) > 0 && mayAsk {
		if e, err := in.lib.ElementAt(ctx, pointOf(at)); err == nil && e != 0 {
			return slices.ContainsFunc(above, func(other sys.Surface) bool { return other.PID == in.lib.PID(e) })
		}
	}
	return slices.ContainsFunc(above, func(other sys.Surface) bool {
		return other.Layer < dockLayer || mayAsk && other.Owner != "Window Server" && other.Layer != dockLayer
	})
}

func pointOf(p image.Point) sys.Point { return sys.Point{X: float64(p.X), Y: float64(p.Y)} }
