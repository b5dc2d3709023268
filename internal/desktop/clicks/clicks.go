// Package clicks keeps a click from being taken as the second of a double click,
// on desktops where apps tell the two apart by time and distance alone.
package clicks

import (
	"image"
	"slices"
	"sync"
	"time"

	"deskhand/internal/desktop"
)

// Toolkits take a press for the next of a double click if it comes within these
// limits of an earlier one. They are the widest defaults, at twice the scale.
const (
	doubleClickTime     = 510 * time.Millisecond
	doubleClickDistance = 10
	tripleClickTime     = 810 * time.Millisecond // after the press before the last, in GTK 3
)

type click struct {
	at     image.Point
	button desktop.MouseButton
	when   time.Time
}

// A History holds the presses that a later one may be joined to. The zero value is
// ready to use, and is safe for concurrent use.
type History struct {
	// Limits gives the person's own double click, on a desktop that tells it.
	Limits func() (within time.Duration, distance int)

	mu     sync.Mutex
	recent []click
}

// Apart finds a point for a press that begins a new click: at itself, or the
// nearest point of slack that is far enough from the recent presses. If there is
// none it says how long to wait before at will do.
func (h *History) Apart(at image.Point, button desktop.MouseButton, slack image.Rectangle) (image.Point, time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	within, distance := doubleClickTime, doubleClickDistance
	if h.Limits != nil {
		within, distance = h.Limits()
	}
	wait := func(p image.Point) (longest time.Duration) {
		for i, c := range h.recent {
			limit := within
			if i < len(h.recent)-1 {
				limit = max(within, tripleClickTime)
			}
			if d := p.Sub(c.at); c.button == button && max(d.X, -d.X, d.Y, -d.Y) <= distance {
				longest = max(longest, time.Until(c.when.Add(limit)))
			}
		}
		return longest
	}
	const margin = 3
	step, room := distance+1, slack.Inset(margin)
	for _, by := range []image.Point{{}, {step, 0}, {-step, 0}, {0, step}, {0, -step}, {2 * step, 0}, {-2 * step, 0}} {
		if p := at.Add(by); (by == image.Point{} || p.In(room)) && wait(p) == 0 {
			return p, 0
		}
	}
	return at, wait(at)
}

// Remember notes a press. Toolkits look back at the last, and GTK 3 at the one
// before as well for a triple click.
func (h *History) Remember(at image.Point, button desktop.MouseButton) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.recent = append(slices.Clone(h.recent[max(0, len(h.recent)-1):]), click{at, button, time.Now()})
}
