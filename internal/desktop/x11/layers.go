//go:build linux

package x11

import (
	"context"
	"image"
	"slices"

	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
)

// A layer is a mapped child of the root: a frame, a menu, a tooltip or the like.
type layer struct {
	id        xproto.Window
	bounds    image.Rectangle // with its border
	popup     bool            // the window manager leaves it alone
	invisible bool
}

// readLayers asks the server for [conn.layers].
func (c *conn) readLayers(ctx context.Context) ([]layer, error) {
	tree, err := await(ctx, c, xproto.QueryTree(c.x, c.root).Reply)
	if err != nil {
		return nil, err
	}
	attributes := make([]xproto.GetWindowAttributesCookie, len(tree.Children))
	for i, w := range tree.Children {
		attributes[i] = xproto.GetWindowAttributes(c.x, w)
	}
	if err := c.sync(ctx); err != nil {
		return nil, err
	}
	var (
		layers     []layer
		geometries []xproto.GetGeometryCookie
	)
	for i, w := range tree.Children {
		if a, err := attributes[i].Reply(); err == nil && a.MapState == xproto.MapStateViewable {
			layers = append(layers, layer{id: w, popup: a.OverrideRedirect, invisible: a.Class == xproto.WindowClassInputOnly})
			geometries = append(geometries, xproto.GetGeometry(c.x, xproto.Drawable(w)))
		}
	}
	if err := c.sync(ctx); err != nil {
		return nil, err
	}
	for i := range layers {
		if g, err := geometries[i].Reply(); err == nil {
			layers[i].bounds = rectangle(g.X, g.Y, g.Width+2*g.BorderWidth, g.Height+2*g.BorderWidth)
		}
	}
	return layers, nil
}

// above returns the layers in front of the one with this id.
func above(layers []layer, id xproto.Window) []layer {
	return layers[slices.IndexFunc(layers, func(l layer) bool { return l.id == id })+1:]
}

// lineage returns w and its ancestors up to the root's child.
func (c *conn) lineage(ctx context.Context, w xproto.Window) ([]xproto.Window, error) {
	var path []xproto.Window
	for w != c.root && w > xproto.InputFocusPointerRoot {
		tree, err := await(ctx, c, xproto.QueryTree(c.x, w).Reply)
		if err != nil {
			return nil, err
		}
		path, w = append(path, w), tree.Parent
	}
	return path, nil
}

// framed returns the first known window in a child of the root, or zero. No window
// manager puts an app's window deeper than into a wrapper in a frame.
func (c *conn) framed(ctx context.Context, frame xproto.Window, known func(xproto.Window) bool) xproto.Window {
	level := []xproto.Window{frame}
	for depth := 0; ; depth++ {
		if i := slices.IndexFunc(level, known); i >= 0 {
			return level[i]
		}
		if depth == 2 {
			return 0
		}
		trees := make([]xproto.QueryTreeCookie, len(level))
		for i, w := range level {
			trees[i] = xproto.QueryTree(c.x, w)
		}
		if c.sync(ctx) != nil {
			return 0
		}
		level = nil
		for _, cookie := range trees {
			if tree, err := cookie.Reply(); err == nil {
				level = append(level, tree.Children...)
			}
		}
	}
}

// stack puts a child of the root directly above or below another.
func (c *conn) stack(w xproto.Window, mode uint32, sibling xproto.Window) {
	xproto.ConfigureWindow(c.x, w, xproto.ConfigWindowSibling|xproto.ConfigWindowStackMode, []uint32{uint32(sibling), mode})
}

// focusPath returns the lineage of the window that has the person's keyboard.
func (c *conn) focusPath(ctx context.Context) ([]xproto.Window, error) {
	focus, err := await(ctx, c, xproto.GetInputFocus(c.x).Reply)
	if err != nil {
		return nil, err
	}
	path, _ := c.lineage(ctx, focus.Focus) // A window that has just closed has none.
	return path, ctx.Err()
}

// A popup is an open menu, list or tooltip.
type popup struct {
	layer
	passive bool // it takes no input, as with a tooltip
}

// popupsAmong returns the popups among layers that belong to cl, from back to
// front. One that names no owner goes to the window of its app that it touches.
func (c *conn) popupsAmong(ctx context.Context, cl client, layers []layer) ([]popup, error) {
	var (
		candidates             []layer
		owners, types, leaders []property
	)
	for _, l := range layers {
		if c.isPopupOf(l, cl.id()) {
			candidates = append(candidates, l)
			owners = append(owners, c.property(l.id, xproto.AtomWmTransientFor))
			types = append(types, c.named(l.id, "_NET_WM_WINDOW_TYPE"))
			leaders = append(leaders, c.named(l.id, "WM_CLIENT_LEADER"))
		}
	}
	if len(candidates) == 0 {
		return nil, nil
	}
	if err := c.sync(ctx); err != nil {
		return nil, err
	}
	var popups []popup
	for i, l := range candidates {
		owner := first[xproto.Window](owners[i])
		if owner == first[xproto.Window](leaders[i]) && owner != cl.id() { // That stands for the whole app.
			owner = 0
		}
		touches := func(r image.Rectangle) bool { return owner == 0 && l.bounds.Overlaps(r.Inset(-1)) }
		if owner == cl.id() || touches(cl.outer) ||
			slices.ContainsFunc(popups, func(p popup) bool { return owner == p.id || touches(p.bounds) }) {
			popups = append(popups, popup{l, c.isPassive(first[xproto.Atom](types[i]))})
		}
	}
	return popups, nil
}

// isPassive reports whether popups of this type only show something.
func (c *conn) isPassive(kind xproto.Atom) bool {
	return kind == c.atoms["_NET_WM_WINDOW_TYPE_TOOLTIP"] || kind == c.atoms["_NET_WM_WINDOW_TYPE_DND"]
}

// isPopupOf reports whether l is a popup of the app that made w. Toolkits keep
// helper windows of a pixel or so, and others off the screen, which are not.
func (c *conn) isPopupOf(l layer, w xproto.Window) bool {
	return l.popup && !l.invisible && c.clientOf(l.id) == c.clientOf(w) &&
		l.bounds.Dx() > 2 && l.bounds.Dy() > 2 && l.bounds.Max.X > 0 && l.bounds.Max.Y > 0
}

// popups returns the open popups of cl, from back to front.
func (c *conn) popups(ctx context.Context, cl client) ([]popup, error) {
	layers, err := c.layers(ctx)
	if err != nil {
		return nil, err
	}
	return c.popupsAmong(ctx, cl, layers)
}

// Menus returns the open menus and lists of w, oldest first, relative to its
// picture and without their shadows.
func (d *Display) Menus(ctx context.Context, w desktop.Window) []image.Rectangle {
	cl, err := d.roster.find(ctx, w)
	if err != nil {
		return nil
	}
	popups, _ := d.c.popups(ctx, cl) // What cannot be read is not open.
	var menus []image.Rectangle
	for _, p := range popups {
		shadow := d.c.named(p.id, "_GTK_FRAME_EXTENTS")
		if !p.passive && d.c.sync(ctx) == nil {
			menus = append(menus, withoutShadow(p.bounds, values[uint32](shadow)).Sub(cl.Bounds.Min))
		}
	}
	return menus
}

// screenBounds returns the present extent of the whole screen.
func (c *conn) screenBounds(ctx context.Context) (image.Rectangle, error) {
	g, err := await(ctx, c, xproto.GetGeometry(c.x, xproto.Drawable(c.root)).Reply)
	if err != nil {
		return image.Rectangle{}, err
	}
	return rectangle(0, 0, g.Width, g.Height), nil
}
