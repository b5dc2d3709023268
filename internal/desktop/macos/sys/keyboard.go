//go:build darwin || linux

package sys

import (
	"unicode/utf16"

	"deskhand/internal/desktop"
)

// carbonFlags maps cmdKey, shiftKey, optionKey, controlKey and kEventKeyModifierFnMask.
var carbonFlags = map[int]Flags{1 << 8: FlagCommand, 1 << 9: FlagShift, 1 << 11: FlagOption, 1 << 12: FlagControl, 1 << 17: FlagFn}

type layoutAPI struct {
	TISCopyCurrentKeyboardLayoutInputSource func() ref
	TISGetInputSourceProperty               func(source, key ref) ref
	LayoutData                              ref `c:"kTISPropertyUnicodeKeyLayoutData"`
	LMGetKbdType                            func() uint8

	UCKeyTranslate func(layout uintptr, code, action uint16, modifiers, keyboardType, options uint32,
		deadKeys *uint32, limit uint, length *uint, text *uint16) int32
}

const (
	keyActionDown = 0 // kUCKeyActionDown
	noDeadKeys    = 1 // kUCKeyTranslateNoDeadKeysMask
)

// KeyTexts returns what each key code below count types in the current layout
// while these modifiers are held.
func (l *Lib) KeyTexts(count uint16, held Flags) ([]string, error) {
	api, err := l.layout()
	if err != nil {
		return nil, err
	}
	var modifiers uint32
	for bit, flag := range carbonFlags {
		if held&flag != 0 {
			modifiers |= uint32(bit >> 8 & 0xFF)
		}
	}
	var texts []string
	l.onMain(func(s *scope) {
		l.drain() // HIToolbox hears of a change of layout through the main run loop.
		source := s.own(api.TISCopyCurrentKeyboardLayoutInputSource())
		if source == 0 {
			return
		}
		data := api.TISGetInputSourceProperty(source, api.LayoutData)
		if data == 0 {
			return
		}
		layout, keyboard := l.cf.CFDataGetBytePtr(data), uint32(api.LMGetKbdType())
		texts = make([]string, count)
		for code := range count {
			var (
				deadKeys uint32
				length   uint
				units    [4]uint16
			)
			if api.UCKeyTranslate(layout, code, keyActionDown, modifiers, keyboard, noDeadKeys, &deadKeys, 4, &length, &units[0]) == 0 {
				texts[code] = string(utf16.Decode(units[:min(length, 4)]))
			}
		}
	})
	if texts == nil {
		return nil, desktop.Unsupported.Errorf("macOS does not describe the current keyboard layout. Use set_value or invoke_menu")
	}
	return texts, nil
}

type toolboxAPI struct {
	IsSecureEventInputEnabled func() bool
	CopySymbolicHotKeys       func(array *ref) int32
}

// SecureInput reports whether any process has turned secure input on.
func (l *Lib) SecureInput() (on bool, err error) {
	api, err := l.toolbox()
	if err == nil {
		l.onMain(func(*scope) { on = api.IsSecureEventInputEnabled() })
	}
	return on, err
}

// A HotKey is a key code with its modifiers.
type HotKey struct {
	Code  uint16
	Flags Flags
}

// HotKeys lists the system shortcuts that are turned on in System Settings.
func (l *Lib) HotKeys() ([]HotKey, error) {
	api, err := l.toolbox()
	if err != nil {
		return nil, err
	}
	var array ref
	var status int32
	if l.onMain(func(*scope) { status = api.CopySymbolicHotKeys(&array) }); status != 0 {
		return nil, desktop.Unsupported.Errorf("macOS did not list its keyboard shortcuts (status %d). Use invoke_menu", status)
	}
	var keys []HotKey
	for _, d := range l.takeRecords(array, "kHISymbolicHotKeyEnabled", "kHISymbolicHotKeyCode", "kHISymbolicHotKeyModifiers") {
		if !d.True("kHISymbolicHotKeyEnabled") {
			continue
		}
		key := HotKey{Code: uint16(d.Int("kHISymbolicHotKeyCode"))}
		for bit, flag := range carbonFlags {
			if d.Int("kHISymbolicHotKeyModifiers")&bit != 0 {
				key.Flags |= flag
			}
		}
		keys = append(keys, key)
	}
	return keys, nil
}
