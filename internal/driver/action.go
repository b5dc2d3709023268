package driver

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
	"deskhand/internal/policy"
)

// An Action is one of [Click], [Drag], [Scroll], [Type], [Key], [SetValue], [Menu] and [Channel].
type Action interface {
	run(ctx context.Context, a *act) error
}

// A Request is an action and where it goes.
type Request struct {
	Target
	On     Locator
	Mode   desktop.Mode
	Action Action
	// Anchor asks for [Outcome.Anchor], which costs time.
	Anchor bool
}

// An Effect is what was seen of an action.
type Effect string

// The effects.
const (
	Confirmed Effect = "confirmed" // reading back gave what was asked
	Changed   Effect = "changed"   // the app reacted
	NoneSeen  Effect = "none_seen"
	// Mismatched is found only in recordings. An agent gets a refusal instead.
	Mismatched Effect = "mismatch"
)

// An Outcome says what an action did.
type Outcome struct {
	Window  desktop.Window
	Element *outline.Line // what was acted on, if known
	At      *image.Point  // where in the window, if known
	Mode    desktop.Mode
	Effect  Effect
	Notes   []string
	Report  Report // empty within a [Batch]
	Anchor  *Anchor
	// OnScreen is At as a position on the screen, if the person can see it there.
	OnScreen *image.Point
}

// An act is an action in progress.
type act struct {
	*call
	Outcome
	on      Locator
	origin  image.Point // what anchored pixels count from
	events  *signal
	batched bool

	before   *snapshot        // the window just before the input
	siblings []desktop.Window // its family then
	latest   *snapshot        // the window as last read
	pixels   *pixelWatch
	caret    *desktop.Element // the field whose caret the key may move, as it was
	hand     hand
	keyed    bool // keys were sent, so a move of the focus is an effect
	submits  bool // the last key was the one that answers a dialog
	glides   bool // the effect is drawn over several frames
	wheels   bool // that effect is a scroll
}

// Do performs one action and reports what changed. With a refusal, the outcome
// holds what was known by then, and may be nil.
func (d *Driver) Do(ctx context.Context, client *Client, r Request) (*Outcome, error) {
	return d.do(ctx, client, r, nil)
}

func (d *Driver) do(ctx context.Context, client *Client, r Request, batch *Batch) (out *Outcome, err error) {
	err = d.enter(ctx, client, func(ctx context.Context, c *call) error {
		a := &act{call: c, on: r.On, batched: batch != nil, Mode: r.Mode}
		if batch == nil {
			batch = new(Batch)
		}
		switch r.Action.(type) {
		case SetValue, Type:
			a.on.field = true
		}
		if r.WindowID == 0 {
			r.WindowID, _ = c.windowWith(r.On.Index)
		}
		if r.Target == (Target{}) && r.On.Index != 0 {
			return stale(r.On.Index)
		}
		err := a.inTurn(ctx, r.Target, batch, func() error { return a.perform(ctx, r, batch) })
		if err == nil && !a.batched {
			a.Report, err = c.report(ctx, batch, a.latest)
			a.reconcile()
		}
		if _, open := windowByID(c.windows, a.Window.ID); err == nil && open {
			c.readAtRest(a.Window)
		}
		out = &a.Outcome
		return err
	})
	return out, err
}

// reconcile keeps "none seen" from standing above changes without a word.
func (a *act) reconcile() {
	if a.Effect != NoneSeen || len(a.Report) == 0 {
		return
	}
	for _, s := range a.Report {
		if _, old := windowByID(a.siblings, s.Window.ID); s.Kind == outline.Added && !old || s.Kind == outline.Removed && old {
			a.Effect = Changed // It came or went just after the wait.
			return
		}
	}
	a.note("what follows is older, or no effect of it")
}

// inTurn finds the window and runs work when no other action is running. It asks
// the app first, so that a frozen one holds up no other.
func (a *act) inTurn(ctx context.Context, t Target, batch *Batch, work func() error) error {
	a.acts = true
	prepare := func() (err error) {
		if a.Window, err = batch.resolve(ctx, a.call, t); err != nil {
			return err
		}
		if err := a.rules.Drive(a.Window, a.hostPID()); err != nil {
			return err
		}
		if len(batch.windows) > 0 { // The step before may have given the app work, as saving or recalculating does.
			if err := a.pingFor(ctx, a.Window, appearInBatch); err != nil {
				return a.orGone(ctx, a.Window, err)
			}
		}
		return a.orGone(ctx, a.Window, a.ping(ctx, a.Window))
	}
	if err := prepare(); err != nil {
		return err
	}
	waited := false
	select {
	case a.driver.turn <- struct{}{}:
	default:
		waited = true
		select {
		case a.driver.turn <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	defer func() { <-a.driver.turn }()
	a.driver.turns.Add(1)
	if waited {
		if err := errors.Join(a.unlocked(ctx), prepare()); err != nil {
			return err
		}
	}
	return work()
}

// perform aims the action, sends it and waits for its effect.
func (a *act) perform(ctx context.Context, r Request, batch *Batch) (err error) {
	if a.batched {
		if err := a.followDialogs(ctx); err != nil {
			return err
		}
	}
	var release func()
	a.events, release = a.follow(ctx, a.Window)
	defer release()
	if err := a.aim(ctx); err != nil {
		return err
	}
	batch.touch(a.call, a.before)
	if r.Anchor {
		if a.Anchor, err = a.anchor(ctx, r.Action); err != nil {
			return err
		}
	}

	person := a.active()
	stamps := a.stamps(ctx)
	defer a.putBack(ctx, person)
	if err := r.Action.run(ctx, a); err != nil {
		return a.orGone(ctx, a.Window, err)
	}
	a.OnScreen = a.onScreen()
	if err := a.settle(ctx); err != nil {
		return err
	}
	a.creditCopies(ctx, stamps)
	return nil
}

// follow returns the events of w and of the window list, until release is called.
func (c *call) follow(ctx context.Context, w desktop.Window) (events *signal, release func()) {
	t := c.tracker(w)
	return &t.events, all(watchAll(ctx, c.Watchers, desktop.Window{}, t.events.notify), t.hold(ctx, w))
}

// onScreen returns where the action's point is on the screen, unless that is unknown or covered.
func (a *act) onScreen() *image.Point {
	if a.At == nil || !a.Window.Placed || !a.Window.OnScreen() {
		return nil
	}
	at := a.At.Add(a.Window.Bounds.Min)
	for _, w := range a.windows {
		if w.ID == a.Window.ID {
			break
		}
		if w.OnScreen() && at.In(w.Bounds) {
			return nil
		}
	}
	return &at
}

// aim reads the window, finds the element or point, and asks the gate about both.
func (a *act) aim(ctx context.Context) (err error) {
	if dialog, blocked := a.modalOver(a.Window); blocked {
		return desktop.NotActionable.Errorf("a modal dialog keeps input from this window. Deal with it first:\n%s", a.describe(dialog))
	}
	if a.before, err = a.recallWarily(ctx, a.Window); err != nil {
		return err
	}
	a.latest = a.before
	if err := a.locate(ctx); errors.Is(err, desktop.StaleElement) {
		return cmp.Or(policy.Prompt(a.Window, a.before.tree), err) // Under a prompt, reading again is not the next step.
	} else if err != nil {
		return err
	}
	a.before, a.siblings = a.latest, a.family(a.Window)
	if a.Element == nil || !a.Element.InDocument {
		if err := policy.Prompt(a.Window, a.before.tree); err != nil {
			return err
		}
	}
	if a.Element == nil {
		return nil
	}
	return a.admit(ctx, *a.Element)
}

// describe returns a window's line, if the client may know of the window.
func (c *call) describe(w desktop.Window) string {
	if c.rules.ExcludesApp(w.App, w.AppID) || c.rules.NeedsTree(w) {
		w.Title = ""
	}
	return outline.Window(w)
}

// admit refuses an element that may not, or cannot, be operated.
func (a *act) admit(ctx context.Context, l outline.Line) error {
	if err := policy.Field(l.Element); err != nil {
		return err
	}
	if policy.Pastes(l.Element) {
		if err := a.admitPaste(ctx, desktop.ClipboardSelection); err != nil {
			return err
		}
	}
	if l.State.Has(desktop.Disabled) {
		return desktop.NotActionable.Errorf("%s is disabled. Do what enables it first", name(l))
	}
	return nil
}

func name(l outline.Line) string { return outline.Printer{}.Name(l) }

// actOn performs an element action.
func (a *act) actOn(ctx context.Context, e *desktop.Element, action desktop.Action, text string) error {
	if a.Actor == nil {
		return a.lacks("element actions")
	}
	if err := a.shield(ctx); err != nil {
		return err
	}
	return within(ctx, a.Window, patienceTree, func(ctx context.Context) error { return a.Actor.Act(ctx, a.Window, e.Ref, action, text) })
}

func (a *act) offers(e *desktop.Element, action desktop.Action) bool {
	return a.Actor != nil && e.Actions.Has(action)
}

func (a *act) note(text string) {
	if !slices.Contains(a.Notes, text) {
		a.Notes = append(a.Notes, text)
	}
}
