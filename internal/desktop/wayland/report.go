//go:build linux

package wayland

import (
	"encoding/json"
	"hash/fnv"
	"image"
	"math"
	"slices"

	"deskhand/internal/desktop"
)

// A report is the scene as deskhand's scripts in GNOME Shell and KWin tell it.
type report struct {
	Windows []reported // from back to front, popups included
	Outputs []struct {
		Area  box
		Scale float64
	}
	Pointer struct{ X, Y float64 }
}

type reported struct {
	ID, Owner                string
	PID                      int
	AppID, Title             string
	Area, Outer, Surface     box
	Popup, Shell, Dialog     bool
	Modal, Active, Minimized bool
	OtherSpace, X11          bool
	Framed                   uint32 // the X11 id of a window whose Area includes its frame
}

// windowID returns a short number for a compositor's own name of a window.
func windowID(handle string) desktop.WindowID {
	if handle == "" {
		return 0
	}
	h := fnv.New32a()
	_, _ = h.Write([]byte(handle))
	return desktop.WindowID(h.Sum32()) + 1
}

func parseReport(text string) (*scene, error) {
	var r report
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		return nil, desktop.NoDesktop.Errorf("the compositor's list of windows cannot be read (%w). Run `deskhand doctor`", err)
	}
	s := &scene{pointer: image.Pt(round(r.Pointer.X), round(r.Pointer.Y))}
	for _, o := range r.Outputs {
		s.outputs = append(s.outputs, output{area: o.Area.rect(), scale: max(o.Scale, 1)})
	}
	popups := map[string][]popup{}
	for _, w := range r.Windows {
		if w.Popup {
			owner := r.ownerOf(w)
			popups[owner] = append(popups[owner], popup{w.ID, w.Area.rect(), w.Surface.rect()})
		}
	}
	for _, w := range slices.Backward(r.Windows) {
		if w.Popup || w.ID == "" {
			continue
		}
		p := pane{
			handle: w.ID, area: w.Area.rect(), outer: w.Outer.rect(), popups: popups[w.ID], x11: w.X11, framed: w.Framed,
			ID: windowID(w.ID), PID: w.PID, AppID: w.AppID, Title: w.Title, Owner: windowID(w.Owner), Modal: w.Modal && w.Owner != "",
			Surface: w.Surface.rect().Sub(w.Area.rect().Min), Active: w.Active, Minimized: w.Minimized, OtherSpace: w.OtherSpace,
		}
		switch {
		case w.Shell:
			p.Kind = desktop.ShellWindow
		case w.Dialog || w.Owner != "":
			p.Kind = desktop.DialogWindow
		}
		s.add(p)
	}
	return s, nil
}

// ownerOf returns the window that a popup belongs to. An X11 popup may name none,
// and is then its program's, if that has the focus.
func (r report) ownerOf(w reported) string {
	for range r.Windows { // The bound guards against owners that form a cycle.
		i := slices.IndexFunc(r.Windows, func(o reported) bool {
			return o.ID == w.Owner || w.Owner == "" && o.Active && o.PID == w.PID && o.PID != 0
		})
		if i < 0 {
			break
		}
		if w = r.Windows[i]; !w.Popup {
			return w.ID
		}
	}
	return ""
}

// skew returns by how many pixels a picture is too high or too low to show an area.
func skew(img image.Image, area image.Rectangle) float64 {
	size := img.Bounds().Size()
	return math.Abs(float64(size.Y) - float64(size.X*area.Dy())/float64(area.Dx()))
}

// compose lays a window's popups over its own picture. shoot returns the pixels of
// one surface, and the area of the screen that they span.
func compose(p pane, shoot func(popup) (image.Image, image.Rectangle, error)) (*image.RGBA, error) {
	img, span, err := shoot(popup{p.handle, p.area, p.Surface.Add(p.area.Min)})
	if err != nil {
		return nil, err
	}
	if !p.area.In(span.Inset(-1)) || span.Empty() {
		return nil, errMoving
	}
	scale := float64(img.Bounds().Dx()) / float64(span.Dx())
	if skew(img, span) > 2 {
		return nil, errMoving
	}
	scale = max(scale, 1)
	out := blankCanvas(scaled(p.Area(), scale))
	paste(out, scaled(span.Sub(p.area.Min), scale), img)
	for _, m := range p.popups {
		if img, span, err := shoot(m); err == nil { // It may have just closed.
			paste(out, scaled(span.Sub(p.area.Min), scale), img)
		}
	}
	return out, nil
}
