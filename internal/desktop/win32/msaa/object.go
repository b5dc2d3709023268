//go:build windows

package msaa

import (
	"image"
	"unsafe"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/com"
	"deskhand/internal/desktop/win32/shape"
	"deskhand/internal/desktop/win32/winapi"
)

const iidAccessible com.GUID = "618736e0-3c3d-11cf-810c-00aa00389b71" // IID_IAccessible

const (
	slotChildCount    = 8  // IAccessible::get_accChildCount
	slotName          = 10 // IAccessible::get_accName
	slotValue         = 11 // IAccessible::get_accValue
	slotRole          = 13 // IAccessible::get_accRole
	slotState         = 14 // IAccessible::get_accState
	slotDefaultAction = 20 // IAccessible::get_accDefaultAction
	slotSelect        = 21 // IAccessible::accSelect
	slotLocation      = 22 // IAccessible::accLocation
	slotDoDefault     = 25 // IAccessible::accDoDefaultAction
	slotSetValue      = 27 // IAccessible::put_accValue

	takeSelection = 2 // SELFLAG_TAKESELECTION
)

const (
	stateReadOnly   = 0x00000040 // STATE_SYSTEM_READONLY
	stateInvisible  = 0x00008000 // STATE_SYSTEM_INVISIBLE
	stateOffscreen  = 0x00010000 // STATE_SYSTEM_OFFSCREEN
	stateSelectable = 0x00200000 // STATE_SYSTEM_SELECTABLE
)

var states = map[int]desktop.State{
	0x00000001: desktop.Disabled,  // STATE_SYSTEM_UNAVAILABLE
	0x00000002: desktop.Selected,  // STATE_SYSTEM_SELECTED
	0x00000004: desktop.Focused,   // STATE_SYSTEM_FOCUSED
	0x00000008: desktop.Checked,   // STATE_SYSTEM_PRESSED
	0x00000010: desktop.Checked,   // STATE_SYSTEM_CHECKED
	0x00000020: desktop.Mixed,     // STATE_SYSTEM_MIXED
	0x00000200: desktop.Expanded,  // STATE_SYSTEM_EXPANDED
	0x00000400: desktop.Collapsed, // STATE_SYSTEM_COLLAPSED
	0x00010000: desktop.Offscreen, // STATE_SYSTEM_OFFSCREEN
	0x00100000: desktop.Focusable, // STATE_SYSTEM_FOCUSABLE
	0x20000000: desktop.Password,  // STATE_SYSTEM_PROTECTED
}

const roleWindow = 0x09 // ROLE_SYSTEM_WINDOW

var roles = map[any]desktop.Role{
	0x02: desktop.MenuBar,     // ROLE_SYSTEM_MENUBAR
	0x03: desktop.Scrollbar,   // ROLE_SYSTEM_SCROLLBAR
	0x08: desktop.Alert,       // ROLE_SYSTEM_ALERT
	0x0B: desktop.Menu,        // ROLE_SYSTEM_MENUPOPUP
	0x0C: desktop.MenuItem,    // ROLE_SYSTEM_MENUITEM
	0x0F: desktop.Document,    // ROLE_SYSTEM_DOCUMENT
	0x12: desktop.Dialog,      // ROLE_SYSTEM_DIALOG
	0x15: desktop.Separator,   // ROLE_SYSTEM_SEPARATOR
	0x16: desktop.Toolbar,     // ROLE_SYSTEM_TOOLBAR
	0x17: desktop.Status,      // ROLE_SYSTEM_STATUSBAR
	0x18: desktop.Table,       // ROLE_SYSTEM_TABLE
	0x19: desktop.Column,      // ROLE_SYSTEM_COLUMNHEADER
	0x1C: desktop.Row,         // ROLE_SYSTEM_ROW
	0x1D: desktop.Cell,        // ROLE_SYSTEM_CELL
	0x1E: desktop.Link,        // ROLE_SYSTEM_LINK
	0x21: desktop.List,        // ROLE_SYSTEM_LIST
	0x22: desktop.ListItem,    // ROLE_SYSTEM_LISTITEM
	0x23: desktop.Tree,        // ROLE_SYSTEM_OUTLINE
	0x24: desktop.TreeItem,    // ROLE_SYSTEM_OUTLINEITEM
	0x25: desktop.Tab,         // ROLE_SYSTEM_PAGETAB
	0x28: desktop.Image,       // ROLE_SYSTEM_GRAPHIC
	0x29: desktop.Text,        // ROLE_SYSTEM_STATICTEXT
	0x2A: desktop.Textbox,     // ROLE_SYSTEM_TEXT
	0x2B: desktop.Button,      // ROLE_SYSTEM_PUSHBUTTON
	0x2C: desktop.Checkbox,    // ROLE_SYSTEM_CHECKBUTTON
	0x2D: desktop.Radio,       // ROLE_SYSTEM_RADIOBUTTON
	0x2E: desktop.Combobox,    // ROLE_SYSTEM_COMBOBOX
	0x30: desktop.ProgressBar, // ROLE_SYSTEM_PROGRESSBAR
	0x33: desktop.Slider,      // ROLE_SYSTEM_SLIDER
	0x34: desktop.SpinButton,  // ROLE_SYSTEM_SPINBUTTON
	0x38: desktop.Button,      // ROLE_SYSTEM_BUTTONDROPDOWN
	0x39: desktop.Button,      // ROLE_SYSTEM_BUTTONMENU
	0x3C: desktop.TabList,     // ROLE_SYSTEM_PAGETABLIST
	0x3E: desktop.Button,      // ROLE_SYSTEM_SPLITBUTTON
}

// An object is an IAccessible, or one of its children that has none of its own.
// It owns one reference.
type object struct {
	*com.Object
	child int
}

func client(h winapi.HWND) (object, error) {
	o, err := com.FromFunc(winapi.AccessibleObjectFromWindow, uintptr(h), winapi.Signed(winapi.ObjIDClient), uintptr(unsafe.Pointer(iidAccessible.Ptr())))
	return object{Object: o}, err
}

func (o object) text(slot int) string {
	s, _ := o.Text(slot, uintptr(unsafe.Pointer(com.IntVariant(o.child))))
	return s
}

func (o object) number(slot int) int {
	v, _ := o.Value(slot, uintptr(unsafe.Pointer(com.IntVariant(o.child))))
	n, _ := v.(int)
	return n
}

func (o object) location() image.Rectangle {
	var at, size winapi.Point
	if o.Call(slotLocation, uintptr(unsafe.Pointer(&at.X)), uintptr(unsafe.Pointer(&at.Y)),
		uintptr(unsafe.Pointer(&size.X)), uintptr(unsafe.Pointer(&size.Y)), uintptr(unsafe.Pointer(com.IntVariant(o.child)))) != nil {
		return image.Rectangle{}
	}
	return image.Rectangle{Max: size.Image()}.Add(at.Image())
}

func (o object) childCount() int {
	if o.child != 0 {
		return 0
	}
	n, _ := o.Int(slotChildCount)
	return max(n, 0)
}

// children returns up to n children from a position on. One that cannot be had
// is the zero object, so that positions stay true.
func (o object) children(from, n int) []object {
	if n == 0 {
		return nil
	}
	variants := make([]com.Variant, n)
	var got int32
	if com.Func(winapi.AccessibleChildren, o.Arg(), uintptr(from), uintptr(n), uintptr(unsafe.Pointer(&variants[0])), uintptr(unsafe.Pointer(&got))) != nil {
		return nil
	}
	list := make([]object, max(0, min(int(got), n)))
	for i := range list {
		if dispatch := variants[i].Dispatch(); dispatch != nil {
			list[i].Object, _ = dispatch.Query(iidAccessible)
		} else if id, ok := variants[i].Value().(int); ok && id != 0 {
			list[i] = object{o.Retain(), id}
		}
		variants[i].Clear()
	}
	return list
}

// element returns nil for a hidden object, and for the frame of a child window,
// which is read as a window of its own.
func (o object) element(scope winapi.Scope, ref desktop.Ref, limit int) *desktop.Element {
	role, state := o.number(slotRole), o.number(slotState)
	if role == roleWindow || state&(stateInvisible|stateOffscreen) == stateInvisible {
		return nil
	}
	e := &desktop.Element{Ref: ref, Role: desktop.Group, Name: o.text(slotName), Bounds: scope.Local(o.location()), Caret: -1, End: -1}
	if known, ok := roles[role]; ok {
		e.Role = known
	}
	for bit, s := range states {
		if state&bit != 0 {
			e.State |= s
		}
	}
	if e.Role == desktop.Textbox && state&stateReadOnly == 0 {
		e.State |= desktop.Editable
		e.Actions |= desktop.SetValue
	}
	if state&stateSelectable != 0 {
		e.Actions |= desktop.Select
	}
	// A tree item's value is its depth, and a link's its address.
	if e.State.Has(desktop.Password) || e.Role == desktop.TreeItem || e.Role == desktop.Link {
		return e
	}
	if value := o.text(slotValue); e.Role == desktop.Document && shape.IsURL(value) {
		e.URL = value
	} else {
		shape.SetValue(e, value, limit)
	}
	return e
}
