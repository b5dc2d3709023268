//go:build windows

package win32

import (
	"context"
	"image"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/winapi"
)

// Window classes with a meaning of their own.
const (
	dialogClass = "#32770"
	menuClass   = "#32768"
	// A packaged app draws into a core window inside a frame of another process.
	frameClass = "ApplicationFrameWindow"
	coreClass  = "Windows.UI.Core.CoreWindow"
	// A ghost stands in for a frozen window. It shows that window's title and
	// pixels under the name of another program, which no exclusion would match.
	ghostClass = "Ghost"
)

// promptClasses ask for a credential or a permission. They may run inside the app
// that wants it, and are listed under promptProgram whoever shows them.
var promptClasses = []string{"Credential Dialog Xaml Host", "Shell_SystemDialog"}

const promptProgram = "CredentialUIBroker.exe"

// shellClasses are the taskbars, the desktop, and the task and start views.
var shellClasses = []string{
	"Shell_TrayWnd", "Shell_SecondaryTrayWnd", "Progman", "WorkerW", "NotifyIconOverflowWindow",
	"TopLevelWindowForOverflowXamlIsland", "XamlExplorerHostIslandWindow", "MultitaskingViewFrame", coreClass,
}

// popupClasses are menus, lists and tips whatever their style.
var popupClasses = []string{menuClass, "ComboLBox", "tooltips_class32", "SysShadow", "Xaml_WindowedPopupClass"}

func (b *backend) Windows(context.Context) ([]desktop.Window, error) {
	all, foreground := winapi.TopLevel(), winapi.Foreground()
	programs := map[int]string{}
	var list []desktop.Window
	for _, h := range all {
		if !listed(h) {
			continue
		}
		w := desktop.Window{
			ID: desktop.WindowID(uint32(h)), PID: appOf(h, all), Title: h.Title(), Bounds: bounds(h), Placed: true,
			Minimized: h.Minimized(), OtherSpace: h.Cloaked(), Active: holds(h, foreground),
		}
		if w.PID == 0 {
			continue // No exclusion could match it.
		}
		if _, known := programs[w.PID]; !known {
			programs[w.PID] = programName(w.PID)
		}
		class := h.Class()
		if w.AppID = programs[w.PID]; slices.Contains(promptClasses, class) {
			w.AppID = promptProgram
		}
		w.App = strings.TrimSuffix(w.AppID, filepath.Ext(w.AppID))
		if owner := h.Related(winapi.GWOwner); owner != 0 && listed(owner) {
			w.Kind, w.Owner, w.Modal = desktop.DialogWindow, desktop.WindowID(uint32(owner)), !owner.Enabled()
		}
		if slices.Contains(shellClasses, class) {
			w.Kind = desktop.ShellWindow
		} else if class == dialogClass {
			w.Kind = desktop.DialogWindow
		}
		list = append(list, w)
	}
	return list, nil
}

// listed reports whether h is a window as the person counts them.
func listed(h winapi.HWND) bool {
	if !h.Visible() || h.Rect().Dx() <= 1 || h.Rect().Dy() <= 1 {
		return false
	}
	class := h.Class()
	if h.Cloaked() {
		// Cloaking hides the windows of other virtual desktops, and also spare
		// frames and the shell's closed panels.
		if class == coreClass || class == frameClass && coreWindow(h) == 0 || h.Title() == "" {
			return false
		}
	}
	return slices.Contains(shellClasses, class) || class != spriteClass && class != ghostClass && !isPopup(h)
}

// isPopup reports whether h is a menu, a list or a tip.
func isPopup(h winapi.HWND) bool {
	style, extended, class := h.Style(), h.ExStyle(), h.Class()
	if slices.Contains(popupClasses, class) {
		return true
	}
	framed := style&winapi.WSCaption == winapi.WSCaption || style&(winapi.WSSysMenu|winapi.WSThickFrame) != 0
	if framed || extended&winapi.WSExAppWindow != 0 || class == dialogClass || slices.Contains(promptClasses, class) {
		return false
	}
	return extended&(winapi.WSExToolWindow|winapi.WSExNoActivate) != 0 || h.Related(winapi.GWOwner) != 0 && h.Title() == ""
}

// holds reports whether other is the window h or one of its popups.
func holds(h, other winapi.HWND) bool {
	if other == 0 || other.Root() == h {
		return other != 0
	}
	if other = other.Root(); !isPopup(other) {
		return false
	}
	for owner := other.Related(winapi.GWOwner); owner != 0; owner = owner.Related(winapi.GWOwner) {
		if !isPopup(owner) {
			// Any program may name an owner, as a password manager does for its list of logins.
			return owner.Root() == h && drawsIn(h, other.PID())
		}
	}
	// A menu may have no owner. It is then that of its thread's focused window.
	return other.Thread() == h.Thread() && h.Focus().Root() == h
}

// drawsIn reports whether a process has a window at or below h, as an embedded
// browser or a packaged app has.
func drawsIn(h winapi.HWND, pid int) bool {
	return h.PID() == pid || slices.ContainsFunc(h.Children(), func(child winapi.HWND) bool { return drawsIn(child, pid) })
}

// popups lists h's open menus and lists from back to front.
func popups(h winapi.HWND) []winapi.HWND {
	var list []winapi.HWND
	for _, other := range winapi.TopLevel() {
		if other != h && other.Visible() && other.Class() != "SysShadow" && holds(h, other) && !other.Rect().Empty() && !other.Cloaked() {
			list = append(list, other)
		}
	}
	slices.Reverse(list)
	return list
}

// bounds gives a minimized window the size that it will come back with.
func bounds(h winapi.HWND) image.Rectangle {
	place := winapi.WindowPlacement{Size: uint32(unsafe.Sizeof(winapi.WindowPlacement{}))}
	if h.Minimized() && winapi.GetWindowPlacement.Bool(uintptr(h), uintptr(unsafe.Pointer(&place))) {
		return place.Normal.Image()
	}
	return h.Frame()
}

func coreWindow(frame winapi.HWND) winapi.HWND {
	for _, child := range frame.Children() {
		if child.Class() == coreClass {
			return child
		}
	}
	return 0
}

// appOf returns the pid of the app that a window shows, or zero for an empty frame.
func appOf(h winapi.HWND, all []winapi.HWND) int {
	if h.Class() != frameClass {
		return h.PID()
	}
	if core := coreWindow(h); core != 0 {
		return core.PID()
	}
	// While its frame is minimized, a core window stands alone. Its title is the
	// app's name, which the frame's ends in.
	for _, other := range all {
		if title := other.Title(); other.Class() == coreClass && title != "" && strings.HasSuffix(h.Title(), title) {
			return other.PID()
		}
	}
	return 0
}

// handle returns w's handle if it still names that window. Windows reuses
// handles, and gives the frame of a packaged app to the next one.
func handle(w desktop.Window) (winapi.HWND, error) {
	h := winapi.HWND(w.ID)
	if !h.Visible() || w.PID != 0 && h.PID() != w.PID && appOf(h, winapi.TopLevel()) != w.PID {
		return 0, desktop.ErrWindowClosed
	}
	return h, nil
}

func (b *backend) scope(h winapi.HWND) winapi.Scope {
	return winapi.Scope{Window: h, Popups: popups(h), Focus: b.focus.of(h), Origin: bounds(h).Min}
}
