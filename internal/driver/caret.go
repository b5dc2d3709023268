package driver

import (
	"context"
	"fmt"
	"slices"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
)

// watchCaret is called before a key is sent to a field, which may be nil. The
// outline shows neither caret nor selection, and some keys change nothing else.
func (a *act) watchCaret(field *outline.Line, chord desktop.Chord) {
	moves := slices.Contains([]desktop.Key{
		desktop.KeyLeft, desktop.KeyRight, desktop.KeyUp, desktop.KeyDown, desktop.KeyHome, desktop.KeyEnd,
	}, chord.Key) || chord == a.chords().selectAll()
	if moves && field != nil && readable(field.Element) && field.Caret >= 0 {
		a.caret = field.Element
	}
}

// caretMoved notes a new caret or selection in a field whose text is the same.
func (a *act) caretMoved(ctx context.Context) bool {
	was := a.caret
	if was == nil {
		return false
	}
	now, err := a.inspect(ctx, a.Window, was.Ref)
	if err != nil || now.Caret < 0 || now.Value != was.Value || now.Caret == was.Caret && now.End == was.End {
		return false
	}
	a.changed()
	from, to, length := min(now.Caret, now.End), max(now.Caret, now.End), len([]rune(now.Value))
	if from == to {
		a.note(fmt.Sprintf("the caret is after %d of %d characters", from, length))
	} else {
		a.note(fmt.Sprintf("characters %d to %d of %d are selected", from+1, to, length))
	}
	return true
}
