package outline

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"deskhand/internal/desktop"
)

func element(role desktop.Role, name string, state desktop.State, children ...*desktop.Element) *desktop.Element {
	return &desktop.Element{Role: role, Name: name, State: state, Children: children}
}

// numbered returns the outline of a window with this content, with refs and indexes
// in reading order.
func numbered(content ...*desktop.Element) []Line {
	lines := Build(element(desktop.Frame, "", 0, content...))
	for i, l := range lines {
		if l.Ref = desktop.Ref(strconv.Itoa(i)); l.Indexed {
			lines[i].Index = i + 1
		}
	}
	return lines
}

func row(state desktop.State, cells ...string) *desktop.Element {
	row := element(desktop.Row, "", state)
	for _, name := range cells {
		row.Children = append(row.Children, element(desktop.Cell, name, state))
	}
	return row
}

func TestOutlinesAreShort(t *testing.T) {
	swatches := make([]*desktop.Element, 9)
	for i := range swatches {
		swatches[i] = element(desktop.Canvas, "", 0)
	}
	palette := element(desktop.Table, "", 0)
	for range 9 {
		palette.Children = append(palette.Children, element(desktop.Cell, "", 0, element(desktop.Canvas, "", 0)))
	}
	mixed := row(0, "7", "Item")
	mixed.Children = append(mixed.Children, element(desktop.Link, "open", 0))
	for want, content := range map[string][]*desktop.Element{
		"[2] cell \"a\" [3] \"12:30\"\n[5] cell \"b\" [6] \"c\" selected\n": {row(0, "a", "12\u200e:30"), row(desktop.Selected, "b", "c")},
		"[1] row\n [2] cell \"7\" [3] \"Item\"\n [4] link \"open\"\n":       {mixed},
		"[1] canvas, and 8 more like it up to index 9\n":                    swatches,
		"[1] table\n [2] canvas, and 8 more like it up to index 10\n":       {palette},
		"[1] listitem \"Home\"\n image \"user-home\"\n": {
			element(desktop.ListItem, "", 0, element(desktop.Image, "user-home", 0), element(desktop.Text, "Home", 0)),
		},
		"text \"a\\u202egpj.exe\"\n": {element(desktop.Text, "a\u202egpj.exe", 0)},
	} {
		if got := (Printer{}).Outline(numbered(content...), 1000); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}

func TestAChangedRowIsOneLine(t *testing.T) {
	changes := Diff(numbered(row(0, "a", "b"), row(0, "c", "d")), numbered(row(desktop.Selected, "a", "b"), row(0, "c", "d"), row(0, "e", "f")))
	if got, want := (Printer{}).Changes(changes, 1000), "~ [2] cell \"a\" [3] \"b\" selected\n+ [8] cell \"e\" [9] \"f\"\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestJoinedCellsKeepTheirIndexesRowsAndStates(t *testing.T) {
	states := rapid.SampledFrom([]desktop.State{0, desktop.Selected, desktop.Checked, desktop.Offscreen})
	rapid.Check(t, func(t *rapid.T) {
		var rows []*desktop.Element
		for r := range rapid.IntRange(1, 4).Draw(t, "rows") {
			rows = append(rows, row(0))
			for c := range rapid.IntRange(1, 4).Draw(t, "cells") {
				rows[r].Children = append(rows[r].Children, element(desktop.Cell, fmt.Sprintf("r%dc%d", r, c), states.Draw(t, "state")))
			}
		}
		lines := numbered(rows...)
		text := Printer{}.Outline(lines, 10_000)
		for _, l := range lines {
			if l.Role != desktop.Cell {
				continue
			}
			_, rest, found := strings.Cut(strings.ReplaceAll(text, "] cell ", "] "), fmt.Sprintf("[%d] %q", l.Index, l.Name))
			rest, _, _ = strings.Cut(rest, "\n")
			words := rest[strings.LastIndexByte(rest, '"')+1:]
			if !found || words != stateText(l.State) || strings.Count(rest, `"r`) != strings.Count(rest, `"`+l.Name[:2]) {
				t.Fatalf("%s is wrong in:\n%s", l.Name, text)
			}
		}
	})
}
