package atspi_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/atspi"
	"deskhand/internal/sandbox"
	"deskhand/internal/testdesk"
)

func TestTwinWindowsAreNotConfused(t *testing.T) {
	for _, toolkit := range []testdesk.Toolkit{testdesk.GTK3, testdesk.GTK4, testdesk.Qt6} {
		t.Run(string(toolkit), func(t *testing.T) {
			desk := testdesk.Start(t)
			a := desk.Probe(toolkit, testdesk.ProbeOptions{Title: "Twin"})
			b := a.Second()
			b.Retitle("Twin")
			a.Move(image.Pt(30, 40))
			b.Move(image.Pt(60, 70))
			a.SetText("name", "first")
			b.SetText("name", "second")
			desk.Pad()
			inA := open(t, desk, a.ID)
			inB := inA.other(b.ID)
			if toolkit == testdesk.GTK4 { // It tells no position, so only the focus sets its twins apart.
				if _, err := inB.client.Tree(inB.ctx(), inB.window(), desktop.TreeOptions{}); !errors.Is(err, desktop.Unsupported) {
					t.Errorf("twins that cannot be told apart: %v", err)
				}
				b.Activate()
			}
			anyTree := func(*desktop.Element) bool { return true }
			lacks(t, inB.until(desktop.TreeOptions{}, "a tree", anyTree), "first")
			lacks(t, inA.until(desktop.TreeOptions{}, "a tree", anyTree), "second")
			field := inA.inspect(`textbox "Name" = "first"`)
			if err := inB.client.Act(inB.ctx(), inB.window(), field.Ref, desktop.SetValue, "x"); !errors.Is(err, desktop.StaleElement) {
				t.Errorf("acting on the other window's field: %v", err)
			}
			inB.act(inB.inspect(`textbox "Name"`), desktop.SetValue, "set")
			if a.State().Name != "first" || b.State().Name != "set" {
				t.Errorf("the fields hold %q and %q", a.State().Name, b.State().Name)
			}
		})
	}
}

func TestFrozenAppGathersNoBacklog(t *testing.T) {
	desk := testdesk.Start(t)
	frozen, lively := desk.Probe(testdesk.GTK3), desk.Probe(testdesk.Qt6)
	s := open(t, desk, frozen.ID)
	button, w := s.inspect(`button "Press"`), s.window()
	s.other(lively.ID).shows(`button "Press"`)
	goroutines := runtime.NumGoroutine()
	thaw := frozen.Freeze()
	for i := range 50 {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
		_, treeErr := s.client.Tree(ctx, w, desktop.TreeOptions{})
		cancel()
		ctx, cancel = context.WithTimeout(t.Context(), 5*time.Millisecond)
		var err error
		switch i % 3 {
		case 0:
			err = s.client.Act(ctx, w, button.Ref, desktop.Press, "")
		case 1:
			err = s.client.Ping(ctx, w)
		default:
			_, err = s.client.Watch(ctx, w, func(desktop.Event) {})
		}
		cancel()
		if !errors.Is(treeErr, context.DeadlineExceeded) || !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("try %d: %v and %v", i, treeErr, err)
		}
	}
	s.other(lively.ID).shows(`button "Press"`)
	testdesk.Eventually(t, "one pending call and no new goroutines", func() bool {
		_, pending := s.client.Calls()
		return pending == 1 && runtime.NumGoroutine() <= goroutines
	})
	thaw()
	s.shows(`text "Presses: 0"`)
	if presses := frozen.State().Presses; presses != 0 {
		t.Errorf("the refused press fired %d times", presses)
	}
}

func TestAccessibilityIsTurnedOnAndOffAgain(t *testing.T) {
	desk := testdesk.Start(t, sandbox.Options{AccessibilityOff: true})
	status := func(name string) bool {
		return strings.Contains(desk.Output("dbus-send", "--session", "--print-reply", "--dest=org.a11y.Bus", "/org/a11y/bus",
			"org.freedesktop.DBus.Properties.Get", "string:org.a11y.Status", "string:"+name), "true")
	}
	qt, plain := desk.Probe(testdesk.Qt5), desk.Xterm()
	desk.Enter()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	first := atspi.Open(t.Context(), atspi.Options{})
	defer first.Close()
	s := open(t, desk, qt.ID)
	if check := first.Checks(s.ctx(), false)[0]; !check.OK || !strings.Contains(check.Detail, "turned") {
		t.Errorf("the check is %+v", check)
	}
	if !status("IsEnabled") || status("ScreenReaderEnabled") {
		t.Error("IsEnabled, and only that, should be on")
	}
	s.shows(`button "Press"`)
	_, err := s.client.Tree(s.ctx(), s.other(plain.ID).window(), desktop.TreeOptions{})
	if !errors.Is(err, desktop.Unsupported) || !strings.Contains(strings.ToLower(err.Error()), `"xterm"`) {
		t.Errorf("an app without a tree: %v", err)
	}
	off, err := atspi.TurnOff(s.ctx(), atspi.Options{})
	if !off || err != nil || status("IsEnabled") {
		t.Errorf("TurnOff gave %v, %v", off, err)
	}
	desk.Output("dbus-send", "--session", "--print-reply", "--dest=org.a11y.Bus", "/org/a11y/bus",
		"org.freedesktop.DBus.Properties.Set", "string:org.a11y.Status", "string:IsEnabled", "variant:boolean:true")
	if off, err := atspi.TurnOff(s.ctx(), atspi.Options{}); off || err != nil || !status("IsEnabled") {
		t.Errorf("TurnOff gave %v, %v for a switch that the person had turned on", off, err)
	}
}

func TestWithoutABusTreeSaysWhy(t *testing.T) {
	client := atspi.Open(t.Context(), atspi.Options{SessionAddress: "unix:path=" + t.TempDir() + "/none"})
	defer client.Close()
	w := desktop.Window{ID: 1, PID: 1}
	if _, err := client.Tree(t.Context(), w, desktop.TreeOptions{}); !errors.Is(err, desktop.Unsupported) || !strings.Contains(err.Error(), "session bus") {
		t.Errorf("Tree: %v", err)
	}
	if check := client.Checks(t.Context(), false)[0]; check.OK || check.Fix == "" {
		t.Errorf("the check is %+v", check)
	}
	if err := client.Ping(t.Context(), w); err != nil {
		t.Errorf("Ping: %v", err)
	}
}

func TestRestartedBusIsSurvived(t *testing.T) {
	desk := testdesk.Start(t)
	s := open(t, desk, desk.Probe(testdesk.GTK3).ID)
	old := s.inspect(`button "Press"`)
	// The session starts the launcher, and with it a new bus, when it is next asked for.
	launcherPID := func() (pid int) {
		reply := desk.Output("dbus-send", "--session", "--print-reply=literal", "--dest=org.freedesktop.DBus", "/",
			"org.freedesktop.DBus.GetConnectionUnixProcessID", "string:org.a11y.Bus")
		if _, err := fmt.Sscanf(strings.TrimSpace(reply), "uint32 %d", &pid); err != nil {
			t.Fatal(err)
		}
		return pid
	}
	for _, pid := range testdesk.Family(launcherPID()) {
		_ = syscall.Kill(pid, syscall.SIGKILL) // One may have followed another already.
	}
	testdesk.Eventually(t, "the old app to be out of reach", func() bool {
		_, err := s.client.Tree(s.ctx(), s.window(), desktop.TreeOptions{})
		return errors.Is(err, desktop.Unsupported) && strings.Contains(err.Error(), "restart the app")
	})
	probe := desk.Probe(testdesk.GTK3)
	s = s.other(probe.ID)
	s.act(s.inspect(`button "Press"`), desktop.Press, "")
	probe.Await("click", "button")
	if _, err := s.client.Inspect(s.ctx(), s.window(), old.Ref); !errors.Is(err, desktop.StaleElement) {
		t.Errorf("a ref from the old bus: %v", err)
	}
}
