package testdesk

import (
	"image"
	"slices"
	"strings"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
	"deskhand/internal/sandbox"
)

// A Window is a top-level window as the X server knows it. Its methods act as
// the person would through the window manager, and wait for the outcome.
type Window struct {
	ID   desktop.WindowID
	desk *Desk
}

// Window returns the window with this id.
func (d *Desk) Window(id desktop.WindowID) Window { return Window{id, d} }

// Windows returns the top-level windows from back to front, in the server's own
// order rather than the one that the window manager claims.
func (d *Desk) Windows() []Window {
	tree, err := xproto.QueryTree(d.X, d.Root).Reply()
	if err != nil {
		return nil
	}
	managed := d.property(d.Root, "_NET_SUPPORTING_WM_CHECK") != nil
	clients := map[xproto.Window]Window{}
	for _, id := range d.numbers(d.Root, "_NET_CLIENT_LIST") {
		clients[d.frame(xproto.Window(id))] = d.Window(desktop.WindowID(id))
	}
	var windows []Window
	for _, top := range tree.Children {
		if w, ok := clients[top]; ok {
			windows = append(windows, w)
		} else if w := d.Window(desktop.WindowID(top)); !managed && w.Showing() {
			windows = append(windows, w)
		}
	}
	return windows
}

// frame returns the child of the root that holds w.
func (d *Desk) frame(w xproto.Window) xproto.Window {
	for {
		tree, err := xproto.QueryTree(d.X, w).Reply()
		if err != nil || tree.Parent == d.Root {
			return w
		}
		w = tree.Parent
	}
}

// AwaitWindow returns the front window that shows and whose title contains title.
func (d *Desk) AwaitWindow(title string) Window {
	d.tb.Helper()
	return d.awaitWindow("a window titled "+title, func(w Window) bool { return strings.Contains(w.Title(), title) })
}

func (d *Desk) awaitWindow(what string, match func(Window) bool) (found Window) {
	d.tb.Helper()
	if d.wayland {
		return d.Window(0)
	}
	var titles []string
	if !poll(func() bool {
		titles = nil
		for _, found = range slices.Backward(d.Windows()) {
			if found.Showing() && match(found) {
				return true
			}
			titles = append(titles, found.Title())
		}
		return false
	}) {
		d.tb.Fatalf("waited in vain for %s; there are %q", what, titles)
	}
	return found
}

func (w Window) xid() xproto.Window { return xproto.Window(w.ID) }

// Title returns the title, or "" once the window is gone.
func (w Window) Title() string {
	if title := w.desk.property(w.xid(), "_NET_WM_NAME"); title != nil {
		return string(title)
	}
	return string(w.desk.property(w.xid(), "WM_NAME"))
}

// PID returns the process that the window names as its own, or 0.
func (w Window) PID() int { return int(w.desk.number(w.xid(), "_NET_WM_PID")) }

// Showing reports whether the window exists and is mapped.
func (w Window) Showing() bool {
	attributes, err := xproto.GetWindowAttributes(w.desk.X, w.xid()).Reply()
	return err == nil && attributes.MapState == xproto.MapStateViewable
}

// Bounds returns the window's place on the screen, without the manager's frame.
func (w Window) Bounds() image.Rectangle {
	w.desk.tb.Helper()
	size, err := xproto.GetGeometry(w.desk.X, xproto.Drawable(w.ID)).Reply()
	w.desk.check(err)
	at, err := xproto.TranslateCoordinates(w.desk.X, w.xid(), w.desk.Root, 0, 0).Reply()
	w.desk.check(err)
	return image.Rect(0, 0, int(size.Width), int(size.Height)).Add(image.Pt(int(at.DstX), int(at.DstY)))
}

// The parts of the first field of _NET_MOVERESIZE_WINDOW.
const (
	staticGravity = 10
	givesPosition = 3 << 8
	givesSize     = 3 << 10
	fromPager     = 2 // A request from a pager is the person's own wish.
)

// Move puts the top left of [Window.Bounds] at a point of the screen.
func (w Window) Move(to image.Point) {
	w.desk.tb.Helper()
	w.request("_NET_MOVERESIZE_WINDOW", staticGravity|givesPosition|fromPager<<12, uint32(to.X), uint32(to.Y))
	EventuallyEqual(w.desk.tb, "the window's position", to, func() image.Point { return w.Bounds().Min })
}

// Resize sets the size of [Window.Bounds].
func (w Window) Resize(size image.Point) {
	w.desk.tb.Helper()
	w.request("_NET_MOVERESIZE_WINDOW", staticGravity|givesSize|fromPager<<12, 0, 0, uint32(size.X), uint32(size.Y))
	EventuallyEqual(w.desk.tb, "the window's size", size, func() image.Point { return w.Bounds().Size() })
}

// Activate raises the window and gives it the person's focus.
func (w Window) Activate() {
	w.desk.tb.Helper()
	Eventually(w.desk.tb, "the focus to reach "+w.Title(), func() bool {
		if w.desk.Active() == w.ID && w.desk.Focus() == w.ID {
			return true
		}
		w.request("_NET_ACTIVE_WINDOW", fromPager)
		return false
	})
}

// Minimize hides the window.
func (w Window) Minimize() {
	w.desk.tb.Helper()
	const iconic = 3
	w.request("WM_CHANGE_STATE", iconic)
	Eventually(w.desk.tb, "the window to be minimized", func() bool { return !w.Showing() })
}

// Close presses the window's close button.
func (w Window) Close() {
	w.desk.tb.Helper()
	w.request("_NET_CLOSE_WINDOW", 0, fromPager)
	w.awaitGone()
}

func (w Window) awaitGone() {
	w.desk.tb.Helper()
	Eventually(w.desk.tb, "the window to go", func() bool { return !slices.Contains(w.desk.Windows(), w) })
}

func (w Window) request(kind string, data ...uint32) {
	w.desk.tb.Helper()
	message := xproto.ClientMessageEvent{
		Format: 32, Window: w.xid(), Type: sandbox.Atom(w.desk.X, kind),
		Data: xproto.ClientMessageDataUnionData32New(append(data, 0, 0, 0, 0, 0)[:5]),
	}
	const toManager = xproto.EventMaskSubstructureRedirect | xproto.EventMaskSubstructureNotify
	w.desk.check(xproto.SendEventChecked(w.desk.X, false, w.desk.Root, toManager, string(message.Bytes())).Check())
}

func (d *Desk) property(w xproto.Window, name string) []byte { return sandbox.Property(d.X, w, name) }

func (d *Desk) numbers(w xproto.Window, name string) []uint32 {
	var numbers []uint32
	for word := range slices.Chunk(d.property(w, name), 4) {
		numbers = append(numbers, xgb.Get32(word))
	}
	return numbers
}

func (d *Desk) number(w xproto.Window, name string) uint32 {
	return append(d.numbers(w, name), 0)[0]
}
