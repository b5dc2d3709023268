//go:build windows

package controls

import (
	"errors"
	"fmt"
	"unsafe"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/winapi"
)

// maxItems is the most items that a read takes from one list.
const maxItems = 20000

func (c control) describeComboBox(e *desktop.Element) {
	e.Role, e.Name, e.Value = desktop.Combobox, c.label(), c.text()
	if c.dropped() {
		e.State |= desktop.Expanded
	} else {
		e.State |= desktop.Collapsed
	}
}

func (c control) dropped() bool { return c.send(winapi.CBGetDroppedState, 0, 0) != 0 }

func (c control) itemCount() int {
	switch c.kind {
	case listBox:
		return max(0, c.send(winapi.LBGetCount, 0, 0))
	case comboBox:
		return max(0, c.send(winapi.CBGetCount, 0, 0))
	default:
		return 0
	}
}

// shown returns the range of the items that are in view.
func (c control) shown(count int) (from, to int) {
	if c.kind == comboBox {
		if c.dropped() {
			return 0, count
		}
		return 0, 0
	}
	from = max(0, min(c.send(winapi.LBGetTopIndex, 0, 0), count))
	height := max(1, c.send(winapi.LBGetItemHeight, uintptr(from), 0))
	return from, min(count, from+(c.Client().Dy()+height-1)/height)
}

// addItems reads the items in view, or all of them.
func (c control) addItems(list *desktop.Element, whole bool) {
	count := c.itemCount()
	if count == 0 {
		return
	}
	first, last := c.shown(count)
	from, to := first, min(last, first+maxItems)
	if whole {
		from, to = 0, min(count, maxItems)
	}
	if to > from {
		list.Before, list.After = from, count-to
	}
	for i := from; i < to && c.sender.Err() == nil; i++ {
		list.Children = append(list.Children, c.item(i, i >= first && i < last))
	}
}

func (c control) item(i int, shown bool) *desktop.Element {
	ref, _ := Ref(c.HWND)
	e := &desktop.Element{
		Ref: desktop.Ref(fmt.Sprint(ref, "/", i)), Role: desktop.ListItem, Name: c.itemText(i),
		Actions: desktop.Press | desktop.Select, Caret: -1, End: -1,
	}
	var selected bool
	if c.kind == comboBox {
		e.Role, selected = desktop.Option, c.send(winapi.CBGetCurSel, 0, 0) == i
	} else {
		selected = c.send(winapi.LBGetSel, uintptr(i), 0) > 0
		e.Actions |= desktop.Reveal
	}
	if selected {
		e.State |= desktop.Selected
	}
	if !shown {
		e.State |= desktop.Offscreen
	} else if c.kind == listBox {
		var r winapi.Rect
		c.send(winapi.LBGetItemRect, uintptr(i), uintptr(unsafe.Pointer(&r)))
		e.Bounds = c.scope.Local(r.Image().Add(c.Client().Min))
	}
	c.disable(e)
	return e
}

func (c control) itemText(i int) string {
	var length, get, hasStrings uint32 = winapi.LBGetTextLen, winapi.LBGetText, winapi.LBSHasStrings
	if c.kind == comboBox {
		length, get, hasStrings = winapi.CBGetLBTextLen, winapi.CBGetLBText, winapi.CBSHasStrings
	}
	// A list that draws itself may keep a number where the text would be. Both
	// kinds of list use the same bits for that.
	if c.style&(winapi.LBSOwnerDrawFixed|winapi.LBSOwnerDrawVariable) != 0 && c.style&hasStrings == 0 {
		return ""
	}
	// The message takes no size, so there is room for an item that grows meanwhile.
	const spare = 4096
	text := make([]uint16, max(0, c.send(length, uintptr(i), 0))+spare)
	n := c.send(get, uintptr(i), uintptr(unsafe.Pointer(&text[0])))
	return winapi.String(text[:max(0, min(n, len(text)))])
}

func (c control) choose(i int) error {
	switch {
	case c.kind == comboBox:
		c.send(winapi.CBShowDropDown, 0, 0)
		c.send(winapi.CBSetCurSel, uintptr(i), 0)
		return errors.Join(c.notify(winapi.CBNSelEndOK), c.notify(winapi.CBNSelChange))
	case c.style&(winapi.LBSMultipleSel|winapi.LBSExtendedSel) != 0:
		c.send(winapi.LBSetSel, 0, winapi.Signed(-1))
		c.send(winapi.LBSetSel, 1, uintptr(i))
	default:
		c.send(winapi.LBSetCurSel, uintptr(i), 0)
	}
	return c.notify(winapi.LBNSelChange)
}
