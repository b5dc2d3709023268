package atspi

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"deskhand/internal/desktop"
)

const (
	// maxDepth and maxNodes bound a read of a tree that has a cycle, or no end.
	maxDepth = 200
	maxNodes = 30_000
)

// Tree implements [desktop.TreeReader].
func (c *Client) Tree(ctx context.Context, w desktop.Window, opts desktop.TreeOptions) (*desktop.Element, error) {
	plain := opts.Root == "" && !opts.Whole
	var prime primer
	if plain && !opts.Gently {
		prime = replay
	}
	v, err := c.visit(ctx, w, prime)
	if err == nil && v.quirks.lazy && w.OnScreen() && !v.app.memo(w.ID).awake {
		if err = c.wake(ctx, w); err == nil {
			v.app.note(w.ID, func(m *memo) { m.awake = true })
			v, err = c.visit(ctx, w, nil)
		}
	}
	if err != nil {
		return nil, err
	}
	if opts.Gently {
		v.pace = &pace{ended: ctx.Done()}
	}
	if v.quirks.lazy {
		v.nudge()
	}
	r := &reader{visit: v, whole: opts.Whole, selection: opts.Selection, seen: map[address]bool{}}
	if opts.Whole {
		r.query = strings.ToLower(opts.Query)
	}
	var root *desktop.Element
	if opts.Root == "" {
		root = r.readWindow(ctx)
	} else {
		root, err = r.subtree(ctx, opts.Root)
	}
	if failure := v.err(ctx); failure != nil {
		return nil, failure
	}
	if opts.Root == "" && len(root.Children) == 0 && !w.OnScreen() {
		return nil, desktop.Unsupported.Errorf("%.40q offers no tree while its window is not on screen. Use bring_to_front", w.App)
	}
	if plain {
		v.keepPlan()
	}
	return root, err
}

// A reader makes elements of a window's objects.
type reader struct {
	*visit
	whole     bool
	query     string // in lower case
	selection bool
	// trails lists, for objects on a searched page, the children that lead to a hit.
	trails map[address][]address

	nodes    atomic.Int64
	longList atomic.Bool // a list with very many children has been met
	popover  atomic.Bool // a popup of GTK 4 has been read
	focused  atomic.Bool // an element with the focus has been read

	seenMu  sync.Mutex
	seen    map[address]bool
	cut     []*node // those with children that were left out for being out of view
	folders []folderView
}

func (r *reader) readWindow(ctx context.Context) *desktop.Element {
	frame := (*node)(nil).enter(ctx, r.object(r.frame))
	root := r.element(ctx, frame)
	r.fillFolder(ctx, root)
	for _, popup := range r.popups(ctx) {
		// The items of a menu bar's menu have been met already.
		if n := (*node)(nil).enter(ctx, popup); r.first(n) {
			if e := r.element(ctx, n); hasContent(e) {
				root.Children = append(root.Children, e)
			}
		}
	}
	if r.quirks.focusProxies {
		dropProxyFocus(root)
	}
	if r.quirks.noShowing && !r.popover.Load() {
		if menu := frame.muteMenu(); menu != nil {
			root.Children = append(root.Children, menu)
		}
	}
	if !r.whole && !r.focused.Load() && frame.state(ctx).has(stateActive) {
		if e := r.focusOutOfView(ctx); e != nil {
			root.Children = append(root.Children, e)
		}
	}
	return root
}

// muteMenu stands for an open popup of the frame n, if there is one. GTK 4 leaves
// the context menu of a one-line field out of its tree.
func (n *node) muteMenu() *desktop.Element {
	if n.popupAreas == nil || len(n.popupAreas()) == 0 {
		return nil
	}
	const advice = "this menu does not expose its items: see the picture"
	return &desktop.Element{Ref: n.ref(muteMenu), Role: desktop.Menu, Value: advice, Caret: -1, End: -1}
}

func hasContent(root *desktop.Element) bool {
	for e := range root.All() {
		if e.Role.Interactive() || e.Role == desktop.Text {
			return true
		}
	}
	return false
}

func (r *reader) subtree(ctx context.Context, ref desktop.Ref) (*desktop.Element, error) {
	n, t, err := r.resolve(ctx, ref)
	switch {
	case err != nil:
		return nil, err
	case t.part == wholeObject:
		r.whole = r.whole || n.away
		return r.element(ctx, n), nil
	case t.part == rowOfCell:
		if n.isItem(ctx) {
			if row := r.gridRow(ctx, n.up.cellFinder(ctx), n.up.rowOf(ctx, n.object), n.up.allColumns(ctx), n.away); row != nil {
				return row, nil
			}
		}
		return nil, errStale("is gone")
	default:
		return n.inspectPart(ctx, t)
	}
}

// first reports whether n is being met for the first time.
func (r *reader) first(n *node) bool {
	r.seenMu.Lock()
	defer r.seenMu.Unlock()
	met := r.seen[n.address]
	r.seen[n.address] = true
	return !met
}

func (r *reader) met(o object) bool {
	r.seenMu.Lock()
	defer r.seenMu.Unlock()
	return r.seen[o.address]
}

func (r *reader) hasCut() bool {
	r.seenMu.Lock()
	defer r.seenMu.Unlock()
	return len(r.cut) > 0
}

func (r *reader) noteCut(n *node) {
	r.seenMu.Lock()
	defer r.seenMu.Unlock()
	r.cut = append(r.cut, n)
}

// element reads n and what lies below it.
func (r *reader) element(ctx context.Context, n *node) *desktop.Element {
	r.nodes.Add(1)
	n.app.learn(n.address, func(f *facts) {
		if f.frame = n.frame; n.up != nil {
			f.parent = n.up.address
		}
	})
	e := n.describe(ctx, r.whole)
	if e.Role == desktop.Text && !r.whole {
		n.shorten(ctx, e)
	}
	if e.State.Has(desktop.Focused) {
		r.focused.Store(true)
	}
	if n.popover && !n.away {
		r.popover.Store(true)
	}
	if r.selection {
		e.Selection = n.selection(ctx, e)
	}
	switch {
	case n.depth > maxDepth || !r.descends(ctx, n, e):
	case n.isSheet():
		r.readSheet(ctx, n, e)
	case n.isGrid(ctx):
		r.readGrid(ctx, n, e)
	case n.kind != roleDocumentWeb || n.inPage || !n.quirks.rolesChange:
		r.readChildren(ctx, n, e)
	case r.query != "":
		r.searchPage(ctx, n, e)
	default:
		r.readChildren(ctx, n, e)
		e.Children = append(e.Children, r.strays(ctx, n)...)
	}
	return e
}

// descends reports whether n's children could add to e.
func (r *reader) descends(ctx context.Context, n *node, e *desktop.Element) bool {
	switch e.Role {
	case desktop.Text, desktop.Image, desktop.Separator, desktop.Scrollbar, desktop.ProgressBar, desktop.Slider, desktop.Terminal:
		return false
	case desktop.Textbox, desktop.SpinButton:
		// GTK 3 keeps an entry's icons there, and GTK 4 its context menu.
		return !n.inPage && (n.quirks.noShowing || n.quirks.atk && !n.quirks.rolesChange)
	case desktop.Button, desktop.Checkbox, desktop.Radio, desktop.Switch, desktop.Option, desktop.Column:
		return e.Name == "" && (n.inPage || !n.quirks.clipsByArea || n.quirks.noShowing) ||
			!n.inPage && n.quirks.rolesChange && n.state(ctx).has(stateHasPopup) ||
			n.kind == roleToggleButton && e.State.Has(desktop.Expanded)
	case desktop.Link:
		return e.Name == ""
	case desktop.Cell:
		return n.inPage || n.quirks.noShowing && e.Name == ""
	case desktop.MenuItem:
		if n.kind == roleMenu {
			return r.whole || e.State.Has(desktop.Selected|desktop.Focused|desktop.Checked)
		}
		return !n.quirks.atk && (!n.quirks.noShowing || n.inMenu || e.State.Has(desktop.Expanded)) || n.quirks.rolesChange && !n.inPage || e.Name == ""
	default:
		return true
	}
}

func (r *reader) readChildren(ctx context.Context, n *node, e *desktop.Element) {
	kids, total := r.kids(ctx, n)
	if total > smallPage/4 {
		r.longList.Store(true)
	}
	for _, k := range kids {
		k.expectBasics()
	}
	var gone atomic.Int64
	for i, k := range each(len(kids), func(i int) kid {
		k, p := r.readKid(ctx, n, kids, i)
		if p == hidden {
			gone.Add(1)
		}
		return k
	}) {
		kids[i] = k
	}
	kids = slices.DeleteFunc(kids, func(k kid) bool { return k.element == nil })
	if missing := total - len(kids) - int(gone.Load()); missing > 0 && e.Role != desktop.Combobox {
		r.noteCut(n)
		if worthCounting(e.Role, missing) {
			before, after := leftOut(kids, total)
			e.Before = min(before, missing)
			e.After = min(after, missing-e.Before)
		}
	}
	n.sortByPlace(ctx, kids)
	if n.hasRuns(ctx, e.Role) {
		e.Children = n.interleave(ctx, kids, r.whole)
	} else {
		e.Children = joinLeaves(ctx, kids)
	}
	if n.quirks.innerNames && e.Role == desktop.Group && !e.State.Has(desktop.Focusable) && hasContent(e) {
		e.Name = ""
	}
	if n.kind == roleDirectoryPane && !hasContent(e) {
		e.Value = mutePane
		r.seenMu.Lock()
		r.folders = append(r.folders, folderView{n, e})
		r.seenMu.Unlock()
	}
}

// worthCounting spares the reader a count for each paragraph that an edge cuts.
func worthCounting(r desktop.Role, missing int) bool {
	const many = 6
	switch r {
	case desktop.Document, desktop.List, desktop.Table, desktop.Tree:
		return true
	case desktop.Row, desktop.Menu, desktop.MenuItem:
		return false
	default:
		return missing >= many
	}
}

// expectBasics sends what is needed of a child that has not been met before.
func (k kid) expectBasics() {
	if k.none() || k.app.recall(k.address).role != 0 {
		return
	}
	k.expect(askRole)
	if k.quirks.noShowing {
		k.expect(askExtents)
	} else {
		k.expect(askState)
	}
}

func (r *reader) readKid(ctx context.Context, parent *node, kids []kid, i int) (kid, presence) {
	k := kids[i]
	if k.none() {
		return k, hidden
	}
	if r.nodes.Load() > maxNodes || ctx.Err() != nil {
		return k, outOfView
	}
	n := parent.enter(ctx, k.object)
	if r.passesOver(ctx, n) {
		return k, hidden
	}
	p := inView
	if !k.showing || n.kind == 0 {
		p = n.locate(ctx)
	}
	if p == hidden || n.ghost(ctx) || n.quirks.noShowing && n.overlapsSibling(ctx, kids) && !n.mapped(ctx) {
		return k, hidden
	}
	if p == outOfView && !r.whole && !parent.hasScrollingTabs() {
		return k, p
	}
	if !r.first(n) {
		return k, hidden
	}
	k.element = r.element(ctx, n)
	k.leaf = n.inPage && k.element.Role == desktop.Text
	return k, p
}

// passesOver reports whether n is a menu's command that the query does not name.
// Those are most of what a search of a large app meets.
func (r *reader) passesOver(ctx context.Context, n *node) bool {
	if r.query == "" || !n.inMenu || n.inPage || n.inCombo || n.kind.isMenu() || n.kind.counterpart() != desktop.MenuItem {
		return false
	}
	name := strings.ToLower(clean(n.name(ctx)))
	lacks := func(word string) bool { return !strings.Contains(name, word) }
	return name != "" && slices.ContainsFunc(strings.Fields(r.query), lacks) &&
		(n.quirks.atk && !n.quirks.rolesChange || n.count(ctx, askChildCount) == 0)
}

// ghost reports whether n only repeats another object: LibreOffice's own copy of
// the native menu bar, or the button or one-item list that a GTK 4 drop-down is made of.
func (n *node) ghost(ctx context.Context) bool {
	return n.quirks.ghostMenuBar && n.kind == roleMenuBar && n.area(ctx).Empty() ||
		n.quirks.noShowing && n.up.kind == roleComboBox && n.kind.counterpart() == desktop.Button ||
		n.quirks.noShowing && n.inCombo && n.kind == roleList && n.nearest(func(a *node) bool { return a.popover }) == nil
}

// overlapsSibling reports whether n may be a page of a stack.
func (n *node) overlapsSibling(ctx context.Context, siblings []kid) bool {
	area := n.area(ctx).Inset(2)
	return len(siblings) <= fewChildren && slices.ContainsFunc(siblings, func(s kid) bool {
		return s.address != n.address && s.area(ctx).Overlaps(area)
	})
}
