package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
	"deskhand/internal/memory"
	"deskhand/internal/sandbox"
	"deskhand/internal/testdesk"
)

const remembering = "memory = true\ninterval_seconds = 2\n"

// recollect waits until a search finds something, and returns the newest entry.
func recollect(t *testing.T, agent *testdesk.Agent, words string) (entry int) {
	t.Helper()
	reply := agent.Await("screen_search", testdesk.Args{"query": words}, "[entry ")
	_, number, _ := strings.Cut(reply.Text, "[entry ")
	if _, err := fmt.Sscanf(number, "%d]", &entry); err != nil {
		t.Fatal(err)
	}
	return entry
}

// passASample gives the sampler the time to store what it should not.
func passASample() { time.Sleep(2500 * time.Millisecond) }

// tracesOf returns those of the markers that are in the export or in the bytes of a file.
func tracesOf(t *testing.T, hand *testdesk.Deskhand, markers ...string) []string {
	t.Helper()
	all := []byte(hand.Run("memory", "export").Stdout)
	for _, pattern := range []string{"*", "memory/*"} {
		names, _ := filepath.Glob(filepath.Join(hand.Home, pattern))
		for _, name := range names {
			content, _ := os.ReadFile(name) // Folders have none.
			all = append(all, content...)
		}
	}
	return slices.DeleteFunc(markers, func(m string) bool { return !bytes.Contains(all, []byte(m)) })
}

func TestMemoryFromFirstSampleToForgetting(t *testing.T) {
	t.Parallel()
	desk := testdesk.Start(t)
	desk.Mousepad(desk.File("walrus-notes.txt", "Crème brûlée 部署Kubernetes\npaid with 4111 1111 1111 1111\n"))
	hand := desk.Deskhand().Configure(remembering)
	agent := hand.Connect()
	recollect(t, agent, "CREME 署 kube")
	desk.Person().Type("narwhal ")
	entry := recollect(t, agent, "narwhal")
	if text := agent.Do("screen_get", testdesk.Args{"entry": entry}).Text; !strings.Contains(text, `"paid with [masked]"`) {
		t.Errorf("the entry reads %s", text)
	}
	agent.Await("screen_timeline", testdesk.Args{"last": "1h", "app": "mouse", "text": true}, "walrus-notes")
	agent.Refused(desktop.InvalidArguments, "screen_timeline", testdesk.Args{"day": "someday"})
	agent.Refused(desktop.InvalidArguments, "screen_search", testdesk.Args{"query": " "})
	agent.Refused(desktop.NotFound, "screen_get", testdesk.Args{"entry": 999})

	if err := syscall.Kill(hand.DaemonPID(), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	recollect(t, agent, "narwhal")
	for _, args := range [][]string{{"search", "narwhal"}, {"timeline", "--last", "1h"}, {"get", strconv.Itoa(entry)}, {"export"}} {
		if got := hand.Run(append([]string{"memory"}, args...)...); got.Exit != 0 || !strings.Contains(got.Stdout, "walrus-notes") {
			t.Errorf("%v: %+v", args, got)
		}
	}
	for line := range strings.Lines(hand.Run("memory", "export").Stdout) {
		var e memory.Entry
		if err := json.Unmarshal([]byte(line), &e); err != nil || e.ID == 0 || strings.Contains(e.Text, "1111") {
			t.Errorf("the export has %s: %v", line, err)
		}
	}

	hand.Run("off")
	agent.Refused(desktop.SwitchedOff, "screen_search", testdesk.Args{"query": "narwhal"})
	for want, args := range map[string][]string{"switched_off": {"memory", "export"}, "--yes": {"memory", "forget", "--all"}} {
		if got := hand.Run(args...); got.Exit != 1 || !strings.Contains(got.Stderr, want) {
			t.Errorf("%v: %+v", args, got)
		}
	}
	if len(tracesOf(t, hand, "walrus-notes")) == 0 {
		t.Fatal("the title is not on disk before forgetting")
	}
	if got := hand.Run("memory", "forget", "--app", "mousepad", "--yes"); got.Exit != 0 {
		t.Fatalf("%+v", got)
	}
	if left := tracesOf(t, hand, "walrus-notes", "narwhal"); len(left) > 0 {
		t.Errorf("%q is still on disk", left)
	}
}

func TestMemoryCreatesNothingWhileOffOrOnAPrivateDesktop(t *testing.T) {
	for settings, env := range map[string][]string{"": nil, remembering: {"DESKHAND_SANDBOX=1"}} {
		desk := testdesk.Start(t, sandbox.Options{Env: env})
		desk.Mousepad(desk.File("notes.txt", "walrus"))
		hand := desk.Deskhand().Configure(settings)
		agent := hand.Connect()
		agent.Await("screen_now", nil, "walrus")
		if reply := agent.Call("screen_search", testdesk.Args{"query": "walrus"}); strings.Contains(reply.Text, "[entry") || reply.IsError != (env == nil) {
			t.Errorf("with %v: %s", env, reply.Text)
		}
		hand.Run("memory", "forget", "--all", "--yes")
		hand.Run("stop")
		if _, err := os.Stat(filepath.Join(hand.Home, "memory")); err == nil {
			t.Errorf("with %v the store exists", env)
		}
	}
}

func TestRetentionHoldsAfterALongTimeOff(t *testing.T) {
	desk := testdesk.Start(t)
	hand := desk.Deskhand().Configure("enabled = false\n")
	m := memory.New(config.In(hand.Home), nil)
	old := time.Now().AddDate(0, 0, -31)
	_, err := m.Add(t.Context(), memory.Sample{App: "a", Title: "ancient-marker"}, old, old)
	if err != nil || m.Close() != nil {
		t.Fatal(err)
	}
	hand.Run("daemon", "--detach")
	testdesk.Eventually(t, "the entry is gone", func() bool { return len(tracesOf(t, hand, "ancient-marker")) == 0 })
}

func TestAutostartEntryStartsTheDaemon(t *testing.T) {
	desk := testdesk.Start(t)
	hand := desk.Deskhand()
	entry := filepath.Join(desk.Home(), ".config", "autostart", "deskhand.desktop")
	if got := hand.Run("install", "autostart"); !strings.Contains(got.Stdout, entry) || hand.DaemonPID() != 0 {
		t.Fatalf("%+v", got)
	}
	launch := desk.Command("/usr/bin/python3", "-c", "import sys; from gi.repository import Gio; Gio.DesktopAppInfo.new_from_filename(sys.argv[1]).launch([], None)", entry)
	if err := launch.Run(); err != nil {
		t.Fatal(err)
	}
	testdesk.Eventually(t, "the daemon runs", func() bool { return hand.DaemonPID() != 0 })
	hand.Run("uninstall", "autostart")
	if _, err := os.Stat(entry); err == nil {
		t.Error("the entry stays")
	}
}
