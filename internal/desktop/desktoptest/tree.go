package desktoptest

import (
	"context"
	"image"
	"slices"
	"unicode/utf8"

	"deskhand/internal/desktop"
)

// furnish gives a new element the state and actions that are usual for its role.
func furnish(e *desktop.Element) {
	actions := desktop.Reveal
	if e.Role.Interactive() {
		e.State |= desktop.Focusable
		actions |= desktop.Focus
	}
	switch e.Role {
	case desktop.Textbox:
		e.State |= desktop.Editable
		actions |= desktop.SetValue | desktop.Insert
	case desktop.Slider, desktop.SpinButton:
		actions |= desktop.SetValue
	case desktop.Option, desktop.ListItem, desktop.TreeItem, desktop.Cell, desktop.Tab:
		actions |= desktop.Select
	case desktop.Button, desktop.Checkbox, desktop.Link, desktop.MenuItem, desktop.Radio, desktop.Switch:
		actions |= desktop.Press
	default:
	}
	if e.Actions == 0 {
		e.Actions = actions
	}
	setValue(e, e.Value)
}

func setValue(e *desktop.Element, text string) {
	e.Value = text
	e.Caret = utf8.RuneCountInString(text)
	e.End = e.Caret
}

// selection splits a field's text at its selection.
func selection(e *desktop.Element) (before, selected, after string) {
	runes := []rune(e.Value)
	from := min(max(e.Caret, 0), len(runes))
	to := min(max(e.End, from), len(runes))
	return string(runes[:from]), string(runes[from:to]), string(runes[to:])
}

func insert(e *desktop.Element, text string) {
	before, _, after := selection(e)
	setValue(e, before+text)
	e.Value += after
}

// public returns an element as a back end may tell of it.
func public(e *desktop.Element) *desktop.Element {
	c := *e
	c.Children = nil
	if c.State.Has(desktop.Password) {
		c.Value = ""
	}
	return &c
}

// read copies a subtree. It leaves out all that only Inspect promises, so that
// code which relies on more fails here first.
func read(e *desktop.Element, opts desktop.TreeOptions) *desktop.Element {
	c := public(e)
	if opts.Selection && c.Selection == "" {
		_, c.Selection, _ = selection(c)
	} else if !opts.Selection {
		c.Selection = ""
	}
	c.Bounds, c.Actions, c.Caret, c.End = image.Rectangle{}, 0, 0, 0
	for _, child := range e.Children {
		switch {
		case opts.Whole || !child.State.Has(desktop.Offscreen) || holdsFocus(child):
			c.Children = append(c.Children, read(child, opts))
		case slices.Contains([]desktop.Role{desktop.Combobox, desktop.MenuItem}, e.Role): // It is closed rather than scrolled.
		case len(c.Children) == 0:
			c.Before++
		default:
			c.After++
		}
	}
	return c
}

func holdsFocus(e *desktop.Element) bool {
	return e.State.Has(desktop.Focused) || slices.ContainsFunc(e.Children, holdsFocus)
}

func (w *Window) resolve(ref desktop.Ref) (*desktop.Element, error) {
	if w.root == nil {
		return nil, desktop.Unsupported.Errorf("%q offers no accessibility tree. Use the picture", w.info.App)
	}
	if e := w.first(func(e *desktop.Element) bool { return e.Ref == ref }); e != nil {
		return e, nil
	}
	return nil, desktop.StaleElement.Errorf("the element is gone. Read the window again")
}

func (b backend) Tree(ctx context.Context, target desktop.Window, opts desktop.TreeOptions) (*desktop.Element, error) {
	w, err := b.ask(ctx, "Tree", target.ID)
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if opts.Root == "" && w.root != nil {
		opts.Root = w.root.Ref
	}
	root, err := w.resolve(opts.Root)
	if err != nil {
		return nil, err
	}
	return read(root, opts), nil
}

func (b backend) Inspect(ctx context.Context, target desktop.Window, ref desktop.Ref) (*desktop.Element, error) {
	w, err := b.ask(ctx, "Inspect", target.ID)
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	e, err := w.resolve(ref)
	if err != nil {
		return nil, err
	}
	return public(e), nil
}

func (b backend) Act(ctx context.Context, target desktop.Window, ref desktop.Ref, action desktop.Action, text string) error {
	w, err := b.ask(ctx, "Act", target.ID)
	if err != nil {
		return err
	}
	return w.handle(func() error {
		e, err := w.resolve(ref)
		if err != nil {
			return err
		}
		if !e.Actions.Has(action) || e.State.Has(desktop.Disabled) {
			return desktop.NotActionable.Errorf("the app declined. Try another way")
		}
		w.note("act %s", e.Name)
		w.act(e, action, text)
		return nil
	})
}

func (w *Window) act(e *desktop.Element, action desktop.Action, text string) {
	switch action {
	case desktop.Press:
		w.note("press %s", e.Name)
		switch e.Role {
		case desktop.Checkbox, desktop.Switch:
			e.State ^= desktop.Checked
		case desktop.Radio:
			w.choose(e, desktop.Checked)
		default:
		}
	case desktop.Focus:
		w.note("focus %s", e.Name)
		w.focus(e)
	case desktop.Select:
		w.note("select %s", e.Name)
		w.choose(e, desktop.Selected)
	case desktop.Reveal:
		w.note("reveal %s", e.Name)
		w.reveal(e)
	case desktop.ShowMenu:
		w.note("menu %s", e.Name)
	case desktop.SetValue:
		w.note("set %s", e.Name)
		setValue(e, text)
	case desktop.Insert:
		w.note("insert %s", e.Name)
		insert(e, text)
	default:
	}
}

func (w *Window) focus(target *desktop.Element) {
	for e := range w.root.All() {
		e.State &^= desktop.Focused
	}
	target.State |= desktop.Focused
}

// choose moves a state to one element from its siblings, and shows the choice
// in the drop-down around it.
func (w *Window) choose(e *desktop.Element, state desktop.State) {
	if parent := w.parent(e); parent != nil {
		for _, sibling := range parent.Children {
			sibling.State &^= state
		}
	}
	e.State |= state
	for above := w.parent(e); above != nil; above = w.parent(above) {
		if above.Role == desktop.Combobox {
			above.Value = e.Name
		}
	}
}

// reveal brings an element into view, on the window's last line if it has no place.
func (w *Window) reveal(e *desktop.Element) {
	if area := w.info.Area(); e.Bounds.Empty() || !e.Bounds.In(area) {
		e.Bounds = image.Rect(10, area.Max.Y-24, 210, area.Max.Y)
	}
	for ; e != nil; e = w.parent(e) {
		e.State &^= desktop.Offscreen
	}
}
