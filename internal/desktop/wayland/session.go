//go:build linux

package wayland

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"

	"deskhand/internal/desktop"
)

// dialSession returns nil if there is no session bus.
func dialSession(ctx context.Context, address string) *dbus.Conn {
	bus, err := dbus.Dial(address, dbus.WithSignalHandler(dbus.NewSequentialSignalHandler()))
	if err != nil {
		return nil
	}
	defer context.AfterFunc(ctx, func() { _ = bus.Close() })()
	if bus.Auth(nil) != nil || bus.Hello() != nil {
		_ = bus.Close()
		return nil
	}
	return bus
}

// owner returns the connection that has a name on the bus, or "".
func owner(ctx context.Context, bus *dbus.Conn, name string) (unique string) {
	if bus != nil {
		_ = bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetNameOwner", 0, name).Store(&unique) // It fails for a name that nobody has.
	}
	return unique
}

// saverActive asks the desktop's screen saver whether it hides the screen. known is
// false if there is none.
func saverActive(ctx context.Context, bus *dbus.Conn, service, name string) (active, known bool) {
	if bus == nil {
		return false, false
	}
	path := dbus.ObjectPath("/" + strings.ReplaceAll(name, ".", "/"))
	err := bus.Object(service, path).CallWithContext(ctx, name+".GetActive", dbus.FlagNoAutoStart).Store(&active)
	return active, err == nil
}

// lockers are the programs that run only while they lock a Wayland screen.
var lockers = []string{"swaylock", "swaylock-effect", "swaylock-plugin", "gtklock", "hyprlock", "waylock", "i3lock", "physlock", "kscreenlocker_g"}

// lockerRuns reports whether one of them runs on this machine.
func lockerRuns() bool {
	names, _ := filepath.Glob("/proc/[0-9]*/comm") // The pattern is well formed.
	return slices.ContainsFunc(names, func(path string) bool {
		name, _ := os.ReadFile(path) // A process that has ended locks nothing.
		return slices.Contains(lockers, strings.TrimSpace(string(name)))
	})
}

// noIdle is the idle time of a compositor that does not tell it.
type noIdle struct{}

func (noIdle) Idle(context.Context) (time.Duration, error) {
	return 0, desktop.Unsupported.Errorf("this compositor does not tell how long the person has been away")
}
