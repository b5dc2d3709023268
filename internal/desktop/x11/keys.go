//go:build linux

package x11

import (
	"context"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/keysym"
)

const (
	// burst is the most keys that are sent before the app must have caught up, and
	// so the most that still arrive after a cancellation.
	burst = 100
	// readKeysWithin is how long spare keys keep their symbols for an app that is slow to read them.
	readKeysWithin = time.Second
	// reentryPoll is longer than an app sleeps while it waits for the input method.
	reentryPoll = 3 * time.Millisecond
	// noRepeat is a bit of a key's state that means nothing. Without it, Firefox drops a
	// press that waits behind the same key, back from the input method, as its repeat.
	noRepeat = 1 << 15
)

// Key implements [desktop.Input].
func (in *input) Key(ctx context.Context, c desktop.Chord) error {
	symbol, err := keysym.OfKey(c.Key)
	if err != nil {
		return err
	}
	if keysym.LeavesSession(c) {
		return desktop.Protected.Errorf("%s would go to the X server and not to the window. Use another chord", c)
	}
	_, err = in.send(ctx, typing{symbols: []xproto.Keysym{xproto.Keysym(symbol)}, mods: modifierMask(c.Mods)})
	return err
}

// A typing is keys that are yet to be pressed.
type typing struct {
	symbols  []xproto.Keysym
	mods     uint16
	filtered bool // by an input method
}

// Text implements [desktop.Input].
func (in *input) Text(ctx context.Context, text string) (int, error) {
	t := typing{filtered: in.h.d.c.hasInputMethod(ctx)}
	composing := t.filtered && composes()
	for _, r := range text {
		symbol := xproto.Keysym(keysym.OfRune(r))
		if composing {
			symbol = pastComposers(symbol)
		}
		t.symbols = append(t.symbols, symbol)
	}
	return in.send(ctx, t)
}

// MayReorder implements [desktop.Reorderer].
func (in *input) MayReorder(ctx context.Context) bool {
	return in.lease.kit.reenters && in.h.d.c.hasInputMethod(ctx)
}

// send presses the keys in bursts, and returns how many it pressed.
func (in *input) send(ctx context.Context, t typing) (sent int, err error) {
	most, kit := burst, in.lease.kit
	singly := t.filtered && kit.reenters
	if singly || in.mode == desktop.Foreground { // Not one key may be on its way when the focus leaves.
		most = 1
	}
	// An app looks a key up when it reads the event, so a spare key can be given
	// another symbol only after that.
	for wait := in.h.usesSpareKeys() || singly; sent < len(t.symbols); wait = true {
		if wait {
			if err := in.catchUp(ctx, singly); err != nil {
				return sent, err
			}
		}
		next := t
		next.symbols = t.symbols[sent:min(len(t.symbols), sent+most)]
		err := in.step(ctx, func(cl client) error {
			n, err := in.burst(ctx, cl, next)
			sent += n
			return err
		})
		if err != nil {
			return sent, err
		}
	}
	return sent, nil
}

// catchUp waits until the app has read the keys and the keymap.
func (in *input) catchUp(ctx context.Context, singly bool) error {
	c := in.h.d.c
	cl, err := in.target(ctx)
	if err == nil {
		err = c.ping(ctx, cl)
	}
	switch {
	case err != nil:
		return err
	case singly:
		return c.awaitRest(ctx, cl.PID, reentryPoll)
	case in.lease.kit.slowToRemap && in.h.usesSpareKeys():
		return c.awaitRest(ctx, cl.PID, 0)
	default:
		return nil
	}
}

// burst presses as many of the keys as can go together, which may be none until
// the app has caught up.
func (in *input) burst(ctx context.Context, cl client, t typing) (int, error) {
	h, c, l := in.h, in.h.c, in.lease
	m, err := c.keymapOf(ctx, person.keyboard)
	if err != nil {
		return 0, err
	}
	spare := slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.spare, h.journal.Keys))))
	spare = slices.DeleteFunc(spare, func(code xproto.Keycode) bool { return !m.isLent(code) })
	if l.kit.chordsByPlace && t.mods&^xproto.ModMaskShift != 0 {
		addLatinKeys(m.strokes, spare)
	}
	strokes, lent := plan(m.strokes, spare, m.levels, t.symbols)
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
	if len(lent) > 0 && !m.lends(spare, lent) {
		if h.lendSpareKeys(l, m, spare, lent); l.kit.slowToRemap && !slices.Equal(lent, in.lent) {
			in.lent = lent
			return 0, nil
		}
	}
	if !l.kit.messages {
		c.driving(l.seat.pair, func() {
			for _, s := range strokes {
				c.lockModifiers(l.seat.keyboard, s.mods|t.mods)
				c.tap(s.code)
			}
			c.lockModifiers(l.seat.keyboard, 0)
		})
		return len(strokes), nil
	}
	var step uint32
	if t.filtered { // Firefox knows a key that the input method gives back by its time.
		step, strokes = 1, strokes[:min(uint32(len(strokes)), now-h.keyTime)]
		t.mods |= noRepeat
	}
	for i, s := range strokes {
		h.keyTime = now - step*uint32(len(strokes)-1-i)
		c.sendKey(xproto.KeyPress, cl.id(), stroke{s.code, s.mods | t.mods}, h.keyTime)
		c.sendKey(xproto.KeyRelease, cl.id(), stroke{s.code, s.mods | t.mods}, h.keyTime)
	}
	return len(strokes), nil
}

// addLatinKeys gives the letters that a layout lacks the keys that they have in
// the US layout, which is what a person presses for a chord there.
func addLatinKeys(layout map[xproto.Keysym]stroke, spare []xproto.Keycode) {
	for first, row := range map[int]string{24: "qwertyuiop", 38: "asdfghjkl", 52: "zxcvbnm"} {
		for i, letter := range row {
			if s, ok := layout[xproto.Keysym(letter)]; !ok || slices.Contains(spare, s.code) {
				layout[xproto.Keysym(letter)] = stroke{code: xproto.Keycode(first + i)}
			}
		}
	}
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
