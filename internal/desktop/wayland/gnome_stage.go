//go:build linux

package wayland

import (
	"image"
	"slices"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/atspi"
)

// A stage is what GNOME Shell shows, as it tells screen readers. It names no window.
type stage struct {
	screen  image.Rectangle
	windows []image.Rectangle // surfaces, menus included, from back to front
	above   []image.Rectangle // the shell's own panels, banners and dialogs
}

// stageDepth reaches the stage, its one group, the groups in that, and the windows.
const stageDepth = 4

func stageOf(tops []atspi.Actor) (s stage) {
	isWindows := func(a atspi.Actor) bool { return a.Name == "Window group" }
	if len(tops) != 1 || len(tops[0].Children) == 0 {
		return s
	}
	all := tops[0].Children[0]
	first := slices.IndexFunc(all.Children, isWindows)
	if first < 0 {
		return s
	}
	s.screen = all.Area
	for i, a := range all.Children[first].Children {
		if i > 0 || a.Name != "" { // The first is the wallpaper.
			s.windows = append(s.windows, areasOf(a)...)
		}
	}
	s.above = areasOf(slices.Concat(all.Children[first+1:], tops[0].Children[1:])...)
	return s
}

func areasOf(actors ...atspi.Actor) (areas []image.Rectangle) {
	for _, a := range actors {
		if a.Area.Empty() {
			areas = append(areas, areasOf(a.Children...)...)
		} else {
			areas = append(areas, a.Area)
		}
	}
	return areas
}

// maxShadow is the most that a toolkit draws around a window, on one side.
const maxShadow = 72

// locate returns which surface is the active window's, and where the window is in it.
// It goes by size, so it wants no other surface that could be the window's.
func (s stage) locate(size image.Point) (index int, area image.Rectangle, ok bool) {
	index = -1
	for i, surface := range s.windows {
		for scale := 1; scale <= 3; scale++ {
			gap := surface.Size().Div(scale).Sub(size)
			if !gap.In(image.Rect(0, 0, 2*maxShadow+1, 2*maxShadow+50)) {
				continue
			}
			// Of maximized windows the active one is in front, since none can be kept on top.
			if index >= 0 && (surface != s.windows[index] || surface.Dx() != s.screen.Dx()) {
				return 0, area, false
			}
			// Qt's own decoration is as wide below as at the sides. A shadow is not.
			const qtBorders = 24
			at := image.Pt(gap.X/2, gap.Y-gap.X/2)
			index, area = i, image.Rectangle{at.Mul(scale), at.Add(size).Mul(scale)}.Add(surface.Min)
			ok = gap.X <= qtBorders && gap.Y >= gap.X && (gap.X > 0 || gap.Y == 0)
		}
	}
	return index, area, ok
}

// foreign returns the parts of a window's area that may show something else. content is
// what the window's widgets fill, or empty if that is not known.
func (s stage) foreign(index int, area, content image.Rectangle) (parts []image.Rectangle) {
	parts = slices.Concat(s.windows[index+1:], s.above)
	const corner = 16
	var doubtful []image.Rectangle
	switch {
	case area != s.windows[index] || area.Dx() == s.screen.Dx(): // It has no shadow.
	case !content.Empty() && content.Inset(-corner/2).In(area):
		doubtful = rim(area, content)
		for _, at := range []image.Point{content.Min, content.Max, {content.Min.X, content.Max.Y}, {content.Max.X, content.Min.Y}} {
			doubtful = append(doubtful, image.Rectangle{at, at}.Inset(-corner))
		}
	default:
		doubtful = rim(area, area.Inset(maxShadow+corner))
	}
	for _, below := range s.windows[:index] {
		for _, part := range doubtful {
			parts = append(parts, part.Intersect(below))
		}
	}
	return parts
}

func rim(outer, inner image.Rectangle) []image.Rectangle {
	return []image.Rectangle{
		{outer.Min, image.Pt(outer.Max.X, inner.Min.Y)}, {image.Pt(outer.Min.X, inner.Max.Y), outer.Max},
		{outer.Min, image.Pt(inner.Min.X, outer.Max.Y)}, {image.Pt(inner.Max.X, outer.Min.Y), outer.Max},
	}
}

// contentOf returns the area that the widgets of a window's tree fill.
func contentOf(tree *desktop.Element) (area image.Rectangle) {
	if tree != nil {
		for _, child := range tree.Children {
			if child.Role != desktop.Menu {
				area = area.Union(child.Bounds)
			}
		}
	}
	return area
}
