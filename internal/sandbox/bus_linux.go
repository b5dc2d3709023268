package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"os"
	"path/filepath"

	"github.com/godbus/dbus/v5"

	"deskhand/internal/desktop"
)

const accessibilityService = "org.a11y.Bus"

// busConfig describes a session bus that only this user can join and that starts
// only the services in one folder.
const busConfig = `<busconfig>
  <type>session</type>
  <listen>unix:path=%s</listen>
  <auth>EXTERNAL</auth>
  <servicedir>%s</servicedir>
  <policy context="default">
    <allow send_destination="*" eavesdrop="true"/>
    <allow eavesdrop="true"/>
    <allow own="*"/>
  </policy>
  <limit name="max_replies_per_connection">50000</limit>
  <limit name="max_match_rules_per_connection">50000</limit>
</busconfig>
`

// offer lets an installed service start on demand, and reports whether it exists.
func (d *Desktop) offer(service string) bool {
	name := service + ".service"
	for _, dir := range filepath.SplitList(cmp.Or(d.Getenv("XDG_DATA_DIRS"), "/usr/local/share") + ":/usr/share") {
		file := filepath.Join(dir, "dbus-1", "services", name)
		if _, err := os.Stat(file); err == nil {
			return os.Symlink(file, d.path("services", name)) == nil
		}
	}
	return false
}

func (d *Desktop) startBus(ctx context.Context, services []string) error {
	if !d.offer(accessibilityService) {
		return missing("the accessibility bus", "at-spi2-core")
	}
	d.offer("org.xfce.Xfconf") // xfwm4 and thunar need it, and bring it with them.
	for _, service := range services {
		if !d.offer(service) {
			return desktop.Unsupported.Errorf("the D-Bus service %s is not installed. Install the package that has it", service)
		}
	}
	socket, file := dbus.EscapeBusAddressValue(d.path("run", "bus")), d.path("run", "bus.conf")
	if err := os.WriteFile(file, fmt.Appendf(nil, busConfig, socket, html.EscapeString(d.path("services"))), 0o600); err != nil {
		return err
	}
	d.setenv("DBUS_SESSION_BUS_ADDRESS=unix:path=" + socket)
	ready, err := d.startAnnouncing(d.Command("dbus-daemon", "--nofork", "--nosyslog", "--config-file="+file, "--print-address=3"))
	if err != nil {
		return err
	}
	_, err = ready(ctx)
	return err
}

func (d *Desktop) startAccessibility(ctx context.Context, enabled bool) error {
	bus, err := dbus.Connect(d.Getenv("DBUS_SESSION_BUS_ADDRESS"), dbus.WithContext(ctx))
	if err != nil {
		return desktop.NoDesktop.Errorf("the private desktop's bus does not answer: %w. Check that dbus-daemon runs on this machine", err)
	}
	defer bus.Close()
	launcher := bus.Object(accessibilityService, "/org/a11y/bus")
	err = launcher.CallWithContext(ctx, accessibilityService+".GetAddress", 0).Err
	if err == nil {
		err = launcher.CallWithContext(ctx, "org.freedesktop.DBus.Properties.Set", 0,
			"org.a11y.Status", "IsEnabled", dbus.MakeVariant(enabled)).Err
	}
	if err != nil {
		return desktop.NoDesktop.Errorf("the private desktop's accessibility bus did not start: %w. Reinstall at-spi2-core", err)
	}
	return nil
}
