//go:build linux

package wayland

import (
	"context"
	"errors"
	"image"
	"slices"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/wayland/wire"
)

// sway tells nothing of what lies above the windows: notifications, panels, launchers,
// menus and tooltips. So a cut from the screen is taken twice, the second time with a
// faint tint on a sheet between the windows and all of those. A pixel that takes the
// tint is a window's, and any other is painted over.

// A sitting is the frames that make one picture of a part of a window.
type sitting struct {
	*sway
	scene  *scene
	target pane
	output output
	area   image.Rectangle
	menus  []image.Rectangle // the target's X11 menus
}

// bleed is how far a sheet reaches beyond the area, since scaling blurs its edge.
const bleed = 2

// maxPairs bounds the wait for what is moving in the window to hold still.
const maxPairs = 5

// take returns the area, with whatever is not the window's painted over.
func (s *sitting) take(ctx context.Context, how desktop.Cutting) (*image.RGBA, error) {
	select {
	case s.camera.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	var seen *uint64 // the sum of the first frame, on which the caller may paint
	quiet := s.camera.hush(s.target.ID)
	defer func() { s.workers.Go(func() { s.finish(seen, quiet) }) }()
	h, unsure, err := s.beneathAll(ctx)
	if err != nil {
		return nil, err
	}
	defer h.putAway()
	first, when, err := s.shoot(ctx, s.output, s.area, new(image.RGBA), func() { h.sheet.announce(h.area) })
	if err != nil {
		return nil, err
	}
	if how.Draft != nil {
		how.Draft(first)
	}
	seen, quiet.from = new(desktop.PixelSum(first, first.Rect)), when
	if err := how.Await(ctx); err != nil { // The next frame shows whether the first still holds.
		return nil, err
	}
	p, err := s.prove(ctx, h, first)
	if err == nil && len(p.doubts) > 0 {
		err = s.findMenus(ctx, h, p)
	}
	if err != nil {
		return nil, err
	}
	if unsure && len(p.covers(s.output.scale)) == 0 {
		const kept = 16
		s.camera.clear = append(s.camera.clear[max(len(s.camera.clear)-kept, 0):], s.area)
	}
	if 4*len(p.doubts) == len(p.img.Pix) {
		return nil, errOverlaid
	}
	return p.masked(s.output.scale), nil
}

var errOverlaid = desktop.NotActionable.Errorf("no pixel on the screen is known to be this window's: an overlay covers it, or all of it keeps changing. Use the outline")

// finish ends the turn. The window's watches ignore the frames that had a tint, so it
// tells them if the window itself has changed since the first.
func (s *sitting) finish(first *uint64, quiet *hush) {
	defer func() { <-s.camera.turn }()
	defer close(quiet.over)
	ctx, cancel := releasing(context.Background())
	defer cancel()
	if first == nil {
		return
	}
	last, when, err := s.shoot(ctx, s.output, s.area, &s.camera.scratch, func() {})
	if quiet.until = when; err != nil || desktop.PixelSum(last, last.Rect) != *first {
		s.listeners.tell(s.target.ID)
	}
}

func (s *sitting) prove(ctx context.Context, h *witness, plain *image.RGBA) (*proof, error) {
	t := tints[0]
	with, err := s.tinted(ctx, h, t)
	if err != nil {
		return nil, err
	}
	p := prove(plain, with, t)
	if len(p.doubts) > 0 { // It is painted on, and the first frame is needed again.
		p.img = cloned(plain)
	}
	// Each frame makes a pair with the last one of the other kind.
	for pair, gained := 1, 1; pair < maxPairs && (p.has(unclear, restless) || gained > 0 && p.has(dulled) && len(p.covers(s.output.scale)) > 0); pair++ {
		switch {
		case p.has(unclear):
			t = tints[1-slices.Index(tints[:], t)]
			fallthrough
		case !h.showing:
			with, err = s.tinted(ctx, h, t)
		default:
			plain, err = s.again(ctx, new(image.RGBA), h.hide)
		}
		if err != nil {
			return nil, err
		}
		gained = p.retry(plain, with, t)
	}
	return p, nil
}

// again returns one more frame of the size of the first.
func (s *sitting) again(ctx context.Context, into *image.RGBA, change func()) (*image.RGBA, error) {
	shape := s.camera.film.shape
	img, _, err := s.shoot(ctx, s.output, s.area, into, change)
	if err == nil && s.camera.film.shape != shape {
		return nil, errMoving
	}
	return img, err
}

// tinted returns a frame with the tint on a sheet, good until the next.
// The window that the person is in fades as much, since it may draw beyond its
// frame, and that is beneath the sheet.
func (s *sitting) tinted(ctx context.Context, h *witness, t tint) (*image.RGBA, error) {
	buffer, err := s.camera.wash(&s.bound, t, h.area.Size())
	if err != nil {
		return nil, err
	}
	const reach = 600 // of a popover
	for _, o := range s.scene.panes {
		if o.Active && o.ID != s.target.ID && !o.x11 && o.OnScreen() && o.area.Inset(-reach).Overlaps(s.area) && !o.area.Overlaps(s.area) {
			defer s.fade(ctx, o.ID)()
		}
	}
	if err := h.place(ctx); err != nil {
		return nil, err
	}
	return s.again(ctx, &s.camera.scratch, func() { h.show(buffer) })
}

// fading is how much of what is beneath shows through a faded window: 1/32, which
// sway can take from an opacity and add again without a rounding error.
const fading = 8

func (s *sway) fade(ctx context.Context, id desktop.WindowID) (undo func()) {
	change := func(how string) error {
		ctx, cancel := releasing(ctx)
		defer cancel()
		return s.command(ctx, "[con_id=%d] opacity %s 0.03125", id, how)
	}
	if change("minus") != nil { // It is gone, or cannot be seen.
		return func() {}
	}
	return func() { _ = change("plus") } // It fails if the person has just set the opacity anew.
}

// A canvas is a [sheet] or a [floor].
type canvas interface {
	announce(area image.Rectangle)
	place(ctx context.Context, area image.Rectangle) error
	show(buffer wire.Object)
	close()
}

// A witness is a sheet in use over a sitting's area.
type witness struct {
	sheet           canvas
	area            image.Rectangle
	kept            bool // the sheet outlasts the sitting
	placed, showing bool
}

func (s *sitting) witnessOn(h canvas, kept bool) *witness {
	return &witness{sheet: h, area: s.area.Sub(s.output.area.Min).Inset(-bleed), kept: kept}
}

func (s *sitting) newWitness(ctx context.Context, layer int) (*witness, error) {
	h, err := s.bound.newSheet(ctx, s.output, layer, false)
	if err != nil {
		return nil, err
	}
	return s.witnessOn(h, false), nil
}

// beneathAll returns a witness between the windows and everything above them. unsure
// says that the area may have a surface that is older than the sheets.
func (s *sitting) beneathAll(ctx context.Context) (h *witness, unsure bool, err error) {
	switch {
	case s.output.fullScreen: // Only overlays show then.
		h, err = s.lowestSheet(ctx, layerOverlay)
	case s.stacksUp && !slices.ContainsFunc(s.camera.clear, s.area.In):
		return s.witnessOn(&floor{sway: s.sway, output: s.output}, false), true, nil
	default:
		h, err = s.lowestSheet(ctx, layerTop)
	}
	return h, false, err
}

// lowestSheet returns a witness beneath the other surfaces of a layer.
func (s *sitting) lowestSheet(ctx context.Context, layer int) (*witness, error) {
	if !s.stacksUp {
		return s.newWitness(ctx, layer)
	}
	h, err := s.elder(ctx, s.output, layer)
	if err != nil {
		return nil, err
	}
	return s.witnessOn(h, true), nil
}

func (w *witness) place(ctx context.Context) (err error) {
	if !w.placed {
		sure, cancel := releasing(ctx)
		defer cancel()
		err = errors.Join(w.sheet.place(sure, w.area), ctx.Err())
	}
	w.placed = err == nil
	return err
}

// show follows place.
func (w *witness) show(buffer wire.Object) {
	w.sheet.show(buffer)
	w.showing = true
}

func (w *witness) hide() {
	if w.showing {
		w.sheet.show(0)
		w.placed, w.showing = false, false
	}
}

func (w *witness) putAway() {
	if w.kept {
		w.hide()
	} else {
		w.sheet.close()
	}
}
