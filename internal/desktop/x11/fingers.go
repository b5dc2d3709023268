//go:build linux

package x11

import (
	"sync"
	"time"

	"deskhand/internal/notify"
)

// liftWithin is the longest that frozen events wait for the person to lift a finger.
const liftWithin = 400 * time.Millisecond

// fingers follows the mouse buttons, to find a safe time to thaw the pointer. The
// server drops a release that has waited if its button is down again by then, and
// two clicks become one.
type fingers struct {
	lifted notify.Alarm

	mu  sync.Mutex
	all map[finger]touch
}

// A finger is one button of one real device.
type finger struct {
	source device
	button uint32
}

type touch struct {
	down          bool
	upAt, heardAt uint32 // of the last release, and of the last that is no longer waiting
}

// note takes a raw event. A real device reports it at once, and its master when it thaws.
func (f *fingers) note(e event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	source, press := device(e.u16(20)), e.u16(8) == xiRawButtonPress
	which := finger{source, e.u32(16)}
	t := f.all[which]
	switch fromMaster := device(e.u16(10)) != source; {
	case fromMaster && !press:
		t.heardAt = e.u32(12)
	case fromMaster:
	case press:
		t.down = true
	default:
		t.down, t.upAt = false, e.u32(12)
		f.lifted.Ring()
	}
	f.all[which] = t
}

func (f *fingers) forget() {
	f.mu.Lock()
	defer f.mu.Unlock()
	clear(f.all)
}

// waiting reports whether a release waits, and whether its button is down again.
func (f *fingers) waiting() (release, again bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, t := range f.all {
		if t.upAt != t.heardAt {
			release, again = true, again || t.down
		}
	}
	return release, again
}

func (f *fingers) releaseWaits() bool {
	release, _ := f.waiting()
	return release
}

// awaitSafety returns at once, unless a release waits whose button is down again.
func (f *fingers) awaitSafety() {
	for limit := time.After(liftWithin); ; {
		if _, again := f.waiting(); !again {
			return
		}
		select {
		case <-f.lifted:
		case <-limit:
			f.forget() // It is a drag, and must not be waited for again.
		}
	}
}
