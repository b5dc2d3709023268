// Package desktop is the vocabulary between the driver and the back ends:
// windows, elements, input events, refusals, and one small interface for each
// ability that a desktop may have.
//
// A back end holds primitives only. Policy, route choice, settling and wording
// live above it, once for every OS. Every method is safe for concurrent use and
// returns promptly once its context ends, even if the other process is frozen.
//
// Geometry is in the back end's own units (pixels on X11 and Windows, points on
// macOS and Wayland) and relative to the top left of the window's picture, so
// nothing needs global coordinates.
package desktop

import (
	"context"
	"errors"
	"image"
	"io"
	"slices"
)

// A Backend is the set of abilities of one desktop. Windows is always present.
// Any other field is empty where the desktop lacks the ability, and the driver
// then refuses with [Unsupported].
type Backend struct {
	Name string // such as "x11" or "windows"

	Windows   WindowLister
	Activator Activator
	Pictures  Capturer
	Trees     TreeReader
	Actor     Actor
	Input     Inputter
	Session   Session
	Screen    Screen
	Clipboard Clipboard
	Shortcuts Shortcuts
	Overlay   Overlay
	Apps      Launcher
	Processes Processes

	// A desktop may have several channels to an app, such as the display server
	// and the accessibility bus. Pingers are asked in order, input channel first.
	Watchers []Watcher
	Pingers  []Pinger
	Checkers []Checker
	Closers  []io.Closer

	// PartialEvents says that Watchers miss changes, so that their silence proves nothing.
	PartialEvents bool

	// Lost is closed when the connection to the desktop has ended for good. The
	// driver then closes the back end and opens a new one. It may be nil.
	Lost <-chan struct{}
}

// Close undoes whatever the back end changed on the desktop and disconnects.
func (b *Backend) Close() error {
	var errs []error
	for _, c := range slices.Backward(b.Closers) {
		errs = append(errs, c.Close())
	}
	return errors.Join(errs...)
}

// A WindowLister knows the top-level windows. It asks no app, so a frozen app
// does not hold it up.
type WindowLister interface {
	// Windows lists the top-level windows from front to back, minimized ones
	// included. Menus, lists and tooltips count as part of their owner.
	Windows(ctx context.Context) ([]Window, error)
}

// An Activator moves the person's focus.
type Activator interface {
	// Activate raises and focuses w, restoring it if it is minimized. It returns
	// once w is the active window, and [NotActionable] if the desktop declines.
	Activate(ctx context.Context, w Window) error
}

// A Capturer takes pictures.
type Capturer interface {
	// Capture returns w's own pixels at native resolution, with its open menus
	// drawn over them and never a pixel of another window. The picture spans
	// exactly w.Bounds and starts at (0,0); alpha is undefined. A window without
	// pixels is [NotActionable], with the reason.
	Capture(ctx context.Context, w Window) (*image.RGBA, error)
}

// A Recycler is a [Capturer] that makes its next picture sooner if it gets the last one back.
type Recycler interface {
	// Recycle takes a picture that the caller uses no more, and has changed only within painted.
	Recycle(img *image.RGBA, painted image.Rectangle)
}

// An Event says what kind of thing changed. It carries no content: the driver
// reads again.
type Event uint8

// The kinds of [Event].
const (
	TreeChanged    Event = iota // an element of the window, or of its menus, may have changed
	Repainted                   // the window's pixels may have changed
	WindowsChanged              // a window came, went, moved, was retitled or became active
)

// A Watcher reports changes. notify never blocks and may be called from any
// goroutine, more often than things change. Nothing is reported, and no CPU is
// used, once every watch is stopped.
type Watcher interface {
	// Watch reports [TreeChanged] and [Repainted] for w from the moment it
	// returns. For the zero Window it reports [WindowsChanged] instead.
	Watch(ctx context.Context, w Window, notify func(Event)) (stop func(), err error)
}

// An AreaWatcher is a [Watcher] that knows where a window was drawn on.
type AreaWatcher interface {
	// WatchAreas is Watch for one window, but gives drawn the area of each [Repainted] whose
	// area is known, in place of notify.
	WatchAreas(ctx context.Context, w Window, notify func(Event), drawn func(image.Rectangle)) (stop func(), err error)
}

// A Pinger makes a round trip through an app's event loop.
type Pinger interface {
	// Ping returns once w's app has handled what was sent to it earlier on this
	// channel, and the events that it raised until then have been reported. It
	// returns nil at once if the app is not on this channel, and ctx's error if
	// the app does not answer.
	Ping(ctx context.Context, w Window) error
}

// A Check is one line of `deskhand doctor`.
type Check struct {
	Ability string `json:"ability"` // such as "accessibility" or "screen_recording"
	OK      bool   `json:"ok"`
	Detail  string `json:"detail,omitempty"`
	Fix     string `json:"fix,omitempty"` // what the person can do, when not OK
}

// The abilities that every back end reports on, beside any of its own.
const (
	AbilityAccessibility   = "accessibility"
	AbilityScreenRecording = "screen_recording"
	AbilityInput           = "input"
	AbilityBackgroundInput = "background_input"
)

// A Checker says what works here.
type Checker interface {
	// Checks reports on abilities and tells nothing of what is on screen. With
	// prompt it also asks the OS to show its consent dialog or settings pane for
	// a missing grant.
	Checks(ctx context.Context, prompt bool) []Check
}
