package console

import (
	"context"
	"sync"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"deskhand/internal/console/consoletest"
	"deskhand/internal/desktop"
	"deskhand/internal/driver"
	"deskhand/internal/memory"
)

// A screen is a [memory.Source] whose front window the test chooses.
type screen struct {
	mu     sync.Mutex
	front  memory.Sample
	notify func(desktop.Event)
}

func (s *screen) show(app, title, text string) {
	s.mu.Lock()
	s.front = memory.Sample{App: app, Title: title, Text: text}
	notify := s.notify
	s.mu.Unlock()
	if notify != nil {
		notify(desktop.WindowsChanged)
	}
}

func (s *screen) Glance(ctx context.Context) (driver.Glance, error) {
	front, _ := s.Sample(ctx, desktop.Window{})
	return driver.Glance{Window: windowOf(front.App)}, nil
}

func (s *screen) Sample(context.Context, desktop.Window) (memory.Sample, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.front, nil
}

func (s *screen) Follow(ctx context.Context, w desktop.Window, notify func(desktop.Event)) error {
	if w.ID == 0 {
		s.mu.Lock()
		s.notify = notify
		s.mu.Unlock()
	}
	<-ctx.Done()
	return ctx.Err()
}

func TestMemoryIsTurnedOnSearchedReadAndForgotten(t *testing.T) {
	f, s := newFixture(t), new(screen)
	s.show("editor", hostile, "The café invoice is due. "+hostile)
	var sampler sync.WaitGroup
	sampler.Go(func() { f.opts.Memory.Record(t.Context(), s) })
	t.Cleanup(sampler.Wait)

	p := consoletest.Open(t, f.link())
	p.Click("[role=tab]", "Memory")
	p.Click("button", "Turn memory on")
	p.Shows(".recording", "Recording")
	p.Shows(".usage", "1 entry")
	s.show("browser", "Recipes", "Lemon tart")
	p.Shows(".usage", "2 entries")
	p.Click("button", "Pause")
	p.Shows(".recording", "Paused")
	p.Shows(".spans", hostile)
	p.Await(`[...root.querySelectorAll(".lane:has(.bar) bdi")].map((e) => e.textContent).includes("editor")`, "true")
	p.Resize(320)
	p.Await(overflowing, "")

	p.Click("[role=switch]", "") // Reading and forgetting need no switch.
	p.Shows(".recording", "On hold")
	p.Fill("query", "CAFE")
	p.Await(`[...root.querySelectorAll(".hits mark")].map((e) => e.textContent)`, "café")
	p.Keys(kb.Tab + kb.Enter)
	p.Shows("dialog pre", hostile)
	p.Await(`[$("dialog mark").textContent, window.broken]`, "café,")

	p.Click("dialog button", "Forget this entry")
	p.Shows(".confirm", "1 entry will be erased")
	p.Keys(kb.Enter) // The focus starts on Cancel.
	p.Await(`$(".confirm")`, "null")
	if n := f.opts.Memory.Status(t.Context()).Entries; n != 2 {
		t.Fatalf("after Cancel, %d entries are left", n)
	}
	p.Click("dialog button", "Forget this entry")
	p.Click(".confirm .danger", "")
	p.Shows(".search", "Nothing holds")
	if found, err := f.opts.Memory.Search(t.Context(), "lemon", memory.Filter{}, 1); err != nil || len(found.Hits) != 1 {
		t.Fatalf("the other entry: %+v, %v", found, err)
	}

	p.Click("button", "Forget everything")
	p.Click(".confirm .danger", "")
	p.Shows(".timeline", "Nothing was recorded")
	if n := f.opts.Memory.Status(t.Context()).Entries; n != 0 {
		t.Errorf("%d entries are left", n)
	}
}
