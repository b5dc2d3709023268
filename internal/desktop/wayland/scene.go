//go:build linux

package wayland

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/freedesktop"
)

// A scene is what a compositor shows at one moment, in its logical units.
type scene struct {
	panes   []pane      // from front to back
	outputs []output    // the main one first
	pointer image.Point // sway does not tell it
}

// A pane is a window and its place on the screen.
type pane struct {
	desktop.Window
	handle   string           // the compositor's own name for it
	area     image.Rectangle  // what its picture shows
	outer    image.Rectangle  // with the compositor's title bar and border
	popups   []popup          // oldest first; sway does not tell them
	xid      uint32           // under sway
	reported desktop.WindowID // its id in its app's own list, under other compositors of wlroots
	framed   uint32           // its X11 id, if area includes the frame
	x11      bool             // it is shown through XWayland
}

// A popup is an open menu, list or tooltip.
type popup struct {
	handle  string
	area    image.Rectangle
	surface image.Rectangle // with its shadow
}

type output struct {
	name       string
	area       image.Rectangle
	usable     image.Rectangle // what panels leave free
	scale      float64
	transform  string
	fullScreen bool // a window fills it
}

func (s *scene) pane(id desktop.WindowID) (pane, error) {
	i := slices.IndexFunc(s.panes, func(p pane) bool { return p.ID == id })
	if i < 0 {
		return pane{}, desktop.WindowGone.Errorf("window %d has closed. Call list_windows", id)
	}
	return s.panes[i], nil
}

// layout returns the extent of all outputs.
func (s *scene) layout() (all image.Rectangle) {
	for _, o := range s.outputs {
		all = all.Union(o.area)
	}
	return all
}

// covers returns the areas of the windows in front of p that overlap it.
func (s *scene) covers(p pane) (areas []image.Rectangle) {
	for _, o := range s.panes {
		if o.ID == p.ID {
			break
		}
		if o.OnScreen() && o.outer.Overlaps(p.area) {
			areas = append(areas, o.outer)
		}
	}
	return areas
}

// bleeding returns the windows under p, and the one that the person is in.
func (s *scene) bleeding(p pane) (others []desktop.Window) {
	below := false
	for _, o := range s.panes {
		if o.ID == p.ID {
			below = true
		} else if o.OnScreen() && (o.Active || below && o.outer.Overlaps(p.area)) {
			others = append(others, o.Window)
		}
	}
	return others
}

// shows reports whether the screen has p, or one of its popups, at a point.
func (s *scene) shows(p pane, at image.Point) bool {
	if !p.OnScreen() || !slices.ContainsFunc(s.outputs, func(o output) bool { return at.In(o.area) }) {
		return false
	}
	for _, o := range s.panes {
		if slices.ContainsFunc(o.popups, func(m popup) bool { return at.In(m.area) }) {
			return o.ID == p.ID
		}
	}
	return at.In(p.area) && !slices.ContainsFunc(s.covers(p), at.In)
}

// add completes a pane and puts it behind the others.
func (s *scene) add(p pane) {
	// A Wayland app counts from its own surface, so it is given no place. An X11 app counts
	// from the screen's corner, in units that are the compositor's only without scaling.
	p.Bounds = p.area.Sub(p.area.Min)
	if p.x11 && !slices.ContainsFunc(s.outputs, func(o output) bool { return o.scale != 1 || o.area.Min.X < 0 || o.area.Min.Y < 0 }) {
		p.Bounds, p.Placed = p.area, true
	}
	p.outer = p.outer.Union(p.area)
	p.App = appName(p.PID, p.AppID)
	s.panes = append(s.panes, p)
}

// runtimes start the names of programs that run many apps.
var runtimes = []string{"python", "java", "electron", "gjs", "node", "perl", "ruby", "mono", "wine", "bwrap", "ld-linux"}

// appName returns the name of a window's program, or the end of its app id where
// that says more.
func appName(pid int, appID string) string {
	// Chromium joins its arguments with spaces, which a path may have too.
	command := freedesktop.Processes{}.CommandLine(pid)
	path, _, _ := strings.Cut(command, " ")
	if running, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid)); err == nil && strings.HasPrefix(command, running+" ") {
		path = running
	}
	program := strings.TrimSuffix(filepath.Base("/"+path), ".bin")
	if program == "/" || slices.ContainsFunc(runtimes, func(r string) bool { return strings.HasPrefix(program, r) }) {
		program = cmp.Or(appID[strings.LastIndexByte(appID, '.')+1:], strings.Trim(program, "/"), "unknown")
	}
	return strings.ToLower(program)
}

// A box is a rectangle as compositors send it.
type box struct{ X, Y, Width, Height float64 }

func (b box) rect() image.Rectangle {
	return image.Rect(0, 0, round(b.Width), round(b.Height)).Add(image.Pt(round(b.X), round(b.Y)))
}

func round(v float64) int { return int(math.Round(v)) }

func scaled(r image.Rectangle, by float64) image.Rectangle {
	at := func(v int) int { return round(float64(v) * by) }
	return image.Rect(at(r.Min.X), at(r.Min.Y), at(r.Max.X), at(r.Max.Y))
}
