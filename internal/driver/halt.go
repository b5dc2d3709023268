package driver

import (
	"context"
	"errors"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
)

// haltLimit is how long an element may go on moving before a click is refused.
const haltLimit = 3 * time.Second

// standing returns e, which is l's element, once a click at its place would reach it.
// It may be on its way only if much of the window has just been redrawn.
func (a *act) standing(ctx context.Context, l outline.Line, e *desktop.Element) (*desktop.Element, error) {
	if l.Role == desktop.MenuItem || l.Role == desktop.Option || !a.events.sweptSince(time.Now().Add(-grace)) {
		return e, nil
	}
	return a.awaitHalt(ctx, l, e)
}

// awaitHalt returns l's element once it has kept its place for longer than a frame takes.
func (a *act) awaitHalt(ctx context.Context, l outline.Line, e *desktop.Element) (*desktop.Element, error) {
	for limit, wait := time.Now().Add(haltLimit), frameGap; time.Now().Before(limit); wait = grace {
		if a.lags(a.latest) {
			_ = a.askFlush(ctx, a.Window, patienceAgain) // A busy app is met again by the ping.
		}
		if err := errors.Join(desktop.Pause(ctx, wait), a.ping(ctx, a.Window)); err != nil {
			return e, err
		}
		now, err := a.inspect(ctx, a.Window, e.Ref)
		if err != nil || centre(now.Bounds) == centre(e.Bounds) {
			return now, err
		}
		e = now
	}
	return e, desktop.NotActionable.Errorf("%s keeps moving, so a click could miss it. Wait for it to stop, or use keys", name(l))
}
