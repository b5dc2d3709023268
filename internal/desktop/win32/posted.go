//go:build windows

package win32

import (
	"context"
	"image"
	"sync"
	"unsafe"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/winapi"
)

// postedInput puts messages into one window's queue, past the real devices.
type postedInput struct {
	*backend
	window desktop.Window
	h      winapi.HWND

	// mu guards a drag, which a call that was left behind may still be changing.
	mu      sync.Mutex
	buttons uintptr     // those that are down
	grabber winapi.HWND // the control that they went down in
	last    image.Point
}

func unavailable(format string, args ...any) error {
	return desktop.BackgroundUnavailable.Errorf(format, args...)
}

func accepts(h winapi.HWND, p posting) error {
	if q := quirksOf(h); q.ignores&p != 0 {
		return unavailable("%s ignores such input while its window is not active", q.framework)
	}
	return nil
}

// run calls f in the window's lane, and then waits for the app to handle what was posted.
func (in *postedInput) run(ctx context.Context, f func(*winapi.Sender) error) error {
	if _, err := handle(in.window); err != nil {
		return err
	}
	return in.lanes.Do(ctx, laneOf(in.h, "input"), func() error {
		s := winapi.NewSender(ctx)
		// What is posted to a frozen app would land whenever it wakes.
		if s.Send(in.h, winapi.WMNull, 0, 0); s.Err() != nil {
			return s.Err()
		}
		return keepInPlace(in.h, func() error {
			if err := f(s); err != nil {
				return err
			}
			err := drain(s, in.h)
			in.focus.of(in.h) // The app forgets its focus if the foreground is taken back.
			return err
		})
	})
}

func (in *postedInput) Focus(ctx context.Context) error {
	if err := accepts(in.h, postedKeys); err != nil {
		return err
	}
	if in.focus.of(in.h) != 0 {
		return nil
	}
	if sharesPersonsThread(in.h) {
		return nil // Keys are refused unless a control is named.
	}
	// A window that is told that it is active gives the focus to the control that last had it.
	return in.run(ctx, func(s *winapi.Sender) error {
		s.Send(in.h, winapi.WMActivate, winapi.WAActive, 0)
		return s.Err()
	})
}

func (in *postedInput) keyTarget(p posting) (winapi.HWND, error) {
	target := in.focus.of(in.h)
	if target == 0 && len(in.h.Children()) == 0 {
		target = in.h
	}
	if target == 0 {
		return 0, unavailable("it is not known which control of the window would get the keys, as no element was named")
	}
	return target, accepts(target, p)
}

func (in *postedInput) Text(ctx context.Context, text string) (int, error) {
	first, err := in.keyTarget(postedKeys)
	if err != nil {
		return 0, err
	}
	if err := in.run(ctx, func(*winapi.Sender) error { return nil }); err != nil {
		return 0, err
	}
	return in.typeInRuns(ctx, first, text, func(r rune) error {
		for _, unit := range winapi.Units(string(r)) {
			if err := first.Post(winapi.WMChar, uintptr(unit), 1); err != nil {
				return winapi.Refusal(err)
			}
		}
		return nil
	})
}

func (in *postedInput) Key(ctx context.Context, c desktop.Chord) error {
	if text, ok := plainCharacter(c, in.h.Thread()); ok {
		_, err := in.Text(ctx, text)
		return err
	}
	stroke, err := strokeFor(c, in.h.Thread())
	if err != nil {
		return err
	}
	kind := postedKeys
	if stroke.mods.Has(desktop.Alt | desktop.Meta) {
		return unavailable("chords with Alt or the Windows key open menus, which take the person's keyboard")
	} else if stroke.mods != 0 {
		kind = postedChords
	}
	target, err := in.keyTarget(kind)
	if err != nil {
		return err
	}
	details := 1 | uintptr(stroke.scanCode(stroke.key))<<16
	if extended(stroke.key) {
		details |= 1 << 24
	}
	return in.run(ctx, func(s *winapi.Sender) error {
		return withModifiers(s, target, stroke.mods, func() error {
			if err := target.Post(winapi.WMKeyDown, uintptr(stroke.key), details); err != nil {
				return winapi.Refusal(err)
			}
			// The app turns the press into a character, which must come before the release.
			_ = drain(s, target)
			const wasDownAndReleased = 3 << 30
			_ = target.Post(winapi.WMKeyUp, uintptr(stroke.key), details|wasDownAndReleased) // The key may have closed the window.
			return nil
		})
	})
}

// withModifiers runs f while target's thread sees exactly these modifiers held.
// An app asks its thread's key state for them, which no posted message changes.
func withModifiers(s *winapi.Sender, target winapi.HWND, mods desktop.Modifier, f func() error) (err error) {
	var state [256]byte
	if mods == 0 && len(heldModifiers()) == 0 {
		return f()
	}
	if winapi.Foreground().Thread() == target.Thread() || !attached(target, func() {
		winapi.GetKeyboardState.Call(uintptr(unsafe.Pointer(&state)))
		changed := state
		for _, m := range modifierKeys {
			changed[m.either], changed[m.left], changed[m.right] = 0, 0, 0
			if mods.Has(m.mod) {
				changed[m.either], changed[m.left] = 0x80, 0x80
			}
		}
		winapi.SetKeyboardState.Call(uintptr(unsafe.Pointer(&changed)))
		defer winapi.SetKeyboardState.Call(uintptr(unsafe.Pointer(&state)))
		if err = f(); err == nil {
			err = drain(s, target)
		}
	}) {
		return unavailable("modifiers cannot be held for this window apart from the person's keyboard")
	}
	return err
}

func (in *postedInput) Pointer(ctx context.Context, events []desktop.PointerEvent) error {
	if in.h.Minimized() {
		return unavailable("a minimized window has no place to point at")
	}
	return in.run(ctx, func(s *winapi.Sender) error {
		in.mu.Lock()
		defer in.mu.Unlock()
		targets, mods, err := in.aim(s, events)
		if err != nil || len(events) == 0 {
			return err
		}
		return withModifiers(s, targets[0], mods, func() error {
			for i, e := range events {
				if err := s.Err(); err != nil {
					return err
				}
				if err := in.point(targets[i], e); err != nil && e.Kind != desktop.Up { // A press may close its control.
					return winapi.Refusal(err)
				}
			}
			return nil
		})
	})
}

// aim finds every event's control before any is sent.
func (in *postedInput) aim(s *winapi.Sender, events []desktop.PointerEvent) (targets []winapi.HWND, mods desktop.Modifier, err error) {
	grabber := in.grabber
	for _, e := range events {
		target := grabber
		if target == 0 {
			if target, err = controlAt(s, in.h, e.At.Add(in.h.Frame().Min)); err != nil {
				return nil, 0, err
			}
		}
		switch e.Kind {
		case desktop.Down:
			grabber = target
		case desktop.Up:
			grabber = 0
		case desktop.Move, desktop.Wheel:
		}
		targets, mods = append(targets, target), mods|e.Mods&^desktop.Fn
	}
	return targets, mods, nil
}

// controlAt returns the control of h that a click at a place on the screen would reach.
func controlAt(s *winapi.Sender, h winapi.HWND, at image.Point) (winapi.HWND, error) {
	for _, popup := range popups(h) {
		if at.In(popup.Rect()) {
			return 0, unavailable("an open menu or list follows the real pointer only")
		}
	}
	target, part := hitTest(s, h, at)
	if err := s.Err(); err != nil {
		return 0, err
	}
	if err := accepts(target, postedPointer); err != nil {
		return 0, err
	}
	if part != winapi.HTClient {
		return 0, unavailable("title bars, borders, menu bars and scroll bars follow the real pointer only")
	}
	return target, nil
}

func hitTest(s *winapi.Sender, h winapi.HWND, at image.Point) (target winapi.HWND, part int) {
	if at.In(h.Client()) {
		for _, child := range h.Children() {
			if at.In(child.Rect()) && child.Enabled() {
				if target, part := hitTest(s, child, at); part != winapi.HTTransparent {
					return target, part
				}
			}
		}
	}
	inScale(h, at, func(screen, _ uintptr) { part = s.Send(h, winapi.WMNCHitTest, 0, screen) })
	return h, part
}

// inScale calls f with a pixel of the screen as h's app measures it, packed for a message.
func inScale(h winapi.HWND, at image.Point, f func(screen, client uintptr)) {
	screen := winapi.Pt(at)
	winapi.PhysicalToLogicalPointForPerMonitorDPI.Call(uintptr(h.Root()), uintptr(unsafe.Pointer(&screen)))
	h.InScale(func() {
		client := screen
		winapi.ScreenToClient.Call(uintptr(h), uintptr(unsafe.Pointer(&client)))
		f(winapi.Words(int(screen.X), int(screen.Y)), winapi.Words(int(client.X), int(client.Y)))
	})
}

func (in *postedInput) point(target winapi.HWND, e desktop.PointerEvent) (err error) {
	in.last = e.At
	button, message := mouseButtons[e.Button], uint32(winapi.WMMouseMove)
	switch e.Kind {
	case desktop.Down:
		in.buttons, in.grabber, message = in.buttons|button.held, target, button.down
		if e.Count > 0 && e.Count%2 == 0 && winapi.GetClassLongPtr.Call(uintptr(target), winapi.Signed(winapi.GCLStyle))&winapi.CSDblClks != 0 {
			message = button.double
		}
	case desktop.Up:
		in.buttons, in.grabber, message = in.buttons&^button.held, 0, button.up
	case desktop.Move, desktop.Wheel:
	}
	state := in.buttons
	if e.Mods.Has(desktop.Ctrl) {
		state |= winapi.MKControl
	}
	if e.Mods.Has(desktop.Shift) {
		state |= winapi.MKShift
	}
	inScale(target, e.At.Add(in.h.Frame().Min), func(screen, client uintptr) {
		if e.Kind != desktop.Wheel {
			err = target.Post(message, state, client)
			return
		}
		for _, turn := range wheelTurns(e.Notches) {
			if err = target.Post(turn.message, winapi.Words(int(state), turn.delta), screen); err != nil {
				return
			}
		}
	})
	return err
}

type wheelTurn struct {
	message, flag uint32
	delta         int
}

// wheelTurns gives one turn for each notch. Windows counts up and right as positive.
func wheelTurns(notches image.Point) []wheelTurn {
	var turns []wheelTurn
	add := func(message, flag uint32, n int) {
		for range max(n, -n) {
			turns = append(turns, wheelTurn{message, flag, n / max(n, -n) * winapi.WheelDelta})
		}
	}
	add(winapi.WMMouseWheel, winapi.MouseEventFWheel, -notches.Y)
	add(winapi.WMMouseHWheel, winapi.MouseEventFHWheel, notches.X)
	return turns
}

func (in *postedInput) Close() error {
	release := func() {
		defer in.mu.Unlock()
		grabber := in.grabber
		for name, button := range mouseButtons {
			if in.buttons&button.held != 0 {
				_ = in.point(grabber, desktop.PointerEvent{Kind: desktop.Up, Button: name, At: in.last}) // A closed window holds nothing.
			}
		}
	}
	if in.mu.TryLock() {
		release()
		return nil
	}
	// A call is still waiting for a frozen app, and the release must come after it.
	go func() {
		in.mu.Lock()
		release()
	}()
	return nil
}
