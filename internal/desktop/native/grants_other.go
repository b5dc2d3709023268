//go:build !darwin

package native

import "deskhand/internal/desktop"

// Grants is zero here: only macOS gives its permissions process by process.
func Grants() desktop.Grants { return desktop.Grants{} }
