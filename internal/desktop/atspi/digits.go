package atspi

import (
	"context"
	"image"
	"slices"
	"time"
	"unicode"

	"deskhand/internal/desktop"
)

// maxSeams bounds the pairs of digits that are looked at in one text.
const maxSeams = 400

// runText is textRange with a space between digits that are drawn apart. The text does not
// tell where a styled span ends, and asking where each letter is would cost too much.
func (n *node) runText(ctx context.Context, from, to int) string {
	s := n.textRange(ctx, from, to)
	if n.away || !n.quirks.fillsLate {
		return s
	}
	runes := []rune(s)
	var seams []int // where a digit follows another
	for i := 1; i < len(runes) && len(seams) < maxSeams; i++ {
		if unicode.IsDigit(runes[i-1]) && unicode.IsDigit(runes[i]) {
			seams = append(seams, i)
		}
	}
	if len(seams) == 0 {
		return s
	}
	n.awaitCharacters(ctx, from+seams[0])
	areas := map[int]answer[image.Rectangle]{}
	for _, i := range seams {
		if _, asked := areas[i-1]; !asked {
			areas[i-1] = n.askCharacter(from + i - 1)
		}
		areas[i] = n.askCharacter(from + i)
	}
	for _, i := range slices.Backward(seams) {
		a, b := areas[i-1].get(ctx), areas[i].get(ctx)
		if sameLine := middle(a).Y >= b.Min.Y && middle(a).Y < b.Max.Y; sameLine && apart(a, b) {
			runes = slices.Insert(runes, i, ' ')
		}
	}
	return string(runes)
}

func (o object) askCharacter(offset int) answer[image.Rectangle] {
	return answer[image.Rectangle]{o.call(textInterface, "GetCharacterExtents", "iu", offset, o.quirks.coords), readRect}
}

// awaitCharacters waits, once for each window, until the browser knows where characters are.
func (o object) awaitCharacters(ctx context.Context, offset int) {
	for limit := time.Now().Add(wakeTimeout); !o.app.memo(o.window.ID).placesText; {
		if !o.askCharacter(offset).get(ctx).Empty() || time.Now().After(limit) {
			o.app.note(o.window.ID, func(m *memo) { m.placesText = true })
		} else if desktop.Pause(ctx, wakeRecheck) != nil {
			return
		}
	}
}
