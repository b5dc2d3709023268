package winapi

import "image"

// A Point is a POINT, or a SIZE.
type Point struct{ X, Y int32 }

// Pt converts a point.
func Pt(p image.Point) Point { return Point{int32(p.X), int32(p.Y)} }

// Image converts p back.
func (p Point) Image() image.Point { return image.Pt(int(p.X), int(p.Y)) }

// ByValue returns p as an argument that is passed by value.
func (p Point) ByValue() uintptr { return uintptr(uint32(p.X)) | uintptr(uint32(p.Y))<<32 }

// A Rect is a RECT.
type Rect struct{ Min, Max Point }

// Image converts r.
func (r Rect) Image() image.Rectangle {
	return image.Rectangle{Min: r.Min.Image(), Max: r.Max.Image()}
}

// Words packs two 16-bit numbers into a message's argument.
func Words(low, high int) uintptr { return uintptr(uint16(low)) | uintptr(uint16(high))<<16 }

// Signed returns a negative number as an argument.
func Signed(n int) uintptr { return uintptr(n) }

// A Msg is a MSG.
type Msg struct {
	Window         uintptr
	Message        uint32
	WParam, LParam uintptr
	Time           uint32
	At             Point
}

// A WndClassEx is a WNDCLASSEXW.
type WndClassEx struct {
	Size, Style                        uint32
	Proc                               uintptr
	ClassExtra, WindowExtra            int32
	Instance, Icon, Cursor, Background uintptr
	MenuName, ClassName                *uint16
	SmallIcon                          uintptr
}

// A WindowPlacement is a WINDOWPLACEMENT.
type WindowPlacement struct {
	Size, Flags, Show    uint32
	Minimized, Maximized Point
	Normal               Rect
}

// A MenuInfo is a MENUINFO.
type MenuInfo struct {
	Size, Mask, Style, _ uint32
	_                    [3]uintptr
}

// A MenuItemInfo is a MENUITEMINFOW.
type MenuItemInfo struct {
	Size, Mask, Type, State, ID       uint32
	Submenu, Checked, Unchecked, Data uintptr
	Text                              *uint16
	Length                            uint32
	Bitmap                            uintptr
}

// A BitmapInfoHeader is a BITMAPINFOHEADER.
type BitmapInfoHeader struct {
	Size          uint32
	Width, Height int32
	Planes, Bits  uint16
	_             [6]uint32
}

// An Input is an INPUT. The fields are those of its largest member, MOUSEINPUT.
type Input struct {
	Type              uint32
	_                 uint32
	X, Y              int32
	Data, Flags, Time uint32
	Extra             uintptr
}

// KeyInput returns an INPUT whose KEYBDINPUT overlays the mouse's fields.
func KeyInput(vk, scan uint16, flags uint32) Input {
	return Input{Type: InputKeyboard, X: int32(uint32(vk) | uint32(scan)<<16), Y: int32(flags)}
}

// A SessionInfo is the start of a WTSINFOEXW.
type SessionInfo struct {
	Level, _         uint32
	ID, State, Flags uint32
}
