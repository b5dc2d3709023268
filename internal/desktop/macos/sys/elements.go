//go:build darwin || linux

package sys

import (
	"slices"
	"sync"
)

// An Element names an accessibility object. Equal objects have the same number,
// and no number is used twice. The zero Element is none.
type Element uint64

// maxElements bounds the table. An app does not say when most of its objects
// die, so the half that has gone unused the longest is dropped, and is stale.
const maxElements = 200_000

type element struct {
	id     Element
	object ref // retained by the table
	hash   uint
	pid    int
	used   uint64
}

// An elementTable gives every AXUIElementRef a number. An app returns a new
// reference for the same object each time, so they are compared with CFEqual.
type elementTable struct {
	mu     sync.Mutex
	byID   map[Element]*element
	byHash map[uint][]*element
	lanes  map[int]chan struct{} // per process: holds a token while a call is under way
	clock  uint64
	closed bool
}

// intern returns the number of an AXUIElementRef, and does not consume it.
func (l *Lib) intern(ax *axAPI, object ref) Element {
	t := &l.elements
	hash := l.cf.CFHash(object)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.clock++
	for _, e := range t.byHash[hash] {
		if l.cf.CFEqual(e.object, object) {
			e.used = t.clock
			return e.id
		}
	}
	if t.closed {
		return 0
	}
	if t.byID == nil {
		t.byID, t.byHash, t.lanes = map[Element]*element{}, map[uint][]*element{}, map[int]chan struct{}{}
	}
	if len(t.byID) >= maxElements {
		l.dropOldest()
	}
	var pid int32
	_ = ax.AXUIElementGetPid(object, &pid) // It fails for the system-wide element, whose pid is then 0.
	e := &element{id: Element(t.clock), object: l.cf.CFRetain(object), hash: hash, pid: int(pid), used: t.clock}
	t.byID[e.id], t.byHash[hash] = e, append(t.byHash[hash], e)
	return e.id
}

func (l *Lib) dropOldest() {
	ages := make([]uint64, 0, len(l.elements.byID))
	for _, e := range l.elements.byID {
		ages = append(ages, e.used)
	}
	slices.Sort(ages)
	l.drop(func(e *element) bool { return e.used < ages[len(ages)/2] })
}

// drop releases the elements that match. The table is locked.
func (l *Lib) drop(match func(*element) bool) {
	t := &l.elements
	for id, e := range t.byID {
		if !match(e) {
			continue
		}
		delete(t.byID, id)
		t.byHash[e.hash] = slices.DeleteFunc(t.byHash[e.hash], func(other *element) bool { return other == e })
		if len(t.byHash[e.hash]) == 0 {
			delete(t.byHash, e.hash)
		}
		l.cf.CFRelease(e.object)
	}
}

// Forget drops the elements of a process that has ended, so that none can come
// to mean an object of a later process with the same id.
func (l *Lib) Forget(pid int) {
	l.elements.mu.Lock()
	defer l.elements.mu.Unlock()
	delete(l.elements.lanes, pid)
	l.drop(func(e *element) bool { return e.pid == pid })
}

// PID returns the process that e belongs to, or 0.
func (l *Lib) PID(e Element) int {
	l.elements.mu.Lock()
	defer l.elements.mu.Unlock()
	if entry := l.elements.byID[e]; entry != nil {
		return entry.pid
	}
	return 0
}

// borrow returns a reference to e that the caller owns, and its process's lane.
// The reference is 0 if e is unknown.
func (l *Lib) borrow(id Element) (ref, chan struct{}) {
	t := &l.elements
	t.mu.Lock()
	defer t.mu.Unlock()
	e := t.byID[id]
	if e == nil {
		return 0, nil
	}
	t.clock++
	e.used = t.clock
	if t.lanes[e.pid] == nil {
		t.lanes[e.pid] = make(chan struct{}, 1)
	}
	return l.cf.CFRetain(e.object), t.lanes[e.pid]
}

// closeTable releases every element and takes no more.
func (l *Lib) closeTable() {
	l.elements.mu.Lock()
	defer l.elements.mu.Unlock()
	l.elements.closed = true
	l.drop(func(*element) bool { return true })
}
