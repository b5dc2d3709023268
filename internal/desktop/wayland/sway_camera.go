//go:build linux

package wayland

import (
	"bytes"
	"context"
	"encoding/binary"
	"image"
	"sync"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/wayland/wire"
)

// A camera keeps its buffers, since fresh memory costs more than the copy.
type camera struct {
	turn    chan struct{} // guards what follows, up to mu
	film    *buffer
	scratch image.RGBA // for frames that are only compared
	// washes are buffers of one tint each, and of the size last needed.
	washes   map[tint]wire.Object
	washSize image.Point
	// clear are areas that a floor found nothing above.
	clear []image.Rectangle

	mu     sync.Mutex
	hushes [2]*hush // the last ones
}

// A hush is a run of frames whose damage to a window may be the camera's own doing.
// Its times may be read once over is closed.
type hush struct {
	window      desktop.WindowID
	from, until time.Duration
	over        chan struct{}
}

func (c *camera) hush(window desktop.WindowID) *hush {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hushes = [2]*hush{{window: window, over: make(chan struct{})}, c.hushes[0]}
	return c.hushes[0]
}

// hushed reports whether a frame was one of a sitting of this window.
func (c *camera) hushed(ctx context.Context, window desktop.WindowID, frame time.Duration) bool {
	c.mu.Lock()
	hushes := c.hushes
	c.mu.Unlock()
	for _, h := range hushes {
		if h == nil || h.window != window {
			continue
		}
		select {
		case <-h.over:
			if h.from < frame && frame <= h.until {
				return true
			}
		case <-ctx.Done():
		}
	}
	return false
}

func (c *camera) wash(r *registry, t tint, size image.Point) (id wire.Object, err error) {
	if size != c.washSize {
		for _, id := range c.washes {
			r.conn.Send(id, destroyBuffer)
		}
		c.washes, c.washSize = map[tint]wire.Object{}, size
	}
	if id = c.washes[t]; id == 0 {
		if id, err = r.fill(size, bytes.Repeat(binary.LittleEndian.AppendUint32(nil, t.pixel()), size.X)); err == nil {
			c.washes[t] = id
		}
	}
	return id, err
}
