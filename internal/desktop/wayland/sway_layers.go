//go:build linux

package wayland

import (
	"context"

	"github.com/godbus/dbus/v5"

	"deskhand/internal/desktop"
)

// uncluttered refuses a picture while something is known to lie above the windows.
// sway does not tell where such things are.
func (s *sway) uncluttered(ctx context.Context) error {
	seat, err := s.seat(ctx, personSeat)
	switch {
	case err != nil:
		return err
	case seat.Focus == 0:
		return desktop.NotActionable.Errorf("a launcher or prompt is open above the windows, and could be in the picture. Try again when it has closed")
	case s.notifying(ctx):
		return desktop.NotActionable.Errorf("a notification is showing, and could be in the picture. Try again when it has gone")
	default:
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
