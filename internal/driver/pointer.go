package driver

import (
	"context"
	"errors"
	"image"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
)

// Click clicks an element or a pixel.
type Click struct {
	Button desktop.MouseButton
	Count  int
	Mods   desktop.Modifier
}

func (c Click) run(ctx context.Context, a *act) error {
	switch {
	case a.Element == nil:
		if err := a.admitPoint(ctx, *a.At, c.Button); err != nil {
			return err
		}
		return a.pointer(ctx, c.events(*a.At, image.Rectangle{}))
	case a.Element.Role == desktop.MenuItem && a.Element.State.Has(desktop.Offscreen) && !a.presses(a.Element.Element):
		return a.openMenuTo(ctx, a.Element.Ref)
	default:
		return a.click(ctx, *a.Element, c)
	}
}

func (c Click) events(at image.Point, slack image.Rectangle) []desktop.PointerEvent {
	e := desktop.PointerEvent{Kind: desktop.Move, At: at, Button: c.Button, Mods: c.Mods, Slack: slack}
	events := []desktop.PointerEvent{e}
	for e.Count = 1; e.Count <= max(1, c.Count); e.Count++ {
		for _, e.Kind = range []desktop.PointerKind{desktop.Down, desktop.Up} {
			events = append(events, e)
		}
	}
	return events
}

// presses reports whether the element's own action is the best way to click it.
func (a *act) presses(e *desktop.Element) bool {
	return a.offers(e, desktop.Press) && !e.Actions.Has(desktop.PressBlocks)
}

// click chooses the route for a click on an element: its own action where that is
// safe, else the pointer, else whatever action comes closest.
func (a *act) click(ctx context.Context, l outline.Line, c Click) error {
	plain := c == Click{Button: c.Button, Count: 1}
	if plain && c.Button == desktop.LeftButton && a.presses(l.Element) {
		if err := a.admitPress(ctx, l); err != nil {
			return err
		}
		if l.State.Has(desktop.Offscreen) && a.offers(l.Element, desktop.Reveal) {
			_ = a.actOn(ctx, l.Element, desktop.Reveal, "") // The press does not depend on it.
		}
		a.mark(l.Bounds)
		return a.actOn(ctx, l.Element, desktop.Press, "")
	}
	area, err := a.uncovered(ctx, l)
	if err == nil && l.Role != desktop.MenuItem && l.Role != desktop.Option {
		err = a.admitPoint(ctx, centre(area), c.Button)
	}
	if err == nil {
		a.mark(area)
		err = a.pointer(ctx, c.events(centre(area), area))
	}
	if !plain || !noRoute(err) {
		return err
	}
	standIns := map[desktop.MouseButton][]desktop.Action{
		desktop.LeftButton:  {desktop.Press, desktop.Select, desktop.Focus},
		desktop.RightButton: {desktop.ShowMenu},
	}
	for _, action := range standIns[c.Button] {
		if a.offers(l.Element, action) && (action != desktop.Focus || l.State.Has(desktop.Editable)) {
			return a.actOn(ctx, l.Element, action, "")
		}
	}
	if c.Button == desktop.LeftButton && isChoice(l) && l.Role != desktop.Tab && errors.Is(err, errUnplaced) {
		if chosen, failure := a.chooseByKeys(ctx, l); chosen || failure != nil {
			return failure
		}
	}
	return err
}

// noRoute reports whether err says that nothing was sent for want of a way.
func noRoute(err error) bool {
	return errors.Is(err, desktop.BackgroundUnavailable) || errors.Is(err, desktop.Unsupported) ||
		errors.Is(err, desktop.PermissionMissing) || errors.Is(err, errOutOfReach)
}

var errOutOfReach = errors.New("is out of view, and the app does not bring it into view. Scroll to it first")

func centre(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }

// mark notes where the action happens, for the person to see.
func (a *act) mark(area image.Rectangle) {
	if !area.Empty() {
		a.At = new(centre(area))
	}
}

// reach returns the part of an element that the pointer can hit, scrolling it
// into view if need be.
func (a *act) reach(ctx context.Context, l outline.Line) (image.Rectangle, error) {
	e := l.Element
	clipped := !e.Bounds.In(a.Window.Area()) && e.Role.Interactive() && e.Role != desktop.MenuItem
	if (a.visible(e).Empty() || clipped) && a.offers(e, desktop.Reveal) {
		var err error
		if e, err = a.reveal(ctx, e); err != nil {
			return image.Rectangle{}, err
		}
	}
	if e.State.Has(desktop.Offscreen) && !e.Bounds.Empty() && !a.offers(e, desktop.Reveal) {
		var err error
		if e, err = a.wheelTo(ctx, l); err != nil {
			return image.Rectangle{}, err
		}
	}
	e, err := a.standing(ctx, l, e)
	if err != nil {
		return image.Rectangle{}, err
	}
	if e.Bounds.Empty() && !e.State.Has(desktop.Offscreen) && !a.Window.Placed {
		return image.Rectangle{}, desktop.Unsupported.Errorf("%w %s is. Choose it with keys, or click its pixel in a picture", errUnplaced, name(l))
	}
	if a.visible(e).Empty() {
		return image.Rectangle{}, desktop.NotActionable.Errorf("%s %w", name(l), errOutOfReach)
	}
	return a.visible(e), nil
}

// visible returns the part of an element that is in view.
func (a *act) visible(e *desktop.Element) image.Rectangle {
	if e.State.Has(desktop.Offscreen) {
		return image.Rectangle{}
	}
	inMenu := e.Role == desktop.MenuItem || e.Role == desktop.Option || e.Role == desktop.ListItem
	if inMenu && !e.Bounds.Overlaps(a.Window.Area()) {
		return e.Bounds
	}
	return e.Bounds.Intersect(a.Window.Area())
}

// reveal asks the app to scroll to an element, and returns it as it then is.
func (a *act) reveal(ctx context.Context, e *desktop.Element) (*desktop.Element, error) {
	if err := a.actOn(ctx, e, desktop.Reveal, ""); err != nil {
		return nil, err
	}
	// No event tells when a page's tree has caught up with a smooth scroll.
	for limit := time.Now().Add(haltLimit); ; {
		a.awaitStill(ctx)
		now, err := a.inspect(ctx, a.Window, e.Ref)
		if err != nil {
			return nil, err
		}
		if !a.visible(now).Empty() || time.Now().After(limit) {
			return now, a.passOverScroll(ctx)
		}
	}
}

// passOverScroll reads the window after a scroll that is not the action's effect, and
// that may have brought a protected field.
func (a *act) passOverScroll(ctx context.Context) error {
	s, err := a.read(ctx, a.Window)
	if err == nil {
		a.before, a.latest = s, s
	}
	return err
}

func (a *act) pointer(ctx context.Context, events []desktop.PointerEvent) error {
	a.watchPixels(ctx)
	return a.send(ctx, false, func(in desktop.Input) error { return in.Pointer(ctx, events) })
}

// Scroll turns the wheel over an element, a pixel or the middle of the window.
type Scroll struct {
	By    image.Point // notches, or pages; right and down are positive
	Pages bool
}

// notch is the most that any toolkit scrolls for one notch of the wheel, so that
// a page never skips content.
const notch = 120

func (s Scroll) run(ctx context.Context, a *act) (err error) {
	area := a.Window.Area()
	if a.Element != nil {
		if area, err = a.reach(ctx, *a.Element); err != nil {
			return err
		}
	}
	if a.At == nil {
		a.mark(area)
	}
	if s.Pages {
		if a.Element != nil && a.Element.Role.Interactive() && !a.Element.State.Has(desktop.Multiline) {
			area = a.Window.Area()
		}
		s.By = image.Pt(s.By.X*max(1, area.Dx()/notch-1), s.By.Y*max(1, area.Dy()/notch-1))
	}
	a.glides, a.wheels = true, true
	return a.pointer(ctx, []desktop.PointerEvent{{Kind: desktop.Move, At: *a.At}, {Kind: desktop.Wheel, At: *a.At, Notches: s.By}})
}
