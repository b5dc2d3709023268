//go:build long

package hosts

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"deskhand/internal/console/consoletest"
	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

// A tab is DSH in a real Chromium on the user's desktop.
type tab struct {
	*user
	page, dsh *consoletest.Tab // the Computer page, and DSH around it
}

// openDSH starts DSH's web app with one workspace and some more variables, and shows it.
func (u *user) openDSH(env ...string) tab {
	u.Helper()
	u.useDSH("text, image", "ui-onboarding: {welcomeNoticeVersion: '2026-08-13.1'}\n")
	u.write("invoices/march.txt", "")
	address := u.serve(u.command(append(env, "dsh", "web", "--no-open", "--port", "0")...), "dsh web: ")
	body, _ := json.Marshal(args{"type": "client-request", "rpcId": "1", "method": "workspace.create", "payload": args{"path": u.home("invoices")}})
	response, err := http.Post(strings.TrimSuffix(address, "/")+"/api/workspace.create", "application/json", strings.NewReader(string(body)))
	u.check(err)
	u.check(response.Body.Close())

	page := consoletest.OpenOn(u.T, u.desk, address)
	p := tab{u, page, page.Host()}
	u.ArtifactDir() // A folder that is made now is removed after the last picture.
	u.Cleanup(func() { p.photograph("last") })
	return p
}

// photograph keeps a picture of the tab, for those who run the tests with -artifacts.
func (p tab) photograph(name string) {
	p.check(os.WriteFile(filepath.Join(p.ArtifactDir(), name+".png"), p.dsh.Screenshot(), 0o600))
}

// say sends a line in the chat.
func (p tab) say(line string) {
	p.Helper()
	p.dsh.Click("textarea:enabled:not([readonly])", "")
	p.dsh.Keys(line)
	p.dsh.Await(`$("textarea").value.trim()`, strings.TrimSpace(line))
	p.dsh.Keys("\r")
}

const (
	sidebarButton = "button[aria-label=Computer]"
	theSwitch     = "[role=switch]"
	switchState   = `$("` + theSwitch + `").ariaChecked`
)

func TestDSHsSidebarPageTurnsTheSwitchOff(t *testing.T) {
	t.Run("as installed", func(t *testing.T) { turnTheSwitchOff(t, newUser(t)) })
	t.Run("with a login", func(t *testing.T) {
		u := newUser(t)
		turnTheSwitchOff(t, u, "NODE_OPTIONS=--import="+u.module("login.js"))
	})
}

func turnTheSwitchOff(t *testing.T, u *user, env ...string) {
	u.useDSH("text", "")
	u.givePNPM()
	u.deskhand("install", "dsh")
	probe := u.desk.Probe(testdesk.GTK3)
	p := u.openDSH(env...)
	browser := u.desk.AwaitWindow("DeepSeek Harness")
	browser.Activate()
	act := func(w testdesk.Window, more args) step {
		more["pid"], more["windowId"] = w.PID(), w.ID
		return call("computer_use", more)
	}
	converse := func(steps ...step) []string {
		u.model.script(steps...)
		p.say("Go on.")
		testdesk.Eventually(t, "the script ends", func() bool { return len(u.model.seen().results) == len(steps) })
		p.dsh.Shows("body", finished)
		return u.model.seen().results
	}

	typing := act(probe.Window, args{"action": "type", "text": "a"})
	steps := []step{call("screen_now", args{}), act(browser, args{"action": "key", "key": "tab"}), act(probe.Window, args{"action": "observe"}), typing}
	results := converse(steps...)
	u.has(results[0], probe.Title())
	u.has(results[1], string(desktop.Protected))
	probe.AwaitState("the letter arrives", func(s testdesk.State) bool { return s.Name == "a" })

	p.dsh.Click(sidebarButton, "")
	p.page.Await(switchState, "true")
	p.page.Await(`$("img")?.naturalWidth > 0`, "true")
	p.photograph("on")

	// The page finds its way to a new daemon by itself.
	u.check(syscall.Kill(u.hand.DaemonPID(), syscall.SIGKILL))
	p.page.Await(switchState+` + " " + root.querySelectorAll("img[src]").length`, "true 0")
	p.page.Click(theSwitch, "")
	p.page.Await(switchState, "false")
	p.photograph("off")

	if u.has(converse(append(steps, typing)...)[len(steps)], string(desktop.SwitchedOff)); probe.State().Name != "a" {
		t.Error("the app got input while the switch was off")
	}
	p.say("/screen ")
	p.dsh.Shows("body", "Switch: off")
}

func TestDSHsSidebarPageExplainsAMissingProgram(t *testing.T) {
	u := newUser(t)
	u.useDSH("text", "")
	u.givePNPM()
	u.run("dsh", "plugin", "--profile", "web", "add", filepath.Join(testdesk.Module(), "integrations", "dsh"), "--offline")
	p := u.openDSH()
	p.dsh.Click(sidebarButton, "")
	p.dsh.Shows("body", "The deskhand program was not found")
	p.photograph("missing")

	u.check(os.Symlink(testdesk.Binary(t), filepath.Join(u.bin, "deskhand")))
	p.dsh.Click(".deskhand-problem button", "")
	p.page.Await(switchState, "true")
}
