package driver

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
)

const (
	// catchUp is how long a page gets to tell where things have scrolled to, once it is asked.
	catchUp = 100 * time.Millisecond
	// longestLag is more than it takes if it is not asked.
	longestLag = 700 * time.Millisecond
	// maxOutOfView is the most fields out of view that are looked at one by one.
	maxOutOfView = 24
)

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
	if !c.lags(s) {
		return nil
	}
	t := c.tracker(w)
	unseen, all := map[desktop.Ref]image.Rectangle{}, true
	if t.events.sweptSince(s.began.Add(-longestLag)) {
		unseen, all = c.unseenSecrets(ctx, w, s)
	}
	if all && len(unseen) == 0 && !t.legible() {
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
	for ref, was := range unseen {
		if e, err := c.inspect(ctx, w, ref); err == nil && e.Bounds != was {
			fields[ref] = fields[ref].Union(was).Union(e.Bounds)
		}
	}
	return err
}

// unseenSecrets returns where the page says that those protected fields are which hold
// text and are not in s, and whether it has told of them all.
func (c *call) unseenSecrets(ctx context.Context, w desktop.Window, s *snapshot) (map[desktop.Ref]image.Rectangle, bool) {
	var refs []desktop.Ref
	all := false
	f, _ := c.Trees.(desktop.Flusher)
	_ = within(ctx, w, patience, func(ctx context.Context) error { refs, all = f.FilledFields(ctx, w); return nil }) // all tells.
	refs = slices.DeleteFunc(refs, func(ref desktop.Ref) bool {
		return slices.ContainsFunc(s.lines, func(l outline.Line) bool { return l.Ref == ref && !l.State.Has(desktop.Offscreen) })
	})
	if len(refs) > maxOutOfView {
		return nil, false
	}
	unseen := map[desktop.Ref]image.Rectangle{}
	for _, ref := range refs {
		switch e, err := c.inspect(ctx, w, ref); {
		case errors.Is(err, desktop.StaleElement): // It is hidden or gone.
		case err != nil:
			all = false
		case e.State.Has(desktop.Password):
			unseen[ref] = e.Bounds
		}
	}
	return unseen, all
}
