//go:build !linux

package sandbox

import (
	"context"
	"syscall"

	"deskhand/internal/desktop"
)

// Start refuses, since private desktops exist only on Linux.
func Start(context.Context, Options) (*Desktop, error) {
	return nil, desktop.Unsupported.Errorf("a private desktop needs Linux. Use this desktop, or a Linux container or virtual machine")
}

func (*Desktop) processGroup() *syscall.SysProcAttr { return nil }
