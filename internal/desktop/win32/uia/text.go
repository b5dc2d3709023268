//go:build windows

package uia

import (
	"strings"
	"unicode/utf8"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/com"
	"deskhand/internal/desktop/win32/shape"
)

// rangeText returns enough of a range for a cut at limit runes to be noticed: a
// rune is at most two UTF-16 units.
func rangeText(textRange *com.Object, limit int) string {
	text, _ := textRange.Text(slotText, uintptr(2*limit+1))
	return shape.Lines(text)
}

// rangesText returns the text of the ranges that a method of the text pattern gives.
func rangesText(text *com.Object, slot, limit int) string {
	ranges, err := text.Get(slot)
	if err != nil {
		return ""
	}
	var parts []string
	each(ranges, func(r *com.Object) { parts = append(parts, rangeText(r, limit)) })
	for i := range len(parts) - 1 {
		parts[i] = strings.TrimSuffix(parts[i], "\n")
	}
	return strings.Join(parts, "\n")
}

func wholeText(text *com.Object) string {
	all, err := text.Get(slotDocumentRange)
	if err != nil {
		return ""
	}
	defer all.Release()
	return rangeText(all, desktop.MaxValue)
}

// caret returns the selected range in runes, or -1 twice.
func caret(text *com.Object) (start, end int) {
	start, end = -1, -1
	ranges, err := text.Get(slotSelection)
	if err != nil {
		return start, end
	}
	each(ranges, func(selection *com.Object) {
		before, err := text.Get(slotDocumentRange)
		if err != nil {
			return
		}
		defer before.Release()
		if before.Call(slotMoveEndpoint, endpointEnd, selection.Arg(), endpointStart) == nil {
			start = utf8.RuneCountInString(rangeText(before, desktop.MaxValue))
			end = start + utf8.RuneCountInString(rangeText(selection, desktop.MaxValue))
		}
	})
	return start, end
}
