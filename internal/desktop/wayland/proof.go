//go:build linux

package wayland

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/draw"
	"slices"
)

// A tint is a colour mixed into pixels, by so many 255ths.
type tint struct {
	colour   [3]int
	strength int
}

// tints are too faint to see in one frame. Every colour is changed by one of them.
var tints = [2]tint{{[3]int{0, 255, 255}, 6}, {[3]int{255, 0, 0}, 6}}

// pixel returns the tint as premultiplied ARGB.
func (t tint) pixel() uint32 {
	part := func(i int) uint32 { return uint32(t.colour[i] * t.strength / 255) }
	return uint32(t.strength)<<24 | part(0)<<16 | part(1)<<8 | part(2)
}

// An answer is what a tint did to a pixel.
type answer uint8

const (
	tinted   answer = iota // just what it should: nothing lies above the tint there
	unmoved                // nothing: something opaque lies above
	dulled                 // a little, but not what it should
	unclear                // the tint is too like the pixel's colour to tell
	restless               // the pixel changed by itself
)

// answer compares a pixel, as RGBA in little-endian order, without and with the tint.
func (t tint) answer(plain, with uint32) answer {
	var expected, seen, off int
	for i, target := range t.colour {
		v := int(plain >> (8 * i) & 0xff)
		want, got := (v*(255-t.strength)+target*t.strength+127)/255-v, int(with>>(8*i)&0xff)-v
		expected, seen, off = max(expected, want, -want), max(seen, got, -got), max(off, want-got, got-want)
	}
	const rounding = 1
	switch {
	case off <= rounding && expected > rounding:
		return tinted
	case off <= rounding:
		return unclear
	case seen == 0:
		return unmoved
	case seen <= t.strength+fading:
		return dulled
	default:
		return restless
	}
}

// A doubt is a pixel that is not known to be the window's, by its offset in the picture.
type doubt struct {
	at  int32
	why answer
}

// A proof is a cut from the screen, and the pixels of it that may be something else's.
type proof struct {
	img    *image.RGBA
	doubts []doubt
	menus  []int32 // the pixels that turned out to be of the window's menus
}

func pixelAt(img *image.RGBA, at int32) uint32 { return binary.LittleEndian.Uint32(img.Pix[at:]) }

// prove doubts every pixel that the tint did not reach.
func prove(plain, with *image.RGBA, t tint) *proof {
	p := &proof{img: plain}
	last, why := ^uint64(0), unclear
	for at := int32(0); int(at) < len(plain.Pix); at += 4 {
		const run = 64 // Most pixels are like the ones before them.
		if end := int(at) + run; at%run == 0 && at > 0 && why == tinted && end <= len(plain.Pix) &&
			bytes.Equal(plain.Pix[at:end], plain.Pix[at-4:end-4]) && bytes.Equal(with.Pix[at:end], with.Pix[at-4:end-4]) {
			at += run - 4
			continue
		}
		a, b := pixelAt(plain, at), pixelAt(with, at)
		if pair := uint64(a)<<32 | uint64(b); pair != last {
			last, why = pair, t.answer(a, b)
		}
		if why != tinted {
			p.doubts = append(p.doubts, doubt{at, why})
		}
	}
	return p
}

// retry takes the doubted pixels that another pair of frames proves, and returns how many.
func (p *proof) retry(plain, with *image.RGBA, t tint) int {
	before := len(p.doubts)
	kept := p.doubts[:0]
	for _, d := range p.doubts {
		why := t.answer(pixelAt(plain, d.at), pixelAt(with, d.at))
		if why == tinted {
			copy(p.img.Pix[d.at:][:4], plain.Pix[d.at:])
			continue
		}
		if why != unclear {
			d.why = why
		}
		kept = append(kept, d)
	}
	p.doubts = kept
	return before - len(kept)
}

// takeMenus takes from plain the doubted pixels that are a menu's.
func (p *proof) takeMenus(plain *image.RGBA, isMenu func(at int32) bool) {
	p.doubts = slices.DeleteFunc(p.doubts, func(d doubt) bool {
		if !isMenu(d.at) {
			return false
		}
		copy(p.img.Pix[d.at:][:4], plain.Pix[d.at:])
		p.menus = append(p.menus, d.at)
		return true
	})
}

func (p *proof) has(why ...answer) bool {
	return slices.ContainsFunc(p.doubts, func(d doubt) bool { return slices.Contains(why, d.why) })
}

func (p *proof) point(at int32) image.Point {
	return image.Pt(int(at)%p.img.Stride/4, int(at)/p.img.Stride)
}

// cell is the side of the squares by which covers are found, in logical units. A
// patch of at most speck squares each way is a pointer or a caret.
const cell, speck = 8, 6

// covers returns the squares that things above the window lie in, or touch. Only the text
// of a translucent thing may be in doubt, and painting just that would leave it legible.
func (p *proof) covers(scale float64) (squares []image.Rectangle) {
	side := max(round(cell*scale), cell)
	around := func(c image.Point) (near [9]image.Point) {
		for i := range near {
			near[i] = c.Add(image.Pt(i%3-1, i/3-1))
		}
		return near
	}
	grid := image.Rectangle{Max: p.img.Rect.Max.Div(side).Add(image.Pt(1, 1))}
	hit := image.NewAlpha(grid)
	for _, d := range p.doubts {
		if c := p.point(d.at).Div(side); d.why != restless {
			hit.Pix[hit.PixOffset(c.X, c.Y)] = 1
		}
	}
	take := func(c image.Point) bool {
		if !c.In(grid) || hit.Pix[hit.PixOffset(c.X, c.Y)] == 0 {
			return false
		}
		hit.Pix[hit.PixOffset(c.X, c.Y)] = 0
		return true
	}
	last := image.Pt(-1, -1)
	for _, at := range p.menus { // What is beside a menu is its shadow.
		if c := p.point(at).Div(side); c != last {
			last = c
			for _, near := range around(c) {
				take(near)
			}
		}
	}
	for i := range hit.Pix {
		var patch []image.Point
		if c := image.Pt(i%hit.Stride, i/hit.Stride); take(c) {
			patch = append(patch, c)
		}
		var extent image.Rectangle
		for n := 0; n < len(patch); n++ {
			extent = extent.Union(image.Rectangle{patch[n], patch[n].Add(image.Pt(1, 1))})
			for _, near := range around(patch[n]) {
				if take(near) {
					patch = append(patch, near)
				}
			}
		}
		for _, c := range patch {
			if max(extent.Dx(), extent.Dy()) > speck {
				squares = append(squares, image.Rect(-side, -side, 2*side, 2*side).Add(c.Mul(side)))
			}
		}
	}
	return squares
}

// masked returns the picture with all that is in doubt painted over.
func (p *proof) masked(scale float64) *image.RGBA {
	for _, square := range p.covers(scale) {
		draw.Draw(p.img, square, unseen, image.Point{}, draw.Src)
	}
	for _, d := range p.doubts {
		at := p.point(d.at)
		p.img.SetRGBA(at.X, at.Y, unseenColour)
	}
	return p.img
}
