package console

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"deskhand/internal/config"
	"deskhand/internal/daemon"
	"deskhand/internal/desktop"
	"deskhand/internal/policy"
	"deskhand/internal/sandbox"
	"deskhand/internal/testdesk"
)

// The tests of this file use the built binary, a real app and a real MCP client.

func printedLink(tb testing.TB, h *testdesk.Deskhand) string {
	tb.Helper()
	r := h.Run("open", "--print")
	if r.Exit != 0 {
		tb.Fatalf("open --print: %+v", r)
	}
	return strings.TrimSpace(r.Stdout)
}

func press(probe *testdesk.Probe) testdesk.Args {
	return testdesk.Args{"window_id": probe.ID, "role": "button", "name": "Press"}
}

func TestSwitchAtThePageStopsAgentsUntilThePersonTurnsItOn(t *testing.T) {
	desk := testdesk.Shared(t)
	probe, h := desk.Probe(testdesk.GTK3), desk.Deskhand()
	agent := h.Connect()
	agent.Read(probe.ID, "Press")
	p := openTab(t, printedLink(t, h))
	p.shows(".live", "Live")
	p.click("[role=switch]", "")
	p.shows(".hero", "Computer use is off")
	agent.Refused(desktop.SwitchedOff, "click", press(probe))
	p.shows(".actions li", "Switched off")
	p.await(`$(".live img")`, "null")

	h.Run("stop")
	p.shows(".offline", "not answering")
	p = openTab(t, printedLink(t, h))
	p.shows(".hero", "Computer use is off")
	agent.Refused(desktop.SwitchedOff, "click", press(probe))
	if n := probe.State().Presses; n != 0 {
		t.Fatalf("the app got %d presses while the switch was off", n)
	}

	p.click("[role=switch]", "")
	p.shows(".hero", "Agents can use")
	agent.Do("click", press(probe))
	probe.Await("click", "button")
	h.Run("off")
	p.shows(".hero", "Computer use is off")
}

func TestPageShowsWhatAnAgentDoesButNotWhatItTypes(t *testing.T) {
	desk := testdesk.Shared(t)
	probe, h := desk.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: hostile}), desk.Deskhand()
	link := printedLink(t, h)
	p := openTab(t, link)
	agent := h.ConnectAs("scribe")
	agent.Read(probe.ID, "Press")
	p.shows(".agents", "scribe")
	p.shows(".permissions", "Taking pictures")
	p.shows(".live .caption", hostile)

	agent.Do("click", press(probe))
	p.await(`root.querySelectorAll(".thumbnails .point").length`, "1")
	at := testdesk.Middle(probe.Where("button"))
	p.await(fmt.Sprintf(`(({style}, image) => Math.hypot(parseFloat(style.left) * image.naturalWidth / 100 - %d,
		parseFloat(style.top) * image.naturalHeight / 100 - %d) < 4)($(".point"), $(".thumbnails img"))`, at.X, at.Y), "true")

	agent.Do("type_text", testdesk.Args{"window_id": probe.ID, "role": "textbox", "name": "Name", "text": "quince"})
	p.shows(".actions li", "6 characters")
	p.await(`root.innerHTML.includes("quince")`, "false")

	// The live view follows the app itself, with no call to prompt it.
	p.await(`(window.before = $(".live img").src).length > 0`, "true")
	probe.SetText("notes", "Changed by the person")
	p.await(`$(".live img").src !== before`, "true")

	_, ticket, _ := strings.Cut(link, "#")
	log, _ := os.ReadFile(filepath.Join(h.Home, "daemon.log"))
	told := string(log) + h.Run("status", "--json").Stdout + agent.Do("get_config", nil).Text
	if token := p.eval(`sessionStorage["deskhand.token"]`); len(token) < 20 || strings.Contains(told, token) || strings.Contains(told, ticket) {
		t.Errorf("the token %q or its ticket is in:\n%s", token, told)
	}
}

func TestStoppedDriverLeavesThePageUpAndLogsItsReturn(t *testing.T) {
	h := testdesk.Shared(t).Deskhand()
	p := openTab(t, printedLink(t, h))
	for _, restart := range []func(){func() { p.click(".driver button", "Start") }, func() { h.Run("call", "list_windows") }} {
		p.shows(".driver .badge", "Running")
		p.click(".driver button", "Stop")
		p.shows(".driver .badge", "Stopped")
		p.shows(".permissions", "Start the driver")
		restart()
	}
	p.shows(".driver .badge", "Running")
	p.shows(".driver .events", "Recovered")
}

func TestPageSaysWhyThereIsNoDesktop(t *testing.T) {
	h := testdesk.Shared(t).Deskhand()
	h.Env = []string{"DISPLAY="}
	p := openTab(t, printedLink(t, h))
	p.shows(".driver .badge", "No desktop")
	p.shows(".permissions", "DISPLAY")
}

func TestOpenPageKeepsTheDaemonAndAClosedOneLetsItGo(t *testing.T) {
	h := testdesk.Shared(t).Deskhand()
	p := openTab(t, printedLink(t, h))
	p.shows(".hero", "Agents can use")
	pid := h.DaemonPID()
	h.Configure("idle_timeout_ms = 1")
	p.await(`$("[name=idle_timeout_ms]").value`, "0.001")
	p.do(chromedp.Reload())
	p.shows(".hero", "Agents can use")
	if now := h.DaemonPID(); now != pid {
		t.Fatalf("the daemon %d became %d under an open page", pid, now)
	}
	p.check(chromedp.Cancel(p.ctx))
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

	p := openTab(t, printedLink(t, private))
	p.shows(".agents", "backstage")
	p.shows(".actions", "Private desktop")
	for _, image := range []string{".live img", ".thumbnails img"} {
		p.await(`$("`+image+`").naturalWidth`, fmt.Sprint(probe.Bounds().Dx()))
	}
	p.click("[role=switch]", "")
	p.shows(".hero", "Computer use is off")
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
