//go:build windows

package win32

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"

	"deskhand/internal/desktop/win32/winapi"
)

const spriteClass = "DeskhandSprite"

// overlay shows each sprite as a layered window of the pump's thread, which
// alone uses the map.
type overlay struct {
	pump    *pump
	sprites map[string]*sprite
}

type sprite struct {
	window winapi.HWND
	size   image.Point
	pixels []byte
}

func (o *overlay) ShowSprite(_ context.Context, name string, img *image.RGBA, at image.Point) error {
	return o.pump.do(func() error {
		s := o.sprites[name]
		if s == nil {
			h, err := newSpriteWindow()
			if err != nil {
				return fmt.Errorf("making the overlay's window: %w", err)
			}
			s = &sprite{window: h}
			o.sprites[name] = s
		}
		if s.size != img.Rect.Size() || !bytes.Equal(s.pixels, img.Pix) {
			if err := s.paint(img); err != nil {
				return fmt.Errorf("painting the overlay: %w", err)
			}
		}
		const topmost = -1
		return winapi.SetWindowPos.Do(uintptr(s.window), winapi.Signed(topmost), uintptr(at.X), uintptr(at.Y), 0, 0,
			winapi.SWPNoSize|winapi.SWPNoActivate|winapi.SWPShowWindow)
	})
}

func newSpriteWindow() (winapi.HWND, error) {
	procedure := windows.NewLazySystemDLL("user32.dll").NewProc("DefWindowProcW").Addr()
	if err := winapi.RegisterClass(winapi.WndClassEx{Proc: procedure}, spriteClass); err != nil {
		return 0, err
	}
	return winapi.NewWindow{
		Class: spriteClass, Style: winapi.WSPopup | winapi.WSDisabled,
		ExStyle: winapi.WSExLayered | winapi.WSExTransparent | winapi.WSExTopmost | winapi.WSExToolWindow | winapi.WSExNoActivate,
	}.Create()
}

func (s *sprite) paint(img *image.RGBA) error {
	c, err := newCanvas(img.Rect.Size())
	if err != nil {
		return err
	}
	defer c.close()
	// Both sides keep colours multiplied by alpha.
	for i := range c.size.X * c.size.Y {
		p := img.RGBAAt(img.Rect.Min.X+i%c.size.X, img.Rect.Min.Y+i/c.size.X)
		copy(c.pixels[4*i:], []byte{p.B, p.G, p.R, p.A})
	}
	size, origin, blend := winapi.Pt(c.size), winapi.Point{}, [4]byte{0, 0, 0xFF, winapi.ACSrcAlpha}
	if err := winapi.UpdateLayeredWindow.Do(uintptr(s.window), 0, 0, uintptr(unsafe.Pointer(&size)), c.dc,
		uintptr(unsafe.Pointer(&origin)), 0, uintptr(unsafe.Pointer(&blend)), winapi.ULWAlpha); err != nil {
		return err
	}
	s.size, s.pixels = c.size, slices.Clone(img.Pix)
	return nil
}

func (o *overlay) HideSprite(_ context.Context, name string) error {
	return o.pump.do(func() error {
		if s := o.sprites[name]; s != nil {
			winapi.DestroyWindow.Call(uintptr(s.window))
			delete(o.sprites, name)
		}
		return nil
	})
}

// hideOver takes the sprites off a part of the screen until show is called.
func (o *overlay) hideOver(part image.Rectangle) (show func()) {
	var hidden []winapi.HWND
	set := func(state uintptr) {
		for _, h := range hidden {
			winapi.ShowWindow.Call(uintptr(h), state)
		}
	}
	// A closed pump has no sprites.
	_ = o.pump.do(func() error {
		for _, s := range o.sprites {
			if s.window.Rect().Overlaps(part) {
				hidden = append(hidden, s.window)
			}
		}
		set(windows.SW_HIDE)
		return nil
	})
	if len(hidden) == 0 {
		return func() {}
	}
	winapi.DwmFlush.Call()
	return func() {
		_ = o.pump.do(func() error {
			set(windows.SW_SHOWNA)
			return nil
		})
	}
}
