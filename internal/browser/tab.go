package browser

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/driver"
	"deskhand/internal/policy"
)

// How long a browser gets to say who it is, and a page to do what it is asked.
const (
	greetingLimit = 2 * time.Second
	pageLimit     = 10 * time.Second
)

// ErrNoDevTools says that a window's app has no DevTools connection.
var ErrNoDevTools = errors.New("this app has no DevTools connection. To get one, start a Chromium browser by launch_app, or an Electron app by launch_app with any electron_debugging_port")

// A turn lets one caller at a time use the pipes, which have one reader each.
type turn struct {
	once sync.Once
	held chan struct{}
}

func (t *turn) take(ctx context.Context) (release func(), err error) {
	t.once.Do(func() { t.held = make(chan struct{}, 1) })
	select {
	case t.held <- struct{}{}:
		return func() { <-t.held }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// A Tab is the page that a window shows.
type Tab struct {
	conn    *conn
	visit   driver.Visit
	session string
	world   int // a script context that the page cannot reach
}

// WithTab runs work on the tab that the visited window shows. The connection lasts
// only as long as that.
func (p *Profiles) WithTab(ctx context.Context, v driver.Visit, work func(context.Context, *Tab) error) error {
	release, err := p.turn.take(ctx)
	if err != nil {
		return err
	}
	defer release()
	c := p.connect(ctx, v)
	if c == nil {
		return desktop.Unsupported.Errorf("%w", ErrNoDevTools)
	}
	defer c.close()
	limited, cancel := context.WithTimeout(ctx, pageLimit)
	defer cancel()
	tab, err := shownTab(limited, c, v)
	if err == nil {
		defer tab.leave(limited)
		err = work(limited, tab)
	}
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return desktop.NotResponding.Errorf("the page did not finish within %s, and its script was stopped. Check for an open alert, or run a shorter script", pageLimit)
	}
	return err
}

// connect returns a connection to the window's own process, or nil.
func (p *Profiles) connect(ctx context.Context, v driver.Visit) *conn {
	greet := func(open func(context.Context) (transport, error)) *conn {
		ctx, cancel := context.WithTimeout(ctx, greetingLimit)
		defer cancel()
		t, err := open(ctx)
		if err != nil {
			return nil
		}
		c := newConn(t)
		var info struct{ ProcessInfo []struct{ ID int } }
		if c.call(ctx, "", "SystemInfo.getProcessInfo", nil, &info) == nil &&
			slices.ContainsFunc(info.ProcessInfo, func(p struct{ ID int }) bool { return p.ID == v.Window.PID }) {
			return c
		}
		c.close()
		return nil
	}
	if port := debuggingPort(v.CommandLine); port != "" {
		return greet(func(ctx context.Context) (transport, error) { return openPort(ctx, port) })
	}
	profiles, _ := os.ReadDir(p.Dir) // There is none until an app is launched.
	for _, profile := range profiles {
		if c := greet(func(context.Context) (transport, error) { return openPipe(filepath.Join(p.Dir, profile.Name())) }); c != nil {
			return c
		}
	}
	return nil
}

type targetInfo struct{ TargetID, Type, Title, URL string }

// shownTab finds the window's tab: by address or title, and among equals by which
// one is visible and where its window is.
func shownTab(ctx context.Context, c *conn, v driver.Visit) (*Tab, error) {
	var all struct{ TargetInfos []targetInfo }
	if err := c.call(ctx, "", "Target.getTargets", nil, &all); err != nil {
		return nil, err
	}
	pages := slices.DeleteFunc(all.TargetInfos, func(t targetInfo) bool { return t.Type != "page" })
	for _, fits := range []func(targetInfo) bool{
		func(t targetInfo) bool {
			return t.URL == v.URL || t.Title != "" && strings.HasPrefix(v.Window.Title, t.Title)
		},
		func(t targetInfo) bool { return len(pages) == 1 || v.URL == "" || t.URL == v.URL },
		func(t targetInfo) bool { return len(pages) == 1 || isVisible(ctx, c, t) },
		func(t targetInfo) bool { return len(pages) == 1 || isAt(ctx, c, t, v.Window) },
	} {
		pages = slices.DeleteFunc(slices.Clone(pages), func(t targetInfo) bool { return !fits(t) })
	}
	if len(pages) != 1 {
		return nil, desktop.NotFound.Errorf("cannot tell which tab window %d shows. Wait for its page to load, or use get_window_state", v.Window.ID)
	}
	if v.Rules.ExcludesURL(pages[0].URL) {
		return nil, policy.ExcludedSite()
	}
	tab, err := attach(ctx, c, pages[0])
	if err != nil {
		return nil, err
	}
	tab.visit = v
	return tab, nil
}

func attach(ctx context.Context, c *conn, t targetInfo) (*Tab, error) {
	var attached struct{ SessionID string }
	if err := c.call(ctx, "", "Target.attachToTarget", params{"targetId": t.TargetID, "flatten": true}, &attached); err != nil {
		return nil, err
	}
	tab := &Tab{conn: c, session: attached.SessionID}
	var world struct{ ExecutionContextID int }
	if err := c.call(ctx, tab.session, "Page.createIsolatedWorld", params{"frameId": t.TargetID, "worldName": "deskhand"}, &world); err != nil {
		tab.leave(ctx)
		return nil, err
	}
	tab.world = world.ExecutionContextID
	return tab, nil
}

// leave detaches, having stopped the script if ctx ended before it did.
func (t *Tab) leave(ctx context.Context) {
	cut := ctx.Err() != nil
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), greetingLimit)
	defer cancel()
	if cut {
		_ = t.conn.call(ctx, t.session, "Runtime.terminateExecution", nil, nil) // It may have ended by itself.
	}
	_ = t.conn.call(ctx, "", "Target.detachFromTarget", params{"sessionId": t.session}, nil) // The tab may have closed.
}

func isVisible(ctx context.Context, c *conn, t targetInfo) bool {
	tab, err := attach(ctx, c, t)
	if err != nil {
		return false
	}
	defer tab.leave(ctx)
	value, err := tab.evaluate(ctx, params{"expression": "document.visibilityState", "contextId": tab.world})
	return err == nil && string(value) == `"visible"`
}

func isAt(ctx context.Context, c *conn, t targetInfo, w desktop.Window) bool {
	const frame = 48 // the most that decorations and shadows move a window's corner
	var at struct{ Bounds struct{ Left, Top int } }
	err := c.call(ctx, "", "Browser.getWindowForTarget", params{"targetId": t.TargetID}, &at)
	dx, dy := at.Bounds.Left-w.Bounds.Min.X, at.Bounds.Top-w.Bounds.Min.Y
	return err == nil && w.Placed && max(dx, -dx, dy, -dy) <= frame
}
