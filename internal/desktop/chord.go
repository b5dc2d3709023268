package desktop

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Modifier is a set of modifier keys.
type Modifier uint8

// The modifier keys.
const (
	Ctrl Modifier = 1 << iota
	Alt
	Shift
	Meta // Command, Super or the Windows key
	Fn   // has an effect on macOS only
)

// Has reports whether any modifier of n is in m.
func (m Modifier) Has(n Modifier) bool { return m&n != 0 }

// A Key is one of the named keys below, "f1" to "f24", or one printable
// character in lower case.
type Key string

// The named keys.
const (
	KeyReturn    Key = "return"
	KeyTab       Key = "tab"
	KeyEscape    Key = "escape"
	KeySpace     Key = "space"
	KeyBackspace Key = "backspace"
	KeyDelete    Key = "delete" // deletes forwards
	KeyInsert    Key = "insert"
	KeyUp        Key = "up"
	KeyDown      Key = "down"
	KeyLeft      Key = "left"
	KeyRight     Key = "right"
	KeyHome      Key = "home"
	KeyEnd       Key = "end"
	KeyPageUp    Key = "pageup"
	KeyPageDown  Key = "pagedown"
	KeyMenu      Key = "menu"
)

// Rune returns the character of a key that is one.
func (k Key) Rune() (rune, bool) {
	r, size := utf8.DecodeRuneInString(string(k))
	return r, size > 0 && size == len(k) && r != utf8.RuneError
}

// Function returns n for the key "fn".
func (k Key) Function() (int, bool) {
	n, err := strconv.Atoi(strings.TrimPrefix(string(k), "f"))
	return n, err == nil && n >= 1 && n <= 24 && string(k) == "f"+strconv.Itoa(n)
}

// A Chord is one key with the modifiers held around it.
type Chord struct {
	Mods Modifier
	Key  Key
}

func (c Chord) String() string {
	var b strings.Builder
	for i, name := range []string{"ctrl+", "alt+", "shift+", "cmd+", "fn+"} {
		if c.Mods.Has(1 << i) {
			b.WriteString(name)
		}
	}
	return b.String() + string(c.Key)
}

var modifierNames = map[string]Modifier{
	"ctrl": Ctrl, "control": Ctrl, "alt": Alt, "option": Alt, "shift": Shift, "fn": Fn,
	"cmd": Meta, "command": Meta, "meta": Meta, "super": Meta, "win": Meta,
}

var keyNames = map[string]Key{
	"return": KeyReturn, "enter": KeyReturn, "tab": KeyTab, "escape": KeyEscape, "esc": KeyEscape,
	"space": KeySpace, " ": KeySpace, "backspace": KeyBackspace, "delete": KeyDelete, "del": KeyDelete,
	"insert": KeyInsert, "ins": KeyInsert, "home": KeyHome, "end": KeyEnd, "menu": KeyMenu,
	"up": KeyUp, "down": KeyDown, "left": KeyLeft, "right": KeyRight,
	"arrowup": KeyUp, "arrowdown": KeyDown, "arrowleft": KeyLeft, "arrowright": KeyRight,
	"pageup": KeyPageUp, "pgup": KeyPageUp, "pagedown": KeyPageDown, "pgdn": KeyPageDown,
	"plus": "+", "minus": "-",
}

// ParseModifiers reads modifier names such as "ctrl" and "option".
func ParseModifiers(names []string) (Modifier, error) {
	var mods Modifier
	for _, name := range names {
		m, ok := modifierNames[strings.ToLower(strings.TrimSpace(name))]
		if !ok {
			return 0, InvalidArguments.Errorf("%.40q is not a modifier. Use ctrl, shift, alt, cmd or fn", name)
		}
		mods |= m
	}
	return mods, nil
}

// ParseChord reads a chord such as "return", "ctrl+shift+s" or "ctrl++". A
// capital letter means shift only where it stands alone: "Ctrl+S" is ctrl+s.
func ParseChord(s string) (Chord, error) {
	var c Chord
	name := s
	if i := strings.LastIndex(strings.TrimSuffix(s, "+"), "+"); i >= 0 {
		var err error
		if c.Mods, err = ParseModifiers(strings.Split(s[:i], "+")); err != nil {
			return Chord{}, err
		}
		name = s[i+1:]
	}
	if name != " " {
		name = strings.TrimSpace(name)
	}
	lower := strings.ToLower(name)
	if key, ok := keyNames[cmp.Or(strings.NewReplacer(" ", "", "_", "", "-", "").Replace(lower), lower)]; ok {
		c.Key = key
		return c, nil
	}
	c.Key = Key(lower)
	if _, ok := c.Key.Function(); ok {
		return c, nil
	}
	if r, ok := c.Key.Rune(); ok && unicode.IsPrint(r) && (name == lower || name == strings.ToUpper(lower)) {
		if c.Mods == 0 && lower != name {
			c.Mods = Shift
		}
		return c, nil
	}
	return Chord{}, InvalidArguments.Errorf("%.40q is not a key. Use one character, return, tab, escape, space, "+
		"backspace, delete, insert, up, down, left, right, home, end, pageup, pagedown, menu or f1-f24", name)
}
