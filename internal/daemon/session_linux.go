package daemon

import (
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
	"golang.org/x/sys/unix"

	"deskhand/internal/config"
	"deskhand/internal/desktop/freedesktop"
)

const managerTimeout = 300 * time.Millisecond

// RecoverSession sets the variables of the person's session that an agent host
// left out, taking them from the processes above this one or else from the
// user's service manager. A variable that is set, even to nothing, stays.
func RecoverSession() {
	for _, pair := range recovered(os.Environ(), sessionSources) {
		name, value, _ := strings.Cut(pair, "=")
		_ = os.Setenv(name, value) // It came from an environment, so it fits in one.
	}
}

// recovered returns the NAME=value pairs that env lacks and sources have.
func recovered(env []string, sources iter.Seq[[]string]) []string {
	given := len(env)
	env = env[:given:given]
	take := func(source []string, names ...string) {
		for _, name := range names {
			if _, have := find(env, name); !have && lookup(source, name) != "" {
				env = append(env, name+"="+lookup(source, name))
			}
		}
	}
	for source := range sources {
		take(source, "HOME")
		if lookup(source, "HOME") == lookup(env, "HOME") {
			take(source, "XDG_CONFIG_HOME", "XDG_DATA_HOME")
		}
		if !sameDesktop(env, source) {
			continue
		}
		take(source, "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "AT_SPI_BUS_ADDRESS",
			"XDG_RUNTIME_DIR", "XDG_SESSION_TYPE", "XDG_SESSION_ID", "XDG_CURRENT_DESKTOP", "XDG_DATA_DIRS",
			"SWAYSOCK", "HYPRLAND_INSTANCE_SIGNATURE", "LANG", "PATH")
		if lookup(source, sandboxVariable) == "1" {
			take(source, sandboxVariable, "DESKHAND_SANDBOX_DIR", config.HomeVariable, "DESKHAND_CONFIG_DIR", "DESKHAND_DATA_DIR")
		}
		// A host may pass on the display alone, so the search ends at a whole session.
		if lookup(source, "DBUS_SESSION_BUS_ADDRESS") != "" && lookup(source, "XDG_RUNTIME_DIR") != "" {
			break
		}
	}
	return env[given:]
}

// sameDesktop reports whether source has a desktop and env names no other.
// Variables of two desktops are never mixed.
func sameDesktop(env, source []string) bool {
	if display, ok := find(env, "DISPLAY"); ok {
		return display != "" && displayName(display) == displayName(lookup(source, "DISPLAY"))
	}
	if socket, ok := find(env, "WAYLAND_DISPLAY"); ok {
		runtime, ok := find(env, "XDG_RUNTIME_DIR")
		return socket != "" && socket == lookup(source, "WAYLAND_DISPLAY") && (!ok || runtime == lookup(source, "XDG_RUNTIME_DIR"))
	}
	return desktopName(source) != ""
}

// sessionSources yields environments, the nearest first.
func sessionSources(yield func([]string) bool) {
	for pid := os.Getppid(); pid > 1; pid = parentOf(pid) {
		dir := "/proc/" + strconv.Itoa(pid)
		var stat unix.Stat_t
		if unix.Stat(dir, &stat) != nil || int(stat.Uid) != os.Getuid() {
			continue
		}
		if data, err := os.ReadFile(dir + "/environ"); err == nil && !yield(strings.Split(string(data), "\x00")) {
			return
		}
	}
	yield(managerEnvironment(fmt.Sprintf("/run/user/%d/bus", os.Getuid())))
}

func parentOf(pid int) int {
	p, _ := freedesktop.Processes{}.Process(pid) // One that has ended has none.
	return p.Parent
}

// managerEnvironment returns what the desktop told systemd at login, which
// serves a host that was started by ssh, cron or a service.
func managerEnvironment(socket string) []string {
	ctx, cancel := context.WithTimeout(context.Background(), managerTimeout)
	defer cancel()
	bus, err := dbus.Connect("unix:path="+dbus.EscapeBusAddressValue(socket), dbus.WithContext(ctx))
	if err != nil {
		return nil
	}
	defer bus.Close()
	var env []string
	_ = bus.Object("org.freedesktop.systemd1", "/org/freedesktop/systemd1").CallWithContext(ctx,
		"org.freedesktop.DBus.Properties.Get", dbus.FlagNoAutoStart, "org.freedesktop.systemd1.Manager", "Environment").Store(&env)
	return env
}

// desktopName names the desktop that env leads to, however the display is spelt.
func desktopName(env []string) string {
	if display := lookup(env, "DISPLAY"); display != "" {
		return displayName(display)
	}
	socket := lookup(env, "WAYLAND_DISPLAY")
	if socket == "" || filepath.IsAbs(socket) {
		return socket
	}
	return filepath.Join(lookup(env, "XDG_RUNTIME_DIR"), socket)
}

func displayName(display string) string {
	if strings.HasPrefix(display, "unix:") {
		display = display[len("unix"):]
	}
	if host, rest, found := strings.CutLast(display, ":"); found {
		number, _, _ := strings.Cut(rest, ".")
		return host + ":" + number
	}
	return display
}

// desktopStamp differs between two logins that get the same display. It is empty
// if the display's socket cannot be seen.
func desktopStamp(name string) string {
	if number, ok := strings.CutPrefix(name, ":"); ok {
		name = "/tmp/.X11-unix/X" + number
	}
	var stat unix.Stat_t
	if unix.Stat(name, &stat) != nil {
		return ""
	}
	return fmt.Sprint(stat.Ino, stat.Mtim)
}
