package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"deskhand/internal/config"
)

// dirVariable holds the desktop's folder. The keeper knows its programs by it.
const dirVariable = "DESKHAND_SANDBOX_DIR"

// leaks reports whether a variable would tie a program to the person's session.
func leaks(pair string) bool {
	if strings.HasPrefix(pair, "XDG_DATA_DIRS=") {
		return false // Installed apps are found through it.
	}
	return slices.ContainsFunc([]string{
		"DISPLAY=", "WAYLAND_", "XAUTHORITY=", "DBUS_", "AT_SPI_", "NO_AT_BRIDGE=", "XDG_",
		"SESSION_MANAGER=", "DESKTOP_", "GNOME_", "KDE_", "SWAYSOCK=", "I3SOCK=", "HYPRLAND_",
		"GTK_", "GDK_", "QT_", "XMODIFIERS=", "IBUS_", "MOZ_", "WINDOWID=",
	}, func(prefix string) bool { return strings.HasPrefix(pair, prefix) })
}

// setenv adds NAME=value pairs to the environment, replacing those of the same name.
func (d *Desktop) setenv(pairs ...string) {
	for _, pair := range pairs {
		name, _, _ := strings.Cut(pair, "=")
		d.env = slices.DeleteFunc(d.env, func(old string) bool { return strings.HasPrefix(old, name+"=") })
		d.env = append(d.env, pair)
	}
}

// furnish makes the desktop's folders and its environment, all but the display.
func (d *Desktop) furnish(extra []string) error {
	for _, name := range []string{"home", "run", "tmp", "log", "services"} {
		if err := os.Mkdir(d.path(name), 0o700); err != nil {
			return err
		}
	}
	// The person's switch and exclusions bind this desktop too, whatever its home.
	dirs, err := config.FindDirs()
	if err != nil {
		return err
	}
	d.env = slices.DeleteFunc(os.Environ(), leaks)
	d.setenv(dirs.Env()...)
	d.setenv(
		"DESKHAND_SANDBOX=1",
		dirVariable+"="+d.dir,
		"HOME="+d.Home(),
		"TMPDIR="+d.path("tmp"),
		"XDG_RUNTIME_DIR="+d.path("run"),
		"XDG_SESSION_TYPE=x11",
		"XAUTHORITY="+d.path("run", "Xauthority"),
		"ATSPI_DBUS_IMPLEMENTATION=dbus-daemon", // dbus-broker needs systemd.
		"GSETTINGS_BACKEND=memory",
		"GIO_USE_VFS=local",
		"GSK_RENDERER=cairo", // GTK 4 would emulate a graphics card.
	)
	if os.Getenv("LANG") == "" {
		d.setenv("LANG=C.UTF-8")
	}
	d.setenv(extra...)
	return nil
}

func (d *Desktop) path(names ...string) string {
	return filepath.Join(d.dir, filepath.Join(names...))
}
