//go:build windows

package winapi

import (
	"image"
	"slices"
)

// A Scope is all that belongs to one top-level window at one moment.
type Scope struct {
	Window HWND
	Popups []HWND      // its open menus and lists, from back to front
	Focus  HWND        // the control that gets its keys
	Origin image.Point // the top left of its picture on the screen
}

// Owns reports whether h is, or lies in, the window or one of its popups.
func (s Scope) Owns(h HWND) bool {
	root := h.Root()
	return root == s.Window || slices.Contains(s.Popups, root)
}

// Local returns a rectangle of the screen in the window's coordinates.
func (s Scope) Local(r image.Rectangle) image.Rectangle {
	if r.Empty() {
		return image.Rectangle{}
	}
	return r.Sub(s.Origin)
}
