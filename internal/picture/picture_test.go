package picture_test

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"pgregory.net/rapid"

	"deskhand/internal/picture"
)

func sizeUpTo(t *rapid.T, label string, most int) image.Point {
	return image.Pt(rapid.IntRange(1, most).Draw(t, label+" width"), rapid.IntRange(1, most).Draw(t, label+" height"))
}

func partOf(t *rapid.T, size image.Point) image.Rectangle {
	x, y := rapid.IntRange(0, size.X-1).Draw(t, "left"), rapid.IntRange(0, size.Y-1).Draw(t, "top")
	return image.Rect(x, y, rapid.IntRange(x+1, size.X).Draw(t, "right"), rapid.IntRange(y+1, size.Y).Draw(t, "bottom"))
}

func plain(size image.Point, c color.Color) *image.RGBA {
	img := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(img, img.Rect, image.NewUniform(c), image.Point{}, draw.Src)
	return img
}

func decoded(t rapid.TB, p *picture.Picture) image.Image {
	img, kind, err := image.Decode(bytes.NewReader(p.Data))
	if err != nil || "image/"+kind != p.MIME || img.Bounds().Size() != p.Size || len(p.Data) > picture.MaxBytes {
		t.Fatalf("a %s of %d bytes and %v decodes as %q: %v", p.MIME, len(p.Data), p.Size, kind, err)
	}
	return img
}

// The picture has runs that repeat the line above, and a stride, as a part of a screen has.
func checkRoundTrip(t *rapid.T) {
	size := image.Pt(rapid.IntRange(1, 70).Draw(t, "width"), rapid.IntRange(1, 300).Draw(t, "height"))
	screen, random := plain(size.Add(image.Pt(3, 3)), color.White), rand.NewChaCha8([32]byte{rapid.Byte().Draw(t, "seed")})
	img := screen.SubImage(image.Rectangle{Max: size}).(*image.RGBA)
	for range rapid.IntRange(0, 4).Draw(t, "parts") {
		part := partOf(t, size)
		for y := part.Min.Y; y < part.Max.Y; y++ {
			_, _ = random.Read(img.Pix[img.PixOffset(part.Min.X, y):][:4*part.Dx()])
		}
	}
	got := decoded(t, new(picture.Encoder).Of(img, size, 0)).(*image.RGBA)
	for y := range size.Y {
		for x := range size.X {
			if want := img.RGBAAt(x, y); got.RGBAAt(x, y) != (color.RGBA{want.R, want.G, want.B, 0xff}) {
				t.Fatalf("pixel %d,%d is %v, want %v", x, y, got.RGBAAt(x, y), want)
			}
		}
	}
}

func TestPNGDecodesToTheSamePixels(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4)) // The processors share its bands.
	rapid.Check(t, checkRoundTrip)
}

func TestAnEncodersLastPictureNeverShowsInItsNext(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var used picture.Encoder
		img := plain(sizeUpTo(t, "first", 200), color.White)
		for side := 0; ; {
			size := img.Rect.Size()
			if got, want := used.Of(img, size, side), new(picture.Encoder).Of(img, size, side); !bytes.Equal(got.Data, want.Data) {
				t.Fatalf("the picture of %v at side %d is not that of a new encoder", size, side)
			}
			switch rapid.IntRange(0, 9).Draw(t, "change") {
			case 0:
				return
			case 1:
				img = plain(size.Add(sizeUpTo(t, "growth", 3)).Sub(image.Pt(1, 1)), color.White)
			case 2, 3:
				side = rapid.IntRange(0, 200).Draw(t, "side")
			default:
				at := partOf(t, size).Min
				img.Pix[img.PixOffset(at.X, at.Y)+rapid.IntRange(0, 2).Draw(t, "channel")] ^= 0xff
			}
		}
	})
}

func FuzzPNG(f *testing.F) {
	f.Add(bytes.Repeat([]byte{0x5a, 3, 0xf1}, 200))
	f.Fuzz(rapid.MakeFuzz(checkRoundTrip))
}

func TestPictureThatDoesNotCompressStaysWithinTheByteCap(t *testing.T) {
	img := plain(image.Pt(1300, 880), color.White)
	_, _ = rand.NewChaCha8([32]byte{}).Read(img.Pix)
	if p := new(picture.Encoder).Of(img, img.Rect.Size(), -1); decoded(t, p).Bounds() != img.Rect || p.MIME != "image/jpeg" {
		t.Errorf("it is a %s of %v", p.MIME, p.Size)
	}
}

func TestFitKeepsTheCapsAndTheShapeAndNoMore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size, maxSide := sizeUpTo(t, "window", 16384), rapid.IntRange(-1, 4000).Draw(t, "longest side")
		fits := func(s image.Point) bool {
			longest := max(s.X, s.Y)
			return maxSide == 0 || longest <= maxSide || maxSide < 0 && longest <= 1568 && s.X*s.Y <= 1_150_000
		}
		got := picture.Fit(size, maxSide)
		skew := math.Abs(float64(got.X*size.Y - got.Y*size.X))
		if !fits(got) || min(got.X, got.Y) < 1 || skew > float64(max(size.X, size.Y)) || got != size && (fits(size) || fits(got.Add(image.Pt(2, 2)))) {
			t.Fatalf("it is %v", got)
		}
	})
}

func TestPixelsAndPointsMapToEachOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		window := sizeUpTo(t, "window", 4000)
		m := picture.Mapping{Window: window, Region: partOf(t, window), Size: sizeUpTo(t, "picture", 2000)}
		x, y := rapid.Float64Range(-5, float64(m.Size.X)+5).Draw(t, "x"), rapid.Float64Range(0, float64(m.Size.Y)+5).Draw(t, "y")
		at, ok := m.ToWindow(x, y)
		if ok != (x >= 0 && x < float64(m.Size.X) && y < float64(m.Size.Y)) || ok && !at.In(m.Region) {
			t.Fatalf("it is at %v: %t", at, ok)
		}
		if shown := m.RectToPicture(image.Rectangle{at, at.Add(image.Pt(1, 1))}); ok && !image.Pt(int(x), int(y)).In(shown) {
			t.Fatalf("it is at %v, which shows in %v", at, shown)
		}
	})
	if _, ok := picture.Whole(image.Pt(9, 9), image.Pt(9, 9)).ToWindow(math.NaN(), 1); ok {
		t.Error("NaN is in the picture")
	}
}

func TestScalingKeepsColoursAndThinLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := sizeUpTo(t, "source", 300)
		to := picture.Fit(size, rapid.IntRange(max(size.X, size.Y)/8+1, 300).Draw(t, "longest side")).Mul(rapid.IntRange(1, 2).Draw(t, "gain"))
		c := color.RGBA{rapid.ByteMin(200).Draw(t, "red"), rapid.Byte().Draw(t, "green"), rapid.Byte().Draw(t, "blue"), 0xff}
		img, want := plain(size, c), plain(to, c)
		if !bytes.Equal(picture.Scale(img, to).Pix, want.Pix) {
			t.Fatalf("a plain colour changed at %v", to)
		}
		x := rapid.IntRange(0, size.X-1).Draw(t, "line")
		draw.Draw(img, image.Rect(x, 0, x+1, size.Y), image.Black, image.Point{}, draw.Src)
		if bytes.Equal(picture.Scale(img, to).Pix, want.Pix) {
			t.Fatalf("the line is lost at %v", to)
		}
	})
}

func TestZoomShowsItsRegionWithinItsCaps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		window, quarters := sizeUpTo(t, "window", 200), rapid.IntRange(4, 12).Draw(t, "scale in quarters")
		region := partOf(t, window)
		p := picture.Zoom(plain(window.Mul(quarters).Div(4), color.White), window, region)
		if decoded(t, p); p.Size.X > 500 || !region.In(p.Region) || !p.Region.In(image.Rectangle{Max: window}) {
			t.Fatalf("it is %+v", p.Mapping)
		}
	})
}

func TestBlankCoversEveryPixelThatShowsThePart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		window, quarters := sizeUpTo(t, "window", 40).Mul(4), rapid.IntRange(4, 12).Draw(t, "scale in quarters")
		img, part := plain(window.Mul(quarters).Div(4), color.White), partOf(t, window)
		picture.Blank(img, window, part)
		last := part.Max.Mul(quarters).Sub(image.Pt(1, 1)).Div(4)
		for _, p := range []image.Point{part.Min.Mul(quarters).Div(4), last} {
			if img.RGBAAt(p.X, p.Y).R != 0 {
				t.Fatalf("%v is not covered", p)
			}
		}
	})
}
