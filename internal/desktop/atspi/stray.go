package atspi

import (
	"context"
	"slices"
	"time"

	"deskhand/internal/desktop"
)

// Sifting a page costs the browser about 5 µs an object, so it is done only for
// pages of up to smallPage objects. One that takes slowSift is measured again.
const (
	smallPage = 3_000
	slowSift  = 100 * time.Millisecond
)

// A pageSize is what is known of how many objects a page has.
type pageSize uint8

const (
	unmeasured pageSize = iota
	small
	large
)

// strayRoles are what makes a banner or a dialog matter.
var strayRoles = []role{rolePushButton, roleToggleButton, roleLink, roleEntry, rolePassword, roleCheckBox, roleDialog, roleAlert}

// strays returns what is in view on a page although its parent is not, as with a
// fixed banner that is written into the footer.
func (r *reader) strays(ctx context.Context, page *node) []*desktop.Element {
	if r.whole || r.longList.Load() || !r.hasCut() || !page.isSmall(ctx) {
		return nil
	}
	start := time.Now()
	showing := page.matches(ctx, rule{states: stateShowing, roles: strayRoles, deep: true})
	if time.Since(start) > slowSift {
		page.app.learn(page.address, func(f *facts) { f.size = unmeasured })
	}
	var elements []*desktop.Element
	for _, o := range showing {
		if r.met(o) {
			continue
		}
		chain := o.ancestry(ctx, page.address)
		gap := slices.IndexFunc(chain, func(a object) bool { return r.met(a) || !a.state(ctx).has(stateShowing) })
		if gap < 1 || r.met(chain[gap]) {
			continue
		}
		if n, err := r.place(ctx, chain[gap-1]); err == nil && r.first(n) {
			elements = append(elements, r.element(ctx, n))
		}
	}
	return elements
}

func (n *node) isSmall(ctx context.Context) bool {
	size := n.app.recall(n.address).size
	if size == unmeasured {
		if size = small; len(n.matches(ctx, rule{deep: true, limit: smallPage})) == smallPage {
			size = large
		}
		n.app.learn(n.address, func(f *facts) { f.size = size })
	}
	return size == small
}
