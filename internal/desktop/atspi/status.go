package atspi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/godbus/dbus/v5"
)

// The launcher is the service on the session bus that starts the accessibility
// bus and holds the desktop's accessibility switch.
const (
	launcherName    = "org.a11y.Bus"
	launcherPath    = "/org/a11y/bus"
	statusInterface = "org.a11y.Status"
)

// withLauncher runs f on a connection that ends with ctx.
func withLauncher(ctx context.Context, opts Options, f func(dbus.BusObject) error) error {
	address := cmp.Or(opts.SessionAddress, os.Getenv("DBUS_SESSION_BUS_ADDRESS"))
	if dir := os.Getenv("XDG_RUNTIME_DIR"); address == "" && dir != "" {
		address = "unix:path=" + dbus.EscapeBusAddressValue(filepath.Join(dir, "bus"))
	}
	if address == "" {
		return errors.New("DBUS_SESSION_BUS_ADDRESS is not set")
	}
	conn, err := dbus.Connect(address, dbus.WithContext(ctx))
	if err != nil {
		return fmt.Errorf("the session bus: %w", err)
	}
	return errors.Join(f(conn.Object(launcherName, launcherPath)), conn.Close())
}

func getStatus(launcher dbus.BusObject, name string) (on bool, err error) {
	err = launcher.StoreProperty(statusInterface+"."+name, &on)
	return on, err
}

// setEnabled never touches ScreenReaderEnabled, on which desktops start Orca.
func setEnabled(launcher dbus.BusObject, on bool) error {
	return launcher.SetProperty(statusInterface+".IsEnabled", dbus.MakeVariant(on))
}

// turnOn returns the session's accessibility bus, and whether the switch was off.
func turnOn(ctx context.Context, opts Options) (address string, wasOff bool, err error) {
	err = withLauncher(ctx, opts, func(launcher dbus.BusObject) error {
		if err := launcher.Call(launcherName+".GetAddress", 0).Store(&address); err != nil {
			return err
		}
		on, err := getStatus(launcher, "IsEnabled")
		if err != nil || on {
			return err
		}
		wasOff = true
		leaveMarker(opts)
		return setEnabled(launcher, true)
	})
	return address, wasOff && err == nil, err
}

// marker returns the file that says that deskhand turned the switch on, not the person.
func marker() string {
	home, _ := os.UserHomeDir() // Without one, nothing is marked.
	return filepath.Join(cmp.Or(os.Getenv("XDG_STATE_HOME"), home+"/.local/state"), "deskhand", "accessibility-was-off")
}

// leaveMarker marks only the session that this process belongs to. If it fails, the switch just stays on.
func leaveMarker(opts Options) {
	if opts.SessionAddress == "" && os.MkdirAll(filepath.Dir(marker()), 0o700) == nil {
		_ = os.WriteFile(marker(), nil, 0o600)
	}
}

// TurnOff undoes the lasting change that [Open] makes, if it made one and no screen
// reader is in use. It reports whether it turned accessibility off.
func TurnOff(ctx context.Context, opts Options) (off bool, err error) {
	if _, err := os.Stat(marker()); err != nil {
		return false, nil
	}
	err = withLauncher(ctx, opts, func(launcher dbus.BusObject) error {
		needed, err := getStatus(launcher, "ScreenReaderEnabled")
		if err != nil || needed {
			return err
		}
		off = true
		return setEnabled(launcher, false)
	})
	if err == nil {
		err = os.Remove(marker())
	}
	return off && err == nil, err
}
