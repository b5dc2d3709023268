//go:build linux

package x11

import (
	"context"
	"sync"

	"github.com/jezek/xgb/xfixes"
	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
)

// fillings counts how often each selection was taken. An app takes a selection
// anew whenever it fills it.
type fillings struct {
	begin sync.Once

	mu     sync.Mutex
	counts map[xproto.Atom]uint64
}

func (f *fillings) follow(c *conn) {
	f.counts = map[xproto.Atom]uint64{}
	c.listen(func(e event) {
		if c.is(e, extFixes) && !e.sent() {
			f.mu.Lock()
			defer f.mu.Unlock()
			f.counts[xproto.Atom(e.u32(12))]++
		}
	})
	for _, selection := range []xproto.Atom{xproto.AtomPrimary, c.atoms["CLIPBOARD"]} {
		xfixes.SelectSelectionInput(c.x, c.root, selection, xfixes.SelectionEventMaskSetSelectionOwner)
	}
}

// Stamp implements [desktop.Clipboard].
func (d *Display) Stamp(ctx context.Context, s desktop.Selection) (desktop.Stamp, error) {
	c, f := d.c, &d.fillings
	f.begin.Do(func() { f.follow(c) })
	selection := c.atoms["CLIPBOARD"]
	if s == desktop.PrimarySelection {
		selection = xproto.AtomPrimary
	}
	owner, err := await(ctx, c, xproto.GetSelectionOwner(c.x, selection).Reply)
	if err != nil || owner.Owner == 0 {
		return desktop.Stamp{}, err
	}
	f.mu.Lock()
	// The owner's window keeps apart the stamps of two connections, which both count from nought.
	serial := uint64(owner.Owner)<<32 | f.counts[selection]
	f.mu.Unlock()
	pid := c.askPID(owner.Owner)
	if err := c.sync(ctx); err != nil {
		return desktop.Stamp{}, err
	}
	return desktop.Stamp{Serial: serial, PID: pid()}, nil
}
