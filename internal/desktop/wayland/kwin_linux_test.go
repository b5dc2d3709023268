//go:build long

package wayland_test

import (
	"testing"

	"deskhand/internal/desktop/desktoptest"
	"deskhand/internal/testdesk"
)

func TestKWinConforms(t *testing.T) {
	kwin := testdesk.KWin(t, true)
	backend := kwin.Open()
	for _, toolkit := range []testdesk.Toolkit{testdesk.GTK3, testdesk.GTK4, testdesk.Qt6} {
		t.Run(string(toolkit), func(t *testing.T) {
			subject := kwin.For(t).Subject(toolkit)
			subject.Lacks = onlyForeground
			desktoptest.Run(t, backend, subject)
		})
	}
}

func TestTasksOnKWin(t *testing.T) {
	kwin := testdesk.KWin(t, true)
	doEverything(t, kwin, kwin.Deskhand().Connect())
}

func TestKWinWithoutTheEntryIsReadAndRefusesTheRest(t *testing.T) {
	kwin := testdesk.KWin(t, false)
	probe := kwin.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "Probe"})
	workThroughTheAppAlone(t, kwin.Deskhand(), probe, "deskhand install kde")
}
