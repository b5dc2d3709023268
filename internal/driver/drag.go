package driver

import (
	"context"
	"errors"
	"image"
	"time"

	"deskhand/internal/desktop"
)

// dragThreshold is how far the pointer must move for apps to see a drag begin.
const dragThreshold = 5

// Drag presses a button at the request's pixel and releases it at To.
type Drag struct {
	To       Pixel
	Button   desktop.MouseButton
	Mods     desktop.Modifier
	Steps    int
	Duration time.Duration
}

func (d Drag) run(ctx context.Context, a *act) error {
	from := *a.At
	to, err := a.pointOf(ctx, d.To)
	if err != nil {
		return err
	}
	if err := errors.Join(a.admitPoint(ctx, from, d.Button), a.admitPoint(ctx, to, d.Button)); err != nil {
		return err
	}
	event := func(kind desktop.PointerKind, at image.Point) desktop.PointerEvent {
		return desktop.PointerEvent{Kind: kind, At: at, Button: d.Button, Mods: d.Mods, Count: 1}
	}
	if err := a.pointer(ctx, []desktop.PointerEvent{event(desktop.Move, from), event(desktop.Down, from)}); err != nil {
		return err
	}
	path := dragPath(from, to, d.Steps)
	for _, move := range path {
		// Toolkits merge the moves that they find waiting, and then see no drag begin.
		if err := a.pointer(ctx, []desktop.PointerEvent{event(desktop.Move, move.at)}); err != nil {
			return err
		}
		pause := d.Duration / time.Duration(len(path))
		if move.endsFrame {
			pause = max(pause, frameGap)
		}
		if err := errors.Join(a.ping(ctx, a.Window), desktop.Pause(ctx, pause)); err != nil {
			return err
		}
	}
	a.glides = true // What the moves have changed would pass for the effect of the drop.
	return a.pointer(ctx, []desktop.PointerEvent{event(desktop.Up, to)})
}

type dragMove struct {
	at        image.Point
	endsFrame bool // the next move must come in a later frame
}

// dragPath returns the moves of a drag. Apps may heed one move in each frame. Inkscape
// takes hold of a shape at the first that it heeds, and drops it at the last, so those
// two get frames of their own, and the first is short.
func dragPath(from, to image.Point, steps int) []dragMove {
	way := to.Sub(from)
	length := max(way.X, -way.X, way.Y, -way.Y)
	var path []dragMove
	if length > dragThreshold {
		path = append(path, dragMove{from.Add(way.Mul(dragThreshold).Div(length)), true})
	}
	for i := 1; i < steps; i++ {
		if length*i/steps > dragThreshold || length <= dragThreshold {
			path = append(path, dragMove{at: from.Add(way.Mul(i).Div(steps))})
		}
	}
	if len(path) > 0 {
		path[len(path)-1].endsFrame = true
	}
	return append(path, dragMove{at: to})
}
