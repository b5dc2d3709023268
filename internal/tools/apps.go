package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"deskhand/internal/browser"
	"deskhand/internal/desktop"
	"deskhand/internal/driver"
	"deskhand/internal/outline"
	"deskhand/internal/policy"
)

func appTools() []*tool {
	return []*tool{
		define[listApps](tool{sets: inCore, Name: "list_apps", ReadOnly: true, Description: "List the running and the installed apps."}),
		define[launchApp](tool{sets: inCore, Name: "launch_app", Destructive: true,
			Description: "Start an installed app in the background, and get its window and outline once it is up."}),
		define[killApp](tool{sets: inCore, Name: "kill_app", Destructive: true, Description: "End an app by force. Its unsaved work is lost."}),
	}
}

type listApps struct{}

func (listApps) run(ctx context.Context, c *call) (Reply, error) {
	apps, err := c.driver.Apps(ctx, c.who)
	var b strings.Builder
	for _, app := range apps {
		fmt.Fprintf(&b, "app %s bundle_id=%s", outline.Quote(app.Name, 60), outline.Quote(app.ID, 100))
		if app.Windows > 0 {
			fmt.Fprintf(&b, " running pid=%d windows=%d%s", app.PID, app.Windows, flag(app.Active, " active"))
		}
		b.WriteString("\n")
	}
	return Reply{Text: cmp.Or(b.String(), "no apps")}, err
}

type launchApp struct {
	Name          string   `json:"name" help:"The app's name, or its program's."`
	URLs          []string `json:"urls" doc:"Files or URLs to open."`
	Arguments     []string `json:"additional_arguments" help:"Command line arguments."`
	BundleID      string   `json:"bundle_id" doc:"From list_apps; wins over name."`
	NewInstance   bool     `json:"creates_new_application_instance" arg:"unlisted" doc:"macOS: start another copy of a running app."`
	DebuggingPort int      `json:"electron_debugging_port" arg:"unlisted" range:"0 65535" doc:"Any number gives an Electron app a private DevTools connection. No port is opened."`
	InspectorPort int      `json:"webkit_inspector_port" arg:"inert"`
}

func (a launchApp) validate() error {
	if strings.TrimSpace(a.Name+a.BundleID) == "" {
		return desktop.InvalidArguments.Errorf("no app is named. Give a name or bundle_id from list_apps")
	}
	return nil
}

func (a launchApp) run(ctx context.Context, c *call) (Reply, error) {
	var (
		opts  = desktop.LaunchOptions{NewInstance: a.NewInstance}
		notes []string
	)
	for _, item := range a.URLs {
		item, err := c.openable(item)
		if err != nil {
			return Reply{}, err
		}
		opts.Open = append(opts.Open, item)
	}
	defer func() {
		for _, f := range opts.Files {
			_ = f.Close() // The app has its own copy.
		}
	}()
	app, windows, err := c.driver.Launch(ctx, c.who, cmp.Or(a.BundleID, a.Name), func(app desktop.App) (_ desktop.LaunchOptions, err error) {
		notes, err = a.debugging(c, app, &opts)
		return opts, err
	})
	if err != nil {
		return Reply{}, err
	}
	text := fmt.Sprintf("launched %s bundle_id=%s", outline.Quote(app.Name, 60), outline.Quote(app.ID, 100))
	if len(windows) > 0 {
		c.record.Window, c.record.Effect = windows[0], driver.Confirmed
		text += fmt.Sprintf(" pid=%d", windows[0].PID)
	}
	lines := []string{text}
	for _, w := range windows {
		lines = append(lines, windowLine(w))
	}
	if backend, _ := c.driver.State(); a.NewInstance && backend != "macos" {
		c.inert = append(c.inert, "creates_new_application_instance")
	}
	if lines = append(lines, notes...); len(windows) > 0 {
		lines = append(lines, c.firstOutline(ctx, windows))
	}
	return Reply{Text: strings.Join(lines, "\n")}, nil
}

// firstOutline returns what the front one of an app's new windows shows, which saves
// the agent a call. It is empty if the app is not ready to say.
func (c *call) firstOutline(ctx context.Context, windows []desktop.Window) string {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	o, err := c.driver.Observe(ctx, c.who, driver.Look{WindowID: windows[0].ID, Tree: true})
	if err != nil || len(o.Lines) == 0 {
		return ""
	}
	return fmt.Sprintf("window %d shows:\n%s", o.Window.ID, c.print.Outline(o.Lines, changesBudget))
}

// openable returns a URL as it is and a file as its full path, so that neither can pass for a flag.
func (c *call) openable(item string) (string, error) {
	scheme, _, hasScheme := strings.Cut(item, ":")
	if hasScheme && strings.EqualFold(scheme, "file") {
		u, err := url.Parse(item)
		if err != nil || u.Path == "" {
			return "", desktop.InvalidArguments.Errorf("%.200q is not a file's URL. Give the file's path", item)
		}
		if drive := u.Path[1:]; filepath.VolumeName(drive) != "" {
			u.Path = drive
		}
		_, err = c.path(u.Path)
		return item, err
	}
	if hasScheme && len(scheme) > 1 && !strings.HasPrefix(scheme, "-") && !strings.ContainsAny(scheme, `/\`) {
		return item, nil
	}
	path, err := c.path(item)
	if _, statErr := os.Stat(filepath.Dir(path)); err == nil && statErr != nil {
		err = desktop.NotFound.Errorf("there is no folder for %.200q. Give a file's path, or a URL with its scheme", item)
	}
	return path, err
}

// debugging sets the arguments. A Chromium browser, and any app for which debugging
// is asked, gets a private DevTools connection in place of a port.
func (a launchApp) debugging(c *call, app desktop.App, opts *desktop.LaunchOptions) (notes []string, err error) {
	kept, dropped := browser.WithoutDebugging(runtime.GOOS, a.Arguments)
	names := append([]string{app.ID}, app.Aliases...)
	asked := a.DebuggingPort != 0 || strings.Contains(strings.Join(dropped, " "), "remote-debugging") && !policy.IsBrowser(desktop.Window{App: app.ID})
	if opts.Args = kept; len(dropped) > 0 {
		notes = append(notes, "left out, since deskhand opens no port and uses no profile of the person's: "+strings.Join(dropped, ", "))
	}
	if !asked && !policy.IsChromium(names...) {
		return notes, nil
	}
	if err := c.service.browsers.Attach(app, opts); errors.Is(err, errors.ErrUnsupported) {
		return append(notes, "it has no DevTools connection on this platform"), nil
	} else if err != nil {
		return nil, err
	}
	logins := "without the person's logins"
	if !policy.IsChromium(names...) {
		logins = "though it may keep the person's data elsewhere too"
	}
	return append(notes, "it runs on a profile of deskhand's own, "+logins+", and has a private DevTools connection for the page tool; no port is open"), nil
}

type killApp struct {
	PID int `json:"pid" arg:"required" range:"1 " help:"One of the person's own apps that has a window."`
}

func (a killApp) run(ctx context.Context, c *call) (Reply, error) {
	w, err := c.driver.Kill(ctx, c.who, a.PID)
	if err != nil {
		return Reply{}, err
	}
	c.record.Window, c.record.Effect = w, driver.Confirmed
	return say("killed %s pid=%d: %s", outline.Quote(w.App, 60), a.PID, driver.Confirmed)
}
