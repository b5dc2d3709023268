package daemon

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

func TestPrivateDesktopsAreListedWhicheverStartsFirst(t *testing.T) {
	home := t.TempDir()
	private := serve(t, privateIn(t, home))
	own := serve(t, placeIn(t, home, "1.0.0"))
	listed := func() int { return len(own.Privates()) }
	testdesk.EventuallyEqual(t, "the number of private desktops", 1, listed)
	if s, err := own.Privates()[0].Status(t.Context()); err != nil || !s.Private {
		t.Errorf("its status: %+v, %v", s, err)
	}
	private.Stop("the test says so")
	<-private.ended
	testdesk.EventuallyEqual(t, "the number of private desktops", 0, listed)
	serve(t, privateIn(t, home))
	testdesk.EventuallyEqual(t, "the number of private desktops", 1, listed)
}

func TestTheSwitchAndThePersonsYesBindPrivateDesktops(t *testing.T) {
	own := serveWith(t, "enabled = false")
	configure(t, own.Place, "enabled = true")
	c := client(t, serve(t, privateIn(t, own.Dirs.Config)).Place)
	expect(t, c, desktop.SwitchedOff, "list_windows", "") // It started after the edit.

	must(t, own.Settings.Approve(own.Settings.Pending()))
	expect(t, c, "", "list_windows", "")
	must(t, own.Settings.Update(func(s *config.Settings) { s.Enabled = false }))
	expect(t, c, desktop.SwitchedOff, "list_windows", "")
	must(t, own.TurnOn(t.Context(), func([]config.Change) error { return nil }))
	expect(t, c, "", "list_windows", "")
	expect(t, client(t, own.Place), "", "list_windows", "")
}

func TestTurningOnApprovesOnlyWhatWasShown(t *testing.T) {
	l := serveWith(t, "enabled = false\nexclude_apps = ['bank']")
	configure(t, l.Place, "enabled = false\nexclude_apps = ['bank']\nmemory = true")

	declined := errors.New("no")
	if err := l.TurnOn(t.Context(), func([]config.Change) error { return declined }); !errors.Is(err, declined) || l.Status().Settings.Enabled {
		t.Fatalf("after a no: %v", err)
	}
	must(t, l.TurnOn(t.Context(), func(shown []config.Change) error {
		if got := fmt.Sprint(shown); got != "[enabled: false -> true memory: false -> true]" {
			t.Errorf("shown: %s", got)
		}
		configure(t, l.Place, "enabled = false\nmemory = true") // While the person reads.
		return nil
	}))
	s := l.Status()
	if !s.Settings.Enabled || !s.Settings.Memory || fmt.Sprint(s.Pending) != `[exclude_apps: ["bank"] -> []]` {
		t.Errorf("in force: %+v, pending: %v", s.Settings, s.Pending)
	}
}

func TestFollowingSeesAnEditOnlyOnceItIsInForce(t *testing.T) {
	for name, follower := range map[string]func(*testing.T, *local) Place{
		"on the daemon's desktop": func(_ *testing.T, l *local) Place { return l.Place },
		"on another desktop":      func(t *testing.T, l *local) Place { return privateIn(t, l.Dirs.Config) },
	} {
		t.Run(name, func(t *testing.T) {
			l := serveWith(t, "")
			var now atomic.Pointer[config.Settings]
			now.Store(new(config.Settings))
			ctx, cancel := context.WithCancel(t.Context())
			ended := make(chan error)
			place := follower(t, l)
			go func() { ended <- place.Follow(ctx, func(s config.Settings) { now.Store(&s) }) }()

			configure(t, l.Place, "memory = true\nmax_image_dimension = 500")
			testdesk.Eventually(t, "the edit", func() bool { return now.Load().MaxImageDimension == 500 })
			if now.Load().Memory {
				t.Error("memory is on before the yes")
			}
			must(t, l.Settings.Approve(l.Settings.Pending()))
			testdesk.Eventually(t, "memory to be on", func() bool { return now.Load().Memory })
			cancel()
			must(t, <-ended)
		})
	}
}
