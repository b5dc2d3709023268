package picture

import (
	"encoding/binary"
	"image"
	"math"
)

// Scale returns src at the given size; src itself if it has that size already.
//
// A pixel is the mean of the area that it covers, so that thin lines and small text
// survive. It is several times faster than x/image/draw, which would take longer
// than the rest of an observation.
func Scale(src *image.RGBA, size image.Point) *image.RGBA {
	if src.Rect.Size() == size {
		return src
	}
	return newView(src, size).image()
}

// A view is an image as it looks at some size. Its rows are made when they are needed.
type view struct {
	src    *image.RGBA
	size   image.Point
	xs, ys []tap // nil if src has that size
}

func newView(src *image.RGBA, size image.Point) *view {
	// Three source pixels cover a target pixel that is at most twice as large.
	for src.Rect.Dx() > 2*size.X || src.Rect.Dy() > 2*size.Y {
		src = Scale(src, image.Pt(max(size.X, (src.Rect.Dx()+1)/2), max(size.Y, (src.Rect.Dy()+1)/2)))
	}
	v := &view{src: src, size: size}
	if src.Rect.Size() != size {
		v.xs, v.ys = taps(src.Rect.Dx(), size.X), taps(src.Rect.Dy(), size.Y)
	}
	return v
}

func (v *view) source(y int) []byte {
	return v.src.Pix[min(y, v.src.Rect.Dy()-1)*v.src.Stride:][:4*v.src.Rect.Dx()]
}

// sources returns the rows of the source that make the rows from top to bottom.
func (v *view) sources(top, bottom int) (from, to int) {
	if v.ys == nil {
		return top, bottom
	}
	return v.ys[top].first, v.ys[bottom-1].first + 3
}

// rower returns a function that gives a row of pixels, in out if it must be made.
func (v *view) rower() func(y int, out []byte) []byte {
	if v.ys == nil {
		return func(y int, _ []byte) []byte { return v.source(y) }
	}
	line := make([]uint64, v.src.Rect.Dx()+2)
	return func(y int, out []byte) []byte {
		t := &v.ys[y]
		mixRows(line, v.source(t.first), v.source(t.first+1), v.source(t.first+2), &t.weights)
		mixAlong(out, line, v.xs)
		return out
	}
}

func (v *view) image() *image.RGBA {
	dst := image.NewRGBA(image.Rectangle{Max: v.size})
	inBands(v.size.Y, func() func(band, top, bottom int) {
		row := v.rower()
		return func(_, top, bottom int) {
			for y := top; y < bottom; y++ {
				out := dst.Pix[y*dst.Stride:][:dst.Stride]
				copy(out, row(y, out))
			}
		}
	})
	return dst
}

// A tap names the first of the three source pixels that make a target pixel, and
// their weights in 256ths.
type tap struct {
	first   int
	weights [3]uint64
}

func taps(from, to int) []tap {
	step := float64(from) / float64(to)
	span := max(1, step) // When enlarging, an area of one source pixel interpolates between two.
	out := make([]tap, to)
	for i := range out {
		start := max(0, min((float64(i)+0.5)*step-span/2, float64(from)-span))
		first := int(start)
		upTo := func(n int) uint64 { return uint64(256*min(1, (float64(first+n)-start)/span) + 0.5) }
		out[i] = tap{first, [3]uint64{upTo(1), upTo(2) - upTo(1), 256 - upTo(2)}}
	}
	return out
}

// lanes holds four channels 16 bits apart, so that one multiplication weighs them all.
const lanes = 0x00ff00ff00ff00ff

func mix(a, b, c uint64, w *[3]uint64) uint64 {
	return (a*w[0] + b*w[1] + c*w[2] + 0x0080008000800080) >> 8 & lanes
}

// mixRows fills line with the mean of three rows, two pixels at a time.
func mixRows(line []uint64, a, b, c []byte, w *[3]uint64) {
	x := 0
	for ; 4*x+8 <= len(a); x += 2 {
		i := 4 * x
		p, q, r := binary.LittleEndian.Uint64(a[i:i+8]), binary.LittleEndian.Uint64(b[i:i+8]), binary.LittleEndian.Uint64(c[i:i+8])
		even, odd := mix(p&lanes, q&lanes, r&lanes, w), mix(p>>8&lanes, q>>8&lanes, r>>8&lanes, w)
		line[x], line[x+1] = even&math.MaxUint32|odd<<32, even>>32|odd&^math.MaxUint32
	}
	if 4*x < len(a) {
		line[x] = mix(spread(a[4*x:]), spread(b[4*x:]), spread(c[4*x:]), w)
	}
}

func spread(pixel []byte) uint64 {
	p := uint64(binary.LittleEndian.Uint32(pixel))
	return (p | p<<24) & lanes
}

func mixAlong(out []byte, line []uint64, xs []tap) {
	for x := range xs {
		t := &xs[x]
		three := line[t.first : t.first+3]
		p := mix(three[0], three[1], three[2], &t.weights)
		binary.LittleEndian.PutUint32(out[4*x:4*x+4], uint32(p|p>>24))
	}
}
