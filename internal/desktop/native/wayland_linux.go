package native

import (
	"context"
	"path/filepath"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
	"deskhand/internal/desktop/atspi"
	"deskhand/internal/desktop/freedesktop"
	"deskhand/internal/desktop/wayland"
)

func openWayland(ctx context.Context, opts wayland.Options) (*desktop.Backend, error) {
	dirs, err := config.FindDirs()
	if err != nil {
		return nil, err
	}
	var trees *atspi.Client
	opts.TokenFile = filepath.Join(dirs.Data, "portal-token")
	opts.OpenApps = func(popups wayland.Popups) wayland.Apps {
		trees = atspi.Open(ctx, atspi.Options{Popups: popups})
		return trees
	}
	display, err := wayland.Open(ctx, opts)
	if err != nil {
		if trees != nil {
			_ = trees.Close()
		}
		return nil, err
	}
	b := display.Backend()
	b.Apps, b.Processes = new(freedesktop.Launcher), freedesktop.Processes{}
	addTrees(b, trees)
	return b, nil
}
