//go:build windows

package uia

import (
	"fmt"
	"image"
	"strconv"
	"strings"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/com"
	"deskhand/internal/desktop/win32/shape"
	"deskhand/internal/desktop/win32/winapi"
)

// Prefix starts every ref of this package.
const Prefix = "uia:"

// placeMark is in the ref of an element that has no id, or shares it with another.
const placeMark = "/"

// cached lists the properties of a request. That of a pattern is absent from an
// element without the pattern, which saves asking for the pattern itself.
var cached = []int{
	propRuntimeID, propBounds, propType, propName, propFocused, propFocusable, propEnabled, propAutomationID,
	propClass, propHelp, propPassword, propWindow, propOffscreen, propCanInvoke, propCanReveal, propHasText,
	propReadOnly, propValue, propNumber, propNumberFixed, propRow, propExpansion, propSelected, propToggle,
	propDefaultAction, propHeading,
}

// A node holds the cached properties of one element.
type node map[int]any

func load(element *com.Object) node {
	const ignoreDefault = 1
	n := make(node, len(cached))
	for _, id := range cached {
		if id == propValue && n.is(propPassword) {
			continue
		}
		if value, _ := element.Value(slotCachedProperty, uintptr(id), ignoreDefault); value != nil {
			n[id] = value
		}
	}
	return n
}

func (n node) has(id int) bool { return n[id] != nil }
func (n node) is(id int) bool  { return n[id] == true }

func (n node) text(id int) string {
	s, _ := n[id].(string)
	return s
}

func (n node) window() winapi.HWND {
	h, _ := n[propWindow].(int)
	return winapi.HWND(uint32(h))
}

func (n node) writable() bool { return n[propReadOnly] == false }

func (n node) expandable() bool { return n.has(propExpansion) && n[propExpansion] != leafNode }

// ref is empty for an element without a runtime id.
func (n node) ref() desktop.Ref {
	id, _ := n[propRuntimeID].([]int32)
	if len(id) == 0 {
		return ""
	}
	return desktop.Ref(Prefix + strings.Trim(fmt.Sprint(id), "[]"))
}

var roles = map[any]desktop.Role{
	typeButton: desktop.Button, typeSplitButton: desktop.Button, typeCheckBox: desktop.Checkbox,
	typeComboBox: desktop.Combobox, typeEdit: desktop.Textbox, typeHyperlink: desktop.Link, typeImage: desktop.Image,
	typeListItem: desktop.ListItem, typeList: desktop.List, typeMenu: desktop.Menu, typeMenuBar: desktop.MenuBar,
	typeMenuItem: desktop.MenuItem, typeProgressBar: desktop.ProgressBar, typeRadioButton: desktop.Radio,
	typeScrollBar: desktop.Scrollbar, typeSlider: desktop.Slider, typeSpinner: desktop.SpinButton,
	typeStatusBar: desktop.Status, typeTab: desktop.TabList, typeTabItem: desktop.Tab, typeText: desktop.Text,
	typeToolBar: desktop.Toolbar, typeAppBar: desktop.Toolbar, typeTree: desktop.Tree, typeTreeItem: desktop.TreeItem,
	typeDataGrid: desktop.Table, typeTable: desktop.Table, typeDataItem: desktop.Row, typeDocument: desktop.Document,
	typeWindow: desktop.Frame, typeHeaderItem: desktop.Column, typeSeparator: desktop.Separator,
}

func (n node) role() desktop.Role {
	kind, _ := n[propType].(int)
	role, known := roles[kind]
	switch {
	case n.text(propClass) == "TermControl", role == desktop.Document && n.text(propAutomationID) == "Text Area":
		return desktop.Terminal // Windows Terminal, and the console host.
	case n.is(propPassword), role == desktop.Document && n.writable() && !n.isPage():
		return desktop.Textbox
	case n.has(propRow) && !n.has(propExpansion) && (role == desktop.Row || !known):
		return desktop.Cell
	case role == desktop.Text && n.has(propHeading) && n[propHeading] != headingNone:
		return desktop.Heading
	case known:
		return role
	default:
		return desktop.Group
	}
}

// isPage reports whether n is a browser's document, whose value is its address.
// An editor whose text happens to be an address is a window of its own.
func (n node) isPage() bool {
	return n[propType] == typeDocument && shape.IsURL(n.text(propValue)) && (!n.writable() || n.window() == 0)
}

func (n node) state(role desktop.Role) desktop.State {
	var state desktop.State
	set := func(s desktop.State, on bool) {
		if on {
			state |= s
		}
	}
	set(desktop.Disabled, n[propEnabled] == false)
	set(desktop.Focused, n.is(propFocused))
	set(desktop.Focusable, n.is(propFocusable))
	set(desktop.Offscreen, n.is(propOffscreen))
	set(desktop.Password, n.is(propPassword))
	set(desktop.Checked, n[propToggle] == toggleOn || role == desktop.Radio && n.is(propSelected))
	set(desktop.Mixed, n[propToggle] == toggleMixed)
	set(desktop.Selected, role != desktop.Radio && n.is(propSelected))
	set(desktop.Collapsed, n[propExpansion] == collapsed)
	set(desktop.Expanded, n.expandable() && n[propExpansion] != collapsed)
	set(desktop.Editable, role == desktop.Textbox && !n.is(propReadOnly) || role == desktop.SpinButton && n.writable())
	set(desktop.Multiline, role == desktop.Textbox && (n[propType] == typeDocument || strings.ContainsAny(n.text(propValue), "\r\n")))
	return state
}

func (n node) element(scope winapi.Scope, limit int) *desktop.Element {
	role := n.role()
	e := &desktop.Element{Ref: n.ref(), Role: role, Name: n.text(propName), State: n.state(role), Caret: -1, End: -1}
	if e.State.Has(desktop.Offscreen) && scope.Window.Minimized() {
		e.State &^= desktop.Offscreen // Everything then counts as off screen.
	}
	if r, _ := n[propBounds].([]float64); len(r) == 4 {
		e.Bounds = scope.Local(image.Rect(int(r[0]), int(r[1]), int(r[0]+r[2]), int(r[1]+r[3])))
	}
	number, isNumber := n[propNumber].(float64)
	switch value := n.text(propValue); {
	case n.isPage():
		e.URL = value
	case role == desktop.Link, n.is(propPassword):
	case isNumber && (value == "" || role == desktop.Slider):
		e.Value = strconv.FormatFloat(number, 'f', -1, 64)
	case value != e.Name || role == desktop.Textbox || role == desktop.Combobox:
		shape.SetValue(e, value, limit)
	}
	if role == desktop.Textbox || role == desktop.Combobox {
		e.Hint = strings.TrimSpace(n.text(propHelp) + " " + n.text(propAutomationID))
	}
	return e
}
