package picture

import (
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"sync/atomic"
)

// MaxBytes is the largest picture that every host takes.
const MaxBytes = 3_500_000 * 3 / 4

// A Picture is an encoded picture of a window, or of a part of one.
type Picture struct {
	Mapping
	Data []byte
	MIME string
}

// An Encoder makes pictures of whole windows. It keeps the compressed form of the
// last, and encodes only where the next has other pixels. The zero value is ready for
// use, and safe for concurrent use.
type Encoder struct{ last atomic.Pointer[[]band] }

// Of returns the picture of a whole window, whose pixels are img and whose size
// in its own units is window. It is a PNG, unless that would exceed [MaxBytes].
// maxSide is as for [Fit].
func (e *Encoder) Of(img *image.RGBA, window image.Point, maxSide int) *Picture {
	m := Whole(window, Fit(img.Rect.Size(), maxSide))
	data, bands := encodePNG(newView(img, m.Size), *cmp.Or(e.last.Load(), new([]band)))
	if len(data) > MaxBytes {
		return asJPEG(m, Scale(img, m.Size))
	}
	e.last.Store(&bands)
	return &Picture{Mapping: m, Data: data, MIME: "image/png"}
}

// Zoom returns a JPEG of region and a margin of a fifth around it, enlarged up
// to four times and at most 500 pixels wide.
func Zoom(img *image.RGBA, window image.Point, region image.Rectangle) *Picture {
	const maxWidth, maxHeight, maxGain = 500, 1000, 4
	margin := region.Size().Div(5)
	region = image.Rectangle{Min: region.Min.Sub(margin), Max: region.Max.Add(margin)}.Intersect(image.Rectangle{Max: window})
	pixels := Whole(window, img.Rect.Size()).RectToPicture(region)
	crop, _ := img.SubImage(pixels).(*image.RGBA)
	size := times(pixels.Size(), min(maxGain, maxWidth/float64(pixels.Dx()), maxHeight/float64(pixels.Dy())))
	return asJPEG(Mapping{Window: window, Region: region, Size: size}, Scale(crop, size))
}

func asJPEG(m Mapping, img *image.RGBA) *Picture {
	var data []byte
	for quality := 85; quality > 0; quality -= 20 {
		if data = encodeJPEG(img, quality); len(data) <= MaxBytes {
			break
		}
	}
	return &Picture{Mapping: m, Data: data, MIME: "image/jpeg"}
}

// Blank paints over a part of the window, given in the window's units, and returns its pixels' area.
func Blank(img *image.RGBA, window image.Point, part image.Rectangle) image.Rectangle {
	area := Whole(window, img.Rect.Size()).RectToPicture(part)
	draw.Draw(img, area, image.Black, image.Point{}, draw.Src)
	return area
}

// Marked returns img as a PNG, with a red cross through each of the marks.
func Marked(img image.Image, marks ...image.Point) []byte {
	const arm = 12
	out := image.NewRGBA(img.Bounds())
	draw.Draw(out, out.Rect, img, out.Rect.Min, draw.Src)
	red := image.NewUniform(color.RGBA{R: 255, A: 255})
	for _, at := range marks {
		draw.Draw(out, image.Rect(-arm, -1, arm+1, 2).Add(at), red, image.Point{}, draw.Src)
		draw.Draw(out, image.Rect(-1, -arm, 2, arm+1).Add(at), red, image.Point{}, draw.Src)
	}
	data, _ := encodePNG(newView(out, out.Rect.Size()), nil)
	return data
}
