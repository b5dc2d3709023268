//go:build linux

package wayland

import (
	"context"
	"image"
	"sync/atomic"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/wayland/wire"
)

var errNoPosition = desktop.Unsupported.Errorf("sway does not tell where the pointer is just now. Try again")

// pointer finds the person's pointer. sway tells only the surface that is under it,
// so each output is covered with a clear one for the length of a round trip.
func (s *sway) pointer(ctx context.Context) (image.Point, error) {
	const getPointer, releasePointer, entered = 0, 1, 0
	sc, err := s.scene(ctx)
	if err != nil {
		return image.Point{}, err
	}
	now, err := s.seat(ctx, personSeat)
	if err != nil {
		return image.Point{}, err
	}
	seat, err := s.bound.named(ctx, "wl_seat", personSeat)
	if err != nil || seat == 0 || now.Capabilities&hasPointer == 0 || s.missing(layerShell, "wp_viewporter") != nil {
		return image.Point{}, errNoPosition
	}
	var found atomic.Pointer[image.Point]
	defer s.conn.Send(s.conn.Send(seat, getPointer, wire.Handler(func(e *wire.Event) {
		if e.Opcode == entered {
			_, _ = e.Uint(), e.Object()
			found.Store(new(image.Pt(int(e.Fixed()), int(e.Fixed()))))
		}
	})), releasePointer)
	clearPixel, err := s.bound.newBuffer(shape{formatARGB, 1, 1, 4})
	if err != nil {
		return image.Point{}, err
	}
	defer clearPixel.close()
	for _, o := range sc.outputs {
		if err := s.veil(ctx, o, clearPixel); err != nil {
			return image.Point{}, err
		}
		if at := found.Load(); at != nil {
			return at.Add(o.area.Min), nil
		}
	}
	return image.Point{}, errNoPosition
}

// veil stretches a pixel over an output, and takes it away again.
func (s *sway) veil(ctx context.Context, o output, pixel *buffer) error {
	const getViewport, setDestination, destroyViewport = 1, 2, 0
	h, err := s.bound.newSheet(ctx, o, layerOverlay, true)
	if err != nil {
		return err
	}
	defer h.close()
	viewport := s.conn.Send(s.bound.one("wp_viewporter", 1), getViewport, wire.New, h.surface)
	defer s.conn.Send(viewport, destroyViewport)
	if err := h.place(ctx, o.area.Sub(o.area.Min)); err != nil {
		return err
	}
	s.conn.Send(viewport, setDestination, o.area.Dx(), o.area.Dy())
	h.show(pixel.id)
	return s.conn.Sync(ctx)
}
