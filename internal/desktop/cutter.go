package desktop

import (
	"context"
	"image"
)

// A ScreenCutter is a [Capturer] that may have to cut a window from the screen.
type ScreenCutter interface {
	// Cut is Capture that also returns the windows that could show in the picture
	// unnoticed, as through a translucent w. Before it returns it may call draft with
	// unchecked pixels, which must be neither changed nor shown.
	Cut(ctx context.Context, w Window, draft func(*image.RGBA)) (*image.RGBA, []Window, error)
}
