package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
	"math"
	"slices"
	"sync"
)

// The markers of a JPEG file, each of which follows the byte 0xff.
const (
	markFrame    = 0xc0
	markRestart  = 0xd0
	markEnd      = 0xd9
	markScan     = 0xda
	markInterval = 0xdd
)

// encodeJPEG has image/jpeg encode stripes side by side, and joins them. After a
// restart marker a decoder starts afresh, as the encoder of each stripe did.
func encodeJPEG(img *image.RGBA, quality int) []byte {
	const unit = 16 // the side of the squares that image/jpeg codes
	size := img.Rect.Size()
	across, down := (size.X+unit-1)/unit, (size.Y+unit-1)/unit
	n := workersFor(size.Y)
	if across*down > math.MaxUint16 {
		n = 1 // The interval might not fit its field.
	}
	rows := (down + n - 1) / n
	files := make([]bytes.Buffer, (down+rows-1)/rows)
	var wg sync.WaitGroup
	for i := range files {
		part := image.Rect(0, i*rows*unit, size.X, (i+1)*rows*unit).Add(img.Rect.Min)
		wg.Go(func() { _ = jpeg.Encode(&files[i], img.SubImage(part), &jpeg.Options{Quality: quality}) }) // No window is too large for JPEG.
	}
	wg.Wait()
	first := files[0].Bytes()
	if len(files) == 1 {
		return first
	}

	frame, _ := segment(first, markFrame)
	binary.BigEndian.PutUint16(first[frame+5:], uint16(size.Y))
	scan, data := segment(first, markScan)
	interval := binary.BigEndian.AppendUint16([]byte{0xff, markInterval, 0, 4}, uint16(across*rows))
	out := slices.Concat(first[:scan], interval, first[scan:data])
	for i := range files {
		out = append(out, files[i].Bytes()[data:]...) // Their headers are equally long.
		out[len(out)-1] = markRestart + byte(i%8)
	}
	out[len(out)-1] = markEnd
	return out
}

// segment returns where the header's segment with this marker starts and ends.
func segment(file []byte, marker byte) (start, end int) {
	for end = 2; ; {
		start, end = end, end+2+int(binary.BigEndian.Uint16(file[end+2:]))
		if file[start+1] == marker {
			return start, end
		}
	}
}
