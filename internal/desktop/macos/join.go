//go:build darwin || linux

package macos

import (
	"context"
	"errors"
	"image"
	"slices"
	"strings"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/macos/sys"
)

// A frame is a window as its app describes it.
type frame struct {
	element   sys.Element
	title     string
	bounds    image.Rectangle
	filePanel bool // it is, or hangs from, an Open or Save panel
	dialog    bool
	modal     bool
	minimized bool
	owner     uint32 // for a sheet
}

// shrunk reports whether s is only a thumbnail of the window, as Stage Manager and
// Mission Control make.
func (f frame) shrunk(s sys.Surface) bool {
	return 4*s.Bounds.Dx() < 3*f.bounds.Dx() && 4*s.Bounds.Dy() < 3*f.bounds.Dy()
}

// actual returns s, or for a thumbnail the window itself, which is then not on screen.
func (f frame) actual(s sys.Surface) sys.Surface {
	if f.shrunk(s) {
		s.Bounds, s.OnScreen = f.bounds, false
	}
	return s
}

// An appState is an app's account of its windows. It is never changed once made.
type appState struct {
	frames    map[uint32]frame // by the window server's id
	looked    map[uint32]bool  // the surfaces that were on screen when the app was asked
	focused   uint32           // the window that gets the app's keys
	frontmost bool
	hidden    bool
}

// askRoot reads an app's own attributes. macOS has one error for an app that is
// frozen and one that does not listen at all, such as a game or an app that is
// starting. The second has never answered, and fails long before the timeout.
func (m *mac) askRoot(ctx context.Context, a *app, names ...string) (sys.Dict, error) {
	start := time.Now()
	root, err := m.lib.Attributes(ctx, m.lib.Application(a.pid), names...)
	a.mu.Lock()
	defer a.mu.Unlock()
	if errors.Is(err, sys.ErrCannotComplete) && a.known.frames == nil && time.Since(start) < sys.MessagingTimeout/2 {
		err = sys.ErrNotImplemented
	}
	return root, err
}

// askApp joins an app's accessibility windows to its surfaces.
func (m *mac) askApp(ctx context.Context, a *app, surfaces []sys.Surface) (appState, error) {
	root, err := m.askRoot(ctx, a, "AXWindows", "AXFocusedWindow", "AXFrontmost", "AXHidden")
	if err != nil {
		return appState{}, err
	}
	before := a.state()
	j := joiner{
		lib: m.lib, surfaces: surfaces, before: before,
		frames: map[uint32]frame{}, looked: map[uint32]bool{},
		frontmost: root.True("AXFrontmost"), hidden: root.True("AXHidden"),
	}
	focused := sys.Get[sys.Element](root, "AXFocusedWindow")
	elements := append(root.Elements("AXWindows"), focused)
	// AXWindows leaves out other spaces, but an element from earlier still answers.
	for _, f := range before.frames {
		elements = append(elements, f.element)
	}
	for _, e := range elements {
		j.add(ctx, e)
	}
	j.addSheets(ctx)
	if j.focused = j.idOf(focused); j.focused == 0 && focused != 0 {
		// A popover takes the keys for the window that it hangs from.
		if d := j.read(ctx, focused, "AXRole", "AXWindow"); d.Text("AXRole") == "AXPopover" {
			j.focused = j.idOf(sys.Get[sys.Element](d, "AXWindow"))
		}
	}
	for range j.frames { // A sheet, or a sheet's sheet, takes its owner's keys.
		for id, f := range j.frames {
			if f.owner != 0 && f.owner == j.focused {
				j.focused = id
			}
		}
	}
	if j.err != nil {
		return appState{}, j.err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.known = j.appState
	return j.appState, nil
}

type joiner struct {
	appState
	lib      *sys.Lib
	surfaces []sys.Surface
	before   appState
	err      error // the app stopped answering
}

func (s appState) idOf(e sys.Element) uint32 {
	for id, f := range s.frames {
		if f.element == e {
			return id
		}
	}
	return 0
}

func (j *joiner) read(ctx context.Context, e sys.Element, names ...string) sys.Dict {
	if j.err != nil {
		return nil
	}
	d, err := j.lib.Attributes(ctx, e, names...)
	if unreachable(err) {
		j.err = err
	}
	return d
}

// add records e if it is a window or a sheet that has a surface.
func (j *joiner) add(ctx context.Context, e sys.Element) {
	if e == 0 || j.idOf(e) != 0 {
		return
	}
	d := j.read(ctx, e, "AXRole", "AXSubrole", "AXTitle", "AXModal", "AXMinimized", "AXPosition", "AXSize", "AXParent", "AXIdentifier")
	if !isWindow(d) {
		return
	}
	subrole := d.Text("AXSubrole")
	f := frame{
		element: e, title: d.Text("AXTitle"), minimized: d.True("AXMinimized"), modal: d.True("AXModal"),
		bounds: boundsOf(d), filePanel: d.Text("AXIdentifier") == "open-panel" || d.Text("AXIdentifier") == "save-panel",
		// A minimized window calls itself a dialog.
		dialog: !d.True("AXMinimized") && (subrole == "AXDialog" || subrole == "AXSystemDialog"),
	}
	id := j.number(ctx, e, f.title, f.bounds)
	if id == 0 {
		return
	}
	j.frames[id] = f
	if d.Text("AXRole") == "AXSheet" {
		parent := sys.Get[sys.Element](d, "AXParent")
		j.add(ctx, parent)
		f.dialog, f.modal, f.owner = true, true, j.idOf(parent)
		f.filePanel = f.filePanel || j.frames[f.owner].filePanel
		j.frames[id] = f
	}
}

func isWindow(d sys.Dict) bool {
	return d.Text("AXRole") == "AXWindow" || d.Text("AXRole") == "AXSheet"
}

func boundsOf(d sys.Dict) image.Rectangle {
	at, size := sys.Get[sys.Point](d, "AXPosition"), sys.Get[sys.Size](d, "AXSize")
	return sys.Rect{X: at.X, Y: at.Y, W: size.W, H: size.H}.Round()
}

// number finds the surface of an accessibility window. Without Apple's private
// call it goes by bounds and title, and gives up rather than guess between twins.
func (j *joiner) number(ctx context.Context, e sys.Element, title string, bounds image.Rectangle) uint32 {
	if id := j.before.idOf(e); id != 0 {
		return id
	}
	id, err := j.lib.WindowNumber(ctx, e)
	if err == nil && id != 0 {
		if _, taken := j.frames[id]; !taken {
			return id
		}
	}
	alike := slices.DeleteFunc(slices.Clone(j.surfaces), func(s sys.Surface) bool {
		_, taken := j.frames[s.ID]
		return taken || s.Bounds != bounds
	})
	if len(alike) > 1 {
		alike = slices.DeleteFunc(alike, func(s sys.Surface) bool { return s.Title != title || title == "" })
	}
	if len(alike) != 1 {
		return 0
	}
	return alike[0].ID
}

// addSheets looks among the windows' children, which costs a trip each, and so
// only while a surface that is new on screen is not accounted for.
func (j *joiner) addSheets(ctx context.Context) {
	unexplained := false
	for _, s := range j.surfaces {
		if _, ok := j.frames[s.ID]; s.OnScreen {
			j.looked[s.ID] = true
			unexplained = unexplained || !ok && s.Layer < dockLayer
		}
	}
	if !unexplained {
		return
	}
	var children []sys.Element
	for _, f := range j.frames {
		children = append(children, j.read(ctx, f.element, "AXChildren").Elements("AXChildren")...)
	}
	for _, child := range children {
		j.add(ctx, child)
	}
}

// joinBudget is how long the window list waits for an app's account. A slower
// app is listed from its last one.
const joinBudget = 150 * time.Millisecond

// An inquiry is a call of askApp in the background.
type inquiry struct {
	due  time.Time // nobody waits for it past this
	done chan struct{}
	err  error
}

func (q *inquiry) finished() bool {
	select {
	case <-q.done:
		return true
	default:
		return false
	}
}

// inquire starts an inquiry, unless an overdue one shows that the app is stuck.
func (m *mac) inquire(ctx context.Context, a *app, surfaces []sys.Surface) *inquiry {
	a.mu.Lock()
	defer a.mu.Unlock()
	last, now := a.inquiry, time.Now()
	if last != nil && !last.finished() && now.After(last.due) {
		return last
	}
	q := &inquiry{due: now.Add(joinBudget), done: make(chan struct{})}
	if last != nil && last.finished() && errors.Is(last.err, sys.ErrCannotComplete) {
		q.due = now.Add(joinBudget / 10)
	}
	a.inquiry = q
	go func() {
		defer close(q.done)
		_, q.err = m.askApp(context.WithoutCancel(ctx), a, surfaces)
	}()
	return q
}

// answered waits until the inquiry is due, and reports whether the app answered.
func (q *inquiry) answered(ctx context.Context) bool {
	ctx, cancel := context.WithDeadline(ctx, q.due)
	defer cancel()
	select {
	case <-q.done:
	case <-ctx.Done():
	}
	return q.finished() && q.err == nil
}

// A target is a window that is about to be read or driven.
type target struct {
	desktop.Window
	app     *app
	state   appState
	surface sys.Surface
	frame   frame // zero if the app does not describe the window
}

// find looks w up afresh, and needs the Accessibility grant. Its errors are refusals.
func (m *mac) find(ctx context.Context, w desktop.Window) (target, error) {
	if err := m.need(accessibility); err != nil {
		return target{}, err
	}
	s, surfaces, err := m.surface(w)
	if err != nil {
		return target{}, err
	}
	t := target{Window: w, app: m.app(s.PID), surface: s}
	t.state, err = m.askApp(ctx, t.app, byPID(surfaces)[s.PID])
	if unreachable(err) {
		return target{}, m.refusal(w, err)
	}
	if t.frame = t.state.frames[s.ID]; t.frame.element == 0 && !s.OnScreen {
		return target{}, desktop.ErrWindowClosed // Apps keep the surface of a closed window for later.
	}
	t.surface = t.frame.actual(s)
	return t, nil
}

// hasKeys reports whether the app sends its keys and menu commands to the window.
func (t target) hasKeys() bool { return t.state.focused == t.surface.ID }

// runsPanel reports whether pid is the service that fills t, a panel of its app.
func (m *mac) runsPanel(t target, pid int) bool {
	return t.frame.filePanel && strings.HasPrefix(m.app(pid).bundleID, "com.apple.appkit.xpc.openAndSavePanelService")
}
