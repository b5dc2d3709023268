package atspi

import (
	"context"
	"slices"

	"deskhand/internal/desktop"
)

// dropProxyFocus takes the focus mark from buttons and containers that pass their
// focus on to a field, as the status bar of KDE's editors does.
func dropProxyFocus(root *desktop.Element) {
	var proxies []*desktop.Element
	inField := false
	for e := range root.All() {
		if e.State.Has(desktop.Focused) && (e.Role == desktop.Button || !e.Role.Interactive()) {
			proxies = append(proxies, e)
		}
		inField = inField || e.State.Has(desktop.Focused) && e.Role == desktop.Textbox
	}
	for _, e := range proxies {
		if inField {
			e.State &^= desktop.Focused
		}
	}
}

// focusOutOfView returns the focused element among those that the read left out.
func (r *reader) focusOutOfView(ctx context.Context) *desktop.Element {
	if !r.hasCut() {
		return nil
	}
	focus := r.object(r.app.memo(r.window.ID).focus)
	if focus.none() || !focus.state(ctx).has(stateFocused) {
		focus = r.findFocus(ctx)
	}
	if focus.none() {
		return nil
	}
	n, err := r.place(ctx, focus)
	if err != nil {
		return nil
	}
	r.app.note(r.window.ID, func(m *memo) { m.focus = focus.address })
	n.away = true
	return n.describe(ctx, false)
}

func (r *reader) findFocus(ctx context.Context) object {
	searched := map[address]bool{}
	for _, n := range r.cut {
		var found []object
		switch page := n.outerPage(); {
		case page == nil:
			found = r.focusBelow(ctx, n.object, 0)
		case page.kind == roleDocumentWeb && !searched[page.address]:
			searched[page.address] = true
			found = page.matches(ctx, rule{states: stateFocused, deep: true, limit: 1})
		}
		if len(found) > 0 {
			return found[0]
		}
	}
	return r.object(address{})
}

// focusBelow looks through the children of o that the read has not met.
func (r *reader) focusBelow(ctx context.Context, o object, depth int) []object {
	if depth > maxDepth {
		return nil
	}
	if !o.app.recall(o.address).few {
		switch n := o.count(ctx, askChildCount); {
		case n == 0 || n > maxChildren:
			return nil
		case n > fewChildren && r.quirks.atk && r.pace == nil && !o.has(ctx, hasTable):
			return o.matches(ctx, rule{states: stateFocused, deep: true, limit: 1}) // One call in place of four for each child.
		}
	}
	children := o.children(ctx)
	o.app.learn(o.address, func(f *facts) { f.few = len(children) <= fewChildren })
	return slices.Concat(each(len(children), func(i int) []object {
		child := children[i]
		if r.met(child) || child.none() {
			return nil
		}
		switch s := child.state(ctx); {
		case !s.has(stateVisible):
			return nil
		case s.has(stateFocused) && child.role(ctx) != rolePageTab:
			return []object{child}
		case s.has(stateManages) || child.role(ctx).isMenu():
			return nil
		case r.quirks.noShowing && len(children) > fewChildren && (child.role(ctx) == roleTableRow || child.role(ctx) == roleTableCell):
			return nil // GTK 4 keeps 200 rows of a view ready, each of dozens of widgets.
		default:
			return r.focusBelow(ctx, child, depth+1)
		}
	})...)
}
