package driver

import (
	"context"
	"image"
	"strings"

	"deskhand/internal/desktop"
)

const (
	// A blinking caret has its line redrawn, or its whole field with the glow around it.
	tallestLine = 100
	fieldGlow   = 8
)

// recall is read, unless the window has not stirred since the last read. That is
// only certain right after a ping, and is never what a client is shown as current.
func (c *call) recall(ctx context.Context, w desktop.Window) (*snapshot, error) {
	if s := c.kept(ctx, w); s != nil {
		return s, c.rules.Content(w, s.tree)
	}
	return c.read(ctx, w)
}

// kept returns the last read of w if it still holds, or nil.
func (c *call) kept(ctx context.Context, w desktop.Window) *snapshot {
	t := c.tracker(w)
	s := t.latest()
	if s == nil || !c.seesChanges() || s.tree == nil || s.window.Title != w.Title || s.window.Bounds != w.Bounds {
		return nil
	}
	if s.at == t.events.now() {
		return s
	}
	drawn, now := t.events.restart(s.at)
	if !s.mayHoldDespite(drawn) || !c.onlyBlinked(ctx, s, drawn) {
		return nil
	}
	s = new(*s)
	s.at = now
	t.keep(s)
	return s
}

// look is a ping and a recall.
func (c *call) look(ctx context.Context, w desktop.Window) (*snapshot, error) {
	if err := c.ping(ctx, w); err != nil {
		return nil, err
	}
	return c.recall(ctx, w)
}

// seesChanges reports whether a window that raises no event is unchanged.
func (c *connection) seesChanges() bool { return len(c.Watchers) > 0 && !c.PartialEvents }

// mayHoldDespite reports whether what was drawn since s may have been a caret, or nothing.
func (s *snapshot) mayHoldDespite(drawn image.Rectangle) bool {
	if drawn.Empty() {
		return true
	}
	field := s.focused()
	return drawn.Dy() <= tallestLine && field != nil && field.State.Has(desktop.Editable)
}

// onlyBlinked reports whether drawn lies in the focused field, and that reads as it did in s.
func (c *call) onlyBlinked(ctx context.Context, s *snapshot, drawn image.Rectangle) bool {
	was := s.focused()
	if was == nil {
		return false
	}
	now, err := c.inspect(ctx, s.window, was.Ref)
	if err != nil || !drawn.In(now.Bounds.Inset(-fieldGlow)) || now.Role != was.Role || now.State|desktop.Partial != was.State|desktop.Partial {
		return false
	}
	return now.Value == was.Value || was.State.Has(desktop.Partial) && strings.Contains(now.Value, was.Value)
}
