//go:build linux

package wayland

import (
	"context"
	"slices"
	"sync"

	"deskhand/internal/desktop/wayland/wire"
)

const toplevels = "zwlr_foreign_toplevel_manager_v1"

// The requests of the list and of one of its windows.
const stopToplevels, activateToplevel, destroyToplevel = 0, 4, 7

// A toplevel is a window as wlroots tells a task bar of it: with no process and no place.
type toplevel struct {
	id                wire.Object
	serial            int
	title, appID      string
	active, minimized bool
}

// A taskList follows the windows of a compositor of wlroots.
type taskList struct {
	conn    *wire.Conn
	manager wire.Object
	changed func()

	mu     sync.Mutex
	all    []*toplevel
	serial int
}

func followTasks(conn *wire.Conn, changed func()) *taskList {
	l := &taskList{conn: conn, changed: changed}
	l.manager = conn.BindFirst(toplevels, 1, func(e *wire.Event) {
		if id := e.Object(); id != 0 {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.serial++
			t := &toplevel{id: id, serial: l.serial}
			l.all = append(l.all, t)
			conn.Handle(id, func(e *wire.Event) { l.hear(t, e) })
		}
	})
	return l
}

func (l *taskList) hear(t *toplevel, e *wire.Event) {
	const title, appID, states, done, closed = 0, 1, 4, 5, 6
	const minimized, activated = 1, 2
	if e.Opcode == done || e.Opcode == closed {
		defer l.changed()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	switch e.Opcode {
	case title:
		t.title = e.Text()
	case appID:
		t.appID = e.Text()
	case states:
		t.active, t.minimized = false, false
		for range min(e.Uint()/4, 16) {
			state := e.Uint()
			t.active, t.minimized = t.active || state == activated, t.minimized || state == minimized
		}
	case closed:
		l.all = slices.DeleteFunc(l.all, func(other *toplevel) bool { return other == t })
		l.conn.Send(t.id, destroyToplevel)
	}
}

// now returns the windows as they are after a round trip.
func (l *taskList) now(ctx context.Context) ([]toplevel, error) {
	err := l.conn.Sync(ctx)
	l.mu.Lock()
	defer l.mu.Unlock()
	all := make([]toplevel, len(l.all))
	for i, t := range l.all {
		all[i] = *t
	}
	return all, err
}

func (l *taskList) close(ctx context.Context) {
	l.conn.Send(l.manager, stopToplevels)
	_ = l.conn.Sync(ctx) // The objects end with the connection at the latest.
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, t := range l.all {
		l.conn.Handle(t.id, wire.New)
		l.conn.Send(t.id, destroyToplevel)
	}
	l.all = nil
}
