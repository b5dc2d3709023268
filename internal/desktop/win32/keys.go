//go:build windows

package win32

import (
	"unicode"

	"golang.org/x/sys/windows"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/winapi"
)

var namedKeys = map[desktop.Key]uint16{
	desktop.KeyReturn: windows.VK_RETURN, desktop.KeyTab: windows.VK_TAB, desktop.KeyEscape: windows.VK_ESCAPE,
	desktop.KeySpace: windows.VK_SPACE, desktop.KeyBackspace: windows.VK_BACK, desktop.KeyDelete: windows.VK_DELETE,
	desktop.KeyInsert: windows.VK_INSERT, desktop.KeyUp: windows.VK_UP, desktop.KeyDown: windows.VK_DOWN,
	desktop.KeyLeft: windows.VK_LEFT, desktop.KeyRight: windows.VK_RIGHT, desktop.KeyHome: windows.VK_HOME,
	desktop.KeyEnd: windows.VK_END, desktop.KeyPageUp: windows.VK_PRIOR, desktop.KeyPageDown: windows.VK_NEXT,
	desktop.KeyMenu: windows.VK_APPS,
}

// A modifierKey is one modifier under each of Windows' numberings.
type modifierKey struct {
	mod                 desktop.Modifier
	either, left, right uint16
	hotkey              uintptr
}

var modifierKeys = []modifierKey{
	{desktop.Ctrl, windows.VK_CONTROL, windows.VK_LCONTROL, windows.VK_RCONTROL, winapi.ModControl},
	{desktop.Alt, windows.VK_MENU, windows.VK_LMENU, windows.VK_RMENU, winapi.ModAlt},
	{desktop.Shift, windows.VK_SHIFT, windows.VK_LSHIFT, windows.VK_RSHIFT, winapi.ModShift},
	{desktop.Meta, windows.VK_LWIN, windows.VK_LWIN, windows.VK_RWIN, winapi.ModWin},
}

// A stroke is a chord on one keyboard layout.
type stroke struct {
	key    uint16
	mods   desktop.Modifier
	layout windows.Handle
}

// strokeFor finds a chord's key on the layout of a thread.
func strokeFor(c desktop.Chord, thread uint32) (stroke, error) {
	s := stroke{key: namedKeys[c.Key], mods: c.Mods &^ desktop.Fn, layout: windows.GetKeyboardLayout(thread)}
	if n, ok := c.Key.Function(); ok {
		s.key = windows.VK_F1 + uint16(n-1)
	}
	if s.key != 0 {
		return s, nil
	}
	r, _ := c.Key.Rune()
	if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
		// Shortcuts go by these codes on every layout, Cyrillic and French ones too.
		s.key = uint16(unicode.ToUpper(r))
		return s, nil
	}
	scan := int16(winapi.VkKeyScanEx.Call(uintptr(r), uintptr(s.layout)))
	if scan == -1 || r > 0xFFFF {
		return s, desktop.InvalidArguments.Errorf("the keyboard layout has no key for %q. Use type_text", string(c.Key))
	}
	s.key = uint16(scan) & 0xFF
	for bit, mod := range []desktop.Modifier{desktop.Shift, desktop.Ctrl, desktop.Alt} {
		if scan>>(8+bit)&1 != 0 {
			s.mods |= mod
		}
	}
	return s, nil
}

// plainCharacter returns the character of a chord that only types it. Sent as
// text, it comes out the same on any layout and with Caps Lock on.
func plainCharacter(c desktop.Chord, thread uint32) (string, bool) {
	r, ok := c.Key.Rune()
	if !ok || c.Mods&^(desktop.Shift|desktop.Fn) != 0 || c.Mods.Has(desktop.Shift) && !unicode.IsLetter(r) {
		return "", false
	}
	// Where the key gives that character anyway, an app that reads keys should get it.
	s, err := strokeFor(desktop.Chord{Key: c.Key}, thread)
	capsLock := unicode.IsLetter(r) && winapi.GetKeyState.Call(windows.VK_CAPITAL)&1 != 0
	if err == nil && !capsLock && s.mods&^desktop.Shift == 0 && (s.mods != 0 || s.unshifted() == r) {
		return "", false
	}
	if c.Mods.Has(desktop.Shift) {
		r = unicode.ToUpper(r)
	}
	return string(r), true
}

// unshifted returns the character that the key types by itself, or zero.
func (s stroke) unshifted() rune {
	const keepState = 4
	var state [256]byte
	var out [4]uint16
	if windows.ToUnicodeEx(uint32(s.key), uint32(s.scanCode(s.key)), &state[0], &out[0], int32(len(out)), keepState, s.layout) != 1 {
		return 0
	}
	return rune(out[0])
}

func (s stroke) scanCode(key uint16) uint16 {
	const keyToScanCode = 0 // MAPVK_VK_TO_VSC
	return uint16(winapi.MapVirtualKeyEx.Call(uintptr(key), keyToScanCode, uintptr(s.layout)))
}

// extended reports whether a key shares its scan code with one of the number pad
// or the left side.
func extended(key uint16) bool {
	switch key {
	case windows.VK_INSERT, windows.VK_DELETE, windows.VK_APPS, windows.VK_LWIN, windows.VK_RWIN, windows.VK_RCONTROL, windows.VK_RMENU:
		return true
	default:
		return windows.VK_PRIOR <= key && key <= windows.VK_DOWN
	}
}
