//go:build linux

package wayland

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"os"
	"slices"
	"strings"

	"deskhand/internal/desktop/wayland/wire"
)

// reaches asks sway's own hit test, which alone knows of notifications, menus and the like.
func (d *swayDevices) reaches(ctx context.Context, at image.Point) (bool, error) {
	if focused, err := d.focused(ctx); err != nil || !focused || d.buttons > 0 { // A drag stays with its window.
		return focused, err
	}
	if hit, err := d.hitsTarget(ctx); hit || err != nil || !d.target.x11 {
		return hit, err
	}
	sc, err := d.sway.scene(ctx)
	if err != nil {
		return false, err
	}
	return d.sway.xwayland.inMenu(ctx, sc, d.target, at)
}

// hitsTarget binds a turn of this pointer's wheel to marking the window that is under it,
// and turns it by nothing. sway runs a binding only on a window or one of its menus.
// Anything else hears that a scroll has ended.
func (d *swayDevices) hitsTarget(ctx context.Context) (bool, error) {
	const sideways = 1
	i := slices.IndexFunc(d.listed.Devices, func(dev seatDevice) bool { return dev.isVirtual("pointer") })
	if i < 0 || strings.ContainsAny(d.listed.Devices[i].Identifier, "\"' ;,$") {
		return false, nil
	}
	binding := "--whole-window --input-device=" + d.listed.Devices[i].Identifier + " button7"
	mark := fmt.Sprintf("_deskhand%d", os.Getpid()) // sway shows no mark that starts so.
	sure, cancel := releasing(ctx)
	defer cancel()
	if err := d.sway.command(sure, "bindsym --no-warn %s mark --add %s", binding, mark); err != nil {
		return false, err
	}
	err := d.point(sure, pointerScroll, now(), sideways, wire.Fixed(0))
	hit := d.sway.command(sure, "[con_id=%d con_mark=^%s$] nop", d.target.ID, mark) == nil
	return hit, cmp.Or(err, d.sway.command(sure, "unbindsym %s; unmark %s", binding, mark))
}
