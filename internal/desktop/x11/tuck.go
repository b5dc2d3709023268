//go:build linux

package x11

import (
	"context"

	"github.com/jezek/xgb/xproto"
)

// tuck puts an app's menus directly over its window, and so under the windows that
// cover that. A window manager may shuffle them, so a press tucks them again.
func (h *hands) tuck(ctx context.Context, l *lease) {
	lineage, err := h.c.lineage(ctx, l.window)
	if err != nil {
		return
	}
	below := lineage[len(lineage)-1]
	menus, _ := h.popupsOf(ctx, l) // What cannot be read is not open.
	for _, w := range menus {
		h.c.stack(w, xproto.StackModeAbove, below)
		below = w
	}
	l.tucked = len(menus) > 0
}

// untuck puts the menus back on top, where the person who turns to the app sees them.
func (h *hands) untuck(ctx context.Context, l *lease) {
	if !l.tucked {
		return
	}
	menus, _ := h.popupsOf(ctx, l) // What cannot be read is not open.
	for _, w := range menus {
		xproto.ConfigureWindow(h.c.x, w, xproto.ConfigWindowStackMode, []uint32{xproto.StackModeAbove})
	}
	l.tucked = false
}

// popupsOf returns an app's menus and tooltips from back to front.
func (h *hands) popupsOf(ctx context.Context, l *lease) (popups []xproto.Window, _ error) {
	layers, err := h.c.layers(ctx)
	for _, layer := range layers {
		if h.c.isPopupOf(layer, l.window) {
			popups = append(popups, layer.id)
		}
	}
	return popups, err
}
