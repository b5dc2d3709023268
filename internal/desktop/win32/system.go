//go:build windows

package win32

import (
	"context"
	"fmt"
	"image"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/winapi"
)

// system holds the abilities that need no state.
type system struct{}

const (
	currentSession = 0xFFFFFFFF // WTS_CURRENT_SESSION
	sessionInfoEx  = 25         // WTSSessionInfoEx
	sessionLocked  = 0          // WTS_SESSIONSTATE_LOCK
)

// checkInteractive refuses the session of services and SSH logins, whose window
// list would be empty.
func checkInteractive() error {
	var session uint32
	if windows.ProcessIdToSessionId(windows.GetCurrentProcessId(), &session) == nil && session == 0 {
		return desktop.NoDesktop.Errorf("deskhand runs in Windows' session for services and SSH logins, which has no desktop. Start it from the person's own desktop")
	}
	return nil
}

// Locked is also true during a UAC prompt, and while the session is disconnected.
func (system) Locked(context.Context) (bool, error) {
	// Those screens are desktops of their own, which then get the input.
	input := winapi.OpenInputDesktop.Call(0, 0, winapi.DesktopReadObjects)
	if input == 0 {
		return true, nil
	}
	defer winapi.CloseDesktop.Call(input)
	if desktopName(input) != desktopName(winapi.GetThreadDesktop.Call(uintptr(windows.GetCurrentThreadId()))) {
		return true, nil
	}
	// The picture in front of the password box is not: only the session knows of it.
	var info *winapi.SessionInfo
	var size uint32
	if !winapi.WTSQuerySessionInformation.Bool(0, currentSession, sessionInfoEx, uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&size))) {
		return false, nil
	}
	defer winapi.WTSFreeMemory.Call(uintptr(unsafe.Pointer(info)))
	return uintptr(size) >= unsafe.Sizeof(*info) && info.Level == 1 && (info.Flags == sessionLocked || info.State != windows.WTSActive), nil
}

func desktopName(desk uintptr) string {
	var name [128]uint16
	winapi.GetUserObjectInformation.Call(desk, winapi.UOIName, uintptr(unsafe.Pointer(&name)), unsafe.Sizeof(name), 0)
	return windows.UTF16ToString(name[:])
}

func (system) Idle(context.Context) (time.Duration, error) {
	last := struct{ size, tick uint32 }{size: 8}
	if err := winapi.GetLastInputInfo.Do(uintptr(unsafe.Pointer(&last))); err != nil {
		return 0, fmt.Errorf("asking for the last input: %w", err)
	}
	// The ticks wrap after 49 days, and their difference with them.
	return time.Duration(max(0, int32(uint32(winapi.GetTickCount.Int())-last.tick))) * time.Millisecond, nil
}

// ScreenSize gives a scale of 1 at any zoom, since the back end's unit is the pixel.
func (system) ScreenSize(context.Context) (image.Point, float64, error) {
	return image.Pt(winapi.Metric(winapi.SMCXScreen), winapi.Metric(winapi.SMCYScreen)), 1, nil
}

func (system) PointerPosition(context.Context) (image.Point, error) { return pointerPosition() }

func pointerPosition() (image.Point, error) {
	var p winapi.Point
	if err := winapi.GetCursorPos.Do(uintptr(unsafe.Pointer(&p))); err != nil {
		return image.Point{}, desktop.NoDesktop.Errorf("Windows hides the pointer's place (%w). Ask the person to unlock the screen", err)
	}
	return p.Image(), nil
}

// allScreens returns the rectangle around every monitor.
func allScreens() image.Rectangle {
	size := image.Pt(winapi.Metric(winapi.SMCXVirtualScreen), winapi.Metric(winapi.SMCYVirtualScreen))
	return image.Rectangle{Max: size}.Add(image.Pt(winapi.Metric(winapi.SMXVirtualScreen), winapi.Metric(winapi.SMYVirtualScreen)))
}

func (system) Stamp(_ context.Context, s desktop.Selection) (desktop.Stamp, error) {
	if s != desktop.ClipboardSelection || winapi.CountClipboardFormats.Int() == 0 {
		return desktop.Stamp{}, nil
	}
	return desktop.Stamp{
		Serial: uint64(uint32(winapi.GetClipboardSequenceNumber.Int())) + 1,
		PID:    winapi.HWND(winapi.GetClipboardOwner.Call()).PID(),
	}, nil
}
