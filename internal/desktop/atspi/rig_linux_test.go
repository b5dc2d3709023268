package atspi_test

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/atspi"
	"deskhand/internal/desktop/x11"
	"deskhand/internal/testdesk"
)

var whole = desktop.TreeOptions{Whole: true}

func query(text string) desktop.TreeOptions { return desktop.TreeOptions{Whole: true, Query: text} }

// A subject is one window, as the client under test sees it.
type subject struct {
	tb      testing.TB
	client  *atspi.Client
	display *x11.Display
	id      desktop.WindowID
}

func open(tb testing.TB, desk *testdesk.Desk, id desktop.WindowID) *subject {
	tb.Helper()
	display, err := x11.Open(tb.Context(), x11.OptionsFromEnv(desk.Getenv))
	if err != nil {
		tb.Fatal(err)
	}
	client := atspi.Open(tb.Context(), atspi.Options{
		SessionAddress: desk.Getenv("DBUS_SESSION_BUS_ADDRESS"), BusAddress: display.AccessibilityBus, Popups: display.Menus,
	})
	tb.Cleanup(func() {
		_ = client.Close()
		_ = display.Backend().Close()
	})
	return &subject{tb, client, display, id}
}

// in returns the subject bound to a subtest.
func (s *subject) in(tb testing.TB) *subject { return &subject{tb, s.client, s.display, s.id} }

// other returns another window, as the same client sees it.
func (s *subject) other(id desktop.WindowID) *subject { return &subject{s.tb, s.client, s.display, id} }

func (s *subject) ctx() context.Context {
	ctx, cancel := context.WithTimeout(s.tb.Context(), testdesk.Patience)
	s.tb.Cleanup(cancel)
	return ctx
}

func (s *subject) window() (w desktop.Window) {
	s.tb.Helper()
	testdesk.Eventually(s.tb, "the window to be listed", func() bool {
		windows, _ := s.display.Windows(s.ctx())
		i := slices.IndexFunc(windows, func(w desktop.Window) bool { return w.ID == s.id })
		if i >= 0 {
			w = windows[i]
		}
		return i >= 0
	})
	return w
}

// await reads the window until its outline has every one of the lines.
func (s *subject) await(opts desktop.TreeOptions, lines ...string) *desktop.Element {
	s.tb.Helper()
	return s.until(opts, fmt.Sprintf("%q", lines), func(root *desktop.Element) bool {
		text := render(root)
		return !slices.ContainsFunc(lines, func(line string) bool { return !strings.Contains(text, line) })
	})
}

func (s *subject) until(opts desktop.TreeOptions, what string, done func(*desktop.Element) bool) *desktop.Element {
	s.tb.Helper()
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		root, err := s.client.Tree(s.ctx(), s.window(), opts)
		if err == nil && done(root) {
			return root
		}
		if time.Since(start) > testdesk.Patience {
			s.tb.Fatalf("the tree never had %s: %v\n%s", what, err, render(root))
		}
	}
}

// shows is await for a plain read.
func (s *subject) shows(lines ...string) *desktop.Element {
	s.tb.Helper()
	return s.await(desktop.TreeOptions{}, lines...)
}

// find returns the first element whose line starts with text, once there is one.
func (s *subject) find(opts desktop.TreeOptions, text string) *desktop.Element {
	s.tb.Helper()
	return first(s.until(opts, text, func(root *desktop.Element) bool { return first(root, text) != nil }), text)
}

// findNamed returns the first element with this name, whatever its role.
func (s *subject) findNamed(opts desktop.TreeOptions, name string) *desktop.Element {
	s.tb.Helper()
	elements := slices.Collect(s.await(opts, strconv.Quote(name)).All())
	return elements[slices.IndexFunc(elements, func(e *desktop.Element) bool { return e.Name == name })]
}

func (s *subject) inspect(text string) *desktop.Element {
	s.tb.Helper()
	return s.inspectRef(s.find(desktop.TreeOptions{}, text).Ref)
}

func (s *subject) inspectRef(ref desktop.Ref) *desktop.Element {
	s.tb.Helper()
	e, err := s.client.Inspect(s.ctx(), s.window(), ref)
	if err != nil {
		s.tb.Fatalf("inspecting %q: %v", ref, err)
	}
	return e
}

func (s *subject) act(e *desktop.Element, a desktop.Action, text string) {
	s.tb.Helper()
	if err := s.client.Act(s.ctx(), s.window(), e.Ref, a, text); err != nil {
		s.tb.Fatalf("action %b on %s: %v", a, line(e), err)
	}
}

// click has the person click the middle of an element's bounds.
func (s *subject) click(desk *testdesk.Desk, e *desktop.Element, button byte) {
	s.tb.Helper()
	if e.Bounds.Empty() {
		s.tb.Fatalf("%s has no bounds", line(e))
	}
	desk.Person().ClickButton(testdesk.Middle(e.Bounds).Add(s.window().Bounds.Min), button)
}

// onScreen returns an element's bounds on the screen.
func (s *subject) onScreen(e *desktop.Element) image.Rectangle {
	return e.Bounds.Add(s.window().Bounds.Min)
}

func first(root *desktop.Element, text string) *desktop.Element {
	for e := range root.All() {
		if strings.HasPrefix(line(e), text) {
			return e
		}
	}
	return nil
}

func line(e *desktop.Element) string {
	text := fmt.Sprintf("%s %q", e.Role, e.Name)
	if e.Value != "" {
		text += fmt.Sprintf(" = %q", e.Value)
	}
	for _, s := range []struct {
		state desktop.State
		word  string
	}{
		{desktop.Password, "password"},
		{desktop.Checked, "checked"},
		{desktop.Selected, "selected"},
		{desktop.Disabled, "disabled"},
		{desktop.Focused, "focused"},
		{desktop.Offscreen, "offscreen"},
		{desktop.Partial, "partial"},
	} {
		if e.State.Has(s.state) {
			text += " " + s.word
		}
	}
	if e.Before+e.After > 0 {
		text += fmt.Sprintf(" before=%d after=%d", e.Before, e.After)
	}
	return text
}

func render(root *desktop.Element) string {
	var b strings.Builder
	for e := range root.All() {
		if text := line(e); text != `group ""` {
			b.WriteString(text + "\n")
		}
	}
	return b.String()
}

func lacks(tb testing.TB, root *desktop.Element, texts ...string) {
	tb.Helper()
	for _, text := range texts {
		if outline := render(root); strings.Contains(outline, text) {
			tb.Errorf("the tree has %q:\n%s", text, outline)
		}
	}
}
