//go:build windows

package controls

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/windows"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/shape"
	"deskhand/internal/desktop/win32/winapi"
)

// maxMenuDepth ends the walk of a menu that contains itself.
const maxMenuDepth = 8

// MenuBar reads a window's classic menu bar, or returns nil. With whole it
// reads the closed menus too, which UI Automation sees only once they are open.
func MenuBar(s *winapi.Sender, scope winapi.Scope, whole bool) *desktop.Element {
	bar, _ := newControl(s, scope, scope.Window).menuBar(whole)
	return bar
}

// A command is the message that choosing an item posts.
type command struct {
	message        uint32
	wParam, lParam uintptr
}

// menuBar also returns each item's command.
func (c control) menuBar(whole bool) (*desktop.Element, map[desktop.Ref]command) {
	menu := winapi.GetMenu.Call(uintptr(c.HWND))
	if menu == 0 || winapi.GetMenuItemCount.Int(menu) <= 0 {
		return nil, nil
	}
	ref, _ := Ref(c.HWND)
	bar := &desktop.Element{Ref: ref + "/menu", Role: desktop.MenuBar, Caret: -1, End: -1}
	r := menuReading{control: c, whole: whole, commands: map[desktop.Ref]command{}}
	info := winapi.MenuInfo{Size: uint32(unsafe.Sizeof(winapi.MenuInfo{})), Mask: winapi.MIMStyle}
	r.byPosition = winapi.GetMenuInfo.Bool(menu, uintptr(unsafe.Pointer(&info))) && info.Style&winapi.MNSNotifyByPos != 0
	if whole {
		c.send(winapi.WMInitMenu, menu, 0)
	}
	r.items(bar, menu, 0)
	return bar, r.commands
}

type menuReading struct {
	control
	whole      bool
	byPosition bool // the app goes by an item's place, not by its id
	commands   map[desktop.Ref]command
}

func (r menuReading) items(parent *desktop.Element, menu uintptr, depth int) {
	const byPosition = 1
	for i := range winapi.GetMenuItemCount.Int(menu) {
		text := make([]uint16, 512)
		info := winapi.MenuItemInfo{
			Size: uint32(unsafe.Sizeof(winapi.MenuItemInfo{})), Text: &text[0], Length: uint32(len(text)),
			Mask: winapi.MIIMState | winapi.MIIMID | winapi.MIIMSubmenu | winapi.MIIMString | winapi.MIIMFType,
		}
		if !winapi.GetMenuItemInfo.Bool(menu, uintptr(i), byPosition, uintptr(unsafe.Pointer(&info))) || info.Type&winapi.MFTSeparator != 0 {
			continue
		}
		e := &desktop.Element{
			Ref: desktop.Ref(fmt.Sprint(parent.Ref, "/", i)), Role: desktop.MenuItem,
			Name: shape.Label(windows.UTF16ToString(text)), State: parent.State & desktop.Disabled, Caret: -1, End: -1,
		}
		parent.Children = append(parent.Children, e)
		if info.State&winapi.MFSDisabled != 0 {
			e.State |= desktop.Disabled
		}
		if info.State&winapi.MFSChecked != 0 {
			e.State |= desktop.Checked
		}
		var place winapi.Rect
		if depth > 0 {
			e.State |= desktop.Offscreen
		} else if winapi.GetMenuItemRect.Bool(uintptr(r.HWND), menu, uintptr(i), uintptr(unsafe.Pointer(&place))) {
			e.Bounds = r.scope.Local(place.Image())
		}
		r.disable(e)
		switch {
		case info.Submenu == 0 && !e.State.Has(desktop.Disabled):
			e.Actions, r.commands[e.Ref] = desktop.Press, command{winapi.WMCommand, winapi.Words(int(info.ID), 0), 0}
			if r.byPosition {
				r.commands[e.Ref] = command{winapi.WMMenuCommand, uintptr(i), menu}
			}
		case info.Submenu != 0 && r.whole && depth < maxMenuDepth:
			// An app fills a menu and greys its items when told that it is about to open.
			r.send(winapi.WMInitMenuPopup, info.Submenu, uintptr(i))
			r.items(e, info.Submenu, depth+1)
		}
	}
}
