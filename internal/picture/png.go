package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"sync"

	"github.com/klauspost/compress/flate"
)

// encodePNG writes img as an opaque PNG. It uses the Up filter on every row and
// compresses stripes side by side, which is about six times faster than
// image/png on screen content.
func encodePNG(img *image.RGBA) []byte {
	size := img.Rect.Size()
	var stripes [maxStripes]stripe
	inStripes(size.Y, func(i, top, bottom int) { stripes[i].compress(img, top, bottom) })

	stream := [][]byte{{0x78, 0x01}}
	sum := adler{a: 1}
	for i := range stripes {
		stream = append(stream, stripes[i].data.Bytes())
		sum.add(stripes[i].sum)
	}
	finalBlock := []byte{0x01, 0x00, 0x00, 0xff, 0xff}
	stream = append(stream, binary.BigEndian.AppendUint32(finalBlock, uint32(sum.b<<16|sum.a)))

	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(size.X)), uint32(size.Y))
	out := chunk([]byte("\x89PNG\r\n\x1a\n"), "IHDR", header, []byte{8, 2, 0, 0, 0})
	return chunk(chunk(out, "IDAT", stream...), "IEND")
}

func chunk(out []byte, name string, parts ...[]byte) []byte {
	start := len(out)
	out = append(append(out, 0, 0, 0, 0), name...)
	for _, p := range parts {
		out = append(out, p...)
	}
	binary.BigEndian.PutUint32(out[start:], uint32(len(out)-start-8))
	return binary.BigEndian.AppendUint32(out, crc32.ChecksumIEEE(out[start+4:]))
}

// A stripe is a run of rows as deflate blocks that end on a byte, so that
// stripes can be joined.
type stripe struct {
	data bytes.Buffer
	sum  adler
}

var compressors = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.BestSpeed) // The level is valid.
	return w
}}

func (s *stripe) compress(img *image.RGBA, top, bottom int) {
	w, _ := compressors.Get().(*flate.Writer)
	defer compressors.Put(w)
	w.Reset(&s.data)
	width := img.Rect.Dx()
	row := make([]byte, 1+3*width)
	for y := top; y < bottom; y++ {
		var above []byte
		if y > 0 {
			above = img.Pix[(y-1)*img.Stride:][:4*width]
		} else {
			above = make([]byte, 4*width)
		}
		s.sum.add(filterUp(row, img.Pix[y*img.Stride:][:4*width], above))
		_, _ = w.Write(row) // A bytes.Buffer takes every write.
	}
	_ = w.Flush()
}

// filterUp fills row with the Up filter of one line of pixels and returns its
// checksum. Most of a screen equals the line above, and costs one comparison.
func filterUp(row, line, above []byte) adler {
	const up, span = 2, 16 * 4
	clear(row)
	row[0] = up
	n := uint64(len(row))
	sum := adler{a: up, b: up * n, n: n}
	for start := 0; start < len(line); start += span {
		end := min(start+span, len(line))
		if bytes.Equal(line[start:end], above[start:end]) {
			continue
		}
		for i, o := start, 1+start/4*3; i < end; i, o = i+4, o+3 {
			r, g, b := line[i]-above[i], line[i+1]-above[i+1], line[i+2]-above[i+2]
			row[o], row[o+1], row[o+2] = r, g, b
			total := uint64(r) + uint64(g) + uint64(b)
			sum.a += total
			sum.b += total*(n-uint64(o)) - uint64(g) - 2*uint64(b)
		}
	}
	return sum
}

// adler holds the two sums of Adler-32 over n bytes. Unlike hash/adler32, sums of
// neighbouring parts can be joined.
type adler struct{ a, b, n uint64 }

func (s *adler) add(next adler) {
	const modulus = 65521
	s.b = (s.b + s.a*next.n + next.b) % modulus
	s.a = (s.a + next.a) % modulus
	s.n += next.n
}
