// Package wire is a D-Bus client for reading accessibility trees, where one read
// is hundreds of tiny calls.
//
// It exists beside godbus, which spends a goroutine, a write and three reads on
// each call, and blocks without a deadline once a frozen peer's socket is full.
// Here calls that start together leave in one write, replies are decoded in
// place, and starting a call never blocks. It serves no objects.
package wire

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
	"sync"

	"deskhand/internal/notify"
)

// ErrClosed is the error of a call whose connection ended.
var ErrClosed = errors.New("the D-Bus connection is closed")

// An Error is the name of the error that a peer answered with.
type Error string

func (e Error) Error() string { return string(e) }

// A Signal is a broadcast.
type Signal struct {
	Path, Member string
	Body         Reader
}

// A Conn is a connection to a bus or straight to an app.
type Conn struct {
	socket   net.Conn
	onSignal func(Signal)
	queued   notify.Alarm // tells the writer that out has grown
	done     chan struct{}
	loops    sync.WaitGroup

	mu      sync.Mutex
	serial  uint32
	out     []byte
	pending map[uint32]*Call // nil once closed
}

func newConn(socket net.Conn, in *bufio.Reader, onSignal func(Signal), pending map[uint32]*Call) *Conn {
	c := &Conn{
		socket: socket, onSignal: onSignal,
		queued: notify.NewAlarm(), done: make(chan struct{}), pending: pending,
	}
	c.loops.Go(func() { c.readLoop(in) })
	c.loops.Go(c.writeLoop)
	return c
}

// A Call is a method call that has been started.
type Call struct {
	done  chan struct{}
	reply Reader
	err   error
}

// Done is closed once the call has its answer or its connection has ended.
func (c *Call) Done() <-chan struct{} { return c.done }

// Wait returns the reply. It may be called again, and a call that nobody waits
// for stays pending until it is answered.
func (c *Call) Wait(ctx context.Context) (Reader, error) {
	select {
	case <-c.done:
		return c.reply, c.err
	default:
	}
	select {
	case <-c.done:
		return c.reply, c.err
	case <-ctx.Done():
		return Reader{}, ctx.Err()
	}
}

// Start queues a call. args must fit m's signature; see [Method].
func (c *Conn) Start(dest, path string, m Method, args ...any) *Call {
	call := &Call{done: make(chan struct{})}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pending == nil {
		call.finish(Reader{}, ErrClosed)
		return call
	}
	c.serial = max(c.serial+1, 1)
	out, err := appendCall(c.out, c.serial, 0, dest, path, m, args)
	if err != nil {
		call.finish(Reader{}, fmt.Errorf("%s: %w", m.Member, err))
		return call
	}
	c.out = out
	c.pending[c.serial] = call
	c.queued.Ring()
	return call
}

func (c *Call) finish(reply Reader, err error) {
	c.reply, c.err = reply, err
	close(c.done)
}

// Counts returns how many calls were started, and how many await an answer.
func (c *Conn) Counts() (started, pending int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return int(c.serial), len(c.pending)
}

// Closed reports whether the connection has ended.
func (c *Conn) Closed() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// Close ends the connection and fails the pending calls.
func (c *Conn) Close() {
	c.shutDown()
	c.loops.Wait()
}

func (c *Conn) shutDown() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pending == nil {
		return
	}
	close(c.done)
	_ = c.socket.Close() // Nothing is left to save.
	for _, call := range c.pending {
		call.finish(Reader{}, ErrClosed)
	}
	c.pending, c.out = nil, nil
}

func (c *Conn) writeLoop() {
	defer c.shutDown()
	var batch []byte
	for {
		select {
		case <-c.queued:
		case <-c.done:
			return
		}
		// Goroutines that the same replies woke get to add their calls first.
		runtime.Gosched()
		c.mu.Lock()
		batch, c.out = c.out, batch[:0]
		c.mu.Unlock()
		if len(batch) == 0 {
			continue
		}
		if _, err := c.socket.Write(batch); err != nil {
			return
		}
	}
}

func (c *Conn) readLoop(in *bufio.Reader) {
	defer c.shutDown()
	for {
		m, err := readMessage(in)
		if err != nil {
			return
		}
		switch m.kind {
		case kindReturn:
			c.answer(m.replyTo, m.body, nil)
		case kindError:
			c.answer(m.replyTo, Reader{}, Error(m.errorName))
		case kindSignal:
			if c.onSignal != nil {
				c.onSignal(Signal{string(m.path), string(m.member), m.body})
			}
		}
	}
}

func (c *Conn) answer(serial uint32, reply Reader, err error) {
	c.mu.Lock()
	call := c.pending[serial]
	delete(c.pending, serial)
	c.mu.Unlock()
	if call != nil {
		call.finish(reply, err)
	}
}
