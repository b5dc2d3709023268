package outline

import (
	"testing"

	"deskhand/internal/desktop"
)

func TestProseIsTheDocumentWithItsSentencesWhole(t *testing.T) {
	node := func(role desktop.Role, name string, children ...*desktop.Element) *desktop.Element {
		return &desktop.Element{Role: role, Name: name, Children: children}
	}
	window := node(desktop.Frame, "",
		node(desktop.MenuBar, "", node(desktop.MenuItem, "File")),
		node(desktop.TabList, "", node(desktop.Tab, "Another tab")),
		node(desktop.Document, "",
			node(desktop.Group, "", node(desktop.Text, "See"), node(desktop.Link, "this"), node(desktop.Text, ", now")),
			node(desktop.Group, "", node(desktop.Link, "北京"), node(desktop.Text, "大学")),
			node(desktop.Button, "Buy")))
	if got, want := Prose(window), "See this, now\n北京大学\nBuy"; got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}
