//go:build windows

package win32

import (
	"context"
	"errors"
	"image"
	"slices"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/winapi"
)

// A winEvent is one accessibility event. UI Automation's providers raise these too.
type winEvent struct {
	kind   uint32
	window winapi.HWND
	object int32
}

// A callback is never freed and takes no argument of ours, so there is one,
// which finds its listener by the hook's handle.
var (
	hookOnce      sync.Once
	hookCallback  uintptr
	hookListeners sync.Map
)

func hook(first, last uint32, pid int, listen func(winEvent)) (unhook func(), ok bool) {
	hookOnce.Do(func() {
		hookCallback = windows.NewCallback(func(hook uintptr, kind uint32, h winapi.HWND, object, _ int32, _, _ uint32) uintptr {
			if listen, ok := hookListeners.Load(hook); ok {
				listen.(func(winEvent))(winEvent{kind, h, object})
			}
			return 0
		})
	})
	const outOfContext = 0 // WINEVENT_OUTOFCONTEXT
	id := winapi.SetWinEventHook.Call(uintptr(first), uintptr(last), 0, hookCallback, uintptr(pid), 0, outOfContext)
	if id == 0 {
		return nil, false
	}
	hookListeners.Store(id, listen)
	return func() {
		winapi.UnhookWinEvent.Call(id)
		hookListeners.Delete(id)
	}, true
}

// The ranges of events that each kind of watch hooks.
var (
	listEvents = [][2]uint32{
		{winapi.EventSystemForeground, winapi.EventSystemForeground},
		{winapi.EventSystemMinimizeStart, winapi.EventSystemMinimizeEnd},
		{winapi.EventObjectDestroy, winapi.EventObjectHide},
		{winapi.EventObjectLocationChange, winapi.EventObjectNameChange},
		{winapi.EventObjectCloaked, winapi.EventObjectUncloaked},
	}
	treeEvents = [][2]uint32{{winapi.EventSystemForeground, winapi.EventObjectEnd}}
)

// Watch reports a repaint with every change of the tree: Windows tells of none.
func (b *backend) Watch(ctx context.Context, w desktop.Window, notify func(desktop.Event)) (func(), error) {
	ranges, listen := listEvents, func(e winEvent) {
		if root := e.window.Root(); e.object == winapi.ObjIDWindow && (root == 0 || root == e.window && root.Class() != spriteClass) {
			notify(desktop.WindowsChanged)
		}
	}
	if w.ID != 0 {
		h, err := handle(w)
		if err != nil {
			return nil, err
		}
		ranges, listen = treeEvents, func(e winEvent) {
			if e.object != winapi.ObjIDCursor && (!e.window.Exists() || holds(h, e.window)) {
				notify(desktop.TreeChanged)
				notify(desktop.Repainted)
			}
		}
	}
	return b.pump.hold(ctx, func() (func(), error) {
		var unhooks []func()
		undo := func() {
			for _, unhook := range unhooks {
				unhook()
			}
		}
		for _, r := range ranges {
			unhook, ok := hook(r[0], r[1], w.PID, listen)
			if !ok {
				undo()
				return nil, desktop.NotActionable.Errorf("Windows refused to report the window's changes. Try again")
			}
			unhooks = append(unhooks, unhook)
		}
		return undo, nil
	})
}

func (b *backend) Ping(ctx context.Context, w desktop.Window) error {
	h, err := handle(w)
	if err != nil {
		return nil //nolint:nilerr // A closed window has nothing left to handle.
	}
	err = b.lanes.Do(ctx, laneOf(h, "ping"), func() error { return drain(winapi.NewSender(ctx), h) })
	if deadline, ok := ctx.Deadline(); ok && errors.Is(err, desktop.NotResponding) && time.Until(deadline) < time.Second/10 {
		// The message's timeout and the context's fall due together.
		<-ctx.Done()
		return ctx.Err()
	}
	if err != nil && !errors.Is(err, desktop.PermissionMissing) {
		return err
	}
	return b.pump.do(func() error { return nil })
}

// drainLimit is how long an app that answers but never paints is waited for.
const drainLimit = 250 * time.Millisecond

// drain returns once h's thread has worked through its queue.
//
// An answer to a sent message does not show that, because sent messages overtake
// posted ones and real input. But a thread paints only when its queue is empty,
// so drain marks one pixel for repainting and asks until that has happened.
func drain(s *winapi.Sender, h winapi.HWND) error {
	if core := coreWindow(h); core != 0 {
		s.Send(core, winapi.WMNull, 0, 0) // Its frame answers even while a packaged app is frozen.
	}
	painter, pixel := paintablePixel(h)
	winapi.RedrawWindow.Call(uintptr(painter), uintptr(unsafe.Pointer(&pixel)), 0, winapi.RDWInvalidate|winapi.RDWNoChildren)
	s.Send(h, winapi.WMNull, 0, 0)
	for start := time.Now(); s.Err() == nil && winapi.GetUpdateRect.Bool(uintptr(painter), 0, 0) && time.Since(start) < drainLimit; {
		s.Send(h, winapi.WMNull, 0, 0)
	}
	s.Send(h, winapi.WMNull, 0, 0)
	return s.Err()
}

// paintablePixel returns a pixel of h that no child hides, and the window that paints it.
func paintablePixel(h winapi.HWND) (winapi.HWND, winapi.Rect) {
	client := h.Client()
	at := client.Min.Add(client.Max).Div(2)
	for {
		children := h.Children()
		i := slices.IndexFunc(children, func(c winapi.HWND) bool { return at.In(c.Client()) && c.Thread() == h.Thread() })
		if i < 0 {
			at = at.Sub(h.Client().Min)
			return h, winapi.Rect{Min: winapi.Pt(at), Max: winapi.Pt(at.Add(image.Pt(1, 1)))}
		}
		h = children[i]
	}
}
