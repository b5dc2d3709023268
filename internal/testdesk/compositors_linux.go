package testdesk

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"
)

// gnomePackages are taken from Debian 13, whose shell loads extensions as modules.
var gnomePackages = []string{"gnome-shell", "xdg-desktop-portal", "xdg-desktop-portal-gnome", "libgl1-mesa-dri", "libglib2.0-bin", "xwayland", "fonts-dejavu-core"}

func debian13Script() string { return filepath.Join(Module(), "scripts", "debian13.sh") }

// userCache is found before any test points HOME at a desktop.
var userCache, _ = os.UserCacheDir()

// inDebian13 prepares a program of the Debian 13 folder to run on this desktop.
func (c *Compositor) inDebian13(name string, args ...string) *exec.Cmd {
	cmd := c.Command(debian13Script(), append([]string{"run", name}, args...)...)
	cmd.Env = append([]string{"DESKHAND_DEBIAN13=" + filepath.Join(userCache, "deskhand-test", "debian13")}, cmd.Env...)
	return cmd
}

func (c *Compositor) must(cmd *exec.Cmd) {
	c.tb.Helper()
	if out, err := cmd.CombinedOutput(); err != nil {
		c.tb.Fatalf("%q: %v\n%s", cmd.Args, err, out)
	}
}

// Bus returns a connection to the desktop's session bus.
func (c *Compositor) Bus() *dbus.Conn {
	c.tb.Helper()
	bus, err := dbus.Connect(c.Getenv("DBUS_SESSION_BUS_ADDRESS"))
	c.check(err)
	c.tb.Cleanup(func() { _ = bus.Close() })
	return bus
}

// serve starts a program and waits until it has a name on the bus.
func (c *Compositor) serve(name string, cmd *exec.Cmd) {
	c.tb.Helper()
	c.run(cmd)
	bus := c.Bus()
	Eventually(c.tb, name, func() (has bool) {
		return bus.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, name).Store(&has) == nil && has
	})
}

// GNOME starts a headless GNOME Shell of 1600x900 with its real portal. With extended,
// `deskhand install gnome` has run before. It needs root.
func GNOME(tb testing.TB, extended bool, screen ...Screen) *Compositor {
	tb.Helper()
	c := startCompositor(tb, "XDG_CURRENT_DESKTOP=GNOME", "GSETTINGS_BACKEND=keyfile")
	c.must(exec.Command(debian13Script(), append([]string{"install"}, gnomePackages...)...))
	c.Setenv("DBUS_SYSTEM_BUS_ADDRESS=" + c.Getenv("DBUS_SESSION_BUS_ADDRESS")) // The shell needs one, but nothing on it.
	c.write(filepath.Join(c.Home(), ".config/glib-2.0/settings/keyfile"),
		"[org/gnome/shell]\nwelcome-dialog-last-shown-version='999'\n[org/gnome/desktop/interface]\nenable-animations=false\n"+
			"[org/gnome/desktop/notifications]\nshow-banners=false\n[org/gnome/mutter]\nexperimental-features=['scale-monitor-framebuffer']\n")
	c.poseAsGDM()
	s := screenOf(screen)
	args := []string{"--headless", "--wayland", "--virtual-monitor", fmt.Sprintf("%dx%d", s.pixels().X, s.pixels().Y)}
	if !s.X11 {
		args = append(args, "--no-x11")
	}
	if extended {
		c.DeskhandInGNOME("install", "gnome")
	}
	process := c.inDebian13("gnome-shell", args...)
	c.serve("org.gnome.Shell", process)
	c.Setenv("WAYLAND_DISPLAY=wayland-0")
	shell := c.Bus().Object("org.gnome.Shell", "/org/gnome/Shell")
	Eventually(tb, "the shell to start", func() bool {
		shown, err := shell.GetProperty("org.gnome.Shell.OverviewActive")
		return err == nil && shown.Value() == true
	})
	if s.X11 {
		c.findX11(process)
	}
	c.serve("org.freedesktop.impl.portal.PermissionStore", c.inDebian13("/usr/libexec/xdg-permission-store"))
	c.serve("org.freedesktop.impl.portal.desktop.gnome", c.inDebian13("/usr/libexec/xdg-desktop-portal-gnome"))
	c.serve("org.freedesktop.portal.Desktop", c.inDebian13("/usr/libexec/xdg-desktop-portal"))
	Eventually(tb, "the overview to close", func() bool {
		_ = shell.SetProperty("org.gnome.Shell.OverviewActive", dbus.MakeVariant(false))
		shown, err := shell.GetProperty("org.gnome.Shell.OverviewActive")
		return err == nil && shown.Value() == false
	})
	if s.Scale != 1 { // It comes last, so as not to upset the shell's start.
		c.scaleGNOME(s.Scale)
	}
	return c
}

// DeskhandInGNOME runs a command of deskhand's where GNOME's own programs are.
func (c *Compositor) DeskhandInGNOME(args ...string) {
	c.tb.Helper()
	program := filepath.Join(c.Dir(), "deskhand")
	c.must(exec.Command("cp", Binary(c.tb), program))
	c.must(c.inDebian13(program, args...))
}

// KWin starts a headless KWin of 1600x900: version 5 of this machine, or 6 of Debian 13.
// With registered, `deskhand install kde` has run before, for the binary and for this
// test's own back ends.
func KWin(tb testing.TB, version int, registered bool, screen ...Screen) *Compositor {
	tb.Helper()
	c := startCompositor(tb, "XDG_CURRENT_DESKTOP=KDE")
	// KDE finds no application entries without a menu.
	c.write(filepath.Join(c.Home(), ".config/menus/applications.menu"), "<Menu><Name>Applications</Name><DefaultAppDirs/><Include><All/></Include></Menu>")
	if registered {
		c.must(c.Command(Binary(tb), "install", "kde"))
		dir := filepath.Join(c.Home(), ".local/share/applications")
		entry, err := os.ReadFile(filepath.Join(dir, "deskhand.desktop"))
		c.check(err)
		self, err := os.Executable()
		c.check(err)
		c.write(filepath.Join(dir, "test.desktop"), strings.Replace(string(entry), Binary(tb), self, 1))
	}
	// The packaged file asks for a capability that a container may not grant. A copy asks for none.
	program := filepath.Join(c.Dir(), "kwin_wayland")
	command := c.Command
	if version == 6 {
		c.must(exec.Command(debian13Script(), "install", "kwin-wayland"))
		command = c.inDebian13
	}
	c.must(command("cp", "/usr/bin/kwin_wayland", program))
	s := screenOf(screen)
	args := []string{"--virtual", "--width", "1600", "--height", "900", "--scale", fmt.Sprint(s.Scale), "--socket", "wayland-0"}
	if s.X11 {
		args = append(args, "--xwayland")
	}
	c.write(filepath.Join(c.Home(), ".config/kscreenlockerrc"), "[Daemon]\nAutolock=false\n")
	c.write(filepath.Join(c.Home(), ".config/kwinrc"), fmt.Sprintf("[Xwayland]\nScale=%g\n", s.Scale)) // as Plasma sets it
	process := command(program, args...)
	c.serve("org.kde.KWin", process)
	c.Setenv("WAYLAND_DISPLAY=wayland-0")
	scripting := c.Bus().Object("org.kde.KWin", "/Scripting")
	Eventually(tb, "KWin to start", func() bool {
		return scripting.CallWithContext(context.Background(), "org.kde.kwin.Scripting.isScriptLoaded", 0, "none").Err == nil
	})
	if s.X11 {
		c.findX11(process)
	}
	return c
}

// Wlroots starts a headless compositor of Debian 13, such as "labwc". It needs root.
func Wlroots(tb testing.TB, program string) *Compositor {
	tb.Helper()
	c := startCompositor(tb)
	c.must(exec.Command(debian13Script(), "install", program))
	cmd := c.inDebian13(program)
	cmd.Env = append(cmd.Env, headless...)
	c.run(cmd)
	Eventually(tb, program+" to start", func() bool {
		sockets, _ := filepath.Glob(filepath.Join(c.Getenv("XDG_RUNTIME_DIR"), "wayland-?"))
		for _, socket := range sockets {
			c.Setenv("WAYLAND_DISPLAY=" + socket)
		}
		return len(sockets) > 0
	})
	return c
}
