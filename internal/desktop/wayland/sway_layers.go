//go:build linux

package wayland

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/godbus/dbus/v5"

	"deskhand/internal/desktop"
)

// elders are the sheets that stay, hidden, under a sway that puts each new surface of
// a layer above the others. They are made early, so that the rest comes above them.
type elders struct {
	mu     sync.Mutex
	sheets map[[2]int]*sheet // by output and layer
	// outranked is set while a notification that is older than a sheet may still show.
	outranked atomic.Bool
}

func (s *sway) elder(ctx context.Context, o output, layer int) (h *sheet, err error) {
	id, err := s.bound.named(ctx, "wl_output", o.name)
	if err != nil {
		return nil, err
	}
	e, key := &s.elders, [2]int{int(id), layer}
	e.mu.Lock()
	defer e.mu.Unlock()
	if h = e.sheets[key]; h != nil && !h.closed.Load() {
		return h, nil
	} else if h != nil {
		h.close()
		delete(e.sheets, key)
	}
	if h, err = s.bound.newSheet(ctx, o, layer, false); err != nil {
		return nil, err
	}
	e.sheets[key] = h
	err = s.conn.Sync(ctx)
	if s.notifying(ctx) {
		e.outranked.Store(true)
	}
	return h, err
}

func (s *sway) makeElders(ctx context.Context) error {
	s.elders.sheets = map[[2]int]*sheet{}
	sc, err := s.scene(ctx)
	if err != nil || !s.stacksUp || s.missing(pictureProtocols...) != nil {
		return err
	}
	for _, o := range sc.outputs {
		for _, layer := range []int{layerTop, layerOverlay} {
			_, _ = s.elder(ctx, o, layer) // A picture tries again, and tells why it fails.
		}
	}
	return ctx.Err()
}

// uncluttered refuses a picture while something may lie above the windows that no tint finds.
func (s *sway) uncluttered(ctx context.Context) error {
	seat, err := s.seat(ctx, personSeat)
	switch {
	case err != nil:
		return err
	case seat.Focus == 0:
		return desktop.NotActionable.Errorf("a launcher or prompt is open above the windows, and could be in the picture. Try again when it has closed")
	case s.elders.outranked.Load() && s.notifying(ctx):
		return desktop.NotActionable.Errorf("a notification is showing, and could be in the picture. Try again when it has gone")
	default:
		s.elders.outranked.Store(false)
		return ctx.Err()
	}
}

// notifying asks mako and dunst whether they show anything. The standard interface has no such question.
func (s *sway) notifying(ctx context.Context) bool {
	const service = "org.freedesktop.Notifications"
	if owner(ctx, s.bus, service) == "" {
		return false
	}
	var listed []map[string]dbus.Variant
	if s.bus.Object(service, "/fr/emersion/Mako").CallWithContext(ctx, "fr.emersion.Mako.ListNotifications", dbus.FlagNoAutoStart).Store(&listed) == nil {
		return len(listed) > 0
	}
	var shown uint32
	err := s.bus.Object(service, "/org/freedesktop/Notifications").
		CallWithContext(ctx, "org.freedesktop.DBus.Properties.Get", dbus.FlagNoAutoStart, "org.dunstproject.cmd0", "displayedLength").Store(&shown)
	return err == nil && shown > 0
}
