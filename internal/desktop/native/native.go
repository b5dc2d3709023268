// Package native opens the back end of the desktop that this process runs on.
// Each OS has one file, which puts its back end together.
package native

import (
	"context"

	"deskhand/internal/desktop"
)

// Open connects to the desktop that the environment names. ctx bounds the opening
// alone, and the caller closes the result. Where there is no desktop to reach, the
// error is [desktop.NoDesktop] with the cause.
func Open(ctx context.Context) (*desktop.Backend, error) { return open(ctx) }
