package driver

import (
	"context"
	"errors"
	"slices"
	"time"

	"deskhand/internal/desktop"
)

// A Target names a window by its id, by its process, or by both.
type Target struct {
	WindowID desktop.WindowID
	PID      int
}

// Windows lists the windows that the client may know of, from front to back.
func (d *Driver) Windows(ctx context.Context, client *Client) (windows []desktop.Window, err error) {
	err = d.enter(ctx, client, func(ctx context.Context, c *call) error {
		if err := c.list(ctx); err != nil {
			return err
		}
		windows = c.told(ctx, c.windows)
		return nil
	})
	return windows, err
}

// AwaitWindow gives pick the windows each time they change, until it takes one or
// refuses with anything but [desktop.NotFound]. When time is up it returns pick's refusal.
func (d *Driver) AwaitWindow(ctx context.Context, client *Client, limit time.Duration, pick func([]desktop.Window) (desktop.Window, error)) (w desktop.Window, err error) {
	err = d.enter(ctx, client, func(ctx context.Context, c *call) error {
		var events signal
		defer watchAll(ctx, c.Watchers, desktop.Window{}, events.notify)()
		_, err := events.until(ctx, after(limit), func(last bool) (_ bool, err error) {
			if err = c.list(ctx); err == nil {
				w, err = pick(c.told(ctx, c.windows))
			}
			if !last && errors.Is(err, desktop.NotFound) {
				return false, nil
			}
			return true, err
		})
		return err
	})
	return w, err
}

// list brings c.windows up to date.
func (c *call) list(ctx context.Context) error {
	windows, err := c.Windows.Windows(ctx)
	if err != nil {
		return err
	}
	c.windows = windows
	c.forget(func(id desktop.WindowID, pid int) bool {
		w, open := windowByID(windows, id)
		return !open || w.PID != pid
	})
	return nil
}

// told is listable for windows whose ids the client is about to get.
func (c *call) told(ctx context.Context, windows []desktop.Window) []desktop.Window {
	windows = c.listable(ctx, windows)
	c.client.View.meet(windows...)
	return windows
}

// listable returns those of windows that are not excluded.
func (c *call) listable(ctx context.Context, windows []desktop.Window) []desktop.Window {
	return slices.DeleteFunc(slices.Clone(windows), func(w desktop.Window) bool {
		if c.rules.ExcludesApp(w.App, w.AppID) {
			return true
		}
		if !c.rules.NeedsTree(w) {
			return false
		}
		defer c.tracker(w).hold(ctx, w)()
		_, err := c.look(ctx, w)
		return err != nil
	})
}

func windowByID(windows []desktop.Window, id desktop.WindowID) (desktop.Window, bool) {
	i := slices.IndexFunc(windows, func(w desktop.Window) bool { return w.ID == id })
	if i < 0 {
		return desktop.Window{}, false
	}
	return windows[i], true
}

func gone(id desktop.WindowID) error {
	return desktop.WindowGone.Errorf("there is no window %d. Call list_windows", id)
}

// resolve returns the window that t names, if the client may read it.
func (c *call) resolve(ctx context.Context, t Target) (desktop.Window, error) {
	if t == (Target{}) {
		return desktop.Window{}, desktop.InvalidArguments.Errorf("no window is named. Give an app or title as window, or a window_id from list_windows")
	}
	if err := c.list(ctx); err != nil {
		return desktop.Window{}, err
	}
	w, ok := windowByID(c.windows, t.WindowID)
	if t.WindowID == 0 {
		var err error
		if w, err = c.windowOf(ctx, t.PID); err != nil {
			return w, err
		}
	} else if !ok {
		return w, gone(t.WindowID)
	}
	if err := c.rules.Read(w); err != nil {
		return desktop.Window{}, err
	}
	if t.PID != 0 && t.PID != w.PID {
		return w, desktop.InvalidArguments.Errorf("window %d belongs to pid %d, not %d. Give window_id alone, or call list_windows", w.ID, w.PID, t.PID)
	}
	if c.acts && t.PID == 0 && c.client.View.mistakes(w) {
		return desktop.Window{}, desktop.WindowGone.Errorf("window %d has closed, and a window of another process now has its id. Call list_windows", w.ID)
	}
	c.client.View.meet(w)
	return w, nil
}

// windowOf returns the only window of a process, or the one that the client saw last.
func (c *call) windowOf(ctx context.Context, pid int) (desktop.Window, error) {
	own := c.windowsThat(func(w desktop.Window) bool { return w.PID == pid })
	if len(own) == 0 {
		return desktop.Window{}, desktop.NotFound.Errorf("pid %d has no window. Call list_windows", pid)
	}
	if w, ok := c.client.View.latest(own); ok {
		return w, nil
	}
	choices := c.listable(ctx, own)
	switch len(choices) {
	case 0:
		return own[0], nil // The gate refuses it.
	case 1:
		return choices[0], nil
	}
	return desktop.Window{}, desktop.AmbiguousWindow.Errorf("pid %d has %d windows. Give the window_id of one:\n%s", pid, len(choices), c.choices(choices))
}

// modalOver returns the innermost modal dialog that keeps input from w.
func (c *call) modalOver(w desktop.Window) (dialog desktop.Window, blocked bool) {
	dialog = w
	for range c.windows { // The bound guards against owners that form a cycle.
		i := slices.IndexFunc(c.windows, func(o desktop.Window) bool { return o.Modal && o.Owner == dialog.ID && !o.Minimized })
		if i < 0 {
			break
		}
		dialog = c.windows[i]
	}
	return dialog, dialog.ID != w.ID
}

// dialogsOf returns w's dialogs and theirs, from front to back.
func (c *call) dialogsOf(w desktop.Window) []desktop.Window {
	return c.windowsThat(func(o desktop.Window) bool {
		for range c.windows {
			if o.Owner == w.ID {
				return true
			}
			if o, _ = windowByID(c.windows, o.Owner); o.ID == 0 {
				break
			}
		}
		return false
	})
}

// family returns the windows that an action on w may open, close or retitle.
func (c *call) family(w desktop.Window) []desktop.Window {
	return c.windowsThat(func(o desktop.Window) bool {
		return o.ID == w.ID || o.Owner == w.ID || o.ID == w.Owner || w.PID != 0 && o.PID == w.PID
	})
}

func (c *call) windowsThat(match func(desktop.Window) bool) []desktop.Window {
	return slices.DeleteFunc(slices.Clone(c.windows), func(w desktop.Window) bool { return !match(w) })
}

// active returns the window that has the person's focus, or the zero Window.
func (c *call) active() desktop.Window {
	i := slices.IndexFunc(c.windows, func(w desktop.Window) bool { return w.Active })
	if i < 0 {
		return desktop.Window{}
	}
	return c.windows[i]
}

// ancestry returns a process and its ancestors, nearest first.
func (c *call) ancestry(pid int) []int {
	var pids []int
	for pid > 1 && c.Processes != nil && !slices.Contains(pids, pid) {
		pids = append(pids, pid)
		p, err := c.Processes.Process(pid)
		if err != nil {
			break
		}
		pid = p.Parent
	}
	return pids
}

// hostPID returns the process that shows the agent's own window, or 0.
func (c *call) hostPID() int {
	for _, pid := range c.ancestry(c.client.PID) {
		if slices.ContainsFunc(c.windows, func(w desktop.Window) bool { return w.PID == pid }) {
			return pid
		}
	}
	return 0
}
