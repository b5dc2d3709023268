//go:build long

package wayland_test

import (
	"bytes"
	"image"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
	"deskhand/internal/testdesk"
)

// onEachSway runs a test under both orders of drawing.
func onEachSway(t *testing.T, test func(*testing.T, *testdesk.Compositor), config ...string) {
	t.Helper()
	t.Run("1.7", func(t *testing.T) { test(t, testdesk.Sway(t, config...)) })
	t.Run("1.10", func(t *testing.T) { test(t, testdesk.NewSway(t, config...)) })
}

func TestEveryKindOfCoverIsKeptOutOnSway(t *testing.T) {
	onEachSway(t, func(t *testing.T, sway *testdesk.Compositor) {
		kinds := []string{"top", "overlay", "translucent", "x11", "popup", "full screen"}
		if strings.HasSuffix(t.Name(), "1.7") { // A later sway cuts a subsurface off at its window's edge.
			kinds = append(kinds, "subsurface")
		}
		keepOutIntruders(t, sway, kinds...)
	}, "xwayland enable")
}

func TestOwnMenusOfEveryKindOnSway(t *testing.T) {
	onEachSway(t, func(t *testing.T, sway *testdesk.Compositor) {
		agent := sway.Deskhand().Connect()
		t.Run("gtk3", func(t *testing.T) { useOwnMenu(t, sway.For(t), agent.For(t), testdesk.GTK3) })
		t.Run("qt6", func(t *testing.T) { useOwnMenu(t, sway.For(t), agent.For(t), testdesk.Qt6) })
		t.Run("x11", func(t *testing.T) { useOwnMenu(t, sway.For(t), agent.For(t), testdesk.GTK3, "GDK_BACKEND=x11") })
	}, "xwayland enable")
}

func TestTasksOnTheNewerSway(t *testing.T) {
	sway := testdesk.NewSway(t)
	sway.Swaymsg("seat deskhand fallback false")
	t.Run("conformance", func(t *testing.T) { desktoptest.Run(t, sway.For(t).Open(), sway.For(t).Subject(testdesk.GTK3)) })
	agent := sway.Deskhand().Connect()
	t.Run("a letter is written", func(t *testing.T) { writeALetter(t, sway.For(t), agent.For(t)) })
	t.Run("at a fractional scale", func(t *testing.T) {
		sway.Swaymsg("output * resolution 1800x1200 scale 1.5")
		aimWell(t, sway.For(t), agent.For(t), testdesk.Qt6)
	})
}

func TestNoPictureOnSwayShowsANotification(t *testing.T) {
	onEachSway(t, func(t *testing.T, sway *testdesk.Compositor) {
		agent := sway.Deskhand().Connect()
		sway.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "Probe"})
		id := find(agent, "Probe")
		service := sway.Bus().Object("org.freedesktop.Notifications", "/org/freedesktop/Notifications")
		for _, command := range [][]string{
			{"mako", "--background-color=#ff00ffe0", "--padding=40", "--height=200"},
			{"dunst", "-config", sway.File("dunstrc", "[global]\npadding=50\n[urgency_normal]\nbackground=\"#ff00ff\"\n")},
		} {
			server := sway.Launch(command[0], command[1:]...)
			testdesk.Eventually(t, command[0], func() bool {
				return service.Call("org.freedesktop.Notifications.Notify", 0, "chat", uint32(0), "", "Secret", "text", []string{}, args{}, int32(0)).Err == nil
			})
			awaitMask(t, agent, id)
			server.Kill()
			awaitWhole(t, agent, id)
		}
	})
}

func TestBigAppsAndMemoryOnSway(t *testing.T) {
	sway := testdesk.Sway(t)
	hand := sway.Deskhand()
	wantDoctor(t, hand, "Wayland under sway")
	t.Run("memory is kept", func(t *testing.T) { remember(t, sway.For(t)) })
	agent := hand.Connect()
	t.Run("a late dialog is outlasted", func(t *testing.T) { outlastALateDialog(t, sway.For(t), agent.For(t)) })
	workInBigApps(t, sway, agent)
}

func TestTheChordTurnsTheSwitchOffOnTheNewerSway(t *testing.T) {
	sway := testdesk.NewSway(t)
	turnOffByChord(t, sway, sway.Deskhand(), func() { sway.Swaymsg("reload") })
}

func TestWhatIsOlderThanTheDaemonIsKeptOutOnSway(t *testing.T) {
	onEachSway(t, func(t *testing.T, sway *testdesk.Compositor) {
		sway.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "Probe"})
		pad := sway.Pad()
		cover := sway.Intruder("top", image.Pt(400, 500), 1)
		pad.Forget()
		agent := sway.Deskhand().Connect()
		id := find(agent, "Probe")
		awaitMask(t, agent, id)
		awaitMask(t, agent, id)
		cover.Kill()
		awaitWhole(t, agent, id)
		if lost := pad.Events("focus_out"); len(lost) > 0 || sway.Has("deskhand") {
			t.Errorf("the person's window got %+v, or a window of deskhand's stayed", lost)
		}
	})
}

func awaitWhole(t *testing.T, agent *testdesk.Agent, id desktop.WindowID) {
	t.Helper()
	testdesk.Eventually(t, "a whole picture", func() bool {
		return count(agent.Await("get_window_state", args{"window_id": id}, "picture=").Picture(), isGrey) < 1000
	})
}

func TestAPictureOnSwayLeavesNoTraceAndCountsAsNoRepaint(t *testing.T) {
	onEachSway(t, func(t *testing.T, sway *testdesk.Compositor) {
		probe := sway.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "Probe"})
		w, backend := sway.Find("Probe"), sway.Open()
		capture := func() []byte {
			img, err := backend.Pictures.Capture(t.Context(), w)
			if err != nil {
				t.Fatal(err)
			}
			return img.Pix
		}
		const still = 500 * time.Millisecond
		time.Sleep(3 * still) // The list's scroll bar fades.
		first := capture()
		var repaints atomic.Int64
		stop, err := backend.Watchers[0].Watch(t.Context(), w, func(desktop.Event) { repaints.Add(1) })
		if err != nil {
			t.Fatal(err)
		}
		defer stop()
		testdesk.Eventually(t, "a picture that is no repaint", func() bool {
			time.Sleep(still)
			repaints.Store(0)
			same := bytes.Equal(capture(), first)
			time.Sleep(still)
			return same && repaints.Load() == 0
		})
		probe.SetText("name", "changed")
		capture()
		testdesk.Eventually(t, "the app's own repaint", func() bool { return repaints.Load() > 0 })
	})
}
