//go:build linux

package x11

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"slices"
	"sync"

	"github.com/jezek/xgb/shape"
	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
)

// maxSprite is the longest side of a sprite, which keeps a row within one request.
const maxSprite = 2048

// A sprite is a window that shows a picture and takes no input.
type sprite struct {
	window xproto.Window
	shown  *image.RGBA
}

type sprites struct {
	mu       sync.Mutex
	all      map[string]*sprite
	colormap xproto.Colormap
}

// ShowSprite implements [desktop.Overlay].
func (d *Display) ShowSprite(ctx context.Context, name string, img *image.RGBA, at image.Point) error {
	size := img.Rect.Size()
	if img.Rect.Empty() || max(size.X, size.Y) > maxSprite {
		return desktop.InvalidArguments.Errorf("a sprite must be 1 to %d pixels on each side", maxSprite)
	}
	c := d.c
	d.sprites.mu.Lock()
	defer d.sprites.mu.Unlock()
	s := d.sprites.all[name]
	if s == nil || s.shown.Rect != img.Rect || !bytes.Equal(s.shown.Pix, img.Pix) {
		blends, err := c.composited(ctx)
		if err != nil {
			return err
		}
		if s != nil {
			defer c.flush()
			defer xproto.DestroyWindow(c.x, s.window)
		}
		s = &sprite{d.newSprite(img, blends), &image.RGBA{Pix: slices.Clone(img.Pix), Stride: img.Stride, Rect: img.Rect}}
		d.sprites.all[name] = s
	}
	c.placeOnTop(s.window, at)
	xproto.MapWindow(c.x, s.window)
	return c.sync(ctx)
}

func (c *conn) composited(ctx context.Context) (bool, error) {
	name, err := c.atom(ctx, fmt.Sprintf("_NET_WM_CM_S%d", c.screen))
	if err != nil {
		return false, err
	}
	owner, err := await(ctx, c, xproto.GetSelectionOwner(c.x, name).Reply)
	return err == nil && owner.Owner != 0, err
}

// newSprite makes an unmapped window whose background is img, so that the server
// redraws it alone. Where no compositor blends it, a pixel is shown or is not.
func (d *Display) newSprite(img *image.RGBA, blends bool) xproto.Window {
	c, screen := d.c, d.c.setup.Roots[d.c.screen]
	depth, visual, colormap := screen.RootDepth, screen.RootVisual, screen.DefaultColormap
	deep := slices.IndexFunc(screen.AllowedDepths, func(d xproto.DepthInfo) bool { return d.Depth == 32 && len(d.Visuals) > 0 })
	if deep >= 0 {
		depth, visual = 32, screen.AllowedDepths[deep].Visuals[0].VisualId
		if d.sprites.colormap == 0 {
			d.sprites.colormap = xproto.Colormap(c.newID())
			xproto.CreateColormap(c.x, xproto.ColormapAllocNone, d.sprites.colormap, c.root, visual)
		}
		colormap = d.sprites.colormap
	}
	width, height := uint16(img.Rect.Dx()), uint16(img.Rect.Dy())
	w, pixmap, gc := xproto.Window(c.newID()), xproto.Pixmap(c.newID()), xproto.Gcontext(c.newID())
	xproto.CreatePixmap(c.x, depth, pixmap, xproto.Drawable(c.root), width, height)
	xproto.CreateGC(c.x, gc, xproto.Drawable(pixmap), 0, nil)
	least := byte(0x80)
	if blends && deep >= 0 {
		least = 1
	}
	var outline []xproto.Rectangle
	row := make([]byte, 4*width)
	for y := range int16(height) {
		swapRedAndBlue(row, img.Pix[int(y)*img.Stride:], 0)
		xproto.PutImage(c.x, xproto.ImageFormatZPixmap, xproto.Drawable(pixmap), gc, width, 1, 0, y, 0, depth, row)
		outline = appendRuns(outline, row, y, least)
	}
	xproto.CreateWindow(c.x, depth, w, c.root, 0, 0, width, height, 0, xproto.WindowClassInputOutput, visual,
		xproto.CwBackPixmap|xproto.CwBorderPixel|xproto.CwOverrideRedirect|xproto.CwColormap,
		[]uint32{uint32(pixmap), 0, 1, uint32(colormap)})
	xproto.FreeGC(c.x, gc)
	xproto.FreePixmap(c.x, pixmap)
	for _, kind := range []shape.Kind{shape.SkInput, shape.SkBounding} {
		shape.Rectangles(c.x, shape.SoSet, kind, xproto.ClipOrderingUnsorted, w, 0, 0, nil)
	}
	for part := range slices.Chunk(outline, 4096) {
		shape.Rectangles(c.x, shape.SoUnion, shape.SkBounding, xproto.ClipOrderingUnsorted, w, 0, 0, part)
	}
	return w
}

// appendRuns adds the stretches of a row whose alpha is at least the given one.
func appendRuns(runs []xproto.Rectangle, row []byte, y int16, least byte) []xproto.Rectangle {
	for x := range int16(len(row) / 4) {
		switch {
		case row[4*int(x)+3] < least:
		case x > 0 && row[4*int(x)-1] >= least:
			runs[len(runs)-1].Width++
		default:
			runs = append(runs, xproto.Rectangle{X: x, Y: y, Width: 1, Height: 1})
		}
	}
	return runs
}

// HideSprite implements [desktop.Overlay].
func (d *Display) HideSprite(ctx context.Context, name string) error {
	d.sprites.mu.Lock()
	defer d.sprites.mu.Unlock()
	if s := d.sprites.all[name]; s != nil {
		delete(d.sprites.all, name)
		xproto.DestroyWindow(d.c.x, s.window)
	}
	return d.c.sync(ctx)
}

func (c *conn) placeOnTop(w xproto.Window, at image.Point) {
	xproto.ConfigureWindow(c.x, w, xproto.ConfigWindowX|xproto.ConfigWindowY|xproto.ConfigWindowStackMode,
		[]uint32{uint32(at.X), uint32(at.Y), xproto.StackModeAbove})
}
