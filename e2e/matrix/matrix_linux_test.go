package matrix

import (
	"os"
	"strings"
	"testing"

	"deskhand/internal/sandbox"
	"deskhand/internal/testdesk"
)

func ours(_ *testing.T, desk *testdesk.Desk) Driver { return Deskhand{desk.Deskhand().Connect()} }

// An opener starts an app, and returns its window and its actions.
type opener func(*testing.T, *testdesk.Desk) (testdesk.Window, []Action)

func probeOf(toolkit testdesk.Toolkit) opener {
	return func(_ *testing.T, desk *testdesk.Desk) (testdesk.Window, []Action) {
		probe := desk.Probe(toolkit, testdesk.ProbeOptions{Rows: 40})
		return probe.Window, ProbeActions(probe)
	}
}

// column runs all actions on one app, on a new desktop.
func column(t *testing.T, manager, app string, open opener, connect func(*testing.T, *testdesk.Desk) Driver) {
	t.Helper()
	desk := testdesk.Start(t, sandbox.Options{WindowManager: manager, Env: []string{"KWIN_COMPOSE=N"}})
	driver := connect(t, desk)
	window, actions := open(t, desk)
	if app != "xterm" { // A browser builds its tree only when asked to, which the peer does not do.
		desk.Deskhand().Connect().Read(window.ID, `menuitem "Edit"`)
	}
	name, _, _ := strings.Cut(manager, " ")
	Run(t, Stage{Desktop: name, App: app, Window: window.ID, Driver: driver, Person: Hide(desk, window, driver), Actions: actions})
}

func TestThePageShowsTheResults(t *testing.T) {
	verdicts, err := load()
	if err != nil {
		t.Fatal(err)
	}
	want := render(verdicts)
	if os.Getenv("UPDATE_SUPPORT") != "" {
		err = os.WriteFile(pagePath, []byte(want), 0o644)
	}
	if page, _ := os.ReadFile(pagePath); err != nil || string(page) != want {
		t.Errorf("docs/support.md is out of date (%v). Run this test with UPDATE_SUPPORT=1", err)
	}
}
