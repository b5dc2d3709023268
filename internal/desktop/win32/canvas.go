//go:build windows

package win32

import (
	"fmt"
	"image"
	"unsafe"

	"deskhand/internal/desktop/win32/winapi"
)

// A canvas is a bitmap that Windows can draw into and we can read. It starts black.
type canvas struct {
	dc, bitmap uintptr
	size       image.Point
	pixels     []byte // blue, green, red and alpha, from the top
}

func newCanvas(size image.Point) (*canvas, error) {
	header := winapi.BitmapInfoHeader{Width: int32(size.X), Height: -int32(size.Y), Planes: 1, Bits: 32}
	header.Size = uint32(unsafe.Sizeof(header))
	c := &canvas{dc: winapi.CreateCompatibleDC.Call(0), size: size}
	var first *byte
	c.bitmap = winapi.CreateDIBSection.Call(c.dc, uintptr(unsafe.Pointer(&header)), 0, uintptr(unsafe.Pointer(&first)), 0, 0)
	if c.bitmap == 0 {
		c.close()
		return nil, fmt.Errorf("Windows would not make a bitmap of %dx%d", size.X, size.Y)
	}
	winapi.SelectObject.Call(c.dc, c.bitmap)
	c.pixels = unsafe.Slice(first, 4*size.X*size.Y)
	return c, nil
}

func (c *canvas) picture(part image.Rectangle) *image.RGBA {
	winapi.GdiFlush.Call()
	return winapi.FromBGRA(c.pixels, 4*c.size.X, part.Intersect(image.Rectangle{Max: c.size}))
}

func (c *canvas) close() {
	winapi.DeleteDC.Call(c.dc)
	winapi.DeleteObject.Call(c.bitmap)
}
