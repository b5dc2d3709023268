//go:build linux

package wayland

import (
	"context"
	"math/rand/v2"
	"sync"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/wayland/wire"
)

// The two data control protocols number their messages alike.
var dataControls = []string{"ext_data_control_manager_v1", "zwlr_data_control_manager_v1"}

// A clipboard counts the fillings of the selections, and reads none of them.
type clipboard struct {
	conn  *wire.Conn
	begin func()

	mu     sync.Mutex
	serial uint64
	stamps [2]desktop.Stamp
}

// newClipboard returns nil where the compositor does not tell of fillings.
func newClipboard(conn *wire.Conn) desktop.Clipboard {
	for _, name := range dataControls {
		if conn.Offers(name, 1) && conn.Offers("wl_seat", 1) {
			c := &clipboard{conn: conn, serial: uint64(rand.Uint32())}
			c.begin = sync.OnceFunc(func() {
				const getDevice = 1
				conn.Send(conn.BindFirst(name, 2, wire.New), getDevice, wire.Handler(c.onDevice), conn.BindFirst("wl_seat", 1, wire.New))
			})
			return c
		}
	}
	return nil
}

func (c *clipboard) onDevice(e *wire.Event) {
	const selection, primarySelection, destroyOffer = 1, 3, 1
	if e.Opcode != selection && e.Opcode != primarySelection {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	stamp := &c.stamps[e.Opcode/primarySelection]
	*stamp = desktop.Stamp{}
	if offer := e.Object(); offer != 0 {
		c.serial++
		stamp.Serial = c.serial
		c.conn.Send(offer, destroyOffer)
	}
}

func (c *clipboard) Stamp(ctx context.Context, s desktop.Selection) (desktop.Stamp, error) {
	c.begin()
	err := c.conn.Sync(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stamps[s], err
}
