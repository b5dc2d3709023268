package desktop

import (
	"hash/maphash"
	"image"
)

var pixelSeed = maphash.MakeSeed()

// PixelSum returns a number that, within this process, tells these areas of img from
// the same areas with any other pixels.
func PixelSum(img *image.RGBA, areas ...image.Rectangle) (sum uint64) {
	for _, r := range areas {
		r = r.Intersect(img.Rect)
		for y := r.Min.Y; y < r.Max.Y; y++ {
			row := maphash.Bytes(pixelSeed, img.Pix[img.PixOffset(r.Min.X, y):][:4*r.Dx()])
			sum = maphash.Comparable(pixelSeed, [2]uint64{sum, row})
		}
	}
	return sum
}
