package macos

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/macos/sys"
)

var spot = image.Rect(10, 100, 110, 120)

func (m *fakeMac) tree(w *window, opts desktop.TreeOptions) *desktop.Element {
	m.t.Helper()
	root, err := m.Trees.Tree(m.t.Context(), m.listed(w), opts)
	must(m.t, err)
	return root
}

func named(root *desktop.Element, name string) *desktop.Element {
	for e := range root.All() {
		if e.Name == name {
			return e
		}
	}
	return nil
}

func (m *fakeMac) inspect(w *window, name string) *desktop.Element {
	m.t.Helper()
	found := named(m.tree(w, desktop.TreeOptions{Whole: true}), name)
	if found == nil {
		m.t.Fatalf("no element is named %q", name)
	}
	e, err := m.Trees.Inspect(m.t.Context(), m.listed(w), found.Ref)
	must(m.t, err)
	if e.Role != found.Role || e.Name != name {
		m.t.Errorf("Tree gave %+v and Inspect %+v", found, e)
	}
	return e
}

func (m *fakeMac) act(w *window, name string, a desktop.Action, text string) error {
	m.t.Helper()
	e := m.inspect(w, name)
	if !e.Actions.Has(a) {
		m.t.Fatalf("%q offers %#b and not %#b", name, e.Actions, a)
	}
	return m.Actor.Act(m.t.Context(), m.listed(w), e.Ref, a, text)
}

func TestElementsAreDescribed(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	f := m.form(m.launch("Notes", "test.notes"), "Form")
	label := m.add(f.node, "AXStaticText", "", spot, "AXValue", "Label")
	for _, c := range []struct {
		role  string
		attrs []any
		want  desktop.Element
	}{
		{"AXCheckBox", []any{"AXTitle", "On", "AXValue", 1}, desktop.Element{Role: desktop.Checkbox, Name: "On", State: desktop.Checked}},
		{"AXCheckBox", []any{"AXTitle", "Some", "AXValue", 2}, desktop.Element{Role: desktop.Checkbox, Name: "Some", State: desktop.Mixed}},
		{"AXRadioButton", []any{"AXTitle", "Tab", "AXSubrole", "AXTabButton", "AXValue", true}, desktop.Element{Role: desktop.Tab, Name: "Tab", State: desktop.Selected}},
		{"AXSlider", []any{"AXDescription", "Volume", "AXValue", 0.25}, desktop.Element{Role: desktop.Slider, Name: "Volume", Value: "0.25"}},
		{"AXPopUpButton", []any{"AXTitleUIElement", label, "AXValue", "A4"}, desktop.Element{Role: desktop.Combobox, Name: "Label", Value: "A4"}},
		{"AXButton", []any{"AXSubrole", "AXCloseButton", "AXRoleDescription", "close", "AXEnabled", false}, desktop.Element{Role: desktop.Button, Name: "close", State: desktop.Disabled}},
		{"AXWebArea", []any{"AXTitle", "Page", "AXURL", url("https://example.com/")}, desktop.Element{Role: desktop.Document, Name: "Page", URL: "https://example.com/"}},
		{"AXStaticText", []any{"AXValue", richText("Bold")}, desktop.Element{Role: desktop.Text, Name: "Bold"}},
		// An app may answer with any type at all.
		{"AXStaticText", []any{"AXTitle", 7, "AXValue", label, "AXDescription", "a\x00🙂", "AXFocused", dict{}}, desktop.Element{Role: desktop.Text, Name: "a\x00🙂"}},
	} {
		m.add(f.node, c.role, "", spot, c.attrs...)
		children := m.tree(f.window, desktop.TreeOptions{}).Children
		e, want := children[len(children)-1], c.want
		if e.Role != want.Role || e.Name != want.Name || e.Value != want.Value || e.State != want.State || e.URL != want.URL || e.Bounds != spot {
			t.Errorf("%s %v gave %+v", c.role, c.attrs, e)
		}
	}
	refused(t, m.act(f.window, "Volume", desktop.SetValue, "loud"), desktop.InvalidArguments)
	must(t, m.act(f.window, "Volume", desktop.SetValue, "0.5"))
	if got := m.inspect(f.window, "Volume").Value; got != "0.5" {
		t.Errorf("the slider is at %s", got)
	}
}

func TestPasswordIsNeverAskedFor(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	f := m.form(m.launch("Notes", "test.notes"), "Form")
	secret := m.add(f.node, "AXTextField", "PIN", spot, "AXSubrole", "AXSecureTextField", "AXValue", "1234")
	m.add(m.add(f.node, "AXCell", "", spot, "AXTitleUIElement", secret), "AXGroup", "", spot, "AXChildren", []any{secret})
	m.tree(f.window, desktop.TreeOptions{Whole: true, Selection: true})
	e := m.inspect(f.window, "PIN")
	reads := locked(m, func() []string { return secret.reads })
	if e.Actions.Has(desktop.SetValue|desktop.Insert) || slices.Contains(reads, "AXValue") || slices.Contains(reads, "AXSelectedText") {
		t.Errorf("the field offers %#b and was asked for %v", e.Actions, reads)
	}
}

func (m *fakeMac) table(w *window, count, first, shown int) []*node {
	area := image.Rect(0, 100, 400, 100+20*shown)
	table := m.add(m.add(w.node, "AXScrollArea", "", area), "AXTable", "Files", area)
	var rows []*node
	for i := range count {
		bounds := image.Rect(0, 100, 400, 120).Add(image.Pt(0, 20*(i-first)))
		rows = append(rows, m.add(table, "AXRow", "", bounds, "AXIndex", i))
		m.add(m.add(rows[i], "AXCell", "", bounds), "AXStaticText", "", bounds, "AXValue", fmt.Sprint("file ", i))
	}
	m.do(func() { table.attrs["AXVisibleRows"] = anys(rows[first : first+shown]) })
	return rows
}

func TestLongTableCostsWhatShows(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	f := m.form(m.launch("Finder", "com.apple.finder"), "Form")
	rows := m.table(f.window, 4000, 30, 5)
	table := named(m.tree(f.window, desktop.TreeOptions{}), "Files")
	trips := locked(m, func() int { return f.app.trips })
	if table.Before != 30 || table.After != 3965 || len(table.Children) != 5 || table.Children[0].Children[0].Name != "file 30" || trips > 100 {
		t.Fatalf("%d trips gave %+v", trips, table)
	}
	must(t, m.Actor.Act(t.Context(), m.listed(f.window), table.Children[1].Children[0].Ref, desktop.Select, ""))
	if !locked(m, func() bool { return rows[31].attrs["AXSelected"] == true }) {
		t.Error("selecting a cell did not select its row")
	}
}

func TestWholeReadReachesRowsOutOfView(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	f := m.form(m.launch("Finder", "com.apple.finder"), "Form")
	m.table(f.window, 20, 3, 5)
	if above, shown := m.inspect(f.window, "file 1"), m.inspect(f.window, "file 4"); !above.State.Has(desktop.Offscreen) || shown.State.Has(desktop.Offscreen) {
		t.Errorf("the rows are %+v and %+v", above, shown)
	}
}

func TestFocusedFieldIsReadEvenWhenScrolledAway(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	f := m.form(m.launch("Notes", "test.notes"), "Form")
	far := m.add(m.add(f.node, "AXScrollArea", "", spot), "AXTextField", "PIN", spot.Add(image.Pt(0, 900)), "AXSubrole", "AXSecureTextField")
	m.do(func() { f.focus = far })
	const want = desktop.Focused | desktop.Offscreen | desktop.Password
	if e := named(m.tree(f.window, desktop.TreeOptions{}), "PIN"); e == nil || e.State&want != want {
		t.Errorf("the field is %+v", e)
	}
}

func TestLongTextIsReadInPartAndInspectedWhole(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	f := m.form(m.launch("Terminal", "com.apple.Terminal"), "Form")
	text := "🙂" + strings.Repeat("old ", 2000) + "$ ls"
	m.add(f.node, "AXTextArea", "shell", spot, "AXValue", text,
		"AXVisibleCharacterRange", sys.Range{Start: 8002, Length: 4}, "AXSelectedTextRange", sys.Range{Start: 2, Length: 3})
	if e := named(m.tree(f.window, desktop.TreeOptions{}), "shell"); e.Value != "$ ls" || !e.State.Has(desktop.Partial) || e.Role != desktop.Terminal {
		t.Errorf("the plain read gave %+v", e)
	}
	// A terminal would accept a write and ignore it.
	if e := m.inspect(f.window, "shell"); e.Value != text || e.Caret != 1 || e.End != 4 || e.Actions.Has(desktop.SetValue|desktop.Insert) {
		t.Errorf("Inspect gave %d bytes, %d to %d, and %#b", len(e.Value), e.Caret, e.End, e.Actions)
	}
}

// menuBar gives an app its menus, and returns File > Export…, which opens a dialog.
func (m *fakeMac) menuBar(app *fakeApp) *node {
	bar := m.add(app.root, "AXMenuBar", "", image.Rect(0, 0, 1440, 24))
	m.add(bar, "AXMenuBarItem", "Apple", image.Rect(0, 0, 40, 24))
	menu := m.add(m.add(bar, "AXMenuBarItem", "File", image.Rect(40, 0, 80, 24)), "AXMenu", "", image.Rectangle{})
	item := m.add(menu, "AXMenuItem", "Export…", image.Rectangle{})
	m.do(func() { app.root.attrs["AXMenuBar"], item.blocks = bar, true })
	return item
}

func TestMenuBarActsOnlyOnTheAppsOwnFocusedWindow(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	app := m.launch("Notes", "test.notes")
	back, front := m.form(app, "Back"), m.form(app, "Front")
	item := m.menuBar(app)
	m.person()
	root := m.tree(front.window, desktop.TreeOptions{})
	if named(root, "File") == nil || named(root, "Export…") != nil || named(root, "Apple") != nil || named(root, "Back") != nil {
		t.Errorf("the plain tree is %+v", slices.Collect(root.All()))
	}
	refused(t, m.act(back.window, "Export…", desktop.Press, ""), desktop.BackgroundUnavailable, "another window")
	must(t, m.act(front.window, "Export…", desktop.Press, "")) // Its dialog keeps the app from answering.
	if presses := locked(m, func() int { return item.presses }); presses != 1 {
		t.Errorf("the item was pressed %d times", presses)
	}
}

func TestElementOfAnotherWindowIsStale(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	app := m.launch("Notes", "test.notes")
	a, b := m.form(app, "A"), m.form(app, "B")
	sheet := m.show(a.node, "AXSheet", "Sheet", image.Rect(150, 100, 450, 200))
	m.add(sheet.node, "AXButton", "Discard", image.Rect(0, 0, 50, 20))
	for _, ref := range []desktop.Ref{m.inspect(b.window, "Save").Ref, m.inspect(sheet, "Discard").Ref, "", "junk", "99999999"} {
		refused(t, m.Actor.Act(t.Context(), m.listed(a.window), ref, desktop.Press, ""), desktop.StaleElement)
	}
	if named(m.tree(a.window, desktop.TreeOptions{Whole: true}), "Discard") != nil {
		t.Error("the sheet is in its owner's tree")
	}
}

// chromium starts an app that has Chromium's framework, and its habits.
func (m *fakeMac) chromium() *fakeApp {
	app := m.launch("Chat", "test.chat")
	resources := filepath.Join(app.bundle, "Contents/Frameworks/Electron Framework.framework/Resources")
	must(m.t, os.MkdirAll(resources, 0o700))
	must(m.t, os.WriteFile(filepath.Join(resources, "resources.pak"), nil, 0o600))
	m.do(func() { app.deaf, app.root.settable = true, []string{"AXManualAccessibility"} })
	return app
}

func TestChromiumIsWokenAndPutBackToSleep(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	f := m.form(m.chromium(), "Chat")
	page := m.add(f.node, "AXWebArea", "Page", spot, "AXSelectedTextMarkerRange", markers{}, "AXStringForTextMarkerRange markers", "chosen")
	link := m.add(page, "AXLink", "Inbox", spot)
	awake := func() bool { return f.app.root.attrs["AXManualAccessibility"] == true }
	m.do(func() {
		asked := 0
		page.attrs["AXChildren"] = func() any { // The tree comes a little after the request.
			if asked += bit(awake()); asked < 2 {
				return []any{}
			}
			return []any{link, page} // Some trees have a cycle.
		}
	})
	if root := m.tree(f.window, desktop.TreeOptions{Selection: true}); named(root, "Inbox") == nil || named(root, "Page").Selection != "chosen" {
		t.Errorf("the page is %+v", named(root, "Page"))
	}
	must(t, m.Close())
	settles(t, false, func() bool { return locked(m, awake) })
}

func TestFirefoxIsWoken(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	f := m.form(m.launch("Firefox", "org.mozilla.firefox"), "Form")
	must(t, os.MkdirAll(filepath.Join(f.app.bundle, "Contents/MacOS/XUL"), 0o700))
	page := m.add(f.node, "AXWebArea", "Page", spot)
	m.add(page, "AXLink", "Inbox", spot)
	m.do(func() {
		f.app.root.settable = []string{"AXEnhancedUserInterface"}
		page.attrs["AXChildren"] = func() any { return anys(page.children[:bit(f.app.root.attrs["AXEnhancedUserInterface"] == true)]) }
	})
	m.inspect(f.window, "Inbox")
}

func TestTimeoutOfOneAttributeIsNoEmptyValue(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	f := m.form(m.launch("Notes", "test.notes"), "Form")
	m.do(func() {
		f.field.attrs["AXValue"] = func() any {
			m.mu.Unlock() // The fake is asked on the main thread too, which all tests share.
			defer m.mu.Lock()
			time.Sleep(sys.MessagingTimeout * 6 / 10)
			return sys.ErrCannotComplete
		}
	})
	_, err := m.Trees.Tree(t.Context(), m.listed(f.window), desktop.TreeOptions{})
	refused(t, err, desktop.NotResponding)
}

// A row's object stands for a place in its table, so only the name tells the driver
// that another file has moved there.
func TestFindersCellIsNamedByItsFile(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	f := m.form(m.launch("Finder", "com.apple.finder"), "Form")
	m.add(m.add(f.node, "AXCell", "", spot), "AXTextField", "", spot, "AXValue", "half typed", "AXFilename", "a.txt")
	if e := m.inspect(f.window, "a.txt"); e.Role != desktop.Cell {
		t.Errorf("got %+v", e)
	}
}

// BenchmarkTree measures our own cost and the fake's; a real app's is not in it.
func BenchmarkTree(b *testing.B) {
	m := newMac(b)
	f := m.form(m.launch("Notes", "test.notes"), "Form")
	for i := range 200 {
		m.add(f.node, "AXButton", fmt.Sprint("Button ", i), spot)
	}
	for b.Loop() {
		m.tree(f.window, desktop.TreeOptions{})
	}
	b.ReportMetric(float64(locked(m, func() int { return f.app.trips }))/float64(b.N), "trips/op")
}
