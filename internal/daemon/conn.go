package daemon

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"deskhand/internal/desktop"
)

const greetingTimeout = 10 * time.Second

// ErrNotRunning says that no daemon was there, or that it left before it began
// the request. Nothing was done, so the request may be made again.
var ErrNotRunning = errors.New("no daemon is running")

// errLost says that the daemon went away and may have acted on the request.
var errLost = errors.New("the daemon ended before it answered")

// A silentError is the cause of a refusal for a daemon that is there and does not greet.
type silentError struct{ pid int }

func (e silentError) Error() string {
	return fmt.Sprintf("the deskhand daemon (pid %d) does not answer. Run `deskhand stop`", e.pid)
}

// A Conn is a connection to a daemon. It is safe for concurrent use.
type Conn struct {
	Greeting

	link link
	done chan struct{}
	end  error // ErrNotRunning or errLost, once done is closed

	mu      sync.Mutex
	lastID  uint64
	waiting map[uint64]chan frame
}

func connect(ctx context.Context, base string, h hello) (*Conn, error) {
	socket, err := dial(ctx, base)
	if err != nil {
		return nil, err
	}
	c := &Conn{link: link{conn: socket}, done: make(chan struct{}), waiting: map[uint64]chan frame{}}
	r := bufio.NewReader(socket)
	if err := c.greet(ctx, r, h); err != nil {
		_ = socket.Close()
		return nil, err
	}
	go c.read(r)
	return c, nil
}

func (c *Conn) greet(ctx context.Context, r *bufio.Reader, h hello) error {
	pid, err := peer(c.link.conn)
	if err != nil {
		return desktop.PermissionMissing.Errorf("the daemon's socket cannot be trusted: %w. Remove it", err)
	}
	limited, cancel := context.WithTimeout(ctx, greetingTimeout)
	defer cancel()
	keep := context.AfterFunc(limited, func() { _ = c.link.conn.Close() })
	h.Protocol = protocol
	_ = c.link.sendJSON(frame{Kind: kindHello}, h) // The read fails too.
	f, err := readFrame(r, MaxRequest)
	switch timely := keep(); {
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	case !timely:
		return &desktop.Refusal{Code: desktop.NotResponding, Cause: silentError{pid}}
	case err != nil || f.Kind == kindBye:
		return ErrNotRunning
	case f.err() != nil:
		return f.err()
	}
	return json.Unmarshal(f.body, &c.Greeting)
}

func (c *Conn) read(r *bufio.Reader) {
	defer close(c.done)
	defer c.link.conn.Close()
	for {
		f, err := readFrame(r, maxAnswer)
		if err != nil {
			c.end = errLost
			return
		}
		if f.Kind == kindBye {
			c.end = ErrNotRunning
			return
		}
		c.mu.Lock()
		answer := c.waiting[f.ID]
		delete(c.waiting, f.ID)
		c.mu.Unlock()
		if answer != nil {
			answer <- f
		}
	}
}

// Done is closed when the connection has ended.
func (c *Conn) Done() <-chan struct{} { return c.done }

// Close ends the connection, which cancels whatever it has running.
func (c *Conn) Close() {
	_ = c.link.conn.Close()
	<-c.done
}

// Ask makes a control request with args as JSON, and stores the answer in
// result: as it is in a *[]byte, otherwise as JSON. Both may be nil.
func (c *Conn) Ask(ctx context.Context, name string, args, result any) error {
	body, err := json.Marshal(args)
	if err != nil {
		return err
	}
	f, err := c.exchange(ctx, frame{Kind: kindAsk, Name: name, body: body})
	if err != nil || result == nil {
		return err
	}
	if raw, ok := result.(*[]byte); ok {
		*raw = f.body
		return nil
	}
	return json.Unmarshal(f.body, result)
}

// CheckSize refuses a request of more than [MaxRequest] bytes.
func CheckSize(size int) error {
	if size > MaxRequest {
		return desktop.InvalidArguments.Errorf("the request is over the limit of 1 MiB, and nothing was done. Send less in one call")
	}
	return nil
}

func (c *Conn) exchange(ctx context.Context, f frame) (frame, error) {
	// A name may grow sixfold when it is escaped.
	if err := errors.Join(CheckSize(len(f.body)), CheckSize(8*len(f.Name)), ctx.Err()); err != nil {
		return frame{}, err
	}
	answer := make(chan frame, 1)
	c.mu.Lock()
	c.lastID++
	f.ID = c.lastID
	c.waiting[f.ID] = answer
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.waiting, f.ID)
	}()

	if err := c.link.send(f); errors.Is(err, os.ErrDeadlineExceeded) {
		return frame{}, &desktop.Refusal{Code: desktop.NotResponding, Cause: silentError{c.PID}}
	} else if err != nil {
		<-c.done
		return frame{}, ErrNotRunning
	}
	select {
	case got := <-answer:
		return got, got.err()
	case <-c.done:
		if len(answer) == 0 {
			return frame{}, c.end
		}
		got := <-answer
		return got, got.err()
	case <-ctx.Done():
		_ = c.link.send(frame{Kind: kindCancel, ID: f.ID}) // A connection that fails cancels too.
		return frame{}, ctx.Err()
	}
}
