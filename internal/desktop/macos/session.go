//go:build darwin || linux

package macos

import (
	"context"
	"image"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/macos/sys"
)

// Locked implements [desktop.Session].
func (m *mac) Locked(context.Context) (bool, error) {
	session, err := m.lib.Session()
	return session.Locked, err
}

// Idle implements [desktop.Session].
func (m *mac) Idle(context.Context) (time.Duration, error) { return m.lib.Idle() }

// ScreenSize implements [desktop.Screen].
func (m *mac) ScreenSize(context.Context) (image.Point, float64, error) { return m.lib.MainDisplay() }

// PointerPosition implements [desktop.Screen].
func (m *mac) PointerPosition(context.Context) (image.Point, error) {
	at, err := m.lib.Pointer()
	return sys.Rect{X: at.X, Y: at.Y}.Round().Min, err
}

// Stamp implements [desktop.Clipboard]. macOS does not say who filled the
// clipboard, and has no primary selection.
func (m *mac) Stamp(_ context.Context, s desktop.Selection) (desktop.Stamp, error) {
	if s != desktop.ClipboardSelection {
		return desktop.Stamp{}, nil
	}
	changes, err := m.lib.PasteboardChanges()
	return desktop.Stamp{Serial: changes}, err
}
