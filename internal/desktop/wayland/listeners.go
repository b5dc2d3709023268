//go:build linux

package wayland

import (
	"deskhand/internal/desktop"
	"deskhand/internal/notify"
)

// listeners are the watches of one compositor.
type listeners struct{ changes notify.List[desktop.WindowID] }

func (ls *listeners) add(window desktop.WindowID, hear func(desktop.Event)) (remove func()) {
	event := desktop.Repainted
	if window == 0 {
		event = desktop.WindowsChanged
	}
	return ls.changes.Add(func(changed desktop.WindowID) {
		if changed == window {
			hear(event)
		}
	})
}

// tell reports that a window was repainted, or for zero that the list changed.
func (ls *listeners) tell(window desktop.WindowID) { ls.changes.Publish(window) }
