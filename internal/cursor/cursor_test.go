package cursor

import (
	"errors"
	"image/color"
	"testing"

	"pgregory.net/rapid"

	"deskhand/internal/desktop"
)

// How the cursor moves and hides is tested in package tools.

func TestColourIsReadAsCSSWritesIt(t *testing.T) {
	red := color.NRGBA{R: 0xff, A: 0xff}
	for text, want := range map[string]color.NRGBA{
		"Red": red, "#f00": red, "#FF0000": red, "ff0000": red, "#01020304": {1, 2, 3, 4}, "": {}, "#ff": {}, "#gg0000": {}, "+1234567": {}, "é!": {},
	} {
		if got, err := ParseColor(text); got != want || errors.Is(err, desktop.InvalidArguments) != (want == color.NRGBA{}) {
			t.Errorf("%q gave %v and %v", text, got, err)
		}
	}
}

func TestAnyStyleShowsAnArrowAndStaysSmall(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, _, _ := New(rapid.StringN(0, 24, -1).Draw(t, "label"), nil).State()
		s.Size, s.Opacity = rapid.IntRange(8, 96).Draw(t, "size"), rapid.Float64Range(0.1, 1).Draw(t, "opacity")
		img := s.render()
		if alpha := img.RGBAAt(s.Size/8, s.Size/2).A; alpha == 0 || float64(alpha) > 255*s.Opacity || img.Rect.Dx() > 16*s.Size || img.Rect.Dy() > 2*s.Size {
			t.Fatalf("the sprite is %v, and the arrow's alpha %d", img.Rect, alpha)
		}
	})
}
