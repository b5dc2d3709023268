package console

import (
	"context"
	"encoding/json"
	"image"
	"image/color"
	"image/draw"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
	"deskhand/internal/memory"
	"deskhand/internal/picture"
	"deskhand/internal/tools"
)

// A fixture is a console on real settings and a desk whose answers the test chooses.
type fixture struct {
	*Console
	tb       testing.TB
	desk     *fakeDesk
	settings *config.Store
	holds    atomic.Int32
}

func newFixture(tb testing.TB) *fixture {
	tb.Helper()
	dirs := config.In(tb.TempDir())
	f := &fixture{tb: tb, desk: &fakeDesk{repaints: newNews(), shown: plain(color.White)}, settings: config.Open(dirs)}
	m := memory.New(dirs, f.settings)
	f.Console = New(Options{Version: "test", Settings: f.settings, Desk: f.desk, Memory: m, Hold: func() func() {
		f.holds.Add(1)
		return func() { f.holds.Add(-1) }
	}})
	m.Subscribe(f.Changed)
	tb.Cleanup(func() {
		f.Close()
		_ = m.Close()
	})
	return f
}

// Ask makes the fixture a [Peer], with JSON in between as on the socket.
func (f *fixture) Ask(ctx context.Context, name string, args, result any) error {
	var answer any
	if name == activityRequest {
		answer = f.activity(ctx, args.(poll).After)
	} else {
		answer = f.Call(ctx, args.(request).Method, args.(request).Params)
	}
	data, err := json.Marshal(answer)
	if err != nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return json.Unmarshal(data, result)
}

// call makes a call of the page that must succeed.
func call[T any](f *fixture, method string, params any) T {
	f.tb.Helper()
	value, err := forward[T](f.tb.Context(), f, method, params)
	if err != nil {
		f.tb.Fatalf("%s: %v", method, err)
	}
	return value
}

func (f *fixture) now() state {
	f.tb.Helper()
	return call[state](f, "state", nil)
}

// edit changes config.toml as an editor would.
func (f *fixture) edit(toml string) {
	f.tb.Helper()
	if err := os.WriteFile(f.settings.Path(), []byte(toml), 0o600); err != nil {
		f.tb.Fatal(err)
	}
	f.settings.Pending() // Any use makes the store look at the file.
}

func (f *fixture) link() string {
	f.tb.Helper()
	s := NewServer(f.Console)
	f.tb.Cleanup(s.Close)
	link, err := s.Link()
	if err != nil {
		f.tb.Fatal(err)
	}
	return link
}

var windowSize = image.Pt(400, 200)

func windowOf(app string) desktop.Window {
	return desktop.Window{ID: desktop.WindowID(len(app)), App: app, Title: "Title in " + app, Bounds: image.Rectangle{Max: windowSize}}
}

func plain(c color.Color) *picture.Picture {
	img := image.NewRGBA(image.Rectangle{Max: windowSize})
	draw.Draw(img, img.Rect, image.NewUniform(c), image.Point{}, draw.Src)
	return new(picture.Encoder).Of(img, windowSize, -1)
}

func look(w desktop.Window) tools.Record {
	return tools.Record{Client: "agent", Tool: "get_window_state", Start: time.Now(), Window: w, Picture: plain(color.White)}
}

func click(w desktop.Window, x, y int) tools.Record {
	return tools.Record{Client: "agent", Tool: "click", Start: time.Now(), Window: w, Name: "Save", At: &image.Point{X: x, Y: y}}
}

type fakeDesk struct {
	repaints *news
	watchers atomic.Int32

	mu     sync.Mutex
	shown  *picture.Picture
	agents []Agent
}

func (d *fakeDesk) Agents() []Agent {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.agents
}

func (*fakeDesk) Driver() Driver              { return Driver{State: DriverIdle, Events: []DriverEvent{}} }
func (*fakeDesk) Start(context.Context) error { return nil }
func (*fakeDesk) Stop() error                 { return desktop.NotActionable.Errorf("the desk is stuck") }

func (*fakeDesk) Checks(context.Context, bool) ([]desktop.Check, error) {
	return []desktop.Check{
		{Ability: desktop.AbilityInput, OK: true},
		{Ability: desktop.AbilityAccessibility, Detail: "No accessibility bus answers.", Fix: "Install at-spi2-core and log in again."},
	}, nil
}

func (d *fakeDesk) paint(c color.Color) {
	d.mu.Lock()
	d.shown = plain(c)
	d.mu.Unlock()
	d.repaints.announce()
}

func (d *fakeDesk) Watch(ctx context.Context, _ desktop.WindowID, show func(*picture.Picture) bool) error {
	d.watchers.Add(1)
	defer d.watchers.Add(-1)
	for seen := d.repaints.await(ctx, ""); ctx.Err() == nil; seen = d.repaints.await(ctx, seen) {
		d.mu.Lock()
		shown := d.shown
		d.mu.Unlock()
		if !show(shown) {
			return nil
		}
	}
	return ctx.Err()
}
