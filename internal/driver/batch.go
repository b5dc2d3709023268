package driver

import (
	"context"
	"errors"
	"slices"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
)

// A Batch is a run of steps whose changes are reported together. Within it, a step
// reaches the dialogs of the window that it names. The zero value is an empty
// batch; it is for one goroutine.
type Batch struct {
	touched []viewed // each window as the client knew it, or as the batch found it
	windows []desktop.Window
}

// Step performs one action of the batch.
func (d *Driver) Step(ctx context.Context, client *Client, b *Batch, r Request) (*Outcome, error) {
	return d.do(ctx, client, r, b)
}

// Finish reports what the batch changed.
func (d *Driver) Finish(ctx context.Context, client *Client, b *Batch) (r Report, err error) {
	err = d.enter(ctx, client, func(ctx context.Context, c *call) error {
		r, err = c.report(ctx, b, nil)
		return err
	})
	return r, err
}

// resolve finds a step's window. Once a dialog has closed, steps go to its owner.
func (b *Batch) resolve(ctx context.Context, c *call, t Target) (desktop.Window, error) {
	w, err := c.resolve(ctx, t)
	if closed, ok := windowByID(b.windows, t.WindowID); ok && closed.Owner != 0 && errors.Is(err, desktop.WindowGone) {
		return c.resolve(ctx, Target{WindowID: closed.Owner})
	}
	return w, err
}

// touch notes a window's state before its first step.
func (b *Batch) touch(c *call, s *snapshot) {
	if _, ok := windowByID(b.windows, s.window.ID); ok {
		return
	}
	seen := c.client.View.of(s.window.ID)
	if !seen.read {
		seen = viewed{id: s.window.ID, lines: s.lines, family: c.family(s.window)}
	}
	b.touched, b.windows = append(b.touched, seen), append(b.windows, s.window)
}

// A Report is what changed since the client last saw it, window by window.
type Report []Section

// A Section is what changed in one window.
type Section struct {
	Window  desktop.Window
	Kind    outline.Kind // how the window itself changed, or 0
	Changes []outline.Change
	Lines   []outline.Line // the content of a new window
}

// report compares the batch's windows, and their families, with what they were.
// latest, if not nil, is a read that need not be made again.
func (c *call) report(ctx context.Context, b *Batch, latest *snapshot) (Report, error) {
	if err := c.list(ctx); err != nil {
		return nil, nil //nolint:nilerr // The input was sent, so the reply must not be a refusal.
	}
	var was, now []desktop.Window
	for i, w := range b.windows {
		if _, known := windowByID(was, w.ID); known || slices.ContainsFunc(b.windows[:i], func(o desktop.Window) bool { return o.PID == w.PID }) {
			continue
		}
		family := b.touched[i].family
		if _, owned := windowByID(was, w.Owner); owned { // It is not among its owner's old windows, so the batch opened it.
			family = slices.DeleteFunc(slices.Clone(family), func(o desktop.Window) bool { return o.ID == w.ID })
		}
		was, now = union(was, family), union(now, c.family(w))
	}
	var report, arrivals Report
	for _, w := range was {
		if _, open := windowByID(c.windows, w.ID); !open && !c.rules.ExcludesApp(w.App, w.AppID) {
			if c.rules.NeedsTree(w) {
				w.Title = ""
			}
			arrivals = append(arrivals, Section{Window: w, Kind: outline.Removed})
		}
	}
	for _, w := range now {
		old, known := windowByID(was, w.ID)
		switch s := c.section(ctx, b, w, known, latest); {
		case s == nil:
		case !known:
			s.Kind = outline.Added
			arrivals = append(arrivals, *s)
		case old.Title != w.Title || old.Bounds.Size() != w.Bounds.Size():
			s.Kind = outline.Altered
			report = append(report, *s)
		case len(s.Changes) > 0:
			report = append(report, *s)
		}
	}
	return append(report, arrivals...), ctx.Err()
}

// union adds those of more that windows lacks. A plug-in's dialog and its owner are
// in the families of two processes.
func union(windows, more []desktop.Window) []desktop.Window {
	for _, w := range more {
		if _, known := windowByID(windows, w.ID); !known {
			windows = append(windows, w)
		}
	}
	return windows
}

// section reads a window that is new, was acted on, or owned a dialog that was.
// It returns nil for any other, and for one that the client may not know of.
func (c *call) section(ctx context.Context, b *Batch, w desktop.Window, known bool, latest *snapshot) *Section {
	c.client.View.meet(w)
	seen := c.client.View.of(w.ID)
	if i := slices.IndexFunc(b.touched, func(v viewed) bool { return v.id == w.ID }); i >= 0 {
		seen = b.touched[i]
		seen.read = true
	} else if known && !slices.ContainsFunc(b.windows, func(o desktop.Window) bool { return o.Owner == w.ID }) {
		return nil
	}
	if c.rules.ExcludesApp(w.App, w.AppID) {
		return nil
	}
	section, s := &Section{Window: w}, latest
	if s == nil || s.window.ID != w.ID {
		var err error
		if s, err = c.glance(ctx, w, known, known && !seen.read); err != nil || s == nil {
			if c.rules.NeedsTree(w) {
				return nil
			}
			return section
		}
	}
	if known {
		section.Changes = outline.Diff(seen.lines, s.lines)
	} else {
		section.Lines = s.lines
	}
	c.client.View.show(w.ID, s.lines, c.family(w))
	return section
}

// glance reads a window for a report, unless skip is set or the app is busy. A new
// window is worth a longer wait, since the agent's next call would be to read it.
func (c *call) glance(ctx context.Context, w desktop.Window, known, skip bool) (*snapshot, error) {
	if err := c.rules.Read(w); err != nil || skip {
		return nil, err
	}
	defer c.tracker(w).hold(ctx, w)()
	wait := patience
	if known {
		wait = patienceAgain
	}
	if err := c.pingFor(ctx, w, wait); err != nil {
		return nil, err
	}
	return c.read(ctx, w)
}
