//go:build windows

package uia

import (
	"errors"
	"fmt"
	"slices"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/com"
	"deskhand/internal/desktop/win32/shape"
	"deskhand/internal/desktop/win32/winapi"
)

// Tree reads a window and its popups, what is out of view included. menuBar,
// unless nil, stands in for the window's classic menu bar.
func (c *Client) Tree(scope winapi.Scope, opts desktop.TreeOptions, menuBar *desktop.Element) (*desktop.Element, error) {
	done, err := c.use()
	if err != nil {
		return nil, err
	}
	defer done()
	return c.tree(scope, opts, menuBar)
}

func (c *Client) tree(scope winapi.Scope, opts desktop.TreeOptions, menuBar *desktop.Element) (*desktop.Element, error) {
	r := &reading{client: c, scope: scope, opts: opts, menuBar: menuBar, seen: elements{}}
	defer func() { c.held.replace(scope.Window, r.seen) }()
	root, err := r.window(scope.Window)
	switch {
	case errors.Is(err, errTimeout), errors.Is(err, com.ErrAccessDenied):
		return nil, refusal(err)
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrEmpty, err)
	case root == nil || !slices.ContainsFunc(root.Children, func(e *desktop.Element) bool { return e != r.titleBar }):
		return nil, ErrEmpty
	}
	// A popup may have come with its owner already, or have closed by now.
	for _, h := range scope.Popups {
		if popup, _ := r.window(h); popup != nil {
			root.Children = append(root.Children, popup)
		}
	}
	// Only the active window has the keyboard focus as UI Automation means it.
	if !r.sawFocus && r.focus != nil {
		r.focus.State |= desktop.Focused
	}
	return root, nil
}

type reading struct {
	client  *Client
	scope   winapi.Scope
	opts    desktop.TreeOptions
	menuBar *desktop.Element

	seen       elements
	titleBar   *desktop.Element // which Windows describes for an app that tells nothing
	inTitleBar bool
	sawFocus   bool
	focus      *desktop.Element // the element of scope.Focus
}

func (r *reading) window(h winapi.HWND) (*desktop.Element, error) {
	live, err := r.client.automation.Get(slotFromHandle, uintptr(h))
	if err != nil {
		return nil, err
	}
	defer live.Release()
	snapshot, err := live.Get(slotBuildCache, r.client.subtree.Arg())
	if errors.Is(err, com.ErrFailed) || errors.Is(err, errNotAvailable) {
		// An element that goes away during the walk fails the whole request.
		snapshot, err = live.Get(slotBuildCache, r.client.subtree.Arg())
	}
	if err != nil {
		return nil, err
	}
	defer snapshot.Release()
	return r.element(snapshot, desktop.Ref(fmt.Sprint(Prefix, h, placeMark))), nil
}

// element returns nil for what does not belong in the tree. place is its ref if it
// has no id of its own.
func (r *reading) element(o *com.Object, place desktop.Ref) *desktop.Element {
	n := load(o)
	// UI Automation hangs a window's dialogs below it.
	if h := n.window(); h != 0 && (!r.scope.Owns(h) || r.seen[n.ref()] != nil) {
		return nil
	}
	if n[propType] == typeMenuBar && r.inTitleBar {
		return nil // The system menu would pass for the app's menu bar, whose id it may share.
	}
	if n[propType] == typeMenuBar && n.text(propAutomationID) == "MenuBar" && r.menuBar != nil {
		bar := r.menuBar
		r.menuBar = nil
		return bar
	}
	e := n.element(r.scope, shape.TreeValue)
	if e.Ref == "" || r.seen[e.Ref] != nil {
		e.Ref = place
	}
	r.seen[e.Ref] = o.Retain()
	r.sawFocus = r.sawFocus || e.State.Has(desktop.Focused)
	if h := n.window(); h != 0 && h == r.scope.Focus && h != r.scope.Window {
		r.focus = e
	}
	// A password box's children may spell out its text.
	if e.State.Has(desktop.Password) {
		return e
	}
	if n[propType] == typeTitleBar {
		r.titleBar, r.inTitleBar = e, true
		defer func() { r.inTitleBar = false }()
	}
	r.children(o, e)
	if n.is(propHasText) && !e.State.Has(desktop.Offscreen) {
		r.text(o, n, e)
	}
	if e.Role == desktop.Combobox && e.Value == "" {
		e.Value = chosen(e)
	}
	return e
}

func (r *reading) children(o *com.Object, e *desktop.Element) {
	array, err := o.Get(slotCachedChildren)
	if err != nil {
		return // A leaf has no array.
	}
	rows := map[*desktop.Element]int{}
	each(array, func(child *com.Object) {
		c := r.element(child, desktop.Ref(fmt.Sprint(e.Ref, placeMark, len(e.Children))))
		if c == nil {
			return
		}
		if e.Children = append(e.Children, c); c.Role == desktop.Cell {
			row, _ := child.Value(slotCachedProperty, propRow, 1)
			rows[c], _ = row.(int)
		}
	})
	shape.Rows(e, func(cell *desktop.Element) int { return rows[cell] })
}

// text adds what only the text pattern knows. That costs calls into the app, so
// it is asked of few elements.
func (r *reading) text(o *com.Object, n node, e *desktop.Element) {
	holdsText := e.Role == desktop.Terminal || !n.has(propValue) &&
		(e.Role == desktop.Textbox || e.Role == desktop.Document && !slices.ContainsFunc(e.Children, isText))
	selects := r.opts.Selection && (e.Role == desktop.Document || e.Role == desktop.Terminal || e.Role == desktop.Textbox)
	if !holdsText && !selects {
		return
	}
	text, err := pattern(o, patternText)
	if err != nil {
		return
	}
	defer text.Release()
	if selects {
		e.Selection = rangesText(text, slotSelection, shape.TreeValue)
	}
	switch {
	case !holdsText:
	case r.opts.Whole:
		shape.SetValue(e, wholeText(text), desktop.MaxValue)
	default:
		shape.SetValue(e, rangesText(text, slotVisibleRanges, shape.TreeValue), shape.TreeValue)
		e.State |= desktop.Partial
	}
}

func isText(e *desktop.Element) bool { return e.Role == desktop.Text }

func chosen(dropDown *desktop.Element) string {
	for e := range dropDown.All() {
		if e != dropDown && e.State.Has(desktop.Selected) {
			return e.Name
		}
	}
	return ""
}
