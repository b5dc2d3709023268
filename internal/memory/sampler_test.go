package memory

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
	"deskhand/internal/driver"
)

// A stage is a desktop for the sampler, on a clock that the test moves.
type stage struct {
	*fixture
	start time.Time

	mu       sync.Mutex
	front    desktop.Window
	text     string
	refusal  error
	locked   bool
	input    time.Time
	glances  int
	reads    int
	watchers map[desktop.WindowID]func(desktop.Event)
}

func (s *stage) Glance(context.Context) (driver.Glance, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.glances++
	return driver.Glance{Window: s.front, Locked: s.locked, Idle: time.Since(s.input)}, nil
}

func (s *stage) Sample(_ context.Context, w desktop.Window) (Sample, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reads++
	return Sample{Place{App: w.App, Title: w.Title}, s.text}, s.refusal
}

func (s *stage) Follow(ctx context.Context, w desktop.Window, notify func(desktop.Event)) error {
	s.change(func() { s.watchers[w.ID] = notify })
	<-ctx.Done()
	s.change(func() { delete(s.watchers, w.ID) })
	return ctx.Err()
}

func (s *stage) change(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// focus brings a window to the front, or changes its text, and raises the events.
func (s *stage) focus(id desktop.WindowID, text string) {
	s.change(func() {
		s.front, s.text = desktop.Window{ID: id, App: fmt.Sprint("app", id)}, text
		for _, notify := range s.watchers {
			notify(desktop.TreeChanged)
		}
	})
	synctest.Wait()
}

func (s *stage) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// want checks the entries, each as its text and the seconds at which it began and ended.
func (s *stage) want(entries ...string) {
	s.tb.Helper()
	var got []string
	for id := range int64(s.Status(s.tb.Context()).Entries) {
		e := must(s.Get(s.tb.Context(), id+1))(s.tb)
		got = append(got, fmt.Sprintf("%s %v-%v", e.Text, e.Start.Sub(s.start).Seconds(), e.End.Sub(s.start).Seconds()))
	}
	if !slices.Equal(got, entries) {
		s.tb.Fatalf("got %q, want %q", got, entries)
	}
}

func (s *stage) wantState(state State) {
	s.tb.Helper()
	if got := s.Status(s.tb.Context()); got.State != state {
		s.tb.Fatalf("got %+v, want %s", got, state)
	}
}

func onStage(t *testing.T, memory bool, play func(*testing.T, *stage)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s := &stage{fixture: newFixture(t), start: time.Now(), input: time.Now(), watchers: map[desktop.WindowID]func(desktop.Event){}}
		s.set(func(s *config.Settings) { s.Memory = memory })
		s.focus(1, "one")
		var recording sync.WaitGroup
		recording.Go(func() { s.Record(t.Context(), s) })
		t.Cleanup(recording.Wait)
		synctest.Wait()
		play(t, s)
	})
}

func TestWhileMemoryIsOffNothingIsSampledOrCreated(t *testing.T) {
	onStage(t, false, func(t *testing.T, s *stage) {
		s.pass(time.Minute)
		if _, err := os.Stat(s.folder); err == nil || s.glances > 0 {
			t.Fatalf("%d glances; the folder gives %v", s.glances, err)
		}
		s.set(func(s *config.Settings) { s.Memory = true })
		s.pass(3 * time.Second)
		s.wantState(Recording)
		s.set(func(s *config.Settings) { s.Enabled = false })
		s.pass(time.Minute)
		s.want("one 60-63")
		if len(s.watchers) > 0 {
			t.Error("the desktop is still being watched")
		}
	})
}

func TestAWindowIsReadAtMostOnceAnInterval(t *testing.T) {
	onStage(t, true, func(_ *testing.T, s *stage) {
		s.pass(250 * time.Millisecond)
		for i := range 12 {
			s.focus(1, fmt.Sprint("edit", i))
			s.pass(time.Second)
		}
		s.focus(2, "two")
		s.want("one 0-5", "edit4 5-10", "edit9 10-12.25", "two 12.25-12.25")
	})
}

func TestQuickSwitchesAreTimedWithoutReadingAgain(t *testing.T) {
	onStage(t, true, func(t *testing.T, s *stage) {
		for _, id := range []desktop.WindowID{2, 1, 2, 3} {
			s.pass(time.Second)
			s.focus(id, "later")
		}
		s.want("one 0-1", "later 1-2", "one 2-3", "later 3-4", "later 4-4")
		if s.reads != 3 {
			t.Errorf("%d reads, want 3", s.reads)
		}
	})
}

func TestAStillScreenForAnHourAddsNothing(t *testing.T) {
	onStage(t, true, func(t *testing.T, s *stage) {
		for range 60 {
			s.pass(time.Minute)
			s.change(func() { s.input = time.Now() })
		}
		s.focus(0, "")
		s.want("one 0-3600")
		if s.reads > 62 {
			t.Errorf("%d reads for 60 moves of the pointer", s.reads)
		}
	})
}

func TestIdleAndLockedTimeIsAway(t *testing.T) {
	onStage(t, true, func(_ *testing.T, s *stage) {
		s.pass(10 * time.Minute)
		s.wantState(Away)
		s.focus(1, "unseen")
		s.change(func() { s.locked, s.input = true, time.Now() })
		s.pass(time.Minute)
		s.wantState(Away)
		s.want("one 0-300")
		s.change(func() { s.locked, s.text = false, "back" })
		s.pass(2 * time.Second)
		s.wantState(Recording)
		s.want("one 0-300", "back 662-662")
	})
}

func TestSuspendedTimeIsAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &stage{fixture: newFixture(t), start: time.Now(), input: time.Now(), watchers: map[desktop.WindowID]func(desktop.Event){}}
		s.focus(1, "one")
		sampler := newSampler(s.Memory, s)
		due := time.Now()
		for _, gap := range []time.Duration{heartbeat, time.Minute, heartbeat, 0} {
			due = time.Now().Add(sampler.step(t.Context(), due))
			s.pass(gap)
		}
		sampler.rest(t.Context(), Off, nil)
		s.want("one 0-2", "one 62-64")
	})
}

func TestAProtectedWindowLeavesAGap(t *testing.T) {
	onStage(t, true, func(_ *testing.T, s *stage) {
		s.pass(10 * time.Second)
		s.change(func() { s.refusal = desktop.Protected })
		s.focus(2, "private")
		s.pass(10 * time.Second)
		s.change(func() { s.refusal = nil })
		s.focus(1, "one")
		s.want("one 0-10", "one 20-20")
	})
}

func TestAPauseOutlastsARestartAndEndsByItself(t *testing.T) {
	onStage(t, true, func(t *testing.T, s *stage) {
		s.pass(time.Second)
		check(t, s.Pause(time.Minute))
		s.pass(time.Second)
		if status := New(s.dirs, s.config); status.Gap() == "" {
			t.Error("another process sees no pause")
		}
		s.focus(1, "unseen")
		s.pass(58 * time.Second)
		s.wantState(Paused)
		s.focus(1, "after")
		s.pass(time.Second)
		s.want("one 0-1", "after 61-61")
	})
}

func TestAForgottenScreenStaysForgottenUntilItChanges(t *testing.T) {
	onStage(t, true, func(t *testing.T, s *stage) {
		must(s.Forget(t.Context(), Selection{All: true}))(t)
		s.focus(1, "one")
		s.pass(time.Minute)
		s.want()
		s.focus(1, "changed")
		s.pass(heartbeat)
		if got := s.find("changed", Filter{}); len(got) != 1 {
			t.Fatalf("found %v", got)
		}
	})
}

func TestAFloodOfEventsIsNotListenedToAndLosesNoChange(t *testing.T) {
	onStage(t, true, func(t *testing.T, s *stage) {
		s.pass(time.Minute)
		before := s.glances
		for range 100 {
			s.focus(1, "two")
			s.pass(10 * time.Millisecond)
		}
		if _, watched := s.watchers[1]; watched || s.glances-before > 20 {
			t.Errorf("in a second of events: watched %v, %d glances", watched, s.glances-before)
		}
		s.focus(1, "three")
		s.pass(time.Minute)
		s.focus(1, "four")
		s.pass(time.Minute)
		for _, text := range []string{"three", "four"} {
			if hits := must(s.Search(t.Context(), text, Filter{}, 0))(t).Hits; len(hits) != 1 {
				t.Errorf("%s has %d hits", text, len(hits))
			}
		}
	})
}
