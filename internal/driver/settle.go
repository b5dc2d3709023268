package driver

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
)

const (
	// grace is how long an effect gets to show once the app has answered a round trip.
	grace = 40 * time.Millisecond
	// graceWeb replaces it once a web page has been seen to repaint: browsers tell
	// of changes in batches, up to 150 ms apart.
	graceWeb = 200 * time.Millisecond
	// gracePromised replaces it after a click that is sure to open or close a dialog,
	// which apps do only once they have built it or looked at the disk.
	gracePromised = time.Second
	// frameGap is longer than the time between two frames of a smooth scroll.
	frameGap = grace / 2
	// glideLimit is how long a smooth scroll may go on.
	glideLimit = 500 * time.Millisecond
	// readBack is how long a value may stay wrong and unchanged before it is a mismatch.
	readBack = 1500 * time.Millisecond
)

// settle waits for the action's effect, and leaves the window's state in a.latest.
// The input has been sent by now, so only the end of ctx makes it fail.
func (a *act) settle(ctx context.Context) error {
	if a.Effect == "" {
		a.Effect = NoneSeen
	}
	err := a.orGone(ctx, a.Window, a.ping(ctx, a.Window))
	if err == nil {
		err = a.awaitEffect(ctx)
	}
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, desktop.WindowGone):
		a.changed()
	case errors.Is(err, desktop.Protected):
		a.changed()
		a.note("the window now shows something protected")
	case errors.Is(err, desktop.NotResponding):
		a.note("the input was sent and the app is still busy: do not repeat it, read the window")
	default:
		a.note("the input was sent, but the window could not be read: " + err.Error())
	}
	a.latest = nil
	return nil
}

func (a *act) changed() {
	if a.Effect != Confirmed {
		a.Effect = Changed
	}
}

// A vigil is how long an action waits for its effect.
type vigil struct {
	start, deadline time.Time
	web, promised   bool
	afterChange     time.Duration // how much longer a promised window gets once something else has changed
	reprieves       int           // how often a busy app may still put the deadline off
}

func (a *act) startVigil(ctx context.Context) *vigil {
	v := &vigil{start: time.Now(), web: a.before.web(), promised: a.opensDialog() || a.answersDialog() || a.submits, afterChange: grace, reprieves: 3}
	if a.submits {
		v.afterChange = graceWeb // The change may be only the text that came before the key.
	}
	if a.glides {
		v.start = a.awaitStill(ctx)
	}
	switch {
	case v.promised:
		v.deadline = v.start.Add(gracePromised)
	case a.clicked(desktop.MenuItem):
		v.deadline = v.start.Add(graceWeb) // Apps queue a menu's commands, so the round trip overtakes them.
	case a.clicked(desktop.Button, desktop.Link, desktop.Tab) && a.Element.InDocument:
		v.deadline = v.start.Add(graceWeb) // The round trip does not wait for a page's scripts.
	default:
		v.deadline = v.start.Add(grace)
	}
	return v
}

// timeIsUp puts the deadline off for a page that has been redrawn or an app that is
// busy, and reports whether it has come all the same.
func (a *act) timeIsUp(ctx context.Context, v *vigil, now moment) bool {
	if limit := v.start.Add(graceWeb); v.web && !v.promised && now[desktop.Repainted] != a.before.at[desktop.Repainted] && limit.After(v.deadline) {
		v.deadline = limit
	}
	if time.Now().Before(v.deadline) {
		return false
	}
	if v.reprieves == 0 || !a.wasBusy(ctx) {
		return true
	}
	v.deadline, v.reprieves = *after(grace), v.reprieves-1
	return false
}

func (a *act) awaitEffect(ctx context.Context) error {
	v, first := a.startVigil(ctx), true
	recheck := time.AfterFunc(patienceTree, func() { a.events.notify(desktop.TreeChanged) })
	defer recheck.Stop()
	_, err := a.events.until(ctx, &v.deadline, func(bool) (bool, error) {
		now := a.events.now()
		last := a.timeIsUp(ctx, v, now)
		done, err := a.windowsChanged(ctx)
		if err != nil {
			return false, err
		}
		// Not every toolkit tells of every change, so the first and last looks are unconditional.
		told := now[desktop.TreeChanged] != a.latest.at[desktop.TreeChanged]
		looks := told || last || done || first && (!v.web || a.glides || a.Effect == Confirmed)
		if looks {
			s, err := a.read(ctx, a.Window)
			if err != nil {
				return false, err
			}
			a.latest = s
		}
		if first = false; v.web && a.glides {
			recheck.Reset(grace / 2) // No event tells when a page's tree has caught up.
		}
		changed := a.treeChanged() || a.pixelsChanged(ctx) || looks && a.caretMoved(ctx)
		if soon := *after(v.afterChange); changed && v.promised && soon.Before(v.deadline) {
			v.deadline = soon // The window itself often follows at once.
		}
		return changed && !v.promised || last || done, nil
	})
	unread := a.Element == nil || a.keyed && (a.before.hasCanvas() || a.events.sweptSince(a.before.began))
	if err == nil && a.Effect == NoneSeen && unread && a.events.now()[desktop.Repainted] != a.before.at[desktop.Repainted] {
		a.note("the window was redrawn, so a picture may show more")
	}
	return err
}

// wasBusy reports whether the app keeps a round trip waiting, as one does that is
// building a dialog. What it was working on has yet to show.
func (a *act) wasBusy(ctx context.Context) bool {
	start := time.Now()
	return a.pingFor(ctx, a.Window, patience) == nil && time.Since(start) > grace/2
}

// opensDialog reports whether the label of what was clicked promises a dialog.
func (a *act) opensDialog() bool {
	return a.clicked(desktop.Button, desktop.MenuItem) && (strings.HasSuffix(a.Element.Label, "...") || strings.HasSuffix(a.Element.Label, "…"))
}

// answersDialog reports whether a dialog's button was clicked.
func (a *act) answersDialog() bool {
	return a.clicked(desktop.Button) && a.Window.Kind == desktop.DialogWindow
}

func (a *act) clicked(roles ...desktop.Role) bool {
	return a.Element != nil && !a.keyed && a.Effect != Confirmed && slices.Contains(roles, a.Element.Role)
}

// awaitStill waits until the window stops being redrawn, and its tree has caught up.
// It returns since when the window has been still.
func (a *act) awaitStill(ctx context.Context) (from time.Time) {
	for limit := time.Now().Add(glideLimit); ctx.Err() == nil; {
		since := a.events.now()
		from = time.Now()
		if from.After(limit) {
			return from.Add(-grace)
		}
		if a.events.wait(ctx, since, from.Add(frameGap)); a.events.now() != since {
			continue
		}
		if a.lags(a.before) {
			_ = a.askFlush(ctx, a.Window, patienceAgain) // A busy app is met again by the read.
			since = a.events.now()
		}
		// An app that draws its own scrolling answers only once a late frame is out.
		if !a.wheels || a.before.web() || !a.seesChanges() || a.pingFor(ctx, a.Window, patienceAgain) != nil {
			a.events.wait(ctx, since, time.Now().Add(frameGap))
		}
		if a.events.now() == since {
			break
		}
	}
	return from
}

// windowsChanged notes a retitled window, and reports whether one came or went.
func (a *act) windowsChanged(ctx context.Context) (bool, error) {
	if err := a.list(ctx); err != nil {
		return false, err
	}
	w, open := windowByID(a.windows, a.Window.ID)
	if !open {
		return false, gone(a.Window.ID)
	}
	if err := a.rules.Read(w); err != nil {
		return false, err
	}
	if w.Title != a.Window.Title {
		a.changed()
	}
	a.Window = w
	family := a.family(w)
	same := len(family) == len(a.siblings) && !slices.ContainsFunc(family, func(o desktop.Window) bool {
		_, known := windowByID(a.siblings, o.ID)
		return !known
	})
	if !same {
		a.changed()
	}
	return !same, nil
}

// treeChanged notes an effect in the tree, and reports whether it is one worth
// replying with at once. A menu that has closed is not: what was chosen comes next.
func (a *act) treeChanged() bool {
	done := a.Effect == Confirmed
	for _, c := range outline.Diff(a.before.lines, a.latest.lines) {
		switch {
		case c.Role == desktop.ProgressBar: // It moves by itself.
		case c.OnlyFocus() && !a.keyed && !c.State.Has(desktop.Editable): // Any click does that.
		case c.Kind == outline.Removed, c.Kind == outline.Altered && c.Role == desktop.MenuItem && !a.keyed:
			a.changed()
		case c.Kind == outline.Altered && c.State.Has(desktop.Expanded) && c.Role == desktop.Button: // What it holds is laid out later.
			a.changed()
		default:
			a.changed()
			done = true
		}
	}
	return done
}

// confirm waits for an element to read back as wanted, for as long as it keeps
// changing. It returns the element as last read, and whether it did.
func (a *act) confirm(ctx context.Context, ref desktop.Ref, want func(*desktop.Element) bool) (e *desktop.Element, ok bool, err error) {
	deadline := after(readBack)
	ok, err = a.events.until(ctx, deadline, func(bool) (bool, error) {
		now, err := a.inspect(ctx, a.Window, ref)
		if err != nil {
			return false, err
		}
		if e != nil && len(now.Value) > len(e.Value) {
			*deadline = time.Now().Add(readBack)
		}
		e = now
		return want(e), nil
	})
	return e, ok, err
}

// expect confirms the action by reading an element back. An element that the
// action did away with, or hid, cannot be read, and is no mismatch.
func (a *act) expect(ctx context.Context, l outline.Line, wanted string, want func(*desktop.Element) bool) error {
	e, ok, err := a.confirm(ctx, l.Ref, want)
	switch {
	case errors.Is(err, desktop.StaleElement) || errors.Is(err, desktop.WindowGone) || err == nil && e.State.Has(desktop.Password):
		a.Effect = Changed
	case errors.Is(err, desktop.NotResponding):
		a.Effect = NoneSeen
	case err != nil:
		return err
	case !ok:
		return desktop.Mismatch.Errorf("the input was sent, but reading back does not give %s. Correct it from what it is now:\n%s",
			wanted, outline.Printer{}.Outline([]outline.Line{{Element: e, Label: l.Label, Index: l.Index}}, 2000))
	default:
		a.Effect = Confirmed
	}
	return nil
}
