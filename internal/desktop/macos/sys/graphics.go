//go:build darwin || linux

package sys

import (
	"context"
	"image"
	"unsafe"

	"deskhand/internal/desktop"
)

// Options of CGWindow.h and CGImage.h.
const (
	listOnScreenOnly    = 1 << 0
	listIncludingWindow = 1 << 3
	listExcludeDesktop  = 1 << 4

	imageIgnoreFraming  = 1 << 0
	imageBestResolution = 1 << 3

	bitmapRGBA = 1 | 4<<12 // kCGImageAlphaPremultipliedLast | kCGBitmapByteOrder32Big
)

type windowAPI struct {
	CGWindowListCopyWindowInfo     func(options, relativeTo uint32) ref
	CGSessionCopyCurrentDictionary func() ref
}

// A Surface is a window as the window server knows it, which includes menus,
// tooltips and windows that an app keeps but does not show.
type Surface struct {
	ID       uint32
	PID      int
	Owner    string
	Title    string // empty without the Screen Recording grant
	Bounds   image.Rectangle
	Layer    int
	OnScreen bool
	Clear    bool // wholly transparent
}

// Surfaces lists the windows that are on screen from front to back, or else all
// windows in no useful order. It needs no grant and asks no app.
func (l *Lib) Surfaces(onScreenOnly bool) ([]Surface, error) {
	api, err := l.windows()
	if err != nil {
		return nil, err
	}
	defer l.begin().end()
	options := uint32(listExcludeDesktop)
	if onScreenOnly {
		options |= listOnScreenOnly
	}
	list := api.CGWindowListCopyWindowInfo(options, 0)
	if list == 0 {
		return nil, errNoSession()
	}
	var surfaces []Surface
	// Each key constant of CGWindow.h holds its own name.
	for _, d := range l.takeRecords(list, "kCGWindowNumber", "kCGWindowOwnerPID", "kCGWindowOwnerName", "kCGWindowName",
		"kCGWindowBounds", "kCGWindowLayer", "kCGWindowIsOnscreen", "kCGWindowAlpha") {
		bounds := Get[Dict](d, "kCGWindowBounds")
		side := func(key string) float64 { return Get[float64](bounds, key) }
		surfaces = append(surfaces, Surface{
			ID:       uint32(d.Int("kCGWindowNumber")),
			PID:      d.Int("kCGWindowOwnerPID"),
			Owner:    d.Text("kCGWindowOwnerName"),
			Title:    d.Text("kCGWindowName"),
			Bounds:   Rect{side("X"), side("Y"), side("Width"), side("Height")}.Round(),
			Layer:    d.Int("kCGWindowLayer"),
			OnScreen: d.True("kCGWindowIsOnscreen"),
			Clear:    d["kCGWindowAlpha"] == 0.0,
		})
	}
	return surfaces, nil
}

// A Session is the state of the login session.
type Session struct {
	Locked      bool // also while another user has the screen
	SecureInput int  // the process that seems to hold secure input, or 0
}

// Session describes the login session, and is [desktop.NoDesktop] outside one.
func (l *Lib) Session() (Session, error) {
	api, err := l.windows()
	if err != nil {
		return Session{}, err
	}
	defer l.begin().end()
	d, ok := l.take(nil, api.CGSessionCopyCurrentDictionary()).(Dict)
	if !ok {
		return Session{}, errNoSession()
	}
	return Session{
		Locked:      d.True("CGSSessionScreenIsLocked") || !d.True("kCGSSessionOnConsoleKey"),
		SecureInput: d.Int("kCGSSessionSecureInputPID"),
	}, nil
}

type displayAPI struct {
	CGMainDisplayID            func() uint32
	CGDisplayCopyDisplayMode   func(display uint32) ref
	CGDisplayModeGetWidth      func(mode ref) int
	CGDisplayModeGetHeight     func(mode ref) int
	CGDisplayModeGetPixelWidth func(mode ref) int
	CGDisplayModeRelease       func(mode ref)
}

// MainDisplay returns the main display's size in points, and its pixels per point.
func (l *Lib) MainDisplay() (size image.Point, scale float64, err error) {
	api, err := l.display()
	if err != nil {
		return image.Point{}, 0, err
	}
	mode := api.CGDisplayCopyDisplayMode(api.CGMainDisplayID())
	if mode == 0 {
		return image.Point{}, 0, desktop.NoDesktop.Errorf("macOS reports no display. Connect or wake one")
	}
	defer api.CGDisplayModeRelease(mode)
	size = image.Pt(api.CGDisplayModeGetWidth(mode), api.CGDisplayModeGetHeight(mode))
	return size, float64(api.CGDisplayModeGetPixelWidth(mode)) / float64(max(size.X, 1)), nil
}

type recordingAPI struct {
	CGPreflightScreenCaptureAccess func() bool
	CGRequestScreenCaptureAccess   func() bool
}

// MayRecord reports whether this process has the Screen Recording grant. With
// prompt, macOS shows its consent dialog if it has never asked. A grant counts
// only in processes that start after it.
func (l *Lib) MayRecord(prompt bool) (bool, error) {
	api, err := l.recording()
	if err != nil {
		return false, err
	}
	defer l.begin().end()
	return api.CGPreflightScreenCaptureAccess() || prompt && api.CGRequestScreenCaptureAccess(), nil
}

// imageAPI may be missing: CGWindowListCreateImage left the SDK with macOS 15.
type imageAPI struct {
	CGWindowListCreateImage    func(bounds Rect, listOptions, window, imageOptions uint32) ref
	CGImageGetWidth            func(image ref) int
	CGImageGetHeight           func(image ref) int
	CGColorSpaceCreateWithName func(name ref) ref
	SRGB                       ref `c:"kCGColorSpaceSRGB"`
	CGBitmapContextCreate      func(data uintptr, width, height, bitsPerComponent, bytesPerRow int, space ref, info uint32) ref
	CGBitmapContextGetData     func(context ref) *byte
	CGContextDrawImage         func(context ref, into Rect, image ref)
}

// Picture returns one window's own pixels, at the resolution of its display.
func (l *Lib) Picture(ctx context.Context, w Surface) (*image.RGBA, error) {
	api, err := l.images()
	if err != nil {
		return nil, err
	}
	return detach(ctx, func() (*image.RGBA, error) {
		s := l.begin()
		defer s.end()
		none := desktop.NotActionable.Errorf("macOS gave no picture of the window. Read its outline instead")
		b := w.Bounds
		area := Rect{float64(b.Min.X), float64(b.Min.Y), float64(b.Dx()), float64(b.Dy())}
		picture := s.own(api.CGWindowListCreateImage(area, listIncludingWindow, w.ID, imageIgnoreFraming|imageBestResolution))
		space := s.own(api.CGColorSpaceCreateWithName(api.SRGB))
		if picture == 0 || space == 0 {
			return nil, none
		}
		// Drawing into a bitmap of our choice settles byte order, padding and colours.
		width, height := api.CGImageGetWidth(picture), api.CGImageGetHeight(picture)
		bitmap := s.own(api.CGBitmapContextCreate(0, width, height, 8, 4*width, space, bitmapRGBA))
		if bitmap == 0 {
			return nil, none
		}
		api.CGContextDrawImage(bitmap, Rect{W: float64(width), H: float64(height)}, picture)
		data := api.CGBitmapContextGetData(bitmap)
		if data == nil {
			return nil, none
		}
		img := image.NewRGBA(image.Rect(0, 0, width, height))
		copy(img.Pix, unsafe.Slice(data, len(img.Pix)))
		return img, nil
	})
}
