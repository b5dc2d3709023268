//go:build linux

package wayland

import (
	"context"
	"image"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"deskhand/internal/desktop/wayland/wire"
)

// floorID starts the app id of a floor, and its output's name ends it.
const floorID = "deskhand-floor-"

// A floor is a clear floating window that serves as a sheet. From sway 1.10 on it is the
// only way beneath the surfaces that are older than deskhand's sheets. Task bars see it
// come and go, so it is used only until an area has been found clear.
type floor struct {
	sway                  *sway
	output                output
	surface, role, window wire.Object
	clear                 wire.Object
	mu                    sync.Mutex // keeps the handler's commit out of a show, and from following the end
	closed                bool
	mapped                bool
	configures            atomic.Int64
}

func (n *node) isFloor() bool { return n.PID == os.Getpid() && strings.HasPrefix(n.AppID, floorID) }

func (*floor) announce(image.Rectangle) {}

func (f *floor) place(ctx context.Context, area image.Rectangle) (err error) {
	if f.surface != 0 {
		return nil
	}
	const getRole, getWindow, acknowledge, setTitle, setAppID, setMaxSize, setMinSize = 2, 1, 4, 2, 3, 7, 8
	s, c, id := f.sway, f.sway.conn, floorID+f.output.name
	if err := s.command(ctx, `no_focus [app_id="^%[1]s$"]; assign [app_id="^%[1]s$"] output %s`, id, f.output.name); err != nil {
		return err
	}
	if f.clear, err = s.bound.fill(area.Size(), make([]byte, 4*area.Dx())); err != nil {
		return err
	}
	configured := make(chan struct{})
	f.mu.Lock()
	f.surface = s.bound.newSurface(false)
	f.role = c.Send(s.bound.windowMaker(), getRole, wire.Handler(func(e *wire.Event) {
		f.mu.Lock()
		defer f.mu.Unlock()
		if !f.closed {
			c.Send(f.role, acknowledge, e.Uint())
			if f.mapped {
				c.Send(f.surface, surfaceCommit)
			}
		}
		if f.configures.Add(1) == 1 {
			close(configured)
		}
	}), f.surface)
	f.window = c.Send(f.role, getWindow, wire.New)
	f.mu.Unlock()
	c.Send(f.window, setTitle, "deskhand")
	c.Send(f.window, setAppID, id)
	c.Send(f.window, setMinSize, area.Dx(), area.Dy()) // sway floats a window of a fixed size.
	c.Send(f.window, setMaxSize, area.Dx(), area.Dy())
	c.Send(f.surface, surfaceCommit)
	if err := c.Await(ctx, configured); err != nil {
		return err
	}
	f.show(0)
	if err := f.settle(ctx); err != nil {
		return err
	}
	at := area.Min.Add(f.output.area.Min)
	if err := s.command(ctx, `[app_id="^%s$" pid=%d] floating enable, border none, move absolute position %d %d`, id, os.Getpid(), at.X, at.Y); err != nil {
		return err
	}
	return f.settle(ctx)
}

// settle returns once sway has nothing more to ask of the window.
func (f *floor) settle(ctx context.Context) (err error) {
	for quiet, seen := 0, int64(-1); err == nil && quiet < 2; err = f.sway.conn.Sync(ctx) {
		if quiet++; seen != f.configures.Load() {
			quiet, seen = 0, f.configures.Load()
		}
	}
	return err
}

func (f *floor) show(buffer wire.Object) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if buffer == 0 {
		buffer = f.clear
	}
	f.mapped = true
	putOn(f.sway.conn, f.surface, buffer)
}

func (f *floor) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	for _, id := range []wire.Object{f.window, f.role, f.surface, f.clear} {
		if id != 0 {
			f.sway.conn.Send(id, 0) // Request 0 destroys each.
		}
	}
}

// windowMaker returns xdg_wm_base, whose pings must be answered.
func (r *registry) windowMaker() (id wire.Object) {
	const pong = 3
	for _, g := range r.conn.Globals("xdg_wm_base") {
		id = r.bind(g, 1, func(e *wire.Event) { r.conn.Send(r.one("xdg_wm_base", 1), pong, e.Uint()) })
	}
	return id
}
