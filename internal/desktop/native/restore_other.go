//go:build !linux

package native

import "context"

// Restore has nothing to do, since no change to these desktops outlasts a back end.
func Restore(context.Context) error { return nil }
