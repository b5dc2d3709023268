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
	spare = slices.DeleteFunc(spare, func(code xproto.Keycode) bool { return !m.isLent(code) })
	strokes, lent := plan(m.strokes, spare, m.levels, symbols)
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
		h.lendSpareKeys(l, m, spare, lent)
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
// the spare keys, at each of the levels in turn, and lent lists them in that order.
func plan(layout map[xproto.Keysym]stroke, spare []xproto.Keycode, levels []uint16, symbols []xproto.Keysym) (strokes []stroke, lent []xproto.Keysym) {
	for _, symbol := range symbols {
		s, ok := layout[symbol]
		if !ok || slices.Contains(spare, s.code) {
			i := slices.Index(lent, symbol)
			if i < 0 {
				if i = len(lent); i == len(levels)*len(spare) {
					break
				}
				lent = append(lent, symbol)
			}
			s = stroke{spare[i/len(levels)], levels[i%len(levels)]}
		}
		strokes = append(strokes, s)
	}
	// An empty level would have a lone capital read as its small letter, and would
	// leave a chord with Shift without a symbol.
	for len(lent)%len(levels) != 0 {
		lent = append(lent, lent[len(lent)-1])
	}
	return strokes, lent
}

func (c *conn) sendKey(kind byte, w xproto.Window, s stroke, now uint32) {
	const sameScreen = uint16(1)
	e := pack(kind, s.code, uint16(0), now, c.root, w, uint32(0), uint64(0), s.mods, sameScreen)
	xproto.SendEvent(c.x, false, w, 0, string(e))
}

// lendSpareKeys changes the keymap that the app reads, and no other if that is known.
func (h *hands) lendSpareKeys(l *lease, m *keymap, spare []xproto.Keycode, symbols []xproto.Keysym) {
	h.journal.Keys = spare
	h.note()
	h.lentOn = []device{person.keyboard}
	if !l.kit.keepsKeymap {
		h.lentOn = []device{l.seat.keyboard, person.keyboard}
	}
	for _, keyboard := range h.lentOn {
		h.c.lendKeys(keyboard, m, spare, symbols)
	}
}

func (h *hands) returnSpareKeys(ctx context.Context) {
	if len(h.journal.Keys) > 0 && h.journal.returnKeys(ctx, h.c, h.lentOn...) == nil {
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
