package testdesk

import (
	"context"
	"image"
	"strings"

	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
)

// Active returns the window that _NET_ACTIVE_WINDOW names, or 0.
func (d *Desk) Active() desktop.WindowID {
	return desktop.WindowID(d.number(d.Root, "_NET_ACTIVE_WINDOW"))
}

// Focus returns the top-level window that holds the focus of the person's
// keyboard. If none does, it returns the server's own value.
func (d *Desk) Focus() desktop.WindowID {
	d.tb.Helper()
	focus, err := xproto.GetInputFocus(d.X).Reply()
	d.check(err)
	for w := focus.Focus; w != d.Root; {
		if d.property(w, "WM_STATE") != nil {
			return desktop.WindowID(w)
		}
		tree, err := xproto.QueryTree(d.X, w).Reply()
		if err != nil {
			break
		}
		w = tree.Parent
	}
	return desktop.WindowID(focus.Focus)
}

// Stacking returns the ids of the top-level windows from back to front.
func (d *Desk) Stacking() []desktop.WindowID {
	var ids []desktop.WindowID
	for _, w := range d.Windows() {
		ids = append(ids, w.ID)
	}
	return ids
}

// Devices returns the names of the input devices, as xinput lists them.
func (d *Desk) Devices() []string {
	d.tb.Helper()
	return strings.Split(strings.TrimSpace(d.Output("xinput", "list", "--name-only")), "\n")
}

// A Seat is what the person would notice if it changed.
type Seat struct {
	Focus, Active desktop.WindowID
	Stacking      []desktop.WindowID
	Pointer       image.Point
	Mask          uint16 // the buttons, modifiers and locks in effect
	Held          []int  // the keycodes that are down
}

// Seat returns the present state of the person's focus, windows and devices.
func (d *Desk) Seat() Seat {
	d.tb.Helper()
	pointer, err := xproto.QueryPointer(d.X, d.Root).Reply()
	d.check(err)
	keys, err := xproto.QueryKeymap(d.X).Reply()
	d.check(err)
	seat := Seat{
		Focus: d.Focus(), Active: d.Active(), Stacking: d.Stacking(),
		Pointer: image.Pt(int(pointer.RootX), int(pointer.RootY)), Mask: pointer.Mask,
	}
	for code := range 8 * len(keys.Keys) {
		if keys.Keys[code/8]>>(code%8)&1 != 0 {
			seat.Held = append(seat.Held, code)
		}
	}
	return seat
}

// Screenshot returns what the person sees.
func (d *Desk) Screenshot() *image.RGBA {
	d.tb.Helper()
	img, err := d.Desktop.Screenshot(context.Background())
	d.check(err)
	return img
}

func (d *Desk) screen() image.Rectangle { return d.Window(desktop.WindowID(d.Root)).Bounds() }
