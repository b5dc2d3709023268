package desktop_test

import (
	"testing"

	"deskhand/internal/desktop"
)

func TestShownNumbersLoseTheirUnits(t *testing.T) {
	for text, want := range map[string]float64{"  45.00°": 45, " 292%": 292, "$5": 5, "1,5 cm": 1.5, "−3 px": -3, "-.5": -0.5} {
		if got, ok := desktop.ShownNumber(text); !ok || got != want {
			t.Errorf("%q is %g, %t, want %g", text, got, ok, want)
		}
	}
	for _, text := range []string{"", "auto", "NaN", "12:30", "1,234.5", "3 of 4"} {
		if got, ok := desktop.ShownNumber(text); ok {
			t.Errorf("%q is %g", text, got)
		}
	}
}
