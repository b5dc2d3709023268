package console

import (
	"cmp"
	"crypto/rand"
	"image"
	"slices"
	"strconv"
	"sync"
	"time"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
	"deskhand/internal/picture"
	"deskhand/internal/policy"
	"deskhand/internal/tools"
)

const (
	maxActions  = 24
	maxPictures = 8
	maxLabel    = 200 // runes of a title or a name
)

// Record adds a call to the log. It copies no picture and waits for no page.
func (c *Console) Record(call tools.Record) {
	c.log.add(call)
	c.Changed()
}

type window struct {
	ID    desktop.WindowID `json:"id"`
	App   string           `json:"app"`
	AppID string           `json:"app_id"`
	Title string           `json:"title"`
}

// An origin says when and where something happened.
type origin struct {
	At      time.Time `json:"at"`
	Window  window    `json:"window,omitzero"`
	Desktop string    `json:"desktop,omitempty"` // empty for the person's own
}

func (o origin) when() time.Time { return o.At }

// work is the window that an agent last used.
type work = origin

type action struct {
	origin
	ID      string `json:"id"`
	MS      int64  `json:"ms"`
	Agent   string `json:"agent"`
	Tool    string `json:"tool"`
	Target  string `json:"target,omitempty"`
	Typed   int    `json:"typed,omitempty"`
	Outcome string `json:"outcome"`
	Refused bool   `json:"refused,omitempty"`
}

// A shot is a picture that an agent was given, and the points where agents then acted.
type shot struct {
	origin
	ID    string `json:"id"`
	Marks []mark `json:"marks"`

	picture *picture.Picture
}

// A mark is the point of an action, in fractions of the picture's sides.
type mark struct {
	Action string  `json:"action"`
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
}

// An activityLog holds the latest calls and pictures, newest first, in memory only.
type activityLog struct {
	prefix string // keeps its ids apart from those of other daemons

	mu      sync.Mutex
	rules   policy.Rules
	count   int
	actions []action
	shots   []shot
	work    []work // at most one
}

func newActivityLog() *activityLog { return &activityLog{prefix: rand.Text()[:8] + "-"} }

func (l *activityLog) add(call tools.Record) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.count++
	w := call.Window
	a := action{
		At: call.Start.Add(call.Duration), Window: window{ID: w.ID, App: w.App, AppID: w.AppID, Title: clip(w.Title)},
		ID: l.prefix + strconv.Itoa(l.count), MS: call.Duration.Milliseconds(),
		Agent: clip(call.Client), Tool: clip(call.Tool), Target: clip(cmp.Or(call.Chord, call.Name)), Typed: call.Typed,
		Outcome: cmp.Or(string(call.Refusal), string(call.Effect), "done"), Refused: call.Refusal != "",
	}
	switch {
	case l.excludes(a.Window):
		a.conceal()
	case w.ID != 0 && !a.Refused:
		l.work = []work{a.origin}
		if call.At != nil {
			l.mark(a.ID, w, *call.At)
		}
		if call.Picture != nil {
			l.shots = newest(slices.Insert(l.shots, 0, shot{origin: a.origin, ID: a.ID, picture: call.Picture}), maxPictures)
		}
	}
	l.actions = newest(slices.Insert(l.actions, 0, a), maxActions)
}

// mark puts a point on the newest picture of w that shows it.
func (l *activityLog) mark(action string, w desktop.Window, at image.Point) {
	for i := range l.shots {
		s := &l.shots[i]
		if region := s.picture.Region; s.Window.ID == w.ID && s.picture.Window == w.Bounds.Size() && at.In(region) {
			at = at.Sub(region.Min)
			x, y := (float64(at.X)+0.5)/float64(region.Dx()), (float64(at.Y)+0.5)/float64(region.Dy())
			s.Marks = append(s.Marks[max(0, len(s.Marks)+1-maxActions):], mark{action, x, y})
			return
		}
	}
}

// keep takes over the actions of a private desktop that has closed.
func (l *activityLog) keep(actions []action) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.actions = newest(append(l.actions, actions...), maxActions)
	l.drop(l.excludes)
}

// obey drops what the settings exclude. The log does not know which site a
// window showed, so a newly excluded site costs it all that it has of browsers.
func (l *activityLog) obey(settings config.Settings) {
	l.mu.Lock()
	defer l.mu.Unlock()
	newSite := slices.ContainsFunc(settings.ExcludeSites, func(site string) bool {
		return !slices.Contains(l.rules.ExcludeSites, site)
	})
	l.rules = policy.Rules{Settings: settings}
	l.drop(func(w window) bool {
		return l.excludes(w) || newSite && policy.IsBrowser(desktop.Window{App: w.App, AppID: w.AppID})
	})
}

func (l *activityLog) excludes(w window) bool { return l.rules.ExcludesApp(w.App, w.AppID) }

func (l *activityLog) drop(excluded func(window) bool) {
	l.shots = slices.DeleteFunc(l.shots, func(s shot) bool { return excluded(s.Window) })
	l.work = slices.DeleteFunc(l.work, func(w work) bool { return excluded(w.Window) })
	for i := range l.actions {
		if excluded(l.actions[i].Window) {
			l.actions[i].conceal()
		}
	}
}

// conceal leaves the fact of an action, and nothing that came from its window.
func (a *action) conceal() { a.Window, a.Target = window{}, "" }

func (l *activityLog) activity() activity {
	l.mu.Lock()
	defer l.mu.Unlock()
	a := activity{Actions: append([]action{}, l.actions...), Pictures: []shot{}, Work: append([]work{}, l.work...)}
	for _, s := range l.shots {
		s.Marks = append([]mark{}, s.Marks...)
		a.Pictures = append(a.Pictures, s)
	}
	return a
}

func clip(text string) string {
	if runes := []rune(text); len(runes) > maxLabel {
		return string(runes[:maxLabel]) + "…"
	}
	return text
}
