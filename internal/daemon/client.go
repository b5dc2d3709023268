package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"deskhand/internal/desktop"
	"deskhand/internal/tools"
)

const (
	// answerGrace is how long after a call's own deadline the daemon may still answer.
	answerGrace = 5 * time.Second
	// maxPreferences bounds what a client tells a new daemon again.
	maxPreferences = 32
)

// A Client calls tools for one agent. It starts the daemon at the first call,
// and again if it has gone. It is safe for concurrent use.
type Client struct {
	place Place
	info  tools.ClientInfo

	turn        *semaphore.Weighted // guards the rest, and unlike a mutex lets a waiter give up
	conn        *Conn
	closed      bool
	preferences []frame
}

// NewClient returns a client that has not connected yet. The daemon fills in info.PID.
func (p Place) NewClient(info tools.ClientInfo) *Client {
	return &Client{place: p, info: info, turn: semaphore.NewWeighted(1)}
}

// Call runs a tool. Whatever goes wrong is a refusal in the reply. A call that
// may have been begun is sent again only if it is a read.
func (c *Client) Call(ctx context.Context, name string, args json.RawMessage) tools.Reply {
	reply, err := c.call(ctx, frame{Kind: kindCall, Name: name, body: args})
	// Hosts repeat a call, clicks included, on seeing the usual words for a lost
	// connection. So a system's error text is never passed on.
	switch _, refused := errors.AsType[*desktop.Refusal](err); {
	case err == nil:
		return reply
	case refused || errors.Is(err, context.Canceled):
	case errors.Is(err, context.DeadlineExceeded):
		err = desktop.NotResponding.Errorf("the deskhand daemon did not answer in time, and the call may have had its effect. " +
			"Read the window, or ask the person to run `deskhand stop`")
	case errors.Is(err, errLost):
		err = desktop.Interrupted.Errorf("the deskhand daemon ended during this call, which may have had its effect " +
			"and was not repeated. Read the window to see what happened")
	default:
		err = desktop.NoDesktop.Errorf("the deskhand daemon cannot be reached in %s. Run `deskhand doctor`", c.place.Dirs.Runtime)
	}
	return tools.Refuse(err)
}

func (c *Client) call(ctx context.Context, f frame) (tools.Reply, error) {
	if err := errors.Join(c.info.Overrides.Check(), CheckSize(len(f.body))); err != nil {
		return tools.Reply{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout+answerGrace)
	defer cancel()
	repeated := false
	for range attempts {
		conn, err := c.connection(ctx)
		if err != nil {
			return tools.Reply{}, err
		}
		answer, err := conn.exchange(ctx, f)
		switch {
		case errors.Is(err, ErrNotRunning):
			continue
		case errors.Is(err, errLost) && !repeated && readOnly(f.Name):
			repeated = true
			continue
		case err != nil:
			return tools.Reply{}, err
		}
		reply := answer.reply()
		if f.Name == "set_config" && !reply.IsError {
			c.remember(ctx, f)
		}
		return reply, nil
	}
	return tools.Reply{}, c.place.unsteady()
}

func readOnly(name string) bool {
	return slices.ContainsFunc(tools.List(tools.All, true), func(t tools.Spec) bool { return t.Name == name && t.ReadOnly })
}

func (c *Client) connection(ctx context.Context) (*Conn, error) {
	if err := c.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.turn.Release(1)
	if c.closed {
		return nil, context.Canceled
	}
	if c.conn != nil {
		select {
		case <-c.conn.Done():
		default:
			return c.conn, nil
		}
	}
	conn, err := c.place.start(ctx, hello{Client: &c.info})
	if err != nil {
		return nil, err
	}
	for _, f := range c.preferences {
		if _, err := conn.exchange(ctx, f); ctx.Err() != nil {
			conn.Close()
			return nil, err
		}
	}
	c.conn = conn
	return conn, nil
}

// remember keeps a picture setting for the next daemon. A host makes it once,
// and knows nothing of a daemon that left when it was idle.
func (c *Client) remember(ctx context.Context, f frame) {
	if c.turn.Acquire(ctx, 1) != nil {
		return
	}
	defer c.turn.Release(1)
	f.body = slices.Clone(f.body)
	c.preferences = append(c.preferences[max(0, len(c.preferences)-maxPreferences+1):], f)
}

// Close cancels the client's running calls. The daemon stays.
func (c *Client) Close() {
	_ = c.turn.Acquire(context.Background(), 1) // It cannot fail.
	defer c.turn.Release(1)
	c.closed = true
	if c.conn != nil {
		c.conn.Close()
	}
}
