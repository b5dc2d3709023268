//go:build !linux && !windows && !darwin

package selftest

import "deskhand/internal/desktop"

// showWindow shows a test window near the screen's top left, and serves it for good.
func showWindow(look, *reporter) error {
	return desktop.Unsupported.Errorf("this system has no test window. Run doctor without --selftest")
}
