package native

import (
	"context"
	"errors"
	"os"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/atspi"
	"deskhand/internal/desktop/freedesktop"
	"deskhand/internal/desktop/wayland"
	"deskhand/internal/desktop/x11"
)

func open(ctx context.Context) (*desktop.Backend, error) {
	// DISPLAY beside a compositor is XWayland, which shows only some of the windows.
	if opts := wayland.OptionsFromEnv(os.Getenv); opts.Socket != "" {
		if b, err := openWayland(ctx, opts); err == nil || os.Getenv("DISPLAY") == "" || !errors.Is(err, wayland.ErrNoCompositor) {
			return b, err
		}
	}
	display, err := x11.Open(ctx, x11.OptionsFromEnv(os.Getenv))
	if err != nil {
		return nil, err
	}
	b := display.Backend()
	b.Apps, b.Processes = new(freedesktop.Launcher), freedesktop.Processes{}
	addTrees(b, atspi.Open(ctx, atspi.Options{BusAddress: display.AccessibilityBus, Popups: display.Menus}))
	return b, nil
}

func addTrees(b *desktop.Backend, trees *atspi.Client) {
	b.Trees, b.Actor = trees, trees
	b.Watchers = append(b.Watchers, trees)
	b.Pingers = append(b.Pingers, trees)
	b.Checkers = append(b.Checkers, trees)
	b.Closers = append(b.Closers, trees)
}
