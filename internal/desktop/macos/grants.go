//go:build darwin || linux

package macos

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/macos/sys"
)

// A grant is a privacy permission that only the person can give.
type grant struct {
	ability string
	title   string // its name in System Settings
	pane    string
	has     func(lib *sys.Lib, prompt bool) (bool, error)
	then    string // what else it takes
}

var (
	accessibility = grant{
		ability: desktop.AbilityAccessibility, title: "Accessibility", pane: "Privacy_Accessibility", has: (*sys.Lib).Trusted,
	}
	screenRecording = grant{
		ability: desktop.AbilityScreenRecording, title: "Screen Recording", pane: "Privacy_ScreenCapture", has: (*sys.Lib).MayRecord,
		then: ", then restart it",
	}
)

// need returns the refusal for a grant that is missing, or nil.
func (m *mac) need(g grant) error {
	if ok, err := g.has(m.lib, false); ok || err != nil {
		return err
	}
	return m.lacks(g)
}

func (m *mac) lacks(g grant) error {
	return desktop.PermissionMissing.Errorf("macOS has not granted %s. Ask the person: %s. check_permissions opens that pane",
		g.title, g.fix(holder(m.lib)))
}

func (g grant) fix(holder string) string {
	return fmt.Sprintf("turn on %q in System Settings > Privacy & Security > %s%s", holder, g.title, g.then)
}

// holder names what must get the grants: macOS gives them to the app that is
// responsible for a process, which is the terminal or host that started it.
func holder(lib *sys.Lib) string {
	if p, _ := lib.Process(lib.Responsible(os.Getpid())); p.Path != "" {
		return cmp.Or(appName(p.Path), p.Path)
	}
	for pid, steps := os.Getppid(), 0; pid > 1 && steps < 64; steps++ {
		p, _ := lib.Process(pid)
		if name := appName(p.Path); name != "" {
			return name
		}
		pid = p.Parent
	}
	// Launch Services sets this for an app, and a detached daemon still has it.
	self, _ := os.Executable()
	return cmp.Or(os.Getenv("__CFBundleIdentifier"), self, "deskhand")
}

// appName returns the outermost app that a program lies in, or "".
func appName(program string) string {
	if bundle, _, ok := strings.Cut(program, ".app/"); ok {
		return filepath.Base(bundle)
	}
	return ""
}

// Grants tells what macOS allows this process, without asking the person.
func Grants() desktop.Grants { return grantsOn(thisMac()) }

func grantsOn(s system) desktop.Grants {
	lib, err := sys.Load(s.resolve)
	if err != nil {
		return desktop.Grants{}
	}
	defer lib.Close()
	grants := desktop.Grants{Holder: holder(lib)}
	_, noSession := lib.Session()
	for _, g := range []grant{accessibility, screenRecording} {
		if noSession == nil {
			if ok, _ := g.has(lib, false); ok {
				continue
			}
		}
		grants.Missing = append(grants.Missing, g.ability)
	}
	return grants
}

// Checks implements [desktop.Checker].
func (m *mac) Checks(ctx context.Context, prompt bool) []desktop.Check {
	name := holder(m.lib)
	var checks []desktop.Check
	for _, g := range []grant{accessibility, screenRecording} {
		ok, err := g.has(m.lib, prompt)
		c := desktop.Check{Ability: g.ability, OK: ok, Detail: fmt.Sprintf("%q has the %s grant", name, g.title)}
		switch {
		case err != nil:
			c = broken(g.ability, err)
		case !ok:
			c.Detail, c.Fix = fmt.Sprintf("%q lacks the %s grant", name, g.title), g.fix(name)
			if prompt {
				// macOS asks only once, so the pane is opened too. It shows one at a time.
				prompt = false
				url := "x-apple.systempreferences:com.apple.preference.security?" + g.pane
				if exec.CommandContext(ctx, m.open, url).Run() == nil {
					c.Detail += "; its pane is now open"
				}
			}
		}
		checks = append(checks, c)
	}
	checks = append(checks, m.inputChecks(checks[0])...)
	if m.listen() != nil {
		checks = append(checks, desktop.Check{
			Ability: "off_chord", Detail: fmt.Sprintf("macOS does not let %q hear the keyboard", name),
			Fix: cmp.Or(checks[0].Fix, grant{title: "Input Monitoring"}.fix(name)),
		})
	}
	return checks
}

func (m *mac) inputChecks(trust desktop.Check) []desktop.Check {
	foreground := trust
	if err := m.lib.CanPost(); err != nil {
		foreground = broken(desktop.AbilityInput, err)
	}
	background := foreground
	foreground.Ability, background.Ability = desktop.AbilityInput, desktop.AbilityBackgroundInput
	if !foreground.OK {
		return []desktop.Check{foreground, background}
	}
	foreground.Detail = "keys and pointer"
	if on, _ := m.lib.SecureInput(); on {
		foreground.Detail += "; an app has secure input on, so it takes no keys and the off chord is not heard"
	}
	background.Detail = "element actions everywhere; keys and clicks except in Chromium, Electron and Catalyst apps; no drags"
	if m.lib.CanAim() != nil {
		background.Detail = "element actions everywhere; keys except in Chromium, Electron and Catalyst apps; no clicks"
	}
	return []desktop.Check{foreground, background}
}

func broken(ability string, err error) desktop.Check {
	return desktop.Check{Ability: ability, Detail: desktop.AsRefusal(err).Cause.Error(), Fix: "use macOS 13 or later, and the latest deskhand"}
}
