//go:build linux

package wayland

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/keysym"
)

// punctuation gives XKB's names for the ASCII characters that are not named as they are written.
var punctuation = map[string]rune{
	"space": ' ', "exclam": '!', "quotedbl": '"', "numbersign": '#', "dollar": '$', "percent": '%', "ampersand": '&',
	"apostrophe": '\'', "parenleft": '(', "parenright": ')', "asterisk": '*', "plus": '+', "comma": ',', "minus": '-',
	"period": '.', "slash": '/', "colon": ':', "semicolon": ';', "less": '<', "equal": '=', "greater": '>', "question": '?',
	"at": '@', "bracketleft": '[', "backslash": '\\', "bracketright": ']', "asciicircum": '^', "underscore": '_',
	"grave": '`', "braceleft": '{', "bar": '|', "braceright": '}', "asciitilde": '~',
}

// keyNamed returns the key that has an XKB name, in any letter case.
func keyNamed(name string) (desktop.Key, bool) {
	name = strings.ToLower(strings.TrimSpace(name))
	if r, ok := punctuation[name]; ok {
		name = string(r)
	}
	c, err := desktop.ParseChord(cmp.Or(map[string]string{"prior": "pageup", "next": "pagedown", "above_tab": "`"}[name], name))
	return c.Key, err == nil
}

// usKeyAt returns the character key of a US keyboard that has this code.
func usKeyAt(code int) (desktop.Key, bool) {
	for r, s := range usKeys {
		if s == (stroke{code: code}) {
			return desktop.Key(r), true
		}
	}
	return "", false
}

// canonical gives the two ways to write a chord, such as ctrl+! and ctrl+shift+1, one form.
func canonical(c desktop.Chord) desktop.Chord {
	c.Mods &^= desktop.Fn
	if r, ok := c.Key.Rune(); ok && usKeys[r].mods != 0 {
		c.Key, _ = usKeyAt(usKeys[r].code)
		c.Mods |= desktop.Shift
	}
	return c
}

// shortcutStroke returns the US key for a shortcut whose letter the layout lacks, as
// a Russian one does. Toolkits then match a shortcut by the key's place.
func shortcutStroke(key desktop.Key, held desktop.Modifier) (stroke, bool) {
	r, _ := key.Rune()
	return usKeys[r], held.Has(desktop.Ctrl|desktop.Alt) && r >= 'a' && r <= 'z'
}

// A layout says how the person's keyboard types.
type layout struct {
	characters map[rune]stroke
	// moved gives the code of a modifier or named key that an option has put elsewhere, by its usual one.
	moved map[int]int
}

var (
	keyCodeLine = regexp.MustCompile(`<([^>\s]+)>\s*=\s*(\d+);`)
	keyBlock    = regexp.MustCompile(`key\s+<([^>\s]+)>\s*\{([^}]*)\}`)
	symbolList  = regexp.MustCompile(`(?:^|,|symbols\[\w+\]\s*=)\s*\[([^\]]*)\]`)
)

// movableKeys are the keys that XKB's options swap, by name and by keysym.
var movableKeys = map[string]int{
	"Control_L": 29, "0xffe3": 29, "Alt_L": 56, "0xffe9": 56, "Escape": 1, "0xff1b": 1, "BackSpace": 14, "0xff08": 14,
}

// parseLayout reads one group of a keymap as libxkbcommon writes it. It knows the
// ASCII characters, and others where they are given by number.
func parseLayout(text string, group int) layout {
	l := layout{map[rune]stroke{}, map[int]int{}}
	codes := map[string]int{}
	for _, line := range keyCodeLine.FindAllStringSubmatch(text, -1) {
		code, _ := strconv.Atoi(line[2])
		codes[line[1]] = code - 8
	}
	const lastOfMainBlock, besideLeftShift, keypadStar = 57, 86, 55
	for _, block := range keyBlock.FindAllStringSubmatch(text, -1) {
		code, groups := codes[block[1]], symbolList.FindAllStringSubmatch(block[2], -1)
		if code <= 0 || len(groups) == 0 || group < 0 {
			continue
		}
		names := strings.Split(strings.Join(strings.Fields(groups[group%len(groups)][1]), ""), ",")
		if usual, ok := movableKeys[names[0]]; ok && (l.moved[usual] == 0 || code == usual) {
			l.moved[usual] = code
		}
		if code > lastOfMainBlock && code != besideLeftShift || code == keypadStar {
			continue
		}
		for level, name := range names[:min(len(names), len(levels))] {
			r, ok := runeNamed(name)
			if known, have := l.characters[r]; ok && (!have || levels[level] < known.mods) {
				l.characters[r] = stroke{code, levels[level]}
			}
		}
	}
	return l
}

// runeNamed returns the character of a keysym such as "a", "comma", "U20AC" or "0x61".
func runeNamed(name string) (rune, bool) {
	if r, ok := punctuation[name]; ok {
		return r, true
	}
	if len(name) == 1 {
		return rune(name[0]), true
	}
	if digits, ok := strings.CutPrefix(name, "U"); ok {
		n, err := strconv.ParseUint(digits, 16, 21)
		return rune(n), err == nil && unicode.IsPrint(rune(n))
	}
	n, err := strconv.ParseUint(name, 0, 32)
	r := rune(n & 0xffffff)
	return r, err == nil && unicode.IsPrint(r) && keysym.OfRune(r) == uint32(n)
}
