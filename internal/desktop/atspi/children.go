package atspi

import (
	"context"
	"slices"
	"sort"

	"deskhand/internal/desktop"
)

const (
	// fewChildren is the length up to which a list of children is simply fetched.
	fewChildren = 100
	// maxChildren is the most children of one object that are read.
	maxChildren = 5_000
)

// A kid is a child that is worth reading.
type kid struct {
	object
	index   int  // -1 if unknown
	showing bool // the app has already said so
	leaf    bool // it is a run of text
	element *desktop.Element
}

// kids returns those children of n that may belong in the read, and how many it
// has in all, or 0 if those that are left out are of no interest.
func (r *reader) kids(ctx context.Context, n *node) (kids []kid, total int) {
	if trail, ok := r.trails[n.address]; ok {
		return r.kidsOnTrail(ctx, trail), 0
	}
	if n.isShifty() {
		return r.shiftyKids(ctx, n)
	}
	if !n.app.recall(n.address).few {
		total = n.count(ctx, askChildCount)
		if total <= 0 {
			return nil, 0
		}
		if total > fewChildren {
			return r.kidsOfMany(ctx, n, total), total
		}
	}
	if n.quirks.atk && !r.whole && !n.scrolls() && n.kind != roleScrollPane && !n.hasScrollingTabs() {
		if showing, ok := n.showing(ctx); ok {
			n.app.learn(n.address, func(f *facts) { f.few = len(showing) <= fewChildren })
			return showing, 0
		}
	}
	all := n.children(ctx)
	n.app.learn(n.address, func(f *facts) { f.few = len(all) <= fewChildren })
	if len(all) > fewChildren {
		return r.kidsOfMany(ctx, n, len(all)), len(all)
	}
	for i, o := range all {
		kids = append(kids, kid{object: o, index: i})
	}
	// One call that sifts the children costs as much as asking a few of them.
	if n.quirks.atk && !r.whole && len(all) > 8 && !n.hasScrollingTabs() {
		if showing, ok := n.showing(ctx); ok {
			kids = slices.DeleteFunc(kids, func(k kid) bool {
				return !slices.ContainsFunc(showing, func(s kid) bool { return s.address == k.address })
			})
		}
	}
	return kids, len(all)
}

// hasChildren asks what a read of n's children would.
func (n *node) hasChildren(ctx context.Context) bool {
	if n.app.recall(n.address).few && n.scrolls() {
		return len(n.children(ctx)) > 0
	}
	return n.count(ctx, askChildCount) > 0
}

func (n *node) showing(ctx context.Context) ([]kid, bool) {
	list, ok := reply(n.object, askShowing, readAddresses).try(ctx)
	kids := make([]kid, len(list))
	for i, at := range list {
		kids[i] = kid{object: n.object.object(at), index: -1, showing: true}
	}
	return kids, ok
}

func (r *reader) kidsOfMany(ctx context.Context, n *node, total int) []kid {
	switch {
	case r.whole:
		return n.span(ctx, 0, min(total, maxChildren))
	case n.quirks.bisects:
		if kids := n.bisect(ctx, total); len(kids) > 0 {
			return kids
		}
	}
	const maxSifted = 100_000
	if !n.quirks.atk || total > maxSifted || total <= maxChildren && n.tooManyToSift(ctx) {
		return n.span(ctx, 0, min(total, maxChildren))
	}
	kids, _ := n.showing(ctx)
	kids = kids[:min(len(kids), maxChildren)]
	number(ctx, kids)
	return kids
}

// number finds the indexes of kids that are in their parent's order. Where none is
// missing, the two ends tell them all.
func number(ctx context.Context, kids []kid) {
	if len(kids) == 0 {
		return
	}
	last := kids[len(kids)-1]
	last.expect(askIndex)
	first := kids[0].object.index(ctx)
	if first >= 0 && last.object.index(ctx) == first+len(kids)-1 {
		for i := range kids {
			kids[i].index = first + i
		}
		return
	}
	for i, index := range each(len(kids), func(i int) int { return kids[i].object.index(ctx) }) {
		kids[i].index = index
	}
}

func (n *node) span(ctx context.Context, from, to int) []kid {
	return each(max(to-from, 0), func(i int) kid { return kid{object: n.child(ctx, from+i), index: from + i} })
}

// bisect finds the children in view among many that run from top to bottom, at a
// cost that barely grows with their number. It returns nil if they do not.
func (n *node) bisect(ctx context.Context, total int) []kid {
	const (
		step   = 16
		pinned = 3 // a page keeps its fixed bars and dialogs at either end
	)
	view := n.view(ctx)
	seen := func(k kid) bool {
		if n.quirks.clipsByArea {
			return k.area(ctx).Overlaps(view)
		}
		return k.state(ctx).has(stateShowing)
	}
	first := sort.Search(total, func(i int) bool {
		// A child without an area, such as a line break, takes the side of the next.
		for j := i; j < min(i+step, total); j++ {
			if area := n.child(ctx, j).area(ctx); !area.Empty() {
				return area.Max.Y > view.Min.Y
			}
		}
		return true
	})
	var kids []kid
	end := first
	for more := true; more && end < total && len(kids) < maxChildren && ctx.Err() == nil; {
		batch := n.span(ctx, end, min(end+step, total))
		end += len(batch)
		shown := filter(batch, seen)
		kids = append(kids, shown...)
		more = len(shown) > 0 && (shown[len(shown)-1].index >= end-pinned || batch[len(batch)-1].area(ctx).Min.Y < view.Max.Y)
	}
	if len(kids) == 0 {
		return nil
	}
	head := filter(n.span(ctx, 0, min(pinned, first)), seen)
	tail := filter(n.span(ctx, max(total-pinned, end), total), seen)
	return slices.Concat(head, kids, tail)
}

// filter returns the items that are wanted, asking about them side by side.
func filter[T any](items []T, wanted func(T) bool) []T {
	var kept []T
	for i, keep := range each(len(items), func(i int) bool { return wanted(items[i]) }) {
		if keep {
			kept = append(kept, items[i])
		}
	}
	return kept
}

// leftOut counts the children that lie before and after the longest run of kids.
func leftOut(kids []kid, total int) (before, after int) {
	if len(kids) == 0 || total == 0 {
		return 0, 0
	}
	best, start := [2]int{}, 0
	for i := range kids {
		if i > 0 && kids[i].index > kids[i-1].index+2 {
			start = i
		}
		if i-start > best[1]-best[0] {
			best = [2]int{start, i}
		}
	}
	return max(kids[best[0]].index-best[0], 0), max(total-kids[best[1]].index-(len(kids)-best[1]), 0)
}
