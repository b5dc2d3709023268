//go:build linux

package x11

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
)

// The requests of the keyboard extension.
const (
	xkbUseExtension   = 0
	xkbSelectEvents   = 1
	xkbGetState       = 4
	xkbLatchLockState = 5
	xkbGetMap         = 8
	xkbSetMap         = 9

	xkbAllMapParts = uint16(0xff)
	mapHeaderSize  = 40
)

// A stroke is a key with the modifiers under which it gives the wanted symbol.
type stroke struct {
	code xproto.Keycode
	mods uint16
}

// A keymap is a keyboard's whole mapping.
type keymap struct {
	strokes map[xproto.Keysym]stroke // what the first layout gives with at most Shift
	spare   []xproto.Keycode         // keys that give nothing
	// wide is the type of key with the most symbols that Shift and AltGr reach, and
	// levels holds the modifiers for each of them.
	wide   byte
	levels []uint16

	lowest  xproto.Keycode
	keys    [][]byte // each key's symbols from the lowest on, as the protocol has them
	setting []byte   // an XkbSetMap request for it all, from after the device
}

func (c *conn) keymapOf(ctx context.Context, keyboard device) (*keymap, error) {
	reply, err := await(ctx, c, c.ask(extKeyboard, xkbGetMap, keyboard, xkbAllMapParts, make([]byte, 20)).Reply)
	if err != nil {
		return nil, err
	}
	return parseKeymap(reply)
}

func (m *keymap) equal(other *keymap) bool { return bytes.Equal(m.setting, other.setting) }

func (c *conn) setKeymap(keyboard device, m *keymap) {
	c.tell(extKeyboard, xkbSetMap, keyboard, m.setting)
}

// isLent reports whether a key has the form that lendKeys gives, or no symbols.
func (m *keymap) isLent(code xproto.Keycode) bool {
	i := int(code) - int(m.lowest)
	return i >= 0 && i < len(m.keys) && (slices.Contains(m.spare, code) || m.keys[i][0] == m.wide && len(m.keys[i]) == 8+4*len(m.levels))
}

// lends reports whether the keys already have the symbols that lendKeys would give them.
func (m *keymap) lends(keys []xproto.Keycode, symbols []xproto.Keysym) bool {
	for i, own := range slices.Collect(slices.Chunk(symbols, len(m.levels))) {
		if !bytes.Equal(m.keys[keys[i]-m.lowest][8:], pack(own)) {
			return false
		}
	}
	return true
}

// lendKeys gives the sorted keys the symbols, as many to each as m has levels, or
// takes their symbols away if there are none. It is one request for one keyboard,
// because each makes every app and the window manager load the keymap again.
func (c *conn) lendKeys(keyboard device, m *keymap, keys []xproto.Keycode, symbols []xproto.Keysym) {
	const keySymbols, oneGroup = uint16(2), byte(1)
	if len(keys) == 0 {
		return
	}
	low, high, width := keys[0], keys[len(keys)-1], len(m.levels)
	span := slices.Clone(m.keys[low-m.lowest : int(high-m.lowest)+1])
	for i, code := range keys {
		span[code-low] = make([]byte, 8)
		if i*width < len(symbols) {
			own := make([]xproto.Keysym, width)
			copy(own, symbols[i*width:])
			span[code-low] = pack(uint32(m.wide), oneGroup, byte(width), uint16(width), own)
		}
	}
	body := slices.Concat(span...)
	c.tell(extKeyboard, xkbSetMap, keyboard, keySymbols, uint16(0), m.setting[4:6], uint16(0),
		low, byte(len(span)), uint16(len(body)/4-2*len(span)), make([]byte, 18), body)
}

// lockModifiers makes exactly mods locked on a keyboard, in its first layout.
// Holding modifiers this way leaves no key that could stay down.
func (c *conn) lockModifiers(keyboard device, mods uint16) {
	c.tell(extKeyboard, xkbLatchLockState, keyboard, byte(0xff), byte(mods), true, byte(0), byte(0xff), make([]byte, 5))
}

// changeLocks locks or unlocks some modifiers, and leaves all else alone.
func (c *conn) changeLocks(keyboard device, which, locked uint16) {
	c.tell(extKeyboard, xkbLatchLockState, keyboard, byte(which), byte(locked), make([]byte, 8))
}

// parseKeymap reads the reply to XkbGetMap for all parts of a map.
func parseKeymap(reply []byte) (*keymap, error) {
	r := &reader{data: reply}
	head := r.take(mapHeaderSize)
	const resizeTypes = uint16(1)
	m := &keymap{strokes: map[xproto.Keysym]stroke{}, levels: []uint16{0}, lowest: xproto.Keycode(head[17])}
	// The request counts the same things as the reply, in a slightly different order.
	m.setting = pack(xkbAllMapParts, resizeTypes, head[10:12], head[14:16], head[17], head[20], head[18:20],
		head[21], head[24], head[22:24], head[25:37], head[38:40])
	types := make([][]uint16, head[15])
	for i := range types {
		var whole bool
		if types[i], whole = m.parseType(r); whole && len(types[i]) > len(m.levels) {
			m.wide, m.levels = byte(i), types[i]
		}
	}
	m.setting = append(m.setting, r.data...)
	for i := range head[20] {
		key := r.take(8)
		symbols := r.take(4 * int(le.Uint16(key[6:])))
		if int(key[0]) >= len(types) || r.short {
			return nil, errors.New("the keymap is damaged")
		}
		m.keys = append(m.keys, slices.Concat(key, symbols))
		m.addKey(m.lowest+xproto.Keycode(i), symbols, types[key[0]])
	}
	if r.short {
		return nil, errors.New("the keymap is cut short")
	}
	return m, nil
}

// parseType reads one type of key. It returns the modifiers of its first levels
// as far as those are the usual ones, and whether the type has no others.
func (m *keymap) parseType(r *reader) (levels []uint16, whole bool) {
	const shift, altGr = xproto.ModMaskShift, xproto.ModMask5
	t := r.take(8)
	m.setting = append(m.setting, t...)
	levelOf := map[uint16]int{0: 0}
	for entry := range slices.Chunk(r.take(8*int(t[5])), 8) {
		m.setting = append(m.setting, entry[2:6]...)
		if entry[0] != 0 {
			levelOf[uint16(entry[1])] = int(entry[2])
		}
	}
	if t[6] != 0 {
		for preserved := range slices.Chunk(r.take(4*int(t[5])), 4) {
			m.setting = append(m.setting, preserved...)
		}
	}
	for level, mods := range []uint16{0, shift, altGr, shift | altGr} {
		if levelOf[mods] != level {
			break
		}
		levels = append(levels, mods)
	}
	return levels, len(levels) == int(t[4])
}

func (m *keymap) addKey(code xproto.Keycode, symbols []byte, levels []uint16) {
	if !slices.ContainsFunc(symbols, func(b byte) bool { return b != 0 }) {
		if code > 8 { // Key 8 is the kernel's "no key", which apps drop.
			m.spare = append(m.spare, code)
		}
		return
	}
	for level, mods := range levels[:min(2, len(levels), len(symbols)/4)] {
		symbol := xproto.Keysym(le.Uint32(symbols[4*level:]))
		// The lowest key wins: the higher ones are those that few keyboards have.
		if _, known := m.strokes[symbol]; !known && symbol != 0 {
			m.strokes[symbol] = stroke{code, mods}
		}
	}
}

// modifierMask gives the modifiers the bits that every XKB layout gives them.
func modifierMask(mods desktop.Modifier) uint16 {
	var mask uint16
	for mod, bit := range map[desktop.Modifier]uint16{
		desktop.Shift: xproto.ModMaskShift, desktop.Ctrl: xproto.ModMaskControl,
		desktop.Alt: xproto.ModMask1, desktop.Meta: xproto.ModMask4,
	} {
		if mods.Has(mod) {
			mask |= bit
		}
	}
	return mask
}
