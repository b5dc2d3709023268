//go:build linux

package x11

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
)

// trackFor is how long the roster follows the desktop after its last use.
const trackFor = time.Minute

// A roster keeps the list of windows. It follows the server's events while it is
// in use, so that a list costs one round trip plus one for whatever changed, and
// stops following when it is not, so that an idle deskhand is never woken.
type roster struct {
	c *conn

	mu      sync.Mutex
	clients map[xproto.Window]client
	follows map[xproto.Window]func() // the root and each client
	lapse   *time.Timer
	holds   atomic.Int32 // watches that need the events to go on

	staleMu  sync.Mutex
	stale    map[xproto.Window]bool
	allStale bool
}

func newRoster(c *conn) *roster {
	r := &roster{c: c, clients: map[xproto.Window]client{}, follows: map[xproto.Window]func(){}}
	r.lapse = time.AfterFunc(trackFor, r.forget)
	c.listen(r.note)
	return r
}

func (r *roster) note(e event) {
	w, changed := r.changed(e)
	if !changed {
		return
	}
	r.staleMu.Lock()
	defer r.staleMu.Unlock()
	switch {
	case e.window(4) == r.c.root && e.kind() != xproto.PropertyNotify:
		r.allStale = true // It may be any window's frame that has moved.
	case r.stale == nil:
		r.stale = map[xproto.Window]bool{w: true}
	default:
		r.stale[w] = true
	}
}

// changed returns the window whose entry an event may have changed.
func (r *roster) changed(e event) (xproto.Window, bool) {
	switch e.kind() {
	case xproto.PropertyNotify:
		w, name := e.property()
		return w, name != r.c.atoms["_NET_WM_USER_TIME"] && name != r.c.atoms["_DESKHAND_CLOCK"]
	case xproto.ConfigureNotify:
		return e.subject(), e[26] == 0 // Menus and sprites are not in the list.
	case xproto.MapNotify:
		return e.subject(), e[12] == 0
	case xproto.UnmapNotify, xproto.DestroyNotify, xproto.ReparentNotify:
		return e.subject(), true
	default:
		return 0, false
	}
}

func (r *roster) forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.holds.Load() > 0 {
		r.lapse.Reset(trackFor)
		return
	}
	for _, stop := range r.follows {
		stop()
	}
	clear(r.follows)
	clear(r.clients)
	r.c.flush()
}

// An order is the window manager's view of the desktop.
type order struct {
	stacking []xproto.Window // from back to front
	active   xproto.Window
	space    uint32
	managed  bool
}

// order reads the stacking and the active window. Without a window manager the
// root's own children and the keyboard's focus stand in.
func (c *conn) order(ctx context.Context) (order, error) {
	stacking, active := c.named(c.root, "_NET_CLIENT_LIST_STACKING"), c.named(c.root, "_NET_ACTIVE_WINDOW")
	space, attributes := c.named(c.root, "_NET_CURRENT_DESKTOP"), xproto.GetWindowAttributes(c.x, c.root)
	unordered := c.named(c.root, "_NET_CLIENT_LIST")
	o, err := await(ctx, c, func() (order, error) {
		a, err := attributes.Reply()
		if err != nil {
			return order{}, err
		}
		managed := a.AllEventMasks&xproto.EventMaskSubstructureRedirect != 0
		o := order{values[xproto.Window](stacking), first[xproto.Window](active), first[uint32](space), managed}
		if len(o.stacking) == 0 { // xfwm4 publishes no order while it has one window.
			o.stacking = values[xproto.Window](unordered)
		}
		return o, nil
	})
	if err != nil || o.managed && len(o.stacking) > 0 {
		return o, err
	}
	return c.bareOrder(ctx, o.managed)
}

// bareOrder finds the windows where no list of them is published.
func (c *conn) bareOrder(ctx context.Context, managed bool) (order, error) {
	layers, err := c.layers(ctx)
	if err != nil {
		return order{}, err
	}
	focus, err := c.focusPath(ctx)
	if err != nil {
		return order{}, err
	}
	o := order{managed: managed}
	hasState := func(w xproto.Window) bool {
		state := c.named(w, "WM_STATE")
		return c.sync(ctx) == nil && len(state.bytes()) > 0
	}
	for _, l := range layers {
		if l.popup || l.invisible {
			continue
		}
		w := l.id
		if managed {
			if w = c.framed(ctx, w, hasState); w == 0 {
				continue
			}
		}
		o.stacking = append(o.stacking, w)
		if slices.Contains(focus, w) {
			o.active = w
		}
	}
	return o, ctx.Err()
}

// list returns the clients from front to back.
func (r *roster) list(ctx context.Context) ([]client, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lapse.Reset(trackFor)
	if r.follows[r.c.root] == nil {
		r.follows[r.c.root] = r.c.follow(r.c.root, xproto.EventMaskSubstructureNotify|xproto.EventMaskPropertyChange)
	}
	o, err := r.c.order(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.refresh(ctx, o.stacking); err != nil {
		return nil, err
	}
	list := make([]client, 0, len(o.stacking))
	for _, w := range slices.Backward(o.stacking) {
		cl, ok := r.clients[w]
		if !ok {
			continue
		}
		cl.Active = w == o.active
		cl.OtherSpace = o.managed && cl.space != everySpace && cl.space != o.space
		if !cl.viewable && !cl.OtherSpace && !cl.Minimized {
			continue // It is on its way in or out.
		}
		if _, listed := r.clients[xproto.Window(cl.Owner)]; !listed {
			cl.Owner = 0
		}
		list = append(list, cl)
	}
	return list, nil
}

// refresh brings the entries in line with the windows that exist.
func (r *roster) refresh(ctx context.Context, windows []xproto.Window) error {
	r.staleMu.Lock()
	stale, allStale := r.stale, r.allStale
	r.stale, r.allStale = nil, false
	r.staleMu.Unlock()
	for w, stop := range r.follows {
		gone := w != r.c.root && !slices.Contains(windows, w)
		if gone || stale[w] || allStale {
			delete(r.clients, w)
		}
		if gone {
			stop()
			delete(r.follows, w)
		}
	}
	var asked []func() (client, error)
	for _, w := range windows {
		if _, ok := r.clients[w]; ok {
			continue
		}
		stop := r.follows[w]
		r.follows[w] = r.c.follow(w, xproto.EventMaskStructureNotify|xproto.EventMaskPropertyChange)
		if stop != nil {
			stop()
		}
		asked = append(asked, r.c.askClient(w))
	}
	if len(asked) == 0 {
		return nil
	}
	if err := r.c.sync(ctx); err != nil {
		return err
	}
	for _, read := range asked {
		if cl, err := read(); err == nil { // Otherwise it has just closed.
			r.clients[cl.id()] = cl
		}
	}
	return nil
}

func (r *roster) catchUp() {
	ctx, cancel := briefly(context.Background())
	defer cancel()
	_, _ = r.list(ctx) // The next caller meets the same error.
}

// find returns the present state of w.
func (r *roster) find(ctx context.Context, w desktop.Window) (client, error) {
	list, err := r.list(ctx)
	if err != nil {
		return client{}, err
	}
	for _, cl := range list {
		if cl.ID == w.ID {
			return cl, nil
		}
	}
	return client{}, errWindowGone
}

// Windows implements [desktop.WindowLister].
func (d *Display) Windows(ctx context.Context) ([]desktop.Window, error) {
	list, err := d.roster.list(ctx)
	if err != nil {
		return nil, err
	}
	windows := make([]desktop.Window, len(list))
	for i, cl := range list {
		windows[i] = cl.Window
	}
	return windows, nil
}

// hidden returns why a window has neither pixels nor input, or "" if it has them.
func (c client) hidden() string {
	switch {
	case c.Minimized:
		return "is minimized"
	case !c.viewable:
		return "is on another workspace"
	default:
		return ""
	}
}
