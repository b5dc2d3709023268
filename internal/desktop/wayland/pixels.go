//go:build linux

package wayland

import (
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"strings"

	"deskhand/internal/desktop"
)

// The formats of shared memory that are not named by four letters.
const (
	formatARGB = 0
	formatXRGB = 1
)

const formatXBGR = 0x34324258 // "XB24"

// A packing says where a pixel's red, green and blue bytes start, in bits.
type packing struct{ size, r, g, b uint }

func packingOf(format uint32) (packing, bool) {
	name := string(binary.LittleEndian.AppendUint32(nil, format))
	if format == formatARGB || format == formatXRGB {
		name = "XR24"
	}
	p, ok := map[string]packing{
		"XR24": {4, 16, 8, 0}, "XB24": {4, 0, 8, 16}, "AB24": {4, 0, 8, 16}, "BG24": {3, 0, 8, 16}, "RG24": {3, 16, 8, 0},
		"XR30": {4, 22, 12, 2}, "AR30": {4, 22, 12, 2}, "XB30": {4, 2, 12, 22}, "AB30": {4, 2, 12, 22},
	}[name]
	return p, ok
}

// maxSide bounds the pictures that a compositor may announce.
const maxSide = 1 << 15

func (s shape) check() (packing, error) {
	p, ok := packingOf(s.format)
	if !ok || s.width <= 0 || s.height <= 0 || max(s.width, s.height, s.stride/8) > maxSide || s.stride < s.width*int(p.size) {
		return p, desktop.Unsupported.Errorf("the compositor offers a picture of %dx%d in format %#x, which deskhand cannot read. Use the outline", s.width, s.height, s.format)
	}
	return p, nil
}

// decode returns shared pixels as a picture. Only ARGB keeps its alpha.
func decode(s shape, pix []byte, upsideDown bool) (*image.RGBA, error) {
	return decodeInto(new(image.RGBA), s, pix, upsideDown)
}

// decodeInto is decode that uses img's memory if that is of the right size.
func decodeInto(img *image.RGBA, s shape, pix []byte, upsideDown bool) (*image.RGBA, error) {
	p, err := s.check()
	if err != nil {
		return nil, err
	}
	if len(pix) < s.stride*s.height {
		return nil, desktop.NotActionable.Errorf("the compositor sent only a part of the picture. Try again")
	}
	if whole := image.Rect(0, 0, s.width, s.height); img.Rect != whole {
		*img = *image.NewRGBA(whole)
	}
	opaque := uint32(0xff000000)
	if s.format == formatARGB {
		opaque = 0
	}
	for y := range s.height {
		from, to := pix[y*s.stride:], img.Pix[y*img.Stride:][:4*s.width]
		if upsideDown {
			from = pix[(s.height-1-y)*s.stride:]
		}
		if p == (packing{4, 16, 8, 0}) { // The usual one goes two pixels at a time.
			const low = 0xff<<32 | 0xff
			for ; len(to) >= 8 && len(from) >= 8; from, to = from[8:], to[8:] {
				v := binary.LittleEndian.Uint64(from)
				binary.LittleEndian.PutUint64(to, v>>16&low|v&low<<16|v&(low<<8|low<<24)|uint64(opaque)<<32|uint64(opaque))
			}
		}
		for ; len(to) >= 4; from, to = from[p.size:], to[4:] {
			var v uint32
			if p.size == 4 {
				v = binary.LittleEndian.Uint32(from)
			} else {
				v = uint32(from[0]) | uint32(from[1])<<8 | uint32(from[2])<<16
			}
			binary.LittleEndian.PutUint32(to, v>>(p.r&31)&0xff|v>>(p.g&31)&0xff<<8|v>>(p.b&31)&0xff<<16|v&0xff000000|opaque)
		}
	}
	return img, nil
}

// upright undoes an output's transform, which sway names "90" or "flipped-270".
func upright(img *image.RGBA, transform string) *image.RGBA {
	angle, flipped := strings.CutPrefix(transform, "flipped")
	turns := map[string]int{"90": 1, "180": 2, "270": 3}[strings.TrimPrefix(angle, "-")]
	for range (4 - turns) % 4 {
		size := img.Rect.Size()
		img = resample(img, image.Pt(size.Y, size.X), func(x, y int) (int, int) { return y, size.Y - 1 - x })
	}
	if size := img.Rect.Size(); flipped {
		img = resample(img, size, func(x, y int) (int, int) { return size.X - 1 - x, y })
	}
	return img
}

func resample(img *image.RGBA, size image.Point, source func(x, y int) (int, int)) *image.RGBA {
	out := image.NewRGBA(image.Rectangle{Max: size})
	for y := range size.Y {
		for x := range size.X {
			out.SetRGBA(x, y, img.RGBAAt(source(x, y)))
		}
	}
	return out
}

// paste draws src over an area of dst, stretched to fill it.
func paste(dst *image.RGBA, area image.Rectangle, src image.Image) {
	from := src.Bounds()
	if off := from.Size().Sub(area.Size()); max(off.X, -off.X, off.Y, -off.Y) > 1 { // One pixel is rounding.
		whole := image.NewRGBA(from.Sub(from.Min))
		draw.Draw(whole, whole.Rect, src, from.Min, draw.Src)
		src = resample(whole, area.Size(), func(x, y int) (int, int) { return x * from.Dx() / area.Dx(), y * from.Dy() / area.Dy() })
	}
	draw.Draw(dst, area, src, src.Bounds().Min, draw.Over)
}

// unseen is the colour of the parts of a window that cannot be pictured.
var (
	unseenColour = color.RGBA{0x80, 0x80, 0x80, 0xff}
	unseen       = image.NewUniform(unseenColour)
)

func blankCanvas(area image.Rectangle) *image.RGBA {
	img := image.NewRGBA(area)
	draw.Draw(img, area, unseen, image.Point{}, draw.Src)
	return img
}

func cloned(img *image.RGBA) *image.RGBA {
	return &image.RGBA{Pix: slices.Clone(img.Pix), Stride: img.Stride, Rect: img.Rect}
}
