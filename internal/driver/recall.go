package driver

import (
	"context"
	"image"
	"strings"
	"sync"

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
	if field == nil || !field.State.Has(desktop.Editable) {
		return false
	}
	// On a page, more than a line could be a scroll that the tree tells of late.
	return drawn.Dy() <= tallestLine || field.State.Has(desktop.Multiline) && !s.web()
}

// onlyBlinked reports whether drawn lies in the focused field, and that reads as it did in s.
func (c *call) onlyBlinked(ctx context.Context, s *snapshot, drawn image.Rectangle) bool {
	was := s.focused()
	if was == nil {
		return false
	}
	var look sync.WaitGroup
	scrolled := false
	if drawn.Dy() > tallestLine { // No event tells of a scroll.
		look.Go(func() {
			part, err := c.readTree(ctx, s.window, desktop.TreeOptions{Root: was.Ref})
			scrolled = err != nil || part.tree == nil || part.tree.Value != was.Value || len(part.tree.Children)+len(was.Children) > 0
		})
	}
	now, err := c.inspect(ctx, s.window, was.Ref)
	if look.Wait(); err != nil || scrolled || !drawn.In(now.Bounds.Inset(-fieldGlow)) || now.Role != was.Role || now.State|desktop.Partial != was.State|desktop.Partial {
		return false
	}
	return now.Value == was.Value || was.State.Has(desktop.Partial) && strings.Contains(now.Value, was.Value)
}
