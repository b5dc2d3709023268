// Package memory keeps the text of the windows that the person looked at, and
// answers questions about it. docs/memory.md describes the store's format.
package memory

import "time"

// A State says whether memory is recording, and if not, why.
type State string

// The states of memory.
const (
	Off       State = "off"       // memory or the switch is off
	Paused    State = "paused"    // the person paused it
	Away      State = "away"      // the screen is locked, or there was no input for five minutes
	Recording State = "recording" // the front window is being followed
	Failing   State = "failing"   // see [Status.Problem]
)

// A Status describes the recording and the store.
type Status struct {
	State       State     `json:"state"`
	Problem     string    `json:"problem,omitempty"`     // the cause and the next step
	PausedUntil time.Time `json:"paused_until,omitzero"` // zero while paused means until resumed
	Entries     int       `json:"entries"`
	First       time.Time `json:"first,omitzero"`
	Last        time.Time `json:"last,omitzero"`
	Bytes       int64     `json:"bytes"` // on disk
	Folder      string    `json:"folder"`
}

// A Filter narrows a question to a time and an app.
type Filter struct {
	Day  string `json:"day,omitempty"`  // today, yesterday or YYYY-MM-DD, in local time
	Last string `json:"last,omitempty"` // such as 30m, 2h or 7d; it wins over Day
	App  string `json:"app,omitempty"`  // part of an app's name or id
}

// A Place is what a window was showing.
type Place struct {
	App   string `json:"app"`
	AppID string `json:"app_id,omitempty"`
	Title string `json:"title"`
	URL   string `json:"url,omitempty"`
}

// An Entry is one screen of text and the time for which it was in front.
type Entry struct {
	ID    int64     `json:"entry"`
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
	Place
	Text string `json:"text,omitempty"`
}

// A Segment is a stretch of text that either matches a query or does not.
type Segment struct {
	Text  string `json:"text"`
	Match bool   `json:"match,omitempty"`
}

// A Hit is an entry that holds every word of a query. Its Text is empty.
type Hit struct {
	Entry
	Excerpt []Segment `json:"excerpt"`
	Similar int       `json:"similar,omitempty"` // earlier, near-identical screens folded into this one
	Folded  []int64   `json:"folded,omitempty"`  // their entries
}

// Results holds the newest hits of a search.
type Results struct {
	Hits []Hit `json:"hits"`
	More bool  `json:"more"` // older hits exist
}

// A Span is an unbroken stay in one place, cut to the range asked for.
type Span struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
	Place
	Entry   int64  `json:"entry"`   // the screen that was in front longest
	Entries int    `json:"entries"` // how many screens the stay had
	Excerpt string `json:"excerpt,omitempty"`
}

// An AppTime is the time spent in one app.
type AppTime struct {
	App     string  `json:"app"`
	Seconds float64 `json:"seconds"`
}

// A Timeline says where the time between From and To went.
type Timeline struct {
	From    time.Time `json:"from"`
	To      time.Time `json:"to"`
	Seconds float64   `json:"seconds"` // time away is not counted
	Apps    []AppTime `json:"apps"`    // longest first
	Spans   []Span    `json:"spans"`   // oldest first
	Earlier int       `json:"earlier"` // spans left out before the first
}

// TimelineOptions says how much of a timeline is wanted.
type TimelineOptions struct {
	MaxSpans int  // only the last so many; 0 for all
	Excerpts bool // fill in [Span.Excerpt]
}

// A Selection names what to forget. Its parts narrow each other, and the zero
// Selection is refused.
type Selection struct {
	Filter
	Entry int64   `json:"entry,omitempty"`
	Also  []int64 `json:"also,omitempty"` // more entries, such as [Hit.Folded]
	All   bool    `json:"all,omitempty"`
}
