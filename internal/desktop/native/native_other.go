//go:build !linux && !darwin && !windows

package native

import (
	"context"
	"runtime"

	"deskhand/internal/desktop"
)

func open(context.Context) (*desktop.Backend, error) {
	return nil, desktop.Unsupported.Errorf("deskhand has no back end for %s. Use it on Linux, Windows or macOS", runtime.GOOS)
}
