package driver

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
	"deskhand/internal/policy"
)

// How long an action waits for an element named by role and name: alone, and in a
// batch, where the step before may be opening its dialog.
const (
	appearAlone   = time.Second
	appearInBatch = 5 * time.Second
)

// A Locator names a place in a window in one of three ways: by index, by role and
// name, or by pixel. The zero Locator names the window's focused widget.
type Locator struct {
	Index int

	Role desktop.Role
	Name string
	Row  string // the label of the element's row, to tell equal elements apart
	// Nth picks among equal elements, from 1, if there are exactly Of of them.
	Nth, Of int

	Pixel *Pixel

	field bool // the action enters a value, so a field wins over anything else of its name
}

// ByName reports whether the element is named by role and name.
func (l Locator) ByName() bool { return l.Role != "" || l.Name != "" }

func (l Locator) String() string {
	text := string(l.Role)
	if text == "" {
		text = "element"
	}
	if l.Name != "" {
		text += " " + outline.Quote(l.Name, 100)
	}
	if l.Row != "" {
		text += " in row " + outline.Quote(l.Row, 100)
	}
	if l.Nth > 0 {
		text += fmt.Sprintf(" (number %d of %d such)", l.Nth, l.Of)
	}
	return text
}

func (l Locator) find(lines []outline.Line) []outline.Line {
	unmeant := func(m outline.Line) bool {
		inClosedMenu := m.Role == desktop.MenuItem && m.State.Has(desktop.Offscreen)
		return inClosedMenu && l.Role != desktop.MenuItem || l.Row != "" && m.RowLabel() != l.Row
	}
	var found []outline.Line
	if l.field && l.Role == "" {
		found = slices.DeleteFunc(outline.FindField(lines, l.Name), unmeant)
	}
	if len(found) == 0 {
		found = slices.DeleteFunc(outline.Find(lines, l.Role, l.Name), unmeant)
	}
	if l.Nth > 0 && (len(found) != l.Of || l.Nth > l.Of) {
		return nil
	} else if l.Nth > 0 {
		return found[l.Nth-1 : l.Nth]
	}
	return found
}

// locate sets a.Element or a.At from the request's locator.
func (a *act) locate(ctx context.Context) error {
	var (
		l   outline.Line
		err error
	)
	switch {
	case a.on.Index == 0 && !a.on.ByName():
	case a.before.tree == nil:
		return a.before.noTree
	case a.on.Index != 0:
		l, err = a.byIndex(ctx, a.Window, a.on.Index)
	default:
		l, err = a.byName(ctx)
	}
	if err != nil {
		return err
	}
	if a.on.Pixel == nil {
		if l.Element != nil {
			a.Element = &l
		}
		return nil
	}
	if l.Element != nil {
		a.origin = l.Bounds.Min
	}
	at, err := a.pointOf(ctx, *a.on.Pixel)
	if a.At = &at; err == nil && l.Element != nil && (!at.In(l.Bounds) || l.State.Has(desktop.Offscreen)) {
		err = desktop.NotActionable.Errorf("the recorded point no longer lies on %s. Bring it into view, at its recorded size", name(l))
	}
	return err
}

// byName waits briefly for the one element that has the locator's role and name.
func (a *act) byName(ctx context.Context) (outline.Line, error) {
	var found []outline.Line
	_, err := a.events.until(ctx, after(appearAlone), func(bool) (_ bool, err error) {
		found, a.latest, err = a.match(ctx, a.Window, a.on)
		return len(found) > 1 || len(found) == 1 && !found[0].State.Has(desktop.Disabled), err
	})
	switch {
	case err != nil:
		return outline.Line{}, err
	case len(found) == 0:
		return outline.Line{}, a.missing(a.latest, a.on)
	case len(found) > 1:
		return outline.Line{}, desktop.InvalidArguments.Errorf("there are %d matches for %s. Give the element_index of one:\n%s", len(found), a.on, candidates(found))
	}
	return a.verify(ctx, a.Window, entryOf(found[0]))
}

// match returns the elements of w that l names: those showing, or else those out of view.
func (c *call) match(ctx context.Context, w desktop.Window, l Locator) ([]outline.Line, *snapshot, error) {
	s, err := c.recall(ctx, w)
	if err != nil {
		return nil, nil, err
	}
	found := l.find(s.lines)
	if len(found) > 0 || l.Name == "" || s.tree == nil {
		return found, s, nil
	}
	whole, err := c.readTree(ctx, w, desktop.TreeOptions{Root: outline.SheetFor(s.lines, l.Role, l.Name), Whole: true, Query: outline.Plain(l.Name)})
	if err != nil {
		return nil, nil, err
	}
	found = l.find(whole.lines)
	return found, s, c.index(w, found[:min(len(found), maxCandidates)])
}

const maxCandidates = 12

func candidates(lines []outline.Line) string {
	var text strings.Builder
	for _, l := range lines[:min(len(lines), maxCandidates)] {
		text.WriteString(name(l))
		if row := l.RowLabel(); row != "" && row != l.Label {
			text.WriteString(" in row " + outline.Quote(row, 100))
		}
		text.WriteByte('\n')
	}
	if len(lines) > maxCandidates {
		fmt.Fprintf(&text, "… %d more", len(lines)-maxCandidates)
	}
	return text.String()
}

// missing is the refusal for a name that matches nothing. It offers what comes closest.
func (c *call) missing(s *snapshot, l Locator) error {
	near := slices.DeleteFunc(slices.Clone(s.lines), func(m outline.Line) bool { return !m.Indexed || !m.Has(outline.Plain(l.Name)) })
	if l.Name == "" || len(near) == 0 {
		return desktop.NotFound.Errorf("window %d has no %s. Call get_window_state to see what it has", s.window.ID, l)
	}
	return desktop.NotFound.Errorf("window %d has no %s. Give the whole name, or the element_index of one of these:\n%s", s.window.ID, l, candidates(near))
}

// followDialogs moves a batch's step to the dialog that it is meant for: the one
// that has its element, or the modal one in front.
func (a *act) followDialogs(ctx context.Context) error {
	origin := a.Window
	events, release := a.follow(ctx, origin)
	defer release()
	_, err := events.until(ctx, after(appearInBatch), func(bool) (bool, error) {
		if err := a.list(ctx); err != nil {
			return false, err
		}
		var blocked bool
		if id, ok := a.windowWith(a.on.Index); ok && slices.ContainsFunc(a.family(origin), func(w desktop.Window) bool { return w.ID == id }) {
			a.Window, _ = windowByID(a.windows, id)
			return true, nil
		}
		if a.on.Pixel != nil || a.on.Index != 0 {
			return true, nil // Pixels belong to the named window.
		}
		if a.Window, blocked = a.modalOver(origin); !a.on.ByName() {
			return true, nil
		}
		places := []desktop.Window{a.Window}
		if !blocked {
			// Some apps, such as GIMP, name no owner for their dialogs.
			unowned := slices.DeleteFunc(a.family(origin), func(w desktop.Window) bool {
				return w.Kind != desktop.DialogWindow || w.Owner != 0 || w.ID == origin.ID
			})
			places = slices.Concat(a.dialogsOf(origin), []desktop.Window{origin}, unowned)
		}
		for _, w := range places {
			if found, err := a.has(ctx, w, events); found || err != nil {
				a.Window = w
				return found, err
			}
		}
		return false, nil
	})
	if err != nil {
		return err
	}
	return a.rules.Drive(a.Window, a.hostPID())
}

// has reports whether the step's element is in w. A dialog that is still being
// built, or is closing, may yet change the answer, so its events go to waiter.
func (a *act) has(ctx context.Context, w desktop.Window, waiter *signal) (bool, error) {
	if a.rules.Read(w) != nil {
		return false, nil
	}
	t := a.tracker(w)
	defer t.hold(ctx, w)()
	found, _, err := a.match(ctx, w, a.on)
	if len(found) == 0 && waiter != &t.events {
		t.events.onNext(func() { waiter.notify(desktop.WindowsChanged) })
	}
	if errors.Is(err, desktop.WindowGone) {
		return false, nil
	}
	return len(found) > 0, err
}

// under returns the showing elements that pass the test and lie under a point.
func (a *act) under(ctx context.Context, at image.Point, test func(outline.Line) bool) ([]*desktop.Element, error) {
	var hits []*desktop.Element
	for _, l := range a.latest.lines {
		if l.More != 0 || l.State.Has(desktop.Offscreen) || !test(l) {
			continue
		}
		e, err := a.inspect(ctx, a.Window, l.Ref)
		if errors.Is(err, desktop.StaleElement) {
			continue
		} else if err != nil {
			return nil, err
		}
		if at.In(e.Bounds) || e.Bounds.Empty() && e.State.Has(desktop.Password) {
			hits = append(hits, e)
		}
	}
	return hits, nil
}

// admitPoint refuses a press on a protected field, or one that would paste.
func (a *act) admitPoint(ctx context.Context, at image.Point, button desktop.MouseButton) error {
	hits, err := a.under(ctx, at, func(l outline.Line) bool {
		return l.State.Has(desktop.Password) || policy.Pastes(l.Element) || button == desktop.MiddleButton && takesPaste(l)
	})
	for _, e := range hits {
		err = errors.Join(err, a.admit(ctx, outline.Line{Element: e}))
	}
	if err == nil && button == desktop.MiddleButton && (len(hits) > 0 || len(a.latest.lines) == 0) {
		return a.admitPaste(ctx, desktop.PrimarySelection)
	}
	return err
}

// takesPaste reports whether a middle click on the line's element may paste.
func takesPaste(l outline.Line) bool {
	switch l.Role {
	case desktop.Textbox, desktop.Terminal, desktop.Combobox, desktop.SpinButton:
		return true
	case desktop.Table:
		return !l.InDocument || l.State.Has(desktop.Editable|desktop.Focusable)
	default:
		return l.Role != desktop.Cell && l.State.Has(desktop.Editable)
	}
}
