// Package browser reaches the page in a Chromium or Electron window through the
// DevTools protocol. It never starts, closes or restarts a browser.
package browser

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"sync"

	"deskhand/internal/desktop"
)

// A transport carries whole protocol messages. Close ends a read in progress.
type transport interface {
	read() ([]byte, error)
	write(ctx context.Context, message []byte) error
	Close() error
}

// maxMessage is the largest message that is read from a browser.
const maxMessage = 32 << 20

// A conn matches a browser's answers to the calls that wait for them.
type conn struct {
	transport
	ended chan struct{}

	mu      sync.Mutex
	lastID  int
	waiting map[int]chan answer
}

type answer struct {
	ID     int
	Result json.RawMessage
	Error  *struct{ Message string }
}

func newConn(t transport) *conn {
	// A pipe may still hold answers to an earlier connection, so ids start anywhere.
	c := &conn{transport: t, ended: make(chan struct{}), lastID: rand.IntN(1 << 30), waiting: map[int]chan answer{}}
	go c.receive()
	return c
}

func (c *conn) receive() {
	defer close(c.ended)
	for {
		message, err := c.read()
		if err != nil {
			return
		}
		var a answer
		if json.Unmarshal(message, &a) != nil {
			continue
		}
		c.mu.Lock()
		if waiter, ok := c.waiting[a.ID]; ok {
			waiter <- a
			delete(c.waiting, a.ID)
		}
		c.mu.Unlock()
	}
}

func (c *conn) close() {
	_ = c.Close() // Nothing is buffered.
	<-c.ended
}

type params = map[string]any

// call sends a command to the browser, or to one of its sessions, and decodes the result.
func (c *conn) call(ctx context.Context, session, method string, p params, result any) error {
	answered := make(chan answer, 1)
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	c.waiting[id] = answered
	c.mu.Unlock()

	message, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  params `json:"params,omitempty"`
	}{id, session, method, p})
	if err == nil {
		err = c.write(ctx, message)
	}
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-c.ended:
		return desktop.NotResponding.Errorf("the browser gave no usable answer. Ask for less, or try again")
	case a := <-answered:
		if a.Error != nil {
			return desktop.NotActionable.Errorf("the browser said %.200q. Read the window to see what happened", a.Error.Message)
		}
		if result == nil {
			return nil
		}
		return json.Unmarshal(a.Result, result)
	}
}
