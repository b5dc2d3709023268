package console

import (
	"context"
	"encoding/json"
	"sync"

	"deskhand/internal/daemon"
)

// The names of the daemon's socket requests.
const (
	// callRequest takes a [request] and gives an [Answer].
	callRequest = "page"
	// linkRequest gives a link that opens the page once.
	linkRequest = "page.link"
	// activityRequest waits, without a time limit, for news of a private desktop.
	activityRequest = "page.activity"
)

// A request is a call of the page, as it travels over the daemon's socket.
type request struct {
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
}

// Link asks a daemon for an address that opens its page once.
func Link(ctx context.Context, conn *daemon.Conn) (link string, err error) {
	err = conn.Ask(ctx, linkRequest, nil, &link)
	return link, err
}

// Part is the page as a [daemon.Part]. The daemon of a private desktop keeps a
// log for the person's own to show, and serves no page.
func Part(d *daemon.Daemon) (stop func(), err error) {
	desk := &daemonDesk{Daemon: d}
	c := New(Options{
		Version: d.Build.Version, Settings: d.Settings, Desk: desk, Memory: d.Tools.Memory,
		Hold: func() func() { return d.Hold("the Computer page") },
	})
	d.Handle(callRequest, daemon.Typed(func(ctx context.Context, r request) (Answer, error) {
		return c.Call(ctx, r.Method, r.Params), nil
	}))
	undo := []func(){c.Close, d.Tools.Subscribe(c.Record), d.Subscribe(c.deskChanged), d.Tools.OnOffChord(c.deskChanged), d.Tools.OnConnect(func() {
		desk.note("started", "")
		c.Changed()
	})}
	if d.Private {
		d.Handle(activityRequest, daemon.Typed(func(ctx context.Context, p poll) (activity, error) {
			return c.activity(ctx, p.After), nil
		}))
	} else {
		server := NewServer(c)
		d.Handle(linkRequest, func(context.Context, json.RawMessage) (any, error) { return server.Link() })
		undo = append(undo, server.Close, d.Tools.Memory.Subscribe(c.Changed), followPrivates(d, c))
	}
	return func() {
		for _, f := range undo {
			f()
		}
	}, nil
}

// followPrivates has c follow each private desktop for as long as d lists it.
func followPrivates(d *daemon.Daemon, c *Console) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var followed sync.Map
	look := func() {
		for _, conn := range d.Privates() {
			if _, known := followed.LoadOrStore(conn, true); !known {
				go func() {
					c.Follow(ctx, conn.Desktop, conn)
					<-conn.Done() // One that cannot be followed is not tried again.
					followed.Delete(conn)
				}()
			}
		}
	}
	unsubscribe := d.Subscribe(look)
	look()
	return func() {
		unsubscribe()
		cancel()
	}
}
