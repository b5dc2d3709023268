package atspi

import (
	"context"
	"maps"
)

// The parts of a spreadsheet's formula bar, by the role that only each has there.
const (
	nameBox   = roleText      // it shows the cursor's address
	inputLine = roleParagraph // it shows the current cell's content
)

// formulaBar returns a part of the formula bar of the sheet n, if that is showing.
func (n *node) formulaBar(ctx context.Context, part role) object {
	known := n.app.memo(n.window.ID).formulaBar
	if o := n.object.object(known[part]); !o.none() && !o.state(ctx).has(stateDefunct) && n.object.object(known[roleToolBar]).state(ctx).has(stateShowing) {
		return o
	}
	if pane := n.nearest(func(a *node) bool { return a.kind == roleScrollPane }); pane != nil && pane.up != nil {
		for _, bar := range pane.up.children(ctx) {
			if bar.role(ctx) != roleToolBar || !bar.state(ctx).has(stateShowing) {
				continue
			}
			for _, o := range bar.matches(ctx, rule{roles: []role{part}, deep: true, limit: 1}) {
				found := map[role]address{}
				maps.Copy(found, known)
				found[part], found[roleToolBar] = o.address, bar.address
				n.app.note(n.window.ID, func(m *memo) { m.formulaBar = found })
				return o
			}
		}
	}
	return n.object.object(address{})
}

// currentCell returns the cell that has the cursor, or one in row -1. If the name
// box does not tell, the cells of view are asked, unless that is nil.
func (n *node) currentCell(ctx context.Context, view *sheetView) cell {
	if box := n.formulaBar(ctx, nameBox); !box.none() && !box.state(ctx).has(stateFocused) {
		shown, _ := box.wholeText(ctx)
		if row, column := parseCellAddress(shown); row >= 0 {
			return cell{n.address, row, column}
		}
	}
	if view != nil && n.state(ctx).has(stateFocused) {
		if focused := filter(n.block(view.rows, view.columns), func(c cell) bool { return n.hasCursor(ctx, c, view.empty) }); len(focused) > 0 {
			return focused[0]
		}
	}
	return cell{n.address, -1, -1}
}

func (n *node) hasCursor(ctx context.Context, c cell, known map[cell]address) bool {
	o := n.object.object(known[c])
	if o.none() {
		o = n.follow(ctx, n.put(askCell, c.row, c.column))
	}
	return (answer[states]{o.put(askState, 0, 0), readStates}).get(ctx).has(stateFocused)
}

// cleared reports whether the current cell is empty. Its own object lasts while the
// cursor stays, and keeps the text that it had.
func (n *node) cleared(ctx context.Context) bool {
	line := n.formulaBar(ctx, inputLine)
	length, ok := reply(line, askLength, variantInt).try(ctx)
	return ok && length == 0 && line.parent(ctx).count(ctx, askChildCount) == 1
}
