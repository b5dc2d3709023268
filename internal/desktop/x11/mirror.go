//go:build linux

package x11

import (
	"context"
	"image"
	"sync"

	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/xfixes"
	"github.com/jezek/xgb/xproto"
)

// A mirror keeps the last picture that was handed back. The next one of that window
// costs only what the server says has been drawn since, as a compositor's does.
type mirror struct {
	c      *conn
	reader *pixelReader

	mu     sync.Mutex
	of     *surface
	part   image.Rectangle // of the window
	latest *image.RGBA     // what the last call of take returned
	back   bool            // latest has been handed back
	marred image.Rectangle // where latest has been painted on
	drawn  xfixes.Region   // receives the server's record
}

// take returns a part of a window as it is now.
func (m *mirror) take(ctx context.Context, s *surface, part image.Rectangle) (*image.RGBA, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	img, whole := m.latest, image.Rectangle{Max: part.Size()}
	usable := m.back && img.Rect == whole
	m.latest, m.back = nil, false
	if !usable {
		img = image.NewRGBA(whole)
	}
	// The record starts anew before the pixels are read, so no drawing falls between the two.
	areas, known := m.changes(ctx, s)
	if areas = append(areas, m.marred.Add(part.Min)); !known || !usable || m.of != s || m.part != part {
		areas = []image.Rectangle{part}
	}
	for _, area := range areas {
		if area = area.Intersect(part).Sub(part.Min); area.Empty() {
			continue
		}
		if _, err := m.reader.read(ctx, img, area, xproto.Drawable(s.pixmap), s.inPixmap(part.Min)); err != nil {
			return nil, err
		}
	}
	m.of, m.part, m.latest, m.marred = s, part, img, image.Rectangle{}
	return img, nil
}

// changes returns a few areas that cover what was drawn on s since the last call for it.
func (m *mirror) changes(ctx context.Context, s *surface) (areas []image.Rectangle, known bool) {
	const worthARequest = 48 // rows between two areas
	c := m.c
	if !c.has(extFixes) {
		return nil, false
	}
	if m.drawn == 0 {
		m.drawn = xfixes.Region(c.newID())
		xfixes.CreateRegion(c.x, m.drawn, nil)
	}
	moved := damage.SubtractChecked(c.x, s.changes, 0, m.drawn)
	reply, err := await(ctx, c, xfixes.FetchRegion(c.x, m.drawn).Reply)
	if err != nil || moved.Check() != nil {
		return nil, false
	}
	for _, r := range reply.Rectangles { // They come from top to bottom.
		area, last := rectangle(r.X, r.Y, r.Width, r.Height), len(areas)-1
		if last >= 0 && area.Min.Y < areas[last].Max.Y+worthARequest {
			areas[last] = areas[last].Union(area)
		} else {
			areas = append(areas, area)
		}
	}
	return areas, true
}

// painted notes that an area of img no longer shows the window.
func (m *mirror) painted(img *image.RGBA, area image.Rectangle) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if img == m.latest {
		m.marred = m.marred.Union(area)
	}
}

// forget frees the picture of a window that is no longer redirected.
func (m *mirror) forget(s *surface) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.of == s {
		m.of, m.latest, m.back = nil, nil, false
	}
}

// Recycle implements [desktop.Recycler].
func (d *Display) Recycle(img *image.RGBA, painted image.Rectangle) {
	m := d.mirror
	m.mu.Lock()
	defer m.mu.Unlock()
	if img == m.latest {
		m.back, m.marred = true, m.marred.Union(painted)
	}
}
