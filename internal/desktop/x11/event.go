//go:build linux

package x11

import (
	"image"
	"maps"
	"sync"

	"github.com/jezek/xgb/xproto"
)

// An event is one event as it came from the server.
type event []byte

func (e event) kind() byte                  { return e[0] & 0x7f }
func (e event) sent() bool                  { return e[0]&0x80 != 0 }
func (e event) u16(at int) uint16           { return le.Uint16(e[at:]) }
func (e event) u32(at int) uint32           { return le.Uint32(e[at:]) }
func (e event) window(at int) xproto.Window { return xproto.Window(e.u32(at)) }

// subject returns the window that a structure event is about.
func (e event) subject() xproto.Window { return e.window(8) }

// property returns the window and the property of a PropertyNotify.
func (e event) property() (xproto.Window, xproto.Atom) { return e.window(4), xproto.Atom(e.u32(8)) }

func (e event) rectangle(at int) image.Rectangle {
	return rectangle(int16(e.u16(at)), int16(e.u16(at+2)), e.u16(at+4), e.u16(at+6))
}

func rectangle(x, y int16, width, height uint16) image.Rectangle {
	return image.Rect(int(x), int(y), int(x)+int(width), int(y)+int(height))
}

// listeners passes events on. A listener runs on the goroutine that reads the
// connection, so it must neither block nor make a request.
type listeners struct {
	mu   sync.Mutex
	next int
	all  map[int]func(event) // replaced, never changed
}

func (l *listeners) listen(f func(event)) (stop func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	id := l.next
	l.next++
	all := map[int]func(event){id: f}
	maps.Copy(all, l.all)
	l.all = all
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.all = maps.Clone(l.all)
		delete(l.all, id)
	}
}

func (l *listeners) dispatch(e event) {
	l.mu.Lock()
	all := l.all
	l.mu.Unlock()
	for _, f := range all {
		f(e)
	}
}

// interests counts who wants which events of which window, since the server
// keeps one mask for each window and connection.
type interests struct {
	mu    sync.Mutex
	masks map[xproto.Window]map[uint32]int
}

// follow selects events of w until stop is called. Neither step flushes.
func (c *conn) follow(w xproto.Window, mask uint32) (stop func()) {
	c.addInterest(w, mask, 1)
	return sync.OnceFunc(func() { c.addInterest(w, mask, -1) })
}

func (c *conn) addInterest(w xproto.Window, mask uint32, n int) {
	c.interests.mu.Lock()
	defer c.interests.mu.Unlock()
	counts := c.interests.masks[w]
	if counts == nil {
		counts = map[uint32]int{}
		c.interests.masks[w] = counts
	}
	counts[mask] += n
	all := union(counts)
	if w == c.root && all&xproto.EventMaskSubstructureNotify == 0 {
		c.scene.changes.Add(1)
	}
	if all == 0 {
		delete(c.interests.masks, w)
	}
	// The mask is sent even if it is unchanged: the id may be a new window's by now.
	xproto.ChangeWindowAttributes(c.x, w, xproto.CwEventMask, []uint32{all})
}

// follows reports whether these events of w are selected.
func (c *conn) follows(w xproto.Window, mask uint32) bool {
	c.interests.mu.Lock()
	defer c.interests.mu.Unlock()
	return union(c.interests.masks[w])&mask == mask
}

func union(counts map[uint32]int) (all uint32) {
	for mask, count := range counts {
		if count > 0 {
			all |= mask
		}
	}
	return all
}
