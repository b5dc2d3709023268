//go:build linux

package wayland

import (
	"context"
	"image"
	"slices"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/wayland/wire"
)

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
	if v, err = newVirtualKeyboard(&s.bound, id); err != nil {
		return nil, false, err
	}
	v.name, v.mouse = name, s.conn.Send(s.bound.one(virtualPointers, 1), 0, id, wire.New)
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

// swayDevices are a virtual seat in use for one window.
type swayDevices struct {
	typist
	sway    *sway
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
	d := &swayDevices{sway: s, mode: mode, layout: sc.layout()}
	d.typist = typist{apps: s.apps, bound: &s.bound, target: p, confirm: d.focused, slowToLearn: p.x11}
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
		if err := desktop.Pause(ctx, d.sway.unsettled()); err != nil {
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

// putBack warps the pointer, which unlike a move takes no focus along and closes no menu.
func (d *swayDevices) putBack(ctx context.Context) error {
	if d.home == nil {
		return nil
	}
	return d.sway.command(ctx, "seat %s cursor set %d %d", personSeat, d.home.X, d.home.Y)
}
