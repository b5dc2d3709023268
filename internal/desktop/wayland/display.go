//go:build linux

package wayland

import (
	"context"
	"errors"
	"image"
	"io"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/godbus/dbus/v5"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/atspi"
	"deskhand/internal/desktop/clicks"
	"deskhand/internal/desktop/keysym"
	"deskhand/internal/desktop/wayland/wire"
	"deskhand/internal/desktop/x11"
	"deskhand/internal/notify"
)

// Options says which compositor to use, and how to reach its apps.
type Options struct {
	Socket     string // the compositor's, as an absolute path
	SwaySocket string // as in SWAYSOCK
	SessionBus string
	X11        x11.Options // for XWayland
	// TokenFile keeps the person's consent to the portal between runs.
	TokenFile string
	// OpenApps is called once. popups is nil where the compositor does not tell them.
	OpenApps func(popups Popups) Apps
}

// Popups returns the areas of w's open menus and lists in w's coordinates, oldest first.
type Popups = func(ctx context.Context, w desktop.Window) []image.Rectangle

// ErrNoCompositor is in the error for a socket that nothing answers at.
var ErrNoCompositor = errors.New("the Wayland compositor does not answer")

// Apps is what the apps themselves tell and do, through accessibility.
type Apps interface {
	desktop.WindowLister
	desktop.Pinger
	desktop.TreeReader
	// InsertAtFocus puts text into w's focused field, or is [desktop.Unsupported].
	InsertAtFocus(ctx context.Context, w desktop.Window, text string) error
	// WindowsOf lists the windows of one process, once it has answered.
	WindowsOf(ctx context.Context, pid int) ([]desktop.Window, error)
	// Stage returns what a compositor that offers accessibility shows.
	Stage(ctx context.Context, pid, depth int) ([]atspi.Actor, error)
}

// isActive reports whether w's own app says that it has the keyboard.
func isActive(ctx context.Context, apps Apps, w desktop.Window) bool {
	windows, err := apps.WindowsOf(ctx, w.PID)
	return err == nil && slices.ContainsFunc(windows, func(o desktop.Window) bool { return o.ID == w.ID && o.Active })
}

// OptionsFromEnv returns the options that an environment names. Socket is empty
// if it names no compositor.
func OptionsFromEnv(getenv func(string) string) Options {
	runtime := getenv("XDG_RUNTIME_DIR")
	opts := Options{Socket: getenv("WAYLAND_DISPLAY"), SwaySocket: getenv("SWAYSOCK"), SessionBus: getenv("DBUS_SESSION_BUS_ADDRESS")}
	opts.X11 = x11.OptionsFromEnv(getenv)
	if opts.Socket != "" && !filepath.IsAbs(opts.Socket) {
		opts.Socket = filepath.Join(runtime, opts.Socket)
	}
	if opts.SessionBus == "" {
		opts.SessionBus = "unix:path=" + dbus.EscapeBusAddressValue(filepath.Join(runtime, "bus"))
	}
	return opts
}

// A compositor is the route to one kind of desktop. An ability that it lacks is a
// refusal that names the fix.
type compositor interface {
	desktop.Session
	desktop.Checker
	desktop.Watcher
	scene(ctx context.Context) (*scene, error)
	// activate asks for the focus, and does not wait for it.
	activate(ctx context.Context, p pane) error
	capture(ctx context.Context, of *shot) (*image.RGBA, error)
	pointer(ctx context.Context) (image.Point, error)
	// devices sends nothing and asks the person nothing.
	devices(ctx context.Context, s *scene, p pane, mode desktop.Mode) (devices, error)
	reserved(ctx context.Context, c desktop.Chord) (bool, error)
	close()
}

// A Display is an open compositor. It is safe for concurrent use.
type Display struct {
	name      string
	apps      Apps
	conn      *wire.Conn
	bus       *dbus.Conn // nil without a session bus
	route     compositor
	xwayland  *xwayland
	clipboard desktop.Clipboard
	clicks    clicks.History
	steps     atomic.Int64 // of input and changes of focus, since the last Ping
}

// Open connects to a compositor and picks its route. One that cannot be reached is
// [desktop.NoDesktop], with the cause.
func Open(ctx context.Context, opts Options) (*Display, error) {
	conn, err := wire.Dial(ctx, opts.Socket)
	if err != nil {
		return nil, desktop.NoDesktop.Errorf("%w (%w). Check WAYLAND_DISPLAY and XDG_RUNTIME_DIR", ErrNoCompositor, err)
	}
	d := &Display{conn: conn, clipboard: newClipboard(conn), xwayland: &xwayland{opts: opts.X11}}
	if err := d.pickRoute(ctx, opts); err != nil {
		d.disconnect()
		return nil, desktop.NoDesktop.Errorf("%s does not answer (%w). Try again", d.name, err)
	}
	return d, nil
}

func (d *Display) pickRoute(ctx context.Context, opts Options) (err error) {
	d.bus = dialSession(ctx, opts.SessionBus)
	if path := findSway(ctx, d.conn, opts); path != "" {
		d.name, d.apps = "sway", opts.OpenApps(nil)
		d.route, err = openSway(ctx, d.conn, d.bus, path, d.apps, d.xwayland)
		return err
	}
	sh, kwinOwner := shell{d.conn, d.bus}, owner(ctx, d.bus, kwinName)
	// The protocols show that the name on the bus is this compositor's.
	isGNOME := d.conn.Offers("gtk_shell1", 1) && owner(ctx, d.bus, gnomeShell) != ""
	switch {
	case isGNOME && sh.extended(ctx):
		d.name, d.apps = "gnome", opts.OpenApps(d.popups)
		g := openGNOME(sh, d.apps, opts.TokenFile)
		d.route, d.clipboard = g, g
	case isGNOME:
		d.name, d.apps = "gnome", opts.OpenApps(nil)
		d.route = openBareGNOME(sh, d.apps, opts.TokenFile)
	case d.conn.Offers("org_kde_plasma_shell", 1) && kwinOwner != "":
		d.name, d.apps = "kwin", opts.OpenApps(d.popups)
		d.route, err = d.openKWin(ctx, opts.Socket, kwinOwner)
	case d.conn.Offers(toplevels, 1) && d.conn.Offers("wl_seat", 1):
		d.name, d.apps = "wlroots", opts.OpenApps(nil)
		d.route = openWlroots(d.conn, &bare{lack: noPlaces, bus: d.bus, apps: d.apps})
	default:
		d.name, d.apps = "wayland", opts.OpenApps(nil)
		d.route = &bare{lack: noRoute, bus: d.bus, apps: d.apps}
	}
	return err
}

// Close releases the devices and disconnects.
func (d *Display) Close() error {
	d.route.close()
	d.disconnect()
	return nil
}

func (d *Display) disconnect() {
	if d.bus != nil {
		_ = d.bus.Close()
	}
	d.xwayland.close()
	d.conn.Close()
}

// Backend returns the compositor's abilities. Closing it closes d.
func (d *Display) Backend() *desktop.Backend {
	return &desktop.Backend{
		Name: d.name, Windows: d, Activator: d, Pictures: d, Input: d, Screen: d, Shortcuts: d,
		Session: d.route, Clipboard: d.clipboard, Lost: d.conn.Lost(),
		Watchers: []desktop.Watcher{d.route}, Pingers: []desktop.Pinger{d},
		Checkers: []desktop.Checker{d.route}, Closers: []io.Closer{d},
	}
}

func (d *Display) scene(ctx context.Context) (*scene, error) {
	s, err := d.route.scene(ctx)
	if err == nil {
		d.xwayland.place(ctx, s)
	}
	return s, err
}

// Windows implements [desktop.WindowLister].
func (d *Display) Windows(ctx context.Context) ([]desktop.Window, error) {
	s, err := d.scene(ctx)
	if err != nil {
		return nil, err
	}
	windows := make([]desktop.Window, len(s.panes))
	for i, p := range s.panes {
		windows[i] = p.Window
	}
	return windows, nil
}

// find returns a window as it is now.
func (d *Display) find(ctx context.Context, id desktop.WindowID) (*scene, pane, error) {
	s, err := d.scene(ctx)
	if err != nil {
		return nil, pane{}, err
	}
	p, err := s.pane(id)
	return s, p, err
}

// popups gives a popup's whole surface, which is what its app takes for its window.
func (d *Display) popups(ctx context.Context, w desktop.Window) (areas []image.Rectangle) {
	_, p, _ := d.find(ctx, w.ID) // A window that is gone has none.
	for _, m := range p.popups {
		areas = append(areas, m.surface.Sub(p.area.Min))
	}
	return areas
}

// activationLimit allows for the animation of a change of workspace.
const activationLimit = 3 * time.Second

// Activate implements [desktop.Activator].
func (d *Display) Activate(ctx context.Context, w desktop.Window) error {
	_, p, err := d.find(ctx, w.ID)
	if err != nil {
		return err
	}
	changed := notify.NewAlarm()
	stop, err := d.route.Watch(ctx, desktop.Window{}, func(desktop.Event) { changed.Ring() })
	if err != nil {
		return err
	}
	defer stop()
	if err := d.route.activate(ctx, p); err != nil {
		return err
	}
	d.steps.Add(1)
	for late := time.After(activationLimit); ; {
		_, p, err := d.find(ctx, w.ID)
		if err != nil || p.Active && p.OnScreen() {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		case <-late:
			return desktop.NotActionable.Errorf("the desktop did not give window %d the focus. A menu, launcher or dialog may be open: call list_windows", w.ID)
		}
	}
}

// Capture implements [desktop.Capturer].
func (d *Display) Capture(ctx context.Context, w desktop.Window) (*image.RGBA, error) {
	img, _, err := d.Cut(ctx, w, desktop.Cutting{})
	return img, err
}

// Cut implements [desktop.ScreenCutter].
func (d *Display) Cut(ctx context.Context, w desktop.Window, how desktop.Cutting) (*image.RGBA, []desktop.Window, error) {
	if _, twoFrames := d.route.(*sway); !twoFrames {
		if err := how.Await(ctx); err != nil {
			return nil, nil, err
		}
	}
	const tries = 3
	for range tries {
		s, p, err := d.find(ctx, w.ID)
		switch {
		case err != nil:
			return nil, nil, err
		case p.framed != 0:
			return nil, nil, errFramed
		case !p.OnScreen():
			return nil, nil, desktop.NotActionable.Errorf("the window is minimized or on another workspace, so it has no pixels. Use bring_to_front for a picture")
		case p.Bounds.Size() != w.Bounds.Size():
			return nil, nil, errMoving
		}
		take := &shot{scene: s, pane: p, how: how}
		if img, err := d.route.capture(ctx, take); !errors.Is(err, errMoving) {
			return img, take.bleeding, err
		}
	}
	return nil, nil, errMoving
}

var errFramed = desktop.NotActionable.Errorf("XWayland does not tell where this window's title bar ends. Use an element's index; for the person: pass DISPLAY and XAUTHORITY to deskhand")

var errMoving = desktop.NotActionable.Errorf("windows are being moved or resized. Try again")

// A shot is a request for the picture of a window that is on screen. The last two
// fields are those of [desktop.ScreenCutter], for a route that cuts it from the screen.
type shot struct {
	scene    *scene
	pane     pane
	how      desktop.Cutting
	bleeding []desktop.Window
}

// catchUpLimit is how long an app that keeps running gets to work off its input.
const catchUpLimit = 500 * time.Millisecond

// Ping implements [desktop.Pinger]. Wayland has no round trip to another app, and one
// through accessibility can overtake input: GTK answers one while it handles a key. So
// the app is asked once for each step of input, and its main thread must fall idle.
func (d *Display) Ping(ctx context.Context, w desktop.Window) error {
	err := d.conn.Sync(ctx)
	limit := time.Now().Add(catchUpLimit)
	for n := 2 * d.steps.Swap(0); n > 0 && err == nil; n-- {
		err = d.apps.Ping(ctx, w)
		for n <= 2 && err == nil && running(w.PID) && time.Now().Before(limit) {
			err = desktop.Pause(ctx, time.Millisecond)
		}
	}
	return err
}

// ScreenSize implements [desktop.Screen].
func (d *Display) ScreenSize(ctx context.Context) (image.Point, float64, error) {
	s, err := d.route.scene(ctx)
	if err != nil {
		return image.Point{}, 0, err
	}
	if len(s.outputs) == 0 {
		return image.Point{}, 0, desktop.Unsupported.Errorf("the compositor tells of no screen. Use a window's own size")
	}
	return s.outputs[0].area.Size(), s.outputs[0].scale, nil
}

// PointerPosition implements [desktop.Screen].
func (d *Display) PointerPosition(ctx context.Context) (image.Point, error) {
	return d.route.pointer(ctx)
}

// Reserved implements [desktop.Shortcuts].
func (d *Display) Reserved(ctx context.Context, c desktop.Chord) (bool, error) {
	if c.Mods.Has(desktop.Meta) || keysym.LeavesSession(c) {
		return true, nil
	}
	return d.route.reserved(ctx, c)
}
