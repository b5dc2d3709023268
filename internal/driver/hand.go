package driver

import (
	"context"
	"errors"
	"slices"

	"deskhand/internal/desktop"
)

// A hand is an action's route for raw input, opened at first use.
type hand struct {
	input   desktop.Input
	mode    desktop.Mode
	focused bool
	raised  bool // the window was made active for this action
}

// raise makes the window active if the action is a foreground one.
func (a *act) raise(ctx context.Context) error {
	if a.Mode != desktop.Foreground || a.hand.raised || a.Window.Active {
		return nil
	}
	if a.Activator == nil {
		return a.lacks("way to activate a window")
	}
	a.hand.raised = true
	return within(ctx, a.Window, patience, func(ctx context.Context) error { return a.Activator.Activate(ctx, a.Window) })
}

// shield comes before an action that reaches the app by another channel. An open
// route keeps the menus and dialogs that follow away from the person's devices.
func (a *act) shield(ctx context.Context) error {
	if err := a.raise(ctx); err != nil {
		return err
	}
	_ = a.send(ctx, false, func(desktop.Input) error { return nil }) // The action works without one, as on a minimized window.
	return ctx.Err()
}

// send gives events the open route. Where that refuses and the person already has
// the window active, real input disturbs nothing, so it tries that.
func (a *act) send(ctx context.Context, keys bool, events func(desktop.Input) error) error {
	if a.Input == nil {
		return a.lacks("input route")
	}
	if err := a.raise(ctx); err != nil {
		return err
	}
	h := &a.hand
	h.mode = max(h.mode, a.Mode)
	err := h.try(ctx, a, keys, events)
	if errors.Is(err, desktop.BackgroundUnavailable) && a.Window.Active && h.mode == desktop.Background {
		h.close()
		h.mode = desktop.Foreground
		err = h.try(ctx, a, keys, events)
	}
	return err
}

func (h *hand) try(ctx context.Context, a *act, keys bool, events func(desktop.Input) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if h.input == nil {
		input, err := a.Input.OpenInput(ctx, a.Window, h.mode)
		if err != nil {
			return err
		}
		h.input = input
	}
	if keys && !h.focused {
		if err := h.input.Focus(ctx); err != nil {
			return err
		}
		h.focused = true
	}
	return events(h.input)
}

func (h *hand) close() {
	if h.input != nil {
		_ = h.input.Close() // It fails only when the desktop is gone, and nothing is held then.
	}
	h.input, h.focused = nil, false
}

// putBack releases the route, and gives the focus back to the window that the
// person was in if the action took it. If they have moved on, it stays theirs.
func (a *act) putBack(ctx context.Context, person desktop.Window) {
	a.hand.close()
	if person.ID == a.Window.ID || person.ID == a.Window.Owner {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	gave, err := a.giveBack(ctx, person, func(w desktop.Window) bool {
		_, old := windowByID(a.siblings, w.ID)
		_, stillOpen := windowByID(a.windows, a.Window.ID)
		return w.ID == a.Window.ID || !old && slices.Contains(a.family(a.Window), w) || a.hand.raised && !stillOpen
	})
	if err != nil {
		a.note("the person's window did not get its focus back")
	}
	known := a.siblings
	if gave {
		known = a.family(a.Window)
	}
	a.guardFocus(person, known)
}

// giveBack activates the person's window if one of ours has taken its focus, and
// reports whether one had.
func (c *call) giveBack(ctx context.Context, person desktop.Window, ours func(desktop.Window) bool) (bool, error) {
	if person.ID == 0 || c.Activator == nil {
		return false, nil
	}
	if err := c.list(ctx); err != nil {
		return false, err
	}
	now := c.active()
	if _, open := windowByID(c.windows, person.ID); !open || now.ID == person.ID || !ours(now) {
		return false, nil
	}
	return true, within(ctx, person, patience, func(ctx context.Context) error { return c.Activator.Activate(ctx, person) })
}
