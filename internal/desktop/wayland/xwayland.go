//go:build linux

package wayland

import (
	"context"
	"fmt"
	"image"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/x11"
)

// An xwayland tells what only the X server knows: its scale, and the menus that are in no tree of sway's.
type xwayland struct {
	opts x11.Options

	mu     sync.Mutex
	looker *x11.Onlooker
	seen   map[int]time.Time // when each process was first seen
}

// runs reports whether the server has started. A connection would start it.
func (x *xwayland) runs() (found bool) {
	const young = 2 * time.Second // A process may yet become another program.
	dir, err := os.Open("/proc")
	if err != nil {
		return true
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0) // It fails only half-way, if at all.
	now, seen := time.Now(), make(map[int]time.Time, len(names))
	display, _, _ := strings.Cut(x.opts.Display, ".")
	for _, name := range names {
		if name[0] > '9' {
			continue
		}
		pid, _ := strconv.Atoi(name)
		first, known := x.seen[pid]
		if !known || !first.IsZero() {
			if !known {
				first = startOf(pid)
			}
			command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // One that has ended is no server.
			if strings.Contains(string(command), "Xwayland\x00"+display+"\x00") {
				found = true
				continue
			}
			if now.Sub(first) > young {
				first = time.Time{}
			}
		}
		seen[pid] = first
	}
	x.seen = seen
	return found
}

// ask calls question if the server runs, as it does if sc has a window of its.
func (x *xwayland) ask(ctx context.Context, sc *scene, question func(*x11.Onlooker) error) (err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.looker != nil {
		if err := question(x.looker); err == nil || ctx.Err() != nil {
			return err
		}
		x.looker.Close() // The server ends with its last app.
		x.looker = nil
	}
	if !slices.ContainsFunc(sc.panes, func(p pane) bool { return p.x11 }) && (x.opts.Display == "" || !x.runs()) {
		return nil
	}
	if x.looker, err = x11.LookOn(ctx, x.opts); err != nil {
		return desktop.NotActionable.Errorf("XWayland cannot be asked whether a menu lies over the window (%s). Use the outline", err.Error())
	}
	return question(x.looker)
}

func (x *xwayland) close() {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.looker != nil {
		x.looker.Close()
		x.looker = nil
	}
}

// place gives the X11 windows their places, which their apps count from the screen's corner.
func (x *xwayland) place(ctx context.Context, sc *scene) {
	layout := sc.layout()
	if layout.Min != (image.Point{}) || layout.Empty() || !slices.ContainsFunc(sc.panes, func(p pane) bool { return p.x11 }) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, catchUpLimit)
	defer cancel()
	_ = x.ask(ctx, sc, func(o *x11.Onlooker) error { // Without an answer they stay as they are.
		screen, err := o.Screen(ctx)
		if err != nil {
			return err
		}
		density := float64(screen.Dx()) / float64(layout.Dx())
		for i := range sc.panes {
			p := &sc.panes[i]
			if p.framed != 0 {
				if inner, err := o.Bounds(ctx, p.framed); err == nil { // It may have just closed.
					p.area, p.framed = scaled(inner, 1/density), 0
					p.Surface = p.area.Sub(p.area.Min)
				}
			}
			if p.x11 {
				p.Bounds, p.Placed = p.area, true
			}
			if p.x11 && density != 1 {
				p.Density = density
			}
		}
		return nil
	})
}

// unmanaged returns X11's menus and the like, from back to front. Those of an app with
// several windows are p's own only while p has the focus.
func (x *xwayland) unmanaged(ctx context.Context, sc *scene, p pane) (found []x11.Unmanaged, err error) {
	of := p.xid
	if !p.Active && slices.ContainsFunc(sc.panes, func(o pane) bool { return o.PID == p.PID && o.ID != p.ID }) {
		of = 0
	}
	err = x.ask(ctx, sc, func(o *x11.Onlooker) (err error) {
		found, err = o.Unmanaged(ctx, of)
		return err
	})
	return found, err
}

// inMenu reports whether the pointer, just moved to a point, is on an X11 menu of p's.
func (x *xwayland) inMenu(ctx context.Context, sc *scene, p pane, at image.Point) (bool, error) {
	all, err := x.unmanaged(ctx, sc, p)
	slices.Reverse(all)
	if top := slices.IndexFunc(all, func(u x11.Unmanaged) bool { return at.In(u.Bounds) }); top < 0 || !all[top].Own {
		return false, err
	}
	// The server hears of the move only if nothing of Wayland's is above the menu.
	var heard image.Point
	for limit := time.Now().Add(catchUpLimit); err == nil && time.Now().Before(limit); {
		if err = x.ask(ctx, sc, func(o *x11.Onlooker) (err error) {
			heard, err = o.Pointer(ctx)
			return err
		}); heard == at {
			return true, err
		}
		if err == nil {
			err = desktop.Pause(ctx, time.Millisecond)
		}
	}
	return false, err
}
