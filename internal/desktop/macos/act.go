//go:build darwin || linux

package macos

import (
	"context"
	"errors"
	"image"
	"slices"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/macos/sys"
)

// reach finds an element of w. Its errors are refusals.
func (m *mac) reach(ctx context.Context, w desktop.Window, ref desktop.Ref) (*reader, place, error) {
	t, err := m.find(ctx, w)
	if err != nil {
		return nil, place{}, err
	}
	r := &reader{lib: m.lib, target: t, wholeText: true}
	p, ok := r.locate(ctx, elementOf(ref))
	if r.err != nil {
		return nil, place{}, m.refusal(w, r.err)
	}
	if !ok {
		return nil, place{}, desktop.ErrElementGone
	}
	return r, p, nil
}

// Inspect implements [desktop.TreeReader].
func (m *mac) Inspect(ctx context.Context, w desktop.Window, ref desktop.Ref) (*desktop.Element, error) {
	r, p, err := m.reach(ctx, w, ref)
	if err != nil {
		return nil, err
	}
	el := r.describe(ctx, elementOf(ref), p.basics)
	mark(el, desktop.Offscreen, !p.view.shows(p.basics))
	if r.hasKeys() && el.Role != desktop.Frame {
		focus := r.read(ctx, m.lib.Application(w.PID), "AXFocusedUIElement")
		mark(el, desktop.Focused, sys.Get[sys.Element](focus, "AXFocusedUIElement") == elementOf(ref))
	}
	if p.view.hidden || p.inMenuBar && !r.state.frontmost {
		el.Bounds = image.Rectangle{} // Another app's menu bar is in that place.
	}
	r.addActions(ctx, el, p)
	if r.err != nil {
		return nil, m.refusal(w, r.err)
	}
	return el, nil
}

func (r *reader) addActions(ctx context.Context, el *desktop.Element, p place) {
	if r.err != nil {
		return
	}
	e := elementOf(el.Ref)
	names, err := r.lib.Actions(ctx, e)
	r.note(err)
	offer := func(a desktop.Action, on bool) {
		if on {
			el.Actions |= a
		}
	}
	settable := func(e sys.Element, name string) bool {
		if e == 0 || r.err != nil {
			return false
		}
		ok, err := r.lib.Settable(ctx, e, name)
		r.note(err)
		return ok && err == nil
	}
	offer(desktop.Press, slices.Contains(names, "AXPress"))
	offer(desktop.ShowMenu, slices.Contains(names, "AXShowMenu"))
	offer(desktop.Reveal, slices.Contains(names, "AXScrollToVisible"))
	offer(desktop.Select, settable(p.row, "AXSelected"))
	offer(desktop.Focus, el.Role != desktop.Frame && settable(e, "AXFocused"))
	mark(el, desktop.Focusable, el.Actions.Has(desktop.Focus))
	switch el.Role {
	case desktop.Textbox, desktop.Combobox:
		editable := el.State.Has(desktop.Editable) && !el.State.Has(desktop.Password)
		offer(desktop.SetValue, editable && settable(e, "AXValue"))
		offer(desktop.Insert, editable && settable(e, "AXSelectedText"))
	case desktop.Slider, desktop.SpinButton:
		offer(desktop.SetValue, settable(e, "AXValue"))
	default:
	}
}

// Act implements [desktop.Actor].
func (m *mac) Act(ctx context.Context, w desktop.Window, ref desktop.Ref, a desktop.Action, text string) error {
	r, p, err := m.reach(ctx, w, ref)
	if err != nil {
		return err
	}
	if err := r.mayAct(p, a); err != nil {
		return err
	}
	e := elementOf(ref)
	switch a {
	case desktop.Press:
		err = m.perform(ctx, e, "AXPress")
	case desktop.ShowMenu:
		err = m.perform(ctx, e, "AXShowMenu")
	case desktop.Reveal:
		err = m.perform(ctx, e, "AXScrollToVisible")
	case desktop.Focus:
		err = sys.Set(ctx, m.lib, e, "AXFocused", true)
	case desktop.Select:
		if err = sys.ErrNoAttribute; p.row != 0 {
			err = sys.Set(ctx, m.lib, p.row, "AXSelected", true)
		}
	case desktop.Insert:
		err = sys.Set(ctx, m.lib, e, "AXSelectedText", text)
	case desktop.SetValue:
		err = m.setValue(ctx, e, roleOf(p.basics, r.app.quirks), text)
	default:
		err = desktop.Unsupported.Errorf("macOS has no such action (%d). Try a click or keys instead", a)
	}
	return m.refusal(w, err)
}

// mayAct refuses what an app would accept and then do elsewhere, or not at all.
func (r *reader) mayAct(p place, a desktop.Action) error {
	switch {
	case p.inMenuBar && !r.hasKeys():
		return desktop.BackgroundUnavailable.Errorf("the menu bar acts on another window of %q. Use bring_to_front first", r.App)
	case p.basics.Text("AXRole") == "AXMenuBarItem" && !r.state.frontmost:
		return desktop.BackgroundUnavailable.Errorf("only the app in front can show its menus. Use invoke_menu, or bring_to_front")
	case p.basics["AXEnabled"] != nil && !p.basics.True("AXEnabled") && a == desktop.Press:
		return desktop.NotActionable.Errorf("the element is disabled. Some are so only until bring_to_front")
	default:
		return nil
	}
}

// perform takes silence for delivery: the app answered a moment ago, and does not
// answer an action until the menu or dialog that it opened has closed.
func (m *mac) perform(ctx context.Context, e sys.Element, action string) error {
	if err := m.lib.Perform(ctx, e, action); !errors.Is(err, sys.ErrCannotComplete) {
		return err
	}
	return nil
}

func (m *mac) setValue(ctx context.Context, e sys.Element, role desktop.Role, text string) error {
	if role != desktop.Slider && role != desktop.SpinButton {
		return sys.Set(ctx, m.lib, e, "AXValue", text)
	}
	number, err := desktop.ParseNumber(text)
	if err != nil {
		return err
	}
	return sys.Set(ctx, m.lib, e, "AXValue", number)
}
