package testdesk

import (
	"cmp"
	"fmt"
	"image"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"
	"github.com/godbus/dbus/v5/prop"
)

// A Screen adjusts GNOME or KWin, which take at most one.
type Screen struct {
	Scale float64 // pixels to a unit, 1 by default
	X11   bool    // it has XWayland and a DISPLAY
}

func screenOf(given []Screen) Screen {
	s := append(given, Screen{})[0]
	s.Scale = cmp.Or(s.Scale, 1)
	return s
}

func (s Screen) pixels() image.Point { return image.Pt(int(1600*s.Scale), int(900*s.Scale)) }

// findX11 gives the desktop the DISPLAY of a compositor's XWayland.
func (c *Compositor) findX11(compositor *exec.Cmd) {
	c.tb.Helper()
	Eventually(c.tb, "XWayland", func() bool {
		for _, pid := range Family(compositor.Process.Pid) {
			line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
			args := strings.Split(string(line), "\x00")
			display := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, ":") })
			if !strings.HasSuffix(args[0], "Xwayland") || display < 0 {
				continue
			}
			if c.Setenv("DISPLAY=" + args[display]); slices.Contains(args, "-auth") {
				c.Setenv("XAUTHORITY=" + args[slices.Index(args, "-auth")+1])
			}
			return true
		}
		return false
	})
}

func (c *Compositor) scaleGNOME(scale float64) {
	c.tb.Helper()
	const service, untilLogout = "org.gnome.Mutter.DisplayConfig", uint32(1)
	type monitor struct {
		Connector, Mode string
		Options         map[string]any
	}
	type logical struct {
		X, Y      int32
		Scale     float64
		Transform uint32
		Primary   bool
		Monitors  []monitor
	}
	config := c.Bus().Object(service, "/org/gnome/Mutter/DisplayConfig")
	state := config.Call(service+".GetCurrentState", 0)
	c.check(state.Err)
	size := Screen{Scale: scale}.pixels()
	only := monitor{"Meta-0", fmt.Sprintf("%dx%d@60.000", size.X, size.Y), map[string]any{}}
	c.check(config.Call(service+".ApplyMonitorsConfig", 0, state.Body[0], untilLogout, []logical{{Scale: scale, Primary: true, Monitors: []monitor{only}}}, map[string]any{}).Err)
}

// poseAsGDM tells a version of the display manager, without which GNOME has no lock screen.
func (c *Compositor) poseAsGDM() {
	c.tb.Helper()
	bus := c.Bus()
	_, err := prop.Export(bus, "/org/gnome/DisplayManager/Manager", prop.Map{"org.gnome.DisplayManager.Manager": {"Version": {Value: "48.0"}}})
	c.check(err)
	_, err = bus.RequestName("org.gnome.DisplayManager", dbus.NameFlagDoNotQueue)
	c.check(err)
}
