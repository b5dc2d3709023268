package outline

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"deskhand/internal/desktop"
)

// Prose returns what a person reads in a window, in order. Menu bars are left
// out, and so are the buttons, tabs and toolbars around a document. A sentence
// with links in it stays on one line.
func Prose(root *desktop.Element) string {
	if root == nil {
		return ""
	}
	hasDocument := false
	for e := range root.All() {
		hasDocument = hasDocument || e.Role == desktop.Document
	}
	return Text(Build(readable(root, hasDocument)))
}

// readable returns a copy of e that holds only what is read.
func readable(e *desktop.Element, aroundDocument bool) *desktop.Element {
	kept := *e
	kept.Children = nil
	if e.Role == desktop.Terminal {
		kept.Name = "" // It would read as the start of the first line.
	}
	aroundDocument = aroundDocument && e.Role != desktop.Document
	if isSentence(e) {
		kept.Children = []*desktop.Element{{Role: desktop.Text, Name: sentence(e.Children)}}
		return &kept
	}
	for _, child := range e.Children {
		if child.Role != desktop.MenuBar && (!aroundDocument || !isFurniture(child.Role)) {
			kept.Children = append(kept.Children, readable(child, aroundDocument))
		}
	}
	return &kept
}

func isFurniture(r desktop.Role) bool {
	return r == desktop.Toolbar || r == desktop.Button || r == desktop.Tab
}

// isSentence reports whether e's children are text with links set in it.
func isSentence(e *desktop.Element) bool {
	links := 0
	for i, child := range e.Children {
		switch {
		case child.Role == desktop.Link && !slices.ContainsFunc(child.Children, func(c *desktop.Element) bool { return c.Role != desktop.Text }):
			links++
		case child.Role != desktop.Text || len(child.Children) > 0 || i > 0 && e.Children[i-1].Role == desktop.Text:
			return false
		}
	}
	return links > 0 && links < len(e.Children)
}

// sentence joins parts whose own spaces the back end has trimmed.
func sentence(parts []*desktop.Element) string {
	var b strings.Builder
	for _, part := range parts {
		text := strings.TrimSpace(part.Name)
		last, _ := utf8.DecodeLastRuneInString(b.String())
		first, _ := utf8.DecodeRuneInString(text)
		unspaced := unicode.In(first, unicode.Han, unicode.Hiragana, unicode.Katakana) || strings.ContainsRune(",.;:!?)，。、", first) || last == '('
		if b.Len() > 0 && text != "" && !unspaced {
			b.WriteByte(' ')
		}
		b.WriteString(text)
	}
	return b.String()
}
