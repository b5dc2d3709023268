package atspi

import (
	"context"
	"image"
	"slices"
	"time"

	"deskhand/internal/desktop"
)

// Chromium answers a hit test with a guess, and asks the page for the next one. That one
// comes after hitSoon, or after hitLate if other things lie at the point.
const (
	hitSoon = 8 * time.Millisecond
	hitLate = 100 * time.Millisecond
)

// Cover implements [desktop.CoverFinder].
func (c *Client) Cover(ctx context.Context, w desktop.Window, ref desktop.Ref, at image.Point) (*desktop.Element, error) {
	v, err := c.visit(ctx, w, towards(ref))
	if err != nil {
		return nil, err
	}
	n, t, err := v.resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	page := n.outerPage()
	if page == nil || !n.quirks.rolesChange || n.inCombo {
		return nil, nil
	}
	area := page.area(ctx)
	placed := page.bounds(ctx, area)
	if !at.In(placed) {
		return nil, nil // It is in a popup.
	}
	at = at.Sub(placed.Min)
	at = area.Min.Add(image.Pt(at.X*area.Dx()/placed.Dx(), at.Y*area.Dy()/placed.Dy()))
	if n.quirks.placesLate {
		guess, wait := page.put(askAtPoint, at.X, at.Y), hitSoon
		if n.hasRivalAt(ctx, page, at) {
			wait = hitLate
		}
		page.follow(ctx, guess)
		if err := desktop.Pause(ctx, wait); err != nil {
			return nil, err
		}
	}
	hit := page.hit(ctx, n.pointToAsk(ctx, at))
	if hit == nil || !at.In(hit.area(ctx).Inset(-2)) { // The app may count in other units than it seems to.
		return nil, v.err(ctx)
	}
	sameText := t.part == textLeaves && hit.kind == roleStatic && hit.up.address == n.up.address
	if sameText || !n.isCoveredBy(ctx, hit, area) {
		return nil, v.err(ctx)
	}
	cover := new(desktop.Element) // Only a control is named, since other text has not passed the gate.
	if control := hit.nearest(func(a *node) bool { return a.inPage && a.kind.counterpart().Interactive() }); control != nil {
		cover.Role = control.roleHere(ctx)
		cover.Name = control.label(ctx, cover)
	}
	return cover, v.err(ctx)
}

// hasRivalAt reports whether a neighbour of n, or of an ancestor, lies at the point too.
func (n *node) hasRivalAt(ctx context.Context, page *node, at image.Point) bool {
	const most = 24
	var rivals []object
	for a := n; a != page; a = a.up {
		a.up.expect(askChildCount)
	}
	for a := n; a != page; a = a.up {
		if a.up.count(ctx, askChildCount) <= most {
			rivals = append(rivals, slices.DeleteFunc(a.up.children(ctx), func(o object) bool { return o.address == a.address })...)
		}
	}
	return len(filter(rivals, func(o object) bool { return at.In(o.area(ctx)) })) > 0
}

// hit returns the innermost object of the page n at a point, or nil.
func (n *node) hit(ctx context.Context, at image.Point) *node {
	o := n.object
	for range maxDepth {
		inner := o.follow(ctx, o.put(askAtPoint, at.X, at.Y))
		if inner.none() || inner.address == o.address {
			break
		}
		o = inner
	}
	chain := o.ancestry(ctx, n.address)
	if chain[len(chain)-1].address != n.address {
		return nil
	}
	for _, a := range slices.Backward(chain[:len(chain)-1]) {
		n = n.enter(ctx, a)
	}
	return n
}

// isCoveredBy reports whether a click on hit would be none on n. The label or the
// placeholder that a page lays over a control passes the click on.
func (n *node) isCoveredBy(ctx context.Context, hit *node, page image.Rectangle) bool {
	shared := hit.nearest(func(a *node) bool { return n.nearest(func(b *node) bool { return a.address == b.address }) != nil })
	if shared == hit || shared.address == n.address {
		return false
	}
	if hit.nearest(func(a *node) bool { return a == shared || a.kind.counterpart().Interactive() }) != shared {
		return true
	}
	// Over a control whose text it hides, such as a switch, Chromium never gets past its guess.
	if n.quirks.placesLate && n.kind.counterpart().Interactive() && n.kind != rolePushButton && !n.kind.isField() && !n.hasChildren(ctx) {
		return false
	}
	const line = 24
	tallest, overlay := 3*max(n.area(ctx).Dy(), line), hit.nearest(func(a *node) bool { return a.up == shared }).area(ctx)
	return shared.area(ctx).Dy() > tallest && (overlay.Dy() > tallest || overlay.Dx() > page.Dx()*3/4)
}
