package driver

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/policy"
)

// How long an app gets to show a window, and how long once its process has ended,
// since a stub may have handed over to another.
const (
	launchLimit   = 40 * time.Second
	handOverLimit = 3 * time.Second
)

// An App is an app that is installed, running or both.
type App struct {
	desktop.App
	PID     int // 0 if it has no window
	Windows int
	Active  bool
}

func namesOf(app desktop.App) []string { return append([]string{app.ID, app.Name}, app.Aliases...) }

func belongsTo(w desktop.Window, app desktop.App) bool {
	return policy.MatchApp(namesOf(app), w.App, w.AppID)
}

// Apps lists the running apps from front to back, and then the other installed ones.
func (d *Driver) Apps(ctx context.Context, client *Client) (apps []App, err error) {
	err = d.enter(ctx, client, func(ctx context.Context, c *call) error {
		var installed []desktop.App
		if c.Apps != nil {
			if installed, err = c.Apps.Installed(ctx); err != nil {
				return err
			}
		}
		if err := c.list(ctx); err != nil {
			return err
		}
		for _, w := range c.listable(ctx, c.windowsThat(func(w desktop.Window) bool { return w.Kind != desktop.ShellWindow })) {
			i := slices.IndexFunc(apps, func(a App) bool { return a.PID == w.PID })
			if i < 0 {
				i, apps = len(apps), append(apps, App{ID: w.AppID, Name: w.App, PID: w.PID})
				if j := slices.IndexFunc(installed, func(a desktop.App) bool { return belongsTo(w, a) }); j >= 0 {
					apps[i].App = installed[j]
				}
			}
			apps[i].Windows++
			apps[i].Active = apps[i].Active || w.Active
		}
		for _, app := range installed {
			if !c.rules.ExcludesApp(namesOf(app)...) && !slices.ContainsFunc(apps, func(a App) bool { return a.ID == app.ID }) {
				apps = append(apps, App{App: app})
			}
		}
		return nil
	})
	return apps, err
}

// Launch starts the installed app with this name or id, with the options that
// prepare gives for it, and returns its new windows once one is up.
func (d *Driver) Launch(ctx context.Context, client *Client, name string, prepare func(desktop.App) (desktop.LaunchOptions, error)) (app desktop.App, windows []desktop.Window, err error) {
	err = d.enter(ctx, client, func(ctx context.Context, c *call) error {
		if app, err = c.installed(ctx, name); err != nil {
			return err
		}
		opts, err := prepare(app)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(opts.Open, c.rules.ExcludesURL) {
			return policy.ExcludedSite()
		}
		windows, err = c.launch(ctx, app, opts)
		return err
	})
	return app, windows, err
}

func (c *call) installed(ctx context.Context, name string) (desktop.App, error) {
	if c.Apps == nil {
		return desktop.App{}, c.lacks("way to start apps")
	}
	apps, err := c.Apps.Installed(ctx)
	if err != nil {
		return desktop.App{}, err
	}
	name = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), ".desktop")
	is := func(s string) bool { return strings.EqualFold(s, name) }
	for _, matches := range []func(desktop.App) bool{
		func(a desktop.App) bool { return is(a.ID) || is(a.Name) },
		func(a desktop.App) bool { return is(a.ID[strings.LastIndexByte(a.ID, '.')+1:]) },
		func(a desktop.App) bool { return slices.ContainsFunc(a.Aliases, is) },
		func(a desktop.App) bool { return slices.ContainsFunc(strings.Fields(a.Name), is) },
	} {
		found := slices.DeleteFunc(slices.Clone(apps), func(a desktop.App) bool { return !matches(a) })
		if len(found) == 1 {
			return found[0], c.rules.Launch(namesOf(found[0])...)
		}
		var ids []string
		for _, app := range found {
			if !c.rules.ExcludesApp(namesOf(app)...) {
				ids = append(ids, app.ID)
			}
		}
		if len(ids) > 0 {
			return desktop.App{}, desktop.InvalidArguments.Errorf("several apps match %.60q. Give one as bundle_id: %s", name, strings.Join(ids, ", "))
		}
	}
	return desktop.App{}, desktop.NotFound.Errorf("no installed app is called %.60q. Call list_apps", name)
}

func (c *call) launch(ctx context.Context, app desktop.App, opts desktop.LaunchOptions) (fresh []desktop.Window, err error) {
	var events signal
	defer watchAll(ctx, c.Watchers, desktop.Window{}, events.notify)()
	if err := c.list(ctx); err != nil {
		return nil, err
	}
	before := c.windows
	person := c.active()
	pid, err := c.Apps.Launch(ctx, app, opts)
	if err != nil {
		return nil, err
	}
	ours := func(w desktop.Window) bool {
		return belongsTo(w, app) || slices.Contains(c.ancestry(w.PID), pid)
	}
	// No desktop tells when a process ends, so that is looked at between events.
	for limit := time.Now().Add(launchLimit); len(fresh) == 0 && time.Now().Before(limit); {
		if !c.runs(pid) && time.Until(limit) > handOverLimit {
			limit = time.Now().Add(handOverLimit)
		}
		if _, err := events.until(ctx, after(patienceAgain), func(bool) (bool, error) {
			err := c.list(ctx)
			fresh = c.windowsThat(func(w desktop.Window) bool {
				old, known := windowByID(before, w.ID)
				return ours(w) && w.Kind != desktop.ShellWindow && w.Title != "" && (!known || len(opts.Open) > 0 && old.Title != w.Title)
			})
			return len(fresh) > 0, err
		}); err != nil {
			return nil, err
		}
	}
	if len(fresh) == 0 {
		if fresh = c.windowsThat(ours); len(fresh) == 0 {
			return nil, desktop.NotResponding.Errorf("%s was started but has shown no window. Check its arguments, or call wait_for with a title", app.Name)
		}
	}
	// The window manager may be about to give the new window the focus.
	_ = c.pingFor(ctx, fresh[0], patienceTree)
	// If it keeps the focus, the app has started all the same.
	_, _ = c.giveBack(ctx, person, ours)
	if err := c.list(ctx); err != nil {
		return nil, err
	}
	shown, limit := fresh[0].PID, launchLimit
	if slices.ContainsFunc(before, func(w desktop.Window) bool { return w.PID == shown }) {
		limit = grace // It was running already, so its next window may be the person's doing.
	}
	c.guardLaunch(person, limit, func(c *call, w desktop.Window) bool {
		return w.ID != person.ID && (w.PID == shown || slices.Contains(c.ancestry(w.PID), pid))
	})
	return c.told(ctx, c.windowsThat(func(w desktop.Window) bool {
		_, ok := windowByID(fresh, w.ID)
		return ok
	})), nil
}

func (c *call) runs(pid int) bool {
	if c.Processes == nil {
		return true
	}
	_, err := c.Processes.Process(pid)
	return err == nil
}

// Kill ends an app by force, and returns its window once the windows have gone.
// Only the person's own apps that an agent may drive can be ended.
func (d *Driver) Kill(ctx context.Context, client *Client, pid int) (w desktop.Window, err error) {
	err = d.enter(ctx, client, func(ctx context.Context, c *call) error {
		if c.Processes == nil {
			return c.lacks("way to end apps")
		}
		var events signal
		defer watchAll(ctx, c.Watchers, desktop.Window{}, events.notify)()
		if w, err = c.killable(ctx, pid); err != nil {
			return err
		}
		if err := c.Processes.Kill(pid); err != nil {
			return err
		}
		gone, err := events.until(ctx, after(patienceTree), func(bool) (bool, error) {
			err := c.list(ctx)
			return !slices.ContainsFunc(c.windows, func(w desktop.Window) bool { return w.PID == pid }), err
		})
		if err == nil && !gone {
			err = desktop.NotResponding.Errorf("pid %d was killed, but its window is still there. Call list_windows later", pid)
		}
		return err
	})
	return w, err
}

func (c *call) killable(ctx context.Context, pid int) (desktop.Window, error) {
	p, err := c.Processes.Process(pid)
	if err = errors.Join(err, c.list(ctx)); err != nil {
		return desktop.Window{}, err
	}
	windows := c.windowsThat(func(w desktop.Window) bool { return w.PID == pid })
	if err := policy.Kill(p, len(windows) > 0, slices.Contains(c.ancestry(c.client.PID), pid)); err != nil {
		return desktop.Window{}, err
	}
	for _, w := range windows {
		if err := c.admitWindow(ctx, w); err != nil {
			return desktop.Window{}, err
		}
	}
	return windows[0], nil
}

// admitWindow refuses a window that may not be driven, for what it is or what it
// shows. It lets one that cannot be read pass, unless it could be showing an excluded site.
func (c *call) admitWindow(ctx context.Context, w desktop.Window) error {
	if err := c.rules.Drive(w, c.hostPID()); err != nil {
		return err
	}
	defer c.tracker(w).hold(ctx, w)()
	_, err := c.look(ctx, w)
	if err != nil && !errors.Is(err, desktop.Protected) && ctx.Err() == nil {
		return c.rules.Content(w, nil)
	}
	return err
}
