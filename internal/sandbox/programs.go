package sandbox

import (
	"os/exec"

	"deskhand/internal/desktop"
)

// debianPackage names the package of a program, where the two names differ.
func debianPackage(program string) string {
	switch program {
	case "Xvfb":
		return "xvfb"
	case "dbus-daemon":
		return "dbus"
	case "kwin_x11":
		return "kwin-x11"
	default:
		return program
	}
}

// Require refuses if a program is not installed, and names its package.
func Require(programs ...string) error {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			return missing(program, debianPackage(program))
		}
	}
	return nil
}

func missing(what, pkg string) error {
	return desktop.Unsupported.Errorf("%s is not installed. On Debian or Ubuntu: sudo apt-get install %s", what, pkg)
}
