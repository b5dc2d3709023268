package driver

import (
	"context"
	"errors"
	"image"
	"time"

	"deskhand/internal/desktop"
)

// catchUp is how long a page gets to tell where things have scrolled to, once it is asked.
const catchUp = 100 * time.Millisecond

// lags reports whether the tree of s's window may be behind a scroll, with no event to tell.
func (c *call) lags(s *snapshot) bool {
	_, flushes := c.Trees.(desktop.Flusher)
	return flushes && s.web()
}

// askFlush asks such a tree to catch up.
func (c *call) askFlush(ctx context.Context, w desktop.Window, wait time.Duration) error {
	f, _ := c.Trees.(desktop.Flusher)
	return within(ctx, w, wait, func(ctx context.Context) error { f.Flush(ctx, w); return nil })
}

// flush also gives it the time to.
func (c *call) flush(ctx context.Context, w desktop.Window) error {
	return errors.Join(c.askFlush(ctx, w, patience), desktop.Pause(ctx, catchUp))
}

// placeSecrets returns where the protected fields that are showing are.
func (c *call) placeSecrets(ctx context.Context, w desktop.Window, s *snapshot) (map[desktop.Ref]image.Rectangle, error) {
	fields := map[desktop.Ref]image.Rectangle{}
	for _, ref := range s.secrets {
		field, err := c.inspect(ctx, w, ref)
		if errors.Is(err, desktop.StaleElement) || err == nil && field.Bounds.Empty() && !field.State.Has(desktop.Offscreen) {
			return nil, desktop.Protected.Errorf("a password or card field is showing and cannot be painted over. Try again")
		} else if err != nil {
			return nil, err
		}
		fields[ref] = field.Bounds
	}
	return fields, nil
}

// followSecrets comes after a picture of a page is taken, whose tree may have been behind
// a scroll. It stretches each field to where it is now, since the picture has it on the way.
func (c *call) followSecrets(ctx context.Context, w desktop.Window, s *snapshot, fields map[desktop.Ref]image.Rectangle) error {
	if !c.lags(s) || !c.tracker(w).legible() {
		return nil
	}
	if err := c.flush(ctx, w); err != nil {
		return err
	}
	s, err := c.read(ctx, w)
	if err != nil {
		return err
	}
	now, err := c.placeSecrets(ctx, w, s)
	for ref, area := range now {
		fields[ref] = fields[ref].Union(area)
	}
	return err
}
