package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"deskhand/internal/desktop"
	"deskhand/internal/driver"
	"deskhand/internal/policy"
)

func systemTools() []*tool {
	reads := func(name, description string, whileOff bool) tool {
		return tool{whileOff: whileOff, Name: name, Description: description, ReadOnly: true}
	}
	return []*tool{
		define[bringToFront](tool{sets: inCore, Name: "bring_to_front",
			Description: "Raise and focus a window. This takes the person's focus, and other tools do not need it."}),
		define[getAccessibilityTree](reads("get_accessibility_tree", "List the running apps and their windows that are on screen.", false)),
		define[getScreenSize](reads("get_screen_size", "Get the main display's size and scale factor.", false)),
		define[getCursorPosition](reads("get_cursor_position", "Get the position of the person's pointer on the screen.", false)),
		define[checkPermissions](reads("check_permissions", "Say what deskhand can do on this desktop, and the fix for what it cannot.", true)),
		define[getConfig](reads("get_config", "Get the switch and this client's settings.", true)),
		define[setConfig](tool{whileOff: true, Name: "set_config", Description: "Change this client's picture settings. No tool changes the person's settings."}),
		define[checkForUpdate](reads("check_for_update", "Get deskhand's version. It never goes online.", true)),
		define[startSession](tool{whileOff: true, Name: "start_session", Description: "Open a named scope for a cursor, a recording and picture settings. No call needs one."}),
		define[endSession](tool{whileOff: true, Name: "end_session", Description: "Close a session, with its cursor, recording and picture settings."}),
	}
}

type bringToFront struct{ target }

func (a bringToFront) run(ctx context.Context, c *call) (Reply, error) {
	w, err := c.driver.BringToFront(ctx, c.who, a.window())
	if err != nil {
		return Reply{}, err
	}
	c.record.Window, c.record.Effect = w, driver.Confirmed
	return say("brought to front %s: %s", windowLine(w), driver.Confirmed)
}

type getAccessibilityTree struct{}

func (getAccessibilityTree) run(ctx context.Context, c *call) (Reply, error) {
	return listWindows{OnScreenOnly: true}.run(ctx, c)
}

type getScreenSize struct{}

func (getScreenSize) run(ctx context.Context, c *call) (Reply, error) {
	size, scale, err := c.driver.ScreenSize(ctx, c.who)
	return Reply{Text: fmt.Sprintf("screen %dx%d scale_factor=%g", size.X, size.Y, scale)}, err
}

type getCursorPosition struct{}

func (getCursorPosition) run(ctx context.Context, c *call) (Reply, error) {
	at, err := c.driver.PointerPosition(ctx, c.who)
	return Reply{Text: fmt.Sprintf("pointer x=%d y=%d", at.X, at.Y)}, err
}

type checkPermissions struct {
	Prompt *bool `json:"prompt" doc:"Ask the system to prompt for a missing grant; true by default."`
}

func (a checkPermissions) run(ctx context.Context, c *call) (Reply, error) {
	checks, err := c.service.Checks(ctx, *cmp.Or(a.Prompt, new(true)))
	var b strings.Builder
	for _, check := range checks {
		fmt.Fprintf(&b, "%s=%t%s%s\n", check.Ability, check.OK, flag(check.Detail != "", ": "+check.Detail), flag(check.Fix != "", ". Fix: "+check.Fix))
	}
	return Reply{Text: b.String()}, err
}

// Checks says what works on this desktop. It tells nothing of the screen.
func (s *Service) Checks(ctx context.Context, prompt bool) ([]desktop.Check, error) {
	checks, err := s.Driver.Checks(ctx, prompt)
	s.offChord.mu.Lock()
	defer s.offChord.mu.Unlock()
	if err == nil && s.offChord.err != nil {
		checks = append(checks, desktop.Check{
			Ability: "off_chord", Detail: desktop.AsRefusal(s.offChord.err).Cause.Error(),
			Fix: "choose another off_chord in the settings, or bind a desktop shortcut to `deskhand off`",
		})
	}
	return checks, err
}

// An AppCheck says what works in one open app.
type AppCheck struct {
	App     string        `json:"app"`
	PID     int           `json:"pid"`
	Tree    desktop.Check `json:"tree"`
	Picture desktop.Check `json:"picture"`
}

// CheckApps tries the front window of each open app.
func (c *Client) CheckApps(ctx context.Context) ([]AppCheck, error) {
	k := c.newCall("doctor", nil)
	windows, err := k.driver.Windows(ctx, k.who)
	var checks []AppCheck
	seen := map[int]bool{}
	for _, w := range windows {
		if w.Kind == desktop.ShellWindow || seen[w.PID] {
			continue
		}
		seen[w.PID] = w.PID != 0
		o, err := k.aside(ctx, driver.Look{WindowID: w.ID, Tree: true, Picture: true})
		if err != nil {
			o = &driver.Observation{NoTree: err, NoPicture: err}
		}
		checks = append(checks, AppCheck{App: w.App, PID: w.PID, Tree: checkOf("tree", o.NoTree), Picture: checkOf("picture", o.NoPicture)})
	}
	return checks, err
}

// checkOf splits a refusal into its cause and its next step.
func checkOf(ability string, err error) desktop.Check {
	if err == nil {
		return desktop.Check{Ability: ability, OK: true}
	}
	detail, fix, _ := strings.Cut(desktop.AsRefusal(err).Cause.Error(), ". ")
	return desktop.Check{Ability: ability, Detail: detail, Fix: fix}
}

type getConfig struct{}

func (getConfig) run(_ context.Context, c *call) (Reply, error) {
	rules, err := c.driver.Rules(c.who)
	return Reply{Text: c.configText(rules)}, err
}

// configText leaves out the exclusions, which would tell the agent what is hidden from it.
func (c *call) configText(r policy.Rules) string {
	p := c.preferences()
	return fmt.Sprintf("enabled=%t\nmemory=%t\ncapture_mode=%s\nmax_image_dimension=%d\nidle_timeout_ms=%d\nversion=%s",
		r.Enabled, r.Memory, p.captureMode, *cmp.Or(p.maxImageDimension, &r.MaxImageDimension), r.IdleTimeoutMS, c.service.opts.Version)
}

type setConfig struct {
	CaptureMode       string `json:"capture_mode" enum:"som ax vision" doc:"The default of get_window_state."`
	MaxImageDimension *int   `json:"max_image_dimension" range:"-1 32768" doc:"A picture's longest side. 0: native size; -1: the default caps."`
	PIP               bool   `json:"experimental_pip" arg:"inert"`
	PIPGeometry       string `json:"experimental_pip_geometry" arg:"inert"`
}

func (a setConfig) run(ctx context.Context, c *call) (Reply, error) {
	c.state.mu.Lock()
	p := &c.session.preferences
	p.captureMode, p.maxImageDimension = cmp.Or(a.CaptureMode, p.captureMode), cmp.Or(a.MaxImageDimension, p.maxImageDimension)
	c.state.mu.Unlock()
	return getConfig{}.run(ctx, c)
}

type checkForUpdate struct{}

func (checkForUpdate) run(_ context.Context, c *call) (Reply, error) {
	return say("deskhand %s. It never goes online, so it does not know of a later version: update_available=unknown", c.service.opts.Version)
}
