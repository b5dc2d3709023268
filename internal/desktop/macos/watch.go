//go:build darwin || linux

package macos

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/macos/sys"
)

var notifications = []string{
	"AXValueChanged", "AXTitleChanged", "AXFocusedUIElementChanged", "AXSelectedTextChanged",
	"AXSelectedChildrenChanged", "AXSelectedRowsChanged", "AXRowCountChanged", "AXLayoutChanged",
	"AXCreated", "AXUIElementDestroyed", "AXMenuOpened", "AXMenuClosed", "AXLoadComplete",
	"AXWindowCreated", "AXSheetCreated", "AXFocusedWindowChanged",
	"AXSelectedCellsChanged", "AXRowExpanded", "AXRowCollapsed", "AXExpandedChanged", "AXLiveRegionChanged",
}

// Watch implements [desktop.Watcher]. It reports the changes of w's whole app,
// and never [desktop.Repainted], of which macOS does not tell.
func (m *mac) Watch(ctx context.Context, w desktop.Window, notify func(desktop.Event)) (func(), error) {
	if w.ID == 0 {
		return m.windowWatch.add(m.lib, notify), nil
	}
	if m.need(accessibility) != nil {
		return func() {}, nil // Like an app that is not on this channel, it has nothing to tell.
	}
	stop, err := m.lib.Observe(ctx, w.PID, notifications, func() { notify(desktop.TreeChanged) })
	return stop, m.refusal(w, err)
}

// Ping implements [desktop.Pinger]. An app answers on its main thread, between events.
func (m *mac) Ping(ctx context.Context, w desktop.Window) error {
	if m.need(accessibility) == nil {
		_, err := m.askRoot(ctx, m.app(w.PID), "AXRole")
		// An app that has quit cannot be reached either, and has nothing left to handle.
		if err = m.refusal(w, err); ctx.Err() != nil || errors.Is(err, desktop.NotResponding) {
			return err
		}
		m.lib.Flush()
	}
	m.windowWatch.look(m.lib)
	return nil
}

// windowPeriod is how often the window list is compared while it is watched. The
// window server has no public notification of changes.
const windowPeriod = 250 * time.Millisecond

type windowWatch struct {
	mu        sync.Mutex
	listeners map[*func(desktop.Event)]bool
	last      []sys.Surface
	quit      chan struct{} // nil while nothing is watched
}

func (w *windowWatch) add(lib *sys.Lib, notify func(desktop.Event)) (stop func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.quit == nil {
		w.listeners, w.quit = map[*func(desktop.Event)]bool{}, make(chan struct{})
		w.last, _ = lib.Surfaces(true) // An error shows in the next window list.
		go w.run(lib, w.quit)
	}
	w.listeners[&notify] = true
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if delete(w.listeners, &notify); len(w.listeners) == 0 {
			w.halt()
		}
	}
}

func (w *windowWatch) run(lib *sys.Lib, quit <-chan struct{}) {
	ticker := time.NewTicker(windowPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			w.look(lib)
		case <-quit:
			return
		}
	}
}

func (w *windowWatch) look(lib *sys.Lib) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.quit == nil {
		return
	}
	if now, _ := lib.Surfaces(true); !slices.Equal(now, w.last) {
		w.last = now
		for notify := range w.listeners {
			(*notify)(desktop.WindowsChanged)
		}
	}
}

func (w *windowWatch) halt() {
	if w.quit != nil {
		close(w.quit)
		w.quit = nil
	}
}

func (w *windowWatch) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.halt()
}
