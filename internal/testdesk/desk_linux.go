package testdesk

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"deskhand/internal/sandbox"
)

// The window managers that tests run under, for [sandbox.Options.WindowManager].
const (
	Openbox = "openbox"
	Xfwm    = "xfwm4 --compositor=off"
)

// A Desk is a private desktop as one test sees it. It poses as the person's own
// desktop; put DESKHAND_SANDBOX=1 in the options to have it known as private.
type Desk struct {
	*sandbox.Desktop
	// X is a connection of the rig's own. Its events are discarded.
	X    *xgb.Conn
	Root xproto.Window

	tb testing.TB
	// wayland is set on the desk of a [Compositor], whose windows X does not know.
	wayland bool
}

// Start returns a new desktop for this test alone. It takes at most one Options.
func Start(tb testing.TB, options ...sandbox.Options) *Desk {
	tb.Helper()
	var opts sandbox.Options
	if len(options) > 0 {
		opts = options[0]
	}
	d, err := start(opts)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		d.X.Close()
		if err := d.Close(); err != nil {
			tb.Error(err)
		}
	})
	return d.For(tb)
}

var shared = sync.OnceValues(func() (*Desk, error) { return start(sandbox.Options{}) })

// Shared returns the one desktop of this test binary, which ends with the
// process. The apps that a test starts on it still end with that test.
func Shared(tb testing.TB) *Desk {
	tb.Helper()
	d, err := shared()
	if err != nil {
		tb.Fatal(err)
	}
	return d.For(tb)
}

func start(opts sandbox.Options) (*Desk, error) {
	// Emptied, these leave deskhand's folders in the desktop's home, away from the developer's own.
	opts.Env = slices.Concat([]string{
		"DESKHAND_SANDBOX=", "DESKHAND_HOME=", "DESKHAND_CONFIG_DIR=", "DESKHAND_DATA_DIR=",
		"LANG=C.UTF-8", "LC_ALL=", "LANGUAGE=",
	}, opts.Env)
	box, err := sandbox.Start(context.Background(), opts)
	if err != nil {
		return nil, err
	}
	x, err := dial(box)
	if err != nil {
		_ = box.Close()
		return nil, err
	}
	return &Desk{Desktop: box, X: x, Root: xproto.Setup(x).DefaultScreen(x).Root}, nil
}

// dial returns a connection that can fake input, and discards its events.
func dial(box *sandbox.Desktop) (*xgb.Conn, error) {
	x, err := box.DialX(context.Background())
	if err != nil {
		return nil, err
	}
	go func() {
		for event, err := x.WaitForEvent(); event != nil || err != nil; {
			event, err = x.WaitForEvent()
		}
	}()
	return x, xtest.Init(x)
}

// For returns the same desktop bound to another test, such as a subtest.
func (d *Desk) For(tb testing.TB) *Desk {
	view := *d
	view.tb = tb
	return &view
}

// Enter points this process's environment at the desktop until the test ends,
// for a back end that is opened in the test itself. The test cannot be parallel.
func (d *Desk) Enter() {
	for _, name := range []string{"WAYLAND_DISPLAY", "AT_SPI_BUS_ADDRESS", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CURRENT_DESKTOP"} {
		d.tb.Setenv(name, "")
	}
	for _, pair := range d.Env() {
		if name, value, _ := strings.Cut(pair, "="); name != "TMPDIR" && os.Getenv(name) != value {
			d.tb.Setenv(name, value)
		}
	}
}

// Dir returns a new, empty folder that is removed with the desktop.
func (d *Desk) Dir() string {
	d.tb.Helper()
	dir, err := os.MkdirTemp(d.Home(), "")
	d.check(err)
	return dir
}

// File writes a file into a new folder and returns its path.
func (d *Desk) File(name, content string) string {
	d.tb.Helper()
	path := filepath.Join(d.Dir(), name)
	d.write(path, content)
	return path
}

func (d *Desk) write(path, content string) {
	d.tb.Helper()
	d.check(os.MkdirAll(filepath.Dir(path), 0o700))
	d.check(os.WriteFile(path, []byte(content), 0o600))
}

// Output runs a program such as xprop on the desktop and returns what it printed.
func (d *Desk) Output(name string, args ...string) string {
	d.tb.Helper()
	out, err := d.Command(name, args...).CombinedOutput()
	if err != nil {
		d.tb.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
	return string(out)
}

func (d *Desk) check(err error) {
	d.tb.Helper()
	if err != nil {
		d.tb.Fatal(err)
	}
}
