//go:build linux

package wayland

import (
	"context"
	"sync"

	"deskhand/internal/desktop"
)

// remoteWatches has a script in the compositor watch just what has listeners.
type remoteWatches struct {
	listeners
	// set turns the watch of a window on or off, or with no handle that of the list.
	set func(ctx context.Context, handle string, on bool) error

	turn   sync.Mutex
	counts map[string]int
}

func (r *remoteWatches) watch(ctx context.Context, c compositor, w desktop.Window, notify func(desktop.Event)) (func(), error) {
	var p pane
	if w.ID != 0 {
		s, err := c.scene(ctx)
		if err == nil {
			p, err = s.pane(w.ID)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := r.count(ctx, p.handle, 1); err != nil {
		return nil, err
	}
	remove := r.add(w.ID, notify)
	return sync.OnceFunc(func() {
		remove()
		_ = r.count(ctx, p.handle, -1) // The script drops the watches of a caller that has gone.
	}), nil
}

// count outlasts ctx, since a watch that was set and not counted would never end.
func (r *remoteWatches) count(ctx context.Context, handle string, by int) (err error) {
	r.turn.Lock()
	defer r.turn.Unlock()
	ctx, cancel := releasing(ctx)
	defer cancel()
	if r.counts == nil {
		r.counts = map[string]int{}
	}
	n := r.counts[handle] + by
	if n == 0 || n == 1 && by > 0 {
		if err = r.set(ctx, handle, n > 0); err != nil && n > 0 {
			return err
		}
	}
	if r.counts[handle] = n; n == 0 {
		delete(r.counts, handle)
	}
	return err
}
