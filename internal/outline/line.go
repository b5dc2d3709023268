// Package outline turns an element tree into the lines that an agent reads, and
// filters and compares them. It is pure.
package outline

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"deskhand/internal/desktop"
)

// A Line is one element of an outline, or a count of the ones left out.
type Line struct {
	*desktop.Element
	Depth int
	Label string // the name shown: Name, unless the lines below spell that out or supply it

	Indexed bool // it can be acted on
	Index   int  // given by the driver to indexed lines

	// Row is the element whose name tells this line's row from its neighbours.
	Row *desktop.Element
	// InDocument is set on a document and its content.
	InDocument bool

	// More, if not zero, makes this a count of Element's rows that lie below the
	// view, or above it if negative.
	More int

	parent *desktop.Element // of the nearest line that it is nested under, or was before that was folded
	leaf   bool             // no line is nested under it
}

// RowLabel returns the name of the line's row, or "".
func (l Line) RowLabel() string {
	if l.Row == nil {
		return ""
	}
	return l.Row.Name
}

// Build returns the outline of a tree. Nameless wrappers are folded away and each
// text appears once. A window's own root gets no line.
func Build(root *desktop.Element) []Line {
	if root == nil {
		return nil
	}
	var b builder
	if root.Role == desktop.Frame || root.Role == desktop.Dialog {
		b.addChildren(root, place{})
	} else {
		b.add(root, place{})
	}
	return dropFieldLabels(b.lines)
}

type builder struct{ lines []Line }

// A place is what an element inherits from its ancestors.
type place struct {
	depth      int
	parent     *desktop.Element
	owner      *desktop.Element // the nearest ancestor whose name is shown
	row        *desktop.Element
	inDocument bool
}

func (b *builder) add(e *desktop.Element, at place) {
	if e.Role == desktop.Scrollbar || e.Role == desktop.Separator {
		return
	}
	at.inDocument = at.inDocument || e.Role == desktop.Document
	if isRow(e.Role) {
		at.row = rowLabel(e)
	}
	line := Line{Element: e, Depth: at.depth, Label: visible(e.Name), Indexed: actionable(e), Row: at.row, InDocument: at.inDocument, parent: at.parent}
	if repeats(e, at.owner) || spelledOut(e) || strings.TrimSpace(line.Label) == "" {
		line.Label = ""
	}
	if line.Label == "" && e.Value == "" && !line.Indexed && e.Role != desktop.Alert && e.Role != desktop.Menu {
		b.addChildren(e, at)
		return
	}
	if line.Label != "" || e.Value != "" {
		at.owner = e
	}
	start := len(b.lines)
	b.lines = append(b.lines, line)
	at.depth, at.parent = at.depth+1, e
	b.addChildren(e, at)
	b.lines[start].leaf = len(b.lines) == start+1
	if line.Label == "" && e.Value == "" {
		b.foldNameless(start)
	} else {
		b.foldTwin(start)
	}
}

// foldTwin makes one line of a control that only wraps another of the same name, as
// the tabs of many web apps do. The inner one stays, since a click on it reaches both,
// unless the outer one has more to tell.
func (b *builder) foldTwin(start int) {
	outer, inside := b.lines[start], b.lines[start+1:]
	if len(inside) == 0 || outer.Role != desktop.Tab && outer.Role != desktop.Button && outer.Role != desktop.Link {
		return
	}
	inner := inside[0]
	if inner.More != 0 || inner.Role != outer.Role || inner.Label != outer.Label || inner.Value != outer.Value || len(Inside(inside, 0)) != len(inside)-1 {
		return
	}
	for i := range inside {
		inside[i].Depth--
	}
	if stateText(outer.State&^inner.State) == "" {
		inside[0].parent = outer.parent
	} else {
		outer.leaf = inner.leaf
		inside[0] = outer
	}
	b.lines = slices.Delete(b.lines, start, start+1)
}

// visible removes the marks that apps put into labels to steer their layout. One
// that reorders or joins letters stays, since it changes what a person sees.
func visible(name string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case '\u00ad', '\u200b', '\u200e', '\u200f', '\u202a', '\u202b', '\u202c', '\u2066', '\u2067', '\u2068', '\u2069', '\ufeff':
			return -1
		default:
			return r
		}
	}, name)
}

func (b *builder) addChildren(e *desktop.Element, at place) {
	if e.Before > 0 {
		b.lines = append(b.lines, Line{Element: e, Depth: at.depth, More: -e.Before})
	}
	for _, c := range e.Children {
		b.add(c, at)
	}
	if e.After > 0 {
		b.lines = append(b.lines, Line{Element: e, Depth: at.depth, More: e.After})
	}
}

// foldNameless gives the nameless line at start the text inside it, or removes
// the line if it adds nothing to what is inside it.
func (b *builder) foldNameless(start int) {
	line, inside := &b.lines[start], b.lines[start+1:]
	takesText := line.Role.Interactive() && !isField(line.Role) || line.Role == desktop.Row
	first := 0
	if len(inside) > 1 && inside[0].More == 0 && inside[0].Role == desktop.Image && inside[0].leaf && !inside[0].Indexed && !line.InDocument {
		first = 1 // An icon may stand in front of the label.
	}
	if takesText && len(inside) > 0 && inside[first].More == 0 && inside[first].Role == desktop.Text && len(inside[first].Children) == 0 {
		line.Label, line.leaf = inside[first].Label, len(inside) == 1
		if line.Row == nil {
			line.Row = inside[first].Element
		}
		b.lines = slices.Delete(b.lines, start+1+first, start+2+first)
		return
	}
	if line.State.Has(desktop.Checked | desktop.Mixed | desktop.Selected | desktop.Focused | desktop.Editable | desktop.Expanded | desktop.Collapsed) {
		return
	}
	var fold bool
	switch line.Role {
	case desktop.Cell:
		fold = true
	case desktop.Row, desktop.ListItem:
		fold = len(inside) <= 1 || isSheetCell(inside[0].Element)
	case desktop.List:
		fold = len(inside) == 0 || line.InDocument && !line.State.Has(desktop.Focusable)
	case desktop.Menu, desktop.Alert, desktop.Table, desktop.Tree:
		fold = len(inside) == 0
	default:
	}
	if fold {
		for i := range inside {
			inside[i].Depth--
		}
		b.lines = slices.Delete(b.lines, start, start+1)
	}
}

func actionable(e *desktop.Element) bool {
	switch e.Role {
	case desktop.Canvas, desktop.Dialog, desktop.Document, desktop.List, desktop.Row, desktop.Table, desktop.Tree:
		return true
	case desktop.Text, desktop.Heading, desktop.MenuBar, desktop.Menu, desktop.Toolbar, desktop.TabList:
		return e.State.Has(desktop.Editable)
	default:
		return e.Role.Interactive() || e.State.Has(desktop.Editable) || e.Name != "" && e.State.Has(desktop.Focusable)
	}
}

func isRow(r desktop.Role) bool {
	return r == desktop.Row || r == desktop.ListItem || r == desktop.TreeItem
}

func isField(r desktop.Role) bool {
	switch r {
	case desktop.Textbox, desktop.Combobox, desktop.Slider, desktop.SpinButton, desktop.Terminal:
		return true
	default:
		return false
	}
}

var cellAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Z]{1,3}[0-9]{1,7}$`) })

// isSheetCell reports whether e is a spreadsheet's cell, which its address names
// whatever its row holds.
func isSheetCell(e *desktop.Element) bool {
	return e.Role == desktop.Cell && (e.Value != "" || e.State.Has(desktop.Editable)) && cellAddress().MatchString(e.Name)
}

// rowLabel returns the first element of a row that names it.
func rowLabel(row *desktop.Element) *desktop.Element {
	for e := range row.All() {
		if isSheetCell(e) {
			return nil
		}
		names := isRow(e.Role) || e.Role == desktop.Cell || e.Role == desktop.Link || !e.Role.Interactive()
		if names && strings.ContainsFunc(e.Name, isWordy) && !spelledOut(e) {
			return e
		}
	}
	return nil
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// repeats reports whether e only says again what its owner's line says.
func repeats(e, owner *desktop.Element) bool {
	if owner == nil || e.Role != desktop.Text && e.Role != desktop.Image && e.Role != desktop.Group && e.Role != desktop.Menu {
		return false
	}
	name := strings.TrimSpace(e.Name)
	if owner.Role.Interactive() || owner.Role == desktop.Heading || owner.Role == desktop.Text {
		return strings.Contains(owner.Name, name) || strings.Contains(owner.Value, name)
	}
	return owner.Role != desktop.Document && strings.TrimSpace(owner.Name) == name
}

// spelledOut reports whether e's name is just the names of its content, some of
// which need lines of their own.
func spelledOut(e *desktop.Element) bool {
	switch e.Role {
	case desktop.Row, desktop.Cell, desktop.ListItem, desktop.Heading, desktop.Text, desktop.Group:
	default:
		return false
	}
	if e.Name == "" || len(e.Children) == 0 {
		return false
	}
	var text strings.Builder
	interactive := false
	var collect func([]*desktop.Element)
	collect = func(children []*desktop.Element) {
		for _, c := range children {
			interactive = interactive || c.Role.Interactive()
			if text.WriteString(c.Name); c.Name == "" {
				collect(c.Children)
			}
		}
	}
	collect(e.Children)
	return interactive && withoutSpace(text.String()) == withoutSpace(e.Name)
}

func withoutSpace(s string) string { return strings.Join(strings.Fields(s), "") }

// dropFieldLabels removes the static text that a control already has as its name.
func dropFieldLabels(lines []Line) []Line {
	key := func(l Line) string { return strings.TrimRight(strings.TrimSpace(l.Label), ":： ") }
	named := map[string]int{}
	for _, l := range lines {
		if l.Label != "" && l.Row == nil && (isField(l.Role) || l.Role.Toggle()) {
			named[key(l)]++
		}
	}
	return slices.DeleteFunc(lines, func(l Line) bool {
		if l.Role != desktop.Text || l.Indexed || l.Row != nil || len(l.Children) > 0 || named[key(l)] == 0 {
			return false
		}
		named[key(l)]--
		return true
	})
}
