package atspi

import (
	"cmp"
	"context"
	"image"
	"slices"
)

// sortByPlace puts the children of a native container into reading order, so that
// a label comes before its field. GTK 3's grids list theirs backwards, and Qt in
// the order of making. Areas cost GTK 3 a round trip to the display each, so the
// order is kept until a child comes that has no rank. GTK 4 has been asked for
// them anyway.
func (n *node) sortByPlace(ctx context.Context, kids []kid) {
	const most = 1_000
	if !n.quirks.unordered || n.isPage() || n.isShifty() || n.inMenu || n.away || len(kids) < 2 || len(kids) > most ||
		n.kind != rolePanel && n.kind != roleRootPane && n.kind != roleFrame && n.quirks.atk ||
		n.kind != rolePanel && n.kind != roleFiller && n.quirks.noShowing || n.kind.isMenu() {
		return
	}
	rank := func(k kid) int { return n.app.recall(k.address).rank }
	if n.quirks.noShowing || slices.ContainsFunc(kids, func(k kid) bool { return rank(k) == 0 }) {
		areas := each(len(kids), func(i int) image.Rectangle {
			return answer[image.Rectangle]{n.ask(request{to: kids[i].address, q: askExtents}, false), readRect}.get(ctx)
		})
		for place, i := range readingOrder(areas) {
			n.app.learn(kids[i].address, func(f *facts) { f.rank = place + 1 })
		}
	}
	slices.SortStableFunc(kids, func(a, b kid) int { return rank(a) - rank(b) })
}

// readingOrder returns the indexes of areas by line, and from the left in each
// line. A line is whatever starts above the middle of its first area. Empty areas
// come last.
func readingOrder(areas []image.Rectangle) []int {
	order := make([]int, len(areas))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(bit(areas[a].Empty())-bit(areas[b].Empty()), areas[a].Min.Y-areas[b].Min.Y)
	})
	for rest := order; len(rest) > 0 && !areas[rest[0]].Empty(); {
		n, limit := 1, middle(areas[rest[0]]).Y
		for ; n < len(rest) && !areas[rest[n]].Empty() && areas[rest[n]].Min.Y <= limit; n++ {
			limit = min(limit, middle(areas[rest[n]]).Y)
		}
		slices.SortStableFunc(rest[:n], func(a, b int) int { return areas[a].Min.X - areas[b].Min.X })
		rest = rest[n:]
	}
	return order
}
