//go:build linux

package wayland

import (
	"cmp"
	"image"
	"slices"

	"deskhand/internal/desktop"
)

// A node is an output, workspace, container or window of sway's tree.
type node struct {
	ID       desktop.WindowID
	Type     string
	Name     string
	Rect     box  // without the title bar
	Title    box  `json:"deco_rect"`
	Content  box  `json:"window_rect"` // from the top left of Rect
	Full     int  `json:"fullscreen_mode"`
	Focused  bool // by the person's seat
	Focus    []desktop.WindowID
	Nodes    []*node
	Floating []*node `json:"floating_nodes"` // from back to front

	Shell   string // set for windows only
	PID     int
	AppID   string `json:"app_id"`
	Visible bool
	XID     uint32 `json:"window"`
	X11     struct {
		Class        string
		Type         string `json:"window_type"`
		TransientFor uint32 `json:"transient_for"`
	} `json:"window_properties"`

	Scale     float64
	Transform string
	Workspace string `json:"current_workspace"`
}

// scratchpad is the output that holds the windows that sway has put away.
const scratchpad = "__i3"

// The layers of windows, from front to back.
const (
	layerFloating = iota
	layerTiled
	layerHidden
)

type leaf struct {
	pane
	node  *node
	layer int
}

// sceneOf lays out a tree.
func sceneOf(root *node) *scene {
	s := new(scene)
	var leaves []leaf
	// sway draws the floating windows of later outputs over those of earlier ones.
	for _, screen := range slices.Backward(present(root.Nodes)) {
		out := output{name: screen.Name, area: screen.Rect.rect(), scale: cmp.Or(max(screen.Scale, 0), 1), transform: screen.Transform}
		for _, space := range present(screen.Nodes) {
			first := len(leaves)
			for _, top := range slices.Backward(present(space.Floating)) {
				leaves = gather(leaves, top, top, layerFloating)
			}
			leaves = gather(leaves, space, nil, layerTiled)
			if space.Name == screen.Workspace {
				out.usable = space.Rect.rect()
			}
			for i := range leaves[first:] {
				l := &leaves[first+i]
				l.OtherSpace = !l.node.Visible && screen.Name != scratchpad && space.Name != screen.Workspace
				l.Minimized = !l.node.Visible && !l.OtherSpace // behind a tab or a full-screen window too
				if l.node.Visible && l.node.Full != 0 {
					out.usable, out.fullScreen = out.area, true
				}
			}
		}
		if screen.Name != scratchpad && !out.area.Empty() {
			s.outputs = slices.Insert(s.outputs, 0, out)
		}
	}
	slices.SortStableFunc(leaves, func(a, b leaf) int { return cmp.Compare(a.layer, b.layer) })
	for _, l := range leaves {
		if i := slices.IndexFunc(leaves, func(o leaf) bool { return o.x11 && o.node.XID == l.node.X11.TransientFor }); i >= 0 {
			l.Owner, l.Kind = leaves[i].ID, desktop.DialogWindow
		}
		s.add(l.pane)
	}
	return s
}

func present(nodes []*node) []*node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return n == nil })
}

// gather adds the windows below n, the most recently focused first. floater is the
// floating container that they are in, if any.
func gather(leaves []leaf, n, floater *node, layer int) []leaf {
	if n.isFloor() {
		return leaves
	}
	if n.Shell == "" {
		children := present(n.Nodes)
		slices.SortStableFunc(children, func(a, b *node) int { return slices.Index(n.Focus, a.ID) - slices.Index(n.Focus, b.ID) })
		for _, child := range children {
			leaves = gather(leaves, child, floater, layer)
		}
		return leaves
	}
	p := pane{
		ID: n.ID, PID: n.PID, AppID: cmp.Or(n.AppID, n.X11.Class), Title: n.Name, Active: n.Focused,
		area: n.Content.rect().Add(n.Rect.rect().Min),
		x11:  n.XID != 0,
		xid:  n.XID,
	}
	if n.Full != 0 {
		p.area = n.Rect.rect()
	}
	if floater != nil {
		p.outer = floater.Rect.rect()
		p.outer.Min = p.outer.Min.Sub(image.Pt(0, round(floater.Title.Height)))
	}
	if n.X11.Type == "dialog" {
		p.Kind = desktop.DialogWindow
	}
	if !n.Visible {
		layer = layerHidden
	}
	return append(leaves, leaf{p, n, layer})
}
