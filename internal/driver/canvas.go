package driver

import (
	"context"
	"image"
	"slices"
	"sync"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
)

// maxCanvases is how many of a window's canvases are watched.
const maxCanvases = 4

// A pixelWatch follows the pixels of the parts of a window that have no tree.
type pixelWatch struct {
	parts []image.Rectangle
	was   fingerprint // zero if there was no picture
	at    moment
}

// A fingerprint stands for the pixels of some parts of a picture.
type fingerprint struct {
	size image.Point
	hash uint64
}

// watchPixels is called just before raw input is sent. Elsewhere than in a canvas
// or a window without a tree, pixels prove nothing: hovering changes them.
func (a *act) watchPixels(ctx context.Context) {
	if a.pixels != nil || a.Element != nil && a.Element.Role != desktop.Canvas {
		return
	}
	a.pixels = &pixelWatch{parts: a.canvases(ctx), at: a.events.now()}
	if len(a.pixels.parts) > 0 {
		a.pixels.was = a.fingerprint(ctx)
	}
}

func (s *snapshot) hasCanvas() bool {
	return slices.ContainsFunc(s.lines, func(l outline.Line) bool { return l.Role == desktop.Canvas })
}

// canvases returns the areas of the window of which the tree tells nothing.
func (a *act) canvases(ctx context.Context) []image.Rectangle {
	if len(a.before.lines) == 0 {
		return []image.Rectangle{a.Window.Area()}
	}
	var wg sync.WaitGroup
	areas := make([]image.Rectangle, 0, maxCanvases)
	for _, l := range a.before.lines {
		if l.Role != desktop.Canvas || len(areas) == maxCanvases {
			continue
		}
		areas = append(areas, image.Rectangle{})
		area := &areas[len(areas)-1]
		wg.Go(func() {
			if e, err := a.inspect(ctx, a.Window, l.Ref); err == nil {
				*area = e.Bounds
			}
		})
	}
	wg.Wait()
	return areas
}

func (a *act) fingerprint(ctx context.Context) fingerprint {
	img, err := a.capture(ctx, a.Window)
	if err != nil {
		return fingerprint{} // Without it, no change is claimed.
	}
	defer a.recycle(img, image.Rectangle{})
	var areas []image.Rectangle
	for _, part := range a.pixels.parts {
		areas = append(areas, wholeOf(a.Window, img).RectToPicture(part))
	}
	return fingerprint{img.Rect.Size(), desktop.PixelSum(img, areas...)}
}

func (a *act) pixelsChanged(ctx context.Context) bool {
	p, now := a.pixels, a.events.now()
	if p == nil || p.was == (fingerprint{}) || a.seesChanges() && now[desktop.Repainted] == p.at[desktop.Repainted] {
		return false
	}
	p.at = now
	if is := a.fingerprint(ctx); is.size != p.was.size || is.hash == p.was.hash {
		return false
	}
	a.changed()
	a.note("seen in the picture only")
	return true
}
