package driver

import (
	"context"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/picture"
)

const (
	previewSide = 1280
	// previewGap keeps a window that never stops repainting from taking a core.
	previewGap = 250 * time.Millisecond
	// previewRecheck catches what raises no event on the window, such as a locked screen.
	previewRecheck = 3 * time.Second
)

// Preview passes pictures of a window to show, one at once and another whenever it
// may have changed, until show returns false or ctx ends. Each passes the gate
// afresh, and none counts as shown to any client.
func (d *Driver) Preview(ctx context.Context, id desktop.WindowID, show func(*picture.Picture) bool) error {
	viewer := &Client{MaxImageDimension: new(previewSide)}
	for more := true; more; {
		err := d.enter(ctx, viewer, func(ctx context.Context, c *call) error {
			w, err := c.resolve(ctx, Target{WindowID: id})
			if err != nil {
				return err
			}
			t := c.tracker(w)
			defer t.hold(ctx, w)()
			since := t.events.now()
			o, err := c.observe(ctx, w, Look{Picture: true})
			if err != nil {
				return err
			}
			if more = show(o.Picture); more && desktop.Pause(ctx, previewGap) == nil {
				t.events.wait(ctx, since, time.Now().Add(previewRecheck))
			}
			return ctx.Err()
		})
		if err != nil {
			return err
		}
	}
	return nil
}
