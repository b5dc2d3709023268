package atspi

import (
	"context"
	"time"

	"deskhand/internal/desktop"
)

const (
	// wakeTimeout is how long a browser gets to build its tree when first asked.
	wakeTimeout = 1500 * time.Millisecond
	// wakeRecheck paces the looks between events. Firefox fills in what it was
	// first asked for without raising any.
	wakeRecheck = 20 * time.Millisecond
)

// nudge asks what makes a browser build its tree, and keep it.
func (v *visit) nudge() {
	v.root().expect(askAttributes, askRelations)
	v.object(v.frame).expect(askAttributes, askRelations)
}

// wake returns once w has a page that answers truly. It gives up on a window that
// gets none in time, such as a browser's dialog.
func (c *Client) wake(ctx context.Context, w desktop.Window) error {
	if ready, err := c.pageReady(ctx, w); ready || err != nil {
		return err
	}
	patience := wakeTimeout
	if deadline, ok := ctx.Deadline(); ok {
		patience = min(patience, time.Until(deadline)*2/3)
	}
	timeout, recheck := time.NewTimer(patience), time.NewTicker(wakeRecheck)
	defer timeout.Stop()
	defer recheck.Stop()
	for {
		select {
		case <-recheck.C:
		case <-timeout.C:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
		if ready, err := c.pageReady(ctx, w); ready || err != nil {
			return err
		}
	}
}

func (c *Client) pageReady(ctx context.Context, w desktop.Window) (bool, error) {
	v, err := c.visit(ctx, w, false)
	if err != nil {
		return false, err
	}
	v.nudge()
	frame := v.object(v.frame)
	if frame.role(ctx) != roleFrame || w.Kind == desktop.DialogWindow {
		return frame.count(ctx, askChildCount) > 0, nil
	}
	pages := frame.matches(ctx, rule{states: stateShowing, roles: []role{roleDocumentWeb}, deep: true, limit: 1})
	if len(pages) == 0 {
		return false, nil
	}
	page := pages[0]
	page.expect(askName, askAttributes, askRelations, askExtents, askChildCount)
	if v.quirks.fillsLate && !page.filled(ctx) {
		return false, nil
	}
	return page.count(ctx, askChildCount) > 0 || !page.state(ctx).has(stateBusy) && page.name(ctx) != "", nil
}

// filled asks a page for each kind of fact once, and reports whether they have come.
func (o object) filled(ctx context.Context) bool {
	o.send(getProperty, actionInterface, "NActions")
	length := o.count(ctx, askLength)
	o.call(textInterface, "GetRangeExtents", "iiu", 0, min(length, 1), o.quirks.coords)
	return !o.area(ctx).Empty() && len(o.attributes(ctx)) > 0
}
