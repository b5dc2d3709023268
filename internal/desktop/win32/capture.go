//go:build windows

package win32

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/com"
	"deskhand/internal/desktop/win32/wgc"
	"deskhand/internal/desktop/win32/winapi"
)

func (b *backend) Capture(ctx context.Context, w desktop.Window) (*image.RGBA, error) {
	h, err := handle(w)
	if err != nil {
		return nil, err
	}
	var affinity uint32
	winapi.GetWindowDisplayAffinity.Call(uintptr(h), uintptr(unsafe.Pointer(&affinity)))
	switch {
	case h.Minimized():
		return nil, desktop.NotActionable.Errorf("a minimized window has no pixels. Use bring_to_front")
	case affinity != 0:
		return nil, desktop.NotActionable.Errorf("the app has asked Windows to keep this window out of pictures. Use its elements")
	}
	return com.Run(ctx, &b.lanes, laneOf(h, "picture"), func() (*image.RGBA, error) {
		frame := h.Frame()
		own, err := b.pixelsOf(ctx, h, h)
		if _, gone := handle(w); gone != nil {
			return nil, gone
		}
		if err != nil {
			return nil, err
		}
		picture := own
		if own.Rect != w.Area() {
			picture = image.NewRGBA(w.Area())
			draw.Draw(picture, picture.Rect, own, image.Point{}, draw.Src)
		}
		for _, popup := range popups(h) {
			if pixels, err := b.pixelsOf(ctx, popup, h); err == nil {
				draw.Draw(picture, popup.Frame().Sub(frame.Min), pixels, image.Point{}, draw.Src)
			}
		}
		return picture, nil
	})
}

// pixelsOf tries each route to the frame of h, which is owner or a popup of it.
func (b *backend) pixelsOf(ctx context.Context, h, owner winapi.HWND) (*image.RGBA, error) {
	routes := []struct {
		name string
		take func() (*image.RGBA, error)
	}{
		{"PrintWindow", func() (*image.RGBA, error) { return printed(ctx, h) }},
		{"Windows.Graphics.Capture", func() (*image.RGBA, error) { return wgc.Capture(ctx, h) }},
		{"the screen", func() (*image.RGBA, error) { return b.fromScreen(h, owner) }},
	}
	var reasons []string
	for _, route := range routes {
		picture, err := route.take()
		if err == nil || ctx.Err() != nil {
			return picture, err
		}
		reasons = append(reasons, fmt.Sprintf("%s: %v", route.name, err))
	}
	return nil, desktop.NotActionable.Errorf("the window's pixels cannot be had (%s). Use bring_to_front", strings.Join(reasons, "; "))
}

func printed(ctx context.Context, h winapi.HWND) (*image.RGBA, error) {
	whole, frame := h.Rect(), h.Frame()
	var ownView image.Rectangle
	if h.InScale(func() { ownView = h.Rect() }); ownView.Size() != whole.Size() {
		return nil, errors.New("Windows stretches this app")
	}
	// PrintWindow waits for the app without a limit, and the other routes need no app.
	probe, cancel := context.WithTimeout(ctx, drainLimit)
	defer cancel()
	s := winapi.NewSender(probe)
	if s.Send(h, winapi.WMNull, 0, 0); s.Err() != nil {
		return nil, errors.New("the app does not answer")
	}
	c, err := newCanvas(whole.Size())
	if err != nil {
		return nil, err
	}
	defer c.close()
	if err := winapi.PrintWindow.Do(uintptr(h), c.dc, winapi.PWRenderFullContent); err != nil {
		return nil, err
	}
	picture := c.picture(frame.Sub(whole.Min))
	// It reports success for what it could not draw, and may still draw the title bar.
	if isBlack(picture, h.Client().Sub(frame.Min)) {
		return nil, errors.New("all black")
	}
	return picture, nil
}

func isBlack(picture *image.RGBA, part image.Rectangle) bool {
	part = part.Intersect(picture.Rect)
	for y := part.Min.Y; y < part.Max.Y; y++ {
		for x := part.Min.X; x < part.Max.X; x++ {
			if c := picture.RGBAAt(x, y); c.R|c.G|c.B != 0 {
				return false
			}
		}
	}
	return true
}

// fromScreen copies the screen, if all that shows there is h's own.
func (b *backend) fromScreen(h, owner winapi.HWND) (*image.RGBA, error) {
	frame := h.Frame()
	if err := exposed(h, owner, frame); err != nil {
		return nil, err
	}
	c, err := newCanvas(frame.Size())
	if err != nil {
		return nil, err
	}
	defer c.close()
	defer b.overlay.hideOver(frame)()
	screen := winapi.GetDC.Call(0)
	defer winapi.ReleaseDC.Call(0, screen)
	part := frame.Intersect(allScreens())
	at := part.Min.Sub(frame.Min)
	if err := winapi.BitBlt.Do(c.dc, uintptr(at.X), uintptr(at.Y), uintptr(part.Dx()), uintptr(part.Dy()),
		screen, uintptr(part.Min.X), uintptr(part.Min.Y), winapi.SrcCopy); err != nil {
		return nil, err
	}
	// A window may have come meanwhile.
	if err := exposed(h, owner, frame); err != nil {
		return nil, err
	}
	picture := c.picture(image.Rectangle{Max: frame.Size()})
	blankCorners(picture, h)
	return picture, nil
}

// blankCorners covers what shows through the round corners of Windows 11.
func blankCorners(picture *image.RGBA, h winapi.HWND) {
	const firstBuild, radius, plainDPI = 22000, 8, 96
	if windows.RtlGetVersion().BuildNumber < firstBuild {
		return
	}
	// The monitor's scale is not that of an app which Windows stretches.
	var own image.Rectangle
	h.InScale(func() { own = h.Rect() })
	side := 1 + radius*winapi.GetDpiForWindow.Int(uintptr(h))*h.Rect().Dx()/(plainDPI*max(1, own.Dx()))
	for _, x := range []int{0, picture.Rect.Dx() - side} {
		for _, y := range []int{0, picture.Rect.Dy() - side} {
			draw.Draw(picture, image.Rect(x, y, x+side, y+side), image.Black, image.Point{}, draw.Src)
		}
	}
}

// exposed says why the screen shows something other than h within frame, or nil.
func exposed(h, owner winapi.HWND, frame image.Rectangle) error {
	switch {
	case h.Cloaked(), !frame.Overlaps(allScreens()), h.Frame() != frame:
		return errors.New("the window is not there")
	case h.ExStyle()&winapi.WSExLayered != 0, winapi.GetWindowRgnBox.Int(uintptr(h), uintptr(unsafe.Pointer(new(winapi.Rect)))) == winapi.ComplexRegion:
		return errors.New("other windows may show through")
	}
	for _, above := range h.Above() {
		if above.Visible() && above.Frame().Overlaps(frame) && !above.Cloaked() && above.Class() != spriteClass && !holds(owner, above) {
			return errors.New("another window covers it")
		}
	}
	return nil
}
