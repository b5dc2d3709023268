//go:build windows

package msaa

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"unsafe"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/com"
	"deskhand/internal/desktop/win32/shape"
	"deskhand/internal/desktop/win32/winapi"
)

// Prefix starts every ref of this package.
const Prefix = "msaa:"

// Every property is a call into the app, and a sheet claims a billion children.
// What lies beyond these bounds is counted as left out.
const (
	maxChildren = 500
	maxElements = 5000
	maxDepth    = 64
)

// Tree reads what one window draws itself, without its child windows. It is nil
// if the window has no accessible object.
func Tree(ctx context.Context, scope winapi.Scope, h winapi.HWND) *desktop.Element {
	root, err := client(h)
	if err != nil {
		return nil
	}
	defer root.Release()
	budget := maxElements
	var read func(o object, ref desktop.Ref, depth int) *desktop.Element
	read = func(o object, ref desktop.Ref, depth int) *desktop.Element {
		e := o.element(scope, ref, shape.TreeValue)
		if e == nil || e.State.Has(desktop.Password) {
			return e
		}
		count := o.childCount()
		taken := min(count, maxChildren, budget)
		if depth == maxDepth {
			taken = 0
		}
		budget, e.After = budget-taken, count-taken
		for i, child := range o.children(0, taken) {
			if child.Object != nil && ctx.Err() == nil {
				if c := read(child, ref+desktop.Ref("/"+strconv.Itoa(i)), depth+1); c != nil {
					e.Children = append(e.Children, c)
				}
			}
			child.Release()
		}
		shape.Rows(e, func(cell *desktop.Element) int { return cell.Bounds.Min.Y })
		return e
	}
	return read(root, desktop.Ref(fmt.Sprint(Prefix, uintptr(h))), 0)
}

// A Live element has just been read again, and can act until it is closed.
type Live struct {
	*desktop.Element
	object object
}

// Find reads one element in full, or returns nil if it is gone. The caller
// closes the result.
func Find(scope winapi.Scope, ref desktop.Ref) *Live {
	path := strings.Split(strings.TrimPrefix(string(ref), Prefix), "/")
	number, _ := strconv.ParseUint(path[0], 10, 64)
	h := winapi.HWND(number)
	if !scope.Owns(h) || !h.Visible() {
		return nil
	}
	o, err := client(h)
	if err != nil {
		return nil
	}
	for _, step := range path[1:] {
		var next []object
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < o.childCount() {
			next = o.children(i, 1)
		}
		o.Release()
		if len(next) == 0 || next[0].Object == nil {
			return nil
		}
		o = next[0]
	}
	l := &Live{Element: o.element(scope, ref, desktop.MaxValue), object: o}
	switch {
	case l.Element == nil:
		l.Close()
		return nil
	case l.State.Has(desktop.Disabled):
		l.Actions = 0
	case l.Role == desktop.ListItem || l.Role == desktop.TreeItem: // Their default action is a double click.
	case o.text(slotDefaultAction) != "":
		// The call runs on the app's own thread, and lasts as long as what it starts.
		l.Actions |= desktop.Press | desktop.PressBlocks
	}
	return l
}

// Close releases the element.
func (l *Live) Close() { l.object.Release() }

// Act performs one of the element's Actions.
func (l *Live) Act(a desktop.Action, text string) error {
	o, self := l.object, com.IntVariant(l.object.child)
	var err error = com.ErrNotImplemented
	switch a & l.Actions {
	case desktop.Press:
		err = o.Call(slotDoDefault, uintptr(unsafe.Pointer(self)))
	case desktop.Select:
		err = o.Call(slotSelect, takeSelection, uintptr(unsafe.Pointer(self)))
	case desktop.SetValue:
		value := com.NewBSTR(text)
		defer value.Free()
		err = o.Call(slotSetValue, uintptr(unsafe.Pointer(self)), value.Arg())
	default:
	}
	if err != nil {
		return desktop.NotActionable.Errorf("the app declined the action (%w). Try the pointer or keys instead", err)
	}
	return nil
}
