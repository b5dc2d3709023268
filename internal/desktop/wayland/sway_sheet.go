//go:build linux

package wayland

import (
	"context"
	"image"
	"sync/atomic"

	"deskhand/internal/desktop/wayland/wire"
)

const layerShell = "zwlr_layer_shell_v1"

// The layers above the windows.
const layerTop, layerOverlay = 2, 3

// The requests of a surface and of a layer surface.
const (
	surfaceDestroy, surfaceAttach, surfaceDamage, surfaceInput, surfaceCommit   = 0, 1, 2, 5, 6
	layerSize, layerAnchor, layerZone, layerMargin, layerAcknowledge, layerGone = 0, 1, 2, 3, 6, 7
)

// A sheet is a surface of deskhand's own in one of the layers above an output's windows.
type sheet struct {
	conn           *wire.Conn
	surface, layer wire.Object
	placed, closed atomic.Bool
	serial         atomic.Uint32
	announced      image.Rectangle
	spare          int // a margin without effect, since sway 1.7 answers only a change
}

// newSurface returns a surface that the pointer passes through unless it is solid.
func (r *registry) newSurface(solid bool) wire.Object {
	const createSurface, createRegion, destroyRegion = 0, 1, 0
	c, compositor := r.conn, r.one("wl_compositor", 1)
	surface := c.Send(compositor, createSurface, wire.New)
	if !solid {
		nothing := c.Send(compositor, createRegion, wire.New)
		c.Send(surface, surfaceInput, nothing)
		c.Send(nothing, destroyRegion)
	}
	return surface
}

func putOn(c *wire.Conn, surface, buffer wire.Object) {
	c.Send(surface, surfaceAttach, buffer, 0, 0)
	c.Send(surface, surfaceDamage, 0, 0, maxSide, maxSide)
	c.Send(surface, surfaceCommit)
}

// newSheet makes one that does not show yet.
func (r *registry) newSheet(ctx context.Context, o output, layer int, solid bool) (*sheet, error) {
	const getLayer, configure = 0, 0
	id, err := r.named(ctx, "wl_output", o.name)
	if err != nil {
		return nil, err
	} else if id == 0 {
		return nil, errNoFrame
	}
	c := r.conn
	h := &sheet{conn: c, surface: r.newSurface(solid)}
	h.layer = c.Send(r.one(layerShell, 1), getLayer, wire.Handler(func(e *wire.Event) {
		if e.Opcode == configure {
			h.serial.Store(e.Uint())
			h.placed.Store(true)
		} else { // Its output has gone.
			h.closed.Store(true)
		}
	}), h.surface, id, layer, "deskhand")
	return h, nil
}

// announce sends the requests of place ahead.
func (h *sheet) announce(area image.Rectangle) {
	const topLeft, overPanels = 1 | 4, -1
	h.placed.Store(false)
	h.conn.Send(h.layer, layerSize, area.Dx(), area.Dy())
	h.conn.Send(h.layer, layerAnchor, topLeft)
	h.conn.Send(h.layer, layerZone, overPanels)
	h.spare ^= 1
	h.conn.Send(h.layer, layerMargin, area.Min.Y, 0, h.spare, area.Min.X)
	h.conn.Send(h.surface, surfaceCommit)
	h.announced = area
}

// place makes a sheet that does not show ready to, over an area in its output's coordinates.
func (h *sheet) place(ctx context.Context, area image.Rectangle) error {
	if h.announced != area {
		h.announce(area)
	}
	h.announced = image.Rectangle{}
	if err := h.conn.Sync(ctx); err != nil {
		return err
	}
	if !h.placed.Load() {
		return errNoFrame
	}
	h.conn.Send(h.layer, layerAcknowledge, h.serial.Load())
	return nil
}

// show puts a buffer on the sheet. With zero it hides the sheet, which must then be placed anew.
func (h *sheet) show(buffer wire.Object) { putOn(h.conn, h.surface, buffer) }

func (h *sheet) close() {
	h.conn.Send(h.layer, layerGone)
	h.conn.Send(h.surface, surfaceDestroy)
}
