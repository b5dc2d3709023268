//go:build darwin || linux

package macos

import (
	"errors"
	"slices"
	"strings"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/macos/sys"
)

// Virtual key codes are those of HIToolbox's Events.h.
var (
	namedKeys = map[desktop.Key]uint16{
		desktop.KeyReturn: 36, desktop.KeyTab: 48, desktop.KeySpace: 49, desktop.KeyBackspace: 51, desktop.KeyEscape: 53,
		desktop.KeyMenu: 110, desktop.KeyInsert: 114, desktop.KeyHome: 115, desktop.KeyPageUp: 116, desktop.KeyDelete: 117,
		desktop.KeyEnd: 119, desktop.KeyPageDown: 121,
		desktop.KeyLeft: 123, desktop.KeyRight: 124, desktop.KeyDown: 125, desktop.KeyUp: 126,
	}
	functionKeys = [...]uint16{122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111, 105, 107, 113, 106, 64, 79, 80, 90}

	modifierKeys = [...]struct {
		modifier desktop.Modifier
		key      sys.HotKey
	}{
		{desktop.Fn, sys.HotKey{Code: 63, Flags: sys.FlagFn}},
		{desktop.Ctrl, sys.HotKey{Code: 59, Flags: sys.FlagControl}},
		{desktop.Alt, sys.HotKey{Code: 58, Flags: sys.FlagOption}},
		{desktop.Shift, sys.HotKey{Code: 56, Flags: sys.FlagShift}},
		{desktop.Meta, sys.HotKey{Code: 55, Flags: sys.FlagCommand}},
	}
)

// usKeys is what the key codes from 0 type in the US layout. A space stands for a
// key that types no character.
const usKeys = "asdfhgzxcv bqweryt123465=97-80]ou[ip lj'k;\\,/nm.  `"

// ownFlags returns the flags that the keyboard itself sets on a key. Apps tell the
// arrows by them.
func ownFlags(code uint16) sys.Flags {
	switch {
	case code >= namedKeys[desktop.KeyLeft]:
		return sys.FlagFn | sys.FlagKeypad
	case code >= namedKeys[desktop.KeyInsert] || slices.Contains(functionKeys[:], code):
		return sys.FlagFn
	default:
		return 0
	}
}

func flagsOf(mods desktop.Modifier) sys.Flags {
	var flags sys.Flags
	for _, m := range modifierKeys {
		if mods.Has(m.modifier) {
			flags |= m.key.Flags
		}
	}
	return flags
}

// A layout holds what each key code types, plain and with shift.
type layout struct{ plain, shifted []string }

// layout reads the keyboard layout. Some have another one for cmd, such as
// "Dvorak - QWERTY ⌘".
func (m *mac) layout(mods desktop.Modifier) (l layout, err error) {
	if l.plain, err = m.lib.KeyTexts(uint16(len(usKeys)), flagsOf(mods&desktop.Meta)); err == nil {
		l.shifted, err = m.lib.KeyTexts(uint16(len(usKeys)), sys.FlagShift)
	}
	return l, err
}

// find returns the key for a character. A code names a place on the keyboard, so
// the US code of cmd+a would quit the app under a French layout.
func (l layout) find(c rune) (key sys.HotKey, ok bool) {
	if code := slices.Index(l.plain, string(c)); code >= 0 {
		return sys.HotKey{Code: uint16(code)}, true
	}
	// Shortcuts keep their US places under a layout of another script, and so do
	// digits where they need shift.
	code := strings.IndexRune(usKeys, c)
	if code >= 0 && code < len(l.plain) && (c >= '0' && c <= '9' || c >= 'a' && c <= 'z' && len(l.plain[code]) > 1) {
		return sys.HotKey{Code: uint16(code)}, true
	}
	if code := slices.Index(l.shifted, string(c)); code >= 0 {
		return sys.HotKey{Code: uint16(code), Flags: sys.FlagShift}, true
	}
	return sys.HotKey{}, false
}

var errNoKey = errors.New("the Mac's keyboard layout has no key for this chord")

// hotKey returns a chord's key, with all of its modifiers.
func (m *mac) hotKey(c desktop.Chord) (sys.HotKey, error) {
	var key sys.HotKey
	var ok bool
	if n, isFunction := c.Key.Function(); isFunction && n <= len(functionKeys) {
		key.Code, ok = functionKeys[n-1], true
	} else if r, isRune := c.Key.Rune(); isRune {
		l, err := m.layout(c.Mods)
		if err != nil {
			return key, err
		}
		key, ok = l.find(r)
	} else {
		key.Code, ok = namedKeys[c.Key]
	}
	if !ok {
		return key, desktop.Unsupported.Errorf("%w. Use type_text or invoke_menu", errNoKey)
	}
	key.Flags |= flagsOf(c.Mods)
	return key, nil
}
