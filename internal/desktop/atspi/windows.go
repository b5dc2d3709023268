package atspi

import (
	"context"
	"hash/fnv"
	"slices"
	"time"

	"deskhand/internal/desktop"
)

// listLimit is how long an app gets to name its windows.
const listLimit = 500 * time.Millisecond

// Windows lists the windows that apps report, the active one first, for a display
// that lists none itself. An app that does not answer keeps the windows that it
// last had.
func (c *Client) Windows(ctx context.Context) ([]desktop.Window, error) {
	b, err := c.connect(ctx)
	if err == nil {
		_, err = b.appsOf(ctx, 0, true)
	}
	if err != nil {
		return nil, busError(ctx, err)
	}
	apps := b.appsWhere(func(*app) bool { return true })
	windows := slices.Concat(each(len(apps), func(i int) []desktop.Window { return apps[i].listWindows(ctx) })...)
	slices.SortStableFunc(windows, func(a, b desktop.Window) int { return bit(b.Active) - bit(a.Active) })
	for i := range windows {
		windows[i].Active = windows[i].Active && i == 0
	}
	return windows, ctx.Err()
}

func (a *app) listWindows(ctx context.Context) []desktop.Window {
	ctx, cancel := context.WithTimeout(ctx, listLimit)
	defer cancel()
	var windows []desktop.Window
	if conn, err := a.greet(ctx, 0); err == nil {
		v := &visit{app: a, quirks: a.quirks, conn: conn, asked: map[request]asked{}}
		for _, top := range v.root().children(ctx) {
			top.expect(askState, askName, askExtents)
			r, s := top.role(ctx), top.state(ctx)
			if r == 0 || r.isMenu() || r == roleToolTip || r == roleWindow || !s.has(stateShowing|stateVisible) {
				continue
			}
			id, area := fnv.New32a(), top.area(ctx)
			_, _ = id.Write([]byte(a.name + top.path))
			windows = append(windows, desktop.Window{
				ID: desktop.WindowID(id.Sum32()) + 1, PID: a.pid, AppID: v.root().name(ctx), Title: top.name(ctx),
				Bounds: area.Sub(area.Min), Active: s.has(stateActive),
			})
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if ctx.Err() == nil {
		a.listed = windows
	}
	return slices.Clone(a.listed)
}

// InsertAtFocus puts text in place of the selection of w's focused field. It is
// [desktop.Unsupported] if there is no such field, or it takes no text this way.
func (c *Client) InsertAtFocus(ctx context.Context, w desktop.Window, text string) error {
	tree, err := c.Tree(ctx, w, desktop.TreeOptions{})
	if err != nil {
		return err
	}
	for e := range tree.All() {
		if !e.State.Has(desktop.Focused) || !e.State.Has(desktop.Editable) || e.State.Has(desktop.Password) {
			continue
		}
		if field, err := c.Inspect(ctx, w, e.Ref); err != nil {
			return err
		} else if field.Actions.Has(desktop.Insert) {
			return c.Act(ctx, w, e.Ref, desktop.Insert, text)
		}
	}
	return desktop.Unsupported.Errorf("no field that takes inserted text has the focus. Use set_value")
}
