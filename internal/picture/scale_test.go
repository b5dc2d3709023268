package picture_test

import (
	"fmt"
	"image"
	"image/color"
	"testing"

	"deskhand/internal/picture"
)

func BenchmarkScale(b *testing.B) {
	for _, size := range []image.Point{{1400, 900}, {1920, 1080}, {2560, 1440}, {3840, 2160}} {
		img := plain(size, color.White)
		b.Run(fmt.Sprint(size.X), func(b *testing.B) {
			for b.Loop() {
				picture.Scale(img, picture.Fit(size, -1))
			}
		})
	}
}
