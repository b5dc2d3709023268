package driver

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
)

// A Condition is something to wait for: a window with Title in its title, or in
// the target window and its dialogs an element or a text. With none of these it
// is the target window itself.
type Condition struct {
	Target
	On      Locator // by index, or by role and name
	Value   *string // what that element must hold
	Text    string
	Title   string
	Gone    bool // wait for it to go, not to appear
	Timeout time.Duration
}

// A Sighting is what ended a wait. It is empty if that was something going.
type Sighting struct {
	Window desktop.Window
	Lines  []outline.Line
	Report Report // empty within a [Batch]
}

// Wait returns once cond holds, and is [desktop.NotFound] if it does not in time; the
// report then tells what happened instead. batch may be nil.
func (d *Driver) Wait(ctx context.Context, client *Client, batch *Batch, cond Condition) (seen Sighting, err error) {
	err = d.enter(ctx, client, func(ctx context.Context, c *call) error {
		w := waiter{call: c, Condition: cond, batch: batch, held: map[desktop.WindowID]func(){}}
		if batch == nil {
			w.batch = new(Batch)
		}
		err := w.wait(ctx)
		if err != nil && !errors.Is(err, desktop.NotFound) {
			return err
		}
		var unreported error
		if seen = w.seen; batch == nil {
			seen.Report, unreported = c.report(ctx, w.batch, w.latest)
		}
		return cmp.Or(err, unreported)
	})
	return seen, err
}

type waiter struct {
	*call
	Condition
	batch  *Batch
	events signal
	held   map[desktop.WindowID]func() // what stops watching each window
	seen   Sighting
	latest *snapshot // read by the last look, if that read any
	unread error     // why the last look saw nothing, if that may pass
}

// pollFloor spaces the reads of a window that never stops changing, and is how
// often one is read where the desktop reports no events.
const pollFloor = 25 * time.Millisecond

// pollPartial is how soon a silent window is read again where events miss changes.
const pollPartial = 250 * time.Millisecond

func (w *waiter) wait(ctx context.Context) error {
	w.keepWatching(ctx, desktop.Window{})
	defer func() {
		for _, stop := range w.held {
			stop()
		}
	}()
	var last time.Time
	recheck := time.AfterFunc(w.Timeout, func() { w.events.notify(desktop.TreeChanged) })
	defer recheck.Stop()
	met, err := w.events.until(ctx, after(w.Timeout), func(bool) (bool, error) {
		if err := errors.Join(desktop.Pause(ctx, pollFloor-time.Since(last)), w.unlocked(ctx)); err != nil {
			return false, err
		}
		if last = time.Now(); len(w.Watchers) == 0 {
			defer w.events.notify(desktop.TreeChanged)
		}
		present, err := w.present(ctx)
		if w.PartialEvents || w.unread != nil {
			recheck.Reset(pollPartial)
		}
		if errors.Is(err, desktop.NotResponding) { // Being busy is often what the agent is waiting out.
			w.events.notify(desktop.TreeChanged)
			return false, nil
		}
		return present != w.Gone && err == nil, err
	})
	if err != nil || met {
		return err
	} else if w.unread != nil {
		return w.unread
	}
	state := "did not appear"
	if w.Gone {
		state = "is still there"
	} else if w.Value != nil {
		state = "did not take that value"
	}
	return desktop.NotFound.Errorf("it %s within %d ms. Wait again, or call get_window_state", state, w.Timeout.Milliseconds())
}

func (w *waiter) keepWatching(ctx context.Context, window desktop.Window) {
	if w.held[window.ID] != nil {
		return
	}
	stops := watch(ctx, w.Watchers, window, w.events.notify, nil)
	if window.ID != 0 {
		stops = append(stops, w.tracker(window).hold(ctx, window))
	}
	w.held[window.ID] = all(stops...)
}

func (w *waiter) present(ctx context.Context) (bool, error) {
	w.seen, w.latest, w.unread = Sighting{}, nil, nil
	if w.Title != "" {
		return w.titled(ctx)
	}
	origin, err := w.batch.resolve(ctx, w.call, w.Target)
	windows := append([]desktop.Window{origin}, w.dialogsOf(origin)...)
	switch gone := errors.Is(err, desktop.WindowGone); {
	case gone && w.Gone:
		return false, nil
	case gone:
		var expected bool
		if windows, expected = w.successors(); !expected {
			return false, err
		} else if len(windows) == 0 {
			w.unread = err
		}
	case errors.Is(err, desktop.NotFound) && !w.Gone && len(w.batch.windows) > 0 && w.runs(w.PID):
		w.unread = err // The process is between two windows.
		return false, nil
	case err != nil:
		return false, err
	case w.Text == "" && w.On == (Locator{}):
		w.seen.Window = origin
		return true, nil
	}
	for _, window := range windows {
		if w.rules.Read(window) != nil {
			continue
		}
		w.keepWatching(ctx, window)
		lines, err := w.matches(ctx, window)
		if err != nil && !errors.Is(err, desktop.WindowGone) {
			return false, err
		}
		if len(lines) > 0 {
			w.seen = Sighting{Window: window, Lines: lines[:min(len(lines), maxCandidates)]}
			return true, nil
		}
	}
	return false, nil
}

// successors returns the windows that an app has opened in place of the target, as one
// does after its splash screen or start dialog, and whether there is or may yet be one.
func (w *waiter) successors() (windows []desktop.Window, expected bool) {
	i := slices.IndexFunc(w.batch.windows, func(o desktop.Window) bool { return o.ID == w.WindowID })
	if i < 0 || w.On.Index != 0 || w.batch.windows[i].PID == 0 {
		return nil, false
	}
	pid := w.batch.windows[i].PID
	own := w.windowsThat(func(o desktop.Window) bool { return o.PID == pid })
	if len(own) == 0 {
		return nil, w.runs(pid)
	}
	windows = slices.DeleteFunc(own, func(o desktop.Window) bool {
		_, old := windowByID(w.batch.touched[i].family, o.ID)
		return old
	})
	return windows, len(windows) > 0
}

func (w *waiter) titled(ctx context.Context) (bool, error) {
	if err := w.list(ctx); err != nil {
		return false, err
	}
	found := w.told(ctx, w.windowsThat(func(o desktop.Window) bool {
		return (w.PID == 0 || o.PID == w.PID) && strings.Contains(strings.ToLower(o.Title), strings.ToLower(w.Title))
	}))
	if len(found) > 0 {
		w.seen.Window = found[0]
	}
	return len(found) > 0, nil
}

// matches returns the lines of a window that meet the condition.
func (w *waiter) matches(ctx context.Context, window desktop.Window) ([]outline.Line, error) {
	if err := w.ping(ctx, window); err != nil {
		return nil, err
	}
	s, err := w.read(ctx, window)
	if err != nil {
		return nil, err
	}
	if s.tree == nil && window.Owner == 0 {
		if w.Gone || !slices.ContainsFunc(w.batch.touched, func(v viewed) bool { return len(v.lines) > 0 }) {
			return nil, s.noTree
		}
		w.unread = s.noTree // A tree goes before its window does, and comes after it.
		return nil, nil
	}
	w.batch.touch(w.call, s)
	w.latest = s
	lines := s.lines
	if w.On.Index != 0 {
		l, err := w.byIndex(ctx, window, w.On.Index)
		if errors.Is(err, desktop.StaleElement) && (w.Gone || window.Owner != 0) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		lines = []outline.Line{l}
	} else if w.On.ByName() {
		lines = w.On.find(lines)
	}
	return slices.DeleteFunc(slices.Clone(lines), func(l outline.Line) bool {
		return w.Text != "" && !l.Has(w.Text) || w.Value != nil && !hasValue(l.Element, *w.Value)
	}), nil
}

func hasValue(e *desktop.Element, want string) bool {
	if on, ok := truth(want); ok && e.Role.Toggle() {
		return e.State.Has(desktop.Checked) == on
	}
	return !e.State.Has(desktop.Password) && sameValue(e, want)
}
