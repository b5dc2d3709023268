package driver

import (
	"context"
	"errors"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
)

var errUnplaced = errors.New("the desktop does not tell where")

// chooseByKeys goes down an open menu or list until its app says that l has the focus, and
// chooses it. It reports false if the focus never came there.
func (a *act) chooseByKeys(ctx context.Context, l outline.Line) (bool, error) {
	s, err := a.read(ctx, a.Window)
	if err != nil {
		return false, err
	}
	choices := 0
	for _, other := range s.lines {
		if isChoice(other) {
			choices++
		}
	}
	for _, key := range []desktop.Key{desktop.KeyDown, desktop.KeyUp} { // A list does not go round.
		for range choices {
			e, err := a.inspect(ctx, a.Window, l.Ref)
			if err != nil {
				return false, err
			}
			if e.State.Has(desktop.Focused) {
				return true, a.key(ctx, desktop.Chord{Key: desktop.KeyReturn})
			}
			if err := a.key(ctx, desktop.Chord{Key: key}); err != nil {
				return false, err
			}
			if err := a.ping(ctx, a.Window); err != nil {
				return false, err
			}
		}
	}
	return false, nil
}
