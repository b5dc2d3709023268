package desktop

import "image"

// A WindowID names a top-level window. It is not zero, and is below 2^53 so that
// it survives JSON.
type WindowID uint64

// A WindowKind says what a window is for.
type WindowKind uint8

// The kinds of window.
const (
	NormalWindow WindowKind = iota
	DialogWindow
	ShellWindow // a panel, dock, launcher, notification, splash screen or the desktop itself
)

// A Window is a top-level window at one moment.
type Window struct {
	ID    WindowID
	PID   int    // 0 if unknown
	App   string // a short name for people, such as "mousepad" or "Safari"
	AppID string // the WM_CLASS class, Wayland app id, bundle id or program file name
	Title string
	Kind  WindowKind
	Owner WindowID // the window that this dialog belongs to
	Modal bool     // Owner takes no input while this window is open

	// Bounds is the area that a picture of the window shows. Min is its place on
	// the screen if Placed, and otherwise zero.
	Bounds image.Rectangle
	Placed bool
	// Surface is what the app draws on, shadow included, in the window's own
	// coordinates. Only some Wayland compositors tell it.
	Surface image.Rectangle
	// Density is how many of its own pixels an X11 app counts to a unit of a Wayland screen. Zero means 1.
	Density float64

	Active     bool // it has the person's keyboard focus
	Minimized  bool
	OtherSpace bool // it is on another workspace
}

// OnScreen reports whether the window is shown, covered or not.
func (w Window) OnScreen() bool { return !w.Minimized && !w.OtherSpace }

// Area returns the window's extent in its own coordinates.
func (w Window) Area() image.Rectangle { return image.Rectangle{Max: w.Bounds.Size()} }
