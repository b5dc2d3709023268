// Package keysym names keys and modifiers as XKB does, on X11 and Wayland alike.
package keysym

import (
	"unicode"

	"deskhand/internal/desktop"
)

const (
	f1        = 0xffbe
	character = 0x01000000 // marks a keysym that is a code point
)

var named = map[desktop.Key]uint32{
	desktop.KeyReturn: 0xff0d, desktop.KeyTab: 0xff09, desktop.KeyEscape: 0xff1b, desktop.KeySpace: ' ',
	desktop.KeyBackspace: 0xff08, desktop.KeyDelete: 0xffff, desktop.KeyInsert: 0xff63, desktop.KeyMenu: 0xff67,
	desktop.KeyHome: 0xff50, desktop.KeyLeft: 0xff51, desktop.KeyUp: 0xff52, desktop.KeyRight: 0xff53,
	desktop.KeyDown: 0xff54, desktop.KeyPageUp: 0xff55, desktop.KeyPageDown: 0xff56, desktop.KeyEnd: 0xff57,
}

// OfRune returns the keysym that types r.
func OfRune(r rune) uint32 {
	if r <= unicode.MaxLatin1 {
		return uint32(r)
	}
	return character | uint32(r)
}

// OfKey returns the keysym of a key.
func OfKey(k desktop.Key) (uint32, error) {
	if symbol, ok := named[k]; ok {
		return symbol, nil
	}
	if n, ok := k.Function(); ok {
		return f1 + uint32(n-1), nil
	}
	if r, ok := k.Rune(); ok {
		return OfRune(r), nil
	}
	return 0, desktop.InvalidArguments.Errorf("%.40q is not a key. Use one character or a key's name", k)
}

// LeavesSession reports whether c changes to another console or ends the session,
// whatever the desktop's own shortcuts are.
func LeavesSession(c desktop.Chord) bool {
	n, function := c.Key.Function()
	return c.Mods.Has(desktop.Ctrl) && c.Mods.Has(desktop.Alt) && (function && n <= 12 || c.Key == desktop.KeyBackspace)
}
