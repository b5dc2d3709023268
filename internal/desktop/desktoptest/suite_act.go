package desktoptest

import (
	"context"
	"image"
	"unicode/utf8"

	"deskhand/internal/desktop"
)

func (c trial) text() any    { return c.s.Text(c.T) }
func (c trial) presses() any { return c.s.Presses(c.T) }

func (c trial) act(e *desktop.Element, action desktop.Action, text string) {
	c.Helper()
	c.need(c.b.Actor != nil && e.Actions.Has(action), "such action on "+e.Name)
	c.check(c.b.Actor.Act(c.ctx(), c.window(), e.Ref, action, text))
}

func (c trial) press() {
	verify, before := c.undisturbed(), c.s.Presses(c.T)
	c.act(c.inspected(desktop.Button, c.s.Button), desktop.Press, "")
	c.settle("the presses", before+1, c.presses)
	verify()
}

func (c trial) setValue() {
	verify, want := c.undisturbed(), "set "+c.s.Sample
	c.act(c.inspected(desktop.Textbox, c.s.Field), desktop.SetValue, want)
	c.settle("the field", want, c.text)
	c.settle("the field as read", want, func() any { return c.inspected(desktop.Textbox, c.s.Field).Value })
	verify()
}

func (c trial) leave() {
	if c.s.Leave != nil {
		c.s.Leave(c.T)
		c.settle("the window is active", false, func() any { return c.window().Active })
	}
}

func (c trial) activate() {
	c.Helper()
	c.need(c.b.Activator != nil, "activation")
	c.check(c.b.Activator.Activate(c.ctx(), c.window()))
	if !c.window().Active {
		c.Fatal("the window is not active when Activate returns")
	}
}

// stage prepares for input in a mode, and returns what to check afterwards.
func (c trial) stage(mode desktop.Mode) (verify func()) {
	c.Helper()
	c.need(c.b.Input != nil, "input")
	if mode == desktop.Background {
		return c.undisturbed()
	}
	c.activate()
	return c.ping
}

// input opens and closes one route, as the driver does for each action.
func (c trial) input(mode desktop.Mode, send func(desktop.Input)) {
	c.Helper()
	in, err := c.b.Input.OpenInput(c.ctx(), c.window(), mode)
	c.check(err)
	defer func() {
		if err := in.Close(); err != nil {
			c.Error(err)
		}
	}()
	send(in)
	c.ping()
}

func (c trial) click(mode desktop.Mode, area image.Rectangle) {
	c.Helper()
	event := desktop.PointerEvent{At: area.Min.Add(area.Max).Div(2), Count: 1, Slack: area}
	move, down, up := event, event, event
	move.Kind, down.Kind, up.Kind = desktop.Move, desktop.Down, desktop.Up
	c.input(mode, func(in desktop.Input) { c.check(in.Pointer(c.ctx(), []desktop.PointerEvent{move, down, up})) })
}

func (c trial) clicks(mode desktop.Mode) {
	verify, before := c.stage(mode), c.s.Presses(c.T)
	for range 2 {
		c.click(mode, c.inspected(desktop.Button, c.s.Button).Bounds)
	}
	c.settle("the presses", before+2, c.presses)
	verify()
}

// focusField gives the field the window's focus, by its own action if it has one.
func (c trial) focusField(mode desktop.Mode) {
	c.Helper()
	if field := c.inspected(desktop.Textbox, c.s.Field); c.b.Actor != nil && field.Actions.Has(desktop.Focus) {
		c.act(field, desktop.Focus, "")
	} else {
		c.click(mode, field.Bounds)
	}
}

func (c trial) keys(mode desktop.Mode) {
	verify, want := c.stage(mode), mode.String()+" "+c.s.Sample
	c.focusField(mode)
	c.input(mode, func(in desktop.Input) {
		c.check(in.Focus(c.ctx()))
		c.settle("the field is marked as focused", true, func() any {
			return c.element(desktop.Textbox, c.s.Field).State.Has(desktop.Focused)
		})
		c.check(in.Key(c.ctx(), c.s.SelectAll))
		sent, err := in.Text(c.ctx(), want+"x")
		c.check(err)
		if n := utf8.RuneCountInString(want) + 1; sent != n {
			c.Errorf("Text reports %d of %d characters", sent, n)
		}
		c.check(in.Key(c.ctx(), desktop.Chord{Key: desktop.KeyBackspace}))
	})
	c.settle("the field", want, c.text)
	verify()
}

// unsent checks that typing is interrupted once spoil has run, and that the app gets nothing.
func (c trial) unsent(spoil func(cancel func())) {
	c.stage(desktop.Foreground)
	c.focusField(desktop.Foreground)
	before := c.text()
	c.input(desktop.Foreground, func(in desktop.Input) {
		ctx, cancel := context.WithCancel(c.ctx())
		defer cancel()
		c.check(in.Focus(ctx))
		spoil(cancel)
		if sent, err := in.Text(ctx, "stray"); sent != 0 || code(err) != desktop.Interrupted {
			c.Errorf("Text gave %d, %v; want 0 and an interruption", sent, err)
		}
	})
	if after := c.text(); after != before {
		c.Errorf("the field went from %q to %q", before, after)
	}
}

func (c trial) interrupted() {
	c.given(c.s.Leave != nil)
	c.unsent(func(func()) { c.leave() })
}

func (c trial) cancelled() {
	c.unsent(func(cancel func()) { cancel() })
}
