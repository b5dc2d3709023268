//go:build linux

package x11

import (
	"context"
	"image"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
)

const (
	// burst is the most keys that are sent before the app must have caught up, and
	// so the most that still arrive after a cancellation.
	burst = 100
	// readKeysWithin is how long spare keys keep their symbols for an app that is slow to read them.
	readKeysWithin = time.Second
)

// Key implements [desktop.Input].
func (in *input) Key(ctx context.Context, c desktop.Chord) error {
	symbol, err := keysymOfKey(c.Key)
	if err != nil {
		return err
	}
	if takenByServer(c) {
		return desktop.Protected.Errorf("%s would go to the X server and not to the window. Use another chord", c)
	}
	_, err = in.send(ctx, []xproto.Keysym{symbol}, modifierMask(c.Mods))
	return err
}

// Text implements [desktop.Input].
func (in *input) Text(ctx context.Context, text string) (int, error) {
	symbols := make([]xproto.Keysym, 0, len(text))
	for _, r := range text {
		symbols = append(symbols, keysymOfRune(r))
	}
	return in.send(ctx, symbols, 0)
}

// send presses the keys for symbols in bursts, and returns how many it pressed.
func (in *input) send(ctx context.Context, symbols []xproto.Keysym, mods uint16) (sent int, err error) {
	most := burst
	if in.mode == desktop.Foreground {
		most = 1 // Not one key may be on its way when the focus leaves.
	}
	for sent < len(symbols) {
		// An app looks a key up when it reads the event, so a spare key can be given
		// another symbol only after that.
		if sent > 0 || in.h.usesSpareKeys() {
			if err := in.h.d.Ping(ctx, in.w); err != nil {
				return sent, err
			}
		}
		err := in.step(ctx, func(cl client) error {
			n, err := in.burst(ctx, cl, symbols[sent:min(len(symbols), sent+most)], mods)
			sent += n
			return err
		})
		if err != nil {
			return sent, err
		}
	}
	return sent, nil
}

// burst presses as many of the symbols as the keymap and its spare keys allow.
func (in *input) burst(ctx context.Context, cl client, symbols []xproto.Keysym, mods uint16) (int, error) {
	h, c, l := in.h, in.h.c, in.lease
	m, err := c.keymapOf(ctx, person.keyboard)
	if err != nil {
		return 0, err
	}
	spare := slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.spare, h.journal.Keys))))
	strokes, lent := plan(m.strokes, spare, symbols, mods != 0)
	if len(strokes) == 0 {
		return 0, desktop.NotActionable.Errorf("the keyboard layout lacks a character and has no unused key to put it on. Use set_value")
	}
	now, err := c.now(ctx, h.clock)
	if err != nil {
		return 0, err
	}
	if err := h.believe(ctx, l, cl); err != nil {
		return 0, err
	}
	if len(lent) > 0 {
		h.mapSpareKeys(spare[:len(lent)/2], lent)
	}
	if l.kit.messages {
		for _, s := range strokes {
			c.sendKey(xproto.KeyPress, cl.id(), stroke{s.code, s.mods | mods}, now)
			c.sendKey(xproto.KeyRelease, cl.id(), stroke{s.code, s.mods | mods}, now)
		}
		return len(strokes), nil
	}
	h.driving(l.seat.pair, func() {
		for _, s := range strokes {
			c.lockModifiers(l.seat.keyboard, s.mods|mods)
			c.fake(xproto.KeyPress, byte(s.code), image.Point{})
			c.fake(xproto.KeyRelease, byte(s.code), image.Point{})
		}
		c.lockModifiers(l.seat.keyboard, 0)
	})
	return len(strokes), nil
}

// plan finds strokes for a prefix of symbols. Those that the layout lacks go on
// spare keys: lent holds two symbols for each, plain and shifted. In a chord Shift
// has a meaning of its own, so there a spare key gives one symbol.
func plan(layout map[xproto.Keysym]stroke, spare []xproto.Keycode, symbols []xproto.Keysym, chord bool) (strokes []stroke, lent []xproto.Keysym) {
	for _, symbol := range symbols {
		s, ok := layout[symbol]
		if !ok || slices.Contains(spare, s.code) {
			i := slices.Index(lent, symbol)
			if i < 0 {
				if i = len(lent); i == 2*len(spare) {
					break
				}
				if lent = append(lent, symbol); chord {
					lent = append(lent, symbol)
				}
			}
			s = stroke{spare[i/2], uint16(i%2) * xproto.ModMaskShift}
		}
		strokes = append(strokes, s)
	}
	if len(lent)%2 == 1 { // The server would read a lone capital as its small letter.
		lent = append(lent, lent[len(lent)-1])
	}
	return strokes, lent
}

func (c *conn) sendKey(kind byte, w xproto.Window, s stroke, now uint32) {
	const sameScreen = uint16(1)
	e := pack(kind, s.code, uint16(0), now, c.root, w, uint32(0), uint64(0), s.mods, sameScreen)
	xproto.SendEvent(c.x, false, w, 0, string(e))
}

// mapKeys gives two symbols to each of the sorted keys, or none if symbols is nil,
// on the keyboard that c is driving. Neighbours go in one request, since each
// request makes every app load the keymap again.
func (c *conn) mapKeys(keys []xproto.Keycode, symbols []xproto.Keysym) {
	if symbols == nil {
		symbols = make([]xproto.Keysym, 2*len(keys))
	}
	for len(keys) > 0 {
		n := 1
		for n < len(keys) && keys[n] == keys[n-1]+1 {
			n++
		}
		xproto.ChangeKeyboardMapping(c.x, byte(n), keys[0], 2, symbols[:2*n])
		keys, symbols = keys[n:], symbols[2*n:]
	}
}

// mapSpareKeys changes the person's keyboard too: most apps read that one's
// keymap, whichever keyboard a key came from.
func (h *hands) mapSpareKeys(keys []xproto.Keycode, symbols []xproto.Keysym) {
	if symbols != nil {
		h.journal.Keys = slices.Compact(slices.Sorted(slices.Values(slices.Concat(h.journal.Keys, keys))))
		h.note()
	}
	for _, s := range h.seats {
		h.driving(s.pair, func() { h.c.mapKeys(keys, symbols) })
	}
	h.c.mapKeys(keys, symbols)
}

func (h *hands) unmapSpareKeys() {
	if len(h.journal.Keys) > 0 {
		h.mapSpareKeys(h.journal.Keys, nil)
		h.journal.Keys = nil
		h.note()
	}
}

func (h *hands) usesSpareKeys() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.journal.Keys) > 0
}

// awaitKeys lets the app read the last spare keys before they lose their symbols.
func (in *input) awaitKeys(ctx context.Context) {
	if in.h.usesSpareKeys() {
		ctx, cancel := context.WithTimeout(ctx, readKeysWithin)
		defer cancel()
		_ = in.h.d.Ping(ctx, in.w) // A frozen app loses those characters, and gets no wrong ones.
	}
}
