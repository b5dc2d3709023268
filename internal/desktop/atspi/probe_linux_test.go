package atspi_test

import (
	"errors"
	"image"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

// A trial is one probe on a desktop where the person works in another window.
type trial struct {
	*subject
	desk  *testdesk.Desk
	probe *testdesk.Probe
	pad   *testdesk.Probe
}

func (tr trial) browser() bool {
	return tr.probe.Toolkit == testdesk.Chromium || tr.probe.Toolkit == testdesk.Firefox
}

func (tr trial) on(toolkits ...testdesk.Toolkit) bool {
	return slices.Contains(toolkits, tr.probe.Toolkit)
}

func TestToolkits(t *testing.T) {
	tryToolkits(t, testdesk.GTK3, testdesk.GTK4, testdesk.Qt6, testdesk.Chromium)
}

// tryToolkits runs its steps in order on one probe, since starting it costs more
// than all of them.
func tryToolkits(t *testing.T, toolkits ...testdesk.Toolkit) {
	steps := []struct {
		name string
		run  func(*testing.T, trial)
	}{
		{"shows the widgets", showsWidgets},
		{"Inspect agrees with Tree", inspectAgrees},
		{"bounds are the app's own", boundsAreExact},
		{"never reads a password", neverReadsPassword},
		{"reads only the rows in view", readsRowsInView},
		{"offered actions work and leave the focus", actionsWork},
		{"reports changes while watched", reportsChanges},
		{"reads open menus and lists", readsPopups},
		{"a removed element is stale", removedIsStale},
		{"reads a minimized window", readsMinimized},
	}
	for _, toolkit := range toolkits {
		t.Run(string(toolkit), func(t *testing.T) {
			desk := testdesk.Start(t)
			probe := desk.Probe(toolkit)
			pad := desk.Pad()
			s := open(t, desk, probe.ID)
			for _, step := range steps {
				t.Run(step.name, func(t *testing.T) { step.run(t, trial{s.in(t), desk.For(t), probe.For(t), pad.For(t)}) })
			}
		})
	}
}

func showsWidgets(t *testing.T, tr trial) {
	tr.probe.SetText("name", "Ada 世界")
	tr.probe.SetText("password", "x") // An empty one of GTK 4 looks like any other field.
	root := tr.shows(`textbox "Name" = "Ada 世界"`, `textbox "Notes"`, `textbox "Password" password`, `button "Press"`,
		`text "Presses: 0"`, `checkbox "Agree"`, `combobox "Colour" = "Red"`, `slider "Volume" = "0"`, `"File"`)
	lacks(t, root, "\uFFFC", `\ufffc`, `"Blue"`, `"First"`, `"Alpha"`)
	if root.Role != desktop.Frame {
		t.Errorf("the root is %s", line(root))
	}
}

func inspectAgrees(t *testing.T, tr trial) {
	root, again := tr.shows(`button "Press"`), map[desktop.Ref]int{}
	for e := range tr.shows(`button "Press"`).All() {
		again[e.Ref]++
	}
	for e := range root.All() {
		if again[e.Ref] != 1 {
			t.Errorf("the next read has the ref of %s %d times", line(e), again[e.Ref])
		}
		if e.Role == desktop.Group || e.Role == desktop.Scrollbar || e.Role == desktop.Separator {
			continue
		}
		got, err := tr.client.Inspect(tr.ctx(), tr.window(), e.Ref)
		if err != nil || got.Role != e.Role || got.Name != e.Name || got.Value != e.Value || got.State.Has(desktop.Offscreen) {
			t.Errorf("Tree gave %s, and Inspect %+v, %v", line(e), got, err)
		}
	}
}

func boundsAreExact(t *testing.T, tr trial) {
	// The probe counts from the X window, which may have a shadow around it.
	for widget, text := range map[string]string{"button": `button "Press"`, "name": `textbox "Name"`, "slider": `slider "Volume"`} {
		got, want := tr.onScreen(tr.inspect(text)), tr.probe.Where(widget).Add(tr.probe.Bounds().Min)
		// GTK 4 leaves a widget's padding out.
		off := testdesk.Middle(got).Sub(testdesk.Middle(want))
		if !got.In(want.Inset(-2)) || !off.In(image.Rect(-2, -2, 3, 3)) || got.Dx() < want.Dx()/3 {
			t.Errorf("%s is at %v, and the app says %v", text, got, want)
		}
	}
}

func neverReadsPassword(t *testing.T, tr trial) {
	tr.probe.SetText("password", "hunter2")
	for _, revealed := range []bool{false, true} {
		if revealed {
			tr.desk.Person().Click(tr.probe.OnScreen("show"))
			tr.probe.AwaitState("the password to show", func(s testdesk.State) bool { return s.Show })
		}
		for _, opts := range []desktop.TreeOptions{{}, {Whole: true, Selection: true}} {
			lacks(t, tr.await(opts, `textbox "Password" password`), "hunter2")
		}
		if e := tr.inspect(`textbox "Password"`); e.Value != "" || e.Actions.Has(desktop.SetValue|desktop.Insert) {
			t.Errorf("Inspect gave %+v", e)
		}
	}
}

func readsRowsInView(t *testing.T, tr trial) {
	root := tr.shows(`"Item 1"`, `"Item 2"`)
	lacks(t, root, `"Item 100"`)
	shown, after := map[string]bool{}, 0
	for e := range root.All() {
		if after += e.After; strings.HasPrefix(e.Name, "Item ") {
			shown[e.Name] = true
		}
	}
	if len(shown)+after != 200 {
		t.Errorf("%d rows are shown and %d counted, of 200:\n%s", len(shown), after, render(root))
	}
	tr.await(query("item 187"), `"Item 187" offscreen`)

	last := tr.inspectRef(tr.findNamed(query("item 187"), "Item 187").Ref)
	if last.Actions.Has(desktop.Reveal) == tr.on(testdesk.Qt5, testdesk.Qt6) {
		t.Errorf("a row out of view is %+v", last)
	}
	if last.Actions.Has(desktop.Reveal) {
		tr.act(last, desktop.Reveal, "")
		tr.shows(`"Item 187"`)
		tr.click(tr.desk, tr.inspectRef(last.Ref), 1)
		tr.probe.AwaitState("the row to be chosen", func(s testdesk.State) bool { return s.List == "Item 187" })
	}

	for range 10 {
		tr.desk.Person().ClickButton(tr.probe.OnScreen("list"), 5)
	}
	tr.until(desktop.TreeOptions{}, "later rows", func(root *desktop.Element) bool {
		text := render(root)
		return !strings.Contains(text, `"Item 1"`) && strings.Contains(text, `"Item `) && strings.Contains(text, "before=") &&
			!strings.Contains(text, "before=0")
	})
	tr.pad.Activate()
}

func actionsWork(t *testing.T, tr trial) {
	type want = func(testdesk.State) bool
	all := testdesk.Toolkits()
	native := []testdesk.Toolkit{testdesk.GTK3, testdesk.GTK4, testdesk.Qt5, testdesk.Qt6}
	browsers := []testdesk.Toolkit{testdesk.Chromium, testdesk.Firefox}
	tr.pad.Activate()
	for _, c := range []struct {
		element string
		action  desktop.Action
		text    string
		on      []testdesk.Toolkit // where it must be offered
		done    want
	}{
		{`button "Press"`, desktop.Press, "", all, func(s testdesk.State) bool { return s.Presses == 1 }},
		{`slider "Volume"`, desktop.SetValue, "42", all, func(s testdesk.State) bool { return s.Slider == 42 }},
		{`textbox "Name"`, desktop.SetValue, "é😀", native, func(s testdesk.State) bool { return s.Name == "é😀" }},
		{`textbox "Notes"`, desktop.Insert, "a😀\n世", native, func(s testdesk.State) bool { return s.Notes == "a😀\n世" }},
		{`textbox "Notes"`, desktop.Insert, "界", native, func(s testdesk.State) bool { return s.Notes == "a😀\n世界" }},
		{`textbox "Notes"`, desktop.Focus, "", []testdesk.Toolkit{testdesk.Qt5, testdesk.Qt6}, func(s testdesk.State) bool { return s.Focus == "notes" }},
		{`option "Blue"`, desktop.Select, "", []testdesk.Toolkit{testdesk.GTK3, testdesk.Chromium}, func(s testdesk.State) bool { return s.Combo == "Blue" }},
		{`cell "Item 150"`, desktop.Select, "", []testdesk.Toolkit{testdesk.GTK3}, func(s testdesk.State) bool { return s.List == "Item 150" }},
		{`option "Item 150"`, desktop.Select, "", nil, func(s testdesk.State) bool { return s.List == "Item 150" }},
		{`option "Item 1"`, desktop.Reveal, "", browsers, func(s testdesk.State) bool { return s.Scroll <= 2 }},
		{`menuitem "Second"`, desktop.Press, "", []testdesk.Toolkit{testdesk.GTK3, testdesk.Qt5, testdesk.Qt6}, func(testdesk.State) bool {
			return slices.ContainsFunc(tr.probe.Events("menu"), func(e testdesk.Event) bool { return e.Value == "Second" })
		}},
	} {
		e := first(tr.await(whole, `button "Press"`), c.element)
		if e != nil {
			e = tr.inspectRef(e.Ref)
		}
		if e == nil || !e.Actions.Has(c.action) {
			if tr.on(c.on...) {
				t.Errorf("%s does not offer action %b: %+v", c.element, c.action, e)
			}
			continue
		}
		t.Logf("action %b on %s", c.action, c.element)
		tr.act(e, c.action, c.text)
		tr.probe.AwaitState("the action on "+c.element, c.done)
		if tr.desk.Focus() != tr.pad.ID || tr.desk.Active() != tr.pad.ID {
			t.Errorf("action %b on %s took the person's focus", c.action, c.element)
			tr.pad.Activate()
		}
	}
	if e := tr.inspect(`textbox "Notes"`); !tr.browser() && (e.Caret != 5 || e.End != 5) {
		t.Errorf("the caret is at %d-%d of %q", e.Caret, e.End, e.Value)
	}
	slider := tr.inspect(`slider "Volume"`)
	for _, bad := range []string{"loud", "NaN", "101", "\x00"} {
		if err := tr.client.Act(tr.ctx(), tr.window(), slider.Ref, desktop.SetValue, bad); !errors.Is(err, desktop.InvalidArguments) {
			t.Errorf("setting the slider to %q: %v", bad, err)
		}
	}
}

func reportsChanges(t *testing.T, tr trial) {
	var events atomic.Int64
	stop, err := tr.client.Watch(tr.ctx(), tr.window(), func(desktop.Event) { events.Add(1) })
	if err != nil {
		t.Fatal(err)
	}
	tr.probe.SetText("name", "watched")
	if tr.browser() { // Its page is another process, which a ping does not reach.
		testdesk.Eventually(t, "an event", func() bool { return events.Load() > 0 })
	}
	if err := tr.client.Ping(tr.ctx(), tr.window()); err != nil || events.Load() == 0 {
		t.Errorf("Ping returned %v after %d events", err, events.Load())
	}
	stop()
	seen := events.Load()
	tr.probe.SetText("name", "unwatched")
	tr.shows(`= "unwatched"`)
	if events.Load() != seen {
		t.Error("events came after the watch was stopped")
	}
}

// readsPopups has the person click where the tree says, so the app judges the bounds.
func readsPopups(t *testing.T, tr trial) {
	stop, err := tr.client.Watch(tr.ctx(), tr.window(), func(desktop.Event) {})
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	tr.probe.Activate()
	tr.probe.Forget()
	shown := func(name string) *desktop.Element {
		for e := range tr.shows().All() {
			if e.Name == name && !e.State.Has(desktop.Offscreen) {
				if got, err := tr.client.Inspect(tr.ctx(), tr.window(), e.Ref); err == nil && !got.Bounds.Empty() {
					return got
				}
			}
		}
		return nil
	}
	named := func(name string) (found *desktop.Element) {
		t.Helper()
		tr.until(desktop.TreeOptions{}, name, func(*desktop.Element) bool {
			found = shown(name)
			return found != nil
		})
		return found
	}
	for _, name := range []string{"File", "Recent", "First"} {
		tr.click(tr.desk, named(name), 1)
	}
	tr.probe.Await("menu", "First")

	// GTK 4 may leave the first menu open, and a click then only closes it.
	testdesk.Eventually(t, "the context menu's item to be chosen", func() bool {
		if beta := shown("Beta"); beta != nil {
			tr.click(tr.desk, beta, 1)
		} else {
			tr.desk.Person().ClickButton(tr.probe.OnScreen("canvas"), 3)
		}
		time.Sleep(200 * time.Millisecond)
		tr.probe.State()
		return slices.ContainsFunc(tr.probe.Events("menu"), func(e testdesk.Event) bool { return e.Value == "Beta" })
	})

	tr.click(tr.desk, tr.inspect(`combobox "Colour"`), 1)
	// A list takes no clicks while it is still being rolled out.
	testdesk.Eventually(t, "the option to be chosen", func() bool {
		if green := shown("Green"); green != nil && len(tr.display.Menus(tr.ctx(), tr.window())) > 0 {
			tr.click(tr.desk, green, 1)
		}
		return tr.probe.State().Combo == "Green"
	})
	tr.shows(`combobox "Colour" = "Green"`)
}

func removedIsStale(t *testing.T, tr trial) {
	button := tr.inspect(`button "Press"`)
	presses := tr.probe.State().Presses
	tr.probe.Remove("button")
	testdesk.Eventually(t, "the button to be stale", func() bool {
		_, err := tr.client.Inspect(tr.ctx(), tr.window(), button.Ref)
		return errors.Is(err, desktop.StaleElement)
	})
	for _, ref := range []desktop.Ref{button.Ref, "", "0 :1.1 //", "9" + button.Ref} {
		if err := tr.client.Act(tr.ctx(), tr.window(), ref, desktop.Press, ""); !errors.Is(err, desktop.StaleElement) {
			t.Errorf("pressing %q: %v", ref, err)
		}
	}
	if got := tr.probe.State().Presses; got != presses {
		t.Errorf("the app counts %d presses, and had %d", got, presses)
	}
}

func readsMinimized(t *testing.T, tr trial) {
	tr.probe.Minimize()
	if tr.browser() {
		testdesk.Eventually(t, "a refusal with the reason", func() bool {
			_, err := tr.client.Tree(tr.ctx(), tr.window(), desktop.TreeOptions{})
			return errors.Is(err, desktop.Unsupported) && strings.Contains(err.Error(), "not on screen")
		})
		return
	}
	tr.shows(`checkbox "Agree"`)
}
