//go:build linux

package x11

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/jezek/xgb/xproto"
)

// A scene is the layers as they were last read. While the connection follows the
// root's children, one round trip shows that they still hold.
type scene struct {
	// changes counts the events on the root's children, and the gaps in following them.
	changes atomic.Uint64

	mu     sync.Mutex
	layers []layer // nil if they cannot be kept
	at     uint64
}

func (s *scene) note(root xproto.Window, e event) {
	switch e.kind() {
	case xproto.DestroyNotify, xproto.UnmapNotify, xproto.MapNotify, xproto.ReparentNotify,
		xproto.ConfigureNotify, xproto.GravityNotify, xproto.CirculateNotify:
		if e.window(4) == root {
			s.changes.Add(1)
		}
	}
}

// layers returns what is on the screen, from back to front.
func (c *conn) layers(ctx context.Context) ([]layer, error) {
	s := &c.scene
	s.mu.Lock()
	layers, at := s.layers, s.at
	s.mu.Unlock()
	if layers != nil && at == s.changes.Load() {
		if err := c.sync(ctx); err != nil || at == s.changes.Load() {
			return slices.Clone(layers), err
		}
	}
	at = s.changes.Load()
	followed := c.follows(c.root, xproto.EventMaskSubstructureNotify)
	layers, err := c.readLayers(ctx)
	if err == nil && followed {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.layers, s.at = slices.Clone(layers), at
	}
	return layers, err
}
