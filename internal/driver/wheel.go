package driver

import (
	"context"
	"image"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
)

// wheelTo turns the wheel over the list that holds l until l is in view, for apps
// that do not scroll on request. It returns l's element as it then is.
func (a *act) wheelTo(ctx context.Context, l outline.Line) (*desktop.Element, error) {
	const tries, mostNotches = 12, 500
	e := l.Element
	view, err := a.listAround(ctx, l)
	if err != nil || view.Empty() {
		return e, err
	}
	// The first notch tells how far one goes.
	for try, perNotch := 0, 0; try < tries && e.State.Has(desktop.Offscreen) && !e.Bounds.Empty(); try++ {
		from := centre(e.Bounds).Y
		distance := from - centre(view).Y
		notches := 1
		if perNotch > 0 {
			notches = min(max(max(distance, -distance)/perNotch, 1), mostNotches)
		}
		turn := image.Pt(0, notches*max(-1, min(distance, 1)))
		events := []desktop.PointerEvent{{Kind: desktop.Move, At: centre(view)}, {Kind: desktop.Wheel, At: centre(view), Notches: turn}}
		if err := a.pointer(ctx, events); err != nil {
			return e, err
		}
		if err := a.ping(ctx, a.Window); err != nil {
			return e, err
		}
		now, moved, err := a.confirm(ctx, e.Ref, func(e *desktop.Element) bool { return centre(e.Bounds).Y != from })
		if err != nil || !moved {
			return e, err
		}
		e, perNotch = now, (from-centre(now.Bounds).Y)/turn.Y
	}
	// The scrolling is not the action's effect, and may have brought a protected field.
	s, err := a.read(ctx, a.Window)
	if err == nil {
		a.before, a.latest = s, s
	}
	return e, err
}

// listAround returns the area of the innermost list, table or tree that holds l.
func (a *act) listAround(ctx context.Context, l outline.Line) (image.Rectangle, error) {
	s, err := a.readTree(ctx, a.Window, desktop.TreeOptions{Whole: true, Query: l.Name})
	if err != nil {
		return image.Rectangle{}, err
	}
	var innermost desktop.Ref
	for list := range s.tree.All() {
		if list.Role != desktop.List && list.Role != desktop.Table && list.Role != desktop.Tree || list.State.Has(desktop.Offscreen) {
			continue
		}
		for e := range list.All() {
			if e.Ref == l.Ref {
				innermost = list.Ref
			}
		}
	}
	if innermost == "" {
		return image.Rectangle{}, nil
	}
	list, err := a.inspect(ctx, a.Window, innermost)
	if err != nil {
		return image.Rectangle{}, err
	}
	return list.Bounds, nil
}
