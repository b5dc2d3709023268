//go:build linux

package x11

import (
	"image"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jezek/xgb/res"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/text/encoding/charmap"

	"deskhand/internal/desktop"
)

const (
	iconicState = 3
	everySpace  = 0xffffffff
)

// A client is what the server knows of an app's top-level window.
type client struct {
	desktop.Window
	outer    image.Rectangle // on the screen, with any shadow that the app draws around Bounds
	space    uint32
	viewable bool
	pings    bool
}

func (c client) id() xproto.Window { return xproto.Window(c.ID) }

// askClient asks for all that makes up a client. The result reads the replies.
func (c *conn) askClient(w xproto.Window) func() (client, error) {
	var (
		attributes = xproto.GetWindowAttributes(c.x, w)
		geometry   = xproto.GetGeometry(c.x, xproto.Drawable(w))
		origin     = xproto.TranslateCoordinates(c.x, w, c.root, 0, 0)
		name       = c.named(w, "_NET_WM_NAME")
		oldName    = c.property(w, xproto.AtomWmName)
		class      = c.property(w, xproto.AtomWmClass)
		owner      = c.property(w, xproto.AtomWmTransientFor)
		types      = c.named(w, "_NET_WM_WINDOW_TYPE")
		states     = c.named(w, "_NET_WM_STATE")
		oldState   = c.named(w, "WM_STATE")
		space      = c.named(w, "_NET_WM_DESKTOP")
		shadow     = c.named(w, "_GTK_FRAME_EXTENTS")
		protocols  = c.named(w, "WM_PROTOCOLS")
		pid        = c.askPID(w)
	)
	return func() (client, error) {
		a, err := attributes.Reply()
		if err != nil {
			return client{}, err
		}
		g, err := geometry.Reply()
		if err != nil {
			return client{}, err
		}
		o, err := origin.Reply()
		if err != nil {
			return client{}, err
		}
		cl := client{
			outer:    rectangle(o.DstX, o.DstY, g.Width, g.Height),
			space:    everySpace,
			viewable: a.MapState == xproto.MapStateViewable,
			pings:    slices.Contains(values[xproto.Atom](protocols), c.atoms["_NET_WM_PING"]),
		}
		if spaces := values[uint32](space); len(spaces) > 0 {
			cl.space = spaces[0]
		}
		cl.ID, cl.PID, cl.Placed = desktop.WindowID(w), pid(), true
		cl.Bounds = withoutShadow(cl.outer, values[uint32](shadow))
		cl.App, cl.AppID = parseClass(decodeText(class.bytes()))
		if cl.Title = decodeText(name.bytes()); cl.Title == "" {
			cl.Title = decodeText(oldName.bytes())
		}
		if o := first[xproto.Window](owner); o != c.root && o != w {
			cl.Owner = desktop.WindowID(o)
		}
		cl.Kind = c.kindOf(values[xproto.Atom](types), cl.Owner != 0)
		state := values[xproto.Atom](states)
		cl.Modal = slices.Contains(state, c.atoms["_NET_WM_STATE_MODAL"])
		cl.Minimized = slices.Contains(state, c.atoms["_NET_WM_STATE_HIDDEN"]) ||
			len(state) == 0 && cl.space == everySpace && first[uint32](oldState) == iconicState
		return cl, nil
	}
}

// askPID prefers the server's word to the app's, which is wrong inside a
// container and can be made up.
func (c *conn) askPID(w xproto.Window) func() int {
	claimed := c.named(w, "_NET_WM_PID")
	if !c.has(extResource) {
		return func() int { return int(first[uint32](claimed)) }
	}
	known := res.QueryClientIds(c.x, 1, []res.ClientIdSpec{{Client: uint32(w), Mask: res.ClientIdMaskLocalClientPID}})
	return func() int {
		if reply, err := known.Reply(); err == nil && len(reply.Ids) > 0 && len(reply.Ids[0].Value) > 0 {
			return int(reply.Ids[0].Value[0])
		}
		return 0 // The app runs on another machine, where its own number applies.
	}
}

func (c *conn) kindOf(types []xproto.Atom, owned bool) desktop.WindowKind {
	for _, t := range types {
		switch t {
		case c.atoms["_NET_WM_WINDOW_TYPE_DESKTOP"], c.atoms["_NET_WM_WINDOW_TYPE_DOCK"],
			c.atoms["_NET_WM_WINDOW_TYPE_NOTIFICATION"], c.atoms["_NET_WM_WINDOW_TYPE_SPLASH"]:
			return desktop.ShellWindow
		case c.atoms["_NET_WM_WINDOW_TYPE_DIALOG"]:
			return desktop.DialogWindow
		}
	}
	if owned {
		return desktop.DialogWindow
	}
	return desktop.NormalWindow
}

// withoutShadow takes off the left, right, top and bottom margins in which GTK
// and Chromium draw their own shadow.
func withoutShadow(outer image.Rectangle, margins []uint32) image.Rectangle {
	if len(margins) != 4 {
		return outer
	}
	inner := image.Rectangle{
		Min: outer.Min.Add(image.Pt(int(margins[0]), int(margins[2]))),
		Max: outer.Max.Sub(image.Pt(int(margins[1]), int(margins[3]))),
	}
	if inner.Empty() {
		return outer
	}
	return inner
}

// parseClass splits WM_CLASS into a short name for people and the class.
func parseClass(value string) (app, class string) {
	instance, class, _ := strings.Cut(strings.TrimRight(value, "\x00"), "\x00")
	if class == "" {
		class = instance
	}
	app = strings.ToLower(class)
	if strings.Count(app, ".") >= 2 { // such as org.gnome.Nautilus
		app = app[strings.LastIndex(app, ".")+1:]
	}
	return app, class
}

// decodeText reads a text property, which is UTF-8 or else Latin-1.
func decodeText(data []byte) string {
	if !utf8.Valid(data) {
		data, _ = charmap.ISO8859_1.NewDecoder().Bytes(data) // Every byte is a Latin-1 character.
	}
	return string(data)
}
