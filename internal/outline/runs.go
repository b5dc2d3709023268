package outline

import (
	"fmt"
	"strconv"
	"strings"

	"deskhand/internal/desktop"
)

// A run is the lines that are printed as one: a line of any kind, neighbouring
// cells of a row, or blanks.
type run struct{ from, to int }

// runs joins the plain cells of each row, which would otherwise be most of an
// outline, and leaves out a row's own line if that one run is all it has.
func runs(lines []Line) []run {
	var all []run
	for i := 0; i < len(lines); {
		r := run{i, max(cellsEnd(lines, i), blanksEnd(lines, i))}
		if row := lines[i]; row.More == 0 && row.Role == desktop.Row && row.Label == "" {
			inside := Inside(lines, i)
			if len(inside) > 0 && isPlainCell(inside[0]) && cellsEnd(inside, 0) == len(inside) && shown(row)&^shown(inside[0]) == 0 {
				r = run{i + 1, i + 1 + len(inside)}
			}
		}
		all, i = append(all, r), r.to
	}
	return all
}

// cellsEnd returns where the run that starts at lines[i] ends.
func cellsEnd(lines []Line, i int) int {
	first, end := lines[i], i+1
	for isPlainCell(first) && end < len(lines) && isPlainCell(lines[end]) && lines[end].parent == first.parent &&
		lines[end].Role == first.Role && shown(lines[end]) == shown(first) {
		end++
	}
	return end
}

// blanksEnd is cellsEnd for many nameless elements that differ only in their
// indexes, such as the swatches of a palette.
func blanksEnd(lines []Line, i int) int {
	const many = 8
	first, n := lines[i], 0
	for _, l := range lines[i:] {
		if l.More != 0 || !l.leaf || l.Label != "" || l.Value != "" || l.Role != first.Role || l.Role == desktop.Textbox ||
			l.Depth != first.Depth || l.State != first.State || l.Index == 0 || l.Index != first.Index+n {
			break
		}
		n++
	}
	if n < many {
		n = 1
	}
	return i + n
}

func isPlainCell(l Line) bool {
	return l.More == 0 && (l.Role == desktop.Cell || l.Role == desktop.Column) && l.leaf && l.Label != "" && l.Value == "" &&
		l.parent != nil && l.parent.Role == desktop.Row
}

// shown returns the states that are printed. In a selected row, it does not matter
// which cell has the focus.
func shown(l Line) desktop.State {
	state := l.State &^ (desktop.Focusable | desktop.Editable | desktop.Multiline)
	if state.Has(desktop.Selected) {
		state &^= desktop.Focused
	}
	return state
}

// joined writes a run of several lines, with their role and states once.
func (p Printer) joined(run []Line, limit int) string {
	parts, state := []string{p.head(run[0], limit)}, run[0].State
	if run[0].Label == "" {
		return fmt.Sprintf("%s%s, and %d more like it up to index %d", parts[0], stateText(state), len(run)-1, run[len(run)-1].Index)
	}
	for _, l := range run[1:] {
		parts = append(parts, p.index(l)+excerpt(l.Label, p.offset(l.Label), limit))
		state |= l.State
	}
	return strings.Join(parts, " ") + stateText(state)
}

func (p Printer) index(l Line) string {
	switch {
	case l.Index == 0:
		return ""
	case p.SpellIndex:
		return "[element_index " + strconv.Itoa(l.Index) + "] "
	default:
		return "[" + strconv.Itoa(l.Index) + "] "
	}
}
