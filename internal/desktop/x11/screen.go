//go:build linux

package x11

import (
	"context"
	"image"

	"github.com/jezek/xgb/xproto"
)

const (
	randrGetMonitors = 42
)

// monitors returns the parts of the screen that are shown, the main one first.
func (c *conn) monitors(ctx context.Context) ([]image.Rectangle, error) {
	var monitors []image.Rectangle
	if c.has(extRandR) {
		const activeOnly = uint32(1)
		reply, _ := await(ctx, c, c.ask(extRandR, randrGetMonitors, c.root, activeOnly).Reply) // An old server has one monitor.
		for r := (reader{data: reply}).from(packetSize); len(r.data) >= 24; {
			m := event(r.take(24))
			r.take(4 * int(m.u16(6)))
			if monitors = append(monitors, m.rectangle(8)); m[4] != 0 {
				monitors[0], monitors[len(monitors)-1] = monitors[len(monitors)-1], monitors[0]
			}
		}
	}
	if len(monitors) > 0 {
		return monitors, nil
	}
	whole, err := c.screenBounds(ctx)
	return []image.Rectangle{whole}, err
}

// visibleArea returns the monitor that shows the most of r.
func (c *conn) visibleArea(ctx context.Context, r image.Rectangle) (image.Rectangle, error) {
	monitors, err := c.monitors(ctx)
	best, most := monitors[0], 0
	for _, m := range monitors {
		if in := m.Intersect(r); in.Dx()*in.Dy() > most {
			best, most = m, in.Dx()*in.Dy()
		}
	}
	return best, err
}

// ScreenSize implements [desktop.Screen]. On X11 a unit is a pixel.
func (d *Display) ScreenSize(ctx context.Context) (image.Point, float64, error) {
	monitors, err := d.c.monitors(ctx)
	return monitors[0].Size(), 1, err
}

// PointerPosition implements [desktop.Screen].
func (d *Display) PointerPosition(ctx context.Context) (image.Point, error) {
	p, err := await(ctx, d.c, xproto.QueryPointer(d.c.x, d.c.root).Reply)
	if err != nil {
		return image.Point{}, err
	}
	return image.Pt(int(p.RootX), int(p.RootY)), nil
}
