package picture

import (
	"image"
	"testing"

	"pgregory.net/rapid"
)

func TestAHostsLimitsHoldAndShrinkNoMoreThanNeeded(t *testing.T) {
	limits := Limits{Longest: 2000, Area: 640_000}
	rapid.Check(t, func(t *rapid.T) {
		size := image.Pt(rapid.IntRange(1, 8000).Draw(t, "width"), rapid.IntRange(1, 8000).Draw(t, "height"))
		maxSide := rapid.IntRange(-1, 5000).Draw(t, "maxSide")
		free, got := Fit(size, maxSide), Fit(size, limits.Side(size, maxSide))
		longest := max(got.X, got.Y)
		if longest > limits.Longest || got.X*got.Y > limits.Area || longest > max(free.X, free.Y) {
			t.Fatalf("%v instead of %v", got, free)
		}
		if got != free && longest < limits.Longest-1 && got.X*got.Y < limits.Area*98/100 {
			t.Fatalf("%v is needlessly small for %v", got, free)
		}
	})
}
