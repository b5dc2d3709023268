//go:build windows

package winapi

import (
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/windows"
)

// A Proc is a function of a system DLL, which is loaded at the first call.
type Proc struct {
	DLL, Name string
	addr      atomic.Uintptr
}

// Find loads the function.
func (p *Proc) Find() error {
	if p.addr.Load() != 0 {
		return nil
	}
	proc := windows.NewLazySystemDLL(p.DLL + ".dll").NewProc(p.Name)
	if err := proc.Find(); err != nil {
		return err
	}
	p.addr.Store(proc.Addr())
	return nil
}

// Try calls the function. The error is the thread's last error, which means
// something only if the result says so. A missing function gives zero.
//
//go:uintptrescapes
func (p *Proc) Try(args ...uintptr) (uintptr, error) {
	if err := p.Find(); err != nil {
		return 0, err
	}
	result, _, errno := syscall.SyscallN(p.addr.Load(), args...)
	return result, errno
}

// Call calls a function that returns a handle or nothing of interest.
//
//go:uintptrescapes
func (p *Proc) Call(args ...uintptr) uintptr {
	result, _ := p.Try(args...)
	return result
}

// Int calls a function that returns 32 bits; the rest of the register is noise.
//
//go:uintptrescapes
func (p *Proc) Int(args ...uintptr) int { return int(int32(p.Call(args...))) }

// Bool calls a function that returns a BOOL.
//
//go:uintptrescapes
func (p *Proc) Bool(args ...uintptr) bool { return p.Int(args...) != 0 }

// Do calls a function that returns a BOOL and sets the last error when it fails.
//
//go:uintptrescapes
func (p *Proc) Do(args ...uintptr) error {
	if result, err := p.Try(args...); int32(result) == 0 {
		return err
	}
	return nil
}

// The functions, under Microsoft's names.
var (
	AttachThreadInput                      = &Proc{DLL: "user32", Name: "AttachThreadInput"}
	BringWindowToTop                       = &Proc{DLL: "user32", Name: "BringWindowToTop"}
	ClientToScreen                         = &Proc{DLL: "user32", Name: "ClientToScreen"}
	CloseDesktop                           = &Proc{DLL: "user32", Name: "CloseDesktop"}
	CountClipboardFormats                  = &Proc{DLL: "user32", Name: "CountClipboardFormats"}
	CreateWindowEx                         = &Proc{DLL: "user32", Name: "CreateWindowExW"}
	DefWindowProc                          = &Proc{DLL: "user32", Name: "DefWindowProcW"}
	DestroyWindow                          = &Proc{DLL: "user32", Name: "DestroyWindow"}
	DispatchMessage                        = &Proc{DLL: "user32", Name: "DispatchMessageW"}
	EnumWindows                            = &Proc{DLL: "user32", Name: "EnumWindows"}
	GetAncestor                            = &Proc{DLL: "user32", Name: "GetAncestor"}
	GetAsyncKeyState                       = &Proc{DLL: "user32", Name: "GetAsyncKeyState"}
	GetClassLongPtr                        = &Proc{DLL: "user32", Name: "GetClassLongPtrW"}
	GetClientRect                          = &Proc{DLL: "user32", Name: "GetClientRect"}
	GetClipboardOwner                      = &Proc{DLL: "user32", Name: "GetClipboardOwner"}
	GetClipboardSequenceNumber             = &Proc{DLL: "user32", Name: "GetClipboardSequenceNumber"}
	GetMenuItemRect                        = &Proc{DLL: "user32", Name: "GetMenuItemRect"}
	GetCursorPos                           = &Proc{DLL: "user32", Name: "GetCursorPos"}
	GetDC                                  = &Proc{DLL: "user32", Name: "GetDC"}
	GetDpiForWindow                        = &Proc{DLL: "user32", Name: "GetDpiForWindow"}
	GetDlgCtrlID                           = &Proc{DLL: "user32", Name: "GetDlgCtrlID"}
	GetDoubleClickTime                     = &Proc{DLL: "user32", Name: "GetDoubleClickTime"}
	GetKeyboardState                       = &Proc{DLL: "user32", Name: "GetKeyboardState"}
	GetKeyState                            = &Proc{DLL: "user32", Name: "GetKeyState"}
	NotifyWinEvent                         = &Proc{DLL: "user32", Name: "NotifyWinEvent"}
	GetWindowText                          = &Proc{DLL: "user32", Name: "GetWindowTextW"}
	TranslateMessage                       = &Proc{DLL: "user32", Name: "TranslateMessage"}
	GetLastInputInfo                       = &Proc{DLL: "user32", Name: "GetLastInputInfo"}
	GetMenu                                = &Proc{DLL: "user32", Name: "GetMenu"}
	GetMenuInfo                            = &Proc{DLL: "user32", Name: "GetMenuInfo"}
	GetMenuItemCount                       = &Proc{DLL: "user32", Name: "GetMenuItemCount"}
	GetMenuItemInfo                        = &Proc{DLL: "user32", Name: "GetMenuItemInfoW"}
	GetMessage                             = &Proc{DLL: "user32", Name: "GetMessageW"}
	GetSystemMetrics                       = &Proc{DLL: "user32", Name: "GetSystemMetrics"}
	GetThreadDesktop                       = &Proc{DLL: "user32", Name: "GetThreadDesktop"}
	GetUpdateRect                          = &Proc{DLL: "user32", Name: "GetUpdateRect"}
	GetUserObjectInformation               = &Proc{DLL: "user32", Name: "GetUserObjectInformationW"}
	GetWindow                              = &Proc{DLL: "user32", Name: "GetWindow"}
	GetWindowDisplayAffinity               = &Proc{DLL: "user32", Name: "GetWindowDisplayAffinity"}
	GetWindowDpiAwarenessContext           = &Proc{DLL: "user32", Name: "GetWindowDpiAwarenessContext"}
	GetWindowLongPtr                       = &Proc{DLL: "user32", Name: "GetWindowLongPtrW"}
	GetWindowPlacement                     = &Proc{DLL: "user32", Name: "GetWindowPlacement"}
	GetWindowRect                          = &Proc{DLL: "user32", Name: "GetWindowRect"}
	GetWindowRgnBox                        = &Proc{DLL: "user32", Name: "GetWindowRgnBox"}
	InternalGetWindowText                  = &Proc{DLL: "user32", Name: "InternalGetWindowText"}
	IsIconic                               = &Proc{DLL: "user32", Name: "IsIconic"}
	MapVirtualKeyEx                        = &Proc{DLL: "user32", Name: "MapVirtualKeyExW"}
	OpenInputDesktop                       = &Proc{DLL: "user32", Name: "OpenInputDesktop"}
	PeekMessage                            = &Proc{DLL: "user32", Name: "PeekMessageW"}
	PhysicalToLogicalPointForPerMonitorDPI = &Proc{DLL: "user32", Name: "PhysicalToLogicalPointForPerMonitorDPI"}
	PostMessage                            = &Proc{DLL: "user32", Name: "PostMessageW"}
	PostThreadMessage                      = &Proc{DLL: "user32", Name: "PostThreadMessageW"}
	PrintWindow                            = &Proc{DLL: "user32", Name: "PrintWindow"}
	RealGetWindowClass                     = &Proc{DLL: "user32", Name: "RealGetWindowClassW"}
	RedrawWindow                           = &Proc{DLL: "user32", Name: "RedrawWindow"}
	RegisterClassEx                        = &Proc{DLL: "user32", Name: "RegisterClassExW"}
	RegisterHotKey                         = &Proc{DLL: "user32", Name: "RegisterHotKey"}
	ReleaseDC                              = &Proc{DLL: "user32", Name: "ReleaseDC"}
	ScreenToClient                         = &Proc{DLL: "user32", Name: "ScreenToClient"}
	SendInput                              = &Proc{DLL: "user32", Name: "SendInput"}
	SendMessageTimeout                     = &Proc{DLL: "user32", Name: "SendMessageTimeoutW"}
	SetCursorPos                           = &Proc{DLL: "user32", Name: "SetCursorPos"}
	SetFocus                               = &Proc{DLL: "user32", Name: "SetFocus"}
	SetForegroundWindow                    = &Proc{DLL: "user32", Name: "SetForegroundWindow"}
	SetKeyboardState                       = &Proc{DLL: "user32", Name: "SetKeyboardState"}
	SetProcessDpiAwarenessContext          = &Proc{DLL: "user32", Name: "SetProcessDpiAwarenessContext"}
	SetThreadDpiAwarenessContext           = &Proc{DLL: "user32", Name: "SetThreadDpiAwarenessContext"}
	SetWinEventHook                        = &Proc{DLL: "user32", Name: "SetWinEventHook"}
	SetWindowPos                           = &Proc{DLL: "user32", Name: "SetWindowPos"}
	ShowWindow                             = &Proc{DLL: "user32", Name: "ShowWindow"}
	UnhookWinEvent                         = &Proc{DLL: "user32", Name: "UnhookWinEvent"}
	UnregisterHotKey                       = &Proc{DLL: "user32", Name: "UnregisterHotKey"}
	UpdateLayeredWindow                    = &Proc{DLL: "user32", Name: "UpdateLayeredWindow"}
	VkKeyScanEx                            = &Proc{DLL: "user32", Name: "VkKeyScanExW"}
	WindowFromPoint                        = &Proc{DLL: "user32", Name: "WindowFromPoint"}

	BitBlt             = &Proc{DLL: "gdi32", Name: "BitBlt"}
	CreateCompatibleDC = &Proc{DLL: "gdi32", Name: "CreateCompatibleDC"}
	CreateDIBSection   = &Proc{DLL: "gdi32", Name: "CreateDIBSection"}
	CreateSolidBrush   = &Proc{DLL: "gdi32", Name: "CreateSolidBrush"}
	DeleteDC           = &Proc{DLL: "gdi32", Name: "DeleteDC"}
	DeleteObject       = &Proc{DLL: "gdi32", Name: "DeleteObject"}
	GdiFlush           = &Proc{DLL: "gdi32", Name: "GdiFlush"}
	SelectObject       = &Proc{DLL: "gdi32", Name: "SelectObject"}

	GetTokenInformation = &Proc{DLL: "advapi32", Name: "GetTokenInformation"}

	GetTickCount = &Proc{DLL: "kernel32", Name: "GetTickCount"}

	DwmGetWindowAttribute = &Proc{DLL: "dwmapi", Name: "DwmGetWindowAttribute"}
	DwmFlush              = &Proc{DLL: "dwmapi", Name: "DwmFlush"}

	WTSFreeMemory              = &Proc{DLL: "wtsapi32", Name: "WTSFreeMemory"}
	WTSQuerySessionInformation = &Proc{DLL: "wtsapi32", Name: "WTSQuerySessionInformationW"}

	CoCreateInstance    = &Proc{DLL: "ole32", Name: "CoCreateInstance"}
	CoIncrementMTAUsage = &Proc{DLL: "ole32", Name: "CoIncrementMTAUsage"}

	SafeArrayAccessData   = &Proc{DLL: "oleaut32", Name: "SafeArrayAccessData"}
	SafeArrayGetElemsize  = &Proc{DLL: "oleaut32", Name: "SafeArrayGetElemsize"}
	SafeArrayGetLBound    = &Proc{DLL: "oleaut32", Name: "SafeArrayGetLBound"}
	SafeArrayGetUBound    = &Proc{DLL: "oleaut32", Name: "SafeArrayGetUBound"}
	SafeArrayUnaccessData = &Proc{DLL: "oleaut32", Name: "SafeArrayUnaccessData"}
	SysAllocStringLen     = &Proc{DLL: "oleaut32", Name: "SysAllocStringLen"}
	SysFreeString         = &Proc{DLL: "oleaut32", Name: "SysFreeString"}
	SysStringLen          = &Proc{DLL: "oleaut32", Name: "SysStringLen"}
	VariantClear          = &Proc{DLL: "oleaut32", Name: "VariantClear"}

	AccessibleChildren         = &Proc{DLL: "oleacc", Name: "AccessibleChildren"}
	AccessibleObjectFromWindow = &Proc{DLL: "oleacc", Name: "AccessibleObjectFromWindow"}

	MsiGetComponentPath  = &Proc{DLL: "msi", Name: "MsiGetComponentPathW"}
	MsiGetShortcutTarget = &Proc{DLL: "msi", Name: "MsiGetShortcutTargetW"}

	SHGetKnownFolderItem = &Proc{DLL: "shell32", Name: "SHGetKnownFolderItem"}

	RoGetActivationFactory = &Proc{DLL: "combase", Name: "RoGetActivationFactory"}
	WindowsCreateString    = &Proc{DLL: "combase", Name: "WindowsCreateString"}
	WindowsDeleteString    = &Proc{DLL: "combase", Name: "WindowsDeleteString"}

	CreateDirect3D11DeviceFromDXGIDevice = &Proc{DLL: "d3d11", Name: "CreateDirect3D11DeviceFromDXGIDevice"}
	D3D11CreateDevice                    = &Proc{DLL: "d3d11", Name: "D3D11CreateDevice"}
)
