//go:build windows

package uia

import (
	"errors"
	"math"
	"runtime"
	"strings"
	"unicode/utf8"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/com"
	"deskhand/internal/desktop/win32/shape"
	"deskhand/internal/desktop/win32/winapi"
)

// A Live element has just been read again, and can act until it is closed.
type Live struct {
	*desktop.Element
	// Window is the element's own window, if it is a control that has one.
	Window winapi.HWND

	object *com.Object
	node   node
	done   func()
}

// Find reads one element in full. The caller closes the result.
func (c *Client) Find(scope winapi.Scope, ref desktop.Ref) (*Live, error) {
	done, err := c.use()
	if err != nil {
		return nil, err
	}
	object, err := c.refresh(scope, ref)
	if err != nil {
		done()
		return nil, err
	}
	l := &Live{object: object, node: load(object), done: done}
	l.Element, l.Window = l.node.element(scope, desktop.MaxValue), l.node.window()
	if strings.Contains(string(ref), placeMark) {
		l.Ref = ref
	}
	// A browser's tab takes its elements along to another window.
	host := c.host(object)
	if l.Ref != ref || host != 0 && (!scope.Owns(host) || !host.Visible()) {
		l.Close()
		return nil, desktop.ErrElementGone
	}
	if l.Window != 0 && l.Window == scope.Focus && l.Window != scope.Window {
		l.State |= desktop.Focused
	}
	l.readText()
	l.Actions = l.offers(winapi.Foreground() == scope.Window)
	// Windows Forms answers an Invoke only when its click handler has returned.
	if l.Actions.Has(desktop.Press) && strings.HasPrefix(host.Class(), "WindowsForms") {
		l.Actions |= desktop.PressBlocks
	}
	return l, nil
}

func (c *Client) refresh(scope winapi.Scope, ref desktop.Ref) (*com.Object, error) {
	old := c.held.get(scope.Window, ref)
	if old == nil {
		if _, err := c.tree(scope, desktop.TreeOptions{}, nil); err != nil && !errors.Is(err, ErrEmpty) {
			return nil, err
		}
		if old = c.held.get(scope.Window, ref); old == nil {
			return nil, desktop.ErrElementGone
		}
	}
	defer old.Release()
	fresh, err := old.Get(slotBuildCache, c.single.Arg())
	if errors.Is(err, errTimeout) {
		return nil, refusal(err)
	}
	if err != nil {
		return nil, desktop.ErrElementGone // Providers word a dead element in many ways.
	}
	return fresh, nil
}

// Close releases the element.
func (l *Live) Close() {
	l.object.Release()
	l.done()
}

func (l *Live) readText() {
	if !l.node.is(propHasText) || l.State.Has(desktop.Password) || l.Role != desktop.Textbox && l.Role != desktop.Terminal {
		return
	}
	text, err := pattern(l.object, patternText)
	if err != nil {
		return
	}
	defer text.Release()
	// The value of a classic edit control ends after about 4,000 characters.
	if !l.node.has(propValue) || len(l.Value) >= 4000 {
		shape.SetValue(l.Element, wholeText(text), desktop.MaxValue)
	}
	if start, end := caret(text); end <= utf8.RuneCountInString(l.Value) {
		l.Caret, l.End = start, end
	}
}

// press returns the pattern and method that do what a left click does.
func (l *Live) press() (patternID, slot int, ok bool) {
	n := l.node
	switch {
	case l.Role == desktop.Textbox:
		return 0, 0, false
	case n.has(propToggle) && l.Role != desktop.ListItem && l.Role != desktop.TreeItem:
		return patternToggle, slotToggle, true
	case n.has(propSelected) && l.Role != desktop.MenuItem: // Invoking a list's item is a double click.
		return patternSelectItem, slotSelect, true
	case n.is(propCanInvoke):
		return patternInvoke, slotInvoke, true
	case n[propExpansion] == collapsed:
		return patternExpand, slotExpand, true
	case n.expandable():
		return patternExpand, slotCollapse, true
	default:
		return patternLegacy, slotDefaultAction, n.text(propDefaultAction) != "" && l.Role.Interactive()
	}
}

func (l *Live) offers(active bool) desktop.Action {
	var actions desktop.Action
	offer := func(a desktop.Action, ok bool) {
		if ok {
			actions |= a
		}
	}
	offer(desktop.Reveal, l.node.is(propCanReveal))
	if l.State.Has(desktop.Disabled) {
		return actions
	}
	_, _, presses := l.press()
	offer(desktop.Press, presses)
	offer(desktop.Select, l.node.has(propSelected))
	// Giving an element the focus brings its window to the front.
	offer(desktop.Focus, active && l.State.Has(desktop.Focusable))
	offer(desktop.SetValue, l.node.writable() && l.URL == "" || l.node[propNumberFixed] == false)
	// No pattern inserts, but where nothing would remain, replacing does the same.
	replacesAll := l.Value == "" || l.Caret == 0 && l.End == utf8.RuneCountInString(l.Value)
	offer(desktop.Insert, l.Role == desktop.Textbox && l.node.writable() && !l.State.Has(desktop.Password) && replacesAll)
	return actions
}

// Act performs one of the element's Actions.
func (l *Live) Act(a desktop.Action, text string) error {
	var err error
	switch a & l.Actions {
	case desktop.Press:
		id, slot, _ := l.press()
		err = l.call(id, slot)
	case desktop.Select:
		err = l.call(patternSelectItem, slotSelect)
	case desktop.Reveal:
		err = l.call(patternScrollItem, slotReveal)
	case desktop.Focus:
		err = l.object.Call(slotSetFocus)
	case desktop.SetValue, desktop.Insert:
		err = l.set(text)
	default:
		return desktop.NotActionable.Errorf("the %s does not offer that action now. Read the window again", l.Role)
	}
	err = refusal(err)
	if code, ok := errors.AsType[com.HResult](err); ok {
		return desktop.NotActionable.Errorf("the app declined the action (%w). Try the pointer or keys instead", code)
	}
	return err
}

func (l *Live) set(text string) error {
	value := com.NewBSTR(text)
	defer value.Free()
	if l.node[propNumberFixed] != false || l.node.writable() && l.Role != desktop.Slider {
		return l.call(patternValue, slotSetValue, value.Arg())
	}
	number, err := desktop.ParseNumber(text)
	if err != nil {
		return err
	}
	// Only on amd64 does Go also put arguments where a callee looks for a double.
	if runtime.GOARCH != "amd64" {
		return l.call(patternLegacy, slotLegacySetValue, value.Arg())
	}
	return l.call(patternRange, slotSetValue, uintptr(math.Float64bits(number)))
}

func (l *Live) call(patternID, slot int, args ...uintptr) error {
	p, err := pattern(l.object, patternID)
	if err != nil {
		return err
	}
	defer p.Release()
	return p.Call(slot, args...)
}
