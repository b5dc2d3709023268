package atspi

import (
	"context"
	"image"
	"slices"

	"deskhand/internal/desktop"
)

// A node is an object in its place in a window. Tree makes nodes on the way down
// and Inspect from a chain of parents, so both judge an object alike.
type node struct {
	object
	up    *node
	kind  role
	depth int

	// What it lies inside.
	inPage   bool // a document
	inMenu   bool
	inCombo  bool
	inScroll bool // something whose content may be scrolled away

	popover bool            // it is drawn in a popup of GTK 4
	away    bool            // it is out of view, but could be brought into view
	clip    image.Rectangle // for clipsByArea: where its children can be seen; empty if they all can
}

// enter returns the node of n's child o. n is nil for a top-level object.
func (n *node) enter(ctx context.Context, o object) *node {
	child := &node{object: o, up: n, kind: o.role(ctx)}
	if n == nil {
		return child
	}
	child.depth, child.away = n.depth+1, n.away
	child.inPage, child.inScroll = n.isPage(), n.scrolls()
	child.inMenu = n.inMenu || n.kind.isMenu()
	child.inCombo = n.inCombo || n.kind == roleComboBox
	child.popover = n.quirks.noShowing && (child.kind == roleFiller || child.kind.isMenu()) && o.inPopupLayer(ctx)
	return child
}

func (n *node) isPage() bool { return n.inPage || n.kind.counterpart() == desktop.Document }

func (n *node) scrolls() bool {
	return n.inScroll || n.isPage() || n.kind == roleViewport || n.kind == roleLayeredPane && n.quirks.atk
}

// floats reports whether n is drawn in a popup, outside its ancestors' areas.
func (n *node) floats() bool {
	if n.quirks.noShowing {
		return n.popover
	}
	return n.kind.isMenu() && !n.inPage || n.up != nil && n.up.kind == roleComboBox && !n.kind.isField()
}

// nearest returns n or its closest ancestor that is wanted, or nil.
func (n *node) nearest(wanted func(*node) bool) *node {
	for n != nil && !wanted(n) {
		n = n.up
	}
	return n
}

// A presence says whether a person could see an object.
type presence uint8

const (
	hidden presence = iota
	outOfView
	inView
)

// locate judges whether n can be seen, and notes it in n.
func (n *node) locate(ctx context.Context) presence {
	p := n.presenceByState(ctx)
	if p != hidden && n.quirks.clipsByArea {
		p = min(p, n.presenceByArea(ctx))
	}
	// On a page, what has a fixed position is in view even if its parent is not.
	n.away = n.away && (!n.inPage || n.inCombo) || p == outOfView
	if p == inView && n.away {
		return outOfView
	}
	return p
}

func (n *node) presenceByState(ctx context.Context) presence {
	if n.kind == 0 {
		return hidden
	}
	if n.quirks.noShowing || n.up == nil {
		return inView
	}
	s := n.state(ctx)
	switch {
	case s.has(stateDefunct), n.up.kind == rolePageTab && !s.has(stateShowing):
		return hidden
	case n.inPage && n.up.kind == roleComboBox && n.kind.isMenu() && !n.up.state(ctx).has(stateExpanded):
		return outOfView // Firefox says that a closed list is showing.
	case s.has(stateShowing):
		return inView
	case n.quirks.atk && n.kind == roleViewport && n.up.kind == roleScrollPane && s.has(stateVisible):
		return inView // GTK takes a viewport to have scrolled out of itself.
	case n.floats(), n.inCombo && n.away:
		return outOfView
	case n.inMenu && n.quirks.menusHide:
		if !n.away || n.area(ctx).Empty() {
			return hidden
		}
		return outOfView
	case s.has(stateVisible) && (n.inMenu || n.inScroll), n.isItem(ctx):
		return outOfView
	case s.has(stateVisible) && n.up.hasScrollingTabs() && n.isScrolledTab(ctx):
		return outOfView
	default:
		return hidden
	}
}

func (n *node) hasScrollingTabs() bool { return n.kind == rolePageTabList && n.quirks.tabsScroll }

// isScrolledTab tells a tab that is out of view from that of a hidden page, and from
// those of a notebook that shows no tabs.
func (n *node) isScrolledTab(ctx context.Context) bool {
	return n.child(ctx, 0).state(ctx).has(stateVisible) && slices.ContainsFunc(n.up.children(ctx), func(tab object) bool {
		return tab.state(ctx).has(stateShowing) && tab.area(ctx).Dx() > 1
	})
}

// presenceByArea asks for an area only where the answer could matter.
func (n *node) presenceByArea(ctx context.Context) presence {
	if n.up == nil || n.away || n.popover {
		return inView
	}
	if !n.floats() {
		n.clip = n.up.clip
	}
	clips := n.kind == roleScrollPane || !n.quirks.noShowing && !n.kind.counterpart().Interactive() && n.kind != roleLabel
	if n.clip.Empty() && !clips && !n.quirks.noShowing {
		return inView
	}
	area, placed := n.extents(ctx)
	switch {
	case !placed:
		return inView
	case area.Empty() && n.floats():
		return outOfView
	case area.Empty():
		return hidden
	case n.quirks.parksAside && n.up.address == n.frame && !n.floats() && !area.Overlaps(n.up.area(ctx)):
		return hidden
	case !n.clip.Empty() && !area.Overlaps(n.clip):
		return outOfView
	}
	n.clip = n.clipWithin(ctx, area, clips)
	return inView
}

// clipWithin returns the clip for the children of n, whose area is given.
func (n *node) clipWithin(ctx context.Context, area image.Rectangle, clips bool) image.Rectangle {
	if n.quirks.noShowing {
		switch {
		case !clips:
			return n.clip
		case n.clip.Empty():
			return area
		}
		return n.clip.Intersect(area)
	}
	// Every widget clips its children, which matters once one sticks out.
	outer := n.clip
	if outer.Empty() && !n.floats() {
		outer = n.up.area(ctx)
	}
	if area.In(outer) {
		return image.Rectangle{}
	}
	return outer.Intersect(area)
}

// mapped asks GTK 4 whether o is drawn at all, which only a hit test tells.
func (o object) mapped(ctx context.Context) bool {
	area, placed := o.extents(ctx)
	if !placed || area.Empty() {
		return !placed
	}
	if o.contains(ctx, middle(area)) {
		return true
	}
	// The hit test of GTK 4.18 misses even the window itself, so its state has to do.
	frame := o.object(o.frame)
	return !frame.contains(ctx, middle(frame.area(ctx))) && o.state(ctx).has(stateShowing)
}

func (o object) contains(ctx context.Context, at image.Point) bool {
	return yes(ctx, o.ask(request{o.address, askContains, at.X, at.Y}, true))
}

func middle(r image.Rectangle) image.Point { return r.Min.Add(r.Size().Div(2)) }
