package driver

import (
	"context"
	"slices"
	"strings"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
	"deskhand/internal/policy"
)

// maxChoices is how many windows a refusal of Find lists.
const maxChoices = 30

// Find returns the one window of the app with this name or, if there is no such app,
// the one with name in its title. A dialog gives way to its owner. A step of a batch
// waits for the window. A refusal lists the choices, so that they cost no further call.
func (d *Driver) Find(ctx context.Context, client *Client, name string, step bool) (w desktop.Window, err error) {
	err = d.enter(ctx, client, func(ctx context.Context, c *call) error {
		var (
			events     signal
			wait       time.Duration
			all, found []desktop.Window
		)
		if step {
			wait = appearInBatch
			defer watchAll(ctx, c.Watchers, desktop.Window{}, events.notify)()
		}
		if _, err := events.until(ctx, after(wait), func(bool) (bool, error) {
			err := c.list(ctx)
			all = c.listable(ctx, c.windows)
			found = called(all, name)
			return len(found) > 0, err
		}); err != nil {
			return err
		}
		switch len(found) {
		case 0:
			return desktop.NotFound.Errorf("no app or title matches %s. Call launch_app, or give the window_id of one of these:\n%s", outline.Quote(name, 60), c.choices(all))
		case 1:
			w = found[0]
			client.View.meet(w)
			return nil
		default:
			return desktop.AmbiguousWindow.Errorf("%d windows match %s. Give the window_id of one:\n%s", len(found), outline.Quote(name, 60), c.choices(found))
		}
	})
	return w, err
}

// called puts an app's name before titles, since any web page can choose its title.
func called(windows []desktop.Window, name string) []desktop.Window {
	name = strings.ToLower(strings.TrimSpace(name))
	for _, matches := range []func(desktop.Window) bool{
		func(w desktop.Window) bool {
			return !strings.Contains(name, "*") && policy.MatchApp([]string{name}, w.App, w.AppID)
		},
		func(w desktop.Window) bool { // such as "gimp-2.10" and "libreoffice-calc"
			return slices.Contains(strings.FieldsFunc(strings.ToLower(w.App), func(r rune) bool { return strings.ContainsRune("-_. ", r) }), name)
		},
		func(w desktop.Window) bool { return strings.Contains(strings.ToLower(w.Title), name) },
	} {
		found := slices.DeleteFunc(slices.Clone(windows), func(w desktop.Window) bool { return !matches(w) })
		if len(found) > 0 {
			return slices.DeleteFunc(slices.Clone(found), func(w desktop.Window) bool {
				_, owned := windowByID(found, w.Owner)
				return owned
			})
		}
	}
	return nil
}

// choices tells the client of windows, a line each.
func (c *call) choices(windows []desktop.Window) string {
	var lines []string
	for _, w := range windows[:min(len(windows), maxChoices)] {
		c.client.View.meet(w)
		lines = append(lines, outline.Window(w))
	}
	if len(windows) > maxChoices {
		lines = append(lines, "… "+outline.Count(len(windows)-maxChoices)+" more: see list_windows")
	}
	return strings.Join(lines, "\n")
}
