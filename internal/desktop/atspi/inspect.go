package atspi

import (
	"context"
	"image"
	"slices"
	"strings"
	"unicode/utf16"

	"deskhand/internal/desktop"
)

func errStale(why string) error {
	return desktop.StaleElement.Errorf("the element %s. Read the window again", why)
}

// Inspect implements [desktop.TreeReader].
func (c *Client) Inspect(ctx context.Context, w desktop.Window, ref desktop.Ref) (*desktop.Element, error) {
	v, err := c.visit(ctx, w, towards(ref))
	if err != nil {
		return nil, err
	}
	v.object(v.frame).expect(askExtents)
	var e *desktop.Element
	n, t, err := v.resolve(ctx, ref)
	switch {
	case err != nil:
	case t.part == wholeObject:
		e = n.inspect(ctx)
	default:
		e, err = n.inspectPart(ctx, t)
	}
	if failure := v.err(ctx); failure != nil {
		return nil, failure
	}
	return e, err
}

func (v *visit) resolve(ctx context.Context, ref desktop.Ref) (*node, target, error) {
	t, ok := parseRef(ref, v.app.bus.era)
	// Of another process, only what was met inside this window is asked anything.
	if !ok || t.bus != v.app.name && v.app.recall(t.address).frame != v.frame {
		return nil, t, errStale("is not in this window")
	}
	n, err := v.place(ctx, v.object(t.address))
	return n, t, err
}

// ancestry returns o and its ancestors, up to top or a top-level object.
func (o object) ancestry(ctx context.Context, top address) []object {
	chain := []object{o}
	for o.address != top && len(chain) <= maxDepth {
		if o = o.parent(ctx); o.none() || o.path == rootPath {
			break
		}
		chain = append(chain, o)
	}
	return chain
}

// towards sends what it takes to place and describe one element.
func towards(ref desktop.Ref) primer {
	return func(v *visit, plan []request) {
		t, ok := parseRef(ref, v.app.bus.era)
		if !ok || t.bus != v.app.name || v.app.recall(t.address).frame != v.app.memo(v.window.ID).frame {
			return
		}
		v.object(t.address).expectLineage()
		for _, r := range plan {
			if r.to == t.address && slices.Contains([]question{askName, askAttributes, askRelations, askDescription, askLength, askNumber}, r.q) {
				v.ask(r, false)
			}
		}
	}
}

// expectLineage asks o and the ancestors that it had when last read where they are.
func (o object) expectLineage() {
	for i := 0; !o.none() && i < maxDepth; i++ {
		known := o.app.recall(o.address)
		if o.expect(askParent); known.role == 0 || o.quirks.reusesPaths {
			o.expect(askRole)
		}
		if o.quirks.clipsByArea {
			o.expect(askExtents)
		}
		if !o.quirks.noShowing {
			o.expect(askState)
		}
		o = o.object(known.parent)
	}
}

// place finds where o is in the window now.
func (v *visit) place(ctx context.Context, o object) (*node, error) {
	o.expectLineage()
	chain := o.ancestry(ctx, v.frame)
	// A popup's parent may be some other window's widget, or nothing.
	if chain[len(chain)-1].address != v.frame {
		top := slices.IndexFunc(chain, func(a object) bool { return slices.Contains(v.popups(ctx), a) })
		if top < 0 {
			return nil, errStale("is gone")
		}
		chain = chain[:top+1]
	}
	var n *node
	for _, a := range slices.Backward(chain) {
		// Chromium lists a bubble both among its windows and inside the one that it belongs to.
		bubble := n != nil && v.quirks.lazy && v.app.recall(a.address).parent == n.address && v.app.recall(a.address).frame == v.frame
		if n != nil && !bubble && slices.Contains(v.root().children(ctx), a) && !v.ownsPopup(ctx, a) {
			return nil, errStale("is not in this window")
		}
		if n = n.enter(ctx, a); n.locate(ctx) == hidden {
			return nil, errStale("is hidden or gone")
		}
	}
	if v.quirks.noShowing && !n.mapped(ctx) || n.state(ctx).has(stateDefunct) {
		return nil, errStale("is hidden or gone")
	}
	return n, nil
}

func (n *node) inspect(ctx context.Context) *desktop.Element {
	n.expect(askExtents)
	e := n.describe(ctx, true)
	if e.Role == desktop.Text {
		if n.shorten(ctx, e); n.inPage {
			e.Name = strings.TrimSpace(e.Name)
		}
	}
	n.locateElement(ctx, e, n.ownArea(ctx, e))
	e.Actions = n.actions(ctx, e)
	if e.State.Has(desktop.Editable) && !e.State.Has(desktop.Password) && n.has(ctx, hasText) {
		e.Caret, e.End = n.caretIn(ctx, e.Value)
	}
	return e
}

// ownArea returns the part of n in which a click is one on n, and not on a field within it.
func (n *node) ownArea(ctx context.Context, e *desktop.Element) image.Rectangle {
	area := n.area(ctx)
	switch {
	case n.inPage || n.quirks.rolesChange || n.quirks.noShowing:
	case e.Role == desktop.Column && !n.quirks.atk: // An app may put a filter's field below the title.
		const titleHeight = 24
		area.Max.Y = min(area.Max.Y, area.Min.Y+titleHeight)
	case n.kind == roleComboBox && !e.State.Has(desktop.Editable):
		for _, part := range n.children(ctx) {
			if !part.role(ctx).isField() {
				continue
			}
			switch field := part.area(ctx); {
			case field.Empty() || !field.Overlaps(area):
			case area.Max.X-field.Max.X > field.Min.X-area.Min.X:
				area.Min.X = field.Max.X
			case field.Min.X > area.Min.X:
				area.Max.X = field.Min.X
			}
		}
	}
	return area
}

// caretIn returns the selected range of a field whose whole text is value.
func (n *node) caretIn(ctx context.Context, value string) (from, to int) {
	from, to = n.insertionRange(ctx)
	if n.quirks.utf16 || n.quirks.padsWide && from >= 0 && n.count(ctx, askLength) == len(utf16.Encode([]rune(value))) {
		return desktop.RuneRange(value, from, to)
	}
	if from < 0 || n.count(ctx, askLength) != len([]rune(value)) {
		return -1, -1 // Its offsets count embedded paragraphs, not their text.
	}
	return from, to
}

// locateElement sets e's bounds. What is partly scrolled away keeps only the part
// in view, so that its middle is a place to click.
func (n *node) locateElement(ctx context.Context, e *desktop.Element, area image.Rectangle) {
	if n.away && (n.inMenu || n.inCombo) {
		return // A closed popup gives the place that it last had.
	}
	if n.up != nil && !n.floats() && n != n.outerPage() && !e.State.Has(desktop.Offscreen) {
		if window := n.nearest(func(a *node) bool { return a != n && (a.floats() || a.clipsContent(ctx)) }); window != nil && window.clipsContent(ctx) {
			view := window.view(ctx)
			switch {
			case n.up.isFlow() && !core(area, view).Overlaps(view):
				e.State |= desktop.Offscreen
			case area.Overlaps(view):
				area = area.Intersect(view)
			case n.isItem(ctx) && n.kind != roleTableColumn:
				e.State |= desktop.Offscreen
			}
		}
	}
	e.Bounds = n.bounds(ctx, area)
}

func (n *node) clipsContent(ctx context.Context) bool {
	return n.kind == roleViewport || n.kind == roleScrollPane || n.kind.counterpart() == desktop.Document ||
		n.isGrid(ctx) || !n.clip.Empty()
}

// inspectPart reads a made-up element that is anchored at n.
func (n *node) inspectPart(ctx context.Context, t target) (*desktop.Element, error) {
	e := &desktop.Element{Ref: n.ref(t.part, t.args...), Role: desktop.Row, Caret: -1, End: -1}
	if n.away {
		e.State = desktop.Offscreen
	}
	var area image.Rectangle
	switch {
	case t.part == rowOfCell && n.isItem(ctx):
		first := n.inspect(ctx)
		e.State, e.Actions = first.State&(desktop.Selected|desktop.Offscreen), first.Actions&(desktop.Select|desktop.Reveal)
		if area = n.area(ctx); !area.Empty() {
			area.Max.X = max(area.Max.X, n.up.area(ctx).Max.X)
		}
	case t.part == muteMenu && n.muteMenu() != nil:
		return n.muteMenu(), nil
	case t.part == fileName:
		return nil, desktop.NotActionable.Errorf("this view does not expose its files. Select one by type_text with its name and no element, or list them with ctrl+2")
	case t.part == sheetRow && n.isSheet():
		return e, nil
	case t.part == sheetCell && n.isSheet() && n.holds(ctx, cell{n.address, t.args[0], t.args[1]}):
		return n.inspectCell(ctx, cell{n.address, t.args[0], t.args[1]}), nil
	case t.part == sheetFormula && n.isSheet() && n.holds(ctx, cell{n.address, t.args[0], t.args[1]}):
		if e = n.formula(ctx, cell{n.address, t.args[0], t.args[1]}); e != nil {
			return e, nil
		}
		return nil, errStale("is gone")
	case t.part == textRun && n.has(ctx, hasText) && !n.kind.isField() && t.args[0] <= n.count(ctx, askChildCount):
		i := t.args[0]
		e = n.run(ctx, i, n.away)
		from, to := n.runStart(ctx, i-1), n.runEnd(ctx, i)
		if to > from+1 && i < n.count(ctx, askChildCount) {
			to-- // A range that ends at a child takes in that child's area.
		}
		area = answer[image.Rectangle]{n.call(textInterface, "GetRangeExtents", "iiu", from, to, n.quirks.coords), readRect}.get(ctx)
		if n.quirks.textPixels {
			area = shrinkInto(area, n.area(ctx), int(n.transform(ctx).scale))
		}
		e.Actions = n.revealAction(ctx)
	case t.part == textLeaves && n.up != nil && t.args[0] <= maxLeaves:
		first := n.index(ctx)
		for _, leaf := range n.up.span(ctx, first, first+t.args[0]) {
			e.Name += clean(leaf.name(ctx))
			area = area.Union(leaf.area(ctx))
		}
		e.Role, e.Name, e.Actions = desktop.Text, strings.TrimSpace(e.Name), n.revealAction(ctx)
	default:
		return nil, errStale("is gone")
	}
	n.locateElement(ctx, e, area)
	return e, nil
}

func (n *node) inspectCell(ctx context.Context, c cell) *desktop.Element {
	o := n.find(ctx, askCell, c.row, c.column)
	o.expect(askExtents)
	e := n.cellElement(c, clean(text(ctx, o.call(textInterface, "GetText", "ii", 0, -1))))
	if c == n.currentCell(ctx, nil) || n.hasCursor(ctx, c, map[cell]address{c: o.address}) {
		if e.State |= desktop.Selected; e.Value != "" && n.cleared(ctx) {
			e.Value = ""
		}
		if n.state(ctx).has(stateFocused) {
			e.State |= desktop.Focused
		}
	}
	if rows, columns := n.cellsInView(ctx); !rows.has(c.row) || !columns.has(c.column) {
		e.State |= desktop.Offscreen
		e.Actions = desktop.Reveal
	} else {
		e.Bounds = n.bounds(ctx, o.area(ctx).Intersect(n.area(ctx)))
	}
	return e
}
