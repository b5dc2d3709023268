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
