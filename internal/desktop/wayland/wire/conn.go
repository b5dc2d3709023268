//go:build linux

package wire

import (
	"context"
	"fmt"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	display       Object = 1
	firstOfServer Object = 0xff000000

	// writeLimit ends the connection to a compositor that has stopped reading.
	writeLimit = 5 * time.Second
)

// A Handler takes an object's events, one at a time and in order. It may send
// requests but must not wait, and the event is valid only until it returns. As an
// argument of a request it stands for the new object that it will handle.
type Handler func(*Event)

// New is the argument for a new object whose events do not matter.
var New Handler = func(*Event) {}

// A Global is something that the compositor offers.
type Global struct {
	Name      uint32
	Interface string
	Version   uint32
}

// A Conn is a connection to a compositor. It is safe for concurrent use.
type Conn struct {
	sock     *net.UnixConn
	registry Object
	lost     chan struct{}
	reader   sync.WaitGroup

	sending sync.Mutex // The compositor must see new ids in the order that they were given out.
	corks   int
	unsent  []byte

	mu       sync.Mutex
	handlers map[Object]Handler
	last     Object
	free     []Object
	globals  []Global
	files    []*os.File
	err      error
}

// Dial connects to the socket at path and learns the globals.
func Dial(ctx context.Context, path string) (*Conn, error) {
	sock, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if err != nil {
		return nil, err
	}
	c := &Conn{sock: sock.(*net.UnixConn), lost: make(chan struct{}), last: display}
	c.handlers = map[Object]Handler{display: c.onDisplay}
	c.reader.Go(func() { c.fail(c.read()) })
	c.registry = c.Send(display, 1, Handler(c.onRegistry))
	if err := c.Sync(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Peer returns the process that listens at the other end of a Unix socket, or nil.
func Peer(sock *net.UnixConn) (peer *unix.Ucred) {
	if raw, err := sock.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { peer, _ = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED) })
	}
	return peer
}

// Peer returns the compositor's process, or nil.
func (c *Conn) Peer() *unix.Ucred { return Peer(c.sock) }

// Lost is closed once the connection has ended.
func (c *Conn) Lost() <-chan struct{} { return c.lost }

// Close disconnects, which destroys every object.
func (c *Conn) Close() {
	c.fail(net.ErrClosed)
	c.reader.Wait()
	for f := c.File(); f != nil; f = c.File() {
		_ = f.Close()
	}
}

func (c *Conn) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil {
		c.err = fmt.Errorf("the connection to the compositor ended: %w", err)
		close(c.lost)
		_ = c.sock.Close()
	}
}

// Send sends a request, and returns the object that it makes, if any. An argument
// is an int, uint32, string, [Object], [Fixed], [Handler] or *os.File. A failure
// shows at the next [Conn.Sync].
func (c *Conn) Send(to Object, opcode int, args ...any) (made Object) {
	c.sending.Lock()
	defer c.sending.Unlock()
	var rights []byte
	body := make([]any, 0, len(args))
	for _, arg := range args {
		switch arg := arg.(type) {
		case Handler:
			made = c.allocate(arg)
			body = append(body, made)
		case *os.File:
			rights = unix.UnixRights(int(arg.Fd()))
		default:
			body = append(body, arg)
		}
	}
	if c.unsent = append(c.unsent, encode(to, opcode, body)...); c.corks == 0 || rights != nil {
		c.flush(rights)
	}
	return made
}

func (c *Conn) flush(rights []byte) {
	if len(c.unsent) == 0 {
		return
	}
	_ = c.sock.SetWriteDeadline(time.Now().Add(writeLimit))
	if _, _, err := c.sock.WriteMsgUnix(c.unsent, rights, nil); err != nil {
		c.fail(err)
	}
	c.unsent = c.unsent[:0]
}

// Together makes the few requests that send sends reach the compositor at once, so
// that it draws no frame between them. send must not wait.
func (c *Conn) Together(send func()) {
	c.sending.Lock()
	c.corks++
	c.sending.Unlock()
	send()
	c.sending.Lock()
	defer c.sending.Unlock()
	if c.corks--; c.corks == 0 {
		c.flush(nil)
	}
}

func (c *Conn) allocate(h Handler) (id Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if n := len(c.free); n > 0 {
		id, c.free = c.free[n-1], c.free[:n-1]
	} else {
		c.last++
		id = c.last
	}
	c.handlers[id] = h
	return id
}

// Handle sets the handler of an object that the compositor made.
func (c *Conn) Handle(id Object, h Handler) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if id >= firstOfServer {
		c.handlers[id] = h
	}
}

// Sync returns once the compositor has handled every earlier request, and the
// events that it sent until then have been handled.
func (c *Conn) Sync(ctx context.Context) error {
	done := make(chan struct{})
	finish := sync.OnceFunc(func() { close(done) })
	c.Send(display, 0, Handler(func(*Event) { finish() }))
	return c.Await(ctx, done)
}

// Await waits for done, unless ctx or the connection ends first.
func (c *Conn) Await(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-c.lost:
		return c.err
	}
}

// Globals returns what the compositor now offers of one interface.
func (c *Conn) Globals(iface string) []Global {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.globals), func(g Global) bool { return g.Interface != iface })
}

// Offers reports whether the compositor has an interface in at least this version.
func (c *Conn) Offers(iface string, version uint32) bool {
	return slices.ContainsFunc(c.Globals(iface), func(g Global) bool { return g.Version >= version })
}

// Bind makes an object of a global, in at most this version.
func (c *Conn) Bind(g Global, version uint32, h Handler) Object {
	return c.Send(c.registry, 0, g.Name, g.Interface, min(version, g.Version), h)
}

// BindFirst binds the first global of an interface, and returns zero if there is none.
func (c *Conn) BindFirst(iface string, version uint32, h Handler) Object {
	if all := c.Globals(iface); len(all) > 0 {
		return c.Bind(all[0], version, h)
	}
	return 0
}

// File takes the descriptor of the event that is being handled, or returns nil.
func (c *Conn) File() (f *os.File) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.files) > 0 {
		f, c.files = c.files[0], c.files[1:]
	}
	return f
}

func (c *Conn) read() error {
	data, rights := make([]byte, 1<<16), make([]byte, unix.CmsgSpace(28*4))
	for filled := 0; ; {
		n, rightsSize, _, _, err := c.sock.ReadMsgUnix(data[filled:], rights)
		if err != nil {
			return err
		}
		c.keepFiles(rights[:rightsSize])
		rest, err := c.dispatch(data[:filled+n])
		if err != nil {
			return err
		}
		filled = copy(data, rest)
	}
}

func (c *Conn) keepFiles(rights []byte) {
	messages, _ := unix.ParseSocketControlMessage(rights) // The kernel wrote them.
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, m := range messages {
		fds, _ := unix.ParseUnixRights(&m)
		for _, fd := range fds {
			c.files = append(c.files, os.NewFile(uintptr(fd), "wayland"))
		}
	}
}

// dispatch handles the whole messages in data, and returns the rest.
func (c *Conn) dispatch(data []byte) ([]byte, error) {
	for {
		e, size, err := split(data)
		if size == 0 {
			return data, err
		}
		c.mu.Lock()
		h := c.handlers[e.from]
		c.mu.Unlock()
		if data = data[size:]; h != nil {
			h(&e)
		}
	}
}

func (c *Conn) onDisplay(e *Event) {
	id := e.Object()
	if e.Opcode == 0 {
		c.fail(fmt.Errorf("error %d of object %d: %s", e.Uint(), id, e.Text()))
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, live := c.handlers[id]; live && id != display {
		delete(c.handlers, id)
		c.free = append(c.free, id)
	}
}

func (c *Conn) onRegistry(e *Event) {
	name := e.Uint()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.globals = slices.DeleteFunc(c.globals, func(g Global) bool { return g.Name == name })
	if e.Opcode == 0 {
		c.globals = append(c.globals, Global{name, e.Text(), e.Uint()})
	}
}
