//go:build windows

package win32

import (
	"context"
	"errors"

	"golang.org/x/sys/windows"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/winapi"
)

type shortcuts struct{ pump *pump }

func (s shortcuts) Reserved(ctx context.Context, c desktop.Chord) (bool, error) {
	switch mods := c.Mods &^ desktop.Fn; {
	case mods.Has(desktop.Meta),
		c.Key == desktop.KeyTab && mods.Has(desktop.Alt),
		c.Key == desktop.KeyEscape && mods.Has(desktop.Alt|desktop.Ctrl),
		c.Key == desktop.KeyDelete && mods == desktop.Ctrl|desktop.Alt:
		return true, nil
	case c.Key == "f12" && mods&^desktop.Shift == 0:
		return false, nil // Windows keeps it for debuggers, and passes it on.
	}
	// Windows lists no hot keys, but it refuses to register one twice.
	stop, err := s.Grab(ctx, c, func() {})
	if err == nil {
		stop()
	}
	return errors.Is(err, windows.ERROR_HOTKEY_ALREADY_REGISTERED), ctx.Err()
}

func (s shortcuts) Grab(ctx context.Context, c desktop.Chord, pressed func()) (func(), error) {
	stroke, err := strokeFor(c, winapi.Foreground().Thread())
	if err != nil {
		return nil, err
	}
	var mods uintptr = winapi.ModNoRepeat
	for _, m := range modifierKeys {
		if stroke.mods.Has(m.mod) {
			mods |= m.hotkey
		}
	}
	return s.pump.hold(ctx, func() (func(), error) {
		id := uintptr(1)
		for s.pump.hotkeys[id] != nil {
			id++
		}
		if err := winapi.RegisterHotKey.Do(0, id, mods, uintptr(stroke.key)); err != nil {
			return nil, desktop.NotActionable.Errorf("Windows would not give deskhand the chord %s (%w). Choose another", c, err)
		}
		s.pump.hotkeys[id] = pressed
		return func() {
			winapi.UnregisterHotKey.Call(0, id)
			delete(s.pump.hotkeys, id)
		}, nil
	})
}
