package desktoptest

import (
	"context"
	"errors"
	"image"
	"image/color"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"deskhand/internal/desktop"
)

// A Subject describes a window for [Run], and how to learn the truth about it
// without the back end. A case is skipped if it needs a field that is unset.
// The functions are given the case's own test.
type Subject struct {
	Title  string // a part of the window's title that no other window has
	Field  string // the name of a text field that is showing
	Button string // the name of a button that is showing

	Text    func(*testing.T) string // what Field holds
	Presses func(*testing.T) int    // how often Button was pressed

	// The rest is optional.

	PID      int
	Password string // the name of a password field, which holds
	Secret   string
	Far      string // the name of an element that is scrolled out of view

	// Mark is the colour of the window at MarkAt, in its own units.
	Mark   color.Color
	MarkAt image.Point

	// SetText has the app fill Field by itself.
	SetText func(t *testing.T, text string)
	// Cover hides the window behind another and gives the focus to a window of
	// the person, until t ends. It returns a count of the input that strays there.
	Cover func(t *testing.T) (strays func() int)
	// Seat returns the person's focus, stacking and pointer, for reflect.DeepEqual.
	Seat func(*testing.T) any
	// Leave gives the focus to another window.
	Leave func(*testing.T)
	// Freeze stops the app from answering.
	Freeze func(*testing.T) (thaw func())
	// RemoveButton and Close come last, in this order.
	RemoveButton, Close func(*testing.T)

	// SelectAll selects the text of Field. It is ctrl+a if zero.
	SelectAll desktop.Chord
	// Sample is the text to enter. By default it has Cyrillic, Chinese and an emoji.
	Sample string
	// Lacks names the cases, such as "BackgroundKeys", that this back end or app
	// cannot do. They may end in [desktop.Unsupported] or
	// [desktop.BackgroundUnavailable], but never in a silent miss.
	Lacks []string
}

// patience is long so that a loaded machine causes no failure.
const patience = 30 * time.Second

// Run checks a back end against the contract of package desktop. The cases are
// subtests that run in order on the one window.
func Run(t *testing.T, b *desktop.Backend, s Subject) {
	t.Helper()
	if s.SelectAll == (desktop.Chord{}) {
		s.SelectAll = desktop.Chord{Mods: desktop.Ctrl, Key: "a"}
	}
	if s.Sample == "" {
		s.Sample = "Ab 1@é Жук 你好 🙂"
	}
	for _, c := range []struct {
		name string
		run  func(trial)
	}{
		{"Windows", trial.windows},
		{"System", trial.system},
		{"Tree", trial.tree},
		{"Inspect", trial.inspect},
		{"Password", trial.password},
		{"Far", trial.far},
		{"Picture", trial.picture},
		{"Watch", trial.watch},
		{"Press", trial.press},
		{"SetValue", trial.setValue},
		{"BackgroundClick", func(c trial) { c.clicks(desktop.Background) }},
		{"BackgroundKeys", func(c trial) { c.keys(desktop.Background) }},
		{"Activate", func(c trial) { c.leave(); c.activate() }},
		{"ForegroundClick", func(c trial) { c.clicks(desktop.Foreground) }},
		{"ForegroundKeys", func(c trial) { c.keys(desktop.Foreground) }},
		{"Interrupted", trial.interrupted},
		{"Cancelled", trial.cancelled},
		{"Frozen", trial.frozen},
		{"Stale", trial.stale},
		{"Gone", trial.gone},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.run(trial{T: t, b: b, s: s, lacking: slices.Contains(s.Lacks, c.name)})
		})
	}
}

// A trial is one case under way.
type trial struct {
	*testing.T
	b       *desktop.Backend
	s       Subject
	lacking bool
}

func (c trial) ctx() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	c.Cleanup(cancel)
	return ctx
}

// given skips a case that the subject cannot stage.
func (c trial) given(ok bool) {
	c.Helper()
	if !ok {
		c.Skip("the subject cannot stage this")
	}
}

// need ends a case whose ability is absent.
func (c trial) need(ok bool, what string) {
	c.Helper()
	if !ok {
		c.check(desktop.Unsupported.Errorf("the back end offers no %s", what))
	}
}

func (c trial) check(err error) {
	c.Helper()
	if c.lacking && (errors.Is(err, desktop.Unsupported) || errors.Is(err, desktop.BackgroundUnavailable)) {
		c.Skipf("lacking, as the subject says: %v", err)
	}
	if err != nil {
		c.Fatal(err)
	}
}

// settle polls until get returns want.
func (c trial) settle(what string, want any, get func() any) {
	c.Helper()
	deadline := time.Now().Add(patience)
	for got := get(); !reflect.DeepEqual(got, want); got = get() {
		if time.Now().After(deadline) {
			c.Fatalf("%s: got %+v, want %+v", what, got, want)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func (c trial) list() []desktop.Window {
	c.Helper()
	windows, err := c.b.Windows.Windows(c.ctx())
	c.check(err)
	return windows
}

func (c trial) listed() (desktop.Window, bool) {
	c.Helper()
	for _, w := range c.list() {
		if strings.Contains(w.Title, c.s.Title) {
			return w, true
		}
	}
	return desktop.Window{}, false
}

func (c trial) window() (w desktop.Window) {
	c.Helper()
	c.settle("the window is listed", true, func() any {
		var ok bool
		w, ok = c.listed()
		return ok
	})
	return w
}

func (c trial) read(opts desktop.TreeOptions) *desktop.Element {
	c.Helper()
	c.need(c.b.Trees != nil, "trees")
	root, err := c.b.Trees.Tree(c.ctx(), c.window(), opts)
	c.check(err)
	return root
}

func lookUp(root *desktop.Element, role desktop.Role, name string) *desktop.Element {
	for e := range root.All() {
		if e.Name == name && (role == "" || e.Role == role) {
			return e
		}
	}
	return nil
}

// element waits for an element, since an app may build its tree late.
func (c trial) element(role desktop.Role, name string) (e *desktop.Element) {
	c.Helper()
	c.need(c.b.Trees != nil, "trees")
	c.settle("the tree has "+string(role)+" "+name, true, func() any {
		root, err := c.b.Trees.Tree(c.ctx(), c.window(), desktop.TreeOptions{})
		if err != nil && !c.lacking {
			return err
		}
		c.check(err)
		e = lookUp(root, role, name)
		return e != nil
	})
	return e
}

func (c trial) inspected(role desktop.Role, name string) *desktop.Element {
	c.Helper()
	ref := c.element(role, name).Ref
	e, err := c.b.Trees.Inspect(c.ctx(), c.window(), ref)
	c.check(err)
	return e
}

func (c trial) ping() {
	c.Helper()
	for _, p := range c.b.Pingers {
		c.check(p.Ping(c.ctx(), c.window()))
	}
}

// undisturbed covers the window, and returns a check that the person noticed
// nothing since.
func (c trial) undisturbed() func() {
	c.Helper()
	strays, seat := func() int { return 0 }, func() any { return nil }
	if c.s.Cover != nil {
		strays = c.s.Cover(c.T)
	}
	if c.s.Seat != nil {
		seat = func() any { return c.s.Seat(c.T) }
	}
	before := seat()
	return func() {
		c.Helper()
		c.ping()
		c.settle("the person's seat", before, seat)
		if n := strays(); n != 0 {
			c.Errorf("%d events strayed into other windows", n)
		}
	}
}
