//go:build linux

package wayland

import (
	"context"
	"time"

	"golang.org/x/sys/unix"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/wayland/wire"
)

const (
	virtualPointers  = "zwlr_virtual_pointer_manager_v1"
	virtualKeyboards = "zwp_virtual_keyboard_manager_v1"
)

var inputProtocols = []string{virtualPointers, virtualKeyboards}

// The requests of a virtual pointer and keyboard.
const (
	pointerMoveTo, pointerButton, pointerScroll, pointerFrame, pointerNotch, pointerDestroy = 1, 2, 3, 4, 7, 8
	keyboardKeymap, keyboardKey, keyboardModifiers, keyboardDestroy                         = 0, 1, 2, 3
)

const (
	// x11KeymapDelay is the time that an X11 app gets to look its keys up before the
	// keymap changes again. Wayland apps get each keymap in turn with the keys.
	x11KeymapDelay = 150 * time.Millisecond
)

// A virtualSeat is deskhand's pointer and keyboard on one seat. They stay until the
// back end closes: apps lose the focus when a seat's last keyboard goes.
type virtualSeat struct {
	keyboard
	conn              *wire.Conn
	name              string
	id, mouse, typing wire.Object
	keymap            keymap
	listed            seatState // just after they were made
	lastKey           time.Time
}

// now returns the time as input events carry it.
func now() uint32 {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &t) // The clock always exists.
	return uint32(t.Nano() / int64(time.Millisecond))
}

// newVirtualKeyboard returns a seat that has no pointer yet.
func newVirtualKeyboard(r *registry, seat wire.Object) (*virtualSeat, error) {
	v := &virtualSeat{conn: r.conn, id: seat}
	v.keyboard = keyboard{send: v.sendKey, sync: r.conn.Sync}
	v.typing = r.conn.Send(r.one(virtualKeyboards, 1), 0, seat, wire.New)
	if err := v.load(keymapFor(nil)); err != nil {
		return nil, err
	}
	return v, nil
}

// destroy does nothing to a nil seat.
func (v *virtualSeat) destroy() {
	if v != nil {
		v.conn.Send(v.mouse, pointerDestroy)
		v.conn.Send(v.typing, keyboardDestroy)
	}
}

func (v *virtualSeat) load(m keymap) error {
	text := m.xkb()
	f, err := memoryFile(len(text) + 1)
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err := f.WriteString(text); err != nil {
		return err
	}
	const xkbText = 1
	v.conn.Send(v.typing, keyboardKeymap, xkbText, f, len(text)+1)
	v.keymap = m
	return nil
}

// sendKey tells the modifiers both ways: Wayland apps go by the mask, XWayland by the keys.
func (v *virtualSeat) sendKey(code int, down bool, held desktop.Modifier) {
	v.conn.Send(v.typing, keyboardKey, now(), code, state(down))
	v.lastKey = time.Now()
	var mask uint32
	changed := false
	for _, m := range modifierKeys {
		if changed = changed || m.code == code; held.Has(m.mod) {
			mask |= m.mask
		}
	}
	if changed {
		v.conn.Send(v.typing, keyboardModifiers, mask, 0, 0, 0)
	}
}

// A typist types any text into one window, with keymaps made for it.
type typist struct {
	*virtualSeat
	apps        Apps
	bound       *registry
	target      pane
	confirm     func(context.Context) (focused bool, err error)
	slowToLearn bool // the window may be one of X11's
}

func (d *typist) tap(ctx context.Context, key desktop.Key) error {
	return d.strikeKey(ctx, key, func(r rune) (stroke, error) {
		_, err := d.learn(ctx, []rune{r})
		return d.keymap[r], err
	})
}

func (d *typist) write(ctx context.Context, text []rune) (int, error) {
	if cutsKeys(d.target, text[0]) {
		if err := d.commit(ctx, text[0]); err != nil {
			return 0, err
		}
		return 1, nil
	}
	if waited, err := d.learn(ctx, text); waited || err != nil {
		return 0, err // The focus must be confirmed again.
	}
	return 1, d.strike(ctx, d.keymap[text[0]])
}

// learn makes the keymap have the first of text, and reports whether that took a new one.
func (d *typist) learn(ctx context.Context, text []rune) (bool, error) {
	if _, have := d.keymap[text[0]]; have {
		return false, nil
	}
	if err := d.apps.Ping(ctx, d.target.Window); err != nil {
		return false, err
	}
	if d.slowToLearn {
		if err := desktop.Pause(ctx, time.Until(d.lastKey.Add(x11KeymapDelay))); err != nil {
			return false, err
		}
	}
	held := d.held
	d.change(0) // A new keymap starts with none.
	defer d.change(held)
	return true, d.load(keymapFor(text))
}
