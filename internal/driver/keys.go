package driver

import (
	"context"
	"errors"
	"slices"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
	"deskhand/internal/policy"
)

// focusLimit is how long a window that has a protected field gets to say where its focus is.
const focusLimit = time.Second

// Key presses one chord, in the request's element if it names one.
type Key struct{ Chord desktop.Chord }

func (k Key) run(ctx context.Context, a *act) error {
	if a.Shortcuts != nil {
		if reserved, err := a.Shortcuts.Reserved(ctx, k.Chord); err != nil {
			return err
		} else if reserved {
			return policy.Chord(k.Chord)
		}
	}
	if err := a.admitPaste(ctx, policy.ChordPastes(k.Chord, a.before.tree)...); err != nil {
		return err
	}
	if err := policy.Prompt(a.Window, a.before.tree); err != nil && k.Chord.Mods != 0 {
		return err // A prompt's buttons have shortcuts that work from inside the page.
	}
	// Escape enters nothing, wherever the focus is.
	if a.Element != nil || a.At != nil || k.Chord != (desktop.Chord{Key: desktop.KeyEscape}) {
		field, err := a.focus(ctx)
		if err != nil {
			return err
		}
		a.watchCaret(field, k.Chord)
	}
	a.watchPixels(ctx)
	return a.key(ctx, k.Chord)
}

func (a *act) key(ctx context.Context, c desktop.Chord) error {
	a.keyed, a.submits = true, c == desktop.Chord{Key: desktop.KeyReturn} && a.returnAnswersDialog()
	return a.send(ctx, true, func(in desktop.Input) error { return in.Key(ctx, c) })
}

func (a *act) returnAnswersDialog() bool {
	if a.Window.Kind != desktop.DialogWindow || a.latest.inMenu() {
		return false
	}
	field := a.latest.focused()
	return field == nil || !field.State.Has(desktop.Multiline) && field.Role != desktop.Terminal
}

// focus gives the window the action's keyboard, and the action's element the
// window's focus. It returns the element that keys will reach, or nil if the window
// does not say, and refuses if that is, or may be, a protected field.
func (a *act) focus(ctx context.Context) (*outline.Line, error) {
	if a.Element != nil {
		if field, ok := a.latest.fieldOf(*a.Element); ok {
			if err := a.turnTo(ctx, field); err != nil {
				return nil, err
			}
		}
	}
	if err := a.send(ctx, true, func(desktop.Input) error { return nil }); err != nil {
		return nil, err
	}
	if err := a.ping(ctx, a.Window); err != nil {
		return nil, err
	}
	if a.Element == nil && a.At != nil {
		if err := (Click{Count: 1}).run(ctx, a); err != nil {
			return nil, err
		}
		return a.refocused(ctx)
	}
	l, err := a.focused(ctx, nil)
	if a.Element != nil && (l == nil || l.Ref != a.Element.Ref) && ctx.Err() == nil {
		l, err = a.moveFocus(ctx, *a.Element)
	}
	if err == nil {
		a.before = a.latest // Getting the focus is not the action's effect.
	}
	return l, err
}

// moveFocus makes an element the window's focused widget.
func (a *act) moveFocus(ctx context.Context, l outline.Line) (*outline.Line, error) {
	var err error
	switch {
	case a.offers(l.Element, desktop.Focus):
		err = a.actOn(ctx, l.Element, desktop.Focus, "")
	case clickOnlyFocuses(l):
		err = a.click(ctx, l, Click{Count: 1})
	default:
		return nil, desktop.NotActionable.Errorf("%s cannot be given the focus without activating it. Click it, or send the keys with no element", name(l))
	}
	if err != nil {
		return nil, err
	}
	if err := a.ping(ctx, a.Window); err != nil {
		return nil, err
	}
	// The focus may rest on a part of the element, or on the table that a cell is in.
	holds := func(e *desktop.Element) bool { return a.latest.related(e, l.Ref) }
	now, err := a.focused(ctx, holds)
	if err == nil && now != nil && !holds(now.Element) {
		err = desktop.NotActionable.Errorf("%s did not take the focus, so no key was sent. Click it first", name(l))
	}
	if err != nil || now == nil || !now.State.Has(desktop.Editable) || now.Role == desktop.Cell {
		return now, err
	}
	// Toolkits select the whole text, or leave the caret where the click fell. Typing must add to the end.
	if length := len([]rune(now.Value)); length > 0 && (now.Caret != length || now.End != length) {
		if err := a.toEnd(ctx, now.Element, length); err != nil {
			return nil, err
		}
		now.Caret, now.End = length, length
	}
	return now, nil
}

// toEnd puts the caret after a field's text. No key goes to the end of a paragraph,
// so there it goes line by line.
func (a *act) toEnd(ctx context.Context, field *desktop.Element, length int) error {
	if !field.State.Has(desktop.Paragraph) {
		return a.key(ctx, a.chords().end(field.State.Has(desktop.Multiline)))
	}
	for reached := -1; ; {
		if err := errors.Join(a.key(ctx, desktop.Chord{Key: desktop.KeyEnd}), a.ping(ctx, a.Window)); err != nil {
			return err
		}
		e, err := a.inspect(ctx, a.Window, field.Ref)
		if err != nil || e.Caret == length {
			return err
		}
		if e.Caret <= reached {
			return desktop.NotActionable.Errorf("the caret did not reach the paragraph's end, so nothing was typed. Click the place, then type with no element")
		}
		reached = e.Caret
		if err := a.key(ctx, desktop.Chord{Key: desktop.KeyDown}); err != nil {
			return err
		}
	}
}

func clickOnlyFocuses(l outline.Line) bool {
	switch l.Role {
	case desktop.Textbox, desktop.Terminal, desktop.SpinButton, desktop.Cell, desktop.Row, desktop.ListItem, desktop.TreeItem, desktop.Canvas:
		return true
	default:
		return l.State.Has(desktop.Editable)
	}
}

func contains(outer *desktop.Element, ref desktop.Ref) bool {
	for inner := range outer.All() {
		if inner.Ref == ref {
			return true
		}
	}
	return false
}

// related reports whether e is the element ref, lies inside it, or is the list or table around it.
func (s *snapshot) related(e *desktop.Element, ref desktop.Ref) bool {
	for other := range s.tree.All() {
		if other.Ref == ref && contains(other, e.Ref) {
			return true
		}
		holdsRows := other.Role == desktop.Table || other.Role == desktop.List || other.Role == desktop.Tree
		if other.Ref == e.Ref && holdsRows && contains(other, ref) {
			return true
		}
	}
	return e.Ref == ref
}

// refocused is focused after input that may have moved the focus.
func (a *act) refocused(ctx context.Context) (*outline.Line, error) {
	was := a.latest.focused()
	if err := a.ping(ctx, a.Window); err != nil {
		return nil, err
	}
	if was == nil || !a.latest.web() {
		return a.focused(ctx, nil)
	}
	deadline := after(graceWeb)
	if a.guarded() {
		deadline = after(focusLimit)
	}
	if _, err := a.events.until(ctx, deadline, func(bool) (_ bool, err error) {
		err = a.refresh(ctx)
		now := a.latest.focused()
		return now != nil && now.Ref != was.Ref, err
	}); err != nil {
		return nil, err
	}
	return a.focused(ctx, nil)
}

func (a *act) refresh(ctx context.Context) error {
	s, err := a.recall(ctx, a.Window)
	if err == nil {
		a.latest = s
	}
	return err
}

// inMenu reports whether one of the app's own menus is open, and so takes the keys.
func (s *snapshot) inMenu() bool {
	return slices.ContainsFunc(s.lines, func(l outline.Line) bool {
		return l.Role == desktop.Menu && !l.InDocument && !l.State.Has(desktop.Offscreen)
	})
}

func (a *act) guarded() bool { return a.tracker(a.Window).guarded() }

// focusesNothing reports whether a window in which no focus shows has said all that it will.
func (a *act) focusesNothing() bool {
	return a.latest.tree.State.Has(desktop.Active) && !a.latest.web() && !a.guarded()
}

// focused returns the element that has the focus, in full. If wanted is given, it
// waits for the focus to reach such an element.
func (a *act) focused(ctx context.Context, wanted func(*desktop.Element) bool) (*outline.Line, error) {
	var e *desktop.Element
	deadline := after(grace)
	if wanted != nil || a.guarded() {
		deadline = after(focusLimit)
	}
	_, err := a.events.until(ctx, deadline, func(last bool) (bool, error) {
		if last {
			a.events.notify(desktop.TreeChanged) // Not every toolkit tells when its focus moves.
		}
		err := a.refresh(ctx)
		e = a.latest.focused()
		return len(a.latest.lines) == 0 || wanted == nil && (e != nil || a.latest.inMenu() || a.focusesNothing()) || e != nil && wanted(e), err
	})
	switch {
	case err != nil:
		return nil, err
	case e == nil && a.guarded() && !a.latest.inMenu():
		return nil, policy.UnknownFocus()
	case e == nil:
		return nil, nil
	}
	l := outline.Line{Element: e, Label: e.Name}
	if i := slices.IndexFunc(a.latest.lines, func(l outline.Line) bool { return l.Ref == e.Ref && l.More == 0 }); i >= 0 {
		l = a.latest.lines[i]
	}
	if e.State.Has(desktop.Editable) || e.Role == desktop.Textbox {
		if l.Element, err = a.inspect(ctx, a.Window, e.Ref); err != nil {
			return nil, err
		}
	}
	if l.State.Has(desktop.Paragraph) && !l.State.Has(desktop.Focused) && !a.guarded() {
		return nil, nil // The caret has left it since the window was read.
	}
	return &l, policy.Field(l.Element)
}

// editingChords are the chords that edit text on a desktop.
type editingChords struct{ command desktop.Modifier }

func (c *connection) chords() editingChords {
	if c.Name == "macos" {
		return editingChords{desktop.Meta}
	}
	return editingChords{desktop.Ctrl}
}

func (e editingChords) selectAll() desktop.Chord { return desktop.Chord{Mods: e.command, Key: "a"} }

func (e editingChords) end(multiline bool) desktop.Chord {
	switch {
	case e.command == desktop.Meta:
		return desktop.Chord{Mods: desktop.Meta, Key: desktop.KeyDown}
	case multiline:
		return desktop.Chord{Mods: desktop.Ctrl, Key: desktop.KeyEnd}
	default:
		return desktop.Chord{Key: desktop.KeyEnd}
	}
}
