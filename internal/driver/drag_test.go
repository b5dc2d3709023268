package driver_test

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"deskhand/internal/driver"
)

func TestADragGivesItsShortFirstMoveAndItsLastFramesOfTheirOwn(t *testing.T) {
	const frame = time.Second / 60
	for _, way := range []image.Point{{300, 90}, {-40, 100}, {7, 0}, {0, -3}} {
		for _, steps := range []int{1, 2, 20} {
			onDesk(t, func(d *desk) {
				var times []time.Time
				d.fake.Intercept(func(_ context.Context, method string) error {
					if method == "Pointer" {
						times = append(times, time.Now())
					}
					return nil
				})
				from := image.Pt(300, 300)
				to := from.Add(way)
				d.must(d.try(at(300, 300), driver.Drag{To: driver.Pixel{X: float64(to.X), Y: float64(to.Y)}, Steps: steps}))
				moves := slices.DeleteFunc(d.form.Log(), func(line string) bool { return !strings.HasPrefix(line, "move ") })
				var first image.Point
				_, err := fmt.Sscanf(moves[1], "move %d,%d", &first.X, &first.Y)
				d.must(err)
				last := len(moves) - 1
				if !first.Sub(from).In(image.Rect(-5, -5, 6, 6)) || moves[last] != fmt.Sprintf("move %d,%d", to.X, to.Y) {
					t.Errorf("by %v in %d steps: %q", way, steps, moves)
				}
				if !way.In(image.Rect(-5, -5, 6, 6)) && min(times[2].Sub(times[1]), times[last].Sub(times[last-1])) < frame {
					t.Errorf("by %v in %d steps: moves share a frame: %v", way, steps, times)
				}
			})
		}
	}
}
