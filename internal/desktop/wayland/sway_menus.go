//go:build linux

package wayland

import (
	"context"
	"encoding/binary"
	"image"
	"slices"

	"deskhand/internal/desktop"
)

// findMenus takes those of the doubted pixels that are of the window's own menus.
func (s *sitting) findMenus(ctx context.Context, h *witness, p *proof) error {
	switch focused := s.target.Active || s.entered.Load() == uint64(s.target.ID); {
	case s.target.x11 && s.stacksUp && len(s.menus) > 0:
		return s.findX11Menus(ctx, h, p)
	case s.target.x11 || !focused || !p.has(unmoved) || len(p.covers(s.output.scale)) == 0:
		return nil
	case s.stacksUp:
		return s.findPopups(ctx, h, p)
	default:
		return s.findFading(ctx, h, p)
	}
}

// findFading is for a sway that fades a window's menus with it. It lays a colour beneath
// what is opaque, where the person cannot see it, and looks for it as the window fades.
func (s *sitting) findFading(ctx context.Context, h *witness, p *proof) error {
	if s.output.fullScreen { // The sheet is then above the menus, so none is in doubt.
		return nil
	}
	backing, size := tint{[3]int{0x70, 0x90, 0x30}, 255}, h.area.Size()
	pix := make([]byte, 4*size.X*size.Y)
	for _, d := range p.doubts {
		at := p.point(d.at)
		if x, y := at.X*s.area.Dx()/p.img.Rect.Dx()+bleed, at.Y*s.area.Dy()/p.img.Rect.Dy()+bleed; d.why == unmoved {
			binary.LittleEndian.PutUint32(pix[4*(y*size.X+x):], backing.pixel())
		}
	}
	buffer, err := s.bound.fill(size, pix)
	if err != nil {
		return err
	}
	defer s.conn.Send(buffer, destroyBuffer)
	defer h.hide()
	if err := h.place(ctx); err != nil {
		return err
	}
	plain, err := s.again(ctx, new(image.RGBA), func() { h.show(buffer) })
	if err != nil {
		return err
	}
	defer s.fade(ctx, s.target.ID)()
	faded, err := s.again(ctx, &s.camera.scratch, func() {})
	if err != nil {
		return err
	}
	backing.strength = fading
	p.takeMenus(plain, func(at int32) bool { return backing.answer(pixelAt(plain, at), pixelAt(faded, at)) == tinted })
	return nil
}

// findPopups is for a sway that draws menus above every layer. While the window has one
// open it holds the pointer and the keyboard, so no other program opens any.
func (s *sitting) findPopups(ctx context.Context, h *witness, p *proof) error {
	if !hasOpenMenu(ctx, s.apps, s.target.Window) {
		return ctx.Err()
	}
	top, err := s.newWitness(ctx, layerOverlay)
	if err != nil {
		return err
	}
	return s.sort(ctx, h, top, p, func(_ image.Point, why answer) bool { return why == unmoved })
}

// findX11Menus is for a sway that draws X11's menus between the top layer and the overlays.
func (s *sitting) findX11Menus(ctx context.Context, h *witness, p *proof) error {
	if s.output.fullScreen {
		return nil
	}
	above, err := s.lowestSheet(ctx, layerOverlay)
	if err != nil {
		return err
	}
	return s.sort(ctx, h, above, p, func(at image.Point, why answer) bool { return why == tinted && slices.ContainsFunc(s.menus, at.In) })
}

// sort finds the menus by how they answer to a tint on another sheet than h.
func (s *sitting) sort(ctx context.Context, h, other *witness, p *proof, isMenu func(image.Point, answer) bool) error {
	defer other.putAway()
	plain, err := s.again(ctx, new(image.RGBA), h.hide)
	if err != nil {
		return err
	}
	for _, t := range tints {
		with, err := s.tinted(ctx, other, t)
		if err != nil {
			return err
		}
		p.takeMenus(plain, func(at int32) bool {
			place := p.point(at).Mul(s.area.Dx()).Div(plain.Rect.Dx()).Add(s.area.Min)
			return isMenu(place, t.answer(pixelAt(plain, at), pixelAt(with, at)))
		})
	}
	return nil
}

func hasOpenMenu(ctx context.Context, apps Apps, w desktop.Window) bool {
	tree, _ := apps.Tree(ctx, w, desktop.TreeOptions{}) // An app without a tree is not known to have one.
	for e := range tree.All() {
		opens := e.Role == desktop.MenuItem || e.Role == desktop.Combobox
		isItem := func(c *desktop.Element) bool {
			return (c.Role == desktop.MenuItem || c.Role == desktop.Option || c.Role == desktop.List) && !c.State.Has(desktop.Offscreen)
		}
		if !e.State.Has(desktop.Offscreen) && (e.Role == desktop.Menu || opens && (e.State.Has(desktop.Expanded) || slices.ContainsFunc(e.Children, isItem))) {
			return true
		}
	}
	return false
}
