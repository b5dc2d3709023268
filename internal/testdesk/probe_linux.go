package testdesk

import (
	"cmp"
	"embed"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

//go:embed probe/*.py probe/*.html
var probeFiles embed.FS

// A Toolkit is what a probe is built with.
type Toolkit string

// The toolkits of the probe.
const (
	GTK3     Toolkit = "gtk3"
	GTK4     Toolkit = "gtk4"
	Qt5      Toolkit = "qt5"
	Qt6      Toolkit = "qt6"
	Chromium Toolkit = "chromium"
	Firefox  Toolkit = "firefox"
)

// Toolkits lists every toolkit of the probe.
func Toolkits() []Toolkit { return []Toolkit{GTK3, GTK4, Qt5, Qt6, Chromium, Firefox} }

// A Probe is one window of an app that looks the same in every toolkit and
// logs what it receives. Its widgets, by id and by accessible name:
//
//	name      text field "Name", focused at the start
//	notes     multi-line field "Notes"
//	password  password field "Password", revealed by
//	show      check box "Show password"
//	button    button "Press", which counts in
//	status    the text "Presses: 0"
//	open      button "Open dialog", which opens the modal "Probe dialog" with
//	answer    its text field "Answer", and the buttons ok ("OK") and cancel ("Cancel")
//	check     check box "Agree"
//	combo     drop-down "Colour": Red, Green, Blue
//	slider    slider "Volume", 0 to 100, at 0
//	list      scrolling list "Items": "Item 1" to "Item 200"
//	canvas    white picture "Canvas" with the context menu Alpha, Beta, and on it
//	dot       a pure red square of 12 pixels that no tree shows
//
// The menu bar has File > New, File > Recent > First, Second, and Edit > Mark.
// In a browser the menus and the dialog are part of the page.
type Probe struct {
	*App
	Toolkit Toolkit
	name    string // "main" or "second"
	link    *link
}

// ProbeOptions adjusts a probe.
type ProbeOptions struct {
	Title string   // unique by default; a browser appends its own name
	Env   []string // such as GDK_SCALE=2
	Rows  int      // of the list, 200 by default
}

var probeCount atomic.Int64

// Probe starts a probe and waits until it shows. It takes at most one ProbeOptions.
func (d *Desk) Probe(toolkit Toolkit, options ...ProbeOptions) *Probe {
	d.tb.Helper()
	return d.probe(toolkit, "form", append(options, ProbeOptions{})[0])
}

// Pad starts the person's own window at the right edge of the screen, focuses
// it and puts their pointer in it. Its only widget is the field "notes".
func (d *Desk) Pad() *Probe {
	d.tb.Helper()
	p := d.probe(GTK3, "pad", ProbeOptions{Title: "The person's pad"})
	p.Move(image.Pt(d.screen().Dx()-p.Bounds().Dx()-10, 40))
	p.Activate()
	d.Person().Move(Middle(p.Bounds()))
	return p
}

// Cover puts a pure magenta window over an area of the screen. It stays on top,
// takes no focus, and logs the input that reaches it.
func (d *Desk) Cover(area image.Rectangle) *Probe {
	d.tb.Helper()
	p := d.probe(GTK3, "cover", ProbeOptions{Title: "Cover"})
	p.Resize(area.Size())
	p.Move(area.Min)
	p.State() // It has painted by the time it answers.
	return p
}

func (d *Desk) probe(toolkit Toolkit, kind string, opts ProbeOptions) *Probe {
	d.tb.Helper()
	title := cmp.Or(opts.Title, fmt.Sprintf("Probe %s #%d.", toolkit, probeCount.Add(1)))
	rows := strconv.Itoa(cmp.Or(opts.Rows, 200))
	p := &Probe{Toolkit: toolkit, name: "main", link: newLink(d.tb)}
	if p.inBrowser() {
		command := map[Toolkit]func(string, []string) *exec.Cmd{Chromium: d.chromium, Firefox: d.firefox, Electron: d.ElectronCommand}[toolkit]
		cmd := command(p.link.serve(d.tb, title, rows), nil)
		cmd.Env = append(cmd.Env, opts.Env...)
		p.App = d.LaunchCommand(cmd)
		p.Window = d.AwaitWindow(title)
	} else {
		dir := d.Dir()
		d.check(os.CopyFS(dir, probeFiles))
		cmd := d.Command("/usr/bin/python3", "-B", filepath.Join(dir, "probe", "main.py"), string(toolkit), kind, title, rows)
		cmd.Env = append(cmd.Env, opts.Env...)
		d.check(p.link.pipe(cmd))
		p.App = d.LaunchCommand(cmd)
	}
	p.awaitLayout()
	return p
}

func (p *Probe) inBrowser() bool {
	return p.Toolkit == Chromium || p.Toolkit == Firefox || p.Toolkit == Electron
}

func (p *Probe) awaitLayout() {
	p.desk.tb.Helper()
	Eventually(p.desk.tb, "the probe's layout", func() bool { return p.State().Ready })
}

// For returns the same probe bound to another test, such as a subtest.
func (p *Probe) For(tb testing.TB) *Probe {
	return &Probe{&App{p.desk.For(tb).Window(p.ID), p.Cmd}, p.Toolkit, p.name, p.link}
}

// Second opens another window of the same process, with the same widgets.
func (p *Probe) Second() *Probe {
	p.desk.tb.Helper()
	title := fmt.Sprintf("Second %s #%d.", p.Toolkit, probeCount.Add(1))
	p.command("second", "", title)
	second := &Probe{&App{p.desk.AwaitWindow(title), p.Cmd}, p.Toolkit, "second", p.link}
	second.awaitLayout()
	return second
}

// State is what a probe's window holds.
type State struct {
	Name, Notes, Password string
	Show, Check           bool
	Combo                 string
	Slider                float64
	List                  string // the selected item
	Scroll                int    // above 0 once the list is scrolled down
	Presses               int
	Dialog                bool   // it is open
	Focus                 string // the widget that would get keys
	Ready                 bool   // it is laid out and painted

	// Widgets holds x, y, width and height by id. Use [Probe.Where].
	Widgets map[string][4]float64
}

// State asks the app what it holds now. Events that it handled earlier are in
// [Probe.Events] when this returns.
func (p *Probe) State() State {
	p.desk.tb.Helper()
	return p.command("state", "", "")
}

// AwaitState waits until the state satisfies done.
func (p *Probe) AwaitState(what string, done func(State) bool) (s State) {
	p.desk.tb.Helper()
	if !poll(func() bool { s = p.State(); return done(s) }) {
		s.Widgets = nil
		p.desk.tb.Fatalf("waited in vain for %s; the probe holds %+v", what, s)
	}
	return s
}

// Where returns a widget's area in pixels from the top left of [Window.Bounds].
func (p *Probe) Where(widget string) image.Rectangle {
	p.desk.tb.Helper()
	r, ok := p.State().Widgets[widget]
	if !ok {
		p.desk.tb.Fatalf("the probe has no widget %q", widget)
	}
	area := image.Rect(int(r[0]), int(r[1]), int(r[0]+r[2]), int(r[1]+r[3]))
	if p.Toolkit == Firefox && !p.desk.wayland { // It knows only where the page is on the screen.
		return area.Sub(p.Bounds().Min)
	}
	return area
}

// OnScreen returns the point of the screen in the middle of a widget.
func (p *Probe) OnScreen(widget string) image.Point {
	p.desk.tb.Helper()
	return Middle(p.Where(widget)).Add(p.Bounds().Min)
}

// SetText fills a field, or the status text, without logging a change.
func (p *Probe) SetText(widget, text string) { p.desk.tb.Helper(); p.command("set_text", widget, text) }

// Retitle gives the window another title.
func (p *Probe) Retitle(title string) {
	p.desk.tb.Helper()
	p.command("retitle", "", title)
	Eventually(p.desk.tb, "the new title", func() bool { return strings.HasPrefix(p.Title(), title) })
}

// Relabel gives a button or check box another label.
func (p *Probe) Relabel(widget, label string) {
	p.desk.tb.Helper()
	p.command("relabel", widget, label)
}

// Remove destroys a widget.
func (p *Probe) Remove(widget string) { p.desk.tb.Helper(); p.command("remove", widget, "") }

// InsertSibling puts a button with the id "sibling" just before "button".
func (p *Probe) InsertSibling(label string) { p.desk.tb.Helper(); p.command("insert", "button", label) }

// FocusWidget makes a widget the window's focused one.
func (p *Probe) FocusWidget(widget string) { p.desk.tb.Helper(); p.command("focus", widget, "") }

func (p *Probe) command(op, widget, text string) State {
	p.desk.tb.Helper()
	state, err := p.link.ask(command{Op: op, Window: p.name, Widget: widget, Text: text})
	p.desk.check(err)
	return state
}

// An Event is something that a probe's window received or did.
type Event struct {
	// Kind is raw input: "key_down", "key_up", "button_down", "button_up",
	// "double_click", "drag" (motion with a button down) or "wheel". Or it is
	// "focus_in" or "focus_out", or an outcome: "click" (of a button), "change",
	// "menu", "dialog_open" or "dialog_close". GTK 4 reports "button_up" and "drag"
	// only where no widget takes the press, as on the canvas.
	Kind   string
	Window string
	Widget string // the id of the widget under the pointer, or of the one with the outcome
	// Value is a key's character or lower-case name, a wheel's direction ("up",
	// "down", "left", "right"), a widget's new value, a menu item's label, or the
	// dialog's answer.
	Value  string
	Mods   string // such as "ctrl+shift"; the order is ctrl, alt, shift, meta
	Button int    // 1 is left, 2 middle, 3 right
	X, Y   int    // from the top left of Widget
}

// Events returns what this window has logged so far: all of it, or the given kinds.
func (p *Probe) Events(kinds ...string) []Event {
	return slices.DeleteFunc(p.link.log(), func(e Event) bool {
		return e.Window != p.name || len(kinds) > 0 && !slices.Contains(kinds, e.Kind)
	})
}

// Input returns the raw key, button and wheel events, after a round trip to the app.
func (p *Probe) Input() []Event {
	p.desk.tb.Helper()
	p.State()
	return p.Events("key_down", "key_up", "button_down", "button_up", "double_click", "drag", "wheel")
}

// Keys returns the keys pressed so far, such as "A" and "ctrl+a", without the
// presses of the modifiers themselves.
func (p *Probe) Keys() []string {
	var keys []string
	for _, e := range p.Events("key_down") {
		switch {
		case slices.Contains([]string{"ctrl", "alt", "shift", "meta"}, e.Value):
		case e.Mods == "" || e.Mods == "shift" && len([]rune(e.Value)) == 1:
			keys = append(keys, e.Value)
		default:
			keys = append(keys, e.Mods+"+"+e.Value)
		}
	}
	return keys
}

// Await returns the first event of a kind whose Widget or Value is subject. An
// empty subject matches any.
func (p *Probe) Await(kind, subject string) Event {
	p.desk.tb.Helper()
	var events []Event
	match := func(e Event) bool { return subject == "" || e.Widget == subject || e.Value == subject }
	if !poll(func() bool { events = p.Events(kind); return slices.ContainsFunc(events, match) }) {
		p.desk.tb.Fatalf("the probe logged no %s %q, only %+v", kind, subject, p.Events())
	}
	return events[slices.IndexFunc(events, match)]
}

// Forget empties the log of this window, after a round trip to the app.
func (p *Probe) Forget() {
	p.desk.tb.Helper()
	p.State()
	p.link.forget(p.name)
}
