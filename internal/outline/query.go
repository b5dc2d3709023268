package outline

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"deskhand/internal/desktop"
)

// Filter keeps the lines whose label, value or role has query in it, ignoring
// case, with their ancestors and the rest of their rows. A matching text also
// keeps the nameless control that follows it.
func Filter(lines []Line, query string) []Line {
	keep := make([]bool, len(lines))
	var path []int
	for i, l := range lines {
		for len(path) > 0 && lines[path[len(path)-1]].Depth >= l.Depth {
			path = path[:len(path)-1]
		}
		path = append(path, i)
		if !l.Has(query) && (l.More != 0 || !strings.EqualFold(string(l.Role), query)) {
			continue
		}
		for _, j := range path {
			if !keep[j] && (lines[j].Role == desktop.Row || j == i && isSheetCell(l.Element)) {
				for k := range Inside(lines, j) {
					keep[j+1+k] = true
				}
			}
			keep[j] = true
		}
		if labelsNext(lines, i) {
			keep[i+1] = true
		}
	}
	var out []Line
	for i, l := range lines {
		if keep[i] {
			out = append(out, l)
		}
	}
	return out
}

// Has reports whether text is in the line's label or value, ignoring case.
func (l Line) Has(text string) bool {
	text = strings.ToLower(text)
	return l.More == 0 && (strings.Contains(strings.ToLower(l.Label), text) || strings.Contains(strings.ToLower(l.Value), text))
}

func labelsNext(lines []Line, i int) bool {
	return lines[i].Role == desktop.Text && i+1 < len(lines) && lines[i+1].Label == "" && lines[i+1].Role.Interactive()
}

// Inside returns the lines nested under lines[i].
func Inside(lines []Line, i int) []Line {
	end := i + 1
	for end < len(lines) && lines[end].Depth > lines[i].Depth {
		end++
	}
	return lines[i+1 : end]
}

// Plain returns a label as people say it: in lower case, and without the
// ellipsis, colon or shortcut that follows it.
func Plain(label string) string {
	label, _, _ = strings.Cut(visible(label), "\t")
	label = strings.Join(strings.Fields(strings.ToLower(label)), " ")
	if plain := strings.TrimRight(label, ".…:：* "); plain != "" {
		return plain
	}
	return label
}

// hint matches what apps put behind a command's name: its shortcut, or the arrow of a submenu.
var hint = sync.OnceValue(func() *regexp.Regexp {
	const chord = `((ctrl|strg|alt|shift|super|meta|cmd)\+)+\S+|f\d\d?`
	return regexp.MustCompile(` (` + chord + `|\((` + chord + `|[a-z*%])\)|[❯›▸▶])$`)
})

// bare is [Plain] for a control, without the glyphs of an icon font and without a [hint].
func bare(l Line) string {
	switch l.Role {
	case desktop.Button, desktop.MenuItem, desktop.Radio, desktop.Checkbox, desktop.Tab, desktop.Link:
	default:
		return ""
	}
	label := Plain(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Co, r) {
			return ' '
		}
		return r
	}, l.Label))
	if l.InDocument && l.Role != desktop.MenuItem { // On a page, "Plan (B)" is no plan with a shortcut.
		return label
	}
	return Plain(hint().ReplaceAllString(label, ""))
}

// Find returns the lines with this role and name; either may be empty. The name
// matches exactly, or failing that as [Plain] has it, as the text in front of a
// nameless control, or without its shortcut. A part of a name never matches, since
// "Save" must not find "Don't Save". Controls win over static text.
func Find(lines []Line, role desktop.Role, name string) []Line {
	return find(lines, name, func(i int) bool { return lines[i].Role == role || role == "" && !labelsNext(lines, i) })
}

// FindField is [Find] among the lines that take text or a value.
func FindField(lines []Line, name string) []Line {
	return find(lines, name, func(i int) bool {
		return isField(lines[i].Role) || lines[i].Role.Toggle() || lines[i].State.Has(desktop.Editable)
	})
}

func find(lines []Line, name string, eligible func(i int) bool) []Line {
	plain := Plain(name)
	for _, named := range []func(i int) bool{
		func(i int) bool { return name == "" || lines[i].Label == name },
		func(i int) bool { return Plain(lines[i].Label) == plain },
		func(i int) bool { return i > 0 && labelsNext(lines, i-1) && Plain(lines[i-1].Label) == plain },
		func(i int) bool { return plain != "" && bare(lines[i]) == plain },
	} {
		var found []Line
		for i, l := range lines {
			if l.More == 0 && eligible(i) && named(i) {
				found = append(found, l)
			}
		}
		if slices.ContainsFunc(found, func(l Line) bool { return l.Role.Interactive() }) {
			return slices.DeleteFunc(found, func(l Line) bool { return !l.Role.Interactive() })
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// SheetFor returns the spreadsheet in which to look for a role and name, if they
// are a cell's address and one is showing. Otherwise it returns "".
func SheetFor(lines []Line, role desktop.Role, name string) desktop.Ref {
	if role != "" && role != desktop.Cell || !cellAddress().MatchString(name) {
		return ""
	}
	for _, l := range lines {
		if l.More == 0 && l.Role == desktop.Table && slices.ContainsFunc(l.Children, func(row *desktop.Element) bool {
			return slices.ContainsFunc(row.Children, isSheetCell)
		}) {
			return l.Ref
		}
	}
	return ""
}

// Text returns the words of an outline in reading order, a line each.
func Text(lines []Line) string {
	var b strings.Builder
	for _, l := range lines {
		label, value := strings.TrimSpace(l.Label), strings.TrimRight(l.Value, " \n")
		if l.More != 0 || label == "" && value == "" {
			continue
		}
		if label != "" && value != "" {
			label += ": "
		}
		b.WriteString(label + value + "\n")
	}
	return strings.TrimSuffix(b.String(), "\n")
}
