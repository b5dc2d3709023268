package selftest

import (
	"image"
	"runtime"
	"unsafe"

	"golang.org/x/sys/windows"

	"deskhand/internal/desktop/win32/winapi"
)

// The ids of the window's controls.
const (
	labelID = iota + 1
	fieldID
	buttonID
)

// showWindow shows a test window of classic controls, and serves it for good.
func showWindow(l look, r *reporter) error {
	runtime.LockOSThread()
	winapi.UsePixels()
	const class = "DeskhandSelftest"
	var field winapi.HWND
	procedure := windows.NewCallback(func(h uintptr, message uint32, wParam, lParam uintptr) uintptr {
		switch {
		case message == winapi.WMSetFocus:
			winapi.SetFocus.Call(uintptr(field))
		case message == winapi.WMCommand && wParam == buttonID:
			r.update(func(s *state) { s.Presses++ })
		case message == winapi.WMCommand && wParam == winapi.Words(fieldID, winapi.ENChange):
			// Windows raises this event for an edit control, and Wine does not.
			winapi.NotifyWinEvent.Call(winapi.EventObjectValueChange, lParam, winapi.Signed(winapi.ObjIDClient), 0)
			var text [256]uint16
			winapi.GetWindowText.Call(lParam, uintptr(unsafe.Pointer(&text)), uintptr(len(text)))
			r.update(func(s *state) { s.Text = windows.UTF16ToString(text[:]) })
		}
		return winapi.DefWindowProc.Call(h, uintptr(message), wParam, lParam)
	})
	brush := winapi.CreateSolidBrush.Call(uintptr(l.Mark.R) | uintptr(l.Mark.G)<<8 | uintptr(l.Mark.B)<<16)
	if err := winapi.RegisterClass(winapi.WndClassEx{Proc: procedure, Background: brush}, class); err != nil {
		return err
	}
	window, err := winapi.NewWindow{
		Class: class, Text: l.Title, Style: winapi.WSCaption | winapi.WSVisible,
		Place: image.Rect(0, 0, windowSide, windowSide).Add(image.Pt(80, 80)),
	}.Create()
	if err != nil {
		return err
	}
	size := window.Client().Size()
	for _, c := range []winapi.NewWindow{
		{Menu: labelID, Class: "Static", Text: fieldName, Place: image.Rect(0, size.Y/3-20, 60, size.Y/3)},
		{Menu: fieldID, Class: "Edit", Style: winapi.ESAutoHScroll, Place: image.Rect(0, size.Y/3, size.X, 2*size.Y/3)},
		{Menu: buttonID, Class: "Button", Text: buttonName, Place: image.Rect(0, 2*size.Y/3, size.X, size.Y)},
	} {
		c.Parent, c.Style = window, c.Style|winapi.WSChild|winapi.WSVisible
		control, err := c.Create()
		if err != nil {
			return err
		}
		if c.Menu == fieldID {
			field = control
		}
	}
	r.update(func(*state) {})
	for m := new(winapi.Msg); winapi.GetMessage.Int(uintptr(unsafe.Pointer(m)), 0, 0, 0) > 0; {
		winapi.TranslateMessage.Call(uintptr(unsafe.Pointer(m)))
		winapi.DispatchMessage.Call(uintptr(unsafe.Pointer(m)))
	}
	return nil
}
