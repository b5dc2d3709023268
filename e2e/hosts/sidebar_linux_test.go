//go:build long

package hosts

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

// A tab is DSH in a real Chromium on the user's desktop.
type tab struct {
	*user
	ctx context.Context //nolint:containedctx // chromedp's handle on a tab is a context.
}

// openDSH starts DSH's web app with one workspace, and shows it.
func (u *user) openDSH() tab {
	u.Helper()
	u.useDSH("text, image", "ui-onboarding: {welcomeNoticeVersion: '2026-08-13.1'}\n")
	u.write("invoices/march.txt", "")
	address := u.serve(u.command("dsh", "web", "--no-open", "--port", "0"), "dsh web: ")
	body, _ := json.Marshal(args{"type": "client-request", "rpcId": "1", "method": "workspace.create", "payload": args{"path": u.home("invoices")}})
	response, err := http.Post(strings.TrimSuffix(address, "/")+"/api/workspace.create", "application/json", strings.NewReader(string(body)))
	u.check(err)
	u.check(response.Body.Close())

	options := []chromedp.ExecAllocatorOption{
		chromedp.Env(u.desk.Env()...), chromedp.WindowSize(1280, 900), chromedp.Flag("accept-lang", "en-US"), chromedp.Flag("force-renderer-accessibility", true),
	}
	for _, flag := range testdesk.ChromiumFlags() {
		if name, value, ok := strings.Cut(strings.TrimPrefix(flag, "--"), "="); ok {
			options = append(options, chromedp.Flag(name, value))
		} else {
			options = append(options, chromedp.Flag(name, true))
		}
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	u.Cleanup(stop)
	ctx, _ := chromedp.NewContext(allocator)
	u.check(chromedp.Do(ctx, chromedp.Navigate(address)))
	p := tab{u, ctx}
	u.ArtifactDir() // A folder that is made now is removed after the last picture.
	u.Cleanup(func() { p.photograph("last") })
	return p
}

// photograph keeps a picture of the tab, for those who run the tests with -artifacts.
func (p tab) photograph(name string) {
	picture, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
	p.check(err)
	p.check(os.WriteFile(filepath.Join(p.ArtifactDir(), name+".png"), picture, 0o600))
}

// eval returns the value of an expression as text, or what it threw. In it, page is the Computer page's root.
func (p tab) eval(expression string) string {
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string](
		`{ const page = document.querySelector("[data-deskhand]")?.shadowRoot; String(`+expression+`) }`))
	if err != nil {
		return err.Error()
	}
	return value
}

func (p tab) await(expression, text string) {
	p.Helper()
	testdesk.EventuallyEqual(p, expression, text, func() string {
		if got := p.eval(expression); !strings.Contains(got, text) {
			return got
		}
		return text
	})
}

// click clicks the element that an expression gives, once the pointer can reach it.
func (p tab) click(element string) {
	p.Helper()
	var x, y float64
	testdesk.Eventually(p, element+" can be clicked", func() bool {
		_, err := fmt.Sscanf(p.eval(`(() => { const e = `+element+`, r = e.getBoundingClientRect(), at = [r.x + r.width / 2, r.y + r.height / 2];
			return e.contains(e.getRootNode().elementFromPoint(...at)) && at })()`), "%g,%g", &x, &y)
		return err == nil
	})
	p.check(chromedp.Do(p.ctx, chromedp.MouseClickXY(x, y)))
}

// say sends a line in the chat.
func (p tab) say(line string) {
	p.Helper()
	p.click(`document.querySelector("textarea:enabled:not([readonly])")`)
	p.check(chromedp.Do(p.ctx, chromedp.KeyEvent(line)))
	p.await(`document.querySelector("textarea").value`, strings.TrimSpace(line))
	p.check(chromedp.Do(p.ctx, chromedp.KeyEvent("\r")))
}

const (
	sidebarButton = `document.querySelector("button[aria-label=Computer]")`
	theSwitch     = `page.querySelector("[role=switch]")`
	wholeText     = `document.body.innerText`
)

func TestDSHsSidebarPageTurnsTheSwitchOff(t *testing.T) {
	u := newUser(t)
	u.useDSH("text", "")
	u.givePNPM()
	u.deskhand("install", "dsh")
	probe := u.desk.Probe(testdesk.GTK3)
	p := u.openDSH()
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
		p.await(wholeText, finished)
		return u.model.seen().results
	}

	typing := act(probe.Window, args{"action": "type", "text": "a"})
	steps := []step{call("screen_now", args{}), act(browser, args{"action": "key", "key": "tab"}), act(probe.Window, args{"action": "observe"}), typing}
	results := converse(steps...)
	u.has(results[0], probe.Title())
	u.has(results[1], string(desktop.Protected))
	probe.AwaitState("the letter arrives", func(s testdesk.State) bool { return s.Name == "a" })

	p.click(sidebarButton)
	p.await(theSwitch+".ariaChecked", "true")
	p.await(`page.querySelector("img")?.naturalWidth > 0`, "true")
	p.photograph("on")

	// The page finds its way to a new daemon by itself.
	u.check(syscall.Kill(u.hand.DaemonPID(), syscall.SIGKILL))
	p.await(theSwitch+`.ariaChecked + " " + page.querySelectorAll("img[src]").length`, "true 0")
	p.click(theSwitch)
	p.await(theSwitch+".ariaChecked", "false")
	p.photograph("off")

	if u.has(converse(append(steps, typing)...)[len(steps)], string(desktop.SwitchedOff)); probe.State().Name != "a" {
		t.Error("the app got input while the switch was off")
	}
	p.say("/screen ")
	p.await(wholeText, "Switch: off")
}

func TestDSHsSidebarPageExplainsAMissingProgram(t *testing.T) {
	u := newUser(t)
	u.useDSH("text", "")
	u.givePNPM()
	u.run("dsh", "plugin", "--profile", "web", "add", filepath.Join(testdesk.Module(), "integrations", "dsh"), "--offline")
	p := u.openDSH()
	p.click(sidebarButton)
	p.await(wholeText, "The deskhand program was not found")
	p.photograph("missing")

	u.check(os.Symlink(testdesk.Binary(t), filepath.Join(u.bin, "deskhand")))
	p.click(`document.querySelector(".deskhand-problem button")`)
	p.await(theSwitch+".ariaChecked", "true")
}
