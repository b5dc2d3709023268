package picture

import (
	"encoding/binary"
	"image"
	"runtime"
	"sync"
)

// Scale returns src at the given size; src itself if it has that size already.
//
// It halves while it can and then interpolates, so that every source pixel
// counts and thin lines survive. It is several times faster than x/image/draw,
// which would take longer than the rest of an observation.
func Scale(src *image.RGBA, size image.Point) *image.RGBA {
	for src.Rect.Dx() > 2*size.X && src.Rect.Dy() > 2*size.Y {
		src = bilinear(src, src.Rect.Size().Div(2))
	}
	if src.Rect.Size() == size {
		return src
	}
	return bilinear(src, size)
}

// A tap names the two source pixels around a target pixel, and the second one's
// share in 256ths.
type tap struct {
	first, second int
	share         uint64
}

func taps(from, to int) []tap {
	out := make([]tap, to)
	for i := range out {
		centre := max(0, (2*i+1)*from*128/to-128)
		first := min(centre>>8, from-1)
		out[i] = tap{first, min(first+1, from-1), uint64(centre & 0xff)}
	}
	return out
}

// lanes holds the four channels of a pixel 16 bits apart, so that one
// multiplication weighs them all.
const lanes = 0x00ff00ff00ff00ff

func spread(row []byte, x int) uint64 {
	p := uint64(binary.LittleEndian.Uint32(row[4*x:]))
	return (p | p<<24) & lanes
}

func mix(a, b, share uint64) uint64 {
	return (a*(256-share) + b*share + 0x0080008000800080) >> 8 & lanes
}

func bilinear(src *image.RGBA, size image.Point) *image.RGBA {
	dst := image.NewRGBA(image.Rectangle{Max: size})
	xs, ys := taps(src.Rect.Dx(), size.X), taps(src.Rect.Dy(), size.Y)
	inStripes(size.Y, func(_, top, bottom int) {
		for y := top; y < bottom; y++ {
			upper, lower := src.Pix[ys[y].first*src.Stride:], src.Pix[ys[y].second*src.Stride:]
			out, share := dst.Pix[y*dst.Stride:], ys[y].share
			for x, t := range xs {
				p := mix(mix(spread(upper, t.first), spread(upper, t.second), t.share),
					mix(spread(lower, t.first), spread(lower, t.second), t.share), share)
				binary.LittleEndian.PutUint32(out[4*x:], uint32(p|p>>24))
			}
		}
	})
	return dst
}

const maxStripes = 4

// inStripes shares the rows out among the processors and waits for the work.
func inStripes(rows int, work func(stripe, top, bottom int)) {
	n := max(1, min(maxStripes, runtime.GOMAXPROCS(0), rows/64))
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { work(i, rows*i/n, rows*(i+1)/n) })
	}
	wg.Wait()
}
