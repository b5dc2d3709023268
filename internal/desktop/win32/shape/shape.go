// Package shape gives the trees of every Windows source the form that
// [desktop.TreeReader] promises. It is pure, so it is tested on every OS.
package shape

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"deskhand/internal/desktop"
)

// TreeValue is the most runes of one element's text that a tree holds.
const TreeValue = 20000

// Showing removes what is out of view below e, and counts it. The focused
// element always stays. It reports whether anything at or below e is left.
func Showing(e *desktop.Element) bool {
	// The items of a closed menu or drop-down are not scrolled away.
	counted := e.Role != desktop.MenuItem && e.Role != desktop.Combobox
	var kept []*desktop.Element
	var before, after int
	for _, c := range e.Children {
		switch {
		case Showing(c):
			kept = append(kept, c)
		case len(kept) == 0:
			before++
		default:
			after++
		}
	}
	if len(kept) == 0 {
		before, after = 0, before
	}
	if e.Children = kept; counted {
		e.Before, e.After = e.Before+before, e.After+after
	}
	return len(kept) > 0 || !e.State.Has(desktop.Offscreen) || e.State.Has(desktop.Focused)
}

// Find returns the element with this ref at or below e, or nil.
func Find(e *desktop.Element, ref desktop.Ref) *desktop.Element {
	for c := range e.All() {
		if c.Ref == ref {
			return c
		}
	}
	return nil
}

const rowPrefix = "row:"

// Rows puts the cells directly below e into made-up rows. Neighbours with the
// same row number share one.
func Rows(e *desktop.Element, number func(cell *desktop.Element) int) {
	if e.Role == desktop.Row {
		return
	}
	var children []*desktop.Element
	var row *desktop.Element
	for _, c := range e.Children {
		if c.Role != desktop.Cell {
			children, row = append(children, c), nil
			continue
		}
		if row == nil || number(c) != number(row.Children[0]) {
			row = RowOf(c)
			children = append(children, row)
		}
		row.Children = append(row.Children, c)
		row.State &= c.State
	}
	e.Children = children
}

// RowOf returns the made-up row that starts with this cell, without children.
func RowOf(first *desktop.Element) *desktop.Element {
	return &desktop.Element{
		Ref: rowPrefix + first.Ref, Role: desktop.Row, State: first.State & desktop.Offscreen,
		Bounds: first.Bounds, Caret: -1, End: -1,
	}
}

// FirstCell returns the cell that a made-up row is named after.
func FirstCell(row desktop.Ref) (desktop.Ref, bool) {
	cell, ok := strings.CutPrefix(string(row), rowPrefix)
	return desktop.Ref(cell), ok
}

// Lines returns s with every kind of line end as a line feed.
func Lines(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

// SetValue gives e at most limit runes of text, and marks a cut.
func SetValue(e *desktop.Element, text string, limit int) {
	e.Value = Lines(text)
	if len(e.Value) > limit && utf8.RuneCountInString(e.Value) > limit {
		e.Value = string([]rune(e.Value)[:limit])
		e.State |= desktop.Partial
	}
}

// Offset turns a position in a control's UTF-16 text into one in runes of [Lines].
func Offset(text []uint16, position int) int {
	return utf8.RuneCountInString(Lines(string(utf16.Decode(text[:max(0, min(position, len(text)))]))))
}

// Label returns what the person sees of a control's or menu item's text: no
// mnemonic marks, and no shortcut after a tab.
func Label(text string) string {
	text, _, _ = strings.Cut(text, "\t")
	parts := strings.Split(text, "&&")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(part, "&", "")
	}
	return strings.Join(parts, "&")
}

// IsURL reports whether a document's value is its address rather than its text.
func IsURL(value string) bool {
	scheme, _, ok := strings.Cut(value, ":")
	return ok && len(scheme) > 1 && strings.Trim(scheme, "abcdefghijklmnopqrstuvwxyz-+.") == "" && !strings.ContainsAny(value, "\r\n")
}
