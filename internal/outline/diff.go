package outline

import (
	"slices"

	"deskhand/internal/desktop"
)

// A Kind says how a line changed. It is the mark in front of the line.
type Kind byte

// The kinds of change.
const (
	Added   Kind = '+'
	Removed Kind = '-'
	Altered Kind = '~'
)

// A Change is one difference between two outlines.
type Change struct {
	Kind Kind
	Line      // as it is now, or as it last was if removed
	Was  Line // for Altered
}

// OnlyFocus reports whether the line just gained the focus.
func (c Change) OnlyFocus() bool {
	return c.Kind == Altered && contentOf(c.Line) == contentOf(c.Was)
}

// content is what a line shows, apart from the focus.
type content struct {
	role              desktop.Role
	label, value, url string
	state             desktop.State
	index, more       int
}

func contentOf(l Line) content {
	if l.More != 0 {
		return content{more: l.More}
	}
	const unseen = desktop.Focused | desktop.Focusable | desktop.Editable | desktop.Multiline
	return content{l.Role, l.Label, l.Value, l.URL, l.State &^ unseen, l.Index, 0}
}

type identity struct {
	ref  desktop.Ref
	side int
}

func identityOf(l Line) identity { return identity{l.Ref, max(-1, min(1, l.More))} }

// Diff returns what differs between two outlines: new and altered lines in
// reading order, then removed ones. Losing the focus is no change, and neither is
// static text that the app made anew with the same words.
func Diff(before, after []Line) []Change {
	old := make(map[identity]Line, len(before))
	for _, l := range before {
		old[identityOf(l)] = l
	}
	var changes []Change
	for _, l := range after {
		was, existed := old[identityOf(l)]
		delete(old, identityOf(l))
		switch {
		case !existed:
			changes = append(changes, Change{Kind: Added, Line: l})
		case contentOf(l) != contentOf(was), l.More == 0 && l.State.Has(desktop.Focused) && !was.State.Has(desktop.Focused):
			changes = append(changes, Change{Kind: Altered, Line: l, Was: was})
		}
	}
	for _, l := range before {
		if _, gone := old[identityOf(l)]; gone {
			changes = append(changes, Change{Kind: Removed, Line: l})
		}
	}
	return cancelRemade(changes)
}

func cancelRemade(changes []Change) []Change {
	counts := map[Kind]map[content]int{Added: {}, Removed: {}}
	for _, c := range changes {
		if c.Kind != Altered && !c.Indexed {
			counts[c.Kind][contentOf(c.Line)]++
		}
	}
	return slices.DeleteFunc(changes, func(c Change) bool {
		opposite, key := counts[Added], contentOf(c.Line)
		if c.Kind == Added {
			opposite = counts[Removed]
		}
		if c.Kind == Altered || c.Indexed || opposite[key] == 0 {
			return false
		}
		opposite[key]--
		return true
	})
}

// withoutRows leaves out the change of a nameless row that its first cell shares.
func withoutRows(changes []Change) []Change {
	kept := make([]Change, 0, len(changes))
	for i, c := range changes {
		if next := changes[min(i+1, len(changes)-1)]; c.More != 0 || c.Role != desktop.Row || c.Label != "" ||
			next.parent != c.Element || next.Kind != c.Kind || !isPlainCell(next.Line) || shown(c.Line)&^shown(next.Line) != 0 {
			kept = append(kept, c)
		}
	}
	return kept
}

// Changes writes changes within about budget bytes. Many removed lines are only
// counted, since the agent can do nothing with them.
func (p Printer) Changes(changes []Change, budget int) string {
	const maxRemoved = 4
	changes = withoutRows(changes)
	tail := ""
	if first := slices.IndexFunc(changes, func(c Change) bool { return c.Kind == Removed }); first >= 0 && len(changes)-first > maxRemoved {
		tail = "- " + Count(len(changes)-first) + " lines are no longer showing\n"
		changes = changes[:first]
	}
	lines := make([]Line, len(changes))
	for i, c := range changes {
		lines[i] = c.Line
	}
	var all []run
	for i := 0; i < len(changes); i = all[len(all)-1].to {
		end := cellsEnd(lines, i)
		if other := slices.IndexFunc(changes[i:end], func(c Change) bool { return c.Kind != changes[i].Kind }); other >= 0 {
			end = i + other
		}
		all = append(all, run{i, end})
	}
	return fill(len(all), budget, "changed: see get_window_state", func(i int, short bool) string {
		c, at, limit := changes[all[i].from], 0, 4*shortText
		if run := lines[all[i].from:all[i].to]; len(run) > 1 {
			return string(c.Kind) + " " + p.joined(run, shortText)
		}
		if short || c.Kind == Removed || c.OnlyFocus() {
			limit = shortText / 3
		}
		for c.Kind == Altered && at < min(len(c.Value), len(c.Was.Value)) && c.Value[at] == c.Was.Value[at] {
			at++
		}
		return string(c.Kind) + " " + p.line(c.Line, at, limit)
	}) + tail
}
