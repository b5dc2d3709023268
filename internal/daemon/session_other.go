//go:build !linux && !windows

package daemon

import "runtime"

// RecoverSession does nothing here: a process reaches its desktop without variables.
func RecoverSession() {}

func desktopName([]string) string { return runtime.GOOS }

func desktopStamp(string) string { return "" }
