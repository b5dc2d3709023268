//go:build linux

package x11

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
	"deskhand/internal/notify"
)

// Ping implements [desktop.Pinger]. A window that closes has answered.
func (d *Display) Ping(ctx context.Context, w desktop.Window) error {
	cl, err := d.roster.find(ctx, w)
	if isGone(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return d.c.ping(ctx, cl)
}

// drained returns once the app has dealt with its events, and has also done what
// it put off until after them.
func (c *conn) drained(ctx context.Context, cl client) error {
	if err := c.ping(ctx, cl); err != nil || !cl.pings {
		return err
	}
	return c.awaitRest(ctx, cl.PID, 0)
}

func (c *conn) ping(ctx context.Context, cl client) error {
	if !cl.pings {
		return c.awaitRest(ctx, cl.PID, 0)
	}
	w := cl.id()
	// The window manager sees the answer too, and must not take it for one of its own.
	token := c.setup.ResourceIdBase | c.pings.Add(1)&c.setup.ResourceIdMask
	answered := notify.NewAlarm()
	defer c.listen(func(e event) {
		switch e.kind() {
		case xproto.ClientMessage:
			if xproto.Atom(e.u32(12)) == c.atoms["_NET_WM_PING"] && e.u32(16) == token {
				answered.Ring()
			}
		case xproto.DestroyNotify:
			if e.subject() == w {
				answered.Ring()
			}
		}
	})()
	defer c.flush()
	// Qt addresses its answer to those who follow the root itself.
	defer c.follow(c.root, xproto.EventMaskSubstructureNotify|xproto.EventMaskStructureNotify)()
	defer c.follow(w, xproto.EventMaskStructureNotify)()
	c.message(w, 0, w, "WM_PROTOCOLS", uint32(c.atoms["_NET_WM_PING"]), token, uint32(w))
	if _, err := await(ctx, c, xproto.GetWindowAttributes(c.x, w).Reply); err != nil {
		if isGone(err) {
			return nil
		}
		return err
	}
	select {
	case <-answered:
		return nil
	case <-c.lost:
		return errLost
	case <-ctx.Done():
		return ctx.Err()
	}
}

// restPatience is how long an app may run without rest before it counts as
// having read its events, as one that draws without pause has.
const restPatience = 250 * time.Millisecond

// awaitRest stands in for a ping with an app that takes none, such as xterm. An
// event or a reply wakes a process, so one that sleeps through two round trips
// of ours has nothing left to read. The kernel offers no event for that. The sleep
// must also last for the least time.
func (c *conn) awaitRest(ctx context.Context, pid int, least time.Duration) error {
	var before []byte
	for start, pause := time.Now(), 50*time.Microsecond; ; pause = min(2*pause, 10*time.Millisecond) {
		for range 2 {
			if err := c.sync(ctx); err != nil {
				return err
			}
		}
		state, switches := schedulerState(pid)
		switch {
		case state == 0, state == 'S' && bytes.Equal(switches, before):
			return nil
		case state != 'T' && state != 't' && time.Since(start) > restPatience:
			return nil
		case state == 'S':
			before = switches
			if err := desktop.Pause(ctx, least); err != nil {
				return err
			}
		default:
			before = nil
			if err := desktop.Pause(ctx, pause); err != nil {
				return err
			}
		}
	}
}

// schedulerState returns the state of a process's main thread, zero if it cannot
// be read, and a value that changes whenever the thread runs.
func schedulerState(pid int) (state byte, switches []byte) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := bytes.Cut(status, []byte("\nState:\t"))
	if len(rest) == 0 || rest[0] == 'Z' {
		return 0, nil
	}
	_, switches, _ = bytes.Cut(rest, []byte("\nvoluntary_ctxt_switches"))
	return rest[0], append([]byte{'S'}, switches...)
}
