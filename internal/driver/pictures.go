package driver

import (
	"cmp"
	"context"
	"image"

	"deskhand/internal/desktop"
	"deskhand/internal/picture"
)

// A Pixel is a place in the last whole picture that the client got of a window,
// or in its last zoom.
type Pixel struct {
	X, Y     float64
	FromZoom bool
	// Anchored makes X and Y the window's own units, from the top left of the
	// locator's element or else of the window. See [Anchor].
	Anchored bool
}

func (c *call) capture(ctx context.Context, w desktop.Window) (*image.RGBA, error) {
	return c.cut(ctx, w, desktop.Cutting{})
}

// cut is capture with the options of a [desktop.ScreenCutter].
func (c *call) cut(ctx context.Context, w desktop.Window, how desktop.Cutting) (img *image.RGBA, err error) {
	if c.Pictures == nil {
		return nil, c.lacks("pictures of windows")
	}
	err = within(ctx, w, patienceTree, func(ctx context.Context) (err error) {
		cutter, cuts := c.Pictures.(desktop.ScreenCutter)
		if !cuts {
			img, err = c.Pictures.Capture(ctx, w)
			return err
		}
		var others []desktop.Window
		if img, others, err = cutter.Cut(ctx, w, how); err == nil {
			err = c.admitBleeding(ctx, others)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return img, nil
}

// recycle hands back pixels that are used no more, and were changed only within painted.
func (c *call) recycle(img *image.RGBA, painted image.Rectangle) {
	if r, ok := c.Pictures.(desktop.Recycler); ok && img != nil {
		r.Recycle(img, painted)
	}
}

// admitBleeding refuses a cut from the screen in which a protected window could show.
func (c *call) admitBleeding(ctx context.Context, others []desktop.Window) error {
	for _, other := range others {
		if c.rules.Read(other) != nil || len(c.listable(ctx, []desktop.Window{other})) == 0 {
			return desktop.Protected.Errorf("this desktop cuts pictures from the screen, and a protected window is in use or lies under this one. Use the outline")
		}
	}
	return nil
}

// maxSide returns the limit for a picture of these pixels, as [picture.Fit] takes it.
func (c *call) maxSide(pixels image.Point) int {
	side := *cmp.Or(c.client.MaxImageDimension, &c.rules.MaxImageDimension)
	if c.client.HostLimits != (picture.Limits{}) {
		return c.client.HostLimits.Side(pixels, side)
	}
	return side
}

func (c *call) wholePicture(w desktop.Window) func(*image.RGBA) *picture.Picture {
	return func(img *image.RGBA) *picture.Picture {
		return c.encoder.Of(img, w.Bounds.Size(), c.maxSide(img.Rect.Size()))
	}
}

// startEncoding is [call.startPicture] for the pixels that capture gives.
func (c *call) startEncoding(ctx context.Context, w desktop.Window, capture func(context.Context, desktop.Window) (*image.RGBA, error), encode func(*image.RGBA) *picture.Picture) (finish func(*snapshot) (*picture.Picture, error), abandon func()) {
	var (
		img     *image.RGBA
		pic     *picture.Picture
		err     error
		painted image.Rectangle
	)
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	plain := !c.tracker(w).guarded() // Otherwise it would most likely be encoded twice.
	go func() {
		defer close(done)
		if img, err = capture(ctx, w); err == nil && plain {
			pic = encode(img)
		}
	}()
	finish = func(s *snapshot) (*picture.Picture, error) {
		fields, unplaced := c.placeSecrets(ctx, w, s)
		if <-done; err == nil && unplaced == nil {
			unplaced = c.followSecrets(ctx, w, s, fields)
		}
		if err != nil || unplaced == nil && plain && len(fields) == 0 {
			return pic, err
		}
		if unplaced != nil {
			return nil, unplaced
		}
		for _, field := range fields {
			painted = painted.Union(picture.Blank(img, w.Bounds.Size(), field))
		}
		return encode(img), nil
	}
	return finish, func() { cancel(); <-done; c.recycle(img, painted) }
}

// Zoom returns an enlarged picture of the part of a window between two corners.
func (d *Driver) Zoom(ctx context.Context, client *Client, t Target, from, to Pixel) (w desktop.Window, pic *picture.Picture, err error) {
	err = d.enter(ctx, client, func(ctx context.Context, c *call) (err error) {
		if w, err = c.resolve(ctx, t); err != nil {
			return err
		}
		defer c.tracker(w).hold(ctx, w)()
		if err := c.ping(ctx, w); err != nil {
			return err
		}
		m, err := c.mapping(ctx, w, false)
		if err != nil {
			return err
		}
		low, ok := m.ToWindow(max(0, min(from.X, to.X)), max(0, min(from.Y, to.Y)))
		high, inside := m.ToWindow(min(max(from.X, to.X), float64(m.Size.X))-1, min(max(from.Y, to.Y), float64(m.Size.Y))-1)
		if !ok || !inside || high.X < low.X || high.Y < low.Y {
			return desktop.InvalidArguments.Errorf("the region is empty or outside the %dx%d picture. Give two opposite corners within it", m.Size.X, m.Size.Y)
		}
		region := image.Rectangle{Min: low, Max: high.Add(image.Pt(1, 1))}
		finish, abandon := c.startPicture(ctx, w, func(img *image.RGBA) *picture.Picture { return picture.Zoom(img, w.Bounds.Size(), region) })
		defer abandon()
		s, err := c.recall(ctx, w)
		if err != nil {
			return err
		}
		if pic, err = finish(s); err != nil {
			return err
		}
		client.View.update(w.ID, func(v *viewed) { v.zoom = pic.Mapping })
		return nil
	})
	return w, pic, err
}

// mapping returns what the client's pixels of w refer to.
func (c *call) mapping(ctx context.Context, w desktop.Window, zoom bool) (picture.Mapping, error) {
	seen := c.client.View.of(w.ID)
	m := seen.picture
	if zoom {
		m = seen.zoom
	}
	switch size := w.Bounds.Size(); {
	case m.Window == size && size != image.Point{}:
		return m, nil
	case m != picture.Mapping{}:
		return m, desktop.StaleElement.Errorf("window %d was resized after its last picture. Call get_window_state for a new one", w.ID)
	case zoom:
		return m, desktop.InvalidArguments.Errorf("from_zoom is set, but window %d has not been zoomed. Call zoom first", w.ID)
	default:
		pixels := size
		if img, err := c.capture(ctx, w); err == nil { // Only a picture tells the display's scale.
			pixels = img.Rect.Size()
			c.recycle(img, image.Rectangle{})
		}
		return picture.Whole(size, picture.Fit(pixels, c.maxSide(pixels))), nil
	}
}

// point returns the point of w under a pixel.
func (c *call) point(ctx context.Context, w desktop.Window, p Pixel) (image.Point, error) {
	m, err := c.mapping(ctx, w, p.FromZoom)
	if err != nil {
		return image.Point{}, err
	}
	at, ok := m.ToWindow(p.X, p.Y)
	if !ok {
		return at, desktop.InvalidArguments.Errorf("(%g, %g) is outside the window's %dx%d picture. Give a point within it", p.X, p.Y, m.Size.X, m.Size.Y)
	}
	return at, nil
}

// wholeOf maps w to its pixels at native size.
func wholeOf(w desktop.Window, img *image.RGBA) picture.Mapping {
	return picture.Whole(w.Bounds.Size(), img.Rect.Size())
}
