package atspi

import (
	"context"
	"time"

	"deskhand/internal/desktop"
)

const (
	// A browser gets wakeTimeout to show that a page is coming when it is first
	// asked, and buildTimeout to build the tree of a large one.
	wakeTimeout  = time.Second
	buildTimeout = 10 * time.Second
	// wakeRecheck paces the looks at it. Firefox fills in what it was first asked
	// for without raising an event.
	wakeRecheck = 10 * time.Millisecond
)

// stillLoading is said of a page that has no tree yet.
const stillLoading = "the page is still loading; read it again"

// nudge asks what makes a browser build its tree, and keep it.
func (v *visit) nudge() {
	v.root().expect(askAttributes, askRelations)
	v.object(v.frame).expect(askAttributes, askRelations)
}

// A progress says how far a browser has got with a window's tree.
type progress uint8

const (
	noPage progress = iota
	pageComing
	pageReady
)

// wake returns once w has a page that answers truly. It gives up on a window that
// gets none in time, and leaves a part of the caller's time for the read.
func (c *Client) wake(ctx context.Context, w desktop.Window) error {
	start, patience := time.Now(), buildTimeout
	if deadline, ok := ctx.Deadline(); ok {
		patience = min(patience, time.Until(deadline)*2/3)
	}
	recheck := time.NewTicker(wakeRecheck)
	defer recheck.Stop()
	for {
		v, err := c.visit(ctx, w, nil)
		if err != nil {
			return err
		}
		p, waited := v.progress(ctx), time.Since(start)
		if p == pageReady || waited > patience || p == noPage && waited > wakeTimeout {
			return ctx.Err()
		}
		select {
		case <-recheck.C:
		case <-ctx.Done():
			return ctx.Err()
		}
		recheck.Reset(max(wakeRecheck, waited/10))
	}
}

func (v *visit) progress(ctx context.Context) progress {
	v.nudge()
	frame := v.object(v.frame)
	if (frame.role(ctx) != roleFrame || v.window.Kind == desktop.DialogWindow) && frame.count(ctx, askChildCount) > 0 {
		return pageReady
	}
	pages := frame.matches(ctx, rule{states: stateShowing, roles: []role{roleDocumentWeb}, deep: true, limit: 1})
	if len(pages) == 0 {
		return noPage
	}
	page := &node{object: pages[0], kind: roleDocumentWeb}
	page.expect(askName, askAttributes, askRelations, askExtents, askChildCount)
	if v.quirks.fillsLate && !page.filled(ctx) || page.loading(ctx, page.url(ctx)) {
		return pageComing
	}
	return pageReady
}

// loading reports whether n is only a stand-in for a page.
func (n *node) loading(ctx context.Context, url string) bool {
	return n.kind == roleDocumentWeb && (url == "" || n.state(ctx).has(stateBusy)) && n.count(ctx, askChildCount) == 0 &&
		(n.quirks.textLeaves || n.count(ctx, askLength) == 0)
}

// filled asks a page for each kind of fact once, and reports whether they have come.
func (o object) filled(ctx context.Context) bool {
	o.send(getProperty, actionInterface, "NActions")
	length := o.count(ctx, askLength)
	o.call(textInterface, "GetRangeExtents", "iiu", 0, min(length, 1), o.quirks.coords)
	return !o.area(ctx).Empty() && len(o.attributes(ctx)) > 0
}
