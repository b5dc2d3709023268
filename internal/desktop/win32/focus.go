//go:build windows

package win32

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/windows"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/winapi"
)

// focusMemory knows which control of a window gets its keys. Windows knows that
// for only one window of each thread, and forgets when the thread is not active.
type focusMemory struct {
	mu   sync.Mutex
	last map[winapi.HWND]winapi.HWND
}

func (m *focusMemory) set(h, control winapi.HWND) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.last == nil {
		m.last = map[winapi.HWND]winapi.HWND{}
	}
	maps.DeleteFunc(m.last, func(h, _ winapi.HWND) bool { return !h.Exists() })
	m.last[h] = control
}

// of returns zero if nothing is known.
func (m *focusMemory) of(h winapi.HWND) winapi.HWND {
	if core := coreWindow(h); core != 0 {
		return core
	}
	if focus := h.Focus(); focus != 0 && focus.Root() == h {
		m.set(h, focus)
		return focus
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if last := m.last[h]; last.Root() == h && last.Visible() && last.Enabled() {
		return last
	}
	return 0
}

// sharesPersonsThread reports whether h is not active but served by the thread
// of the window that is. A change of that thread's focus is one of the person's.
func sharesPersonsThread(h winapi.HWND) bool {
	foreground := winapi.Foreground()
	return !holds(h, foreground) && foreground.Thread() == h.Thread()
}

// attached runs f while this thread shares the focus and key state of h's thread.
func attached(h winapi.HWND, f func()) bool {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	self, other := uintptr(windows.GetCurrentThreadId()), uintptr(h.Thread())
	if !winapi.AttachThreadInput.Bool(self, other, 1) {
		return false
	}
	defer winapi.AttachThreadInput.Call(self, other, 0)
	f()
	return true
}

// focusControl makes control the one that gets h's keys.
func (b *backend) focusControl(h, control winapi.HWND) {
	b.focus.set(h, control)
	if h.Focus().Root() == h {
		attached(h, func() { winapi.SetFocus.Call(uintptr(control)) })
	}
}

// bringForward asks for h to be the foreground window. Windows grants that to the
// process that sent the last input, and to whoever shares the input of the
// foreground's thread. The input here neither moves nor presses anything.
func bringForward(h winapi.HWND) {
	if winapi.SetForegroundWindow.Bool(uintptr(h)) ||
		send(winapi.Input{Type: winapi.InputMouse}) == nil && winapi.SetForegroundWindow.Bool(uintptr(h)) {
		// A window that was already its thread's active one may stay where it is.
		winapi.BringWindowToTop.Call(uintptr(h))
		return
	}
	attached(winapi.Foreground(), func() {
		winapi.SetForegroundWindow.Call(uintptr(h))
		winapi.BringWindowToTop.Call(uintptr(h))
	})
}

// keepInPlace runs f, and undoes it if h's app meanwhile took the foreground or
// raised h. A control that is clicked asks for the focus, which does both.
func keepInPlace(h winapi.HWND, f func() error) error {
	before, cover := winapi.Foreground(), coverOf(h)
	err := f()
	if holds(h, before) {
		return err
	}
	if now := winapi.Foreground(); now != before && now.PID() == h.PID() && before.Visible() {
		bringForward(before)
	}
	if cover.Visible() && !holds(h, winapi.Foreground()) && !slices.Contains(h.Above(), cover) {
		winapi.SetWindowPos.Call(uintptr(h), uintptr(cover), 0, 0, 0, 0, winapi.SWPNoMove|winapi.SWPNoSize|winapi.SWPNoActivate)
	}
	return err
}

// coverOf returns the nearest window that h could be raised above, or zero.
func coverOf(h winapi.HWND) winapi.HWND {
	for _, above := range h.Above() {
		if above.Visible() && above.Related(winapi.GWOwner) != h && above.ExStyle()&winapi.WSExTopmost == h.ExStyle()&winapi.WSExTopmost {
			return above
		}
	}
	return 0
}

// activationTimeout is how long an app that answers may take to become active.
const activationTimeout = 2 * time.Second

func (b *backend) Activate(ctx context.Context, w desktop.Window) error {
	h, err := handle(w)
	if err != nil {
		return err
	}
	return b.lanes.Do(ctx, laneOf(h, "activate"), func() error {
		// Asking first keeps a frozen app from taking the focus when it wakes.
		s := winapi.NewSender(ctx)
		if s.Send(h, winapi.WMNull, 0, 0); s.Err() != nil && !outranks(h.PID()) {
			return s.Err()
		}
		if h.Minimized() {
			winapi.ShowWindow.Call(uintptr(h), windows.SW_RESTORE)
		}
		bringForward(h)
		// The window's own thread completes the change when it next reads its queue.
		settle, cancel := context.WithTimeout(ctx, activationTimeout)
		defer cancel()
		_ = drain(winapi.NewSender(settle), h)
		if !holds(h, winapi.Foreground()) {
			return desktop.NotActionable.Errorf("Windows kept another window in front. Ask the person to click the window, or use the background")
		}
		return nil
	})
}
