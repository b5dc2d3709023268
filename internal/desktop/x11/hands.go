//go:build linux

package x11

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/clicks"
)

var inputExtensions = []string{extInput, extKeyboard, extTest, extShape}

// tidyWithin bounds work that must go on after its caller has given up.
const tidyWithin = 3 * time.Second

func briefly(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), tidyWithin)
}

// hands holds all that input needs. It starts at the first input, with a
// connection of its own: that one stands now for a seat and now for the person.
type hands struct {
	d      *Display
	client atomic.Uint32 // the number that the connection's windows share

	// mu is held for each step, and never while an app is waited on.
	mu       sync.Mutex
	c        *conn
	closed   bool
	owner    string
	name     xproto.Atom // of the journal and the selection
	clock    xproto.Window
	blank    xproto.Cursor
	guard    *guard
	journal  journal
	lentOn   []device // the keyboards that have the journal's keys
	keyTime  uint32   // of the last key that was sent as a message
	seats    []*seat
	leases   map[uint32]*lease          // by app
	clicks   map[uint32]*clicks.History // by app
	sentry   *sentry
	leaseFor time.Duration
	expiry   *time.Timer
	relay    *relay
	gate     *gate
}

func (h *hands) start(ctx context.Context) error {
	if h.closed {
		return errLost
	}
	if h.c != nil {
		return nil
	}
	c, err := connect(ctx, h.d.opts)
	if err != nil {
		return err
	}
	h.client.Store(c.setup.ResourceIdBase)
	h.owner = fmt.Sprintf("%s%x", ownerPrefix, c.setup.ResourceIdBase)
	// A deskhand that died may have had the same name.
	if _, err = sweep(ctx, c); err == nil {
		h.name, err = c.atom(ctx, h.owner)
	}
	var gated *conn
	if err == nil {
		gated, err = connect(ctx, h.d.opts)
	}
	if err != nil {
		c.close()
		return err
	}
	if h.guard, err = startGuard(h.d.opts, h.owner); err != nil {
		c.close()
		gated.close()
		return desktop.Unsupported.Errorf("the process that cleans up after a crash cannot start (%w), so no input is sent. Check that /proc is mounted", err)
	}
	h.c, h.clock, h.blank, h.leases = c, c.newClock(), c.blankCursor(), map[uint32]*lease{}
	h.clicks = map[uint32]*clicks.History{}
	xproto.SetSelectionOwner(c.x, h.clock, h.name, xproto.TimeCurrentTime)
	h.sentry = newSentry(h)
	h.gate = newGate(gated, h.sentry)
	h.relay, h.expiry = newRelay(c), time.AfterFunc(h.leaseFor, h.expire)
	h.d.workers.Go(h.relay.run)
	h.d.workers.Go(h.sentry.run)
	h.d.workers.Go(h.gate.run)
	h.d.workers.Go(func() {
		<-c.lost
		h.gate.timer.Stop()
		gated.close()
		_ = h.d.c.wire.Close() // Half a back end is of no use: the driver opens a new one.
	})
	return nil
}

// note writes the journal. It comes before each change, and after each undoing.
func (h *hands) note() { h.journal.write(h.c, h.name) }

// driving runs f with the connection standing for p.
func (c *conn) driving(p pair, f func()) {
	c.assign(0, p)
	f()
	c.assign(0, person)
}

// yield gives the app of w back to the person, who is about to turn to it, and
// lets the focus move.
func (h *hands) yield(ctx context.Context, w xproto.Window) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.c == nil || h.closed {
		return nil
	}
	if l := h.leases[h.c.clientOf(w)]; l != nil {
		if l.open {
			return desktop.NotActionable.Errorf("input to this app is under way. Try again when it has ended")
		}
		h.end(ctx, l)
	}
	return h.c.sync(ctx)
}

func (h *hands) close() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed = true; h.c == nil {
		return nil
	}
	ctx, cancel := briefly(context.Background())
	defer cancel()
	h.expiry.Stop()
	h.journal.closeMenus(ctx, h.c)
	for _, l := range h.leases {
		h.end(ctx, l)
	}
	_ = h.c.pingAll(ctx) // A frozen app must not keep the devices there.
	err := h.removeSeats(ctx)
	h.c.close()
	if err == nil || err == errLost { //nolint:errorlint // It is never wrapped.
		h.guard.dismiss()
		return nil
	}
	h.guard.release()
	return fmt.Errorf("removing the input devices: %w", err)
}
