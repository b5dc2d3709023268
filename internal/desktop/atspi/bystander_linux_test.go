package atspi_test

import (
	"os"
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

func TestAnotherWindowOfTheProcessIsNotWalked(t *testing.T) {
	for _, toolkit := range []testdesk.Toolkit{testdesk.GTK3, testdesk.GTK4, testdesk.Qt6} {
		t.Run(string(toolkit), func(t *testing.T) {
			desk := testdesk.Start(t)
			// Without a folder for a socket of its own, GTK 3 is called over the bus too.
			a := desk.Probe(toolkit, testdesk.ProbeOptions{Rows: 5, Env: []string{"XDG_RUNTIME_DIR=/proc"}})
			scout := open(t, desk, a.Second().ID)
			inB := scout.await(whole, `button "Press"`)
			inA := scout.other(a.ID).find(whole, `button "Press"`)

			calls := monitor(t, desk, scout.display.AccessibilityBus(scout.ctx()))
			s := open(t, desk, a.ID)
			s.shows(`button "Press"`)
			s.await(query("item 3"), "Item 3")
			s.inspect(`button "Press"`)
			log := calls()
			if !strings.Contains(log, pathOf(inA.Ref)) {
				t.Fatalf("the bus saw no call to the window that was read:\n%s", log)
			}
			for e := range inB.All() {
				if e != inB && strings.Contains(log, pathOf(e.Ref)) {
					t.Errorf("%s of the other window was asked", line(e))
				}
			}
		})
	}
}

// pathOf returns the end of an object's path as the monitor prints it.
func pathOf(ref desktop.Ref) string {
	return "/" + strings.TrimPrefix(strings.Fields(string(ref))[2], "/") + "\t"
}

// monitor starts a log of the calls on a bus. The function returns it up to now.
func monitor(t *testing.T, desk *testdesk.Desk, address string) func() string {
	t.Helper()
	path := desk.File("calls", "")
	cmd := desk.Command("sh", "-c", `exec dbus-monitor --address "$0" --profile type=method_call > "$1"`, address, path)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	until := func(mark string) (log string) {
		testdesk.Eventually(t, "the monitor to log "+mark, func() bool {
			desk.Output("dbus-send", "--bus="+address, "--type=method_call", "--dest=org.freedesktop.DBus", mark, "org.freedesktop.DBus.Peer.Ping")
			text, _ := os.ReadFile(path)
			log = string(text)
			return strings.Contains(log, mark)
		})
		return log
	}
	until("/started")
	return func() string { return until("/finished") }
}
