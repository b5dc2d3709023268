//go:build linux

package wayland

import (
	"slices"
	"sync"

	"deskhand/internal/desktop"
)

// listeners are the watches of one compositor.
type listeners struct {
	mu  sync.Mutex
	all []*listener
}

type listener struct {
	window desktop.WindowID
	notify func(desktop.Event)
}

func (ls *listeners) add(window desktop.WindowID, notify func(desktop.Event)) (remove func()) {
	l := &listener{window, notify}
	ls.mu.Lock()
	defer ls.mu.Unlock()
	ls.all = append(ls.all, l)
	return func() {
		ls.mu.Lock()
		defer ls.mu.Unlock()
		ls.all = slices.DeleteFunc(ls.all, func(other *listener) bool { return other == l })
	}
}

// tell reports that a window was repainted, or for zero that the list changed.
func (ls *listeners) tell(window desktop.WindowID) {
	event := desktop.Repainted
	if window == 0 {
		event = desktop.WindowsChanged
	}
	ls.mu.Lock()
	all := slices.Clone(ls.all)
	ls.mu.Unlock()
	for _, l := range all {
		if l.window == window {
			l.notify(event)
		}
	}
}
