package native

import (
	"context"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32"
)

func open(ctx context.Context) (*desktop.Backend, error) { return win32.Open(ctx) }
