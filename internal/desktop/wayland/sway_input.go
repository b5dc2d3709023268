//go:build linux

package wayland

import (
	"context"
	"image"
	"slices"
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

// plug returns the devices on a seat, and reports whether apps have yet to learn of them.
func (s *sway) plug(ctx context.Context, name string) (v *virtualSeat, news bool, err error) {
	s.seatsMu.Lock()
	defer s.seatsMu.Unlock()
	id, err := s.bound.named(ctx, "wl_seat", name)
	if err != nil {
		return nil, false, err
	}
	if id == 0 {
		return nil, false, desktop.Unsupported.Errorf("sway has no seat %s to send input through. Use an element's index", name)
	}
	before, err := s.seat(ctx, name)
	old := s.seats[name]
	// sway does not say whose a virtual device is, so any change of the list may be the loss of these.
	if err != nil || old != nil && old.id == id && slices.Equal(before.Devices, old.listed.Devices) {
		return old, false, err
	}
	v = &virtualSeat{conn: s.conn, name: name, id: id}
	v.keyboard = keyboard{send: v.sendKey, sync: s.conn.Sync}
	v.mouse = s.conn.Send(s.bound.one(virtualPointers, 1), 0, id, wire.New)
	v.typing = s.conn.Send(s.bound.one(virtualKeyboards, 1), 0, id, wire.New)
	if err := v.load(keymapFor(nil)); err != nil {
		return nil, false, err
	}
	old.destroy()
	s.seats[name] = v
	if err := s.conn.Sync(ctx); err != nil {
		return nil, false, err
	}
	v.listed, err = s.seat(ctx, name)
	return v, before.Capabilities != v.listed.Capabilities, err
}

func (s *sway) unplug(name string) {
	s.seatsMu.Lock()
	defer s.seatsMu.Unlock()
	s.seats[name].destroy()
	delete(s.seats, name)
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

// swayDevices are a virtual seat in use for one window.
type swayDevices struct {
	*virtualSeat
	sway    *sway
	target  pane
	layout  image.Rectangle // all outputs
	mode    desktop.Mode
	moved   bool
	buttons int          // that are down
	home    *image.Point // where the person's pointer was
}

func (s *sway) devices(ctx context.Context, sc *scene, p pane, mode desktop.Mode) (devices, error) {
	if l := s.missing(inputProtocols...); l != nil {
		return nil, l.refuse("pointer or keyboard")
	}
	if mode == desktop.Background {
		if err := s.admitBackground(ctx, sc, p); err != nil {
			return nil, err
		}
	}
	d := &swayDevices{sway: s, target: p, mode: mode}
	for _, o := range sc.outputs {
		d.layout = d.layout.Union(o.area)
	}
	return d, nil
}

func (d *swayDevices) ready(ctx context.Context) (err error) {
	s, name := d.sway, personSeat
	var binding struct{ Name string }
	if err := s.ask(ctx, ipcBindingState, "", &binding); err != nil {
		return err
	} else if binding.Name != "default" {
		return desktop.NotActionable.Errorf("sway is in its mode %.40q, where it takes the keys itself. Try again when the person has left it", binding.Name)
	}
	if d.mode == desktop.Background {
		name = agentSeat
		if err := s.focusAgent(ctx, d.target); err != nil {
			return err
		}
	}
	var news bool
	if d.virtualSeat, news, err = s.plug(ctx, name); err != nil || !news {
		return err
	}
	return awaitPlugging(ctx, s.apps, d.target)
}

func (d *swayDevices) focused(ctx context.Context) (bool, error) {
	seat, err := d.sway.seat(ctx, d.name)
	return seat.Focus == d.target.ID && seat.plugged(), err
}

func (d *swayDevices) move(ctx context.Context, to image.Point) error {
	if !d.moved {
		if err := pause(ctx, d.sway.unsettled()); err != nil {
			return err
		}
		if d.moved = true; d.mode == desktop.Foreground {
			if at, err := d.sway.pointer(ctx); err == nil {
				d.home = &at
			}
		}
	}
	// It takes two steps within the unit, since the first may only enter the window,
	// and some widgets wait for a move.
	const quarters = 4
	to, size := to.Sub(d.layout.Min).Mul(quarters), d.layout.Size().Mul(quarters)
	d.conn.Send(d.mouse, pointerMoveTo, now(), to.X+1, to.Y+1, size.X, size.Y)
	d.conn.Send(d.mouse, pointerFrame)
	return d.point(ctx, pointerMoveTo, now(), to.X+2, to.Y+1, size.X, size.Y)
}

func (d *swayDevices) point(ctx context.Context, request int, args ...any) error {
	d.conn.Send(d.mouse, request, args...)
	d.conn.Send(d.mouse, pointerFrame)
	return d.conn.Sync(ctx)
}

func (d *swayDevices) button(ctx context.Context, code int, down bool) error {
	d.buttons += 2*state(down) - 1
	return d.point(ctx, pointerButton, now(), code, state(down))
}

func (d *swayDevices) wheel(ctx context.Context, axis, sign int) error {
	return d.point(ctx, pointerNotch, now(), axis, wire.Fixed(sign*notchLength), sign)
}

func (d *swayDevices) tap(ctx context.Context, key desktop.Key) error {
	return d.strikeKey(ctx, key, func(r rune) (stroke, error) {
		_, err := d.learn(ctx, []rune{r})
		return d.keymap[r], err
	})
}

func (d *swayDevices) write(ctx context.Context, text []rune) (int, error) {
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
func (d *swayDevices) learn(ctx context.Context, text []rune) (bool, error) {
	if _, have := d.keymap[text[0]]; have {
		return false, nil
	}
	if err := d.sway.apps.Ping(ctx, d.target.Window); err != nil {
		return false, err
	}
	if d.target.x11 {
		if err := pause(ctx, time.Until(d.lastKey.Add(x11KeymapDelay))); err != nil {
			return false, err
		}
	}
	held := d.held
	d.change(0) // A new keymap starts with none.
	defer d.change(held)
	return true, d.load(keymapFor(text))
}

// putBack warps the pointer, which unlike a move takes no focus along and closes no menu.
func (d *swayDevices) putBack(ctx context.Context) error {
	if d.home == nil {
		return nil
	}
	return d.sway.command(ctx, "seat %s cursor set %d %d", personSeat, d.home.X, d.home.Y)
}
