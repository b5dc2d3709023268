package atspi

import (
	"context"

	"deskhand/internal/desktop"
)

// laggingPages returns the page of w if its browser tells late where it has scrolled to.
func (c *Client) laggingPages(ctx context.Context, w desktop.Window) ([]object, error) {
	v, err := c.visit(ctx, w, nil)
	if err != nil || !v.quirks.placesLate {
		return nil, err
	}
	return v.object(v.frame).matches(ctx, rule{states: stateShowing, roles: []role{roleDocumentWeb}, deep: true, limit: 1}), nil
}

// Flush implements [desktop.Flusher]. Chromium sends positions twice a second, and
// also with the answer to a hit test.
func (c *Client) Flush(ctx context.Context, w desktop.Window) {
	pages, _ := c.laggingPages(ctx, w) // The read that follows meets the same error.
	for _, page := range pages {
		at := middle(page.area(ctx))
		page.find(ctx, askAtPoint, at.X, at.Y)
	}
}

// FilledFields implements [desktop.Flusher].
func (c *Client) FilledFields(ctx context.Context, w desktop.Window) (fields []desktop.Ref, all bool) {
	pages, err := c.laggingPages(ctx, w)
	for _, page := range pages {
		if !(&node{object: page}).isSmall(ctx) {
			return nil, false
		}
		entries := page.matches(ctx, rule{roles: []role{roleEntry, rolePassword, roleSpinButton}, deep: true})
		for _, o := range filter(entries, func(o object) bool { return o.count(ctx, askLength) > 0 }) {
			fields = append(fields, o.ref(wholeObject))
		}
	}
	return fields, err == nil && ctx.Err() == nil
}
