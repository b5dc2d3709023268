package desktop

import (
	"errors"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"
)

func TestRuneRangeInvertsUTF16(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := []rune(rapid.String().Draw(t, "text"))
		from := rapid.IntRange(0, len(text)).Draw(t, "from")
		to := rapid.IntRange(from, len(text)).Draw(t, "to")
		if caret, end := RuneRange(string(text), len(utf16.Encode(text[:from])), len(utf16.Encode(text[:to]))); caret != from || end != to {
			t.Fatalf("got %d to %d", caret, end)
		}
	})
}

func TestARangeThatIsNotInTheTextIsUnknown(t *testing.T) {
	for _, units := range [][2]int{{-1, -1}, {0, 4}, {2, 3}} {
		if caret, end := RuneRange("a🎉", units[0], units[1]); caret != -1 || end != -1 {
			t.Errorf("%v gave %d to %d", units, caret, end)
		}
	}
}

func TestOnlyAFiniteNumberIsOne(t *testing.T) {
	if n, err := ParseNumber(" -0.5\n"); n != -0.5 || err != nil {
		t.Errorf("got %v, %v", n, err)
	}
	for _, text := range []string{"", "five", "1,5", "NaN", "-Inf", "1e999"} {
		if _, err := ParseNumber(text); !errors.Is(err, InvalidArguments) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
