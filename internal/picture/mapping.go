// Package picture scales and encodes window pictures, and maps their pixels back
// to the window. It is pure.
package picture

import (
	"image"
	"math"
)

// The default caps. Within them no model provider scales a picture again, which
// would put the model's coordinates out of step with ours.
const (
	defaultSide = 1568
	defaultArea = 1_150_000
)

// Fit returns the size at which a picture is sent. For maxSide, -1 means the
// default caps, 0 the native size, and anything else the longest side allowed.
// It never enlarges.
func Fit(size image.Point, maxSide int) image.Point {
	longest := float64(max(size.X, size.Y))
	scale := 1.0
	switch {
	case maxSide < 0:
		scale = min(defaultSide/longest, math.Sqrt(defaultArea/float64(size.X*size.Y)))
	case maxSide > 0:
		scale = float64(maxSide) / longest
	}
	if scale >= 1 {
		return size
	}
	return times(size, scale)
}

func times(size image.Point, scale float64) image.Point {
	const epsilon = 1e-9 // keeps an exact product from rounding down
	return image.Pt(max(1, int(float64(size.X)*scale+epsilon)), max(1, int(float64(size.Y)*scale+epsilon)))
}

// A Mapping ties a picture's pixels to the part of a window that it shows.
type Mapping struct {
	Window image.Point     // the window's size when the picture was taken
	Region image.Rectangle // what the picture shows, in the window's units
	Size   image.Point     // the picture's size in pixels
}

// Whole returns the mapping of a picture of a whole window.
func Whole(window, size image.Point) Mapping {
	return Mapping{Window: window, Region: image.Rectangle{Max: window}, Size: size}
}

// ToWindow returns the window point under the pixel (x, y), and whether that
// pixel is in the picture.
func (m Mapping) ToWindow(x, y float64) (image.Point, bool) {
	if !(x >= 0 && y >= 0 && x < float64(m.Size.X) && y < float64(m.Size.Y)) {
		return image.Point{}, false
	}
	along := func(v float64, to, from int) int { return int((math.Floor(v) + 0.5) * float64(to) / float64(from)) }
	return m.Region.Min.Add(image.Pt(along(x, m.Region.Dx(), m.Size.X), along(y, m.Region.Dy(), m.Size.Y))), true
}

// ToPicture returns the pixel that shows a window point.
func (m Mapping) ToPicture(p image.Point) image.Point {
	return rescale(p.Sub(m.Region.Min), m.Size, m.Region.Size())
}

// RectToPicture returns the pixels that show a part of the window.
func (m Mapping) RectToPicture(r image.Rectangle) image.Rectangle {
	// The far edges are rounded up, by counting from the region's other corner.
	return image.Rectangle{Min: m.ToPicture(r.Min), Max: m.Size.Sub(rescale(m.Region.Max.Sub(r.Max), m.Size, m.Region.Size()))}
}

func rescale(p, to, from image.Point) image.Point {
	return image.Pt(p.X*to.X/max(1, from.X), p.Y*to.Y/max(1, from.Y))
}
