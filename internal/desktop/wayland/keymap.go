//go:build linux

package wayland

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"deskhand/internal/desktop/keysym"
)

// usRows are the character keys of a US keyboard: the code of a row's first key,
// and what its keys type without and with Shift.
var usRows = []struct {
	first          int
	plain, shifted string
}{
	{2, "1234567890-=", "!@#$%^&*()_+"},
	{16, "qwertyuiop[]", "QWERTYUIOP{}"},
	{30, "asdfghjkl;'`", `ASDFGHJKL:"~`},
	{43, `\zxcvbnm,./`, "|ZXCVBNM<>?"},
}

// usKeys says how a US keyboard types each character. spareStrokes are its third
// and fourth levels, which it leaves empty: browsers drop a key whose code is not
// a real one, so other characters go there.
var usKeys, spareStrokes = func() (keys map[rune]stroke, spare []stroke) {
	keys = map[rune]stroke{' ': {code: namedCodes["space"]}}
	for _, row := range usRows {
		for i := range len(row.plain) {
			code := row.first + i
			keys[rune(row.plain[i])], keys[rune(row.shifted[i])] = stroke{code, levels[0]}, stroke{code, levels[1]}
			spare = append(spare, stroke{code, levels[2]}, stroke{code, levels[3]})
		}
	}
	return keys, spare
}()

// A keymap is a US layout with other characters on its spare levels.
type keymap map[rune]stroke

// keymapFor returns a keymap that types as much of the start of text as one can.
func keymapFor(text []rune) keymap {
	m, spare := keymap(maps.Clone(usKeys)), spareStrokes
	for _, r := range text {
		if _, have := m[r]; !have && len(spare) > 0 {
			m[r], spare = spare[0], spare[1:]
		}
	}
	return m
}

// xkb writes the keymap as XKB text. XKB's key codes are the kernel's plus 8.
func (m keymap) xkb() string {
	keys := map[int][4]uint32{}
	put := func(s stroke, symbol uint32) {
		symbols := keys[s.code]
		symbols[slices.Index(levels[:], s.mods)] = symbol
		keys[s.code] = symbols
	}
	for r, s := range m {
		put(s, keysym.OfRune(r))
	}
	for key, code := range namedCodes {
		symbol, _ := keysym.OfKey(key) // Each is a named key.
		put(stroke{code: code}, symbol)
	}
	const backTab = 0xfe20
	put(stroke{namedCodes["tab"], levels[1]}, backTab)
	var codes, symbols, modifiers strings.Builder
	for i, name := range []string{"Control", "Mod1", "Shift", "Mod4", "Mod5"} {
		put(stroke{code: modifierKeys[i].code}, modifierKeys[i].symbol)
		fmt.Fprintf(&modifiers, "modifier_map %s { <K%d> };\n", name, modifierKeys[i].code)
	}
	for _, code := range slices.Sorted(maps.Keys(keys)) {
		fmt.Fprintf(&codes, "<K%d> = %d;\n", code, code+8)
		switch k := keys[code]; {
		case k[1] == 0:
			fmt.Fprintf(&symbols, "key <K%d> { [ %#x ] };\n", code, k[0])
		case k[2] == 0:
			fmt.Fprintf(&symbols, "key <K%d> { [ %#x, %#x ] };\n", code, k[0], k[1])
		default:
			fmt.Fprintf(&symbols, "key <K%d> { type = \"FOUR_LEVEL\", [ %#x, %#x, %#x, %#x ] };\n", code, k[0], k[1], k[2], k[3])
		}
	}
	return "xkb_keymap {\nxkb_keycodes { minimum = 8; maximum = 255;\n" + codes.String() + "};\n" +
		"xkb_types { include \"complete\" };\nxkb_compatibility { include \"complete\" };\n" +
		"xkb_symbols { name[Group1] = \"deskhand\";\n" + symbols.String() + modifiers.String() + "};\n};\n"
}
