package e2e

import (
	_ "embed"
	"regexp"
	"strconv"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

//go:embed testdata/qt_views.py
var qtViews string

//go:embed testdata/gtk4_views.py
var gtk4Views string

//go:embed testdata/gtk3_controls.py
var gtk3Controls string

func TestAnItemOfAQtViewKeepsItsIndexAndIsTheOneThatIsClicked(t *testing.T) {
	for _, binding := range []string{"PyQt5", "PyQt6"} {
		t.Run(binding, func(t *testing.T) {
			desk := testdesk.Start(t)
			window := desk.Launch("/usr/bin/python3", "-c", qtViews, binding).Window
			desk.Pad()
			agent := desk.Deskhand().Connect()

			first := agent.Read(window.ID, `"leaf 3"`)
			says(t, first, `"icon 0"`, `"icon 11"`, `"match 100"`, `"match 140"`)
			omits(t, first, `"icon 20"`, `"match 101"`, "icon size")
			agent.Do("click", on(window.ID, "name", "Insert"))
			if again := agent.Read(window.ID, "newcomer"); again.Index(`cell "leaf 3"`) != first.Index(`cell "leaf 3"`) ||
				again.Index(`columnheader "Name"`) != first.Index(`columnheader "Name"`) {
				t.Errorf("indexes changed from\n%s\nto\n%s", first.Text, again.Text)
			}
			// The first lies at the view's lower edge, and the others beyond it.
			for _, name := range []string{"icon 13", "icon 101", "icon 42", "leaf 120"} {
				agent.Do("click", on(window.ID, "name", name))
				testdesk.EventuallyEqual(t, "the title", "Views: "+name+".", window.Title)
			}
			agent.Do("right_click", on(window.ID, "name", "icon 42"))
			agent.Do("click", on(window.ID, "role", "menuitem", "name", "Orphan"))
			desk.AwaitWindow("Views: orphan.")
		})
	}
}

func TestTheCellsOfGTK4ViewsAreNamedByTheirText(t *testing.T) {
	desk := testdesk.Start(t)
	window := desk.Launch("/usr/bin/python3", "-c", gtk4Views).Window
	agent := desk.Deskhand().Connect()
	omits(t, agent.Read(window.ID, `"entry 2"`), "NameCell", "Gtk")
	for _, name := range []string{"tile 4", "entry 2"} {
		agent.Do("click", on(window.ID, "name", name))
		desk.AwaitWindow("Views: " + name + ".")
	}
}

func TestEachCompoundControlOfGTK3TakesOneCall(t *testing.T) {
	desk := testdesk.Start(t)
	window := desk.Launch("/usr/bin/python3", "-c", gtk3Controls).Window
	desk.Pad()
	agent := desk.Deskhand().Connect()
	do := func(want, tool string, pairs ...any) testdesk.Reply {
		t.Helper()
		reply := agent.Do(tool, on(window.ID, pairs...))
		testdesk.EventuallyEqual(t, "the title", "Controls: "+want+".", window.Title)
		return reply
	}

	read := agent.Read(window.ID, "Pears")
	omits(t, read, "Hidden page")
	for _, row := range []string{"Media", "Pears"} {
		tick := regexp.MustCompile(`\[(\d+)\] checkbox\n.*"` + row).FindStringSubmatch(read.Text)
		if tick == nil {
			t.Fatalf("%s has no empty check box:\n%s", row, read.Text)
		}
		index, _ := strconv.Atoi(tick[1])
		says(t, do(row+" True", "set_value", "element_index", index, "value", "true"), "confirmed")
	}
	do("Earlier 0", "set_value", "name", "Search for", "value", "Earlier")
	do("new -1", "set_value", "name", "Search for", "value", "new")
	do("newer -1", "type_text", "name", "Search for", "text", "er")
	do("expanded", "click", "name", "More")
	agent.Read(window.ID, `button "Deep"`)
	do("page 11", "click", "name", "Page number 11")
	agent.Refused(desktop.NotFound, "invoke_menu", on(window.ID, "path", []string{"Menu", "Nothing"}))
	agent.Do("wait_for", on(window.ID, "name", "About", "gone", true))
	do("about", "invoke_menu", "path", []string{"Menu", "About"})
}
