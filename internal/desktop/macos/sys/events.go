//go:build darwin || linux

package sys

import (
	"sync"
	"time"
	"unicode/utf16"

	"deskhand/internal/desktop"
)

// An EventType is a CGEventType.
type EventType uint32

// The event types.
const (
	LeftDown     EventType = 1
	LeftUp       EventType = 2
	RightDown    EventType = 3
	RightUp      EventType = 4
	Moved        EventType = 5
	LeftDragged  EventType = 6
	RightDragged EventType = 7
	KeyDown      EventType = 10
	KeyUp        EventType = 11
	Wheel        EventType = 22
	OtherDown    EventType = 25
	OtherUp      EventType = 26
	OtherDragged EventType = 27

	tapTimedOut  EventType = 0xFFFFFFFE
	tapTurnedOff EventType = 0xFFFFFFFF
	anyInput     EventType = 0xFFFFFFFF
)

// Flags are CGEventFlags.
type Flags uint64

// The modifier flags.
const (
	FlagShift   Flags = 0x20000
	FlagControl Flags = 0x40000
	FlagOption  Flags = 0x80000
	FlagCommand Flags = 0x100000
	FlagKeypad  Flags = 0x200000
	FlagFn      Flags = 0x800000
)

// Values of CGEventField, and of other enumerations of CGEventTypes.h.
const (
	fieldEventNumber        = 0
	fieldClickState         = 1
	fieldDeltaX             = 4
	fieldDeltaY             = 5
	fieldAutorepeat         = 8
	fieldKeycode            = 9
	fieldTargetPID          = 40
	fieldWindow             = 51 // private: the window that AppKit hands the event to
	fieldWindowUnderPointer = 91
	fieldWindowThatHandles  = 92

	statePrivate   = -1
	stateHIDSystem = 1
	unitLine       = 1
	hidTap         = 0
	sessionTap     = 1
	headInsert     = 0
	listenOnly     = 1
)

type eventAPI struct {
	CGEventSourceCreate                            func(state int32) ref
	CGEventSourceSetLocalEventsSuppressionInterval func(source ref, seconds float64)
	CGEventSourceCounterForEventType               func(state int32, kind EventType) uint32
	CGEventSourceSecondsSinceLastEventType         func(state int32, kind EventType) float64

	CGEventCreate                  func(source ref) ref
	CGEventCreateMouseEvent        func(source ref, kind EventType, at Point, button uint32) ref
	CGEventCreateKeyboardEvent     func(source ref, code uint16, down bool) ref
	CGEventCreateScrollWheelEvent2 func(source ref, unit, wheels uint32, wheel1, wheel2, wheel3 int32) ref

	CGEventGetLocation              func(event ref) Point
	CGEventSetLocation              func(event ref, at Point)
	CGEventGetFlags                 func(event ref) Flags
	CGEventSetFlags                 func(event ref, flags Flags)
	CGEventGetIntegerValueField     func(event ref, field uint32) int64
	CGEventSetIntegerValueField     func(event ref, field uint32, value int64)
	CGEventKeyboardSetUnicodeString func(event ref, length uint, text []uint16)

	CGEventPost      func(tap uint32, event ref)
	CGEventPostToPid func(pid int32, event ref)
}

// aimAPI is private to Apple. Without it a posted click has no place in a window.
type aimAPI struct {
	CGEventSetWindowLocation func(event ref, at Point)
}

type tapAPI struct {
	CGEventTapCreate func(tap, place, options uint32, mask uint64, callback, userInfo uintptr) ref
	CGEventTapEnable func(port ref, enable bool)
}

// An Event is one key or pointer event.
type Event struct {
	Type  EventType
	Flags Flags

	Code uint16 // the virtual key code
	Text string // what the key types, in place of what the layout says

	At       Point
	Button   uint32 // 0 is left, 1 right and 2 middle
	Clicks   int
	By       Point // how far the pointer came since its last event
	Up, Left int32 // lines to scroll

	// With PID the event goes to that process alone, and a pointer event to the
	// point Inside of its Window. Without, it acts as if it came from a device.
	PID    int
	Window uint32
	Inside Point
}

// CanPost returns the reason why no event can be posted, or nil.
func (l *Lib) CanPost() error {
	_, err := l.events()
	return err
}

// CanAim returns the reason why no pointer event can be aimed at a window, or nil.
func (l *Lib) CanAim() error {
	_, err := l.aim()
	return err
}

// A poster is what the events have in common.
type poster struct {
	sync.Mutex
	// The source is private, which keeps the keys that the person holds out of our
	// events. It alone knows what we hold, so it must last from press to release.
	source ref
	closed bool
	click  int64 // the number that a press shares with its drags and its release
}

func (l *Lib) closePoster() {
	p := &l.poster
	p.Lock()
	defer p.Unlock()
	l.release(p.source)
	p.source, p.closed = 0, true
}

// number returns a pointer event's number. From macOS 27, AppKit drops a click
// whose number does not follow those of the person's own.
func (p *poster) number(api *eventAPI, kind EventType) int64 {
	if kind == LeftDown || kind == RightDown || kind == OtherDown {
		var presses int64
		for _, kind := range []EventType{LeftDown, RightDown, OtherDown} {
			presses += int64(api.CGEventSourceCounterForEventType(stateHIDSystem, kind))
		}
		p.click = max(p.click, presses) + 1
	}
	return p.click
}

// Post sends an event. macOS does not say whether it arrived.
func (l *Lib) Post(e Event) error {
	api, err := l.events()
	if err != nil {
		return err
	}
	p := &l.poster
	p.Lock()
	defer p.Unlock()
	s := l.begin()
	defer s.end()
	if p.source == 0 && !p.closed {
		if p.source = api.CGEventSourceCreate(statePrivate); p.source != 0 {
			api.CGEventSourceSetLocalEventsSuppressionInterval(p.source, 0)
		}
	}
	event := s.own(l.createEvent(api, p.source, e))
	if event == 0 {
		return errNoSession()
	}
	api.CGEventSetFlags(event, e.Flags)
	switch e.Type {
	case KeyDown, KeyUp:
		if units := utf16.Encode([]rune(e.Text)); len(units) > 0 {
			api.CGEventKeyboardSetUnicodeString(event, uint(len(units)), units)
		}
	case Wheel:
		api.CGEventSetLocation(event, e.At)
	default:
		api.CGEventSetIntegerValueField(event, fieldClickState, int64(e.Clicks))
		api.CGEventSetIntegerValueField(event, fieldEventNumber, p.number(api, e.Type))
		// Without these, a drag counts as a button that is held still.
		api.CGEventSetIntegerValueField(event, fieldDeltaX, int64(e.By.X))
		api.CGEventSetIntegerValueField(event, fieldDeltaY, int64(e.By.Y))
	}
	if e.PID == 0 {
		api.CGEventPost(hidTap, event)
		return nil
	}
	if e.Window != 0 {
		aim, err := l.aim()
		if err != nil {
			return err
		}
		api.CGEventSetIntegerValueField(event, fieldTargetPID, int64(e.PID))
		for _, field := range []uint32{fieldWindow, fieldWindowUnderPointer, fieldWindowThatHandles} {
			api.CGEventSetIntegerValueField(event, field, int64(e.Window))
		}
		aim.CGEventSetWindowLocation(event, e.Inside)
	}
	api.CGEventPostToPid(int32(e.PID), event)
	return nil
}

func (l *Lib) createEvent(api *eventAPI, source ref, e Event) ref {
	switch e.Type {
	case KeyDown, KeyUp: // For a modifier's code this makes a flags-changed event.
		var event ref
		// It looks the layout up in HIToolbox.
		l.onMain(func(*scope) { event = api.CGEventCreateKeyboardEvent(source, e.Code, e.Type == KeyDown) })
		return event
	case Wheel:
		return api.CGEventCreateScrollWheelEvent2(source, unitLine, 2, e.Up, e.Left, 0)
	default:
		return api.CGEventCreateMouseEvent(source, e.Type, e.At, e.Button)
	}
}

// Pointer returns where the pointer is.
func (l *Lib) Pointer() (Point, error) {
	api, err := l.events()
	if err != nil {
		return Point{}, err
	}
	event := api.CGEventCreate(0)
	if event == 0 {
		return Point{}, errNoSession()
	}
	defer l.release(event)
	return api.CGEventGetLocation(event), nil
}

// Idle returns the time since the last input from a device.
func (l *Lib) Idle() (time.Duration, error) {
	api, err := l.events()
	if err != nil {
		return 0, err
	}
	return time.Duration(api.CGEventSourceSecondsSinceLastEventType(stateHIDSystem, anyInput) * float64(time.Second)), nil
}

// ListenToKeys calls pressed, on the run loop's thread, for each key that goes
// down. It only listens, so it can neither delay nor swallow the person's typing.
func (l *Lib) ListenToKeys(pressed func(code uint16, flags Flags)) (stop func(), err error) {
	api, err := l.events()
	if err != nil {
		return nil, err
	}
	taps, err := l.taps()
	if err != nil {
		return nil, err
	}
	var port ref
	handler := register(func(kind uint32, event ref) {
		field := func(name uint32) int64 { return api.CGEventGetIntegerValueField(event, name) }
		if EventType(kind) == tapTimedOut || EventType(kind) == tapTurnedOff {
			taps.CGEventTapEnable(port, true)
		} else if EventType(kind) == KeyDown && field(fieldAutorepeat) == 0 {
			pressed(uint16(field(fieldKeycode)), api.CGEventGetFlags(event))
		}
	})
	var source ref
	free := func() {
		handlers.Delete(handler)
		if port != 0 {
			l.cf.CFMachPortInvalidate(port)
		}
		l.release(source)
		l.release(port)
	}
	if port = taps.CGEventTapCreate(sessionTap, headInsert, listenOnly, 1<<KeyDown, tapCallback(), handler); port != 0 {
		source = l.cf.CFMachPortCreateRunLoopSource(0, port, 0)
	}
	if source == 0 {
		free()
		return nil, ErrDisabled
	}
	return l.attach(source, free)
}

func errNoSession() error {
	return desktop.NoDesktop.Errorf("this process cannot reach the macOS window server, as happens over SSH and in " +
		"launch daemons. Start deskhand from the logged-in desktop")
}
