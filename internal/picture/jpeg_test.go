package picture

import (
	"bytes"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"runtime"
	"testing"

	"pgregory.net/rapid"
)

func TestJPEGInStripesDecodesLikeOneMadeWhole(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(maxWorkers))
	rapid.Check(t, func(t *rapid.T) {
		img := image.NewRGBA(image.Rect(0, 0, rapid.IntRange(1, 40).Draw(t, "width"), rapid.IntRange(1, 400).Draw(t, "height")).Add(image.Pt(3, 5)))
		_, _ = rand.NewChaCha8([32]byte{rapid.Byte().Draw(t, "seed")}).Read(img.Pix)
		var whole bytes.Buffer
		if err := jpeg.Encode(&whole, img, &jpeg.Options{Quality: 85}); err != nil {
			t.Fatal(err)
		}
		want, _ := jpeg.Decode(&whole)
		got, err := jpeg.Decode(bytes.NewReader(encodeJPEG(img, 85)))
		if err != nil || got.Bounds() != want.Bounds() {
			t.Fatalf("it does not decode to %v: %v", want.Bounds(), err)
		}
		for y := range img.Rect.Dy() {
			for x := range img.Rect.Dx() {
				if got.At(x, y) != want.At(x, y) {
					t.Fatalf("(%d, %d) is %v, want %v", x, y, got.At(x, y), want.At(x, y))
				}
			}
		}
	})
}
