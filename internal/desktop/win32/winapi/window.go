//go:build windows

package winapi

import (
	"image"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// An HWND is a window's handle. Its methods ask the window manager and not the
// window's app, so they never wait, and give zero values once the window is gone.
type HWND uintptr

// Foreground returns the window that has the person's keyboard focus.
func Foreground() HWND { return HWND(windows.GetForegroundWindow()) }

// TopLevel lists the top-level windows from front to back, hidden ones included.
func TopLevel() []HWND {
	var list []HWND
	// Unlike that of x/sys, this call keeps list off the stack, which a callback may move.
	EnumWindows.Call(collect(), uintptr(unsafe.Pointer(&list)))
	return list
}

// A callback is never freed, so there is one for all enumerations.
var (
	collectOnce     sync.Once
	collectCallback uintptr
)

func collect() uintptr {
	collectOnce.Do(func() {
		collectCallback = windows.NewCallback(func(h HWND, list *[]HWND) uintptr {
			*list = append(*list, h)
			return 1
		})
	})
	return collectCallback
}

// Exists reports whether h is a window.
func (h HWND) Exists() bool { return windows.IsWindow(windows.HWND(h)) }

// Visible reports whether h and all its parents are shown.
func (h HWND) Visible() bool { return windows.IsWindowVisible(windows.HWND(h)) }

// Minimized reports whether h is minimized.
func (h HWND) Minimized() bool { return IsIconic.Bool(uintptr(h)) }

// Style returns the window's style bits.
func (h HWND) Style() uint32 { return uint32(GetWindowLongPtr.Call(uintptr(h), Signed(GWLStyle))) }

// ExStyle returns the window's extended style bits.
func (h HWND) ExStyle() uint32 { return uint32(GetWindowLongPtr.Call(uintptr(h), Signed(GWLExStyle))) }

// Enabled reports whether h and all its parents take input.
func (h HWND) Enabled() bool {
	style := h.Style()
	return style&WSDisabled == 0 && (style&WSChild == 0 || h.Parent().Enabled())
}

// Parent returns the window that contains h.
func (h HWND) Parent() HWND { return HWND(GetAncestor.Call(uintptr(h), GAParent)) }

// Root returns the top-level window that contains h, or h itself.
func (h HWND) Root() HWND { return HWND(GetAncestor.Call(uintptr(h), GARoot)) }

// Related returns the window with a relation to h, such as [GWOwner].
func (h HWND) Related(relation uintptr) HWND { return HWND(GetWindow.Call(uintptr(h), relation)) }

// Children lists the visible direct children in tab order.
func (h HWND) Children() []HWND {
	return slices.DeleteFunc(h.Related(GWChild).walk(GWHWndNext), func(c HWND) bool { return c.Style()&WSVisible == 0 })
}

// Above lists the windows in front of h, the nearest first. Unlike [TopLevel] it
// meets the shell's panels too.
func (h HWND) Above() []HWND { return h.Related(GWHWndPrev).walk(GWHWndPrev) }

func (h HWND) walk(relation uintptr) (list []HWND) {
	// The bound ends a walk that reordering has sent in a circle.
	const most = 10000
	for ; h != 0 && len(list) < most; h = h.Related(relation) {
		list = append(list, h)
	}
	return list
}

// Thread returns the id of the thread that serves h.
func (h HWND) Thread() uint32 {
	thread, _ := windows.GetWindowThreadProcessId(windows.HWND(h), nil)
	return thread
}

// PID returns the id of the process that made h.
func (h HWND) PID() int {
	var pid uint32
	_, _ = windows.GetWindowThreadProcessId(windows.HWND(h), &pid)
	return int(pid)
}

// Class returns the name of the window's class.
func (h HWND) Class() string {
	var name [257]uint16
	n, _ := windows.GetClassName(windows.HWND(h), &name[0], int32(len(name)))
	return windows.UTF16ToString(name[:n])
}

// BaseClass returns the name of the system's class that h's is derived from, if any.
func (h HWND) BaseClass() string {
	var name [257]uint16
	RealGetWindowClass.Call(uintptr(h), uintptr(unsafe.Pointer(&name)), uintptr(len(name)))
	return windows.UTF16ToString(name[:])
}

// Title returns the text that the window manager keeps for h.
func (h HWND) Title() string {
	var text [1024]uint16
	InternalGetWindowText.Call(uintptr(h), uintptr(unsafe.Pointer(&text)), uintptr(len(text)))
	return windows.UTF16ToString(text[:])
}

// Rect returns the window's place on the screen, with its invisible borders.
func (h HWND) Rect() image.Rectangle {
	var r Rect
	GetWindowRect.Call(uintptr(h), uintptr(unsafe.Pointer(&r)))
	return r.Image()
}

// Frame returns the place on the screen of what is seen of a top-level window.
func (h HWND) Frame() image.Rectangle {
	var r Rect
	failure := DwmGetWindowAttribute.Int(uintptr(h), windows.DWMWA_EXTENDED_FRAME_BOUNDS, uintptr(unsafe.Pointer(&r)), unsafe.Sizeof(r))
	if failure != 0 || r.Image().Empty() {
		return h.Rect()
	}
	return r.Image()
}

// Client returns the place on the screen of the window's client area.
func (h HWND) Client() image.Rectangle {
	var r Rect
	GetClientRect.Call(uintptr(h), uintptr(unsafe.Pointer(&r)))
	ClientToScreen.Call(uintptr(h), uintptr(unsafe.Pointer(&r.Min)))
	ClientToScreen.Call(uintptr(h), uintptr(unsafe.Pointer(&r.Max)))
	return r.Image().Canon() // A right-to-left window counts from the other side.
}

// Cloaked reports whether the compositor hides h although it counts as visible.
func (h HWND) Cloaked() bool {
	var reason uint32
	return DwmGetWindowAttribute.Int(uintptr(h), windows.DWMWA_CLOAKED, uintptr(unsafe.Pointer(&reason)), unsafe.Sizeof(reason)) == 0 && reason != 0
}

// Focus returns the focused window of h's thread, which may lie outside h.
func (h HWND) Focus() HWND {
	info := windows.GUIThreadInfo{Size: uint32(unsafe.Sizeof(windows.GUIThreadInfo{}))}
	thread := h.Thread()
	if thread == 0 || windows.GetGUIThreadInfo(thread, &info) != nil {
		return 0
	}
	return HWND(info.Focus)
}

// Post queues a message for h.
func (h HWND) Post(message uint32, wParam, lParam uintptr) error {
	if h == 0 {
		return windows.ERROR_INVALID_WINDOW_HANDLE // Windows would post to this thread.
	}
	return PostMessage.Do(uintptr(h), uintptr(message), wParam, lParam)
}

// InScale runs f with the window functions measuring as h's app does, which for
// an app that Windows stretches is not in pixels.
func (h HWND) InScale(f func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if old := SetThreadDpiAwarenessContext.Call(GetWindowDpiAwarenessContext.Call(uintptr(h))); old != 0 {
		defer SetThreadDpiAwarenessContext.Call(old)
	}
	f()
}

// UsePixels makes every window function of this process measure in true pixels.
// It comes before the process makes a window; a second call has no effect.
func UsePixels() {
	const perMonitorV2 = -4
	SetProcessDpiAwarenessContext.Call(Signed(perMonitorV2))
}

// Metric returns a system metric such as [SMCXScreen].
func Metric(index uintptr) int { return GetSystemMetrics.Int(index) }

// Wide returns s in UTF-16 with a NUL at the end. A NUL inside s ends it early.
func Wide(s string) *uint16 {
	units := append(Units(s), 0)
	return &units[0]
}

// RegisterClass registers a window class of this process.
func RegisterClass(class WndClassEx, name string) error {
	class.Size, class.ClassName = uint32(unsafe.Sizeof(class)), Wide(name)
	atom, err := RegisterClassEx.Try(uintptr(unsafe.Pointer(&class)))
	if uint16(atom) == 0 && err != windows.ERROR_CLASS_ALREADY_EXISTS { //nolint:errorlint // Try returns a bare errno.
		return err
	}
	return nil
}

// A NewWindow describes a window to make.
type NewWindow struct {
	Class, Text    string
	Style, ExStyle uint32
	Place          image.Rectangle
	Parent         HWND
	Menu           uintptr // for a child, its control id
}

// Create makes the window, which the calling thread must then serve.
func (w NewWindow) Create() (HWND, error) {
	h, err := CreateWindowEx.Try(uintptr(w.ExStyle), uintptr(unsafe.Pointer(Wide(w.Class))), uintptr(unsafe.Pointer(Wide(w.Text))),
		uintptr(w.Style), uintptr(w.Place.Min.X), uintptr(w.Place.Min.Y), uintptr(w.Place.Dx()), uintptr(w.Place.Dy()),
		uintptr(w.Parent), w.Menu, 0, 0)
	if h == 0 {
		return 0, err
	}
	return HWND(h), nil
}
