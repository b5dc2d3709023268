//go:build darwin || linux

package macos

import (
	"cmp"
	"context"
	"image"
	"slices"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/macos/sys"
)

// Limits of one read. What lies past them is counted in [desktop.Element.After].
const (
	maxNodes = 20_000
	maxRows  = 2000
	maxDepth = 120
)

// wakeLimit is how long the first read waits for Chromium, which lets two
// seconds pass before it builds the tree.
const wakeLimit = 3 * time.Second

// Tree implements [desktop.TreeReader].
func (m *mac) Tree(ctx context.Context, w desktop.Window, opts desktop.TreeOptions) (*desktop.Element, error) {
	t, err := m.find(ctx, w)
	if err != nil {
		return nil, err
	}
	if t.frame.element == 0 {
		return nil, errNoTree(w)
	}
	var root *desktop.Element
	var patience time.Duration
	if m.wake(ctx, t.app) {
		patience = wakeLimit
	}
	poll(ctx, patience, func() bool {
		k := walker{
			lib: m.lib, target: t, wholeText: opts.Whole, selection: opts.Selection,
			whole: opts.Whole, seen: map[sys.Element]*desktop.Element{},
		}
		root = k.tree(ctx, opts.Root)
		err = k.err
		return err != nil || k.sawPage
	})
	if err != nil {
		return nil, m.refusal(w, err)
	}
	if root == nil {
		return nil, m.refusal(w, sys.ErrInvalidElement)
	}
	return root, nil
}

// A walker reads a tree, at one or two trips for each node: macOS has no call
// for a whole tree.
type walker struct {
	reader
	whole   bool
	seen    map[sys.Element]*desktop.Element // tables list a cell twice, and some trees have cycles
	sawPage bool
}

// A view is what an element inherits from its ancestors.
type view struct {
	clip     image.Rectangle // on the screen
	free     bool            // menus and popovers reach outside every clip
	hidden   bool
	inScroll bool // the parent is a scroll area
	depth    int
}

// enter returns the view of an object's children.
func (v view) enter(d sys.Dict) view {
	role, bounds := d.Text("AXRole"), boundsOf(d)
	switch role {
	case "AXMenuBar", "AXPopover":
		v.free = true
	case "AXMenu": // A closed menu has no size.
		v.free, v.hidden = true, v.hidden || bounds.Empty()
	case "AXScrollArea":
		if !v.free {
			bounds = bounds.Intersect(v.clip)
		}
		v.clip, v.free = bounds, false
	}
	v.inScroll = role == "AXScrollArea"
	v.depth++
	return v
}

// shows reports whether an object is in view. Chromium squeezes what is scrolled
// away to a sliver at the edge.
func (v view) shows(d sys.Dict) bool {
	role, bounds := d.Text("AXRole"), boundsOf(d)
	switch {
	case v.hidden:
		return false
	case role == "AXMenu":
		return !bounds.Empty()
	case v.free || role == "AXMenuBar" || role == "AXPopover" || d["AXSize"] == nil:
		return true
	default:
		return !sliver(bounds) && bounds.Overlaps(v.clip)
	}
}

func sliver(bounds image.Rectangle) bool { return bounds.Dx() <= 1 || bounds.Dy() <= 1 }

func (k *walker) tree(ctx context.Context, from desktop.Ref) *desktop.Element {
	if from != "" {
		p, ok := k.locate(ctx, elementOf(from))
		if !ok {
			return nil
		}
		p.view.depth = 0
		root, _ := k.walk(ctx, elementOf(from), p.view)
		return root
	}
	top := view{clip: k.surface.Bounds}
	root, _ := k.walk(ctx, k.frame.element, top)
	if root == nil {
		return nil
	}
	app := k.read(ctx, k.lib.Application(k.PID), "AXRole", "AXMenuBar", "AXChildren", "AXFocusedUIElement")
	var menus []sys.Element
	if k.Kind == desktop.NormalWindow {
		menus = append(menus, sys.Get[sys.Element](app, "AXMenuBar"))
	}
	if k.hasKeys() { // Some context menus hang from the app itself.
		for _, e := range app.Elements("AXChildren") {
			if k.state.idOf(e) == 0 && k.read(ctx, e, "AXRole").Text("AXRole") == "AXMenu" {
				menus = append(menus, e)
			}
		}
	}
	top.depth++
	k.addChildren(ctx, root, menus, top)
	k.addFocus(ctx, root, sys.Get[sys.Element](app, "AXFocusedUIElement"))
	return root
}

// addFocus makes the app's focused element the only focused one, and adds it if
// it is scrolled away.
func (k *walker) addFocus(ctx context.Context, root *desktop.Element, focus sys.Element) {
	if !k.hasKeys() || focus == 0 || focus == k.frame.element {
		return
	}
	if k.seen[focus] == nil {
		p, ok := k.locate(ctx, focus)
		if !ok {
			return
		}
		k.seen[focus] = k.describe(ctx, focus, p.basics)
		k.seen[focus].State |= desktop.Offscreen
		root.Children = append(root.Children, k.seen[focus])
	}
	for el := range root.All() {
		el.State &^= desktop.Focused
	}
	k.seen[focus].State |= desktop.Focused
}

// walk reads e's subtree. If e is left out for being out of view, side is -1 or
// 1 for before or after the view.
func (k *walker) walk(ctx context.Context, e sys.Element, v view) (el *desktop.Element, side int) {
	if _, ok := k.seen[e]; ok {
		return nil, 0
	}
	names := basics()
	if !v.inScroll { // What scrolls may be a table with a million children.
		names = basics("AXChildren")
	}
	d := k.read(ctx, e, names...)
	role := d.Text("AXRole")
	// Columns repeat the rows' cells, and a sheet is a window of its own.
	if role == "" || role == "AXColumn" || v.depth > 0 && k.state.idOf(e) != 0 {
		return nil, 0
	}
	bounds, shown := boundsOf(d), v.shows(d)
	// A wrapper in a web page may have no size while its children show.
	wrapper := !shown && !v.hidden && role == "AXGroup" && bounds.Empty()
	if !shown && !wrapper && !k.whole && v.depth > 0 {
		return nil, sideOf(bounds, v.clip, role)
	}
	el = k.describe(ctx, e, d)
	k.seen[e] = el
	mark(el, desktop.Offscreen, !shown && !wrapper)
	// Chromium's text holds a child for each line, and a field one for its text.
	if el.Role != desktop.Text && !secure(d) && (el.Role != desktop.Textbox || role == "AXTextField") {
		k.addChildren(ctx, el, k.childrenOf(ctx, el, e, d, v), v.enter(d))
	}
	k.sawPage = k.sawPage || el.Role == desktop.Document && len(el.Children) > 0
	return el, 0
}

func sideOf(bounds, clip image.Rectangle, role string) int {
	switch {
	case role == "AXMenu" || bounds.Size() == image.Point{}:
		return 0
	case bounds.Max.Y <= clip.Min.Y+1 || bounds.Max.X <= clip.Min.X+1:
		return -1
	case bounds.Min.Y >= clip.Max.Y-1 || bounds.Min.X >= clip.Max.X-1:
		return 1
	default:
		return 0
	}
}

func (k *walker) addChildren(ctx context.Context, el *desktop.Element, children []sys.Element, v view) {
	for i, e := range children {
		if len(k.seen) >= maxNodes || v.depth > maxDepth {
			el.After += len(children) - i
			return
		}
		switch child, side := k.walk(ctx, e, v); {
		case child != nil && (child.Role != desktop.MenuItem || child.Name != ""): // The nameless are separators.
			el.Children = append(el.Children, child)
		case side < 0:
			el.Before++
		case side > 0:
			el.After++
		}
	}
}

func (k *walker) childrenOf(ctx context.Context, el *desktop.Element, e sys.Element, d sys.Dict, v view) []sys.Element {
	switch {
	case el.Role == desktop.Scrollbar:
		return nil
	case v.inScroll && (el.Role == desktop.Table || el.Role == desktop.Tree):
		if rows, ok := k.rows(ctx, el, e, "AXRows", "AXVisibleRows"); ok {
			return rows
		}
	case v.inScroll && el.Role == desktop.List:
		if rows, ok := k.rows(ctx, el, e, "AXChildren", "AXVisibleChildren"); ok {
			return rows
		}
	}
	if v.inScroll {
		d = k.read(ctx, e, "AXChildren")
	}
	children := d.Elements("AXChildren")
	if el.Role == desktop.MenuBar && len(children) > 0 {
		// The Apple menu is the system's: it logs out, and names other apps' files.
		return children[1:]
	}
	return children
}

// rows returns a table's header and the rows that are wanted, and counts the rest.
func (k *walker) rows(ctx context.Context, el *desktop.Element, e sys.Element, all, visible string) ([]sys.Element, bool) {
	d := k.read(ctx, e, "AXHeader", visible)
	if d[visible] == nil {
		return nil, false
	}
	total, err := k.lib.Count(ctx, e, all)
	k.note(err)
	rows, first := d.Elements(visible), 0
	if len(rows) > 0 {
		first = k.read(ctx, rows[0], "AXIndex").Int("AXIndex")
	}
	if k.whole && total > 0 && k.err == nil {
		top, err := k.lib.First(ctx, e, all, maxRows)
		k.note(err)
		rows = slices.DeleteFunc(rows, func(row sys.Element) bool { return slices.Contains(top, row) })
		rows, first = append(top, rows...), 0
	}
	el.Before, el.After = first, max(total-first-len(rows), 0)
	return slices.Insert(rows, 0, sys.Get[sys.Element](d, "AXHeader")), true
}

// A place says where an object lies in a window.
type place struct {
	basics    sys.Dict
	view      view
	row       sys.Element // the object itself or its parent, if that is a row
	inMenuBar bool
}

// locate climbs from e to its window. It reports false if e is gone or belongs
// to another window.
func (r *reader) locate(ctx context.Context, e sys.Element) (place, bool) {
	p := place{basics: r.read(ctx, e, basics("AXParent")...), view: view{clip: r.surface.Bounds}}
	var ancestors []sys.Dict
	inMenu := false
	for d := p.basics; e != r.frame.element; ancestors = append(ancestors, d) {
		role := d.Text("AXRole")
		if role == "AXApplication" && r.lib.PID(e) == r.PID && (p.inMenuBar || inMenu && r.hasKeys()) {
			break
		}
		if role == "" || role == "AXWindow" || r.state.idOf(e) != 0 || len(ancestors) > maxDepth {
			return place{}, false
		}
		if role == "AXRow" && len(ancestors) <= 1 {
			p.row = cmp.Or(p.row, e)
		}
		inMenu, p.inMenuBar = role == "AXMenu", p.inMenuBar || role == "AXMenuBar"
		e = sys.Get[sys.Element](d, "AXParent")
		d = r.read(ctx, e, "AXRole", "AXParent", "AXPosition", "AXSize")
	}
	for _, d := range slices.Backward(ancestors) {
		p.view = p.view.enter(d)
	}
	return p, e != 0 && p.basics.Text("AXRole") != ""
}
