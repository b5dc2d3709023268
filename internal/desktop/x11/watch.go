//go:build linux

package x11

import (
	"context"
	"errors"
	"image"
	"sync"

	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
	"deskhand/internal/notify"
)

// Watch implements [desktop.Watcher].
func (d *Display) Watch(ctx context.Context, w desktop.Window, notify func(desktop.Event)) (func(), error) {
	if w.ID == 0 {
		return d.watchList(ctx, notify)
	}
	return d.WatchAreas(ctx, w, notify, func(image.Rectangle) { notify(desktop.Repainted) })
}

// WatchAreas implements [desktop.AreaWatcher].
func (d *Display) WatchAreas(ctx context.Context, w desktop.Window, notify func(desktop.Event), drawn func(image.Rectangle)) (func(), error) {
	cl, err := d.roster.find(ctx, w)
	if err != nil {
		return nil, err
	}
	if cl.hidden() != "" || !d.c.has(extComposite, extDamage) {
		return func() {}, nil
	}
	// A covered window draws nothing unless it is redirected, and the drawing that
	// the redirection itself causes is no change.
	s, err := d.surfaces.of(ctx, cl.id())
	if err != nil {
		return nil, err
	}
	if _, err := s.painted(ctx); err != nil {
		return nil, err
	}
	return d.watchPixels(ctx, cl.id(), notify, func(area image.Rectangle) { drawn(area.Sub(cl.Bounds.Min.Sub(cl.outer.Min))) })
}

func (d *Display) watchPixels(ctx context.Context, w xproto.Window, notify func(desktop.Event), drawn func(image.Rectangle)) (func(), error) {
	c := d.c
	id := damage.Damage(c.newID())
	rearm := func() {
		damage.Subtract(c.x, id, 0, 0)
		c.flush()
	}
	unfollow := c.follow(c.root, xproto.EventMaskSubstructureNotify)
	// A new damage object reports its whole window at once. The sequence number
	// tells that report from those of real drawing.
	created := damage.Create(c.x, id, xproto.Drawable(w), damage.ReportLevelBoundingBox).Sequence
	unlisten := c.listen(func(e event) {
		switch {
		case c.is(e, extDamage) && damage.Damage(e.u32(8)) == id && e.u16(2) != created:
			drawn(e.rectangle(16))
			go rearm()
		case (e.kind() == xproto.MapNotify || e.kind() == xproto.UnmapNotify) && c.clientOf(e.subject()) == c.clientOf(w):
			notify(desktop.Repainted) // A menu has opened or closed.
		}
	})
	stop := sync.OnceFunc(func() {
		unlisten()
		unfollow()
		damage.Destroy(c.x, id)
		c.flush()
	})
	damage.Subtract(c.x, id, 0, 0)
	if err := c.sync(ctx); err != nil {
		stop()
		return nil, err
	}
	return stop, nil
}

// watchList reports changes to the list of windows.
func (d *Display) watchList(ctx context.Context, notify func(desktop.Event)) (func(), error) {
	c := d.c
	d.roster.holds.Add(1)
	unlisten := c.listen(func(e event) {
		w, changed := d.roster.changed(e)
		if !changed {
			return
		}
		if e.kind() == xproto.PropertyNotify {
			switch _, name := e.property(); name {
			case c.atoms["_NET_CLIENT_LIST"], c.atoms["_NET_CLIENT_LIST_STACKING"]:
				go d.roster.catchUp() // The roster follows a new window once it has listed it.
			case c.atoms["_NET_ACTIVE_WINDOW"], c.atoms["_NET_CURRENT_DESKTOP"], c.atoms["_NET_WM_NAME"],
				c.atoms["_NET_WM_STATE"], c.atoms["_NET_WM_DESKTOP"], xproto.AtomWmName:
			default:
				return
			}
		}
		if w == c.root || c.clientOf(w) != d.hands.client.Load() {
			notify(desktop.WindowsChanged)
		}
	})
	stop := sync.OnceFunc(func() {
		unlisten()
		d.roster.holds.Add(-1)
	})
	if _, err := d.roster.list(ctx); err != nil {
		stop()
		return nil, err
	}
	return stop, nil
}

// until returns once done holds, asking again whenever the list of windows changes.
func (d *Display) until(ctx context.Context, done func() (bool, error)) error {
	changed := notify.NewAlarm()
	stop, err := d.watchList(ctx, func(desktop.Event) { changed.Ring() })
	if err != nil {
		return err
	}
	defer stop()
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-changed:
		case <-d.c.lost:
			return errLost
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func isGone(err error) bool { return errors.Is(err, desktop.WindowGone) }
