package console

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"deskhand/internal/config"
	"deskhand/internal/console/consoletest"
	"deskhand/internal/daemon"
	"deskhand/internal/desktop"
	"deskhand/internal/policy"
	"deskhand/internal/sandbox"
	"deskhand/internal/testdesk"
)

// The tests of this file use the built binary, a real app and a real MCP client.

func press(probe *testdesk.Probe) testdesk.Args {
	return testdesk.Args{"window_id": probe.ID, "role": "button", "name": "Press"}
}

func TestSwitchAtThePageStopsAgentsUntilThePersonTurnsItOn(t *testing.T) {
	desk := testdesk.Shared(t)
	probe, h := desk.Probe(testdesk.GTK3), desk.Deskhand()
	agent := h.Connect()
	agent.Read(probe.ID, "Press")
	p := consoletest.Open(t, consoletest.Link(t, h))
	p.Shows(".live", "Live")
	p.Click("[role=switch]", "")
	p.Shows(".hero", "Computer use is off")
	agent.Refused(desktop.SwitchedOff, "click", press(probe))
	p.Shows(".actions li", "Switched off")
	p.Await(`$(".live img")`, "null")

	h.Run("stop")
	p.Shows(".offline", "not answering")
	p = consoletest.Open(t, consoletest.Link(t, h))
	p.Shows(".hero", "Computer use is off")
	agent.Refused(desktop.SwitchedOff, "click", press(probe))
	if n := probe.State().Presses; n != 0 {
		t.Fatalf("the app got %d presses while the switch was off", n)
	}

	p.Click("[role=switch]", "")
	p.Shows(".hero", "Agents can use")
	agent.Do("click", press(probe))
	probe.Await("click", "button")
	h.Run("off")
	p.Shows(".hero", "Computer use is off")
}

func TestPageShowsWhatAnAgentDoesButNotWhatItTypes(t *testing.T) {
	desk := testdesk.Shared(t)
	probe, h := desk.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: hostile}), desk.Deskhand()
	link := consoletest.Link(t, h)
	p := consoletest.Open(t, link)
	agent := h.ConnectAs("scribe")
	agent.Read(probe.ID, "Press")
	p.Shows(".agents", "scribe")
	p.Shows(".permissions", "Taking pictures")
	p.Shows(".live .caption", hostile)

	agent.Do("click", press(probe))
	p.Await(`root.querySelectorAll(".thumbnails .point").length`, "1")
	at := testdesk.Middle(probe.Where("button"))
	p.Await(fmt.Sprintf(`(({style}, image) => Math.hypot(parseFloat(style.left) * image.naturalWidth / 100 - %d,
		parseFloat(style.top) * image.naturalHeight / 100 - %d) < 4)($(".point"), $(".thumbnails img"))`, at.X, at.Y), "true")

	agent.Do("type_text", testdesk.Args{"window_id": probe.ID, "role": "textbox", "name": "Name", "text": "quince"})
	p.Shows(".actions li", "6 characters")
	p.Await(`root.innerHTML.includes("quince")`, "false")

	// The live view follows the app itself, with no call to prompt it.
	p.Await(`(window.before = $(".live img").src).length > 0`, "true")
	probe.SetText("notes", "Changed by the person")
	p.Await(`$(".live img").src !== before`, "true")

	_, ticket, _ := strings.Cut(link, "#")
	log, _ := os.ReadFile(filepath.Join(h.Home, "daemon.log"))
	told := string(log) + h.Run("status", "--json").Stdout + agent.Do("get_config", nil).Text
	if token := p.Eval(`sessionStorage["deskhand.token"]`); len(token) < 20 || strings.Contains(told, token) || strings.Contains(told, ticket) {
		t.Errorf("the token %q or its ticket is in:\n%s", token, told)
	}
}

func TestStoppedDriverLeavesThePageUpAndLogsItsReturn(t *testing.T) {
	h := testdesk.Shared(t).Deskhand()
	p := consoletest.Open(t, consoletest.Link(t, h))
	for _, restart := range []func(){func() { p.Click(".driver button", "Start") }, func() { h.Run("call", "list_windows") }} {
		p.Shows(".driver .badge", "Running")
		p.Click(".driver button", "Stop")
		p.Shows(".driver .badge", "Stopped")
		p.Shows(".permissions", "Start the driver")
		restart()
	}
	p.Shows(".driver .badge", "Running")
	p.Shows(".driver .events", "Recovered")
}

func TestPageOffersTheOffChordOnlyWhileItWorks(t *testing.T) {
	desk := testdesk.Start(t)
	desk.Deskhand().Run("call", "list_windows") // Another installation takes the default chord.
	p := consoletest.Open(t, consoletest.Link(t, desk.Deskhand()))
	p.Shows(".permissions", "Keys that turn the switch off")
	p.Await(`$(".chord").checkVisibility()`, "false")
	p.Click("#tab-settings", "")
	p.Fill("off_chord", "ctrl+shift+f12"+kb.Enter)
	p.Shows(".chord", "F12")
}

func TestPageSaysWhyThereIsNoDesktop(t *testing.T) {
	h := testdesk.Shared(t).Deskhand()
	h.Env = []string{"DISPLAY="}
	p := consoletest.Open(t, consoletest.Link(t, h))
	p.Shows(".driver .badge", "No desktop")
	p.Shows(".permissions", "DISPLAY")
}

func TestOpenPageKeepsTheDaemonAndAClosedOneLetsItGo(t *testing.T) {
	h := testdesk.Shared(t).Deskhand()
	p := consoletest.Open(t, consoletest.Link(t, h))
	p.Shows(".hero", "Agents can use")
	pid := h.DaemonPID()
	h.Configure("idle_timeout_ms = 1")
	p.Await(`$("[name=idle_timeout_ms]").value`, "0.001")
	p.Do(chromedp.Reload())
	p.Shows(".hero", "Agents can use")
	if now := h.DaemonPID(); now != pid {
		t.Fatalf("the daemon %d became %d under an open page", pid, now)
	}
	p.Close()
	testdesk.EventuallyEqual(t, "the daemon's pid", 0, h.DaemonPID)
}

func TestPrivateDesktopIsWatchedAndBoundByThePage(t *testing.T) {
	own := testdesk.Shared(t).Deskhand()
	desk := testdesk.Start(t, sandbox.Options{Env: []string{"DESKHAND_SANDBOX=1"}})
	probe, private := desk.Probe(testdesk.GTK3), desk.Deskhand()
	private.Home = own.Home
	if r := private.Run("open", "--print"); r.Exit != 1 || !strings.Contains(r.Stderr, "your own desktop") {
		t.Errorf("with no daemon on the person's desktop, open gave %+v", r)
	}
	agent := private.ConnectAs("backstage")
	agent.Read(probe.ID, "Press")
	own.Run("call", "get_config")

	p := consoletest.Open(t, consoletest.Link(t, private))
	p.Shows(".agents", "backstage")
	p.Shows(".actions", "Private desktop")
	for _, image := range []string{".live img", ".thumbnails img"} {
		p.Await(`$("`+image+`").naturalWidth`, fmt.Sprint(probe.Bounds().Dx()))
	}
	p.Click("[role=switch]", "")
	p.Shows(".hero", "Computer use is off")
	agent.Refused(desktop.SwitchedOff, "click", press(probe))
}

func TestOpenStartsABrowserThatAgentsCannotUse(t *testing.T) {
	desk := testdesk.Shared(t)
	h := desk.Deskhand()
	opener := desk.File("xdg-open", "#!/bin/sh\nprintf %s \"$1\" > \"$0.link\"\n")
	h.Env = []string{"PATH=" + filepath.Dir(opener)}
	if r := h.Run("open"); r.Exit != 1 || !strings.Contains(r.Stderr, "--print") {
		t.Errorf("with no opener, open gave %+v", r)
	}
	if err := os.Chmod(opener, 0o700); err != nil {
		t.Fatal(err)
	}
	if r := h.Run("open"); r != (testdesk.Result{}) {
		t.Fatalf("open gave %+v", r)
	}
	var link []byte
	testdesk.Eventually(t, "the opener has the link", func() bool {
		link, _ = os.ReadFile(opener + ".link")
		return len(link) > 0
	})

	desk.Chromium(string(link))
	window, agent := desk.AwaitWindow(policy.PageMarker), h.Connect()
	agent.Refused(desktop.Protected, "get_window_state", testdesk.Args{"window_id": window.ID})
	agent.Refused(desktop.Protected, "click", testdesk.Args{"window_id": window.ID, "x": 100, "y": 220})
	agent.Refused(desktop.Protected, "press_key", testdesk.Args{"window_id": window.ID, "key": "space"})
}

func TestSocketAnswersThePagesCalls(t *testing.T) {
	desk := testdesk.Shared(t)
	h := desk.Deskhand()
	h.Run("call", "get_config")
	conn, err := daemon.At(config.In(h.Home), desk.Env(), daemon.Build{}).Dial(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if _, err := forward[config.Settings](t.Context(), conn, "settings", object{"enabled": false}); err != nil {
		t.Fatal(err)
	}
	var status struct{ Enabled bool }
	if err := json.Unmarshal([]byte(h.Run("status", "--json").Stdout), &status); err != nil || status.Enabled {
		t.Errorf("the status is %+v, %v", status, err)
	}
}
