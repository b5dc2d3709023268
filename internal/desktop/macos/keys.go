//go:build darwin || linux

package macos

import (
	"context"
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

// What the key codes from 0 type in the US layout, plain and with shift. A space
// stands for a key that types no character.
const (
	usPlain   = "asdfhgzxcv bqweryt123465=97-80]ou[ip lj'k;\\,/nm.  `"
	usShifted = "ASDFHGZXCV BQWERYT!@#$^%+(&_*)}OU{IP LJ\"K:|<?NM>  ~"
)

func flagsOf(mods desktop.Modifier) sys.Flags {
	var flags sys.Flags
	for _, m := range modifierKeys {
		if mods.Has(m.modifier) {
			flags |= m.key.Flags
		}
	}
	return flags
}

// A layout holds what each key code types with no modifier.
type layout []string

func (m *mac) layout() (layout, error) { return m.lib.KeyTexts(uint16(len(usPlain))) }

// find returns the key for a character. A code names a place on the keyboard, so
// the US code of cmd+a would quit the app under a French layout.
func (l layout) find(c rune) (key sys.HotKey, ok bool) {
	if code := slices.Index(l, string(c)); code >= 0 {
		return sys.HotKey{Code: uint16(code)}, true
	}
	if code := strings.IndexRune(usShifted, c); code >= 0 && l[code] == usPlain[code:code+1] {
		return sys.HotKey{Code: uint16(code), Flags: sys.FlagShift}, true
	}
	// Shortcuts keep their US places under a layout of another script, and so do
	// digits where they need shift.
	code := strings.IndexRune(usPlain, c)
	if code >= 0 && (c >= '0' && c <= '9' || c >= 'a' && c <= 'z' && len(l[code]) > 1) {
		return sys.HotKey{Code: uint16(code)}, true
	}
	return sys.HotKey{}, false
}

// resolve returns a chord's key, with all of its modifiers.
func (l layout) resolve(c desktop.Chord) (sys.HotKey, error) {
	var key sys.HotKey
	var ok bool
	if n, isFunction := c.Key.Function(); isFunction && n <= len(functionKeys) {
		key.Code, ok = functionKeys[n-1], true
	} else if r, isRune := c.Key.Rune(); isRune {
		key, ok = l.find(r)
	} else {
		key.Code, ok = namedKeys[c.Key]
	}
	if !ok {
		return key, desktop.Unsupported.Errorf("the Mac's keyboard layout has no key for this chord. Use type_text or invoke_menu")
	}
	key.Flags |= flagsOf(c.Mods)
	return key, nil
}

func (m *mac) hotKey(c desktop.Chord) (sys.HotKey, error) {
	l, err := m.layout()
	if err != nil {
		return sys.HotKey{}, err
	}
	return l.resolve(c)
}

// same compares chords. The keyboard itself sets fn on arrows and function keys,
// which have the codes from that of F17 up.
func same(a, b sys.HotKey) bool {
	mask := sys.FlagShift | sys.FlagControl | sys.FlagOption | sys.FlagCommand
	if a.Code < 64 {
		mask |= sys.FlagFn
	}
	return a.Code == b.Code && a.Flags&mask == b.Flags&mask
}

// Reserved implements [desktop.Shortcuts].
func (m *mac) Reserved(_ context.Context, c desktop.Chord) (bool, error) {
	// System Settings does not list these: the app switcher, Force Quit, the lock
	// screen and logging out.
	switch c.String() {
	case "cmd+tab", "shift+cmd+tab", "alt+cmd+escape", "alt+shift+cmd+escape", "ctrl+cmd+q", "shift+cmd+q", "alt+shift+cmd+q":
		return true, nil
	}
	l, err := m.layout()
	if err != nil {
		return false, err
	}
	key, err := l.resolve(c)
	if err != nil {
		return false, nil // No shortcut can lie on a key that does not exist.
	}
	taken, err := m.lib.HotKeys()
	return slices.ContainsFunc(taken, func(other sys.HotKey) bool { return same(key, other) }), err
}

// Grab implements [desktop.Shortcuts]. The app in front gets the chord as well.
func (m *mac) Grab(_ context.Context, c desktop.Chord, pressed func()) (func(), error) {
	// Listening without this grant would make macOS ask for Input Monitoring.
	if err := m.need(accessibility); err != nil {
		return nil, err
	}
	want, err := m.hotKey(c)
	if err != nil {
		return nil, err
	}
	stop, err := m.lib.ListenToKeys(func(code uint16, flags sys.Flags) {
		if same(want, sys.HotKey{Code: code, Flags: flags}) {
			go pressed() // It may call stop, which waits for this thread.
		}
	})
	if errors.Is(err, sys.ErrDisabled) {
		return nil, m.lacks(accessibility)
	}
	return stop, err
}
