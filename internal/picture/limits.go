package picture

import (
	"image"
	"math"
)

// Limits are the longest side and the area beyond which a host rescales a picture or refuses it.
type Limits struct{ Longest, Area int }

// Side tightens a maxSide for [Fit], so that a picture of this size is within l.
func (l Limits) Side(size image.Point, maxSide int) int {
	fitted := Fit(size, maxSide)
	longest := max(fitted.X, fitted.Y)
	if longest <= l.Longest && fitted.X*fitted.Y <= l.Area {
		return maxSide
	}
	side := min(l.Longest, longest, int(float64(longest)*math.Sqrt(float64(l.Area)/float64(fitted.X*fitted.Y))))
	for ; side > 1; side-- { // The other side may be rounded up.
		if fitted = Fit(size, side); fitted.X*fitted.Y <= l.Area {
			break
		}
	}
	return side
}
