package outline

import (
	"testing"

	"deskhand/internal/desktop"
)

func TestACommandIsFoundWithoutItsShortcut(t *testing.T) {
	for _, c := range []struct {
		role        desktop.Role
		label, name string
		page, found bool
	}{
		{desktop.MenuItem, "Query Tool Alt+Shift+Q", "Query Tool", false, true},
		{desktop.MenuItem, "Zoom In Ctrl++", "zoom in", false, true},
		{desktop.MenuItem, "Refresh... F5", "Refresh", true, true},
		{desktop.MenuItem, "Create ❯", "Create", true, true},
		{desktop.Radio, "Create and edit text objects (T)", "Create and edit text objects", false, true},
		{desktop.Button, "Open a new tab (Ctrl+T)", "Open a new tab", false, true},
		{desktop.Button, "\uf0c7 Save", "Save", true, true},
		{desktop.Button, "Delete (3)", "Delete", false, false},
		{desktop.Button, "Save As Ctrl+Shift+S", "Save", false, false},
		{desktop.Radio, "Plan (B)", "Plan", true, false},
		{desktop.Button, "Seat F5", "Seat", true, false},
		{desktop.Cell, "Room F5", "Room", false, false},
		{desktop.Button, "\uf0c7", " ", false, false},
	} {
		e := element(c.role, c.label, 0)
		if c.page {
			e = element(desktop.Document, "Page", 0, e)
		}
		if got := Find(numbered(e), "", c.name); len(got) == 1 != c.found {
			t.Errorf("%+v gave %d lines", c, len(got))
		}
	}
	lines := numbered(element(desktop.MenuItem, "Copy Ctrl+C", 0), element(desktop.Button, "Copy", 0))
	if got := Find(lines, "", "copy"); len(got) != 1 || got[0].Role != desktop.Button {
		t.Errorf("the whole name did not win: %v", got)
	}
}

func TestAControlInsideItsTwinIsOneLine(t *testing.T) {
	tab := func(state desktop.State, children ...*desktop.Element) *desktop.Element {
		return element(desktop.Tab, "SQL", state, children...)
	}
	for want, content := range map[string]*desktop.Element{
		"[1] tab \"SQL\" selected\n [2] button \"Close\"\n":       tab(desktop.Selected, tab(desktop.Selected, element(desktop.Button, "Close", 0))),
		"[1] tab \"SQL\" focused\n":                               tab(desktop.Focused, tab(0)),
		"[1] tab \"SQL\" selected\n":                              tab(0, tab(desktop.Selected)),
		"[1] tab \"SQL\"\n [2] tab \"SQL\"\n [3] tab \"Other\"\n": tab(0, tab(0), element(desktop.Tab, "Other", 0)),
		"[1] treeitem \"src\"\n [2] treeitem \"src\"\n":           element(desktop.TreeItem, "src", 0, element(desktop.TreeItem, "src", 0)),
	} {
		if got := (Printer{}).Outline(numbered(content), 1000); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}
