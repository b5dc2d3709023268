// Package trajectory writes and reads recordings: a folder for each action, with
// what was done, where by meaning, and how the window looked afterwards.
// docs/recording.md describes the format.
package trajectory

import (
	"encoding/json"
	"fmt"
	"image"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/driver"
)

// Format is the version of the files that this package writes, and the latest that it reads.
const Format = 1

// The files of a recording, and of each of its turns.
const (
	manifestFile = "recording.json"
	viewerFile   = "index.html"
	videoFile    = "video.mp4"

	actionFile  = "action.json"
	stateFile   = "app_state.json"
	pictureFile = "screenshot.png"
)

func turnName(n int) string { return fmt.Sprintf("turn-%05d", n) }

// A Moment is a time that is only shown. Tools that edit JSON respell times, so one
// that cannot be read is left zero.
type Moment struct{ time.Time }

// UnmarshalJSON never fails.
func (m *Moment) UnmarshalJSON(data []byte) error {
	_ = m.Time.UnmarshalJSON(data)
	return nil
}

type manifest struct {
	Format   int    `json:"format"`
	Deskhand string `json:"deskhand"`
	Started  Moment `json:"started"`
	Turns    int    `json:"turns,omitempty"` // written when the recording stops
}

// A Turn is one action, as action.json holds it.
type Turn struct {
	Format    int             `json:"format"`
	Time      Moment          `json:"time"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Window    Window          `json:"window"`
	Element   *Element        `json:"element,omitempty"`
	// From and To are the action's pixels in the window's units, counted from the
	// top left of Element, or of the window if there is none.
	From   *Point        `json:"from,omitempty"`
	To     *Point        `json:"to,omitempty"`
	Effect driver.Effect `json:"effect"`
}

// A Window is the window of a turn, as it was before the action.
type Window struct {
	ID     desktop.WindowID `json:"id"` // only tells the recording's windows apart
	App    string           `json:"app"`
	Title  string           `json:"title"`
	Dialog bool             `json:"dialog,omitempty"`
	Width  int              `json:"width"`
	Height int              `json:"height"`
}

// An Element is what a turn acted on.
type Element struct {
	Role desktop.Role `json:"role"`
	Name string       `json:"name"`
	Row  string       `json:"row,omitempty"`
	Nth  int          `json:"nth,omitempty"`
	Of   int          `json:"of,omitempty"`
}

// A Point is a place in a window.
type Point struct {
	X int `json:"x"`
	Y int `json:"y"`
}

// A State is a turn's window afterwards, as app_state.json holds it.
type State struct {
	Reply   string `json:"reply"`
	Outline string `json:"outline"`
	Point   *Point `json:"point,omitempty"` // the action's pixel in screenshot.png
}

// NewTurn describes an action that was performed with [driver.Request.Anchor].
func NewTurn(tool string, arguments json.RawMessage, out *driver.Outcome) Turn {
	a := out.Anchor
	t := Turn{
		Format: Format, Time: Moment{time.Now()}, Tool: tool, Arguments: arguments, Effect: out.Effect, From: pointOf(a.On.Pixel), To: pointOf(a.To),
		Window: Window{a.Window.ID, a.Window.App, a.Window.Title, a.Window.Kind == desktop.DialogWindow, a.Window.Bounds.Dx(), a.Window.Bounds.Dy()},
	}
	if a.On.ByName() {
		t.Element = &Element{a.On.Role, a.On.Name, a.On.Row, a.On.Nth, a.On.Of}
	}
	return t
}

func pointOf(p *driver.Pixel) *Point {
	if p == nil {
		return nil
	}
	return &Point{int(p.X), int(p.Y)}
}

func (p *Point) pixel() *driver.Pixel {
	if p == nil {
		return nil
	}
	return &driver.Pixel{X: float64(p.X), Y: float64(p.Y), Anchored: true}
}

// Aim points the turn's request at w, the window that stands for the recorded one.
func (t Turn) Aim(r driver.Request, w desktop.Window) (driver.Request, error) {
	r.Target, r.On = driver.Target{WindowID: w.ID}, driver.Locator{Pixel: t.From.pixel()}
	if e := t.Element; e != nil {
		r.On.Role, r.On.Name, r.On.Row, r.On.Nth, r.On.Of = e.Role, e.Name, e.Row, e.Nth, e.Of
	} else if t.From != nil && w.Bounds.Size() != image.Pt(t.Window.Width, t.Window.Height) {
		return r, desktop.Mismatch.Errorf("the recorded point is tied to no element, and the window is no longer %dx%d. Give it that size", t.Window.Width, t.Window.Height)
	}
	if drag, ok := r.Action.(driver.Drag); ok && t.To != nil {
		drag.To = *t.To.pixel()
		r.Action = drag
	}
	return r, nil
}

// Fits returns an error if the turn lacks a place that its request needs.
func (t Turn) Fits(r driver.Request) error {
	_, drags := r.Action.(driver.Drag)
	named := r.On.Index != 0 || r.On.ByName()
	if r.On.Pixel != nil && t.From == nil || r.On.Pixel == nil && t.From != nil || named && t.Element == nil || drags && t.To == nil {
		return fmt.Errorf("its element, from and to do not fit %s", t.Tool)
	}
	return nil
}
