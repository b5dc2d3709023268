package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"

	"deskhand/internal/desktop"
)

// encodePNG writes v as an opaque PNG, and returns its bands too. It compresses bands
// side by side, and takes over those of an earlier picture whose pixels are the same.
// Even without any, it is about six times faster than image/png on screen content.
func encodePNG(v *view, earlier []band) ([]byte, []band) {
	size := v.size
	bands := make([]band, bandsIn(size.Y))
	inBands(size.Y, func() func(i, top, bottom int) {
		row := v.rower()
		return func(i, top, bottom int) {
			if key := v.key(top, bottom); i < len(earlier) && earlier[i].key == key {
				bands[i] = earlier[i]
			} else {
				bands[i] = compress(row, size.X, top, bottom)
				bands[i].key = key
			}
		}
	})

	stream := [][]byte{{0x78, 0x01}}
	sum := adler{a: 1}
	for _, b := range bands {
		stream = append(stream, b.data)
		sum.add(b.sum)
	}
	finalBlock := []byte{0x01, 0x00, 0x00, 0xff, 0xff}
	stream = append(stream, binary.BigEndian.AppendUint32(finalBlock, uint32(sum.b<<16|sum.a)))

	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(size.X)), uint32(size.Y))
	out := chunk([]byte("\x89PNG\r\n\x1a\n"), "IHDR", header, []byte{8, 2, 0, 0, 0})
	return chunk(chunk(out, "IDAT", stream...), "IEND"), bands
}

func chunk(out []byte, name string, parts ...[]byte) []byte {
	start := len(out)
	const frame = 12
	size := 2 * frame // The last chunk is empty.
	for _, p := range parts {
		size += len(p)
	}
	out = append(append(slices.Grow(out, size), 0, 0, 0, 0), name...)
	for _, p := range parts {
		out = append(out, p...)
	}
	binary.BigEndian.PutUint32(out[start:], uint32(len(out)-start-8))
	return binary.BigEndian.AppendUint32(out, crc32.ChecksumIEEE(out[start+4:]))
}

// A band is a run of rows as deflate blocks that end on a byte, and need no row
// above them, so that bands can be joined.
type band struct {
	key  bandKey
	data []byte
	sum  adler
}

// A bandKey stands for all that a band is made of.
type bandKey struct {
	from, to image.Point // the sizes of the source and of the view
	pixels   uint64
}

func (v *view) key(top, bottom int) bandKey {
	from, to := v.sources(top, bottom)
	r := v.src.Rect
	return bandKey{r.Size(), v.size, desktop.PixelSum(v.src, image.Rect(0, from, r.Dx(), to).Add(r.Min))}
}

var compressors = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.BestSpeed) // The level is valid.
	return w
}}

func compress(pixels func(y int, out []byte) []byte, width, top, bottom int) (b band) {
	const none, up = 0, 2
	var data bytes.Buffer
	w, _ := compressors.Get().(*flate.Writer)
	defer compressors.Put(w)
	w.Reset(&data)
	row, lines := make([]byte, 1+3*width), [2][]byte{make([]byte, 4*width), make([]byte, 4*width)}
	filter, above := byte(none), lines[1]
	for y := top; y < bottom; y++ {
		line := pixels(y, lines[(y-top)%2])
		b.sum.add(subtract(row, filter, line, above))
		_, _ = w.Write(row) // A bytes.Buffer takes every write.
		filter, above = up, line
	}
	_ = w.Flush()
	b.data = data.Bytes()
	return b
}

// subtract fills row with a filter's number and the difference of two lines of pixels, and
// returns its checksum. Most of a screen equals the line above, and costs one comparison.
func subtract(row []byte, filter byte, line, above []byte) adler {
	const span = 16 * 4
	clear(row)
	row[0] = filter
	n := uint64(len(row))
	sum := adler{a: uint64(filter), b: uint64(filter) * n, n: n}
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
