package atspi

import (
	"context"
	"image"
	"slices"

	"deskhand/internal/desktop"
)

// An Actor is something that a compositor draws, as the compositor itself reports it.
type Actor struct {
	Name     string
	Area     image.Rectangle // on the screen; a mere group may have none
	Children []Actor         // those that show, from back to front
}

// Stage returns what the compositor with this pid shows, down to the given depth, and
// below that within groups that have no area.
func (c *Client) Stage(ctx context.Context, pid, depth int) (stage []Actor, err error) {
	err = c.eachApp(ctx, pid, func(a *app) error {
		conn, err := a.greet(ctx, 0)
		if err == nil {
			v := &visit{app: a, quirks: a.quirks, conn: conn, asked: map[request]asked{}}
			stage = append(stage, actorsIn(ctx, v.root(), depth)...)
		}
		return err
	})
	return stage, err
}

func actorsIn(ctx context.Context, parent object, depth int) []Actor {
	const deepest = -12 // It guards against children that form a cycle.
	children := parent.children(ctx)
	return slices.Concat(each(len(children), func(i int) []Actor {
		o := children[i]
		if !o.state(ctx).has(stateShowing) {
			return nil
		}
		o.expect(askName, askExtents)
		a := Actor{Name: o.name(ctx), Area: o.area(ctx)}
		if depth > 1 || a.Area.Empty() && depth > deepest {
			a.Children = actorsIn(ctx, o, depth-1)
		}
		return []Actor{a}
	})...)
}

// WindowsOf is [Client.Windows] for one process. A window that is not known to be active just now is not.
func (c *Client) WindowsOf(ctx context.Context, pid int) (windows []desktop.Window, err error) {
	err = c.eachApp(ctx, pid, func(a *app) error {
		if err := c.Ping(ctx, desktop.Window{PID: pid}); err != nil {
			return err
		}
		windows = append(windows, a.listWindows(ctx)...)
		return nil
	})
	return windows, err
}

func (c *Client) eachApp(ctx context.Context, pid int, do func(*app) error) error {
	var apps []*app
	b, err := c.connect(ctx)
	if err == nil {
		apps, err = b.appsOf(ctx, pid, false)
	}
	if err != nil {
		return busError(ctx, err)
	}
	for _, a := range apps {
		if err := do(a); err != nil {
			return err
		}
	}
	return ctx.Err()
}
