package desktop

import "context"

// A ScreenCutter is a [Capturer] that may have to cut a window from the screen.
type ScreenCutter interface {
	// Bleeding returns the windows that could show in w's picture in places that
	// the back end cannot know: through w if it is translucent, or by a menu.
	Bleeding(ctx context.Context, w Window) ([]Window, error)
}
