//go:build long

package e2e

import (
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

func TestMemoryKeepsNoPrivateWindowOfOtherBrowsersAndLanguages(t *testing.T) {
	for name, b := range map[string]browserKind{
		"chromium/zh": {"zh_CN", "--incognito", "无痕", (*testdesk.Desk).Chromium},
		"chromium/el": {"el", "--incognito", "Ανώνυμη", (*testdesk.Desk).Chromium},
		"firefox/en":  {"en_US", "--private-window", "Private Browsing", (*testdesk.Desk).Firefox},
		"firefox/zh":  {"zh_CN", "--private-window", "隐私浏览", (*testdesk.Desk).Firefox},
	} {
		t.Run(name, func(t *testing.T) { keepsNoPrivateWindow(t, b) })
	}
}

func TestScreenNowReadsFirefox(t *testing.T) {
	screenNowReads(t, func(d *testdesk.Desk) { d.Firefox(d.Serve(storyPage)) }, `url="http://127.0.0.1`, `selection="first walrus`)
}

func TestScreenNowReadsWriter(t *testing.T) {
	screenNowReads(t, func(d *testdesk.Desk) { d.Office("--writer", d.File("a.txt", storyText)) })
}

func TestALockedScreenIsNotSampled(t *testing.T) {
	desk := testdesk.Start(t)
	probe, hand := desk.Probe(testdesk.GTK3), desk.Deskhand().Configure(remembering)
	agent := hand.Connect()
	recollect(t, agent, "Presses")
	locker := desk.Command("i3lock", "--nofork")
	if err := locker.Start(); err != nil {
		t.Fatal(err)
	}
	testdesk.Eventually(t, "memory counts the person as away", func() bool {
		return strings.Contains(string(atThePage(t, desk, hand, "memory.status", nil)), `"away"`)
	})
	probe.SetText("name", "locked-marker")
	agent.Refused(desktop.Protected, "screen_now", nil)
	passASample()
	probe.SetText("name", "afterwards")
	_, _ = locker.Process.Kill(), locker.Wait() // That unlocks the screen.
	recollect(t, agent, "afterwards")
	if len(tracesOf(t, hand, "locked-marker")) > 0 {
		t.Error("the locked screen was sampled")
	}
}

// The sampler reads gently, which takes another way through a crowded container.
func TestMemoryKeepsWhatScreenNowReadsOfACrowdedWindow(t *testing.T) {
	desk := testdesk.Start(t)
	desk.Launch("/usr/bin/python3", "-c", `
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
window, box, scroller = Gtk.Window(title="Crowd", default_height=400), Gtk.VBox(), Gtk.ScrolledWindow()
for n in range(600):
    box.add(Gtk.Label(label="Line %d" % n))
scroller.add(box); window.add(scroller); window.show_all()
Gtk.main()`)
	agent := desk.Deskhand().Configure(remembering).Connect()
	_, now, _ := strings.Cut(agent.Await("screen_now", nil, "Line 9").Text, `"Line 0"`)
	_, kept, _ := strings.Cut(agent.Do("screen_get", testdesk.Args{"entry": recollect(t, agent, "line")}).Text, `"Line 0"`)
	if now == "" || strings.TrimSpace(now) != strings.TrimSpace(kept) {
		t.Errorf("screen_now reads %s\nand memory kept %s", now, kept)
	}
}
