package atspi

import (
	"context"
	"image"
	"slices"
	"strings"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/atspi/wire"
)

const (
	// maxGridCells bounds a search through a grid.
	maxGridCells = 60_000
	// maxColumns is the most columns of a grid that are read.
	maxColumns = 64
	// minRowHeight bounds the rows in view where the last one cannot be found.
	minRowHeight = 12
)

// A span is a range of rows or columns, without its end.
type span struct{ from, to int }

func (s span) len() int { return max(s.to-s.from, 0) }

func (s span) has(i int) bool { return s.from <= i && i < s.to }

// isGrid reports whether n is a table, tree or list that makes its cells on
// demand and has no objects for its rows.
func (n *node) isGrid(ctx context.Context) bool {
	switch n.kind {
	case roleTable, roleTreeTable, roleTree, roleList:
		return !n.isShifty() && !n.quirks.rolesChange && !n.quirks.noShowing && n.state(ctx).has(stateManages) && n.has(ctx, hasTable)
	default:
		return false
	}
}

func (n *node) isItem(ctx context.Context) bool { return n.up != nil && n.up.isGrid(ctx) }

// rowOf returns the row of one of n's cells, or -1.
func (n *node) rowOf(ctx context.Context, cell object) int {
	if cell.none() || cell.address == n.address || cell.index(ctx) < 0 {
		return -1
	}
	return integer(ctx, n.ask(request{to: n.address, q: askRowAt, a: cell.index(ctx)}, true))
}

func (n *node) allColumns(ctx context.Context) span {
	columns := min(n.count(ctx, askColumns), maxColumns)
	if n.isFlow() {
		return n.shownColumn(ctx, columns)
	}
	return span{0, columns}
}

// headers returns the column headers that are shown.
func (n *node) headers(ctx context.Context, cells *cellFinder) []*node {
	if n.kind == roleList {
		return nil
	}
	headers := each(n.allColumns(ctx).to, func(i int) *node {
		header := n.enter(ctx, cells.at(ctx, slot{-1, i}))
		if header.kind == 0 || !header.state(ctx).has(stateShowing) || !n.quirks.atk && header.area(ctx).Empty() {
			return nil
		}
		return header
	})
	return slices.DeleteFunc(headers, func(h *node) bool { return h == nil })
}

// rowsInView finds the rows at the top and the bottom of the grid by hit tests.
func (n *node) rowsInView(ctx context.Context, headers []*node) span {
	const inset = 4
	total, view := n.count(ctx, askRows), n.view(ctx)
	if total <= 0 || view.Empty() || n.away {
		return span{}
	}
	if n.isFlow() {
		return n.flowInView(ctx, total, view)
	}
	if len(headers) > 0 {
		view.Min.Y = max(view.Min.Y, headers[0].area(ctx).Max.Y)
	}
	// Borders, row headers and scroll bars are in the way of some of the tests.
	probe := func(y, dy int) int {
		for _, p := range [...]image.Point{{inset, y}, {view.Dx() / 2, y}, {inset * 12, y}, {inset, y + dy}, {inset * 12, y + dy}} {
			if row := n.rowOf(ctx, n.find(ctx, askAtPoint, view.Min.X+p.X, p.Y)); row >= 0 {
				return row
			}
		}
		return -1
	}
	ends := each(2, func(i int) int {
		if i == 0 {
			return probe(view.Min.Y+inset, 5*inset)
		}
		if total*minRowHeight < view.Dy() && n.find(ctx, askCell, total-1, 0).area(ctx).Overlaps(view) {
			return total - 1
		}
		return probe(view.Max.Y-inset, -5*inset)
	})
	rows := span{max(ends[0], 0), ends[1] + 1}
	if rows.len() == 0 {
		rows.to = rows.from + view.Dy()/minRowHeight + 1
	}
	rows.to = min(rows.to, total)
	return rows
}

func (r *reader) readGrid(ctx context.Context, n *node, e *desktop.Element) {
	n.expect(askRows, askColumns, askExtents)
	cells := n.cellFinder(ctx)
	defer cells.keep(r.whole)
	headers, columns, total := n.headers(ctx, cells), n.allColumns(ctx), n.count(ctx, askRows)
	shown := n.rowsInView(ctx, headers)
	rows := shown
	switch {
	case r.query != "":
		rows = span{0, min(total, maxGridCells/max(columns.len(), 1))}
	case r.whole:
		rows = span{0, min(total, maxChildren/max(columns.len(), 1))}
	}
	if len(headers) > 0 {
		e.Children = append(e.Children, &desktop.Element{
			Ref: headers[0].ref(rowOfCell), Role: desktop.Row,
			Children: each(len(headers), func(i int) *desktop.Element { return r.element(ctx, headers[i]) }),
		})
	}
	for _, row := range each(rows.len(), func(i int) *desktop.Element {
		row := rows.from + i
		if ctx.Err() != nil || r.query != "" && !n.inCombo && !r.rowMatches(ctx, n, row, columns) {
			return nil
		}
		return r.gridRow(ctx, cells, row, columns, !shown.has(row))
	}) {
		if row != nil {
			e.Children = append(e.Children, row)
		}
	}
	e.Before, e.After = rows.from, total-rows.to
}

func (r *reader) rowMatches(ctx context.Context, n *node, row int, columns span) bool {
	for column := columns.from; column < columns.to; column++ {
		cell := n.follow(ctx, n.put(askCell, row, column))
		name := cell.passingName(ctx)
		if name == "" && n.quirks.atk {
			name = cell.cellName(ctx)
		}
		if strings.Contains(strings.ToLower(name), r.query) {
			return true
		}
	}
	return false
}

// gridRow makes up a row, or returns nil if it is gone. A list's items need none.
func (r *reader) gridRow(ctx context.Context, finder *cellFinder, row int, columns span, away bool) *desktop.Element {
	cells := each(columns.len(), func(i int) *node {
		cell := finder.at(ctx, slot{row, columns.from + i})
		cell.expect(askState, askName)
		return finder.grid.enter(ctx, cell)
	})
	if cells = slices.DeleteFunc(cells, func(cell *node) bool {
		return cell.kind == 0 || !away && finder.grid.isFlow() && cell.area(ctx).Empty() // A filter has hidden it.
	}); len(cells) == 0 {
		return nil
	}
	e := &desktop.Element{Ref: cells[0].ref(rowOfCell), Role: desktop.Row}
	for _, cell := range cells {
		cell.away = away
		child := r.element(ctx, cell)
		e.Children = append(append(e.Children, r.ticksIn(ctx, cell)...), child)
		e.State |= child.State & (desktop.Selected | desktop.Offscreen)
	}
	if len(e.Children) == 1 && e.Children[0].Role != desktop.Cell {
		return e.Children[0]
	}
	return e
}

// cellName joins the texts of a GTK 3 cell that is made of several renderers.
func (o object) cellName(ctx context.Context) string {
	if !o.quirks.atk || o.none() || o.has(ctx, hasText) {
		return ""
	}
	parts := o.children(ctx)
	var names []string
	for _, name := range each(len(parts), func(i int) string { return parts[i].name(ctx) }) {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

// isTick reports whether n is a check box that GTK 3 draws in a row, and calls a cell.
func (n *node) isTick(ctx context.Context) bool {
	return n.kind == roleTableCell && n.quirks.atk && !n.inPage && !n.has(ctx, hasText) && n.has(ctx, hasAction) &&
		reply(n.object, askFirstAction, (*wire.Reader).Text).get(ctx) == "toggle"
}

// ticksIn reads the check boxes of a GTK 3 cell that is made of several renderers.
func (r *reader) ticksIn(ctx context.Context, cell *node) (ticks []*desktop.Element) {
	if !cell.quirks.atk || cell.has(ctx, hasText) {
		return nil
	}
	for _, o := range cell.children(ctx) {
		if part := cell.enter(ctx, o); part.isTick(ctx) && part.state(ctx).has(stateVisible) {
			ticks = append(ticks, r.element(ctx, part))
		}
	}
	return ticks
}
