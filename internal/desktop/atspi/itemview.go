package atspi

import (
	"context"
	"image"
	"slices"
	"sort"
)

// isFlow reports whether n is a list whose items may stand side by side, as icons do.
func (n *node) isFlow() bool { return n.kind == roleList && n.quirks.listsFlow }

// shownColumn returns the one column of its model that such a list draws.
func (n *node) shownColumn(ctx context.Context, columns int) span {
	for i := 0; columns > 1 && i < columns; i++ {
		if !n.find(ctx, askCell, 0, i).area(ctx).Empty() {
			return span{i, i + 1}
		}
	}
	return span{0, min(columns, 1)}
}

// flowInView finds the items in view by their places, since a hit test falls between icons.
func (n *node) flowInView(ctx context.Context, total int, view image.Rectangle) span {
	const mostHidden = 2_000
	column := n.allColumns(ctx).from
	// A hidden item takes the side of the next, and those that are not laid out yet come last.
	place := func(i int) image.Rectangle {
		for from, batch := i, 1; from < min(i+mostHidden, total); from, batch = from+batch, 2*batch {
			areas := each(min(batch, total-from), func(j int) image.Rectangle { return n.find(ctx, askCell, from+j, column).area(ctx) })
			if j := slices.IndexFunc(areas, func(area image.Rectangle) bool { return !area.Empty() }); j >= 0 {
				return areas[j]
			}
		}
		return image.Rectangle{}
	}
	along := func(p image.Point) int { return p.Y }
	// Columns that follow each other scroll sideways.
	if first, last := place(0), place(total-1); !last.Empty() && first.Min.X < last.Min.X &&
		(first.Max.X <= view.Min.X || last.Min.X >= view.Max.X) {
		along = func(p image.Point) int { return p.X }
	}
	ends := each(2, func(end int) int {
		return sort.Search(total, func(i int) bool {
			area := core(place(i), view)
			return area.Empty() || end == 0 && along(area.Max) > along(view.Min) || along(area.Min) >= along(view.Max)
		})
	})
	return span{ends[0], ends[1]}
}

// core returns the part of an item that must be in view for it to count as showing. That is
// its middle, since the edge of an icon's area shows nothing and takes no click.
func core(area, view image.Rectangle) image.Rectangle {
	if area.Empty() || area.Dx() > view.Dx() || area.Dy() > view.Dy() {
		return area
	}
	return image.Rectangle{middle(area), middle(area).Add(image.Pt(1, 1))}
}

// isShifty reports whether n is a table of which only the cells themselves know their places.
func (n *node) isShifty() bool { return n.kind == roleTable && n.quirks.cellsShift }

// shiftyKids returns the cells of such a table, those in view first and in reading order.
func (r *reader) shiftyKids(ctx context.Context, n *node) (kids []kid, total int) {
	all := n.children(ctx)
	total, all = len(all), all[:min(len(all), maxChildren)]
	view := n.area(ctx)
	areas := each(len(all), func(i int) image.Rectangle { return all[i].area(ctx).Intersect(view) })
	for _, i := range readingOrder(areas) {
		if r.whole || !areas[i].Empty() {
			kids = append(kids, kid{object: all[i], index: i})
		}
	}
	return kids, total
}
