package driver

import (
	"context"
	"errors"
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
	axis := image.Pt(0, 1)
	if y := centre(e.Bounds).Y; y >= view.Min.Y && y < view.Max.Y {
		axis = image.Pt(1, 0)
	}
	away := func(e *desktop.Element) int {
		d := centre(e.Bounds).Sub(centre(view))
		return d.X*axis.X + d.Y*axis.Y
	}
	// The first notch tells how far one goes.
	for try, perNotch := 0, 0; try < tries && e.State.Has(desktop.Offscreen) && !e.Bounds.Empty(); try++ {
		from, notches := away(e), 1
		if perNotch > 0 {
			notches = min(max(max(from, -from)/perNotch, 1), mostNotches)
		}
		notches *= max(-1, min(from, 1))
		events := []desktop.PointerEvent{{Kind: desktop.Move, At: centre(view)}, {Kind: desktop.Wheel, At: centre(view), Notches: axis.Mul(notches)}}
		if err := errors.Join(a.pointer(ctx, events), a.ping(ctx, a.Window)); err != nil {
			return e, err
		}
		now, moved, err := a.confirm(ctx, e.Ref, func(e *desktop.Element) bool { return away(e) != from })
		if err != nil || !moved {
			return e, err
		}
		if e, err = a.awaitHalt(ctx, l, now); err != nil {
			return e, err
		}
		perNotch = (from - away(e)) / notches
	}
	return e, a.passOverScroll(ctx)
}

// listAround returns the area of the innermost list, table or tree that holds l.
func (a *act) listAround(ctx context.Context, l outline.Line) (image.Rectangle, error) {
	s, err := a.readTree(ctx, a.Window, desktop.TreeOptions{Whole: true, Query: l.Name})
	if err != nil {
		return image.Rectangle{}, err
	}
	innermost := s.listOf(l.Ref)
	if innermost == "" {
		return image.Rectangle{}, nil
	}
	list, err := a.inspect(ctx, a.Window, innermost)
	if err != nil {
		return image.Rectangle{}, err
	}
	return list.Bounds, nil
}

// listOf returns the innermost list, table or tree in view that holds an element, or "".
func (s *snapshot) listOf(ref desktop.Ref) (innermost desktop.Ref) {
	for list := range s.tree.All() {
		holdsRows := list.Role == desktop.List || list.Role == desktop.Table || list.Role == desktop.Tree
		if holdsRows && !list.State.Has(desktop.Offscreen) && contains(list, ref) {
			innermost = list.Ref
		}
	}
	return innermost
}
