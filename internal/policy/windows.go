package policy

import (
	"strings"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
)

// PageMarker is in the title of the Computer page, and is the name of its root
// element wherever it is mounted.
const PageMarker = "deskhand · Computer"

// hostMarker is in the title of a browser tab that shows DeepSeek Harness.
const hostMarker = "DeepSeek Harness"

// Rules are the limits in force for one call.
type Rules struct{ config.Settings }

// ExcludesApp reports whether an app with these names is never to be listed,
// read, pictured, driven or stored.
func (r Rules) ExcludesApp(names ...string) bool {
	return MatchApp(passwordManagers, names...) || MatchApp(r.ExcludeApps, names...)
}

// Ignores reports whether screen_now and memory read the window behind w.
func (r Rules) Ignores(w desktop.Window) bool {
	return isShell(w) || showsHost(w) || strings.Contains(w.Title, PageMarker) || MatchApp(r.IgnoreApps, w.App, w.AppID)
}

// IsBrowser reports whether w belongs to a web browser.
func IsBrowser(w desktop.Window) bool {
	return IsChromium(w.App, w.AppID) || MatchApp(otherBrowsers, w.App, w.AppID)
}

func isShell(w desktop.Window) bool {
	return w.Kind == desktop.ShellWindow || MatchApp(shells, w.App, w.AppID)
}

func showsHost(w desktop.Window) bool {
	return MatchApp(agentHosts, w.App, w.AppID) || strings.Contains(w.Title, hostMarker) && IsBrowser(w)
}

// NeedsTree reports whether only w's tree can tell if w is excluded.
func (r Rules) NeedsTree(w desktop.Window) bool { return len(r.ExcludeSites) > 0 && IsBrowser(w) }

// Read refuses a window that may not be read or pictured.
func (r Rules) Read(w desktop.Window) error {
	switch {
	case r.ExcludesApp(w.App, w.AppID):
		return refuse("the person has excluded this app")
	case MatchApp(credentialPrompts, w.App, w.AppID):
		return refuse("this window asks the person for a credential or a permission")
	case showsPasswords(w), isCredentialManager(w):
		return refuse("this window shows the person's saved passwords")
	case strings.Contains(w.Title, PageMarker):
		return errPage
	}
	return nil
}

// ExcludedSite is the refusal for a page on an excluded site.
func ExcludedSite() error { return refuse("the person has excluded this site") }

// Launch refuses to start an app, given by its names, that could not be driven.
func (r Rules) Launch(names ...string) error {
	for _, name := range names {
		if err := r.Drive(desktop.Window{App: name}, 0); err != nil {
			return err
		}
	}
	return nil
}

// Kill refuses to end a process that is not an ordinary app of the person's.
func Kill(p desktop.Process, hasWindow, runsAgent bool) error {
	switch {
	case runsAgent:
		return refuse("this process runs the agent itself")
	case !p.Mine:
		return refuse("this process belongs to another user")
	case !hasWindow:
		return refuse("this process has no window, and only apps can be ended")
	}
	return nil
}

var errPage = refuse("this window shows deskhand's own controls")

// Drive refuses a window that may get no input. hostPID is the process that shows
// the calling agent's own window, or 0.
func (r Rules) Drive(w desktop.Window, hostPID int) error {
	switch {
	case isShell(w):
		return refuse("this window is part of the desktop itself")
	case mayGrant(w):
		return refuse("this may be a pane where the person grants permissions")
	case showsHost(w) || hostPID != 0 && w.PID == hostPID:
		return refuse("this window belongs to the agent's own host")
	}
	return r.Read(w)
}

// Content refuses a window for what it shows. tree is nil if it cannot be read.
func (r Rules) Content(w desktop.Window, tree *desktop.Element) error {
	located := false
	for e := range tree.All() {
		if e.Name == PageMarker && !e.Role.Interactive() && e.Role != desktop.Text && !e.State.Has(desktop.Offscreen) {
			return errPage
		}
		located = located || e.Role == desktop.Document && e.URL != ""
	}
	if !located && w.Kind == desktop.NormalWindow && r.NeedsTree(w) {
		return refuse("the person has excluded some sites, and this browser does not say which one it shows")
	}
	return r.Frames(tree)
}

// Frames refuses a tree, or a part of one, that holds a page of an excluded site.
func (r Rules) Frames(tree *desktop.Element) error {
	if len(r.ExcludeSites) == 0 {
		return nil
	}
	for e := range tree.All() {
		if e.Role == desktop.Document && r.ExcludesURL(e.URL) {
			return ExcludedSite()
		}
	}
	return nil
}
