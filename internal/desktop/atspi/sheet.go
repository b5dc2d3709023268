package atspi

import (
	"context"
	"image"
	"maps"
	"slices"
	"strconv"
	"strings"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/atspi/wire"
)

const (
	// maxSheetCells bounds the cells in view that are read, at any zoom.
	maxSheetCells = 6_000
	// A search goes down a sheet in bands, and ends at the first empty one.
	bandRows = 100
	// maxSearchedCells bounds a search, which costs the app 60 µs a cell.
	maxSearchedCells = 24_000
)

// A cell is a place in a sheet, counted from zero.
type cell struct {
	sheet       address
	row, column int
}

// cellAddress gives a place the name that people know, such as "C7".
func cellAddress(row, column int) string {
	letters := ""
	for n := column + 1; n > 0; n = (n - 1) / 26 {
		letters = string(rune('A'+(n-1)%26)) + letters
	}
	return letters + strconv.Itoa(row+1)
}

// parseCellAddress returns -1 for what is no address.
func parseCellAddress(s string) (row, column int) {
	digits := strings.TrimLeft(strings.ToUpper(s), "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	n, err := strconv.ParseUint(digits, 10, 24)
	letters := len(s) - len(digits)
	if err != nil || letters < 1 || letters > 3 || digits[0] == '0' {
		return -1, -1
	}
	for _, c := range []byte(s[:letters]) {
		if c >= 0x80 {
			return -1, -1
		}
		column = column*26 + int(c&^0x20-'A') + 1
	}
	return int(n) - 1, column - 1
}

func (n *node) isSheet() bool {
	return n.kind == roleTable && n.up != nil && n.up.kind == roleSpreadsheet
}

func (n *node) cellsInView(ctx context.Context) (rows, columns span) {
	view := n.area(ctx).Inset(2)
	corners := each(2, func(i int) image.Point {
		corner := [...]image.Point{view.Min, view.Max}[i]
		// A sheet's indexes overflow, so the address in the name is used.
		row, column := parseCellAddress(n.find(ctx, askAtPoint, corner.X, corner.Y).passingName(ctx))
		return image.Pt(column, row)
	})
	// A right-to-left sheet starts on the right.
	area := image.Rectangle{corners[0], corners[1]}.Canon()
	columns = span{max(area.Min.X, 0), area.Max.X + 1}
	rows = span{max(area.Min.Y, 0), area.Max.Y + 1}
	rows.to = min(rows.to, rows.from+maxSheetCells/max(columns.len(), 1))
	return rows, columns
}

func (n *node) block(rows, columns span) []cell {
	cells := make([]cell, 0, rows.len()*columns.len())
	for row := rows.from; row < rows.to; row++ {
		for column := columns.from; column < columns.to; column++ {
			cells = append(cells, cell{n.address, row, column})
		}
	}
	return cells
}

// contents reads the text of cells into texts, leaving out the empty ones, and
// returns their objects. Making a cell's object costs the app four times what
// reading an empty one does, so those in known are used for as long as the app
// keeps them. known must hold no object that has given a text: it would go on
// giving it after the cell is cleared.
func (n *node) contents(ctx context.Context, cells []cell, known map[cell]address, texts map[cell]string) map[cell]address {
	objects := make(map[cell]address, len(cells))
	calls := make([]*wire.Call, len(cells))
	read := func(cells []cell) (failed []cell) {
		for i, c := range cells {
			calls[i] = n.object.object(objects[c]).call(textInterface, "GetText", "ii", 0, -1)
		}
		for i, c := range cells {
			if s, ok := (answer[string]{calls[i], (*wire.Reader).Text}).try(ctx); !ok {
				failed = append(failed, c)
			} else if s != "" {
				texts[c] = clean(s)
			}
		}
		return failed
	}
	for _, c := range cells {
		objects[c] = known[c]
	}
	missing := read(cells)
	for i, c := range missing {
		calls[i] = n.put(askCell, c.row, c.column)
	}
	for i, c := range missing {
		objects[c] = n.follow(ctx, calls[i]).address
	}
	read(missing)
	return objects
}

// A sheetView is the cells that are in view.
type sheetView struct {
	rows, columns span
	texts         map[cell]string
	empty         map[cell]address
}

func (v *sheetView) has(c cell) bool { return v.rows.has(c.row) && v.columns.has(c.column) }

// readView asks every cell in view, since no event tells of an edit.
func (n *node) readView(ctx context.Context) *sheetView {
	view := &sheetView{texts: map[cell]string{}}
	view.rows, view.columns = n.cellsInView(ctx)
	view.empty = n.contents(ctx, n.block(view.rows, view.columns), n.app.memo(n.window.ID).emptyCells, view.texts)
	maps.DeleteFunc(view.empty, func(c cell, _ address) bool { return view.texts[c] != "" })
	n.app.note(n.window.ID, func(m *memo) { m.emptyCells = view.empty })
	return view
}

func (r *reader) readSheet(ctx context.Context, n *node, e *desktop.Element) {
	view := n.readView(ctx)
	rows, texts := view.rows, view.texts
	e.Before = rows.from

	// The current cell and one that is asked for by address are given even if empty.
	current, asked := n.currentCell(ctx, view), cell{sheet: n.address}
	asked.row, asked.column = parseCellAddress(r.query)
	if r.whole {
		e.Before = 0
		if asked.row < 0 || asked.column >= maxColumns {
			e.After = n.readUsedRange(ctx, texts)
		}
	}
	for _, c := range []cell{current, asked} {
		if _, read := texts[c]; !read && n.holds(ctx, c) {
			if texts[c] = ""; !view.has(c) {
				n.contents(ctx, []cell{c}, nil, texts)
			}
		}
	}
	if texts[current] != "" && n.cleared(ctx) {
		texts[current] = ""
	}
	places := slices.SortedFunc(maps.Keys(texts), func(a, b cell) int { return (a.row-b.row)<<16 + a.column - b.column })
	for i, c := range places {
		if i == 0 || places[i-1].row != c.row {
			e.Children = append(e.Children, &desktop.Element{Ref: n.ref(sheetRow, c.row), Role: desktop.Row})
		}
		element := n.cellElement(c, texts[c])
		if !view.has(c) {
			element.State |= desktop.Offscreen
		}
		if c == current {
			element.State |= desktop.Selected | e.State&desktop.Focused
			e.State &^= desktop.Focused
		}
		if c == current || c == asked {
			if formula := n.formula(ctx, c); formula != nil {
				element.Children = []*desktop.Element{formula}
			}
		}
		row := e.Children[len(e.Children)-1]
		row.Children = append(row.Children, element)
	}
	if !r.whole && len(places) > 0 && places[len(places)-1].row == rows.to-1 {
		e.After = n.rowsBelow(ctx, places[len(places)-1])
	}
}

func (n *node) holds(ctx context.Context, c cell) bool {
	return c.row >= 0 && c.row < n.count(ctx, askRows) && c.column < n.count(ctx, askColumns)
}

func (n *node) cellElement(c cell, value string) *desktop.Element {
	return &desktop.Element{
		Ref: n.ref(sheetCell, c.row, c.column), Role: desktop.Cell, Name: cellAddress(c.row, c.column),
		Value: value, State: desktop.Editable, Caret: -1, End: -1,
	}
}

// formula returns the text that the formula bar would show for c, or nil if c holds
// a plain value.
func (n *node) formula(ctx context.Context, c cell) *desktop.Element {
	source := n.follow(ctx, n.put(askCell, c.row, c.column)).attributes(ctx)["Formula"]
	if source == "" {
		return nil
	}
	return &desktop.Element{Ref: n.ref(sheetFormula, c.row, c.column), Role: desktop.Text, Name: "=" + source, Caret: -1, End: -1}
}

// rowsBelow counts the filled cells below c, taking them to have no gaps. A cell
// costs the app more the further down it is, so the search starts where the last
// one ended, and takes growing steps from there.
func (n *node) rowsBelow(ctx context.Context, c cell) int {
	isFilled := func(row int) bool {
		texts := map[cell]string{}
		n.contents(ctx, []cell{{c.sheet, row, c.column}}, nil, texts)
		return len(texts) > 0
	}
	filled, empty := c.row, n.count(ctx, askRows)
	if last := n.app.memo(n.window.ID).lastRow; last > filled && last < empty {
		if isFilled(last) {
			filled = last
		} else {
			empty = last
		}
	}
	for step := 1; empty-filled > 1 && ctx.Err() == nil; step = min(4*step, empty) {
		if row := filled + min(step, (empty-filled)/2); isFilled(row) {
			filled = row
		} else {
			empty = row
		}
	}
	n.app.note(n.window.ID, func(m *memo) { m.lastRow = filled })
	return filled - c.row
}

// readUsedRange adds to texts the cells that hold something, and returns how many
// more rows there are past its budget. No call tells the used range, so the top
// rows and those in view say which columns are in use.
func (n *node) readUsedRange(ctx context.Context, texts map[cell]string) int {
	const topRows = 10
	n.contents(ctx, n.block(span{0, topRows}, n.allColumns(ctx)), nil, texts)
	var columns span
	lastRow := 0
	for c := range texts {
		columns.to, lastRow = max(columns.to, c.column+1), max(lastRow, c.row)
	}
	for row := topRows; columns.to > 0 && row < n.count(ctx, askRows) && ctx.Err() == nil; row += bandRows {
		if row*columns.to > maxSearchedCells {
			return n.rowsBelow(ctx, cell{n.address, row - 1, 0})
		}
		before := len(texts)
		n.contents(ctx, n.block(span{row, row + bandRows}, columns), nil, texts)
		if len(texts) == before && row > lastRow {
			break
		}
	}
	return 0
}
