//go:build linux

package x11

import (
	"context"
	"errors"
	"sync"

	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/keysym"
)

// lockStates are the states of Caps Lock and Num Lock, under each of which a
// chord must be grabbed.
var lockStates = []uint16{0, xproto.ModMaskLock, xproto.ModMask2, xproto.ModMaskLock | xproto.ModMask2}

func typesText(c desktop.Chord) bool {
	_, character := c.Key.Rune()
	return c.Mods&^desktop.Shift == 0 && (character || c.Key == desktop.KeySpace)
}

// strokeOf returns the person's key for a chord. It has no code if their layout lacks one.
func (c *conn) strokeOf(ctx context.Context, chord desktop.Chord) (stroke, error) {
	symbol, err := keysym.OfKey(chord.Key)
	if err != nil {
		return stroke{}, err
	}
	m, err := c.keymapOf(ctx, person.keyboard)
	if err != nil {
		return stroke{}, err
	}
	s := m.strokes[xproto.Keysym(symbol)]
	s.mods |= modifierMask(chord.Mods)
	return s, nil
}

// grabKey grabs a key for this connection, and reports whether it was free.
func (c *conn) grabKey(ctx context.Context, s stroke) (bool, error) {
	cookie := xproto.GrabKeyChecked(c.x, false, c.root, s.mods, s.code, xproto.GrabModeAsync, xproto.GrabModeAsync)
	if err := c.sync(ctx); err != nil {
		return false, err
	}
	err := cookie.Check()
	if _, taken := errors.AsType[xproto.AccessError](err); taken {
		return false, nil
	}
	return err == nil, explain(err)
}

// ownGrabs counts the keys that this connection has grabbed.
type ownGrabs struct {
	mu   sync.Mutex
	keys map[stroke]int
}

// Reserved implements [desktop.Shortcuts]. The server tells who has grabbed a key
// only by refusing it to others, so we try, in both ways that keys are grabbed.
func (d *Display) Reserved(ctx context.Context, chord desktop.Chord) (bool, error) {
	if keysym.LeavesSession(chord) {
		return true, nil
	}
	c := d.c
	s, err := c.strokeOf(ctx, chord)
	if err != nil || s.code == 0 || typesText(chord) {
		return false, err
	}
	d.grabs.mu.Lock()
	defer d.grabs.mu.Unlock()
	if d.grabs.keys[s] > 0 {
		return true, nil
	}
	// Each grab is undone in the same write. Only a chord is tried, since a plain key
	// might be the very one that the person is typing.
	core := xproto.GrabKeyChecked(c.x, false, c.root, s.mods, s.code, xproto.GrabModeAsync, xproto.GrabModeAsync)
	xproto.UngrabKey(c.x, s.code, c.root, s.mods)
	modern := c.ask(extInput, xiPassiveGrab, uint32(0), c.root, uint32(0), uint32(s.code), allMasters, uint16(1), uint16(0),
		byte(xiGrabKeycode), flowing, flowing, false, uint16(0), uint32(s.mods))
	c.tell(extInput, xiPassiveUngrab, c.root, uint32(s.code), allMasters, uint16(1), uint32(xiGrabKeycode), uint32(s.mods))
	refused, err := await(ctx, c, modern.Reply)
	if err != nil {
		return false, err
	}
	return core.Check() != nil || le.Uint16(refused[8:]) > 0, nil
}

// Grab implements [desktop.Shortcuts].
func (d *Display) Grab(ctx context.Context, chord desktop.Chord, pressed func()) (func(), error) {
	c := d.c
	s, err := c.strokeOf(ctx, chord)
	if err != nil {
		return nil, err
	}
	if s.code == 0 {
		return nil, desktop.NotActionable.Errorf("the keyboard layout has no key for %s. Choose another chord", chord)
	}
	unlisten := c.listen(func(e event) {
		const modifiers = 0xff &^ xproto.ModMaskLock &^ xproto.ModMask2
		if e.kind() == xproto.KeyPress && xproto.Keycode(e[1]) == s.code && e.u16(28)&modifiers == s.mods {
			go pressed()
		}
	})
	d.grabs.mu.Lock()
	d.grabs.keys[s]++
	d.grabs.mu.Unlock()
	stop := sync.OnceFunc(func() {
		unlisten()
		d.grabs.mu.Lock()
		defer d.grabs.mu.Unlock()
		if d.grabs.keys[s]--; d.grabs.keys[s] == 0 {
			for _, locks := range lockStates {
				xproto.UngrabKey(c.x, s.code, c.root, s.mods|locks)
			}
			c.flush()
		}
	})
	for _, locks := range lockStates {
		free, err := c.grabKey(ctx, stroke{s.code, s.mods | locks})
		if err == nil && !free {
			err = desktop.NotActionable.Errorf("another program already uses %s. Choose another chord", chord)
		}
		if err != nil {
			stop()
			return nil, err
		}
	}
	return stop, nil
}
