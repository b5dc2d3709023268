package desktop

import (
	"context"
	"image"
)

// A ScreenCutter is a [Capturer] that may have to cut a window from the screen.
type ScreenCutter interface {
	// Cut is Capture that also returns the windows that could show in the picture
	// unnoticed, as through a translucent w.
	Cut(ctx context.Context, w Window, how Cutting) (*image.RGBA, []Window, error)
}

// A Cutting lets a cut that takes two frames overlap with other work. Both fields may be nil.
type Cutting struct {
	// CaughtUp is closed once the app has handled its input. The picture is no older than that.
	CaughtUp <-chan struct{}
	// Draft may be called with unchecked pixels, which must be neither changed nor shown.
	Draft func(*image.RGBA)
}

// Await waits for CaughtUp.
func (c Cutting) Await(ctx context.Context) error {
	if c.CaughtUp != nil {
		select {
		case <-c.CaughtUp:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
