package driver

import (
	"context"
	"errors"
	"maps"
	"slices"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
)

// maxIndexes is how many indexes a window keeps. Beyond it, those that were shown
// longest ago are retired.
const maxIndexes = 8000

// An entry is what an element index stands for.
type entry struct {
	index      int
	ref        desktop.Ref
	role       desktop.Role
	name       string
	label      string
	rowRef     desktop.Ref
	row        string
	inDocument bool
	shown      uint64
}

func entryOf(l outline.Line) entry {
	e := entry{index: l.Index, ref: l.Ref, role: l.Role, name: l.Name, label: l.Label, inDocument: l.InDocument}
	if l.Row != nil {
		e.rowRef, e.row = l.Row.Ref, l.Row.Name
	}
	return e
}

// A registry holds the element indexes of one window.
type registry struct {
	byRef   map[desktop.Ref]*entry
	byIndex map[int]*entry
	clock   uint64
}

// index gives each indexed line of w its number. An element keeps its number for
// as long as its role, name and row label stay the same.
func (c *call) index(w desktop.Window, lines []outline.Line) error {
	t := c.tracker(w)
	t.mu.Lock()
	defer t.mu.Unlock()
	r := &t.registry
	if r.byRef == nil {
		r.byRef, r.byIndex = map[desktop.Ref]*entry{}, map[int]*entry{}
	}
	for i, l := range lines {
		if !l.Indexed {
			continue
		}
		now, old := entryOf(l), r.byRef[l.Ref]
		if old != nil && old.role == now.role && old.name == now.name && old.row == now.row {
			now.index = old.index
		} else {
			var err error
			if now.index, err = c.driver.indexes.take(); err != nil {
				return err
			}
			r.retire(old)
		}
		r.clock++
		now.shown = r.clock
		r.byRef[now.ref], r.byIndex[now.index] = &now, &now
		lines[i].Index = now.index
	}
	if keep := max(maxIndexes, len(lines)); len(r.byRef) > keep+keep/4 {
		entries := slices.SortedFunc(maps.Values(r.byRef), func(a, b *entry) int { return int(int64(a.shown - b.shown)) })
		for _, e := range entries[:len(entries)-keep] {
			r.retire(e)
		}
	}
	return nil
}

func (r *registry) retire(e *entry) {
	if e != nil && r.byRef[e.ref] != nil && r.byRef[e.ref].index == e.index {
		delete(r.byRef, e.ref)
		delete(r.byIndex, e.index)
	}
}

func (t *tracker) lookUp(index int) (entry, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if e := t.registry.byIndex[index]; e != nil {
		return *e, true
	}
	return entry{}, false
}

// windowWith returns the window in which an index was given.
func (c *connection) windowWith(index int) (desktop.WindowID, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, t := range c.trackers {
		if _, ok := t.lookUp(index); ok {
			return id, true
		}
	}
	return 0, false
}

// byIndex returns the element of w that an index names, as it is now.
func (c *call) byIndex(ctx context.Context, w desktop.Window, index int) (outline.Line, error) {
	e, ok := c.tracker(w).lookUp(index)
	if ok {
		return c.verify(ctx, w, e)
	}
	if other, ok := c.windowWith(index); ok {
		return outline.Line{}, desktop.StaleElement.Errorf("element %d is in window %d, not in window %d. Give that window_id", index, other, w.ID)
	}
	return outline.Line{}, stale(index)
}

func stale(index int) error {
	if index == 0 { // It was found by name, and has none.
		return desktop.StaleElement.Errorf("the element has just changed or gone. Call get_window_state to see what is there now")
	}
	return desktop.StaleElement.Errorf("element %d has changed, is gone, or was never given. Call get_window_state for current indexes", index)
}

// verify asks the app for an element and its row's label, and returns it in full
// if they are what the entry says.
func (c *call) verify(ctx context.Context, w desktop.Window, e entry) (outline.Line, error) {
	now, err := c.inspect(ctx, w, e.ref)
	row := now
	if err == nil && e.rowRef != "" && e.rowRef != e.ref {
		row, err = c.inspect(ctx, w, e.rowRef)
	}
	if err != nil && !errors.Is(err, desktop.StaleElement) {
		return outline.Line{}, err
	}
	if err != nil || now.Role != e.role || now.Name != e.name || e.rowRef != "" && row.Name != e.row {
		t := c.tracker(w)
		t.mu.Lock()
		defer t.mu.Unlock()
		t.registry.retire(&e)
		return outline.Line{}, stale(e.index)
	}
	l := outline.Line{Element: now, Label: e.label, Indexed: e.index != 0, Index: e.index, InDocument: e.inDocument}
	if e.rowRef != "" {
		l.Row = row
	}
	return l, nil
}
