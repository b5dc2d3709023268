package atspi_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

func numbered(n int, format string) string {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

// scrollsUntil turns the person's wheel over e until its window shows text.
func scrollsUntil(s *subject, desk *testdesk.Desk, e *desktop.Element, text string) *desktop.Element {
	s.tb.Helper()
	return s.until(desktop.TreeOptions{}, text, func(root *desktop.Element) bool {
		if strings.Contains(render(root), text) {
			return true
		}
		s.click(desk, e, 5)
		return false
	})
}

func TestLongTextShowsThePartInView(t *testing.T) {
	for name, command := range map[string][]string{
		"GTK 3": {"mousepad", "--disable-server"},
		"GTK 4": {"gnome-text-editor", "--standalone"},
		"Qt":    {"featherpad", "--standalone"},
	} {
		t.Run(name, func(t *testing.T) {
			desk := testdesk.Start(t)
			content := numbered(600, "line %d of a text that is longer than its window.\n")
			s := open(t, desk, desk.Launch(command[0], command[1], desk.File("long.txt", content)).ID)
			field := s.find(desktop.TreeOptions{}, `textbox "" = "line 1 of`)
			if !field.State.Has(desktop.Partial) || strings.Contains(field.Value, "line 300 ") {
				t.Errorf("a plain read gave %s", line(field))
			}
			if field = s.inspectRef(field.Ref); strings.TrimSpace(field.Value) != strings.TrimSpace(content) || field.State.Has(desktop.Partial) {
				t.Errorf("Inspect gave %d of %d bytes", len(field.Value), len(content))
			}
			s.await(query("line 599 of"), "line 599 of")
			lacks(t, scrollsUntil(s, desk, field, "line 120 of"), "line 1 of")
		})
	}
}

func TestPressThatOpensAModalDialogLeavesTheAppAnswering(t *testing.T) {
	desk := testdesk.Start(t)
	s := open(t, desk, desk.Mousepad().ID)
	item := s.inspectRef(s.find(whole, `menuitem "Save As`).Ref)
	if !item.Actions.Has(desktop.Press) || item.Actions.Has(desktop.PressBlocks) {
		t.Fatalf("Save As offers %b", item.Actions)
	}
	s.act(item, desktop.Press, "")
	dialog := s.other(desk.AwaitWindow("Save As").ID)
	lacks(t, dialog.shows(`button "Save"`, `textbox "Name:"`), `menuitem "File"`)
	lacks(t, s.shows(`menuitem "File"`), `button "Cancel"`)

	// The handler is still running, and must outlive the client that started it.
	_ = s.client.Close()
	s = open(t, desk, s.id)
	dialog = s.other(dialog.id)
	desk.Window(dialog.id).Activate()
	desk.Person().Type("typed")
	dialog.shows(`textbox "Name:" = "typed`)
	dialog.act(dialog.inspect(`button "Cancel"`), desktop.Press, "")
	testdesk.Eventually(t, "the dialog to close", func() bool { return !desk.Window(dialog.id).Showing() })
	s.act(s.inspect("textbox"), desktop.SetValue, "alive")
	desk.AwaitWindow("*")
}

func TestTerminalGivesItsScreenAndSelection(t *testing.T) {
	desk := testdesk.Start(t)
	s := open(t, desk, desk.Launch("xfce4-terminal", "--disable-server", "-x", "sh", "-c", "seq -f 'row%gend' 20; read x; seq -f 'row%gend' 500; cat").ID)
	s.shows("row20end")
	screen := s.inspect("terminal")
	screen.Bounds.Max.X = screen.Bounds.Min.X + 40
	s.until(desktop.TreeOptions{Selection: true}, "a selected word", func(root *desktop.Element) bool {
		selection := first(root, "terminal").Selection
		if selection == "" {
			s.click(desk, screen, 1)
			s.click(desk, screen, 1)
		}
		return strings.HasPrefix(selection, "row")
	})
	desk.Person().Press(testdesk.KeyReturn)
	lacks(t, s.shows("row500end"), "row100end")
}

func TestThunarListsAndSelectsFiles(t *testing.T) {
	desk := testdesk.Start(t)
	dir := desk.Dir()
	for name := range strings.FieldsSeq(numbered(300, "file%03d.txt ")) {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	app := desk.Thunar(dir)
	s := open(t, desk, app.ID)
	lacks(t, s.shows("300 files", `text "file001.txt"`, "240 more"), "file200")
	found := s.await(query("file28"), `text "file280.txt"`)
	lacks(t, found, "file001")
	if _, err := s.client.Inspect(t.Context(), s.window(), first(found, `text "file280.txt"`).Ref); !errors.Is(err, desktop.NotActionable) {
		t.Errorf("a name from the disk has no place to click, yet aiming at it gave %v", err)
	}
	app.Activate()
	desk.Person().Press(testdesk.KeyCtrl, '2')
	lacks(t, s.shows(`cell "file001.txt"`, `columnheader "Name"`, " after="), "file200", "on disk")
	for _, name := range []string{"file003.txt", "file280.txt"} {
		s.act(s.find(query(name), fmt.Sprintf("cell %q", name)), desktop.Select, "")
		s.until(desktop.TreeOptions{}, "the status bar to name "+name, func(root *desktop.Element) bool {
			return strings.Contains(first(root, "status").Name, name)
		})
	}
}

func TestCalcGivesCellsByAddress(t *testing.T) {
	desk := testdesk.Start(t)
	rows := numbered(400, `<table:table-row><table:table-cell><text:p>item %d.</text:p></table:table-cell>`+
		`<table:table-cell/><table:table-cell office:value-type="float" office:value="7"/></table:table-row>`)
	app := desk.Calc(desk.File("sheet.fods", officeFile("spreadsheet", "<table:table>"+rows+"</table:table>")))
	s := open(t, desk, app.ID)
	root := s.shows(`cell "A1" = "item 1." selected`, `cell "C7" = "7"`, `menuitem "File"`)
	lacks(t, root, `"B2"`, "item 300.")
	if sheet := first(root, "table"); len(sheet.Children)+sheet.After != 400 {
		t.Errorf("%d rows are shown and %d counted, of 400", len(sheet.Children), sheet.After)
	}
	s.await(query("Item 399."), `cell "A399" = "item 399." offscreen`)

	// The app says which cell a click at our bounds chose, and takes text there.
	app.Activate()
	s.click(desk, s.inspectRef(s.find(query("B4"), `cell "B4"`).Ref), 1)
	s.shows(`= "B4"`, `cell "B4" selected`)
	desk.Person().Type("new")
	desk.Person().Press(testdesk.KeyReturn)
	s.shows(`cell "B4" = "new"`)
	s.until(desktop.TreeOptions{}, "Undo to be enabled", func(root *desktop.Element) bool { return !strings.Contains(render(root), `"Undo" disabled`) })
	s.click(desk, s.inspect(`button "Undo"`), 1)
	s.until(desktop.TreeOptions{}, "the text to go", func(root *desktop.Element) bool { return !strings.Contains(render(root), `"new"`) })

	// The object of a cleared cell goes on giving its text.
	s.click(desk, s.inspect(`cell "A2" = "item 2."`), 1)
	s.shows(`cell "A2" = "item 2." selected`)
	desk.Person().Press(0xffff) // Delete
	s.shows(`cell "A2" selected`)
	desk.Person().Press(testdesk.KeyReturn)
	lacks(t, s.shows(`cell "A3" = "item 3." selected`), "item 2.")
	desk.Person().Type("=C1*6\n")
	s.shows(`cell "A3" = "42"`)
	s.await(query("A3"), `text "=C1*6"`)

	pad := desk.Pad()
	far := s.inspectRef(s.find(query("ad900"), `cell "AD900" offscreen`).Ref)
	s.act(far, desktop.Reveal, "")
	s.shows(" before=8")
	if s.inspectRef(far.Ref).Bounds.Empty() || desk.Focus() != pad.ID {
		t.Errorf("after Reveal the cell is %+v and the focus is in %d", s.inspectRef(far.Ref), desk.Focus())
	}
}

func officeFile(kind, body string) string {
	const ns = "urn:oasis:names:tc:opendocument:xmlns:"
	return `<?xml version="1.0"?><office:document xmlns:office="` + ns + `office:1.0" xmlns:table="` + ns + `table:1.0" xmlns:text="` + ns +
		`text:1.0" office:mimetype="application/vnd.oasis.opendocument.` + kind + `"><office:body><office:` + kind + ">" + body +
		"</office:" + kind + "></office:body></office:document>"
}
