// Package sandbox runs a private desktop on Linux: an X server without a
// screen, a session bus, the accessibility bus and a window manager, with a home
// folder of its own. Nothing of it stays behind, even if its owner is killed.
//
// It separates input and windows from the person's desktop. It does not
// separate files: its apps run as the same user.
package sandbox

import (
	"image"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// NoWindowManager as [Options.WindowManager] leaves windows unmanaged.
const NoWindowManager = "none"

// Options says how to set up a desktop. The zero value is ready to use.
type Options struct {
	// Size is that of the screen, 1920x1080 if zero.
	Size image.Point
	// WindowManager is a command line such as "xfwm4 --compositor=off", or
	// [NoWindowManager]. It is "openbox" if empty.
	WindowManager string
	// AccessibilityOff starts with org.a11y.Status.IsEnabled false, as most
	// desktops do.
	AccessibilityOff bool
	// Services names D-Bus services that may start on demand, beside those that
	// every desktop needs. Keyrings, portals and mounts stay away otherwise.
	Services []string
	// Env holds NAME=value pairs that override the desktop's environment.
	Env []string
}

// A Desktop is a running private desktop. It is safe for concurrent use.
type Desktop struct {
	dir    string
	env    []string
	cookie []byte
	// The server's pid is also the process group of the whole desktop.
	server *exec.Cmd //nolint:unused // Only Linux starts one.
	// Close must reap every one of these children.
	parts []*exec.Cmd //nolint:unused // Only Linux starts any.
	close func() error
	once  sync.Once
}

// Env returns the whole environment of a program on this desktop. Whatever runs
// with it is ended with the desktop.
func (d *Desktop) Env() []string { return slices.Clone(d.env) }

// Getenv returns one variable of [Desktop.Env].
func (d *Desktop) Getenv(name string) string {
	for _, pair := range slices.Backward(d.env) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// Home returns the desktop's home folder, which is removed with it.
func (d *Desktop) Home() string { return filepath.Join(d.dir, "home") }

// Command prepares a program to run on this desktop, in the desktop's process
// group. Clear SysProcAttr for one that must read the caller's terminal.
func (d *Desktop) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...) // It lives as long as the desktop.
	cmd.Env = d.Env()
	cmd.SysProcAttr = d.processGroup()
	return cmd
}

// Close ends every program on the desktop and removes its files.
func (d *Desktop) Close() (err error) {
	d.once.Do(func() { err = d.close() })
	return err
}
