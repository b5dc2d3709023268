//go:build linux

package x11

import (
	"context"
	"strings"

	"github.com/jezek/xgb/xproto"
)

// atoms holds the atoms in use by name. It does not change once it is filled.
type atoms map[string]xproto.Atom

const atomNames = `AT_SPI_BUS CLIPBOARD WM_PROTOCOLS WM_STATE WM_CLIENT_LEADER XIM_SERVERS _DESKHAND_CLOCK _GTK_FRAME_EXTENTS
	_NET_ACTIVE_WINDOW _NET_CLIENT_LIST _NET_CLIENT_LIST_STACKING _NET_CURRENT_DESKTOP _NET_RESTACK_WINDOW
	_NET_SUPPORTING_WM_CHECK _NET_WM_DESKTOP _NET_WM_NAME _NET_WM_PID _NET_WM_PING _NET_WM_STATE
	_NET_WM_STATE_HIDDEN _NET_WM_STATE_MODAL _NET_WM_USER_TIME _NET_WM_WINDOW_TYPE _NET_WM_WINDOW_TYPE_DESKTOP
	_NET_WM_WINDOW_TYPE_DIALOG _NET_WM_WINDOW_TYPE_DOCK _NET_WM_WINDOW_TYPE_NOTIFICATION
	_NET_WM_WINDOW_TYPE_SPLASH _NET_WM_WINDOW_TYPE_TOOLTIP _NET_WM_WINDOW_TYPE_DND`

func (a *atoms) intern(c *conn) error {
	cookies := map[string]xproto.InternAtomCookie{}
	for name := range strings.FieldsSeq(atomNames) {
		cookies[name] = xproto.InternAtom(c.x, false, uint16(len(name)), name)
	}
	c.flush()
	*a = atoms{}
	for name, cookie := range cookies {
		reply, err := cookie.Reply()
		if err != nil {
			return err
		}
		(*a)[name] = reply.Atom
	}
	return nil
}

// atom interns a name that is not known in advance.
func (c *conn) atom(ctx context.Context, name string) (xproto.Atom, error) {
	reply, err := await(ctx, c, xproto.InternAtom(c.x, false, uint16(len(name)), name).Reply)
	if err != nil {
		return 0, err
	}
	return reply.Atom, nil
}

// maxProperty is how much of a property is read, in units of four bytes.
const maxProperty = 16 << 10

// A property is one that has been asked for. It can be read once, after a flush,
// and reads as empty if it or its window is missing.
type property struct{ cookie xproto.GetPropertyCookie }

func (c *conn) property(w xproto.Window, name xproto.Atom) property {
	return property{xproto.GetProperty(c.x, false, w, name, xproto.GetPropertyTypeAny, 0, maxProperty)}
}

func (c *conn) named(w xproto.Window, name string) property { return c.property(w, c.atoms[name]) }

func (p property) bytes() []byte {
	reply, err := p.cookie.Reply()
	if err != nil {
		return nil
	}
	return reply.Value
}

func values[T ~uint32](p property) []T {
	data := p.bytes()
	list := make([]T, len(data)/4)
	for i := range list {
		list[i] = T(le.Uint32(data[4*i:]))
	}
	return list
}

func first[T ~uint32](p property) T {
	if list := values[T](p); len(list) > 0 {
		return list[0]
	}
	return 0
}

// message sends a client message about a window. With no mask it goes to the
// client that made the destination.
func (c *conn) message(to xproto.Window, mask uint32, about xproto.Window, kind string, data ...uint32) {
	var fields [5]uint32
	copy(fields[:], data)
	e := pack(byte(xproto.ClientMessage), byte(32), uint16(0), about, c.atoms[kind], fields[:])
	xproto.SendEvent(c.x, false, to, mask, string(e))
}

// fromPager marks a request to the window manager as the person's own wish.
const fromPager = 2

// askManager sends a request about w to the window manager.
func (c *conn) askManager(w xproto.Window, kind string, data ...uint32) {
	c.message(c.root, xproto.EventMaskSubstructureRedirect|xproto.EventMaskSubstructureNotify, w, kind, data...)
}

// now returns the server's time, which it tells only in events. clock is a
// window of ours whose properties are followed.
func (c *conn) now(ctx context.Context, clock xproto.Window) (uint32, error) {
	times := make(chan uint32, 1)
	defer c.listen(func(e event) {
		if e.kind() == xproto.PropertyNotify && e.window(4) == clock && len(times) == 0 {
			times <- e.u32(12)
		}
	})()
	xproto.ChangeProperty(c.x, xproto.PropModeReplace, clock, c.atoms["_DESKHAND_CLOCK"], xproto.AtomString, 8, 0, nil)
	c.flush()
	select {
	case t := <-times:
		return t, nil
	case <-c.lost:
		return 0, errLost
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

// newClock returns a window for [conn.now].
func (c *conn) newClock() xproto.Window {
	w := c.helperWindow()
	c.follow(w, xproto.EventMaskPropertyChange)
	return w
}
