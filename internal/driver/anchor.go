package driver

import (
	"context"
	"image"
	"slices"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
)

// An Anchor says where an action happened by meaning, so that the place can be
// found again after the app has restarted, moved or been resized.
type Anchor struct {
	Window desktop.Window // as it was before the action
	On     Locator        // by role and name, with an anchored pixel if the action had a pixel
	To     *Pixel         // the anchored end of a drag
}

// anchor describes the action's place. A pixel is tied to the smallest element under it.
func (a *act) anchor(ctx context.Context, action Action) (*Anchor, error) {
	anchor := &Anchor{Window: a.Window}
	if a.on.Pixel == nil {
		if a.Element != nil {
			anchor.On = a.meaning(*a.Element)
		}
		return anchor, nil
	}
	hits, err := a.under(ctx, *a.At, func(l outline.Line) bool {
		return l.Indexed || l.Role == desktop.Image || l.Label != "" && l.Role != desktop.Text
	})
	if err != nil {
		return nil, err
	}
	var origin image.Point
	if len(hits) > 0 {
		e := slices.MinFunc(hits, func(x, y *desktop.Element) int { return x.Bounds.Dx()*x.Bounds.Dy() - y.Bounds.Dx()*y.Bounds.Dy() })
		i := slices.IndexFunc(a.latest.lines, func(l outline.Line) bool { return l.Ref == e.Ref && l.More == 0 })
		anchor.On, origin = a.meaning(a.latest.lines[i]), e.Bounds.Min
	}
	from := func(p image.Point) *Pixel {
		return &Pixel{X: float64(p.X - origin.X), Y: float64(p.Y - origin.Y), Anchored: true}
	}
	anchor.On.Pixel = from(*a.At)
	if d, ok := action.(Drag); ok {
		to, err := a.pointOf(ctx, d.To)
		if err != nil {
			return nil, err
		}
		anchor.To = from(to)
	}
	return anchor, nil
}

// meaning returns the locator that tells l from the other showing elements.
func (a *act) meaning(l outline.Line) Locator {
	on := Locator{Role: l.Role, Name: l.Label, Row: l.RowLabel()}
	if twins := on.find(a.latest.lines); len(twins) > 1 {
		on.Nth = 1 + slices.IndexFunc(twins, func(o outline.Line) bool { return o.Ref == l.Ref })
		on.Of = len(twins)
	}
	return on
}

// pointOf returns the point of the window under a pixel, anchored or not.
func (a *act) pointOf(ctx context.Context, p Pixel) (image.Point, error) {
	if !p.Anchored {
		return a.point(ctx, a.Window, p)
	}
	at := a.origin.Add(image.Pt(int(p.X), int(p.Y)))
	if !at.In(a.Window.Area()) {
		return at, desktop.NotActionable.Errorf("the recorded point now lies outside the window. Enlarge the window")
	}
	return at, nil
}
