//go:build windows

package win32

import (
	"context"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/winapi"
)

// A mouseButton is one button under each of Windows' numberings.
type mouseButton struct {
	down, up, double uint32 // messages
	held             uintptr
	press, release   uint32 // flags of SendInput
}

var mouseButtons = map[desktop.MouseButton]mouseButton{
	desktop.LeftButton:   {winapi.WMLButtonDown, winapi.WMLButtonUp, winapi.WMLButtonDblClk, winapi.MKLButton, winapi.MouseEventFLeftDown, winapi.MouseEventFLeftUp},
	desktop.MiddleButton: {winapi.WMMButtonDown, winapi.WMMButtonUp, winapi.WMMButtonDblClk, winapi.MKMButton, winapi.MouseEventFMiddleDown, winapi.MouseEventFMiddleUp},
	desktop.RightButton:  {winapi.WMRButtonDown, winapi.WMRButtonUp, winapi.WMRButtonDblClk, winapi.MKRButton, winapi.MouseEventFRightDown, winapi.MouseEventFRightUp},
}

func (b *backend) OpenInput(_ context.Context, w desktop.Window, mode desktop.Mode) (desktop.Input, error) {
	h, err := reach(w)
	if err != nil {
		return nil, err
	}
	if !h.Enabled() {
		return nil, desktop.NotActionable.Errorf("the window takes no input while its dialog is open. Call list_windows and use the dialog")
	}
	if mode == desktop.Foreground {
		return &sentInput{backend: b, window: w, h: h}, nil
	}
	return &postedInput{backend: b, window: w, h: h}, nil
}

// typeInRuns sends text a few characters at a time and lets the app catch up in
// between, so that little is left in its queue when the typing has to stop.
func (b *backend) typeInRuns(ctx context.Context, h winapi.HWND, text string, send func(rune) error) (sent int, err error) {
	const run = 16
	for _, r := range text {
		if sent > 0 && sent%run == 0 {
			if err := b.catchUp(ctx, h); err != nil {
				return sent, err
			}
		}
		if err := ctx.Err(); err != nil {
			return sent, err
		}
		if err := send(r); err != nil {
			return sent, err
		}
		sent++
	}
	return sent, b.catchUp(ctx, h)
}

func (b *backend) catchUp(ctx context.Context, h winapi.HWND) error {
	return b.lanes.Do(ctx, laneOf(h, "input"), func() error { return drain(winapi.NewSender(ctx), h) })
}
