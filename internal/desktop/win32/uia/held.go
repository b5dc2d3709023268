//go:build windows

package uia

import (
	"slices"
	"sync"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/com"
	"deskhand/internal/desktop/win32/winapi"
)

// heldWindows is how many windows keep the elements of their last read.
const heldWindows = 4

// elements owns one reference to each of its objects.
type elements map[desktop.Ref]*com.Object

func (es elements) release() {
	for _, o := range es {
		o.Release()
	}
}

// held saves a search when a ref is used: UI Automation cannot look an element
// up by its id. Losing an entry costs one more read and nothing else.
type held struct {
	mu    sync.Mutex
	reads []heldRead // the latest last
}

type heldRead struct {
	window   winapi.HWND
	elements elements
}

func (h *held) replace(window winapi.HWND, es elements) {
	var dropped []elements
	h.mu.Lock()
	h.reads = slices.DeleteFunc(h.reads, func(r heldRead) bool {
		drop := r.window == window || !r.window.Exists()
		if drop {
			dropped = append(dropped, r.elements)
		}
		return drop
	})
	if h.reads = append(h.reads, heldRead{window, es}); len(h.reads) > heldWindows {
		dropped = append(dropped, h.reads[0].elements)
		h.reads = slices.Delete(h.reads, 0, 1)
	}
	h.mu.Unlock()
	for _, es := range dropped {
		es.release()
	}
}

// get returns a new reference to an element, or nil.
func (h *held) get(window winapi.HWND, ref desktop.Ref) *com.Object {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, r := range h.reads {
		if o := r.elements[ref]; o != nil && r.window == window {
			return o.Retain()
		}
	}
	return nil
}

func (h *held) clear() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, r := range h.reads {
		r.elements.release()
	}
	h.reads = nil
}
