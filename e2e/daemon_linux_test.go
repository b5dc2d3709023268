package e2e

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image/png"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

// daemonStatus is a part of `deskhand status --json`.
type daemonStatus struct {
	Enabled    bool
	PID        int
	Goroutines int
	Privates   []string `json:"private_desktops"`
}

func statusOf(tb testing.TB, hand *testdesk.Deskhand) (s daemonStatus) {
	tb.Helper()
	if err := json.Unmarshal([]byte(hand.Run("status", "--json").Stdout), &s); err != nil {
		tb.Fatal(err)
	}
	return s
}

// startCall makes a call in the background.
func startCall(tb testing.TB, agent *testdesk.Agent, tool string, args testdesk.Args) <-chan testdesk.Reply {
	tb.Helper()
	ended := make(chan testdesk.Reply, 1)
	go func() {
		reply, err := agent.Try(tb.Context(), tool, args)
		if err != nil {
			reply.Text = err.Error()
		}
		ended <- reply
	}()
	return ended
}

// startSlowTyping returns once the first of many keys has reached the probe.
func startSlowTyping(tb testing.TB, agent *testdesk.Agent, probe *testdesk.Probe) <-chan testdesk.Reply {
	tb.Helper()
	probe.Forget()
	ended := startCall(tb, agent, "type_text", testdesk.Args{"window_id": probe.ID, "text": "a" + strings.Repeat("b", 249), "delay_ms": 200})
	testdesk.Eventually(tb, "the first key", func() bool { return len(probe.Keys()) > 0 })
	return ended
}

func TestAHostThatStripsTheEnvironmentReachesTheSameDaemon(t *testing.T) {
	desk := testdesk.Start(t)
	probe, hand := desk.Probe(testdesk.GTK3), desk.Deskhand()
	var pid int
	for _, kept := range []string{"", `DISPLAY="$DISPLAY.0"`} {
		// The shell stands for the host: it has the session's variables and passes on none.
		host := desk.Command("sh", "-c", `env -i DESKHAND_HOME="$1" `+kept+` "$0" mcp; exit`, testdesk.Binary(t), hand.Home)
		testdesk.Connect(t, "forgetful", host).Read(probe.ID, `button "Press"`)
		if now := hand.DaemonPID(); now == 0 || pid != 0 && now != pid {
			t.Errorf("with %q the desktop's daemon is %d, and was %d", kept, now, pid)
		}
		pid = hand.DaemonPID()
	}
}

func TestAnUnusualCookieConnectsAndAWrongOneIsNamed(t *testing.T) {
	const local, wildcard = 256, 65535
	desk := testdesk.Start(t)
	given, err := os.ReadFile(desk.Getenv("XAUTHORITY"))
	if err != nil {
		t.Fatal(err)
	}
	cookie := string(given[len(given)-16:])
	with := func(family uint16, host, cookie string) *testdesk.Agent {
		entry := binary.BigEndian.AppendUint16(nil, family)
		for _, field := range []string{host, desk.Getenv("DISPLAY")[1:], "MIT-MAGIC-COOKIE-1", cookie} {
			entry = append(binary.BigEndian.AppendUint16(entry, uint16(len(field))), field...)
		}
		hand := desk.Deskhand()
		hand.Env = []string{"XAUTHORITY=" + desk.File("Xauthority", string(entry))}
		return hand.Connect()
	}
	with(wildcard, "", cookie).Do("get_screen_size", nil)
	with(local, "its-old-name", cookie).Do("get_screen_size", nil)
	refusal := with(wildcard, "", strings.Repeat("0", 16)).Call("list_windows", nil)
	if !refusal.IsError || !strings.Contains(strings.ToUpper(refusal.Text), "XAUTHORITY") {
		t.Errorf("with a wrong cookie: %s", refusal.Text)
	}
}

func TestTheFirstCallAfterTheIdleExitJustWorks(t *testing.T) {
	desk := testdesk.Start(t)
	probe, hand := desk.Probe(testdesk.GTK3), desk.Deskhand()
	devices := desk.Devices()
	agent := hand.Connect()
	if _, err := agent.Session.ListTools(t.Context(), nil); err != nil || hand.DaemonPID() != 0 {
		t.Errorf("listing the tools: %v, daemon %d", err, hand.DaemonPID())
	}
	old := agent.Read(probe.ID, `button "Press"`).Index(`button "Press"`)
	hand.Configure("idle_timeout_ms = 1")
	testdesk.EventuallyEqual(t, "the daemon's pid", 0, hand.DaemonPID)
	testdesk.EventuallyEqual(t, "the input devices", devices, desk.Devices)

	agent.Refused(desktop.StaleElement, "click", testdesk.Args{"window_id": probe.ID, "element_index": old})
	agent.Do("click", testdesk.Args{"window_id": probe.ID, "role": "button", "name": "Press"})
	probe.AwaitState("one press", func(s testdesk.State) bool { return s.Presses == 1 })
}

func TestTypingIsNotRepeatedAfterTheDaemonIsKilled(t *testing.T) {
	desk := testdesk.Start(t)
	probe, hand := desk.Probe(testdesk.GTK3), desk.Deskhand()
	agent := hand.Connect()
	agent.Read(probe.ID, `textbox "Name"`)
	pid := hand.DaemonPID()
	if pid == 0 {
		t.Fatal("no daemon runs")
	}
	ended := startSlowTyping(t, agent, probe)
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	if reply := <-ended; reply.Code() != desktop.Interrupted {
		t.Errorf("the reply: %s", reply.Text)
	}
	agent.Do("type_text", testdesk.Args{"window_id": probe.ID, "text": "z"})
	got := probe.AwaitState("the next call's text", func(s testdesk.State) bool { return strings.HasSuffix(s.Name, "z") }).Name
	if strings.Trim(got, "bz") != "a" {
		t.Errorf("the field holds %q", got)
	}
}

func TestMemoryStartsTheDaemonAfterTheHandshakeAndChangesTheListLive(t *testing.T) {
	desk := testdesk.Start(t)
	hand := desk.Deskhand().Configure("memory = true")
	changed := make(chan struct{}, 10)
	client := mcp.NewClient(&mcp.Implementation{Name: "host"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changed <- struct{}{} },
	})
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: hand.Command("mcp", "--tools", "screen")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	listed := func() int {
		list, err := session.ListTools(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		return len(list.Tools)
	}
	testdesk.Eventually(t, "the daemon", func() bool { return hand.DaemonPID() != 0 })
	before := listed()
	hand.Configure("memory = false")
	testdesk.Eventually(t, "the notice", func() bool { return len(changed) > 0 })
	if after := listed(); before != 4 || after != 1 {
		t.Errorf("listed %d tools, then %d", before, after)
	}
	notices := len(changed)
	atThePage(t, desk, hand, "settings", testdesk.Args{"memory": true})
	testdesk.Eventually(t, "a notice and the longer list", func() bool { return len(changed) > notices && listed() == 4 })
}

func TestTheShellGetsPicturesAndADiagnosis(t *testing.T) {
	desk := testdesk.Start(t)
	probe, hand := desk.Probe(testdesk.GTK3), desk.Deskhand()
	desk.Xterm()
	hand.Connect().Read(probe.ID, `button "Press"`)

	var reply struct{ Text, Picture string }
	got := hand.Run("call", "--json", "get_window_state", fmt.Sprintf(`{"window_id": %d}`, probe.ID))
	if err := json.Unmarshal([]byte(got.Stdout), &reply); err != nil || got.Exit != 0 {
		t.Fatalf("%v: %+v", err, got)
	}
	file, err := os.Open(reply.Picture)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if size, err := png.DecodeConfig(file); err != nil || !strings.Contains(reply.Text, fmt.Sprintf("picture=%dx%d", size.Width, size.Height)) {
		t.Errorf("a picture of %+v, %v, for:\n%s", size, err, reply.Text)
	}

	got = hand.Run("doctor")
	for _, want := range []string{"ok    accessibility", "ok    screen_recording", fmt.Sprintf("tree and picture (pid %d)", probe.PID()), "no tree (pid"} {
		if got.Exit != 0 || !strings.Contains(got.Stdout, want) {
			t.Errorf("doctor exits with %d and should say %q:\n%s", got.Exit, want, got.Stdout)
		}
	}
	if got = hand.Run("permissions", "status", "--json"); strings.Count(got.Stdout, "true") != 2 {
		t.Errorf("permissions: %+v", got)
	}
}

type bearerTransport string

func (token bearerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

// connectHTTP starts `deskhand mcp --http` on a free port. stop ends it with SIGTERM.
func connectHTTP(t *testing.T, hand *testdesk.Deskhand, args ...string) (agent *testdesk.Agent, stop func()) {
	t.Helper()
	cmd := hand.Command(append([]string{"mcp", "--http", "0"}, args...)...)
	said, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		rest, _ := io.ReadAll(said)
		if err := cmd.Wait(); err != nil {
			t.Errorf("the server ended with %v: %s", err, rest)
		}
	})
	t.Cleanup(stop)
	var url, token string
	if _, err := fmt.Fscanf(bufio.NewReader(said), "url: %s\ntoken: %s\n", &url, &token); err != nil || !strings.HasPrefix(url, "http://127.0.0.1:") {
		t.Fatalf("it listens at %q: %v", url, err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "remote"}, nil).Connect(t.Context(),
		&mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: bearerTransport(token)}, MaxRetries: -1}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return (&testdesk.Agent{Session: session, Cmd: cmd}).For(t), stop
}

func TestAPrivateDesktopOverHTTPIsListedAndObeysTheSwitch(t *testing.T) {
	desk := testdesk.Start(t)
	probe, hand := desk.Probe(testdesk.GTK3), desk.Deskhand()
	hand.Connect().Await("list_windows", nil, probe.Title())
	agent, stop := connectHTTP(t, hand, "--sandbox")
	if text := agent.Do("list_windows", nil).Text; strings.Contains(text, probe.Title()) {
		t.Errorf("the private desktop shows the person's window: %s", text)
	}
	privates := func() int { return len(statusOf(t, hand).Privates) }
	testdesk.EventuallyEqual(t, "the number of private desktops", 1, privates)
	hand.Run("off")
	agent.Refused(desktop.SwitchedOff, "list_windows", nil)
	stop()
	testdesk.EventuallyEqual(t, "the number of private desktops", 0, privates)
}
