//go:build long

package wayland_test

import (
	"testing"

	"deskhand/internal/desktop/desktoptest"
	"deskhand/internal/testdesk"
)

func TestKWinConforms(t *testing.T) {
	t.Run("5", func(t *testing.T) { kwinConforms(t, 5, onlyForeground) })
	// Without a graphics card KWin 6 has no OpenGL, and so no screenshots.
	t.Run("6", func(t *testing.T) { kwinConforms(t, 6, append([]string{"Picture"}, onlyForeground...)) })
}

func kwinConforms(t *testing.T, version int, lacks []string) {
	t.Helper()
	kwin := testdesk.KWin(t, version, true)
	backend := kwin.Open()
	for _, toolkit := range []testdesk.Toolkit{testdesk.GTK3, testdesk.GTK4, testdesk.Qt6} {
		t.Run(string(toolkit), func(t *testing.T) {
			subject := kwin.For(t).Subject(toolkit)
			subject.Lacks = lacks
			desktoptest.Run(t, backend, subject)
		})
	}
}

func TestTasksOnKWin(t *testing.T) {
	kwin := testdesk.KWin(t, 5, true)
	doEverything(t, kwin, kwin.Deskhand().Connect())
}

func TestKWinWithoutTheEntryIsReadAndRefusesTheRest(t *testing.T) {
	kwin := testdesk.KWin(t, 5, false)
	probe := kwin.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "Probe"})
	workThroughTheAppAlone(t, kwin.Deskhand(), probe, "deskhand install kde")
}

func TestScalingAndX11OnKWin(t *testing.T) {
	aimOnEveryScreen(t, func(t *testing.T, screen testdesk.Screen) (*testdesk.Compositor, *testdesk.Agent) {
		kwin := testdesk.KWin(t, 5, true, screen)
		return kwin, kwin.Deskhand().Connect()
	})
}

func TestThePersonStaysInChargeOnKWin(t *testing.T) {
	kwin := testdesk.KWin(t, 5, true)
	hand := kwin.Deskhand()
	wantDoctor(t, hand, "Wayland under KWin", "fake input")
	turnOffByChord(t, kwin, hand, func() {})
	hand.Run("stop")

	hand = kwin.Deskhand()
	agent := hand.Connect()
	t.Run("uninstalling takes the permission back", func(t *testing.T) {
		kwin, agent := kwin.For(t), agent.For(t)
		kwin.Pad()
		state := args{"window_id": find(agent, "pad")}
		agent.Await("get_window_state", state, "picture=")
		if done := hand.Run("uninstall", "kde"); done.Exit != 0 {
			t.Fatalf("%+v", done)
		}
		agent.Await("get_window_state", state, "deskhand install kde")
	})
	stayOutWhileLocked(t, kwin, agent, func() {
		kwin.Bus().Object("org.freedesktop.ScreenSaver", "/ScreenSaver").Go("org.freedesktop.ScreenSaver.Lock", 0, nil)
	})
}

func TestTheChordTurnsTheSwitchOffOnKWin6(t *testing.T) {
	kwin := testdesk.KWin(t, 6, true)
	turnOffByChord(t, kwin, kwin.Deskhand(), func() {})
}
