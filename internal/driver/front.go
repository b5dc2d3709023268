package driver

import (
	"context"
	"errors"
	"slices"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
	"deskhand/internal/picture"
)

// FrontOptions says what [Driver.Front] reads beside the text, and how.
type FrontOptions struct {
	Selection, Picture bool
	Gently             bool // as in [desktop.TreeOptions]
}

// A Reading is what the person is looking at.
type Reading struct {
	Window    desktop.Window
	Skipped   []string // the ignored apps in front of it
	URL       string
	Selection string
	Text      string           // what is showing, in reading order
	Tree      *desktop.Element // without its secrets; nil if there is none
	NoTree    error

	Picture   *picture.Picture
	NoPicture error
}

// Front reads the front window, or the one behind if that is ignored or is the
// agent's own host. It is [desktop.Protected] if that window is.
func (d *Driver) Front(ctx context.Context, client *Client, opts FrontOptions) (r *Reading, err error) {
	err = d.enter(ctx, client, func(ctx context.Context, c *call) error {
		r = new(Reading)
		if err := c.list(ctx); err != nil {
			return err
		}
		if r.Window, r.Skipped = c.front(); r.Window.ID == 0 {
			return desktop.NotFound.Errorf("no window is in front, apart from ignored ones. Ask the person to bring one forward")
		}
		return c.readFront(ctx, r, opts)
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

// front returns the first window that is not ignored, or the zero Window, and the
// apps in front of it.
func (c *call) front() (_ desktop.Window, skipped []string) {
	host := c.hostPID()
	for _, w := range c.frontToBack() {
		if !c.rules.Ignores(w) && (w.PID == 0 || w.PID != host) {
			return w, skipped
		}
		if w.Kind != desktop.ShellWindow && !slices.Contains(skipped, w.App) && !c.rules.ExcludesApp(w.App, w.AppID) {
			skipped = append(skipped, w.App)
		}
	}
	return desktop.Window{}, skipped
}

// frontToBack returns the windows on screen, the active one first.
func (c *call) frontToBack() []desktop.Window {
	return append(c.windowsThat(func(w desktop.Window) bool { return w.OnScreen() && w.Active }),
		c.windowsThat(func(w desktop.Window) bool { return w.OnScreen() && !w.Active })...)
}

func (c *call) readFront(ctx context.Context, r *Reading, opts FrontOptions) error {
	w := r.Window
	if err := c.rules.Read(w); err != nil {
		return err
	}
	if err := c.ping(ctx, w); err != nil {
		return err
	}
	var finish func(*snapshot) (*picture.Picture, error)
	if opts.Picture {
		var abandon func()
		finish, abandon = c.startPicture(ctx, w, c.wholePicture(w))
		defer abandon()
	}
	s, err := c.readTree(ctx, w, desktop.TreeOptions{Selection: opts.Selection, Gently: opts.Gently})
	if err != nil {
		return err
	}
	if err := c.rules.Content(w, s.tree); err != nil {
		return err
	}
	r.Tree, r.NoTree, r.Text = s.tree, s.noTree, outline.Prose(s.tree)
	for e := range s.tree.All() {
		if r.URL == "" && e.Role == desktop.Document {
			r.URL = e.URL
		}
		if e.Selection != "" && (r.Selection == "" || e.State.Has(desktop.Focused)) {
			r.Selection = e.Selection
		}
	}
	if opts.Picture {
		if r.Picture, r.NoPicture = finish(s); r.Picture != nil {
			c.client.View.update(w.ID, func(v *viewed) { v.picture = r.Picture.Mapping })
		}
	}
	return nil
}

// Follow calls notify, which must not block, for the events of a window's tree, or
// for those of the window list if w is the zero Window. It returns when ctx ends, the
// switch goes off or the driver is stopped. Events tell nothing of the screen.
func (d *Driver) Follow(ctx context.Context, client *Client, w desktop.Window, notify func(desktop.Event)) error {
	return d.connected(ctx, client, func(ctx context.Context, c *connection) error {
		watchers := c.Watchers
		// Watching pixels too would cost CPU for every frame of a video.
		if trees, ok := c.Trees.(desktop.Watcher); ok && w.ID != 0 {
			watchers = []desktop.Watcher{trees}
		}
		defer watchAll(ctx, watchers, w, notify)()
		return c.await(ctx)
	})
}

// await returns when ctx ends or the connection is lost.
func (c *connection) await(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-c.Lost:
		return desktop.NoDesktop.Errorf("the desktop went away. Try again")
	}
}

// A Glance is what can be known of the person without asking an app.
type Glance struct {
	Locked bool
	Idle   time.Duration  // since their last input; 0 if the desktop cannot tell
	Window desktop.Window // the one that [Driver.Front] would read; zero if there is none, or it is protected
}

// Glance returns whether the person is there, and at which window.
func (d *Driver) Glance(ctx context.Context, client *Client) (g Glance, err error) {
	err = d.enter(ctx, client, func(ctx context.Context, c *call) error {
		if err := c.list(ctx); err != nil {
			return err
		}
		if w, _ := c.front(); c.rules.Read(w) == nil {
			g.Window = w
		}
		if c.Session != nil {
			g.Idle, _ = c.Session.Idle(ctx) // Zero takes the person to be there.
		}
		return nil
	})
	if errors.Is(err, desktop.Protected) {
		return Glance{Locked: true}, nil
	}
	return g, err
}
