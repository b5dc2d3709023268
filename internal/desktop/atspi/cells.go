package atspi

import (
	"context"
	"slices"
	"sync"
)

// maxSpareCells is how many objects are kept for a tree beside those in view.
const maxSpareCells = 256

// A slot is a place in a grid. Its headers are in row -1.
type slot struct{ row, column int }

// A cellFinder gives the objects of a grid during one read.
//
// Qt's trees make a new object each time that they are asked for a cell, and never free it. So
// do its tables for a header. The old one goes on following its row, so it is used again and keeps its index.
type cellFinder struct {
	grid  *node
	known map[slot]object // nil unless the grid forgets

	mu   sync.Mutex
	used []address
}

func (n *node) cellFinder(ctx context.Context) *cellFinder {
	f := &cellFinder{grid: n}
	columns := n.count(ctx, askColumns)
	if n.kind == roleList || !n.quirks.treesForget || columns <= 0 {
		return f
	}
	f.known = map[slot]object{}
	old := n.objects(n.app.recall(n.address).cells)
	for _, o := range old {
		o.expect(askIndex, askRole, askParent)
	}
	for _, o := range slices.Backward(old) {
		index := o.index(ctx)
		at := slot{index/columns - 1, index % columns}
		if n.kind != roleTree {
			at = slot{-1, index - 1} // The table's corner comes first.
		}
		// A cell whose row is folded away claims a header's place.
		if index >= 0 && o.parent(ctx).address == n.address && (at.row < 0) == (o.role(ctx) == roleTableColumn) {
			f.known[at] = o
		}
	}
	return f
}

func (f *cellFinder) at(ctx context.Context, at slot) object {
	o, known := f.known[at]
	switch {
	case known:
	case at.row < 0:
		o = f.grid.find(ctx, askHeader, at.column, 0)
	default:
		o = f.grid.find(ctx, askCell, at.row, at.column)
	}
	if f.known != nil && !o.none() && (at.row < 0 || f.grid.kind == roleTree) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.used = append(f.used, o.address)
	}
	return o
}

// keep notes the objects for the next read. Those of a search do not displace those in view.
func (f *cellFinder) keep(search bool) {
	if f.known == nil {
		return
	}
	f.grid.app.learn(f.grid.address, func(facts *facts) {
		first, second, shown := f.used, facts.cells, len(f.used)
		if search {
			shown = min(facts.shownCells, len(facts.cells))
			first, second = facts.cells[:shown], slices.Concat(f.used, facts.cells[shown:])
		}
		cells := slices.Clone(first)
		for _, at := range second {
			if len(cells) < shown+maxSpareCells && !slices.Contains(cells, at) {
				cells = append(cells, at)
			}
		}
		facts.cells, facts.shownCells = cells, shown
	})
}
