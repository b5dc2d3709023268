//go:build linux

package x11

import (
	"image"
	"slices"
	"time"
)

// Toolkits take a press for the next of a double click if it comes within these
// limits of an earlier one. They are the widest defaults, at twice the scale.
const (
	doubleClickTime     = 510 * time.Millisecond
	doubleClickDistance = 10
	tripleClickTime     = 810 * time.Millisecond // after the press before the last, in GTK 3
)

// A click is a press that an app has been sent.
type click struct {
	at     image.Point // on the screen
	button byte
	when   time.Time
}

// apart finds a point for a press that begins a new click: at itself, or the
// nearest point of slack that is far enough from the recent clicks. If there is
// none it says how long to wait before at will do.
func apart(recent []click, next click, slack image.Rectangle) (image.Point, time.Duration) {
	wait := func(p image.Point) (longest time.Duration) {
		for i, c := range recent {
			limit := doubleClickTime
			if i < len(recent)-1 {
				limit = tripleClickTime
			}
			if d := p.Sub(c.at); c.button == next.button && max(d.X, -d.X, d.Y, -d.Y) <= doubleClickDistance {
				longest = max(longest, c.when.Add(limit).Sub(next.when))
			}
		}
		return longest
	}
	const step, margin = doubleClickDistance + 1, 3
	room := slack.Inset(margin)
	for _, by := range []image.Point{{}, {step, 0}, {-step, 0}, {0, step}, {0, -step}, {2 * step, 0}, {-2 * step, 0}} {
		if p := next.at.Add(by); (by == image.Point{} || p.In(room)) && wait(p) == 0 {
			return p, 0
		}
	}
	return next.at, wait(next.at)
}

// remember adds a press to those that a later one may be joined to. Toolkits
// look back at the last, and GTK 3 at the one before as well for a triple click.
func remember(recent []click, c click) []click {
	return append(slices.Clone(recent[max(0, len(recent)-1):]), c)
}
