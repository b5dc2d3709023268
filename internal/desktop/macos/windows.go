//go:build darwin || linux

package macos

import (
	"cmp"
	"context"
	"slices"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/macos/sys"
)

// Window levels, from CGWindowLevel.h. Apps' windows and panels lie below the Dock.
const (
	dockLayer    = 20
	menuBarLayer = 24
	statusLayer  = 25
	menuLayer    = 101
)

// mayBeWindow leaves out what is surely no window of its own.
func mayBeWindow(s sys.Surface) bool {
	return s.Layer >= 0 && s.Layer != menuBarLayer && s.Layer != statusLayer && s.Layer != menuLayer &&
		s.Bounds.Dx() > 1 && s.Bounds.Dy() > 1 && s.Owner != "Window Server"
}

func byPID(surfaces []sys.Surface) map[int][]sys.Surface {
	groups := map[int][]sys.Surface{}
	for _, s := range surfaces {
		groups[s.PID] = append(groups[s.PID], s)
	}
	return groups
}

func pick(surfaces []sys.Surface, w desktop.Window) (sys.Surface, error) {
	for _, s := range surfaces {
		if desktop.WindowID(s.ID) == w.ID && s.PID == w.PID {
			return s, nil
		}
	}
	return sys.Surface{}, desktop.ErrWindowClosed
}

// surface returns w as the window server has it now, and the list that held it.
func (m *mac) surface(w desktop.Window) (s sys.Surface, list []sys.Surface, err error) {
	for _, onScreenOnly := range []bool{true, false} { // The first list is far shorter.
		if list, err = m.lib.Surfaces(onScreenOnly); err != nil {
			break
		}
		if s, err = pick(list, w); err == nil {
			break
		}
	}
	return s, list, err
}

// stack lists what is on screen from front to back, and then the rest.
func (m *mac) stack() ([]sys.Surface, error) {
	shown, err := m.lib.Surfaces(true)
	if err != nil {
		return nil, err
	}
	all, err := m.lib.Surfaces(false)
	stack := slices.Clone(shown)
	for _, s := range all {
		if !slices.ContainsFunc(shown, func(other sys.Surface) bool { return other.ID == s.ID }) {
			stack = append(stack, s)
		}
	}
	return stack, err
}

// Windows implements [desktop.WindowLister]. The window server cannot tell a
// minimized window from a closed one, and gives titles only with the Screen
// Recording grant, so the apps are asked as well: all at once, within joinBudget.
func (m *mac) Windows(ctx context.Context) ([]desktop.Window, error) {
	_ = m.listen() // Every call lists the windows, so none comes before the off chord. Checks tells of a failure.
	stack, err := m.stack()
	if err != nil {
		return nil, err
	}
	groups := byPID(stack)
	m.forgetApps(groups)
	stack = slices.DeleteFunc(stack, func(s sys.Surface) bool { return !mayBeWindow(s) })
	accounts := m.accounts(ctx, stack, groups)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var windows []desktop.Window
	for _, s := range stack {
		if a := accounts[s.PID]; a.lists(s) {
			windows = append(windows, a.window(s))
		}
	}
	markActive(windows, accounts)
	return windows, nil
}

// An account is what the window list knows of one app.
type account struct {
	appState
	bundleID string
	fresh    bool
}

func (m *mac) accounts(ctx context.Context, stack []sys.Surface, groups map[int][]sys.Surface) map[int]account {
	trusted := m.need(accessibility) == nil
	apps, inquiries := map[int]*app{}, map[int]*inquiry{}
	for _, s := range stack {
		if apps[s.PID] == nil {
			apps[s.PID] = m.app(s.PID)
		}
		if trusted && inquiries[s.PID] == nil && (s.OnScreen || s.Layer == 0) {
			inquiries[s.PID] = m.inquire(ctx, apps[s.PID], groups[s.PID])
		}
	}
	accounts := make(map[int]account, len(apps))
	for pid, a := range apps {
		fresh := inquiries[pid] != nil && inquiries[pid].answered(ctx)
		accounts[pid] = account{appState: a.state(), bundleID: a.bundleID, fresh: fresh}
	}
	return accounts
}

// lists reports whether s is a window of its own. A surface that an app with
// accessible windows did not own up to is a popover, a list or a tooltip.
func (s appState) lists(surface sys.Surface) bool {
	if _, ok := s.frames[surface.ID]; ok {
		return true
	}
	if !surface.OnScreen || surface.Clear || surface.Layer >= dockLayer || !mayBeWindow(surface) {
		return false
	}
	return len(s.frames) == 0 || !s.looked[surface.ID]
}

func (a account) window(s sys.Surface) desktop.Window {
	f := a.frames[s.ID]
	if a.fresh { // An older account may only be from before a resize.
		f.minimized, s = f.minimized || f.shrunk(s), f.actual(s)
	}
	w := desktop.Window{
		ID: desktop.WindowID(s.ID), PID: s.PID, App: s.Owner, AppID: a.bundleID,
		// Only the accessibility title says that a browser's window is private.
		Title:  cmp.Or(f.title, s.Title),
		Owner:  desktop.WindowID(f.owner),
		Modal:  f.modal,
		Bounds: s.Bounds, Placed: true,
		Minimized: !s.OnScreen && (f.minimized || a.hidden),
		Active:    a.fresh && a.frontmost && a.focused == s.ID && s.OnScreen,
	}
	w.OtherSpace = !s.OnScreen && !w.Minimized
	switch {
	case s.Layer >= dockLayer:
		w.Kind = desktop.ShellWindow
	case f.dialog || f.modal:
		w.Kind = desktop.DialogWindow
	}
	return w
}

// markActive leaves one window active at most. If no app says that it is in
// front, the top window is taken to be, unless its own app says otherwise.
func markActive(windows []desktop.Window, accounts map[int]account) {
	active := slices.IndexFunc(windows, func(w desktop.Window) bool { return w.Active })
	if active < 0 {
		active = slices.IndexFunc(windows, func(w desktop.Window) bool { return w.OnScreen() && w.Kind != desktop.ShellWindow })
		for pid, a := range accounts {
			if active >= 0 && a.fresh && a.frontmost != (pid == windows[active].PID) {
				active = -1
			}
		}
	}
	for i := range windows {
		windows[i].Active = i == active
	}
}

// popups returns the menus and popovers of w among the surfaces on screen, from
// front to back: those of its app that no other window of the app lies nearer to.
func (m *mac) popups(shown []sys.Surface, w sys.Surface) []sys.Surface {
	state := m.app(w.PID).state()
	var popups []sys.Surface
	for _, s := range shown {
		switch {
		case s.ID == w.ID:
			return popups
		case s.PID != w.PID || s.Clear:
		case state.lists(s):
			if s.Layer == 0 { // A floating panel has no part in it.
				popups = nil
			}
		case s.Layer == menuLayer || s.Layer < dockLayer:
			popups = append(popups, s)
		}
	}
	return nil
}

// activationLimit covers the animation of a change of space.
const activationLimit = 3 * time.Second

// Activate implements [desktop.Activator].
func (m *mac) Activate(ctx context.Context, w desktop.Window) error {
	t, err := m.find(ctx, w)
	if err != nil {
		return err
	}
	root, window := m.lib.Application(w.PID), t.frame.element
	if t.frame.owner != 0 {
		window = t.state.frames[t.frame.owner].element
	}
	// Apps reject steps that they do not need, so only the outcome is judged.
	if t.state.hidden {
		_ = sys.Set(ctx, m.lib, root, "AXHidden", false)
	}
	if t.frame.minimized {
		_ = sys.Set(ctx, m.lib, window, "AXMinimized", false)
	}
	_ = sys.Set(ctx, m.lib, window, "AXMain", true)
	_ = m.lib.Perform(ctx, window, "AXRaise")
	_ = sys.Set(ctx, m.lib, root, "AXFrontmost", true)
	if poll(ctx, activationLimit, func() bool { return m.active(ctx, t) }) {
		return nil
	}
	return cmp.Or(ctx.Err(), desktop.NotActionable.Errorf(
		"macOS did not bring window %d to the front. A dialog of its app may be in the way: use list_windows", w.ID))
}

// active reports whether the person's keys go to t at this moment.
func (m *mac) active(ctx context.Context, t target) bool {
	shown, err := m.lib.Surfaces(true)
	s, gone := pick(shown, t.Window)
	if err != nil || gone != nil {
		return false
	}
	// Spotlight and the like take the keys and leave the front app in front.
	// Chromium gives no answer here, so none is not held against the window.
	answer, _ := m.lib.Attribute(ctx, m.lib.SystemWide(), "AXFocusedApplication")
	focus, known := answer.(sys.Element)
	if known && m.lib.PID(focus) != t.PID && !m.runsPanel(t, m.lib.PID(focus)) {
		return false
	}
	if t.frame.element == 0 { // The app says nothing of its windows, so their order must do.
		top := slices.IndexFunc(shown, func(s sys.Surface) bool { return s.Layer == 0 && !s.Clear && mayBeWindow(s) })
		return top >= 0 && shown[top].ID == t.surface.ID
	}
	state, err := m.askApp(ctx, t.app, byPID(shown)[t.PID])
	return err == nil && state.frontmost && state.focused == s.ID && !state.frames[s.ID].shrunk(s)
}

// poll is for the few changes of which macOS tells only AppKit's main loop.
func poll(ctx context.Context, limit time.Duration, done func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for pause := 5 * time.Millisecond; !done(); pause = min(2*pause, 100*time.Millisecond) {
		if desktop.Pause(ctx, pause) != nil {
			return false
		}
	}
	return true
}
