package daemon

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
	"deskhand/internal/tools"
)

func logged(t *testing.T, p Place, text string) int {
	t.Helper()
	log, err := os.ReadFile(p.LogFile())
	must(t, err)
	return strings.Count(string(log), text)
}

// firstWindow returns the member of a JSON object that names the first window.
func firstWindow(t *testing.T, c *Client) string {
	t.Helper()
	return `"window_id": ` + regexp.MustCompile(`\d+`).FindString(expect(t, c, "", "list_windows", "").Text)
}

// startTyping returns once a child daemon hangs in a call.
func startTyping(t *testing.T, p Place, c *Client) <-chan tools.Reply {
	t.Helper()
	reply := begin(t.Context(), c, "type_text", `{"text": "hunter2", `+firstWindow(t, c)+"}")
	testdesk.Eventually(t, "the typing", func() bool { return logged(t, p, "typing") > 0 })
	return reply
}

func kill(t *testing.T, pid int) {
	t.Helper()
	if pid == 0 {
		t.Fatal("no daemon runs")
	}
	process, err := os.FindProcess(pid)
	must(t, err)
	must(t, process.Kill())
}

func TestClientsThatStartAtOnceShareOneDaemon(t *testing.T) {
	p := placeIn(t, filepath.Join(t.TempDir(), strings.Repeat("a long name_", 12), "home"), "1.0.0")
	var replies []<-chan tools.Reply
	for range 8 {
		replies = append(replies, begin(t.Context(), client(t, p), "list_windows", ""))
	}
	for _, reply := range replies {
		check(t, receive(t, "a reply", reply), "")
	}
	if s, err := p.Status(t.Context()); err != nil || len(s.Agents) != 8 || logged(t, p, "started") != 1 {
		t.Errorf("%d agents, %d starts, %v", len(s.Agents), logged(t, p, "started"), err)
	}
}

func TestAnActionIsNotRepeatedAfterTheDaemonIsKilled(t *testing.T) {
	p := placeIn(t, t.TempDir(), "1.0.0")
	c := client(t, p)
	action := startTyping(t, p, c)
	kill(t, pidAt(t, p))
	check(t, receive(t, "the action's reply", action), desktop.Interrupted)

	expect(t, c, "", "list_windows", "")
	kill(t, pidAt(t, p))
	expect(t, c, "", "list_windows", "") // A read may be sent again, so the race does not show.
	if logged(t, p, "typing") != 1 || logged(t, p, "hunter2") != 0 {
		t.Errorf("typed %d times, logged %d times", logged(t, p, "typing"), logged(t, p, "hunter2"))
	}
	if s, _ := p.Status(t.Context()); len(s.Recoveries) != 1 {
		t.Errorf("recoveries: %v", s.Recoveries)
	}
}

func TestCallsThatRaceTheIdleExitAllWork(t *testing.T) {
	p := placeIn(t, t.TempDir(), "1.0.0")
	var wg sync.WaitGroup
	for range 2 {
		c := p.NewClient(tools.ClientInfo{Overrides: config.Overrides{"idle_timeout_ms": "1"}})
		defer c.Close()
		args := `{"key": "end", ` + firstWindow(t, c) + "}"
		wg.Go(func() {
			for i := range 20 {
				time.Sleep(time.Duration(i) * 100 * time.Microsecond) // Around the moment of leaving.
				if reply := c.Call(t.Context(), "press_key", []byte(args)); reply.IsError {
					t.Error(reply.Text)
				}
			}
		})
	}
	wg.Wait()
	testdesk.Eventually(t, "the daemon to leave", func() bool { return pidAt(t, p) == 0 })
}

func TestAPictureSettingOutlastsTheDaemon(t *testing.T) {
	p := placeIn(t, t.TempDir(), "1.0.0")
	c := client(t, p)
	expect(t, c, "", "set_config", `{"max_image_dimension": 321}`)
	_, err := p.Stop(t.Context())
	must(t, err)
	if text := expect(t, c, "", "get_config", "").Text; !strings.Contains(text, "321") {
		t.Errorf("the setting was lost: %s", text)
	}
	if s, _ := p.Status(t.Context()); len(s.Recoveries) != 0 {
		t.Errorf("an orderly stop is no fault: %v", s.Recoveries)
	}
}

func TestOnlyANewerBuildReplacesADaemonAndOnlyAnIdleOne(t *testing.T) {
	home := t.TempDir()
	p := placeIn(t, home, "1.9.0")
	servedBy := func(version string) string {
		expect(t, client(t, placeIn(t, home, version)), "", "list_windows", "")
		return control(t, p).Build.Version
	}
	busy := client(t, p)
	action := startTyping(t, p, busy)
	if got := servedBy("1.10.0"); got != "1.9.0" {
		t.Errorf("a busy daemon gave way to %s", got)
	}
	busy.Close()
	receive(t, "the action's reply", action)
	testdesk.Eventually(t, "the newer build to take over", func() bool { return servedBy("1.10.0") == "1.10.0" })

	pid := pidAt(t, p)
	pidAt(t, placeIn(t, home, "2.0.0")) // Looking replaces nothing.
	if servedBy("1.9.0"); servedBy("1.10.0") != "1.10.0" || pidAt(t, p) != pid {
		t.Error("the daemon was replaced again")
	}
}

func TestADaemonThatCannotStartSaysWhy(t *testing.T) {
	p := placeIn(t, t.TempDir(), "1.0.0")
	must(t, os.WriteFile(p.Dirs.Runtime, nil, 0o600))
	if text := expect(t, client(t, p), desktop.NoDesktop, "list_windows", "").Text; !strings.Contains(text, p.Dirs.Runtime) {
		t.Errorf("the cause is missing: %s", text)
	}
}

func TestOverridesOfTheFirstClientStayItsOwn(t *testing.T) {
	p := placeIn(t, t.TempDir(), "1.0.0", "DESKHAND_ENABLED=false")
	cmd, err := p.command()
	must(t, err)
	if got := config.ReadOverrides(func(name string) string { return lookup(cmd.Env, name) }); len(got) != 0 {
		t.Errorf("the daemon inherits %v", got)
	}
}
