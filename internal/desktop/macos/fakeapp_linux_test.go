package macos

import (
	"cmp"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
	"unicode/utf16"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/macos/sys"
)

type fakeApp struct {
	pid    int
	name   string
	bundle string
	root   *node
	key    *window
	deaf   bool
	mute   bool          // it has no accessibility server
	frozen chan struct{} // closed when it thaws
	trips  int
	stuck  int // the calls that wait for it to thaw
}

// A node is an accessibility object. An attribute that holds a function is computed.
type node struct {
	id       int
	app      *fakeApp
	window   *window
	parent   *node
	children []*node
	bounds   image.Rectangle // within the window
	attrs    dict
	settable []string
	actions  []string
	reads    []string
	presses  int
	blocks   bool // pressing it runs a modal loop
	dead     bool
}

func (m *fakeMac) launch(name, bundleID string) *fakeApp {
	m.mu.Lock()
	defer m.mu.Unlock()
	app := &fakeApp{pid: m.next(), name: name, bundle: filepath.Join(m.folder, "Applications", name+".app")}
	app.root = &node{id: app.pid, app: app, attrs: dict{"AXRole": "AXApplication"}}
	m.nodes[app.pid], m.apps = app.root, append(m.apps, app)
	must(m.t, os.MkdirAll(app.bundle, 0o700))
	m.bundles[app.bundle] = dict{"CFBundleIdentifier": bundleID, "CFBundleExecutable": name + "-bin"}
	m.procs[app.pid] = sys.Process{Parent: 1, UID: os.Getuid(), Path: app.bundle + "/Contents/MacOS/" + name + "-bin"}
	m.started[app.pid] = []any{m.procs[app.pid].Path, name, "--flag=a b"}
	return app
}

// add makes a node. It is given attribute names and values in turn.
func (m *fakeMac) add(parent *node, role, title string, bounds image.Rectangle, attrs ...any) *node {
	m.mu.Lock()
	defer m.mu.Unlock()
	n := &node{id: m.next(), app: parent.app, window: parent.window, parent: parent, bounds: bounds}
	n.attrs = dict{"AXRole": role, "AXTitle": title, "AXEnabled": true}
	for pair := range slices.Chunk(attrs, 2) {
		n.attrs[pair[0].(string)] = pair[1]
	}
	switch role {
	case "AXButton", "AXCheckBox", "AXMenuItem", "AXMenuBarItem", "AXLink":
		n.actions = []string{"AXPress", "AXScrollToVisible"}
	case "AXTextField", "AXTextArea":
		n.settable = []string{"AXValue", "AXSelectedText", "AXFocused"}
	case "AXSlider":
		n.settable = []string{"AXValue"}
	case "AXRow":
		n.settable = []string{"AXSelected"}
	}
	m.nodes[n.id], parent.children = n, append(parent.children, n)
	return n
}

// surface shows a window that has no accessibility object.
func (m *fakeMac) surface(app *fakeApp, title string, bounds image.Rectangle, layer int) *window {
	m.mu.Lock()
	defer m.mu.Unlock()
	w := &window{id: m.next(), app: app, title: title, bounds: bounds, layer: layer, scale: 2}
	w.color = color.RGBA{uint8(w.id), 100, 200, 255}
	m.raise(w)
	return w
}

// show opens a window and makes it active. Its parent is the app's root or, for
// a sheet, another window.
func (m *fakeMac) show(parent *node, role, title string, bounds image.Rectangle) *window {
	w := m.surface(parent.app, title, bounds, 0)
	n := m.add(parent, role, title, image.Rectangle{Max: bounds.Size()})
	m.do(func() {
		w.node, n.window = n, w
		m.activate(w)
	})
	return w
}

// A form is a window with a field and a button.
type form struct {
	*window
	field, button *node
}

func (m *fakeMac) form(app *fakeApp, title string) form {
	w := m.show(app.root, "AXWindow", title, image.Rect(100, 80, 500, 380))
	f := form{w, m.add(w.node, "AXTextField", "Name", image.Rect(10, 40, 210, 60)), m.add(w.node, "AXButton", "Save", image.Rect(10, 70, 90, 90))}
	m.do(func() { w.focus = f.field })
	return f
}

// person opens the person's own window, clear of the others.
func (m *fakeMac) person() *window {
	return m.show(m.launch("Pad", "test.pad").root, "AXWindow", "The person's", image.Rect(900, 80, 1300, 380))
}

// listed waits for w in the window list, with its app's account of it.
func (m *fakeMac) listed(w *window) (found desktop.Window) {
	m.t.Helper()
	if !eventually(patience, func() bool {
		i := slices.IndexFunc(m.list(), func(other desktop.Window) bool {
			found = other
			return int(other.ID) == w.id
		})
		return i >= 0
	}) {
		m.t.Fatalf("window %q is not listed", w.title)
	}
	return found
}

func (m *fakeMac) list() []desktop.Window {
	m.t.Helper()
	windows, err := m.Windows.Windows(m.t.Context())
	must(m.t, err)
	return windows
}

func (m *fakeMac) freeze(app *fakeApp) (thaw func()) {
	frozen := make(chan struct{})
	m.do(func() { app.frozen = frozen })
	return sync.OnceFunc(func() {
		m.do(func() { app.frozen = nil })
		close(frozen)
	})
}

func (n *node) remove() {
	n.parent.children = slices.DeleteFunc(n.parent.children, func(other *node) bool { return other == n })
	n.dead = true
}

// close keeps the window's surface, as AppKit does.
func (w *window) close() {
	w.offline = true
	w.node.remove()
	if w.app.key == w {
		w.app.key = nil
	}
}

func (n *node) at(p image.Point) *node {
	if n == nil {
		return nil
	}
	for _, child := range n.children {
		if p.In(child.bounds) {
			return cmp.Or(child.at(p), child)
		}
	}
	return nil
}

func (n *node) text() string {
	text, _ := n.attrs["AXValue"].(string)
	return text
}

func (n *node) units() []uint16 { return utf16.Encode([]rune(n.text())) }

func (m *fakeMac) insert(n *node, text string) {
	units, added := n.units(), utf16.Encode([]rune(text))
	r, ok := n.attrs["AXSelectedTextRange"].(sys.Range)
	if !ok {
		r.Start = len(units)
	}
	m.setValue(n, string(utf16.Decode(slices.Replace(units, r.Start, r.Start+r.Length, added...))))
	n.attrs["AXSelectedTextRange"] = sys.Range{Start: r.Start + len(added)}
}

func (m *fakeMac) setValue(n *node, value any) {
	n.attrs["AXValue"] = value
	delete(n.attrs, "AXSelectedTextRange")
	m.lib.notify(int32(n.app.pid), m.lib.object("AXValueChanged"))
}

func anys(nodes []*node) []any {
	items := make([]any, len(nodes))
	for i, n := range nodes {
		items[i] = n
	}
	return items
}

func (m *fakeMac) get(n *node, name string) any {
	if !slices.Contains(n.reads, name) {
		n.reads = append(n.reads, name)
	}
	if compute, ok := n.attrs[name].(func() any); ok {
		return compute()
	}
	if value, ok := n.attrs[name]; ok {
		return value
	}
	var origin image.Point
	if n.window != nil {
		origin = cmp.Or(n.window.offStage, n.window.bounds).Min
	}
	switch key := n.app.key; {
	case name == "AXChildren" || name == "AXRows":
		return anys(n.children)
	case n != n.app.root:
	case name == "AXFrontmost":
		return m.front == n.app
	case name == "AXWindows": // It leaves out other spaces.
		return anys(slices.DeleteFunc(slices.Clone(n.children), func(c *node) bool {
			return c.attrs["AXRole"] != "AXWindow" || c.window.offline && c.attrs["AXMinimized"] != true
		}))
	case name == "AXFocusedWindow" && key != nil && key.node != nil:
		return key.node
	case name == "AXFocusedUIElement" && key != nil && key.focus != nil:
		return key.focus
	default:
		return nil
	}
	return map[string]any{
		"AXParent": n.parent, "AXFocused": n.window != nil && n.window.focus == n, "AXNumberOfCharacters": len(n.units()),
		"AXPosition": pointOf(n.bounds.Min.Add(origin)), "AXSize": sys.Size{W: float64(n.bounds.Dx()), H: float64(n.bounds.Dy())},
	}[name]
}

// message answers a call of the accessibility API. The lock is held, except
// while a frozen app lets the timeout run.
func (m *fakeMac) message(question string, id int, timeout float64, args []any) (int, any) {
	if !m.granted[0] {
		return int(sys.ErrDisabled), nil
	}
	if id == 0 {
		return m.systemWide(question, args)
	}
	n := m.nodes[id]
	if _, runs := m.procs[n.app.pid]; !runs || n.app.mute {
		return int(sys.ErrCannotComplete), nil
	}
	n.app.trips++
	if frozen := n.app.frozen; frozen != nil {
		n.app.stuck++
		m.mu.Unlock()
		select {
		case <-frozen:
		case <-time.After(time.Duration(timeout * float64(time.Second))):
		}
		m.mu.Lock()
		if n.app.stuck--; n.app.frozen != nil {
			return int(sys.ErrCannotComplete), nil
		}
	}
	if n.dead {
		return int(sys.ErrInvalidElement), nil
	}
	return m.reply(n, question, args)
}

func (m *fakeMac) systemWide(question string, args []any) (int, any) {
	if question == "hit" {
		if w := m.windowAt(image.Pt(int(args[0].(float64)), int(args[1].(float64)))); w != nil {
			return 0, w.app.root
		}
	} else if app := cmp.Or(m.keyThief, m.front); args[0] == "AXFocusedApplication" && app != nil && !app.deaf {
		return 0, app.root
	}
	return int(sys.ErrNoValue), nil
}

func (m *fakeMac) reply(n *node, question string, args []any) (int, any) {
	var name string
	if len(args) > 0 {
		name, _ = args[0].(string)
	}
	switch question {
	case "get":
		if value := m.get(n, name); value != nil {
			return 0, value
		}
		return int(sys.ErrNoAttribute), nil
	case "getMany":
		var values []any
		for i, name := range args[0].([]any) {
			value := m.get(n, name.(string))
			if value == nil && i%2 == 0 { // A gap holds an error or CFNull.
				value = sys.ErrNoAttribute
			}
			values = append(values, value)
		}
		return 0, values
	case "count":
		return len(n.children), nil
	case "getSlice":
		return 0, anys(n.children[:min(len(n.children), int(args[2].(float64)))])
	case "getWith":
		if r, ok := args[1].([]any); ok && name == "AXStringForRange" {
			return 0, string(utf16.Decode(n.units()[int(r[0].(float64)):][:int(r[1].(float64))]))
		}
		return 0, n.attrs[name+" "+args[1].(string)]
	case "settable":
		return bit(slices.Contains(n.settable, name)), nil
	case "window":
		return n.window.id, nil
	case "actions":
		names := []any{}
		for _, action := range n.actions {
			names = append(names, action)
		}
		return 0, names
	case "observe":
		return -25207 * bit(name == "AXLoadComplete"), nil // kAXErrorNotificationUnsupported
	case "set":
		return m.set(n, name, args[1]), nil
	default:
		return m.perform(n, name), nil
	}
}

func (m *fakeMac) set(n *node, name string, value any) int {
	switch {
	case name == "AXFrontmost":
		m.front = n.app
	case name == "AXMain":
		n.app.key = n.window
	case name == "AXMinimized":
		n.attrs[name], n.window.offline = value, value == true
	case !slices.Contains(n.settable, name):
		return int(sys.ErrNoAttribute)
	case name == "AXValue":
		m.setValue(n, value)
	case name == "AXSelectedText":
		m.insert(n, value.(string))
	case name == "AXFocused":
		n.window.focus = n
	default:
		n.attrs[name] = value
	}
	return 0
}

func (m *fakeMac) perform(n *node, action string) int {
	switch {
	case action == "AXRaise":
		m.raise(n.window)
	case !slices.Contains(n.actions, action):
		return -25206 // kAXErrorActionUnsupported
	case action == "AXScrollToVisible":
		n.bounds = n.bounds.Sub(n.bounds.Min).Add(n.parent.bounds.Min)
	default:
		n.presses++
		m.lib.notify(int32(n.app.pid), m.lib.object("AXLayoutChanged"))
	}
	return int(sys.ErrCannotComplete) * bit(n.blocks)
}
