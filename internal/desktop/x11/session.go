//go:build linux

package x11

import (
	"context"
	"fmt"
	"image"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/screensaver"
	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
)

// The requests of the SYNC extension.
const (
	syncListCounters = 1
	syncQueryCounter = 5
)

// idleCounters finds the server's idle times of the person's pointer and keyboard.
type idleCounters struct {
	mu  sync.Mutex
	ids []uint32
}

func (ic *idleCounters) find(ctx context.Context, c *conn) ([]uint32, error) {
	ic.mu.Lock()
	defer ic.mu.Unlock()
	if ic.ids != nil || !c.has(extSync) {
		return ic.ids, nil
	}
	reply, err := await(ctx, c, c.ask(extSync, syncListCounters).Reply)
	for r := (reader{data: reply}).from(packetSize); len(r.data) > 0; {
		head := r.take(14)
		size := int(le.Uint16(head[12:]))
		name := string(r.take(xgb.Pad(14+size) - 14)[:size])
		if name == fmt.Sprint("DEVICEIDLETIME ", person.pointer) || name == fmt.Sprint("DEVICEIDLETIME ", person.keyboard) {
			ic.ids = append(ic.ids, le.Uint32(head))
		}
	}
	return ic.ids, err
}

// Idle implements [desktop.Session]. Background input does not count, since the
// server keeps a time for each device.
func (d *Display) Idle(ctx context.Context) (time.Duration, error) {
	ids, err := d.idle.find(ctx, d.c)
	if err != nil {
		return 0, err
	}
	if len(ids) == 0 {
		return 0, desktop.Unsupported.Errorf("this X server keeps no idle time for its devices")
	}
	times := make([]time.Duration, len(ids))
	for i, id := range ids {
		reply, err := await(ctx, d.c, d.c.ask(extSync, syncQueryCounter, id).Reply)
		if err != nil {
			return 0, err
		}
		times[i] = time.Duration(uint64(le.Uint32(reply[8:]))<<32|uint64(le.Uint32(reply[12:]))) * time.Millisecond
	}
	return slices.Min(times), nil
}

// Locked implements [desktop.Session], as far as the X server can tell: a saver
// is on that some program draws, or a locker's window hides the screen.
func (d *Display) Locked(ctx context.Context) (bool, error) {
	c := d.c
	var saver screensaver.QueryInfoCookie
	if c.has(extSaver) {
		saver = screensaver.QueryInfo(c.x, xproto.Drawable(c.root))
	}
	layers, err := c.layers(ctx)
	if err != nil {
		return false, err
	}
	if c.has(extSaver) {
		info, err := saver.Reply() // It came before the layers.
		if err != nil {
			return false, explain(err)
		}
		if info.State == screensaver.StateOn && info.Kind == screensaver.KindExternal {
			return true, nil
		}
	}
	monitors := sync.OnceValues(func() ([]image.Rectangle, error) { return c.monitors(ctx) })
	for _, l := range slices.Backward(layers) {
		if !l.popup || l.bounds.Dx() <= 2 && !l.invisible {
			continue
		}
		if !l.invisible {
			shown, err := monitors()
			if err != nil {
				return false, err
			}
			if !slices.ContainsFunc(shown, func(m image.Rectangle) bool { return m.In(l.bounds) }) {
				continue
			}
		} else if c.clientOf(l.id) == d.hands.client.Load() {
			continue
		}
		if locker, err := c.isLocker(ctx, l); locker || err != nil {
			return locker, err
		}
	}
	return false, nil
}

// isLocker tells a locker's window from a game's or a screenshot tool's by the
// name of its program. Lockers are called such, or screen savers.
func (c *conn) isLocker(ctx context.Context, l layer) (bool, error) {
	class, pid := c.property(l.id, xproto.AtomWmClass), c.askPID(l.id)
	if err := c.sync(ctx); err != nil {
		return false, err
	}
	program, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid())) // The class may still tell.
	name := strings.ToLower(string(program) + string(class.bytes()))
	return strings.Contains(strings.ReplaceAll(name, "clock", ""), "lock") || strings.Contains(name, "saver"), nil
}
