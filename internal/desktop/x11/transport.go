//go:build linux

package x11

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"sync"

	"github.com/jezek/xgb/xproto"
	"golang.org/x/sys/unix"
)

var le = binary.LittleEndian

const (
	packetSize      = 32
	maxEvent        = 1 << 20
	opGetInputFocus = 43
	lastCoreError   = 17
)

// A transport lies between xgb and the socket, and adds what xgb lacks: a cookie
// of our choosing, many requests in one write, descriptors, and events of any
// length. It hands each event over before any later reply is read, so a round
// trip proves that earlier events were seen.
type transport struct {
	net.Conn
	cookie  string
	onEvent func(event)

	in     *bufio.Reader
	set    bool // whether the server's greeting has begun
	unread int  // bytes of the current reply that xgb has yet to read

	mu      sync.Mutex
	greeted bool
	out     []byte
}

// Write holds a request back until the next flush.
func (t *transport) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.greeted {
		t.greeted = true
		_, err := t.Conn.Write(greeting(t.cookie))
		return len(p), err
	}
	t.out = append(t.out, p...)
	if p[0] == opGetInputFocus { // xgb waits on this one of its own accord.
		return len(p), t.flushLocked()
	}
	return len(p), nil
}

func greeting(cookie string) []byte {
	kind := cookieKind
	if cookie == "" {
		kind = ""
	}
	return pack(uint16('l'), uint16(11), uint16(0), uint16(len(kind)), uint16(len(cookie)), uint16(0), kind, cookie)
}

func (t *transport) flush() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.flushLocked() != nil {
		_ = t.Close() // The reader then reports the loss.
	}
}

func (t *transport) flushLocked() error {
	if len(t.out) == 0 {
		return nil
	}
	_, err := t.Conn.Write(t.out)
	t.out = t.out[:0]
	return err
}

// flushWith sends the waiting requests together with a descriptor, which the
// server keeps for the next request that takes one.
func (t *transport) flushWith(fd int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	local, ok := t.Conn.(*net.UnixConn)
	if !ok || len(t.out) == 0 {
		return false
	}
	n, _, err := local.WriteMsgUnix(t.out, unix.UnixRights(fd), nil)
	t.out = t.out[max(n, 0):]
	return err == nil
}

// Read gives xgb the replies and errors.
func (t *transport) Read(p []byte) (int, error) {
	for t.unread == 0 {
		if err := t.next(); err != nil {
			return 0, err
		}
	}
	n, err := t.in.Read(p[:min(len(p), t.unread)])
	t.unread -= n
	return n, err
}

// next handles one event, or measures one packet that is meant for xgb.
func (t *transport) next() error {
	if !t.set {
		head, err := t.in.Peek(8)
		if err != nil {
			return err
		}
		t.set, t.unread = true, 8+4*int(le.Uint16(head[6:]))
		return nil
	}
	head, err := t.in.Peek(packetSize)
	if err != nil {
		return err
	}
	size := packetSize
	if head[0] == 1 || head[0] == xproto.GeGeneric {
		size += 4 * int(le.Uint32(head[4:]))
	}
	if head[0] == 0 && head[1] > lastCoreError {
		// xgb drops an error that it does not know, and its caller would wait forever.
		head[1] = xproto.BadValue
	}
	if head[0] <= 1 {
		t.unread = size
		return nil
	}
	if size > maxEvent {
		return errors.New("the X server announced an event of an impossible length")
	}
	e := make(event, size)
	if _, err := io.ReadFull(t.in, e); err != nil {
		return err
	}
	t.onEvent(e)
	return nil
}

// pack lays out fields as the protocol does. A string is padded to four bytes.
func pack(fields ...any) []byte {
	b := make([]byte, 0, packetSize)
	for _, field := range fields {
		if s, ok := field.(string); ok {
			b = append(append(b, s...), make([]byte, -len(s)&3)...)
			continue
		}
		var err error
		if b, err = binary.Append(b, le, field); err != nil {
			panic(err) // Only a field of no fixed size fails, which is a mistake in this package.
		}
	}
	return b
}
