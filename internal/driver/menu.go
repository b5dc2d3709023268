package driver

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
)

// Menu chooses an item by the labels on the way to it, from the menu bar or a menu button.
type Menu struct{ Path []string }

func isMenuItem(l outline.Line) bool { return l.More == 0 && l.Role == desktop.MenuItem }

func (m Menu) run(ctx context.Context, a *act) error {
	if a.before.tree == nil {
		return a.before.noTree
	}
	if titles := menuButtons(a.before); len(titles) > 0 {
		if found := outline.Find(titles, "", m.Path[0]); len(found) > 0 {
			return a.walkMenus(ctx, found[0], m.Path[1:])
		} else if !slices.ContainsFunc(outline.Find(a.before.lines, desktop.Button, m.Path[0]), opensMenu) {
			return noItem(m.Path[0], titles)
		}
	}
	if titles := outline.Find(a.before.lines, "", m.Path[0]); len(m.Path) > 1 && len(titles) > 0 && !slices.ContainsFunc(titles, func(l outline.Line) bool {
		return l.Role != desktop.Button || l.InDocument || !opensMenu(l)
	}) {
		if len(titles) > 1 {
			return desktop.InvalidArguments.Errorf("%d buttons have that name. Click one by its element_index, and then its item:\n%s", len(titles), candidates(titles))
		}
		return a.walkMenus(ctx, titles[0], m.Path[1:])
	}
	lines, err := a.menuLines(ctx, m.Path[0])
	if err != nil {
		return err
	}
	// Closed menus tell what they have, unless they are filled as they open.
	var title, item outline.Line
	level := lines
	for depth, label := range m.Path {
		items := childItems(level)
		found := outline.Find(items, "", label)
		if len(found) == 0 && (depth == 0 || len(items) > 0 && a.presses(item.Element)) {
			return noItem(label, items)
		} else if len(found) == 0 {
			return a.walkMenus(ctx, title, m.Path[1:])
		}
		if item, err = a.verify(ctx, a.Window, entryOf(found[0])); err != nil {
			return err
		}
		if depth == 0 {
			title = item
		}
		level = outline.Inside(level, slices.IndexFunc(level, func(l outline.Line) bool { return l.Ref == item.Ref }))
	}
	if !a.presses(item.Element) || item.State.Has(desktop.Disabled) { // Apps enable items as their menu opens.
		if err := a.walkMenus(ctx, title, m.Path[1:]); !noRoute(err) || !a.offers(item.Element, desktop.Press) {
			return err
		}
	}
	a.Element = &item
	if err := a.admit(ctx, item); err != nil {
		return err
	}
	return a.actOn(ctx, item.Element, desktop.Press, "")
}

// menuButtons returns the titles of the window's own menu bar if they are buttons,
// as in an Electron app. Their menus exist only while they are open.
func menuButtons(s *snapshot) []outline.Line {
	for e := range s.tree.All() {
		if e.Role != desktop.MenuBar {
			continue
		}
		titles := slices.DeleteFunc(slices.Clone(s.lines), func(l outline.Line) bool { return l.More != 0 || !l.Indexed || !contains(e, l.Ref) })
		if len(titles) > 0 && !titles[0].InDocument && titles[0].Role == desktop.Button && !slices.ContainsFunc(titles, isMenuItem) {
			return titles
		}
		break
	}
	return nil
}

// opensMenu reports whether a button says that it drops a menu down. Any other must
// not be clicked to find out.
func opensMenu(button outline.Line) bool {
	return strings.HasSuffix(outline.Plain(button.Label), "menu") || button.State.Has(desktop.Collapsed|desktop.Expanded)
}

// menuLines returns the outline of the window's menus, closed ones too. It is of
// just one if that has the given title, since an office suite has a thousand items.
func (a *act) menuLines(ctx context.Context, title string) ([]outline.Line, error) {
	for e := range a.before.tree.All() {
		if e.Role == desktop.MenuBar {
			root := e.Ref
			if found := outline.Find(childItems(outline.Build(e)), "", title); title != "" && len(found) > 0 {
				root = found[0].Ref
			}
			s, err := a.readTree(ctx, a.Window, desktop.TreeOptions{Root: root, Whole: true})
			if err != nil {
				return nil, err
			}
			return s.lines, nil
		}
	}
	if slices.ContainsFunc(a.before.lines, isMenuItem) {
		return a.before.lines, nil
	}
	return nil, desktop.NotFound.Errorf("window %d shows no menu bar. Click the button that opens its menu", a.Window.ID)
}

// childItems returns the menu items of lines that lie in no other item.
func childItems(lines []outline.Line) (items []outline.Line) {
	for i := 0; i < len(lines); i++ {
		if isMenuItem(lines[i]) {
			items = append(items, lines[i])
			i += len(outline.Inside(lines, i))
		}
	}
	return items
}

func noItem(label string, items []outline.Line) error {
	if len(items) == 0 {
		return desktop.NotFound.Errorf("no item %s, nor any other, came into view. Call get_window_state to see what is open", outline.Quote(label, 100))
	}
	var labels []string
	for _, l := range items[:min(len(items), 60)] {
		labels = append(labels, outline.Quote(l.Label, 60))
	}
	return desktop.NotFound.Errorf("there is no item %s. Choose one of: %s", outline.Quote(label, 100), strings.Join(labels, " "))
}

// openMenuTo clicks its way to an item of a closed menu.
func (a *act) openMenuTo(ctx context.Context, ref desktop.Ref) error {
	lines, err := a.menuLines(ctx, "")
	if err != nil {
		return err
	}
	var path []string
	for i, l := range lines {
		if isMenuItem(l) && (l.Ref == ref || slices.ContainsFunc(outline.Inside(lines, i), func(o outline.Line) bool { return o.Ref == ref })) {
			path = append(path, l.Label)
		}
	}
	if len(path) == 0 {
		return a.click(ctx, *a.Element, Click{Count: 1})
	}
	return Menu{path}.run(ctx, a)
}

// walkMenus clicks a title and each item of a path in turn. If one is missing, it closes what it opened.
func (a *act) walkMenus(ctx context.Context, title outline.Line, path []string) error {
	item, err := a.verify(ctx, a.Window, entryOf(title))
	if err == nil {
		err = a.admit(ctx, item)
	}
	opened, isItem := 0, isMenuItem
	if title.Role == desktop.Button && !title.State.Has(desktop.Collapsed|desktop.Expanded) { // It may show a panel of buttons.
		isItem = func(l outline.Line) bool {
			return isMenuItem(l) || l.More == 0 && !l.InDocument && (l.Role == desktop.Button || l.Role.Toggle())
		}
	}
	for _, label := range path {
		if err != nil {
			break
		}
		item, err = a.open(ctx, item, label, isItem)
		opened++
	}
	if err == nil {
		a.Element = &item
		err = a.admit(ctx, item)
	}
	if err == nil {
		err = a.click(ctx, item, Click{Count: 1})
	}
	if err != nil && !noRoute(err) {
		a.closeMenus(ctx, opened, isItem)
	}
	return err
}

// open clicks something that drops a list down, unless the list is open, and returns
// the item with this label.
func (a *act) open(ctx context.Context, opener outline.Line, label string, isItem func(outline.Line) bool) (outline.Line, error) {
	showing := map[desktop.Ref]bool{}
	for _, l := range a.latest.lines {
		showing[l.Ref] = !l.State.Has(desktop.Offscreen)
	}
	items := func() []outline.Line {
		lines := a.latest.lines
		var inside []outline.Line
		if i := slices.IndexFunc(lines, func(l outline.Line) bool { return l.Ref == opener.Ref }); i >= 0 {
			inside = outline.Inside(lines, i)
		}
		return slices.DeleteFunc(slices.Clone(lines), func(l outline.Line) bool {
			own := slices.ContainsFunc(inside, func(o outline.Line) bool { return o.Ref == l.Ref })
			return !isItem(l) || l.State.Has(desktop.Offscreen) || showing[l.Ref] && !own
		})
	}
	was := a.latest.lines
	if len(items()) == 0 {
		if err := a.click(ctx, opener, Click{Count: 1}); err != nil {
			return opener, err
		}
	}
	var found []outline.Line
	_, err := a.events.until(ctx, after(readBack), func(bool) (_ bool, err error) {
		if err := a.ping(ctx, a.Window); err != nil {
			return false, err
		}
		s, err := a.read(ctx, a.Window)
		if err != nil {
			return false, err
		}
		a.latest = s
		found = outline.Find(items(), "", label)
		if len(items()) == 0 && was != nil && onlyDismissed(was, s.lines) {
			was = nil
			return false, a.click(ctx, opener, Click{Count: 1})
		}
		return len(found) > 0, nil
	})
	if err != nil {
		return opener, err
	}
	if len(found) == 0 { // A long list may have it out of view.
		list := opener.Ref
		if shown := items(); len(shown) > 0 && opener.InDocument { // A page may put the list anywhere.
			list = cmp.Or(a.latest.listOf(shown[0].Ref), list)
		}
		if s, err := a.readTree(ctx, a.Window, desktop.TreeOptions{Root: list, Whole: true}); err == nil {
			found = outline.Find(slices.DeleteFunc(s.lines, func(l outline.Line) bool { return !isItem(l) || l.Ref == opener.Ref }), "", label)
		}
	}
	if len(found) == 0 {
		return opener, noItem(label, items())
	}
	item, err := a.verify(ctx, a.Window, entryOf(found[0]))
	if err != nil {
		return opener, err
	}
	return item, a.admit(ctx, item)
}

// onlyDismissed reports whether a click was used up in closing a popup that had
// the focus, such as a search box.
func onlyDismissed(before, after []outline.Line) bool {
	changes := outline.Diff(before, after)
	return slices.ContainsFunc(changes, func(c outline.Change) bool { return c.Kind == outline.Removed && c.State.Has(desktop.Focused) }) &&
		!slices.ContainsFunc(changes, func(c outline.Change) bool { return c.Role == desktop.MenuItem && c.Kind != outline.Removed })
}

// closeMenus presses Escape until the menus that the action opened are gone. It
// presses none with no menu open, where it would close a dialog.
func (a *act) closeMenus(ctx context.Context, opened int, isItem func(outline.Line) bool) {
	count := func(s *snapshot) (n int) {
		for _, l := range s.lines {
			if isItem(l) && !l.State.Has(desktop.Offscreen) {
				n++
			}
		}
		return n
	}
	for range opened {
		s, err := a.look(ctx, a.Window)
		if err != nil || count(s) <= count(a.before) || a.key(ctx, desktop.Chord{Key: desktop.KeyEscape}) != nil {
			return
		}
	}
}
