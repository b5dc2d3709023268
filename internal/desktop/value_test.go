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

func TestShownNumbersLoseTheirUnits(t *testing.T) {
	for text, want := range map[string]float64{"  45.00°": 45, " 292%": 292, "$5": 5, "1,5 cm": 1.5, "−3 px": -3, "-.5": -0.5} {
		if got, ok := ShownNumber(text); !ok || got != want {
			t.Errorf("%q is %g, %t, want %g", text, got, ok, want)
		}
	}
	for _, text := range []string{"", "auto", "NaN", "12:30", "1,234.5", "3 of 4"} {
		if got, ok := ShownNumber(text); ok {
			t.Errorf("%q is %g", text, got)
		}
	}
}
