package atspi

import (
	"context"
	"image"
	"strings"
	"unicode"
	"unicode/utf8"

	"deskhand/internal/desktop"
)

// maxLeaves bounds how many runs of text are joined into one element.
const maxLeaves = 32

// joinLeaves makes one element of neighbouring runs of text, which differ only in
// style, and drops those that are blank.
func joinLeaves(ctx context.Context, kids []kid) []*desktop.Element {
	unspaced := make([]bool, len(kids)) // No space stands between this run and the one before.
	for i := 1; i < len(kids); i++ {
		if unspaced[i] = kids[i-1].leaf && kids[i-1].joins(kids[i], 1) && abut(kids[i-1].element.Name, kids[i].element.Name); unspaced[i] {
			kids[i-1].expect(askExtents)
			kids[i].expect(askExtents)
		}
	}
	var elements []*desktop.Element
	for i := 0; i < len(kids); {
		first, n := kids[i], 1
		for first.leaf && n < maxLeaves && i+n < len(kids) && first.joins(kids[i+n], n) {
			if unspaced[i+n] && apart(kids[i+n-1].area(ctx), kids[i+n].area(ctx)) {
				break
			}
			first.element.Name += kids[i+n].element.Name
			n++
		}
		i += n
		if n > 1 {
			first.element.Ref = first.ref(textLeaves, n)
		}
		if first.leaf {
			if first.element.Name = strings.TrimSpace(first.element.Name); first.element.Name == "" {
				continue
			}
		}
		elements = append(elements, first.element)
	}
	return elements
}

// joins reports whether next is the text that comes n places after k.
func (k kid) joins(next kid, n int) bool {
	return next.leaf && k.index >= 0 && next.index == k.index+n && next.element.State == k.element.State &&
		!k.element.State.Has(desktop.Partial)
}

func abut(before, after string) bool {
	return before != "" && after != "" && strings.TrimRightFunc(before, unicode.IsSpace) == before && strings.TrimLeftFunc(after, unicode.IsSpace) == after
}

// apart reports whether a page's style sets two runs off from each other, so that a
// person reads "12" and "30" where the text alone gives "1230".
func apart(a, b image.Rectangle) bool {
	const rounding = 2
	return !a.Empty() && !b.Empty() && !a.Inset(-rounding).Overlaps(b)
}

// hasRuns reports whether n's own text lies around its children.
func (n *node) hasRuns(ctx context.Context, r desktop.Role) bool {
	if n.quirks.textLeaves || !n.isPage() || n.inCombo {
		return false
	}
	switch r {
	case desktop.Table, desktop.Row, desktop.List, desktop.Textbox, desktop.Combobox, desktop.SpinButton:
		return false
	default:
		return n.has(ctx, hasText)
	}
}

// runStart returns the offset in n's text just after its child i, which may be -1.
func (n *node) runStart(ctx context.Context, i int) int {
	if i < 0 {
		return 0
	}
	return n.runEnd(ctx, i) + 1
}

// runEnd returns the offset of child i in n's text, or the text's end.
func (n *node) runEnd(ctx context.Context, i int) int {
	if i >= n.count(ctx, askChildCount) || !n.has(ctx, hasHypertext) {
		return n.count(ctx, askLength)
	}
	link := n.follow(ctx, n.call(hypertextInterface, "GetLink", "i", i))
	return answer[int]{link.send(getProperty, hyperlinkInterface, "StartIndex"), variantInt}.get(ctx)
}

// run reads the text that comes before child i.
func (n *node) run(ctx context.Context, i int, full bool) *desktop.Element {
	from, to := n.runStart(ctx, i-1), n.runEnd(ctx, i)
	e := n.runElement(i, "")
	if length := to - from; length > shortText && !full {
		first, last := n.shownRange(ctx, n.count(ctx, askLength))
		from, to = max(from, first), min(to, last)
		e.State |= desktop.Partial
	}
	e.Name = strings.TrimSpace(clean(n.runText(ctx, from, min(to, from+desktop.MaxValue))))
	return e
}

func (n *node) runElement(i int, s string) *desktop.Element {
	e := &desktop.Element{Ref: n.ref(textRun, i), Role: desktop.Text, Name: strings.TrimSpace(s), Caret: -1, End: -1}
	if n.away {
		e.State = desktop.Offscreen
	}
	return e
}

// interleave returns kids, which are some of n's children, in reading order with
// the text on either side of each.
func (n *node) interleave(ctx context.Context, kids []kid, full bool) []*desktop.Element {
	run := func(i int) *desktop.Element { return n.run(ctx, i, full) }
	if length := n.count(ctx, askLength); length <= shortText {
		runs := strings.Split(n.runText(ctx, 0, length), embedded)
		run = func(i int) *desktop.Element {
			if i < 0 || i >= len(runs) {
				return n.runElement(i, "")
			}
			return n.runElement(i, unpadded(runs[i]))
		}
	}
	if len(kids) == 0 {
		return withText(nil, run(0))
	}
	var elements []*desktop.Element
	for _, part := range each(len(kids), func(i int) []*desktop.Element {
		var part []*desktop.Element
		if i == 0 || kids[i-1].index != kids[i].index-1 {
			part = withText(part, run(kids[i].index))
		}
		return withText(append(part, kids[i].element), run(kids[i].index+1))
	}) {
		elements = append(elements, part...)
	}
	return elements
}

func withText(elements []*desktop.Element, e *desktop.Element) []*desktop.Element {
	if e.Name == "" {
		return elements
	}
	return append(elements, e)
}

// shorten cuts the name of a long run of text down to the part in view.
func (n *node) shorten(ctx context.Context, e *desktop.Element) {
	if n.away || len(e.Name) <= shortText || utf8.RuneCountInString(e.Name) <= shortText || !n.has(ctx, hasText) {
		return
	}
	from, to := n.shownRange(ctx, n.count(ctx, askLength))
	e.Name = clean(n.textRange(ctx, from, to))
	e.State |= desktop.Partial
}
