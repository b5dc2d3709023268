//go:build darwin || linux

package macos

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/image/draw"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/macos/sys"
)

// Capture implements [desktop.Capturer].
func (m *mac) Capture(ctx context.Context, w desktop.Window) (*image.RGBA, error) {
	// Without the grant macOS returns the wallpaper, and no error.
	if err := m.need(screenRecording); err != nil {
		return nil, err
	}
	s, shown, err := m.surface(w)
	if err != nil {
		return nil, err
	}
	if !s.OnScreen || m.app(s.PID).state().frames[s.ID].shrunk(s) {
		// Only the app can tell a closed window from one that is out of sight, and
		// a thumbnail from a window that has just been made small.
		t, err := m.find(ctx, w)
		if errors.Is(err, desktop.WindowGone) {
			return nil, err
		}
		if s = t.surface; !s.OnScreen {
			return nil, desktop.NotActionable.Errorf(
				"the window is minimized, hidden, off stage or on another space, so it has no pixels. Use bring_to_front")
		}
	}
	img, err := m.shoot(ctx, s)
	if err != nil {
		return nil, err
	}
	// Each window has its display's scale, so it is taken from the picture.
	scale := float64(img.Rect.Dx()) / float64(s.Bounds.Dx())
	pixel := func(p image.Point) image.Point {
		p = p.Sub(s.Bounds.Min)
		return image.Pt(int(math.Round(float64(p.X)*scale)), int(math.Round(float64(p.Y)*scale)))
	}
	for _, popup := range slices.Backward(m.popups(shown, s)) {
		if !popup.Bounds.Overlaps(s.Bounds) {
			continue
		}
		if layer, err := m.shoot(ctx, popup); err == nil { // It may have closed since.
			at := image.Rectangle{Min: pixel(popup.Bounds.Min), Max: pixel(popup.Bounds.Max)}
			draw.NearestNeighbor.Scale(img, at, layer, layer.Rect, draw.Over, nil)
		}
	}
	return img, ctx.Err()
}

// quickShots is the state of the route through CGWindowListCreateImage, which
// needs no file and no process, but is deprecated and has been seen to hang.
type quickShots struct{ hung atomic.Bool }

const quickShotLimit = 2 * time.Second

// shoot takes a picture of one surface.
func (m *mac) shoot(ctx context.Context, s sys.Surface) (*image.RGBA, error) {
	if !m.quickShots.hung.Load() {
		quick, cancel := context.WithTimeout(ctx, quickShotLimit)
		defer cancel()
		img, err := m.lib.Picture(quick, s)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if errors.Is(err, context.DeadlineExceeded) {
			m.quickShots.hung.Store(true)
		}
		if err == nil && spans(img, s.Bounds) {
			return img, nil
		}
	}
	img, err := m.runScreencapture(ctx, s)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, desktop.NotActionable.Errorf("macOS gave no picture of the window (%w). Read its outline instead", err)
	}
	if !spans(img, s.Bounds) {
		return nil, desktop.NotActionable.Errorf("the window is changing its size, or its app forbids pictures. Try again, or read its outline")
	}
	return img, nil
}

// spans reports whether img has the shape of bounds and is not wholly
// transparent, as the picture of a window that may not be shared is.
func spans(img *image.RGBA, bounds image.Rectangle) bool {
	scale := float64(img.Rect.Dx()) / float64(bounds.Dx())
	return math.Abs(float64(img.Rect.Dy())-scale*float64(bounds.Dy())) <= 2*scale &&
		slices.ContainsFunc(img.Pix, func(b byte) bool { return b != 0 })
}

// runScreencapture uses macOS's own program, which can only write to a file.
func (m *mac) runScreencapture(ctx context.Context, s sys.Surface) (*image.RGBA, error) {
	folder, err := os.MkdirTemp("", "deskhand-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "window.png")
	// The flags mean: no sound, no shadow, no attached windows, this window.
	args := []string{"-x", "-o", "-a", "-tpng", "-l" + strconv.FormatUint(uint64(s.ID), 10), path}
	if err := exec.CommandContext(ctx, m.screencapture, args...).Run(); err != nil {
		return nil, fmt.Errorf("screencapture: %w", err)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.New("screencapture wrote no file")
	}
	defer file.Close()
	decoded, err := png.Decode(file)
	if err != nil {
		return nil, err
	}
	img := image.NewRGBA(decoded.Bounds())
	draw.Draw(img, img.Rect, decoded, image.Point{}, draw.Src)
	return img, nil
}
