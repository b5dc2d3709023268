package outline_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
)

// anyTree draws a window in which no two texts are alike.
func anyTree(t *rapid.T) *desktop.Element {
	roles := rapid.SampledFrom([]desktop.Role{
		desktop.Group, desktop.Text, desktop.Button, desktop.Textbox, desktop.Row, desktop.Cell, desktop.List, desktop.ListItem, desktop.Table,
		desktop.Document, desktop.Link, desktop.Checkbox, desktop.Menu, desktop.MenuItem, desktop.Heading, desktop.Image, desktop.Alert,
	})
	states := rapid.SampledFrom([]desktop.State{0, 0, desktop.Focusable, desktop.Selected, desktop.Disabled, desktop.Checked, desktop.Editable, desktop.Password})
	all := []*desktop.Element{{Ref: "root", Role: desktop.Frame}}
	for i := range rapid.IntRange(0, 30).Draw(t, "elements") {
		e := &desktop.Element{Ref: desktop.Ref(strconv.Itoa(i)), Role: roles.Draw(t, "role"), State: states.Draw(t, "state")}
		shape := rapid.IntRange(0, 15).Draw(t, "shape")
		if shape%2 == 1 {
			e.Name = fmt.Sprintf("Name%02d\n\"x", i)
		}
		if shape%4 >= 2 && e.Role.Interactive() {
			e.Value = fmt.Sprintf("Value%02d\r", i)
		}
		if shape > 9 && (e.Role == desktop.List || e.Role == desktop.Table || e.Role == desktop.Document) {
			e.Before, e.After = 3, 1200
		}
		parent := all[len(all)-1-rapid.IntRange(0, len(all)-1).Draw(t, "parent")]
		parent.Children, all = append(parent.Children, e), append(all, e)
	}
	return all[0]
}

// numbered returns the outline with indexes, as the driver gives them.
func numbered(root *desktop.Element) []outline.Line {
	lines := outline.Build(root)
	for i, l := range lines {
		if n, _ := strconv.Atoi(string(l.Ref)); l.Indexed {
			lines[i].Index = 100 + n
		}
	}
	return lines
}

func checkOutline(t *rapid.T) {
	root := anyTree(t)
	lines := numbered(root)
	text := outline.Printer{}.Outline(lines, 1<<20)
	for e := range root.All() {
		secret := e.State.Has(desktop.Password)
		if e.Name != "" && strings.Count(text, e.Name[:6]) != 1 || e.Value != "" && strings.Contains(text, e.Value[:7]) == secret {
			t.Fatalf("%+v is not told once in:\n%s", e, text)
		}
		n, _ := strconv.Atoi(string(e.Ref))
		wrapper := e.Name == "" && (e.Role == desktop.Cell || e.Role == desktop.ListItem)
		if e.Role.Interactive() && !wrapper && strings.Count(text, fmt.Sprintf("[%d]", 100+n)) != 1 {
			t.Fatalf("%+v has no index in:\n%s", e, text)
		}
	}
	depth := -1
	for _, l := range lines {
		if l.Depth < 0 || l.Depth > depth+1 {
			t.Fatalf("a line at depth %d follows one at %d in:\n%s", l.Depth, depth, text)
		}
		depth = l.Depth
	}
	if strings.Count(text, "\n") > len(lines) || strings.Contains(text, "\r") {
		t.Fatalf("%d lines were written as:\n%s", len(lines), text)
	}

	budget := rapid.IntRange(0, len(text)).Draw(t, "budget")
	short := outline.Printer{}.Outline(lines, budget)
	if len(short) > budget+100 || len(short) < len(text) && !strings.Contains(short, "… ") {
		t.Fatalf("within %d bytes it is:\n%s", budget, short)
	}
}

func TestOutlineTellsEachTextOnceAndIndexesEachControl(t *testing.T) { rapid.Check(t, checkOutline) }

func checkQuery(t *rapid.T) {
	lines, query := numbered(anyTree(t)), rapid.StringMatching(`(nAME|value)0?[0-9]`).Draw(t, "query")
	rest := outline.Filter(lines, query)
	matches := func(l outline.Line) bool {
		return l.More == 0 && strings.Contains(strings.ToLower(l.Label+" "+l.Value), strings.ToLower(query))
	}
	if len(rest) > 0 && !slices.ContainsFunc(rest, matches) {
		t.Fatalf("nothing matches, and it kept %d lines", len(rest))
	}
	for i, l := range lines {
		if len(rest) > 0 && rest[0] == l {
			rest = rest[1:]
		} else if matches(l) || slices.ContainsFunc(outline.Inside(lines, i), matches) {
			t.Fatalf("%+v was left out", l.Element)
		}
	}
	if len(rest) > 0 {
		t.Fatalf("%+v is out of order, or has changed", rest[0].Element)
	}
}

func TestQueryKeepsTheMatchesAndTheirAncestorsUnchanged(t *testing.T) { rapid.Check(t, checkQuery) }

func checkDiff(t *rapid.T) {
	before, after := numbered(anyTree(t)), numbered(anyTree(t))
	if changes := outline.Diff(before, before); len(changes) > 0 {
		t.Fatalf("an outline differs from itself by %+v", changes)
	}
	// What an agent knows: how often it has been shown each line.
	known, show := map[string]int{}, outline.Printer{}.Line
	for _, l := range before {
		known[show(l)]++
	}
	for _, c := range outline.Diff(before, after) {
		switch c.Kind {
		case outline.Added:
			known[show(c.Line)]++
		case outline.Removed:
			known[show(c.Line)]--
		case outline.Altered:
			known[show(c.Was)]--
			known[show(c.Line)]++
		}
	}
	for _, l := range after {
		known[show(l)]--
	}
	if maps.DeleteFunc(known, func(_ string, n int) bool { return n == 0 }); len(known) > 0 {
		t.Fatalf("after the changes the agent is wrong about %v", known)
	}
}

func TestChangesLeadFromOneOutlineToTheNext(t *testing.T) { rapid.Check(t, checkDiff) }

func FuzzTrees(f *testing.F) {
	f.Add([]byte(strings.Repeat("\x17some bytes to draw from\xc3", 200)))
	f.Fuzz(rapid.MakeFuzz(func(t *rapid.T) {
		rapid.SampledFrom([]func(*rapid.T){checkOutline, checkQuery, checkDiff}).Draw(t, "property")(t)
	}))
}

func FuzzScreenText(f *testing.F) {
	f.Add("a\"\n[1] button \"b\u2028\u202e\xff\\", "b", uint8(99))
	f.Add(strings.Repeat("İȺ界", 200)+"end", "END", uint8(5))
	f.Fuzz(func(t *testing.T, text, query string, limit uint8) {
		quoted := outline.Quote(text, int(limit))
		if back, err := strconv.Unquote(quoted); (err == nil && back == text) != (utf8.RuneCountInString(text) <= int(limit)) {
			t.Fatalf("it was quoted as %s", quoted)
		}
		l := outline.Line{Element: &desktop.Element{Role: desktop.Document, Value: text, URL: text}, Label: text}
		was := outline.Line{Element: &desktop.Element{Value: query}}
		p := outline.Printer{Query: query}
		line := quoted + p.Line(l) + outline.Window(desktop.Window{App: text, Title: text}) +
			strings.TrimSuffix(p.Changes([]outline.Change{{Kind: outline.Altered, Line: l, Was: was}}, 1<<20), "\n")
		if !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) }) {
			t.Fatalf("it was written as %q", line)
		}
	})
}
