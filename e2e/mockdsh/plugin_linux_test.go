package mockdsh

import (
	"bytes"
	"encoding/json"
	"image"
	_ "image/png"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"deskhand/internal/testdesk"
)

type args = testdesk.Args

func (h *Host) text(command string) (text string) {
	h.Ask(command, nil, &text)
	return text
}

func (h *Host) screen(input string) string {
	var answer struct{ Kind, Text string }
	h.Ask("screen", input, &answer)
	return answer.Kind + ": " + answer.Text
}

func (h *Host) page(method string, params args) string {
	var answer json.RawMessage
	h.Ask("rpc", args{"method": method, "params": params}, &answer)
	return string(answer)
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from: %.1500s", part, text)
		}
	}
}

func TestThePluginOperatesAnAppAndOutlivesItsProcesses(t *testing.T) {
	desk := testdesk.Shared(t)
	probe := desk.Probe(testdesk.GTK3)
	probe.Resize(image.Pt(1100, 750))
	hand := desk.Deskhand()
	host := Start(t, hand, Options{Env: []string{"MOCK_API_KEY=sesame"}})
	if tools, slot := host.text("tools"), host.text("slot"); tools != "computer_use screen_now" || slot != "deskhand" {
		t.Fatalf("tools %q, slot %q", tools, slot)
	}
	if _, err := os.Stat(filepath.Join(hand.Home, "config.toml")); err == nil || hand.DaemonPID() != 0 {
		t.Error("loading the plugin wrote settings or started the daemon")
	}

	observe := args{"action": "observe", "pid": probe.PID(), "windowId": probe.ID, "query": "Press"}
	press := func(presses int) (seen Result) {
		t.Helper()
		var state struct {
			Elements []struct{ Token, Label string }
		}
		testdesk.Eventually(t, "the button is observed", func() bool {
			seen = host.Call("computer_use", observe)
			return json.Unmarshal([]byte(seen.Text), &state) == nil && len(state.Elements) > 0
		})
		click := args{"action": "click", "pid": probe.PID(), "windowId": probe.ID, "elementToken": state.Elements[len(state.Elements)-1].Token}
		has(t, host.Call("computer_use", click).Text, `"ok":true`)
		probe.AwaitState("the press counts", func(s testdesk.State) bool { return s.Presses == presses })
		return seen
	}
	size, _, err := image.DecodeConfig(bytes.NewReader(press(1).Picture))
	if area := size.Width * size.Height; err != nil || area > 640_000 || area < 600_000 {
		t.Errorf("a picture of %dx%d: %v", size.Width, size.Height, err)
	}
	var plain Result
	host.Ask("call", args{"name": "computer_use", "args": observe, "model": "text"}, &plain)
	if has(t, plain.Text, `"Press"`, "no picture"); plain.Picture != nil {
		t.Error("a model that reads only text got a picture")
	}
	has(t, host.Call("computer_use", args{"action": "fly"}).Error, "invalid_arguments: ")

	has(t, host.page("state", nil), `"enabled":true`)
	family := testdesk.Family(host.Cmd.Process.Pid)[1:]
	if len(family) < 2 {
		t.Fatalf("the server and the daemon are not among: %v", family)
	}
	for _, pid := range family {
		if env, err := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), "environ")); err != nil || bytes.Contains(env, []byte("sesame")) {
			t.Errorf("process %d has the host's key (%v)", pid, err)
		}
	}
	host.check(syscall.Kill(hand.DaemonPID(), syscall.SIGKILL))
	press(2)
	has(t, host.page("state", nil), `"enabled":true`)
	host.check(syscall.Kill(family[0], syscall.SIGKILL))
	press(3)

	has(t, host.screen(""), "success: Switch: on", "accessibility: yes", "Memory: off", hand.Home)
	has(t, host.screen(" off"), "success")
	has(t, host.Call("computer_use", observe).Error, "switched_off: ")
	has(t, host.screen(" on"), "error")
	has(t, host.screen(""), "Switch: off")
}

func TestThePluginsSettingsReachTheFileAndItsToolsFollowMemory(t *testing.T) {
	hand := testdesk.Shared(t).Deskhand().Configure("retention_days = 7\n")
	opts := Options{Config: args{"memory": true, "intervalSeconds": 60}}
	host := Start(t, hand, opts)
	has(t, host.text("tools"), "computer_use screen_get screen_now screen_search screen_timeline")
	has(t, host.screen(""), "Memory: on", "every 60 s, kept for 7 days")
	host.page("settings", args{"memory": false})
	testdesk.EventuallyEqual(t, "the tools", "computer_use screen_now", func() string { return host.text("tools") })

	has(t, Start(t, hand, opts).screen(""), "Memory: off")
	// An agent could have written this one.
	has(t, Start(t, hand, Options{Config: args{"retentionDays": 90}}).screen(""), "Waiting for your yes", "kept for 7 days")
}

func TestThePluginSaysWhyItCannotWork(t *testing.T) {
	desk := testdesk.Shared(t)
	hand, windows := desk.Deskhand(), args{"action": "windows"}

	misspelt := Start(t, hand, Options{Config: args{"excludeApp": []string{"signal"}}})
	has(t, misspelt.Call("computer_use", windows).Error, "bad_settings: ", "excludeApp")
	has(t, Start(t, hand, Options{SlotHolder: "cua"}).Call("computer_use", windows).Error, "unsupported: cua holds")
	has(t, Start(t, hand, Options{Env: []string{"DESKHAND_BIN=" + hand.Home}}).screen(""), "error: DESKHAND_BIN is "+hand.Home)

	bin := desk.Dir()
	early := Start(t, hand, Options{Env: []string{"DESKHAND_BIN=", "PATH=" + bin}})
	has(t, early.page("problem", nil), "was not found")
	has(t, early.page("state", nil), `"unreachable"`)
	early.check(os.Symlink(testdesk.Binary(t), filepath.Join(bin, "deskhand")))
	has(t, early.page("problem", nil), `"value":""`)
	has(t, early.text("tools"), "computer_use")
}

// route serves one of the plugin's routes, and returns what sends it a request: a POST if there is a body.
func (h *Host) route(prefix string) func(path, body string, header http.Header) string {
	var base string
	h.Ask("serve", prefix, &base)
	return func(path, body string, header http.Header) string {
		method := http.MethodGet
		if body != "" {
			method = http.MethodPost
		}
		request, err := http.NewRequestWithContext(h.tb.Context(), method, base+path, strings.NewReader(body))
		h.check(err)
		request.Header = header
		request.Close = true // An idle connection would keep the host from ending.
		response, err := http.DefaultClient.Do(request)
		h.check(err)
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		h.check(err)
		return response.Status + " " + response.Header.Get("Content-Type") + " " + string(answer)
	}
}

func TestThePluginServesOnlyThePagesFiles(t *testing.T) {
	files := Start(t, testdesk.Shared(t).Deskhand(), Options{}).route("/deskhand-page")
	get := func(path, site string) string { return files(path, "", http.Header{"Sec-Fetch-Site": {site}}) }
	has(t, get("/0/mount.js", "same-origin"), "200 OK text/javascript", "export function mount")
	has(t, get("/0/mount.js", "cross-site"), "403")
	has(t, get("/0/index.html", "same-origin"), "404")
	has(t, get("/0/none.js", "same-origin"), "404")
}

func TestThePageIsOnlyForThoseWhoAreLoggedInToDSH(t *testing.T) {
	const cookie = "login=1"
	host := Start(t, testdesk.Shared(t).Deskhand(), Options{Cookie: cookie})
	files, channel := host.route("/deskhand-page"), host.route("/deskhand")
	has(t, files("/0/mount.js", "", http.Header{}), "401")
	has(t, files("/0/mount.js", "", http.Header{"Cookie": {cookie}}), "200 OK")

	const call = `{"type": "client-request", "rpcId": "7", "method": "settings", "payload": {"retention_days": 3}}`
	loggedIn := http.Header{"Cookie": {cookie}, "Content-Type": {"application/json"}}
	has(t, channel("/settings", call, http.Header{"Content-Type": {"application/json"}}), "401")
	has(t, channel("/settings", call, http.Header{"Cookie": {cookie}, "Content-Type": {"text/plain"}}), "415")
	has(t, channel("/settings", call[1:], loggedIn), "400")
	const state = `{"type": "client-request", "rpcId": "8", "method": "state", "payload": {}}`
	has(t, channel("/state", state, loggedIn), `"retention_days":30`)

	has(t, channel("/settings", call, loggedIn), `200 OK application/json {"type":"server-response","rpcId":"7","result":{"ok":true,`)
	has(t, channel("/state", state, loggedIn), `"retention_days":3,`)
}
