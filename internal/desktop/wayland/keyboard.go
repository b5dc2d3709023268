//go:build linux

package wayland

import (
	"context"
	"strconv"

	"deskhand/internal/desktop"
)

// level3 is the modifier that AltGr holds, beside those that a chord can name.
const level3 desktop.Modifier = 1 << 7

// modifierKeys gives each modifier's key by its kernel code, its XKB mask and its keysym.
var modifierKeys = []modifierKey{
	{desktop.Ctrl, 29, 1 << 2, 0xffe3},
	{desktop.Alt, 56, 1 << 3, 0xffe9},
	{desktop.Shift, 42, 1 << 0, 0xffe1},
	{desktop.Meta, 125, 1 << 6, 0xffeb},
	{level3, 84, 1 << 7, 0xfe03},
}

type modifierKey struct {
	mod          desktop.Modifier
	code         int
	mask, symbol uint32
}

// A stroke is a key, by its kernel code, and the modifiers that choose its level.
type stroke struct {
	code int
	mods desktop.Modifier
}

// levels are the modifiers of a key's four levels.
var levels = [4]desktop.Modifier{0, desktop.Shift, level3, level3 | desktop.Shift}

// namedCodes are the keys that lie in the same place in every layout.
var namedCodes = func() map[desktop.Key]int {
	codes := map[desktop.Key]int{
		desktop.KeyEscape: 1, desktop.KeyBackspace: 14, desktop.KeyTab: 15, desktop.KeyReturn: 28, desktop.KeySpace: 57,
		desktop.KeyHome: 102, desktop.KeyUp: 103, desktop.KeyPageUp: 104, desktop.KeyLeft: 105, desktop.KeyRight: 106,
		desktop.KeyEnd: 107, desktop.KeyDown: 108, desktop.KeyPageDown: 109, desktop.KeyInsert: 110, desktop.KeyDelete: 111,
		desktop.KeyMenu: 127, "f11": 87, "f12": 88,
	}
	for n := 1; n <= 10; n++ {
		codes[desktop.Key("f"+strconv.Itoa(n))] = 58 + n
	}
	for n := 13; n <= 24; n++ {
		codes[desktop.Key("f"+strconv.Itoa(n))] = 170 + n
	}
	return codes
}()

// A keyboard presses keys by their codes, and knows which modifiers it holds.
type keyboard struct {
	// send passes one event on. held is the modifiers that are down after it.
	send func(code int, down bool, held desktop.Modifier)
	sync func(context.Context) error
	held desktop.Modifier
}

func (k *keyboard) hold(ctx context.Context, mods desktop.Modifier) error {
	if mods &^= desktop.Fn; mods == k.held {
		return nil
	}
	k.change(mods)
	return k.sync(ctx)
}

func (k *keyboard) change(mods desktop.Modifier) {
	for _, m := range modifierKeys {
		if mods.Has(m.mod) != k.held.Has(m.mod) {
			k.held ^= m.mod
			k.send(m.code, mods.Has(m.mod), k.held)
		}
	}
}

// strike presses and releases a key in one go, so that none can stay down or repeat.
func (k *keyboard) strike(ctx context.Context, s stroke) error {
	before := k.held
	k.change(before | s.mods)
	k.send(s.code, true, k.held)
	k.send(s.code, false, k.held)
	k.change(before)
	ctx, cancel := releasing(ctx) // The key is sent, and must be counted.
	defer cancel()
	return k.sync(ctx)
}

// strikeKey strikes a chord's key, given how to type a character.
func (k *keyboard) strikeKey(ctx context.Context, key desktop.Key, find func(rune) (stroke, error)) error {
	if code, ok := namedCodes[key]; ok {
		return k.strike(ctx, stroke{code: code})
	}
	r, ok := key.Rune()
	if !ok {
		return errNoKey
	}
	s, err := find(r)
	if err != nil {
		return err
	}
	return k.strike(ctx, s)
}
