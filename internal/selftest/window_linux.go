package selftest

import (
	_ "embed" // for the GTK window
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

//go:embed window.py
var gtkWindow string

// showWindow becomes a GTK window where the system's Python has GTK, as most
// desktops do: that has a tree, and runs on Wayland. Else it is a bare X11 one.
func showWindow(l look, r *reporter) error {
	const python = "/usr/bin/python3"
	if exec.Command(python, "-I", "-c", `import gi; gi.require_version("Gtk", "3.0")`).Run() != nil {
		return showPlainWindow(l, r)
	}
	colour := fmt.Sprintf("#%02x%02x%02x", l.Mark.R, l.Mark.G, l.Mark.B)
	return syscall.Exec(python, []string{python, "-I", "-c", gtkWindow, l.Title, colour, strconv.Itoa(windowSide), fieldName, buttonName}, os.Environ())
}
