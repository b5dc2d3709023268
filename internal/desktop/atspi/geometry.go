package atspi

import (
	"cmp"
	"context"
	"image"
	"math"

	"deskhand/internal/desktop"
)

// maxMisfit is how far, summed over the four edges and in the toolkit's units, a
// frame may lie from its window. It leaves room for a title bar or a shadow.
const maxMisfit = 160

// ownTitleBar holds the room that Qt's own decoration may take on Wayland, beside its
// frame: a border at the sides and below, and a title bar above.
var ownTitleBar = image.Rect(0, 1, 25, 100)

// A transform takes a toolkit's positions to the window's.
type transform struct {
	scale  float64
	offset image.Point
}

func (t transform) apply(r image.Rectangle) image.Rectangle {
	if r.Empty() {
		return image.Rectangle{}
	}
	at := func(v int) int { return int(math.Round(float64(v) * t.scale)) }
	return image.Rect(at(r.Min.X), at(r.Min.Y), at(r.Max.X), at(r.Max.Y)).Add(t.offset)
}

func distance(a, b image.Rectangle) int {
	sum := 0
	for _, d := range [...]int{a.Min.X - b.Min.X, a.Min.Y - b.Min.Y, a.Max.X - b.Max.X, a.Max.Y - b.Max.Y} {
		sum += max(d, -d)
	}
	return sum
}

// fit returns the transform that best lays a frame's area over w, and how far
// from w the frame then lies. No toolkit tells its scale, so it is inferred.
func fit(how scaling, frame image.Rectangle, w desktop.Window) (best transform, misfit int) {
	best, misfit = transform{scale: 1}, math.MaxInt32
	if frame.Empty() || w.Bounds.Empty() {
		return best, misfit
	}
	scales := []float64{1, 2, 3, 4}
	for i := range scales {
		scales[i] /= cmp.Or(w.Density, 1)
	}
	switch {
	case !w.Placed: // A compositor counts in the toolkit's own units, or in GNOME in whole multiples of them.
	case how == fineScale:
		// Twentieths suit a frame with a shadow, and the exact ratio any other.
		scales = []float64{float64(w.Bounds.Dx()) / float64(frame.Dx())}
		for twentieths := 10; twentieths <= 80; twentieths++ {
			scales = append(scales, float64(twentieths)/20)
		}
	case how == frameScale:
		scales = []float64{float64(w.Bounds.Dx()+w.Bounds.Dy()) / float64(frame.Dx()+frame.Dy())}
	}
	for _, scale := range scales {
		t := transform{scale, w.Bounds.Min.Mul(-1)}
		placed := t.apply(frame)
		if !w.Placed && placed.Size() == w.Surface.Size() {
			return transform{scale, w.Surface.Min.Sub(placed.Min)}, 0
		}
		if how == frameScale || how == insetScale || !w.Placed {
			// The frame's own position is no guide, so it is centred on the window.
			t.offset = t.offset.Sub(placed.Min).Add(w.Bounds.Size().Sub(placed.Size()).Div(2))
		}
		if gap := w.Bounds.Size().Sub(placed.Size()); how == frameScale && !w.Placed && gap.In(ownTitleBar.Add(image.Pt(0, gap.X))) {
			t.offset.Y += gap.Y - gap.X/2 - gap.Y/2
		}
		if how == insetScale || !w.Placed {
			placed = t.apply(frame)
		}
		if d := int(float64(distance(placed, w.Area())) / scale); d < misfit {
			best, misfit = t, d
		}
	}
	return best, misfit
}

func (v *visit) misfit(ctx context.Context, frame object) int {
	_, misfit := fit(v.quirks.scaling, frame.area(ctx), v.window)
	return misfit
}

func (v *visit) transform(ctx context.Context) transform {
	t, misfit := fit(v.quirks.scaling, v.object(v.frame).area(ctx), v.window)
	if !v.window.Placed && misfit > 2*maxMisfit {
		return transform{} // Every area is then empty, and so unknown.
	}
	return t
}

// bounds takes an area that n reported to the window's coordinates.
func (n *node) bounds(ctx context.Context, area image.Rectangle) image.Rectangle {
	t := n.transform(ctx)
	if n.quirks.ghostMenuBar && n.attributes(ctx)["toolkit"] == "" {
		if pane := n.nearest(func(a *node) bool { return a.kind == roleRootPane }); pane != nil {
			area = area.Add(pane.up.area(ctx).Min.Sub(pane.area(ctx).Min))
		}
	}
	if page := n.outerPage(); page != nil && n.quirks.pagePixels {
		t.scale = pageScale(t.scale, page.area(ctx), page.up.area(ctx), n.window.Placed && n.window.Density == 0)
	}
	if popover := n.nearest(func(a *node) bool { return a.popover }); popover != nil {
		return popover.inPopover(ctx, t, area)
	}
	if n.adrift() {
		return image.Rectangle{}
	}
	return t.apply(area)
}

// outerPage returns the document that n is or lies in, and not a frame within it.
func (n *node) outerPage() *node {
	return n.nearest(func(a *node) bool { return a.isPage() && !a.inPage && a.up != nil })
}

// pageScale returns the scale of a page, which may count in pixels while the view
// that it fills counts in units of the given scale.
func pageScale(scale float64, page, view image.Rectangle, placed bool) float64 {
	if page.Empty() || view.Empty() {
		return scale
	}
	measured := scale * float64(view.Dx()) / float64(page.Dx())
	switch {
	case !placed:
		return measured
	case math.Abs(measured-1) < math.Abs(measured-scale):
		return 1
	default:
		return scale
	}
}

// pointToAsk returns a point in the units that hit tests take.
func (v *visit) pointToAsk(ctx context.Context, p image.Point) image.Point {
	if !v.quirks.textPixels {
		return p
	}
	return p.Mul(max(int(v.transform(ctx).scale), 1))
}

// shrinkInto takes an area that may be in pixels to the units of the area that holds it.
// It tries the likely scale first, since a compositor does not tell it.
func shrinkInto(area, holder image.Rectangle, likely int) image.Rectangle {
	for _, scale := range [...]int{max(likely, 1), 1, 2, 3} {
		if shrunk := (image.Rectangle{area.Min.Div(scale), area.Max.Div(scale)}); middle(shrunk).In(holder) {
			return shrunk
		}
	}
	return area
}

// adrift reports whether n is in a popup of GTK 3 on Wayland, which only guesses where that is.
func (n *node) adrift() bool {
	return !n.window.Placed && n.quirks.press == pressInline && n.up.nearest((*node).floats) != nil
}

// inPopover places an area that lies in the GTK 4 popover n. GTK 4 reports it as
// if the popup's window were at the top left of the widget that opened it.
func (n *node) inPopover(ctx context.Context, t transform, area image.Rectangle) image.Rectangle {
	if n.popupAreas == nil || area.Empty() {
		return image.Rectangle{}
	}
	own := t.apply(n.area(ctx))
	var window image.Rectangle
	slack := maxMisfit
	for _, popup := range n.popupAreas() {
		if d := distance(popup.Sub(popup.Min), own.Sub(own.Min)); d <= slack {
			window, slack = popup, d
		}
	}
	switch {
	case window.Empty():
		return image.Rectangle{}
	case slack == 0:
		return t.apply(area).Add(window.Min.Sub(own.Min))
	default:
		return t.apply(area).Add(window.Min.Sub(t.apply(n.up.area(ctx)).Min))
	}
}

// view returns the part of n's area that its ancestors leave in sight, in the
// toolkit's units. It passes over ancestors that plainly do not clip it.
func (n *node) view(ctx context.Context) image.Rectangle {
	var views []*node
	for a := n; a != nil; a = a.up {
		if a == n || a.up == nil || n.quirks.bisects || a.kind == roleViewport {
			a.expect(askExtents)
			views = append(views, a)
		}
		if a.floats() || n.quirks.pagePixels && a.isPage() && !a.inPage {
			break
		}
	}
	view := n.area(ctx)
	for _, a := range views {
		if area := a.area(ctx); view.Empty() {
			view = area
		} else if area.Overlaps(view) {
			view = view.Intersect(area)
		}
	}
	return view
}
