package driver

import (
	"context"
	"slices"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
	"deskhand/internal/policy"
)

// A Visit is a window that the gate has admitted, for a channel to its app other
// than the desktop, such as a browser's DevTools.
type Visit struct {
	Window      desktop.Window
	Rules       policy.Rules
	URL         string // of the page that it shows, if its tree says
	Guarded     bool   // it is showing a protected field
	CommandLine string // of its process, where the desktop tells

	// Page reads the outline of the page, or of the window if it shows none. whole
	// is false if what is out of view was too much, and was left out.
	Page func(context.Context) (lines []outline.Line, whole bool, err error)
}

// maxUnseen is how many rows out of view Visit.Page still reads.
const maxUnseen = 1000

func (c *call) visit(s *snapshot) Visit {
	v := Visit{Window: s.window, Rules: c.rules}
	if lines, ok := c.Processes.(desktop.CommandLines); ok {
		v.CommandLine = lines.CommandLine(s.window.PID)
	}
	var root desktop.Ref
	unseen := 0
	for e := range s.tree.All() {
		if root == "" && e.Role == desktop.Document && e.URL != "" {
			root, v.URL = e.Ref, e.URL
		}
		v.Guarded = v.Guarded || e.State.Has(desktop.Password)
		unseen += e.Before + e.After
	}
	v.Page = func(ctx context.Context) ([]outline.Line, bool, error) {
		whole := unseen <= maxUnseen
		page, err := c.readTree(ctx, s.window, desktop.TreeOptions{Root: root, Whole: whole})
		if err != nil {
			return nil, false, err
		}
		lines := slices.Clip(page.lines)
		if page.tree == nil {
			return nil, false, page.noTree
		}
		return lines, whole, c.index(s.window, lines[:min(len(lines), maxIndexes)])
	}
	return v
}

// Visit runs a read of a window that goes by another channel.
func (d *Driver) Visit(ctx context.Context, client *Client, t Target, read func(context.Context, Visit) error) error {
	return d.enter(ctx, client, func(ctx context.Context, c *call) error {
		w, err := c.resolve(ctx, t)
		if err != nil {
			return err
		}
		defer c.tracker(w).hold(ctx, w)()
		s, err := c.look(ctx, w)
		if err != nil {
			return err
		}
		return read(ctx, c.visit(s))
	})
}

// A Channel is an action that goes by another channel. It takes its turn, and its
// effect is seen, like any other.
type Channel func(context.Context, Visit) error

func (send Channel) run(ctx context.Context, a *act) error {
	if err := a.shield(ctx); err != nil {
		return err
	}
	return send(ctx, a.visit(a.before))
}
