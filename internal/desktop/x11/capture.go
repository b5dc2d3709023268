//go:build linux

package x11

import (
	"context"
	"image"
	"image/draw"

	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
)

// captureTries is how often a picture is begun while its window keeps changing size.
const captureTries = 4

// Capture implements [desktop.Capturer].
func (d *Display) Capture(ctx context.Context, w desktop.Window) (*image.RGBA, error) {
	for range captureTries {
		cl, err := d.roster.find(ctx, w)
		if err != nil {
			return nil, err
		}
		if why := cl.hidden(); why != "" {
			return nil, desktop.NotActionable.Errorf("the window %s, so it has no pixels. Use bring_to_front to show it", why)
		}
		img, _, err := d.pixels(ctx, cl, cl.id(), cl.Bounds.Sub(cl.outer.Min))
		if err != nil {
			return nil, err
		}
		if img != nil {
			return img, d.drawPopups(ctx, img, cl)
		}
	}
	return nil, desktop.NotActionable.Errorf("the window keeps changing its size. Try again when it is still")
}

// pixels reads a part of owner's window or of a popup, and says whether a popup has an alpha
// channel. It returns no picture if the window changed size meanwhile.
func (d *Display) pixels(ctx context.Context, owner client, w xproto.Window, part image.Rectangle) (img *image.RGBA, alpha bool, err error) {
	s, err := d.surfaces.of(ctx, w)
	if err != nil {
		return nil, false, err
	}
	if err := d.awaitPaint(ctx, s, owner); err != nil {
		return nil, false, err
	}
	foreign, touched := s.unsafe()
	if !touched && len(foreign) > 0 && !s.isBroken() {
		return nil, false, desktop.NotResponding.Errorf("the app has not drawn the hidden part of its window. Try again later")
	}
	if !part.In(image.Rectangle{Max: s.size}) {
		return nil, false, nil
	}
	if w == owner.id() {
		img, err = d.mirror.take(ctx, s, part)
	} else {
		img = image.NewRGBA(image.Rectangle{Max: part.Size()})
		alpha, err = d.reader.read(ctx, img, img.Rect, xproto.Drawable(s.pixmap), s.inPixmap(part.Min))
	}
	if s.isBroken() {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	for _, r := range foreign {
		draw.Draw(img, r.Sub(part.Min), image.Black, image.Point{}, draw.Src)
		d.mirror.painted(img, r.Sub(part.Min))
	}
	return img, alpha, nil
}

// awaitPaint counts an app's time to draw from when it has caught up with its events.
func (d *Display) awaitPaint(ctx context.Context, s *surface, owner client) error {
	if painted, err := s.painted(ctx); painted || err != nil || s.reminded.Load() {
		return err
	}
	if err := d.c.ping(ctx, owner); err != nil {
		return err
	}
	s.expect()
	_, err := s.painted(ctx)
	_, touched := s.unsafe()
	s.reminded.Store(touched)
	return err
}

func (d *Display) drawPopups(ctx context.Context, img *image.RGBA, cl client) error {
	popups, err := d.c.popups(ctx, cl)
	if err != nil {
		return err
	}
	for _, p := range popups {
		s, err := d.surfaces.of(ctx, p.id)
		if err != nil {
			continue // It has just closed.
		}
		inside := p.bounds.Inset(s.border)
		shown := inside.Intersect(cl.Bounds)
		if shown.Empty() {
			continue
		}
		part, alpha, err := d.pixels(ctx, cl, p.id, shown.Sub(inside.Min))
		if err != nil || part == nil {
			continue
		}
		op := draw.Src
		if alpha {
			op = draw.Over
		}
		draw.Draw(img, shown.Sub(cl.Bounds.Min), part, image.Point{}, op)
		d.mirror.painted(img, shown.Sub(cl.Bounds.Min))
	}
	return ctx.Err()
}
