//go:build linux

package wayland

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/wayland/wire"
	"deskhand/internal/notify"
)

var noPlaces = lack{"this Wayland compositor does not tell where its windows are", noRoute.fix}

// wlroots is a compositor such as labwc or Wayfire. It lists and activates windows and
// takes keys, but tells no places, so nothing can be pictured or pointed at.
type wlroots struct {
	*bare
	conn      *wire.Conn
	bound     registry
	tasks     *taskList
	listeners listeners

	mu       sync.Mutex
	paired   map[desktop.WindowID]int // from an app's window to the serial of its toplevel
	early    map[int]bool             // the toplevels that were listed before their apps told of them
	keyboard *virtualSeat
}

func openWlroots(conn *wire.Conn, b *bare) *wlroots {
	w := &wlroots{bare: b, conn: conn}
	w.bound.conn = conn
	w.tasks = followTasks(conn, func() { w.listeners.tell(0) })
	return w
}

// scene lists the windows that apps report, and the toplevels that none of them can be.
func (w *wlroots) scene(ctx context.Context) (*scene, error) {
	windows, err := w.apps.Windows(ctx)
	if err != nil {
		return nil, err
	}
	tasks, err := w.tasks.now(ctx)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.paired = pair(windows, tasks, w.paired)
	s, early := new(scene), map[int]bool{}
	for _, window := range windows {
		p := pane{Window: window, area: window.Bounds, reported: window.ID}
		if i := slices.IndexFunc(tasks, func(t toplevel) bool { return t.serial == w.paired[window.ID] }); i >= 0 {
			p.handle, p.Active, p.Minimized = strconv.Itoa(tasks[i].serial), tasks[i].active, tasks[i].minimized
			if w.early[tasks[i].serial] { // A window keeps its id.
				p.ID, early[tasks[i].serial] = windowID(p.handle), true
			}
			tasks = slices.Delete(tasks, i, i+1)
		}
		s.add(p)
	}
	for _, t := range tasks {
		if !slices.ContainsFunc(s.panes, func(p pane) bool { return p.handle == "" && p.Title == t.title }) {
			handle := strconv.Itoa(t.serial)
			early[t.serial] = true
			s.add(pane{handle: handle, ID: windowID(handle), AppID: t.appID, Title: t.title, Active: t.active, Minimized: t.minimized})
		}
	}
	w.early = early
	slices.SortStableFunc(s.panes, func(a, b pane) int { return state(b.Active) - state(a.Active) })
	return s, err
}

// pair adds to the known pairs those that their title, or else the focus, leaves in no doubt.
func pair(windows []desktop.Window, tasks []toplevel, known map[desktop.WindowID]int) map[desktop.WindowID]int {
	paired := map[desktop.WindowID]int{}
	windows, tasks = slices.Clone(windows), slices.Clone(tasks)
	match := func(fits func(desktop.Window, toplevel) bool) {
		for _, w := range slices.Clone(windows) {
			found := slices.DeleteFunc(slices.Clone(tasks), func(t toplevel) bool { return !fits(w, t) })
			if len(found) != 1 || slices.ContainsFunc(windows, func(o desktop.Window) bool { return o.ID != w.ID && fits(o, found[0]) }) {
				continue
			}
			paired[w.ID] = found[0].serial
			windows = slices.DeleteFunc(windows, func(o desktop.Window) bool { return o.ID == w.ID })
			tasks = slices.DeleteFunc(tasks, func(t toplevel) bool { return t == found[0] })
		}
	}
	match(func(w desktop.Window, t toplevel) bool { return known[w.ID] == t.serial })
	match(func(w desktop.Window, t toplevel) bool { return w.Title == t.title && w.Active && t.active })
	match(func(w desktop.Window, t toplevel) bool { return w.Title == t.title })
	// Chromium tells screen readers a longer title.
	match(func(w desktop.Window, t toplevel) bool { return t.title != "" && strings.HasPrefix(w.Title, t.title) })
	return paired
}

func (w *wlroots) task(ctx context.Context, p pane) (toplevel, error) {
	tasks, err := w.tasks.now(ctx)
	if err != nil {
		return toplevel{}, err
	}
	if i := slices.IndexFunc(tasks, func(t toplevel) bool { return strconv.Itoa(t.serial) == p.handle }); i >= 0 {
		return tasks[i], nil
	}
	return toplevel{}, desktop.Unsupported.Errorf("the compositor's own list has no window that is known to be this one, as when two have one title. Use an element's index")
}

// mappingLimit is how long the compositor gets to list a window that its app has.
const mappingLimit = time.Second

func (w *wlroots) activate(ctx context.Context, p pane) error {
	// An app tells of a new window before the compositor does.
	changed := notify.NewAlarm()
	defer w.listeners.add(0, func(desktop.Event) { changed.Ring() })()
	for late := time.After(mappingLimit); p.handle == "" && late != nil; {
		s, err := w.scene(ctx)
		if err == nil {
			p, err = s.pane(p.ID)
		}
		if err != nil {
			return err
		}
		if p.handle == "" {
			select {
			case <-changed:
			case <-late:
				late = nil
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	t, err := w.task(ctx, p)
	if err == nil {
		w.conn.Send(t.id, activateToplevel, w.bound.first("wl_seat"))
	}
	return err
}

func (w *wlroots) Watch(_ context.Context, of desktop.Window, notify func(desktop.Event)) (func(), error) {
	return w.listeners.add(of.ID, notify), nil
}

// reserved keeps to the chords that no such compositor binds by default, since none tells its own.
func (*wlroots) reserved(_ context.Context, c desktop.Chord) (bool, error) {
	return c.Mods.Has(desktop.Alt), nil
}

func (w *wlroots) Checks(ctx context.Context, prompt bool) []desktop.Check {
	checks := w.bare.Checks(ctx, prompt)
	checks[0].Detail = "Wayland: windows are listed and activated, but have no place"
	for i, c := range checks {
		if c.Ability == desktop.AbilityInput && w.conn.Offers(virtualKeyboards, 1) {
			checks[i] = desktop.Check{Ability: c.Ability, OK: true, Detail: "keys only, through a virtual keyboard"}
		}
	}
	return checks
}

func (w *wlroots) devices(_ context.Context, _ *scene, p pane, mode desktop.Mode) (devices, error) {
	switch {
	case !w.conn.Offers(virtualKeyboards, 1):
		return nil, w.refuse("pointer or keyboard")
	case p.PID == 0:
		return nil, desktop.Unsupported.Errorf("this app offers no accessibility, and under this compositor only an app can confirm that it has the keyboard. For the person: %s", w.fix)
	case mode == desktop.Background:
		return nil, errNoBackground
	}
	d := &wlrootsKeys{compositor: w}
	d.typist = typist{apps: w.apps, bound: &w.bound, target: p, confirm: d.focused, slowToLearn: true}
	return d, nil
}

// wlrootsKeys are a keyboard without a pointer.
type wlrootsKeys struct {
	typist
	compositor *wlroots
}

func (d *wlrootsKeys) ready(ctx context.Context) (err error) {
	w := d.compositor
	w.mu.Lock()
	news := w.keyboard == nil
	if news {
		w.keyboard, err = newVirtualKeyboard(&w.bound, w.bound.first("wl_seat"))
	}
	d.virtualSeat = w.keyboard
	if w.mu.Unlock(); err != nil || !news {
		return err
	}
	return awaitPlugging(ctx, d.apps, d.target)
}

// focused asks the app too, since a window stays the active one while a launcher has the keyboard.
func (d *wlrootsKeys) focused(ctx context.Context) (bool, error) {
	t, err := d.compositor.task(ctx, d.target)
	if err != nil || !t.active {
		return false, err
	}
	reported := desktop.Window{ID: d.target.reported, PID: d.target.PID}
	if isActive(ctx, d.apps, reported) {
		return true, nil
	}
	// The app may not have heard yet that it has the focus.
	if err := desktop.Pause(ctx, plugDelay); err != nil {
		return false, err
	}
	return isActive(ctx, d.apps, reported), ctx.Err()
}

func (*wlrootsKeys) putBack(context.Context) error { return nil }
