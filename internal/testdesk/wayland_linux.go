package testdesk

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/godbus/dbus/v5"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
	"deskhand/internal/desktop/native"
	"deskhand/internal/sandbox"
)

// A Compositor is a private Wayland desktop. Its Desk starts apps and deskhand as
// on X11, but does not wait for their windows, and its [Window] values are empty.
type Compositor struct {
	*Desk
	person   *desktop.Backend
	keyboard dbus.BusObject // see KeysOfGNOME
}

func startCompositor(tb testing.TB, env ...string) *Compositor {
	tb.Helper()
	d := Start(tb, sandbox.Options{WindowManager: sandbox.NoWindowManager, Size: image.Pt(1, 1)})
	d.wayland = true
	d.Setenv("DISPLAY=", "XDG_SESSION_TYPE=wayland", "QT_QPA_PLATFORM=wayland", "MOZ_ENABLE_WAYLAND=1")
	d.Setenv(env...)
	return &Compositor{Desk: d}
}

// For returns the same desktop bound to another test, such as a subtest.
func (c *Compositor) For(tb testing.TB) *Compositor {
	c.meet()
	return &Compositor{c.Desk.For(tb), c.person, c.keyboard}
}

// meet opens the back end that plays the person.
func (c *Compositor) meet() {
	if c.person == nil {
		c.person = c.Open()
	}
}

// run starts a part of the desktop, which ends with the test.
func (c *Compositor) run(cmd *exec.Cmd) {
	c.tb.Helper()
	app := c.LaunchCommand(cmd)
	c.tb.Cleanup(func() { // Asked to end, a compositor removes its X11 socket.
		app.signal(syscall.SIGTERM)
		poll(func() bool { state, _ := status(cmd.Process.Pid); return state == 'Z' || state == 0 })
	})
}

// Sway starts a headless sway of 1600x900 with these lines in its config. The line
// "xwayland enable" gives it a DISPLAY.
func Sway(tb testing.TB, config ...string) *Compositor {
	tb.Helper()
	return startSway(startCompositor(tb), config, func(c *Compositor, args ...string) *exec.Cmd {
		cmd := c.Command("sway", args...)
		if os.Geteuid() == 0 {
			cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		}
		return cmd
	})
}

// NewSway is [Sway] with the version of Debian 13, which draws in another order. It needs root.
func NewSway(tb testing.TB, config ...string) *Compositor {
	tb.Helper()
	c := startCompositor(tb)
	c.must(exec.Command(debian13Script(), "install", "sway", "xwayland", "x11-xserver-utils"))
	return startSway(c, config, func(c *Compositor, args ...string) *exec.Cmd {
		return c.inDebian13("setpriv", append([]string{"--reuid=nobody", "--regid=nogroup", "--clear-groups", "sway"}, args...)...)
	})
}

const nobody = 65534

// headless is the environment in which a compositor of wlroots needs no screen.
var headless = []string{"WLR_BACKENDS=headless", "WLR_RENDERER=pixman", "WLR_LIBINPUT_NO_DEVICES=1"}

func startSway(c *Compositor, config []string, command func(*Compositor, ...string) *exec.Cmd) *Compositor {
	tb := c.tb
	tb.Helper()
	// sway does not run as root, so its folder must be within another user's reach.
	dir, err := os.MkdirTemp("/tmp", "deskhand-sway-")
	c.check(err)
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	cmd := command(c, "-c", filepath.Join(dir, "config"))
	cmd.Dir = dir
	cmd.Env = append(cmd.Env, "HOME="+dir, "XDG_RUNTIME_DIR="+dir, "TMPDIR="+dir, "DBUS_SESSION_BUS_ADDRESS=disabled:")
	cmd.Env = append(cmd.Env, headless...)
	if os.Geteuid() == 0 {
		c.check(os.Chown(dir, nobody, nobody))
	}
	announce := "exec env >" + dir + "/starting && mv " + dir + "/starting " + dir + "/env"
	if slices.Contains(config, "xwayland enable") {
		announce = strings.Replace(announce, "exec", fmt.Sprintf("exec xhost +si:localuser:#%d &&", os.Geteuid()), 1)
		// A server that starts on demand ends with its last app, and forgets whom it lets in.
		config = slices.Clone(config)
		config[slices.Index(config, "xwayland enable")] = "xwayland force"
	} else {
		config = append(config, "xwayland disable")
	}
	lines := slices.Concat([]string{"output HEADLESS-1 resolution 1600x900", "swaybg_command -"}, config, []string{announce, ""})
	c.check(os.WriteFile(filepath.Join(dir, "config"), []byte(strings.Join(lines, "\n")), 0o644))
	c.run(cmd)
	var env []byte
	Eventually(tb, "sway to start", func() bool { env, _ = os.ReadFile(filepath.Join(dir, "env")); return len(env) > 0 })
	for pair := range strings.SplitSeq(string(env), "\n") {
		switch name, value, _ := strings.Cut(pair, "="); name {
		case "WAYLAND_DISPLAY":
			c.Setenv(name + "=" + filepath.Join(dir, value))
		case "DISPLAY", "SWAYSOCK":
			c.Setenv(pair)
		}
	}
	return c
}

// Swaymsg runs a command of sway's, as the person would.
func (c *Compositor) Swaymsg(format string, args ...any) {
	c.tb.Helper()
	c.Output("swaymsg", "--", fmt.Sprintf(format, args...))
}

// Open opens a back end on the desktop until the test ends. The test cannot be parallel.
func (c *Compositor) Open() *desktop.Backend {
	c.tb.Helper()
	c.Enter()
	b, err := native.Open(context.Background())
	c.check(err)
	c.tb.Cleanup(func() { _ = b.Close() })
	return b
}

// lookUp asks a back end of the rig's own, since Wayland has no oracle for windows
// that works under every compositor.
func (c *Compositor) lookUp(title string) (found desktop.Window, all []desktop.Window, err error) {
	c.meet()
	all, err = c.person.Windows.Windows(context.Background())
	if i := slices.IndexFunc(all, func(w desktop.Window) bool { return strings.Contains(w.Title, title) }); i >= 0 {
		found = all[i]
	}
	return found, all, err
}

// Has reports whether there is a window whose title contains title.
func (c *Compositor) Has(title string) bool {
	found, _, _ := c.lookUp(title)
	return found.ID != 0
}

// Find waits for such a window.
func (c *Compositor) Find(title string) (found desktop.Window) {
	c.tb.Helper()
	var all []desktop.Window
	var err error
	if !poll(func() bool { found, all, err = c.lookUp(title); return found.ID != 0 }) {
		c.tb.Fatalf("waited in vain for a window titled %s; there are %+v, %v", title, all, err)
	}
	return found
}

// GoTo gives a window the person's focus.
func (c *Compositor) GoTo(title string) {
	c.tb.Helper()
	w := c.Find(title)
	c.check(c.person.Activator.Activate(context.Background(), w))
}

// Press has the person press chords in the window that they are in.
func (c *Compositor) Press(title string, chords ...string) {
	c.tb.Helper()
	w := c.Find(title)
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	in, err := c.person.Input.OpenInput(ctx, w, desktop.Foreground)
	c.check(err)
	defer in.Close()
	for _, name := range chords {
		chord, err := desktop.ParseChord(name)
		c.check(err)
		c.check(in.Key(ctx, chord))
	}
}

// The titles of the person's windows.
const (
	PadTitle   = "The person's pad"
	CoverTitle = "Cover"
)

// Pad starts the person's own window and focuses it. Its only widget is the field "notes".
func (c *Compositor) Pad() *Probe {
	c.tb.Helper()
	p := c.probe(GTK3, "pad", ProbeOptions{Title: PadTitle})
	c.GoTo(PadTitle)
	return p
}

// Cover starts a pure magenta window, wherever the compositor puts it.
func (c *Compositor) Cover() *Probe {
	c.tb.Helper()
	p := c.probe(GTK3, "cover", ProbeOptions{Title: CoverTitle})
	c.Find(CoverTitle)
	return p
}

// Intruder puts 200x120 units of magenta at a point of the screen, in a surface that is no
// window. kind is "top" or "overlay" for one of those layers, "launcher" for an overlay that
// takes the keyboard, or "x11" for a menu of X11's.
func (c *Compositor) Intruder(kind string, at image.Point, opacity float64) *Probe {
	c.tb.Helper()
	env := []string{fmt.Sprintf("INTRUDER=%s %d %d %g", kind, at.X, at.Y, opacity)}
	if kind == "x11" {
		env = append(env, "GDK_BACKEND=x11")
	}
	return c.probe(GTK3, "intruder", ProbeOptions{Env: env})
}

// Neighbour starts a window, and opens a magenta "popup" or "subsurface" of 200x120 units
// that ends at its left edge, 400 units from its top.
func (c *Compositor) Neighbour(kind string) *Probe {
	c.tb.Helper()
	p := c.probe(GTK3, "neighbour", ProbeOptions{Title: "Neighbour", Env: []string{"NEIGHBOUR=" + kind}})
	c.GoTo("Neighbour")
	p.FocusWidget("notes")
	return p
}

// Subject starts a probe beside the person's pad and describes it for the
// conformance suite. The person's seat is judged by the focus that the pad logs.
func (c *Compositor) Subject(toolkit Toolkit, env ...string) desktoptest.Subject {
	c.tb.Helper()
	const secret = "correct horse"
	title := "Probe " + string(toolkit)
	pad := c.Pad()
	p := c.Probe(toolkit, ProbeOptions{Title: title, Env: env})
	p.SetText("password", secret)
	c.Find(title)
	leave := func(t *testing.T) { c.For(t).GoTo(PadTitle) }
	return desktoptest.Subject{
		Title: title, PID: p.Cmd.Process.Pid, Field: "Name", Button: "Press", Far: "Item 190",
		Password: "Password", Secret: secret,

		Text:    func(t *testing.T) string { return p.For(t).State().Name },
		Presses: func(t *testing.T) int { return p.For(t).State().Presses },
		SetText: func(t *testing.T, text string) { p.For(t).SetText("name", text) },
		Cover: func(t *testing.T) func() int {
			leave(t)
			pad.For(t).Forget()
			return func() int { return len(pad.For(t).Input()) + len(pad.Events("focus_out")) }
		},
		Leave:        leave,
		Freeze:       func(t *testing.T) func() { return p.For(t).Freeze() },
		RemoveButton: func(t *testing.T) { p.For(t).Remove("button") },
		Close:        func(*testing.T) { p.Kill() },
	}
}

// Spot returns the area of a picture that has a colour.
func Spot(img image.Image, want color.RGBA) (area image.Rectangle) {
	for y := img.Bounds().Min.Y; y < img.Bounds().Max.Y; y++ {
		for x := img.Bounds().Min.X; x < img.Bounds().Max.X; x++ {
			if r, g, b, _ := img.At(x, y).RGBA(); [3]uint8{uint8(r >> 8), uint8(g >> 8), uint8(b >> 8)} == [3]uint8{want.R, want.G, want.B} {
				area = area.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return area
}
