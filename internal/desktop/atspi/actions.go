package atspi

import (
	"context"
	"slices"
	"strings"

	"deskhand/internal/desktop"
)

// actions returns what works on n, which was read into e.
func (n *node) actions(ctx context.Context, e *desktop.Element) desktop.Action {
	set := n.revealAction(ctx)
	if e.State.Has(desktop.Disabled) {
		return set
	}
	if n.pressable(ctx, e) && n.actionIndex(ctx, clickNames) >= 0 {
		set |= desktop.Press
		if !n.away && n.quirks.press == pressLate && e.Role != desktop.MenuItem || n.quirks.press == pressInline && n.app.socket == "" {
			set |= desktop.PressBlocks
		}
	}
	if n.quirks.focuses && e.State.Has(desktop.Focusable) && !n.isItem(ctx) {
		set |= desktop.Focus
	}
	if n.selector(ctx, e.Role) != nil {
		set |= desktop.Select
	}
	switch {
	case e.State.Has(desktop.Password):
	case n.holdsNumber(ctx, e.Role):
		set |= desktop.SetValue
	case n.quirks.edits && e.State.Has(desktop.Editable) && n.has(ctx, hasEditable):
		set |= desktop.SetValue | desktop.Insert
	}
	return set
}

func (n *node) holdsNumber(ctx context.Context, r desktop.Role) bool {
	return (r == desktop.Slider || r == desktop.SpinButton && !n.inPage) && n.has(ctx, hasValue)
}

// pressable reports whether n's default action is what a click does. One that
// opens a popup is not: the popup would grab the person's pointer and keyboard.
func (n *node) pressable(ctx context.Context, e *desktop.Element) bool {
	switch e.Role {
	case desktop.Button:
		// GTK 3 gives an expander the role of a menu's button, and takes clicks only on its label.
		mayOpenMenu := n.kind == roleToggleButton && n.quirks.press == pressInline && !n.state(ctx).has(stateExpandable)
		return n.inPage || !n.state(ctx).has(stateHasPopup) && !mayOpenMenu &&
			(!n.quirks.noShowing || n.up.kind != rolePushButton && !n.inCombo)
	case desktop.Checkbox, desktop.Radio, desktop.Switch, desktop.Link, desktop.Tab:
		return n.kind != roleTableCell // The action of a row's check box does not tick it.
	case desktop.MenuItem:
		// An item of an open menu is left to the pointer, which also closes the menu.
		return n.inPage || n.adrift() && !n.away || n.away && n.kind != roleMenu && n.count(ctx, askChildCount) == 0
	case desktop.Option:
		return n.adrift() && !n.away
	default:
		return false
	}
}

// clickNames are the toolkits' names for what a click does, in lower case.
var clickNames = []string{"click", "press", "jump", "toggle", "check", "uncheck", "activate", "select", "switch", "open", "dodefault"}

// actionIndex returns the first of n's leading actions that has one of the names.
func (o object) actionIndex(ctx context.Context, names []string) int {
	const leading = 2
	if !o.has(ctx, hasAction) {
		return -1
	}
	count := answer[int]{o.send(getProperty, actionInterface, "NActions"), variantInt}.get(ctx)
	for i := range min(count, leading) {
		if slices.Contains(names, strings.ToLower(text(ctx, o.call(actionInterface, "GetName", "i", i)))) {
			return i
		}
	}
	return -1
}

// selector returns what makes n the one chosen item, or nil if nothing does.
func (n *node) selector(ctx context.Context, r desktop.Role) func() error {
	if n.up == nil {
		return nil
	}
	combo := n.up.nearest(func(a *node) bool { return a.kind == roleComboBox })
	switch {
	case n.quirks.rolesChange:
		if r == desktop.Option && n.inPage && (n.quirks.choosesText || combo == nil) {
			return func() error { return n.press(ctx) }
		}
	case r == desktop.Option && combo != nil:
		if combo.has(ctx, hasSelection) && n.up.up == combo && n.away {
			return func() error { return combo.selectChild(ctx, n.index(ctx)) }
		}
	case n.isItem(ctx) && r != desktop.Column:
		if n.quirks.atk && n.up.has(ctx, hasSelection) {
			return func() error { return n.selectRow(ctx) }
		}
	case r == desktop.Tab || r == desktop.ListItem:
		// GTK 4 numbers a list's children by the rows it has made, and selects by its model.
		if !n.quirks.noShowing && n.up.has(ctx, hasSelection) {
			return func() error { return n.up.selectChild(ctx, n.index(ctx)) }
		}
	}
	return nil
}
