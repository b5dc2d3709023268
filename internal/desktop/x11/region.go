//go:build linux

package x11

import "image"

// A region is a set of pixels, held as rectangles that do not overlap.
type region []image.Rectangle

// minus returns the region without the pixels of cut.
func (r region) minus(cut image.Rectangle) region {
	var rest region
	for _, a := range r {
		in := a.Intersect(cut)
		if in.Empty() {
			rest = append(rest, a)
			continue
		}
		for _, part := range []image.Rectangle{
			image.Rect(a.Min.X, a.Min.Y, a.Max.X, in.Min.Y),
			image.Rect(a.Min.X, in.Max.Y, a.Max.X, a.Max.Y),
			image.Rect(a.Min.X, in.Min.Y, in.Min.X, in.Max.Y),
			image.Rect(in.Max.X, in.Min.Y, a.Max.X, in.Max.Y),
		} {
			if !part.Empty() {
				rest = append(rest, part)
			}
		}
	}
	return rest
}

// obscured returns the part of a window that is off the screen or under a cover,
// relative to its top left.
func obscured(window, screen image.Rectangle, covers []layer) region {
	showing := region{window.Intersect(screen)}
	for _, l := range covers {
		if !l.invisible {
			showing = showing.minus(l.bounds)
		}
	}
	hidden := region{window.Sub(window.Min)}
	for _, r := range showing {
		hidden = hidden.minus(r.Sub(window.Min))
	}
	return hidden
}
