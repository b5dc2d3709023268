package driver

import (
	"slices"
	"sync"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
	"deskhand/internal/picture"
)

// maxViewed is how many windows a [View] remembers.
const maxViewed = 32

// A View remembers what a client was last shown of each window. The zero value
// is ready for use, and safe for concurrent use.
type View struct {
	mu      sync.Mutex
	windows []viewed                 // most recent last
	owners  map[desktop.WindowID]int // the process of each window that the client was told of
}

// maxOwners bounds View.owners on a desktop that never uses an id twice.
const maxOwners = 4096

// mistakes reports whether the client knows w's id as that of another process's
// window. X11 gives the ids of an app that has quit to the next one that starts.
func (v *View) mistakes(w desktop.Window) bool {
	if v == nil {
		return false
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	pid, known := v.owners[w.ID]
	return known && pid != w.PID
}

// meet records that the client is told of windows, and forgets any earlier ones with their ids.
func (v *View) meet(windows ...desktop.Window) {
	if v == nil {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.owners == nil || len(v.owners) > maxOwners {
		v.owners = map[desktop.WindowID]int{}
	}
	for _, w := range windows {
		if pid, known := v.owners[w.ID]; known && pid != w.PID {
			v.windows = slices.DeleteFunc(v.windows, func(old viewed) bool { return old.id == w.ID })
		}
		v.owners[w.ID] = w.PID
	}
}

type viewed struct {
	id            desktop.WindowID
	lines         []outline.Line
	read          bool             // lines holds a whole outline
	family        []desktop.Window // the app's windows at that time
	picture, zoom picture.Mapping
}

func (v *View) of(id desktop.WindowID) viewed {
	if v == nil {
		return viewed{}
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, w := range v.windows {
		if w.id == id {
			return w
		}
	}
	return viewed{}
}

func (v *View) update(id desktop.WindowID, change func(*viewed)) {
	if v == nil {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	w := viewed{id: id}
	if i := slices.IndexFunc(v.windows, func(w viewed) bool { return w.id == id }); i >= 0 {
		w = v.windows[i]
		v.windows = slices.Delete(v.windows, i, i+1)
	} else if len(v.windows) == maxViewed {
		v.windows = slices.Delete(v.windows, 0, 1)
	}
	change(&w)
	v.windows = append(v.windows, w)
}

// show records that the client now knows a window's lines and its app's windows.
func (v *View) show(id desktop.WindowID, lines []outline.Line, family []desktop.Window) {
	v.update(id, func(w *viewed) { w.lines, w.family, w.read = lines, family, true })
}

// latest returns the one of windows that the client was shown last.
func (v *View) latest(windows []desktop.Window) (desktop.Window, bool) {
	if v == nil {
		return desktop.Window{}, false
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, seen := range slices.Backward(v.windows) {
		if w, ok := windowByID(windows, seen.id); ok {
			return w, true
		}
	}
	return desktop.Window{}, false
}
