//go:build linux

package x11

import (
	"context"
	"image"
	"slices"

	"github.com/jezek/xgb/shape"
	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
)

// maxCovers bounds the windows that one point is reached through.
const maxCovers = 256

// A reach clears the way for a pointer to one window. It lives for one step, in
// which no other client can move a window.
type reach struct {
	h      *hands
	cl     client
	frame  xproto.Window
	origin image.Point // of the window's picture on the screen, as it is now
	screen image.Rectangle
	popups []popup
	listed bool // whether popups has been read
}

func (h *hands) newReach(ctx context.Context, cl client) (*reach, error) {
	c := h.c
	corner := xproto.TranslateCoordinates(c.x, cl.id(), c.root, 0, 0)
	lineage, err := c.lineage(ctx, cl.id())
	if err != nil {
		return nil, err
	}
	at, err := await(ctx, c, corner.Reply)
	if err != nil {
		return nil, err
	}
	r := &reach{h: h, cl: cl, frame: lineage[len(lineage)-1]}
	r.origin = image.Pt(int(at.DstX), int(at.DstY)).Add(cl.Bounds.Min.Sub(cl.outer.Min))
	r.screen, err = c.visibleArea(ctx, cl.Bounds)
	return r, err
}

// open returns the place on the screen at which a pointer is on the window's point
// p, and the window that is hit there: this one or a menu of it. Each window in
// the way gets a hole of one pixel.
func (r *reach) open(ctx context.Context, p image.Point) (image.Point, xproto.Window, error) {
	c := r.h.c
	inside := p.In(r.cl.Area())
	if inside {
		if err := r.bringOnScreen(ctx, p); err != nil {
			return p, 0, err
		}
	}
	at := p.Add(r.origin)
	for range maxCovers {
		top, err := await(ctx, c, xproto.TranslateCoordinates(c.x, c.root, c.root, int16(at.X), int16(at.Y)).Reply)
		if err != nil {
			return at, 0, err
		}
		if top.Child == r.frame && inside {
			return at, r.cl.id(), nil
		}
		if top.Child == 0 || top.Child == r.frame {
			break
		}
		if menu, err := r.isMenu(ctx, top.Child); menu || err != nil {
			return at, top.Child, err
		}
		if err := r.punch(ctx, top.Child, at); err != nil {
			return at, 0, err
		}
	}
	return at, 0, desktop.NotActionable.Errorf("the window takes no pointer input at (%d, %d). Read it again and choose another point", p.X, p.Y)
}

func (r *reach) isMenu(ctx context.Context, w xproto.Window) (bool, error) {
	c := r.h.c
	if c.clientOf(w) != c.clientOf(r.cl.id()) {
		return false, nil
	}
	if !r.listed {
		var err error
		if r.popups, err = c.popups(ctx, r.cl); err != nil {
			return false, err
		}
		r.listed = true
	}
	return slices.ContainsFunc(r.popups, func(p popup) bool { return p.id == w && !p.passive }), nil
}

func (r *reach) punch(ctx context.Context, w xproto.Window, at image.Point) error {
	h, c := r.h, r.h.c
	geometry := xproto.GetGeometry(c.x, xproto.Drawable(w))
	shaped, err := await(ctx, c, shape.GetRectangles(c.x, w, shape.SkInput).Reply)
	if err != nil {
		return err
	}
	g, err := geometry.Reply()
	if err != nil {
		return explain(err)
	}
	border := int(g.BorderWidth)
	next := hole{Window: w, At: at.Sub(image.Pt(int(g.X)+border, int(g.Y)+border))}
	if i := slices.IndexFunc(h.journal.Holes, func(old hole) bool { return old.Window == w }); i >= 0 {
		next.Plain = h.journal.Holes[i].Plain
	} else if list := shaped.Rectangles; len(list) == 1 {
		next.Plain = rectangle(0, 0, g.Width, g.Height).In(rectangle(list[0].X, list[0].Y, list[0].Width, list[0].Height))
	}
	h.journal.Holes = append(h.journal.Holes, next)
	h.note()
	next.apply(c, shape.SoSubtract)
	return nil
}

// bringOnScreen moves the frame until the end of the step if p lies off the
// screen, where no pointer can go. The app is not told.
func (r *reach) bringOnScreen(ctx context.Context, p image.Point) error {
	h, c := r.h, r.h.c
	at := p.Add(r.origin)
	by := nearest(at, r.screen).Sub(at)
	if by == (image.Point{}) {
		return nil
	}
	if visible, err := c.visibleArea(ctx, image.Rectangle{at, at.Add(image.Pt(1, 1))}); err != nil || at.In(visible) {
		return err // It is on another monitor.
	}
	attributes := xproto.GetWindowAttributes(c.x, r.frame)
	g, err := await(ctx, c, xproto.GetGeometry(c.x, xproto.Drawable(r.frame)).Reply)
	if err != nil {
		return err
	}
	a, err := attributes.Reply()
	if err != nil {
		return explain(err)
	}
	corner := image.Pt(int(g.X), int(g.Y))
	if h.journal.Shift == nil {
		h.journal.Shift = &shift{r.frame, corner, a.OverrideRedirect}
		h.note()
	}
	h.journal.Shift.moveTo(c, corner.Add(by))
	r.origin = r.origin.Add(by)
	return nil
}

// nearest returns the point of a rectangle that is closest to p.
func nearest(p image.Point, r image.Rectangle) image.Point {
	return image.Pt(min(max(p.X, r.Min.X), r.Max.X-1), min(max(p.Y, r.Min.Y), r.Max.Y-1))
}
