//go:build windows

package controls

import (
	"context"
	"strconv"
	"strings"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/msaa"
	"deskhand/internal/desktop/win32/shape"
	"deskhand/internal/desktop/win32/winapi"
)

// Tree reads a window, its menu bar and its popups.
func Tree(ctx context.Context, scope winapi.Scope, opts desktop.TreeOptions) (*desktop.Element, error) {
	window := newControl(winapi.NewSender(ctx), scope, scope.Window)
	root := window.element(0)
	if bar, _ := window.menuBar(opts.Whole); bar != nil {
		root.Children = append(root.Children, bar)
	}
	content := window.tree(ctx, opts)
	root.Children, root.After = append(root.Children, content.Children...), content.After
	for _, h := range scope.Popups {
		if h.Class() != "ComboLBox" { // A drop-down's items come with their combo box.
			root.Children = append(root.Children, window.at(h).tree(ctx, opts))
		}
	}
	return root, window.sender.Err()
}

func (c control) tree(ctx context.Context, opts desktop.TreeOptions) *desktop.Element {
	var e *desktop.Element
	if c.kind == unknown && c.sender.Err() == nil {
		e = msaa.Tree(ctx, c.scope, c.HWND)
	}
	if e == nil {
		e = c.element(shape.TreeValue)
	}
	if !opts.Selection {
		e.Selection = ""
	}
	c.addItems(e, opts.Whole)
	view := c.Client()
	for _, h := range c.Children() {
		child := c.at(h).tree(ctx, opts)
		if !h.Rect().Overlaps(view) && !c.Root().Minimized() {
			for below := range child.All() {
				below.State |= desktop.Offscreen
			}
		}
		e.Children = append(e.Children, child)
	}
	return e
}

// A Live element has just been read again, and can act.
type Live struct {
	*desktop.Element
	// Window is the control that the element is, or lies in.
	Window winapi.HWND

	control control
	item    int     // its position in a list
	command command // of a menu item
}

// Find reads one element in full. It returns nil and no error if that is gone.
func Find(ctx context.Context, scope winapi.Scope, ref desktop.Ref) (*Live, error) {
	handle, part, _ := strings.Cut(strings.TrimPrefix(string(ref), Prefix), "/")
	number, _ := strconv.ParseUint(handle, 10, 64)
	c := newControl(winapi.NewSender(ctx), scope, winapi.HWND(number))
	if !scope.Owns(c.HWND) || !c.Visible() {
		return nil, nil
	}
	l := &Live{Window: c.HWND, control: c}
	if part == "" {
		l.Element = c.element(desktop.MaxValue)
	} else if i, err := strconv.Atoi(part); err != nil {
		bar, commands := c.menuBar(true)
		l.Element, l.command = shape.Find(bar, ref), commands[ref]
	} else if count := c.itemCount(); i >= 0 && i < count {
		first, last := c.shown(count)
		l.Element, l.item = c.item(i, i >= first && i < last), i
	}
	if err := c.sender.Err(); err != nil || l.Element == nil {
		return nil, err
	}
	l.Children = nil
	return l, nil
}

// Act performs one of the element's Actions other than [desktop.Focus], which
// concerns the whole window.
func (l *Live) Act(a desktop.Action, text string) error {
	c := l.control
	var err error
	switch {
	case !l.Actions.Has(a):
		return desktop.NotActionable.Errorf("the %s does not offer that action now. Read the window again", l.Role)
	case l.Role == desktop.MenuItem:
		err = winapi.Refusal(c.Post(l.command.message, l.command.wParam, l.command.lParam))
	case a == desktop.Reveal:
		c.send(winapi.LBSetTopIndex, uintptr(l.item), 0)
	case c.kind == listBox || c.kind == comboBox:
		err = c.choose(l.item)
	case c.kind == button:
		err = c.press()
	case c.kind == trackbar:
		err = c.setNumber(text)
	case strings.ContainsRune(text, 0):
		return desktop.InvalidArguments.Errorf("an edit control cannot hold a NUL character. Leave it out")
	case a == desktop.SetValue:
		c.send(winapi.EMSetSel, 0, winapi.Signed(-1))
		c.insert(text)
	default:
		c.insert(text)
	}
	if failed := c.sender.Err(); failed != nil {
		return failed
	}
	return err
}
