package atspi

import (
	"context"

	"deskhand/internal/desktop"
)

func (n *node) revealAction(ctx context.Context) desktop.Action {
	if n.revealer(ctx) == nil {
		return 0
	}
	return desktop.Reveal
}

// revealer returns what brings n into view, or nil if nothing does. Only browsers
// scroll on request; elsewhere the scroll bar is moved.
func (n *node) revealer(ctx context.Context) func() error {
	switch {
	case n.inCombo || n.inMenu && !n.inPage:
		return nil
	case n.quirks.reveals && n.inPage:
		const anywhere = uint32(6)
		if page := n.outerPage(); !n.away && page != nil && n.area(ctx).In(page.area(ctx)) {
			// It is in view already, so it must be under a bar at an edge.
			area := n.area(ctx)
			top := middle(page.area(ctx)).Y - area.Dy()/2
			return func() error {
				return n.do(ctx, componentInterface, "ScrollToPoint", "uii", screenCoords, area.Min.X, top)
			}
		}
		return func() error { return n.do(ctx, componentInterface, "ScrollTo", "u", anywhere) }
	case n.inPage || n.quirks.reveals || !n.away && !n.isItem(ctx):
		return nil
	}
	for a := n.up; a != nil; a = a.up {
		if bar := a.verticalBar(ctx); !bar.none() {
			return func() error { return n.scrollWith(ctx, bar, a) }
		}
		if a.kind == roleScrollPane || a.isGrid(ctx) && !a.quirks.atk {
			break // Qt's item views keep their bars to themselves.
		}
	}
	return nil
}

// verticalBar returns the object that holds the position of n's content, if n
// scrolls. Qt wraps its bars in a widget, and GTK 4 keeps the value in a child.
func (n *node) verticalBar(ctx context.Context) object {
	const mostParts = 8
	var near []object
	switch {
	case n.kind == roleScrollPane:
		near = n.children(ctx)
	case n.quirks.menusHide && n.count(ctx, askChildCount) <= mostParts:
		for _, part := range n.children(ctx) {
			if part.count(ctx, askChildCount) == 1 {
				near = append(near, part.child(ctx, 0))
			}
		}
	}
	for _, bar := range near {
		if bar.role(ctx) != roleScrollBar || !bar.state(ctx).has(stateVertical) && bar.area(ctx).Dy() <= bar.area(ctx).Dx() {
			continue
		}
		if n.quirks.noShowing {
			bar = bar.child(ctx, 0)
		}
		if bar.has(ctx, hasValue) {
			return bar
		}
	}
	return n.object.object(address{})
}

// scrollWith moves the bar of pane until n is in view.
func (n *node) scrollWith(ctx context.Context, bar object, pane *node) error {
	now, _ := bar.number(ctx)
	highest, view := bar.limit("MaximumValue").get(ctx), pane.area(ctx)
	move := func(to float64) error { return bar.setValue(ctx, max(min(to, highest), 0)) }
	if n.isItem(ctx) {
		return move(highest * float64(n.up.rowOf(ctx, n.object)) / float64(max(n.up.count(ctx, askRows)-1, 1)))
	}
	if area := n.area(ctx); !area.Empty() {
		return move(now + float64(middle(area).Y-middle(view).Y))
	}
	// GTK 3 gives no place for what is out of view, so the pages are tried in turn.
	step := float64(max(view.Dy()/2, 1))
	for to := 0.0; to < highest+step; to += step {
		if err := move(to); err != nil {
			return err
		}
		if (answer[states]{n.put(askState, 0, 0), readStates}).get(ctx).has(stateShowing) {
			return move(to + step*float64(bit(to > 0)))
		}
	}
	return move(now)
}

// scrolled returns how far down a field is scrolled, from 0 to 1.
func (n *node) scrolled(ctx context.Context) (float64, bool) {
	bar := n.verticalBar(ctx)
	if bar.none() && n.up != nil && n.up.kind == roleScrollPane {
		bar = n.up.verticalBar(ctx)
	}
	value, ok := bar.number(ctx)
	if !ok {
		return 0, false
	}
	highest := bar.limit("MaximumValue").get(ctx)
	return value / highest, highest > 0
}

// scrollToCell moves the bars of the sheet n, which count rows and columns. Going
// there by the name box would take the person's focus.
func (n *node) scrollToCell(ctx context.Context, c cell) error {
	pane := n.nearest(func(a *node) bool { return a.kind == roleScrollPane })
	if pane == nil || !n.holds(ctx, c) {
		return errDeclined()
	}
	rows, columns := n.cellsInView(ctx)
	for _, bar := range pane.children(ctx) {
		if bar.role(ctx) != roleScrollBar || !bar.has(ctx, hasValue) || !bar.has(ctx, hasAction) {
			continue
		}
		shown, wanted := columns, c.column
		if area := bar.area(ctx); area.Dy() > area.Dx() {
			shown, wanted = rows, c.row
		}
		if !shown.has(wanted) {
			if err := bar.scrollBy(ctx, wanted-shown.from-shown.len()/4, shown.len()); err != nil {
				return err
			}
		}
	}
	return nil
}

// scrollBy moves a sheet's bar by pages and then by lines. It takes no value.
func (o object) scrollBy(ctx context.Context, lines, page int) error {
	const lineUp, lineDown, pageUp, pageDown = 0, 1, 2, 3
	position := func() int { return int(answer[float64]{o.put(askNumber, 0, 0), variantFloat}.get(ctx)) }
	now := position()
	goal := max(now+lines, 0)
	for now != goal {
		action := lineDown
		switch {
		case goal-now > page:
			action = pageDown
		case now-goal > page:
			action = pageUp
		case now > goal:
			action = lineUp
		}
		o.call(actionInterface, "DoAction", "i", action)
		left := max(goal-now, now-goal)
		if now = position(); max(goal-now, now-goal) >= left {
			break // It is at its end, or a step spans hidden rows.
		}
	}
	return ctx.Err()
}
