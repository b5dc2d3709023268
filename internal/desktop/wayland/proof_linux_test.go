package wayland

import (
	"image"
	"image/color"
	"image/draw"
	"maps"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"deskhand/internal/desktop"
)

func anyColour(t *rapid.T, name string) color.RGBA {
	level := rapid.OneOf(rapid.Uint8(), rapid.SampledFrom([]uint8{0, 255}))
	return color.RGBA{level.Draw(t, name), level.Draw(t, name), level.Draw(t, name), 255}
}

// The standard library plays the compositor.
func TestAProofKeepsTheWindowAndNoPixelOfAnOpaqueCover(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		window := image.NewRGBA(image.Rect(0, 0, 131, 90))
		draw.Draw(window, window.Rect, image.NewUniform(anyColour(t, "paper")), image.Point{}, draw.Src)
		noise := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for range 500 {
			window.Pix[4*noise.IntN(len(window.Pix)/4)+noise.IntN(3)] = uint8(noise.IntN(256))
		}
		place := rapid.IntRange(0, 130)
		cover := image.Rect(place.Draw(t, "x"), place.Draw(t, "y"), place.Draw(t, "x"), place.Draw(t, "y"))
		paint := image.NewUniform(anyColour(t, "cover"))
		frame := func(with tint) *image.RGBA {
			img, p := cloned(window), with.pixel()
			draw.Draw(img, img.Rect, image.NewUniform(color.RGBA{uint8(p >> 16), uint8(p >> 8), uint8(p), uint8(p >> 24)}), image.Point{}, draw.Over)
			draw.Draw(img, cover, paint, image.Point{}, draw.Src)
			return img
		}
		p := prove(frame(tint{}), frame(tints[0]), tints[0])
		p.retry(frame(tint{}), frame(tints[1]), tints[1])
		img := p.masked(1)
		for y := range img.Rect.Dy() {
			for x := range img.Rect.Dx() {
				at, got := image.Pt(x, y), img.RGBAAt(x, y)
				if at.In(cover) && got != unseenColour || !at.In(cover.Inset(-2*cell)) && got != window.RGBAAt(x, y) {
					t.Fatalf("%v is %v", at, got)
				}
			}
		}
	})
}

func TestWritingWithoutABackgroundIsNotLeftLegible(t *testing.T) {
	p := &proof{img: image.NewRGBA(image.Rect(0, 0, 200, 60))}
	for x := 20; x < 180; x += 5 {
		p.doubts = append(p.doubts, doubt{int32(p.img.PixOffset(x, 30)), unmoved})
	}
	img := p.masked(1)
	for x := 20; x < 180; x++ {
		if img.RGBAAt(x, 30) != unseenColour || img.RGBAAt(x, 25) != unseenColour {
			t.Fatalf("the gap at %d shows", x)
		}
	}
}

func TestAWindowIsFoundOnGNOMEsStageOnlyBeyondDoubt(t *testing.T) {
	whole, small := image.Rect(0, 32, 1600, 900), image.Rect(100, 100, 620, 580)
	for name, c := range map[string]struct {
		surfaces []image.Rectangle
		size     image.Point
		index    int
		want     image.Rectangle
	}{
		"alone in its size":         {[]image.Rectangle{small, whole}, small.Size(), 0, small},
		"in front of another":       {[]image.Rectangle{whole, whole}, whole.Size(), 1, whole},
		"at twice the scale":        {[]image.Rectangle{small}, image.Pt(260, 240), 0, small},
		"in Qt's frame":             {[]image.Rectangle{small}, image.Pt(514, 447), 0, image.Rect(103, 130, 617, 577)},
		"in a shadow":               {[]image.Rectangle{small}, image.Pt(398, 358), 0, image.Rectangle{}},
		"beside one of a like size": {[]image.Rectangle{small.Inset(-30), small}, small.Size(), 0, image.Rectangle{}},
	} {
		index, area, ok := stage{screen: image.Rect(0, 0, 1600, 900), windows: c.surfaces}.locate(c.size)
		if ok == c.want.Empty() || ok && (index != c.index || area != c.want) {
			t.Errorf("%s: got %d, %v, %v", name, index, area, ok)
		}
	}
}

func TestWindowsOfOneTitleArePairedOnlyByTheFocus(t *testing.T) {
	windows := []desktop.Window{{ID: 1, Title: "a"}, {ID: 2, Title: "a"}, {ID: 3, Title: "b - Chromium - Person 1"}}
	tasks := []toplevel{{serial: 7, title: "a"}, {serial: 8, title: "a"}, {serial: 9, title: "b - Chromium"}}
	if got := pair(windows, tasks, nil); !maps.Equal(got, map[desktop.WindowID]int{3: 9}) {
		t.Errorf("without a focus the pairs are %v", got)
	}
	windows[0].Active, tasks[1].active = true, true
	want := map[desktop.WindowID]int{1: 8, 2: 7, 3: 9}
	known := pair(windows, tasks, nil)
	windows[0].Active, windows[2].Title = false, "c"
	if later := pair(windows, tasks, known); !maps.Equal(known, want) || !maps.Equal(later, want) {
		t.Errorf("the pairs are %v, and later %v", known, later)
	}
}
