package atspi

import (
	"cmp"
	"context"
	"image"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/atspi/wire"
)

const (
	// shortText is the length up to which a text is read whole, in view or not.
	shortText = 2_000
	// maxShown is more than any screen shows of one text.
	maxShown = 16_000
	// embedded stands in a text for a child object.
	embedded = "\uFFFC"
	// maxEmbedded bounds the children that are read into one text.
	maxEmbedded = 1_000
)

// clean removes what toolkits put into a text for their own bookkeeping.
func clean(s string) string { return unpadded(strings.ReplaceAll(s, embedded, "")) }

// unpadded undoes [quirks.padsWide].
func unpadded(s string) string {
	const pad = '\ufeff'
	if !strings.ContainsRune(s, pad) {
		return s
	}
	var before rune
	return strings.Map(func(r rune) rune {
		padding := r == pad && utf16.RuneLen(before) == 2
		if before = r; padding {
			return -1
		}
		return r
	}, s)
}

func (o object) textRange(ctx context.Context, from, to int) string {
	if from >= to {
		return ""
	}
	return text(ctx, o.call(textInterface, "GetText", "ii", from, to))
}

func (n *node) readField(ctx context.Context, e *desktop.Element, full bool) {
	if e.Role != desktop.Terminal && n.kind != roleParagraph {
		e.Hint = n.hint(ctx)
	}
	if n.isSecret(ctx) {
		e.State |= desktop.Password
		return
	}
	if !n.has(ctx, hasText) {
		return
	}
	length := n.count(ctx, askLength)
	from, to := 0, min(length, desktop.MaxValue)
	switch {
	case full || length <= shortText:
	case e.Role == desktop.Terminal: // Its text is its screen.
		from, to = max(length-maxShown, 0), length
	default:
		from, to = n.shownRange(ctx, length)
	}
	if to-from < length {
		e.State |= desktop.Partial
	}
	e.Value = n.expand(ctx, n.textRange(ctx, from, to), from, 0, object.wholeText)
	if e.Role == desktop.Terminal {
		e.Value = strings.TrimRight(e.Value, "\n ")
	}
}

func (n *node) isSecret(ctx context.Context) bool {
	if n.app.secret(n.identity(ctx), n.kind == rolePassword) || n.app.secret(n.address, n.kind == rolePassword) || n.up != nil && n.up.kind == rolePassword {
		return true
	}
	if !n.quirks.leaksHidden || n.state(ctx).has(stateMultiline) || !n.has(ctx, hasText) || n.count(ctx, askLength) == 0 {
		return false
	}
	// This call alone gives the text as it is drawn.
	const character = uint32(0)
	drawn := text(ctx, n.call(textInterface, "GetStringAtOffset", "iu", 0, character))
	return n.app.secret(n.address, strings.ContainsAny(drawn, "●•*∙✱") && n.drawsOnly(ctx, drawn))
}

// identity names a field of a page by more than its object, which Firefox makes
// anew when a password is revealed.
func (n *node) identity(ctx context.Context) address {
	page := n.nearest(func(a *node) bool { return a.kind == roleDocumentWeb })
	if page == nil {
		return n.address
	}
	if key := cmp.Or(n.attributes(ctx)["id"], n.name(ctx)); key != "" {
		return address{page.path, key}
	}
	return address{n.up.path, strconv.Itoa(n.index(ctx))}
}

// drawsOnly reports whether the first line of a field is drawn as one repeated mark.
func (n *node) drawsOnly(ctx context.Context, mark string) bool {
	const line = uint32(3)
	return strings.Trim(text(ctx, n.call(textInterface, "GetStringAtOffset", "iu", 0, line)), mark) == ""
}

// shownRange returns the part of a long text that is in view. Where the app does
// not tell, it is a larger part chosen by the scroll bar, or else by the caret.
func (n *node) shownRange(ctx context.Context, length int) (from, to int) {
	const inset = 4
	view := n.view(ctx).Inset(inset)
	offsetAt := func(p image.Point) *wire.Call {
		p = n.pointToAsk(ctx, p)
		return n.call(textInterface, "GetOffsetAtPoint", "iiu", p.X, p.Y, n.quirks.coords)
	}
	if !view.Empty() && !n.away && !n.quirks.noTextPoints {
		first, last := offsetAt(view.Min), offsetAt(view.Max)
		from, to = integer(ctx, first), integer(ctx, last)
		if from >= 0 && from < length && to != from {
			if to < from {
				to = length
			}
			return from, min(to+1, length, from+maxShown)
		}
	}
	size := min(2*shortText, length)
	from = n.askCaret().get(ctx) - size/2
	if scrolled, ok := n.scrolled(ctx); ok {
		from = int(scrolled * float64(length-size))
	}
	from = max(min(from, length-size), 0)
	return from, from + size
}

func (o object) askCaret() answer[int] {
	return answer[int]{o.send(getProperty, textInterface, "CaretOffset"), variantInt}
}

// selectedRange returns the first selection, which is empty if there is none.
func (o object) selectedRange(ctx context.Context) (from, to int) {
	if integer(ctx, o.call(textInterface, "GetNSelections", "")) <= 0 {
		return 0, 0
	}
	ends := answer[[2]int]{o.call(textInterface, "GetSelection", "i", 0), func(r *wire.Reader) [2]int {
		return [2]int{r.Int(), r.Int()}
	}}.get(ctx)
	return max(min(ends[0], ends[1]), 0), max(ends[0], ends[1], 0)
}

// insertionRange returns what typing would replace.
func (o object) insertionRange(ctx context.Context) (from, to int) {
	caret := o.askCaret()
	if from, to = o.selectedRange(ctx); from == to {
		from = caret.get(ctx)
		to = from
	}
	return from, to
}

// A textPart reads some of an object's text, and says at which offset it starts.
type textPart func(o object, ctx context.Context) (s string, from int)

func (o object) wholeText(ctx context.Context) (string, int) {
	return o.textRange(ctx, 0, min(o.count(ctx, askLength), maxShown)), 0
}

func (o object) selectedText(ctx context.Context) (string, int) {
	from, to := o.selectedRange(ctx)
	return o.textRange(ctx, from, min(to, from+desktop.MaxValue)), from
}

// expand puts into s, which starts at offset from of o's text, the same part of
// each child that it embeds. Fields are left out, as they may hold secrets.
func (o object) expand(ctx context.Context, s string, from, depth int, part textPart) string {
	const maxDepth = 24
	if !strings.Contains(s, embedded) || depth > maxDepth || !o.has(ctx, hasHypertext) {
		return clean(s)
	}
	runs := strings.SplitN(s, embedded, maxEmbedded)
	offsets := make([]int, len(runs)-1)
	for i := range offsets {
		offsets[i] = from + utf8.RuneCountInString(runs[i])
		from = offsets[i] + 1
	}
	inner := each(len(offsets), func(i int) string {
		child := o.embeddedAt(ctx, offsets[i])
		r := child.role(ctx)
		if r == 0 || r.isField() || !child.has(ctx, hasText) {
			return ""
		}
		s, from := part(child, ctx)
		s = child.expand(ctx, s, from, depth+1, part)
		if s != "" && r != roleLink && r != roleStatic && r != roleLabel {
			s = blockEnd + strings.TrimSuffix(s, "\n") + blockEnd
		}
		return s
	})
	var b strings.Builder
	for i, s := range inner {
		b.WriteString(unpadded(runs[i]) + s)
	}
	b.WriteString(clean(runs[len(inner)]))
	return strings.ReplaceAll(strings.ReplaceAll(strings.Trim(b.String(), blockEnd), blockEnd+blockEnd, blockEnd), blockEnd, "\n")
}

// blockEnd marks where a paragraph starts or ends. D-Bus text never holds it.
const blockEnd = "\x00"

func (o object) embeddedAt(ctx context.Context, offset int) object {
	i := integer(ctx, o.call(hypertextInterface, "GetLinkIndex", "i", offset))
	if i < 0 {
		return o.object(address{})
	}
	link := o.follow(ctx, o.call(hypertextInterface, "GetLink", "i", i))
	return o.follow(ctx, link.call(hyperlinkInterface, "GetObject", "i", 0))
}

// selection returns the selected text of e, the element that n was read into.
func (n *node) selection(ctx context.Context, e *desktop.Element) string {
	switch {
	case e.State.Has(desktop.Password):
	case e.Role == desktop.Textbox, e.Role == desktop.Terminal, n.kind == roleDocumentWeb, e.Role == desktop.Text && !n.inPage:
		if n.has(ctx, hasText) {
			s, from := n.selectedText(ctx)
			return n.expand(ctx, s, from, 0, object.selectedText)
		}
	}
	return ""
}
