package driver

import (
	"context"
	"time"

	"deskhand/internal/desktop"
)

const (
	// restAfter is how long a window must be still to be read ahead of the next call.
	restAfter = 100 * time.Millisecond
	// aftermath is how long after a read a change still counts as the last call's.
	aftermath = 350 * time.Millisecond
	// maxRestLooks bounds what a window that stirs now and then is asked after one call.
	maxRestLooks = 3
)

// readAtRest comes at the end of a call. An app draws an effect after it has told of it,
// which spoils the read that the reply was made from. So the window is read again
// once it is still, while the agent thinks, and the next action need not wait for that.
// The next call on the window ends this.
func (c *call) readAtRest(w desktop.Window) {
	if !c.seesChanges() {
		return
	}
	t := c.tracker(w)
	ctx, cancel := context.WithTimeout(c.closed, lingerChanging)
	t.watchMu.Lock()
	t.restLocked(cancel)
	t.watchMu.Unlock()
	// Without the client's view, nothing counts as shown to it.
	rest := &call{connection: c.connection, driver: c.driver, client: &Client{Overrides: c.client.Overrides}}
	c.users.Go(func() {
		defer cancel()
		for range maxRestLooks {
			if !t.awaitRest(ctx) || !rest.lookAgain(ctx, w) {
				return
			}
		}
	})
}

// awaitRest reports whether the window has changed since its last read, or soon does, and then is still.
func (t *tracker) awaitRest(ctx context.Context) bool {
	s := t.latest()
	if s == nil || s.tree == nil {
		return false
	}
	t.events.wait(ctx, s.at, time.Now().Add(aftermath))
	for since := s.at; since != t.events.now() && ctx.Err() == nil; {
		since = t.events.now()
		t.events.wait(ctx, since, time.Now().Add(restAfter))
	}
	return s.at != t.events.now() && ctx.Err() == nil
}

// lookAgain passes the gate by itself, and reports whether it has looked. The next call
// meets any refusal too, and has someone to tell.
func (c *call) lookAgain(ctx context.Context, w desktop.Window) (looked bool) {
	err := c.reenter(ctx, func(ctx context.Context) error {
		w, err := c.resolve(ctx, Target{WindowID: w.ID, PID: w.PID})
		if err != nil || c.inUse(ctx, w) {
			return err
		}
		looked = true
		return c.readAhead(ctx, w)
	})
	return looked && err == nil
}

// readAhead leaves a read that still holds, unless the window begins to stir again.
func (c *call) readAhead(ctx context.Context, w desktop.Window) error {
	if err := c.pingFor(ctx, w, patience); err != nil { // Unlike ping, it costs a busy app none of the next call's patience.
		return err
	}
	t := c.tracker(w)
	s := t.latest()
	if s == nil || c.kept(ctx, w) != nil {
		return nil
	}
	if since := t.events.now(); c.lags(s) {
		if err := c.flush(ctx, w); err != nil || t.events.now()[desktop.Repainted] != since[desktop.Repainted] {
			return err
		}
	}
	_, err := c.read(ctx, w)
	return err
}

// inUse reports whether the person may be working in w's app, which a read would slow down.
func (c *call) inUse(ctx context.Context, w desktop.Window) bool {
	if c.active().PID != w.PID {
		return false
	}
	if c.Session == nil {
		return true
	}
	idle, err := c.Session.Idle(ctx)
	return err != nil || idle < lingerChanging
}
