package desktop

import (
	"context"
	"image"
)

// A Mode says how input is delivered.
type Mode uint8

// The delivery modes.
const (
	// Background input leaves the person's focus, pointer, stacking and keyboard
	// as they were, and reaches a covered window.
	Background Mode = iota
	// Foreground input goes to a window that the driver has made active.
	Foreground
)

func (m Mode) String() string {
	if m == Foreground {
		return "foreground"
	}
	return "background"
}

// An Inputter opens a route for raw input. The driver holds one at a time.
type Inputter interface {
	// OpenInput prepares input to w and sends nothing yet.
	OpenInput(ctx context.Context, w Window, mode Mode) (Input, error)
}

// An Input sends events to one window and its open menus, or to nothing.
//
// Where background events are known to be ignored or to disturb the person, a
// method sends nothing and returns [BackgroundUnavailable]. In the foreground it
// sends nothing more once the window has lost the focus, and returns
// [Interrupted]. It stops within 50 ms when its context ends.
type Input interface {
	// Focus makes the window believe that it has the keyboard, so that its tree
	// says which widget will get keys. It comes before Key and Text.
	Focus(ctx context.Context) error
	// Pointer sends the events in order. A button may stay down between calls.
	Pointer(ctx context.Context, events []PointerEvent) error
	// Key presses and releases one chord, whatever the person is holding.
	Key(ctx context.Context, c Chord) error
	// Text types exactly these characters, whatever the layout and locks, and
	// returns how many runes were sent. It is given no control characters.
	Text(ctx context.Context, text string) (int, error)
	// Close releases whatever is held and puts the person's pointer back. Menus
	// that the input opened stay open.
	Close() error
}

// A MouseButton is a button of the pointer.
type MouseButton uint8

// The mouse buttons.
const (
	LeftButton MouseButton = iota
	MiddleButton
	RightButton
)

// A PointerKind says what a [PointerEvent] does.
type PointerKind uint8

// The kinds of pointer event.
const (
	Move PointerKind = iota
	Down
	Up
	Wheel
)

// A PointerEvent is one step of a click, drag or scroll.
type PointerEvent struct {
	Kind   PointerKind
	At     image.Point
	Button MouseButton
	Mods   Modifier
	// Count is 1 on the Down and Up of a first click, 2 on those of the second
	// click of a double click, and so on. The app must not take a click with
	// Count 1 as the continuation of an earlier one.
	Count int
	// Notches is how far a Wheel event turns: right and down are positive.
	Notches image.Point
	// Slack is the area around At that would do as well, such as the clicked
	// element's bounds. It may be empty.
	Slack image.Rectangle
}
