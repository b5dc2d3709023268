package matrix

import (
	"bytes"
	"fmt"
	"image"
	"strings"
	"testing"
	"time"

	"deskhand/bench/peer"
	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

const ourName, peerName = "deskhand", "cua-driver"

// An Element is named by its role and its name. The zero value names none.
type Element struct {
	Role desktop.Role
	Name string
}

// A Driver is the product on trial.
type Driver interface {
	Name() string
	// Call calls a tool, on the element if one is named.
	Call(t *testing.T, w desktop.WindowID, e Element, tool string, args testdesk.Args) (text string, refused bool)
	// Picture returns the window's picture, or nil.
	Picture(t *testing.T, w desktop.WindowID) image.Image
	// Find returns the window with this title, or zero.
	Find(t *testing.T, title string) desktop.WindowID
	// Patience is how long the app gets to show an effect.
	Patience() time.Duration
}

// Deskhand is the real binary behind an MCP client.
type Deskhand struct{ *testdesk.Agent }

// Name implements [Driver].
func (Deskhand) Name() string { return ourName }

// Patience implements [Driver].
func (Deskhand) Patience() time.Duration { return testdesk.Patience / 2 }

// Call implements [Driver].
func (d Deskhand) Call(t *testing.T, w desktop.WindowID, e Element, tool string, args testdesk.Args) (string, bool) {
	args["window_id"] = w
	if e.Role != "" {
		args["role"] = e.Role
	}
	if e.Name != "" {
		args["name"] = e.Name
	}
	reply := d.For(t).Call(tool, args)
	return reply.Text, reply.IsError
}

// Picture implements [Driver].
func (d Deskhand) Picture(t *testing.T, w desktop.WindowID) image.Image {
	return decode(d.For(t).Call("get_window_state", testdesk.Args{"window_id": w, "capture_mode": "vision"}).Images)
}

// Find implements [Driver].
func (d Deskhand) Find(t *testing.T, title string) desktop.WindowID {
	if reply := d.For(t).Do("list_windows", nil); strings.Contains(reply.Text, title) {
		return reply.WindowID(title)
	}
	return 0
}

// Peer is cua-driver in its default, background mode.
type Peer struct {
	*peer.Driver
	Desk *testdesk.Desk
}

// Name implements [Driver].
func (Peer) Name() string { return peerName }

// Patience implements [Driver]. The peer itself waits before it replies.
func (Peer) Patience() time.Duration { return 2 * time.Second }

// Call implements [Driver].
func (p Peer) Call(t *testing.T, id desktop.WindowID, e Element, tool string, args testdesk.Args) (string, bool) {
	d, w := p.For(t), p.Desk.For(t).Window(id)
	if e != (Element{}) {
		read, row := d.Call("get_window_state", w, nil), fmt.Sprintf("%q", e.Name)
		if e.Role == desktop.Combobox && read.Token(row) == "" {
			row = "combo box"
		}
		if args["element_token"] = read.Token(row); args["element_token"] == "" {
			return "its tree has no " + row, true
		}
	}
	switch { // These are its own ways to the same ends.
	case tool == "click" && args["count"] == 2:
		tool = "double_click"
		delete(args, "count")
		delete(args, "button")
	case tool == "set_value" && e.Role == desktop.Checkbox:
		tool = "click"
		delete(args, "value")
	}
	reply := d.Call(tool, w, args)
	return reply.Text, reply.IsError
}

// Picture implements [Driver].
func (p Peer) Picture(t *testing.T, w desktop.WindowID) image.Image {
	return decode(p.For(t).Call("get_window_state", p.Desk.For(t).Window(w), nil).Images)
}

// Find implements [Driver].
func (p Peer) Find(t *testing.T, title string) desktop.WindowID {
	for _, w := range p.Desk.For(t).Windows() {
		if strings.Contains(w.Title(), title) {
			return w.ID
		}
	}
	return 0
}

func decode(images [][]byte) (img image.Image) {
	if len(images) > 0 {
		img, _, _ = image.Decode(bytes.NewReader(images[0]))
	}
	return img
}
