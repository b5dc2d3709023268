//go:build linux

package x11

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/composite"
	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/xfixes"
	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
)

// The extensions in use, under the names that the server and xgb know.
const (
	extComposite = "Composite"
	extDamage    = "DAMAGE"
	extFixes     = "XFIXES"
	extInput     = "XInputExtension"
	extKeyboard  = "XKEYBOARD"
	extRandR     = "RANDR"
	extResource  = "X-Resource"
	extSaver     = "MIT-SCREEN-SAVER"
	extShape     = "SHAPE"
	extShm       = "MIT-SHM"
	extSync      = "SYNC"
	extTest      = "XTEST"
	extXwayland  = "XWAYLAND"
)

var extensions = []string{
	extComposite, extDamage, extFixes, extInput, extKeyboard, extRandR, extResource,
	extSaver, extShape, extShm, extSync, extTest, extXwayland,
}

// A conn is one connection to the server. Requests made through x are held back
// until flush, sync or await, so that each step costs one write.
type conn struct {
	listeners
	x         *xgb.Conn
	wire      *transport
	setup     *xproto.SetupInfo
	screen    int
	root      xproto.Window
	atoms     atoms
	ext       map[string]*xproto.QueryExtensionReply // those that are present
	interests interests
	scene     scene
	lost      chan struct{}
	pings     atomic.Uint32
	alone     sync.Mutex // held while the server is grabbed
}

func newConn(ctx context.Context, socket net.Conn, cookie string, screen int) (*conn, error) {
	xgb.Logger.SetOutput(io.Discard) // It reports, to no purpose, that it found no cookie itself.
	c := &conn{screen: screen, lost: make(chan struct{}), ext: map[string]*xproto.QueryExtensionReply{}}
	c.interests.masks = map[xproto.Window]map[uint32]int{}
	c.wire = &transport{Conn: socket, cookie: cookie, onEvent: c.dispatch, in: bufio.NewReaderSize(socket, 16<<10)}
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	var err error
	if c.x, err = xgb.NewConnNet(c.wire); err != nil {
		_ = socket.Close()
		return nil, err
	}
	go c.drain()
	if err := c.prepare(); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// drain discards the errors of requests that nobody waits for, such as those on
// a window that has just closed, and reports the end of the connection.
func (c *conn) drain() {
	defer close(c.lost)
	for {
		if _, err := c.x.WaitForEvent(); err == nil {
			return
		}
	}
}

// prepare learns the extensions and atoms. It leaves out xgb's Init functions,
// which write to tables that every other connection is reading.
func (c *conn) prepare() error {
	c.setup = xproto.Setup(c.x)
	if c.screen >= len(c.setup.Roots) {
		return fmt.Errorf("it has no screen %d", c.screen)
	}
	c.root = c.setup.Roots[c.screen].Root
	c.listen(func(e event) { c.scene.note(c.root, e) })
	queries := make([]xproto.QueryExtensionCookie, len(extensions))
	for i, name := range extensions {
		queries[i] = xproto.QueryExtension(c.x, uint16(len(name)), name)
	}
	if err := c.atoms.intern(c); err != nil {
		return err
	}
	for i, name := range extensions {
		reply, err := queries[i].Reply()
		if err != nil {
			return err
		}
		if reply.Present {
			c.ext[name], c.x.Extensions[name] = reply, reply.MajorOpcode
		}
	}
	// These extensions serve only a client that has stated its version.
	if c.has(extComposite, extDamage) {
		composite.QueryVersion(c.x, 0, 4)
		damage.QueryVersion(c.x, 1, 1)
	}
	if c.has(extFixes) {
		xfixes.QueryVersion(c.x, 5, 0)
	}
	if c.has(extInput, extKeyboard) {
		c.ask(extInput, xiQueryVersion, uint16(2), uint16(2))
		c.ask(extKeyboard, xkbUseExtension, uint16(1), uint16(0))
	}
	return nil
}

func (c *conn) has(names ...string) bool {
	for _, name := range names {
		if c.ext[name] == nil {
			return false
		}
	}
	return true
}

// is reports whether e is the first kind of event of an extension.
func (c *conn) is(e event, extension string) bool {
	return c.has(extension) && e.kind() == c.ext[extension].FirstEvent
}

func (c *conn) close() {
	_ = c.wire.Close() // xgb's goroutines end with the socket.
	<-c.lost
}

func (c *conn) flush() { c.wire.flush() }

// newID returns a resource id. xgb never reuses one, so a connection that has
// spent its two million is ended, and the driver opens another.
func (c *conn) newID() uint32 {
	id, err := c.x.NewId()
	if err != nil {
		_ = c.wire.Close()
	}
	return id
}

// tell makes a request of an extension that xgb does not cover.
func (c *conn) tell(extension string, minor byte, fields ...any) {
	c.x.NewRequest(c.encode(extension, minor, fields), c.x.NewCookie(false, false))
}

// ask is tell for a request that has a reply.
func (c *conn) ask(extension string, minor byte, fields ...any) *xgb.Cookie {
	cookie := c.x.NewCookie(true, true)
	c.x.NewRequest(c.encode(extension, minor, fields), cookie)
	return cookie
}

func (c *conn) encode(extension string, minor byte, fields []any) []byte {
	body := pack(fields...)
	return append(pack(c.ext[extension].MajorOpcode, minor, uint16(1+len(body)/4)), body...)
}

// await sends the waiting requests and runs collect, which reads their replies.
// It gives up when ctx ends, as it must while another client has grabbed the server.
func await[T any](ctx context.Context, c *conn, collect func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		c.flush()
		value, err := collect()
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, explain(r.err)
	case <-ctx.Done():
		var zero T
		return zero, ctx.Err()
	}
}

// sync returns once the server has carried out every request so far, and the
// events up to then have been dispatched.
func (c *conn) sync(ctx context.Context) error {
	_, err := await(ctx, c, xproto.GetInputFocus(c.x).Reply)
	return err
}

// exclusively runs f while the server attends to no other client.
func (c *conn) exclusively(f func() error) error {
	c.alone.Lock()
	defer c.alone.Unlock()
	xproto.GrabServer(c.x)
	defer c.flush()
	defer xproto.UngrabServer(c.x)
	return f()
}

var (
	errWindowGone = desktop.WindowGone.Errorf("the window has closed. Call list_windows for those that are open")
	errLost       = desktop.NoDesktop.Errorf("the connection to the X server was lost. Try again once the desktop is back")
)

// explain turns the protocol's errors into refusals.
func explain(err error) error {
	switch err.(type) { //nolint:errorlint // xgb never wraps them.
	case xproto.WindowError, xproto.DrawableError:
		return errWindowGone
	case xgb.Error:
		return desktop.NotActionable.Errorf("the X server declined a request (%w). Read the window again", err)
	}
	if errors.Is(err, io.EOF) {
		return errLost
	}
	return err
}

// clientOf returns a number that all windows of one connection share.
func (c *conn) clientOf(w xproto.Window) uint32 { return uint32(w) &^ c.setup.ResourceIdMask }

// sameApp returns the test of whether a window shares its connection with w.
func (c *conn) sameApp(w xproto.Window) func(xproto.Window) bool {
	return func(other xproto.Window) bool { return c.clientOf(other) == c.clientOf(w) }
}

// helperWindow creates an unmapped, invisible window of one pixel, off the screen.
func (c *conn) helperWindow() xproto.Window {
	w := xproto.Window(c.newID())
	xproto.CreateWindow(c.x, 0, w, c.root, -1, -1, 1, 1, 0, xproto.WindowClassInputOnly, 0,
		xproto.CwOverrideRedirect, []uint32{1})
	return w
}
