//go:build linux

package x11

import (
	"context"
	"image"

	"github.com/jezek/xgb/xproto"
)

// An Unmanaged is a window that no window manager knows of, such as a menu or a tooltip.
type Unmanaged struct {
	Bounds image.Rectangle
	Own    bool // it was made by the app that was asked about
}

// An Onlooker sees what a Wayland compositor does not tell of its X server.
type Onlooker struct{ c *conn }

// LookOn connects to a display, and changes nothing there.
func LookOn(ctx context.Context, opts Options) (*Onlooker, error) {
	c, err := connect(ctx, opts)
	if err != nil {
		return nil, err
	}
	return &Onlooker{c}, nil
}

// Close disconnects.
func (o *Onlooker) Close() { o.c.close() }

// Unmanaged returns those that show, from back to front. of is an app's window, or zero.
func (o *Onlooker) Unmanaged(ctx context.Context, of uint32) (found []Unmanaged, err error) {
	layers, err := o.c.layers(ctx)
	for _, l := range layers {
		if l.popup && !l.invisible {
			found = append(found, Unmanaged{l.bounds, of != 0 && o.c.clientOf(l.id) == o.c.clientOf(xproto.Window(of))})
		}
	}
	return found, err
}

// Pointer returns where the pointer last was on one of the server's windows.
func (o *Onlooker) Pointer(ctx context.Context) (image.Point, error) {
	at, err := await(ctx, o.c, xproto.QueryPointer(o.c.x, o.c.root).Reply)
	if err != nil {
		return image.Point{}, err
	}
	return image.Pt(int(at.RootX), int(at.RootY)), nil
}

// Screen returns the extent of the server's screen.
func (o *Onlooker) Screen(ctx context.Context) (image.Rectangle, error) { return o.c.screenBounds(ctx) }

// Bounds returns a window's place on the server's screen, without its frame.
func (o *Onlooker) Bounds(ctx context.Context, window uint32) (image.Rectangle, error) {
	size := xproto.GetGeometry(o.c.x, xproto.Drawable(window))
	at, err := await(ctx, o.c, xproto.TranslateCoordinates(o.c.x, xproto.Window(window), o.c.root, 0, 0).Reply)
	if err != nil {
		return image.Rectangle{}, err
	}
	g, err := await(ctx, o.c, size.Reply)
	if err != nil {
		return image.Rectangle{}, err
	}
	return rectangle(at.DstX, at.DstY, g.Width, g.Height), nil
}
