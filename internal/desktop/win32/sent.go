//go:build windows

package win32

import (
	"context"
	"image"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/winapi"
)

// sentInput drives the real keyboard and pointer, for as long as its window is active.
type sentInput struct {
	*backend
	window desktop.Window
	h      winapi.HWND

	held  []desktop.MouseButton
	lift  []winapi.Input // releases the modifiers of a click or drag
	home  *image.Point   // where the person's pointer was, once it has been moved
	at    image.Point    // where a button that is still down comes up
	shift image.Point    // how far the current click was moved within its slack
}

// send delivers the inputs in one piece, which nothing of the person's can come between.
func send(inputs ...winapi.Input) error {
	if len(inputs) == 0 {
		return nil
	}
	n, err := winapi.SendInput.Try(uintptr(len(inputs)), uintptr(unsafe.Pointer(&inputs[0])), unsafe.Sizeof(inputs[0]))
	if int(uint32(n)) != len(inputs) {
		return desktop.Interrupted.Errorf("Windows blocked the input (%w). The screen may have locked: read the window to see what happened", err)
	}
	return nil
}

// check comes right before every send, since real input goes to whatever is active.
func (in *sentInput) check(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if !holds(in.h, winapi.Foreground()) {
		if _, err := handle(in.window); err != nil {
			return err
		}
		return desktop.Interrupted.Errorf("the window lost the focus, so nothing more was sent. Read the window to see what happened")
	}
	return nil
}

func (in *sentInput) Focus(ctx context.Context) error { return in.check(ctx) }

func (s stroke) input(key uint16, flags uint32) winapi.Input {
	if extended(key) {
		flags |= winapi.KeyEventFExtendedKey
	}
	return winapi.KeyInput(key, s.scanCode(key), flags)
}

// heldModifiers returns the modifier keys that the person is holding.
func heldModifiers() []uint16 {
	var keys []uint16
	for _, m := range modifierKeys {
		for _, key := range []uint16{m.left, m.right} {
			if int16(winapi.GetAsyncKeyState.Call(uintptr(key))) < 0 {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// modifiers returns what leaves exactly s's modifiers down, and what releases them.
// Those that the person holds are released and not pressed again: by then the
// person may have let go, and the key would stay down.
func (s stroke) modifiers() (press, release []winapi.Input) {
	if held := heldModifiers(); len(held) > 0 {
		press = s.keepMenusShut()
		for _, key := range held {
			press = append(press, s.input(key, winapi.KeyEventFKeyUp))
		}
	}
	for _, m := range modifierKeys {
		if s.mods.Has(m.mod) {
			press = append(press, s.input(m.left, 0))
			release = slices.Insert(release, 0, s.input(m.left, winapi.KeyEventFKeyUp))
		}
	}
	return press, release
}

// keepMenusShut taps a key that means nothing. Alt or the Windows key opens a menu
// if it is released with no key since.
func (s stroke) keepMenusShut() []winapi.Input {
	const unassigned = 0xE8
	return []winapi.Input{s.input(unassigned, 0), s.input(unassigned, winapi.KeyEventFKeyUp)}
}

func (s stroke) around(inputs ...winapi.Input) []winapi.Input {
	press, release := s.modifiers()
	return slices.Concat(press, inputs, release)
}

func (in *sentInput) Key(ctx context.Context, c desktop.Chord) error {
	if text, ok := plainCharacter(c, in.h.Thread()); ok {
		_, err := in.Text(ctx, text)
		return err
	}
	s, err := strokeFor(c, in.h.Thread())
	if err != nil {
		return err
	}
	inputs := s.around(s.input(s.key, 0), s.input(s.key, winapi.KeyEventFKeyUp))
	if err := in.check(ctx); err != nil {
		return err
	}
	return send(inputs...)
}

func (in *sentInput) Text(ctx context.Context, text string) (int, error) {
	return in.typeInRuns(ctx, in.h, text, func(r rune) error {
		var inputs []winapi.Input
		for _, unit := range winapi.Units(string(r)) {
			inputs = append(inputs, winapi.KeyInput(0, unit, winapi.KeyEventFUnicode), winapi.KeyInput(0, unit, winapi.KeyEventFUnicode|winapi.KeyEventFKeyUp))
		}
		inputs = stroke{layout: windows.GetKeyboardLayout(0)}.around(inputs...)
		if err := in.check(ctx); err != nil {
			return err
		}
		return send(inputs...)
	})
}

func (in *sentInput) Pointer(ctx context.Context, events []desktop.PointerEvent) error {
	for _, e := range events {
		at := e.At.Add(in.h.Frame().Min)
		if e.Kind == desktop.Down && e.Count <= 1 {
			apart, wait := in.clicks.Apart(at, e.Button, e.Slack.Add(in.h.Frame().Min))
			in.shift = apart.Sub(at)
			if err := desktop.Pause(ctx, wait); err != nil {
				return err
			}
		}
		if err := in.point(ctx, e, at.Add(in.shift)); err != nil {
			return err
		}
	}
	// The modifiers may come up, and the pointer go home, only once the app has read them.
	if err := in.catchUp(ctx, in.h); err != nil || len(in.held) > 0 {
		return err
	}
	return in.release()
}

func (in *sentInput) point(ctx context.Context, e desktop.PointerEvent, at image.Point) error {
	if e.Kind == desktop.Up {
		// The press may have closed the window or opened another, and the button must come up.
		in.held = slices.DeleteFunc(in.held, func(b desktop.MouseButton) bool { return b == e.Button })
		return send(moveTo(at), placed(buttonInput(e.Button, false), at))
	}
	if err := in.check(ctx); err != nil {
		return err
	}
	if under := winapi.HWND(winapi.WindowFromPoint.Call(winapi.Pt(at).ByValue())); !at.In(allScreens()) || !holds(in.h, under) {
		return desktop.NotActionable.Errorf("that point of the window is covered by another window or lies off the screen. Use an element, or the background")
	}
	if home, err := pointerPosition(); err == nil && in.home == nil {
		in.home = &home
	}
	in.at = at
	inputs := append(in.hold(e.Mods), moveTo(at))
	if e.Kind == desktop.Down {
		in.held, inputs = append(in.held, e.Button), append(inputs, placed(buttonInput(e.Button, true), at))
		in.clicks.Remember(at, e.Button)
	}
	for _, turn := range wheelTurns(e.Notches) {
		inputs = append(inputs, placed(winapi.Input{Flags: turn.flag, Data: uint32(turn.delta)}, at))
	}
	if err := send(inputs...); err != nil || e.Kind != desktop.Move {
		return err
	}
	return in.catchUp(ctx, in.h) // Moves that wait in the queue are merged into one.
}

// hold returns what presses mods, unless they are down. They stay so from the first
// event of a click or drag to its last.
func (in *sentInput) hold(mods desktop.Modifier) (press []winapi.Input) {
	if in.lift == nil {
		s := stroke{mods: mods, layout: windows.GetKeyboardLayout(0)}
		if press, in.lift = s.modifiers(); mods.Has(desktop.Alt | desktop.Meta) {
			in.lift = append(s.keepMenusShut(), in.lift...)
		}
	}
	return press
}

// release lets go of every button and modifier.
func (in *sentInput) release() error {
	var inputs []winapi.Input
	for _, b := range in.held {
		inputs = append(inputs, placed(buttonInput(b, false), in.at))
	}
	inputs = append(inputs, in.lift...)
	in.held, in.lift = nil, nil
	return send(inputs...)
}

// moveTo aims at the middle of a pixel, in 65536ths of all the screens.
func moveTo(at image.Point) winapi.Input {
	screens := allScreens()
	at = at.Sub(screens.Min)
	return winapi.Input{
		Type: winapi.InputMouse, Flags: winapi.MouseEventFMove | winapi.MouseEventFAbsolute | winapi.MouseEventFVirtualDesk,
		X: int32((at.X<<16 + 1<<15) / max(1, screens.Dx())), Y: int32((at.Y<<16 + 1<<15) / max(1, screens.Dy())),
	}
}

// placed makes a button or wheel carry its own place, wherever the pointer is by then.
func placed(mouse winapi.Input, at image.Point) winapi.Input {
	move := moveTo(at)
	move.Flags, move.Data = move.Flags|mouse.Flags, mouse.Data
	return move
}

func buttonInput(b desktop.MouseButton, down bool) winapi.Input {
	// SendInput names the physical buttons, which a left-handed person has swapped.
	if winapi.Metric(winapi.SMSwapButton) != 0 && b != desktop.MiddleButton {
		b = desktop.LeftButton + desktop.RightButton - b
	}
	if down {
		return winapi.Input{Type: winapi.InputMouse, Flags: mouseButtons[b].press}
	}
	return winapi.Input{Type: winapi.InputMouse, Flags: mouseButtons[b].release}
}

func (in *sentInput) Close() error {
	err := in.release()
	if in.home != nil {
		winapi.SetCursorPos.Call(uintptr(in.home.X), uintptr(in.home.Y))
	}
	in.home = nil
	return err
}

// doubleClick returns the limits that the person has set for one.
func doubleClick() (within time.Duration, distance int) {
	const tick = 20 * time.Millisecond // Messages are stamped by a coarse clock.
	return time.Duration(winapi.GetDoubleClickTime.Int())*time.Millisecond + tick,
		max(winapi.Metric(winapi.SMCXDoubleClk), winapi.Metric(winapi.SMCYDoubleClk))
}
