//go:build darwin || linux

package sys

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/ebitengine/purego"

	"deskhand/internal/desktop"
)

// sourceContext is a CFRunLoopSourceContext.
type sourceContext struct {
	_       int        // version
	_       [8]uintptr // info, retain, release, copyDescription, equal, hash, schedule, cancel
	perform uintptr
}

const runHandledSource = 4 // kCFRunLoopRunHandledSource

// A runLoop is a thread of our own that receives notifications. It sleeps in the
// kernel until one comes.
type runLoop struct {
	loop, bell ref
	jobs       chan func()

	// These are used on the thread only.
	sources map[*func()]bool // how to remove each source
	stopped bool
}

// The C callbacks are made once, since purego never frees one. They find their
// handler through the number that C passes back to them.
var (
	handlers    sync.Map // uintptr → func(kind uint32, event ref)
	lastHandler atomic.Uintptr

	bellCallback = sync.OnceValue(func() uintptr { return purego.NewCallback(func(_ uintptr) {}) })

	observerCallback = sync.OnceValue(func() uintptr {
		return purego.NewCallback(func(_, _, _ ref, handler uintptr) { dispatch(handler, 0, 0) })
	})
	tapCallback = sync.OnceValue(func() uintptr {
		return purego.NewCallback(func(_ uintptr, kind uint32, event ref, handler uintptr) ref {
			dispatch(handler, kind, event)
			return event
		})
	})
)

func register(handle func(kind uint32, event ref)) uintptr {
	id := lastHandler.Add(1)
	handlers.Store(id, handle)
	return id
}

func dispatch(id uintptr, kind uint32, event ref) {
	value, _ := handlers.Load(id)
	if handle, ok := value.(func(uint32, ref)); ok {
		handle(kind, event)
	}
}

// onLoop runs job on the run loop's thread, between callbacks, and waits for it.
// It reports false, without running job, once the library is closed.
func (l *Lib) onLoop(job func(*runLoop)) bool {
	l.loopMu.Lock()
	defer l.loopMu.Unlock()
	if l.closed {
		return false
	}
	if l.loop == nil {
		l.loop = &runLoop{jobs: make(chan func(), 1), sources: map[*func()]bool{}}
		ready := make(chan struct{})
		go l.loop.run(l, ready)
		<-ready
	}
	l.loop.do(l.cf, job)
	return true
}

func (r *runLoop) do(cf *cfAPI, job func(*runLoop)) {
	done := make(chan struct{})
	r.jobs <- func() {
		defer close(done)
		job(r)
	}
	cf.CFRunLoopSourceSignal(r.bell)
	cf.CFRunLoopWakeUp(r.loop)
	<-done
}

func (r *runLoop) run(l *Lib, ready chan<- struct{}) {
	cf := l.cf
	// A run loop belongs to its thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	r.loop = cf.CFRunLoopGetCurrent()
	r.bell = cf.CFRunLoopSourceCreate(0, 0, &sourceContext{perform: bellCallback()})
	cf.CFRunLoopAddSource(r.loop, r.bell, cf.DefaultMode)
	close(ready)
	for !r.stopped {
		s := l.begin()
		cf.CFRunLoopRunInMode(cf.DefaultMode, 3600, true)
		select {
		case job := <-r.jobs:
			job()
		default:
		}
		s.end()
	}
}

func (l *Lib) stopLoop() {
	l.loopMu.Lock()
	defer l.loopMu.Unlock()
	if r := l.loop; r != nil {
		r.do(l.cf, func(r *runLoop) {
			for stop := range r.sources {
				(*stop)()
			}
			l.cf.CFRunLoopRemoveSource(r.loop, r.bell, l.cf.DefaultMode)
			r.stopped = true
		})
		l.cf.CFRelease(r.bell)
	}
	l.loop, l.closed = nil, true
}

// attach adds a source to the run loop. Stopping it, or closing the library,
// removes the source and then calls free, once. No callback runs after that.
func (l *Lib) attach(source ref, free func()) (stop func(), err error) {
	var remove func()
	ok := l.onLoop(func(r *runLoop) {
		remove = sync.OnceFunc(func() {
			delete(r.sources, &remove)
			l.cf.CFRunLoopRemoveSource(r.loop, source, l.cf.DefaultMode)
			free()
		})
		r.sources[&remove] = true
		l.cf.CFRunLoopAddSource(r.loop, source, l.cf.DefaultMode)
	})
	if !ok {
		free()
		return nil, desktop.NoDesktop.Errorf("deskhand is closing its connection to the desktop. Try again")
	}
	return func() { l.onLoop(func(*runLoop) { remove() }) }, nil
}

// Flush returns once the notifications that have arrived are delivered.
func (l *Lib) Flush() { l.onLoop(func(*runLoop) { l.drain() }) }

// drain handles what waits in this thread's run loop. The bound keeps an app that
// never stops notifying from holding us.
func (l *Lib) drain() {
	for range 1000 {
		if l.cf.CFRunLoopRunInMode(l.cf.DefaultMode, 0, true) != runHandledSource {
			return
		}
	}
}

type observerAPI struct {
	AXObserverCreate           func(pid int32, callback uintptr, observer *ref) AXError
	AXObserverAddNotification  func(observer, element, notification ref, refcon uintptr) AXError
	AXObserverGetRunLoopSource func(observer ref) ref
}

// Observe calls notify, on the run loop's thread, whenever any element of a
// process posts one of the notifications. Those it does not know are skipped.
func (l *Lib) Observe(ctx context.Context, pid int, notifications []string, notify func()) (stop func(), err error) {
	api, err := l.observers()
	if err != nil {
		return nil, err
	}
	var observer ref
	if code := api.AXObserverCreate(int32(pid), observerCallback(), &observer); code != 0 {
		return nil, code
	}
	handler := register(func(uint32, ref) { notify() })
	// A trip may outlive this function, so it takes a reference of its own.
	var held sync.Mutex
	retain := func() ref {
		held.Lock()
		defer held.Unlock()
		if observer == 0 {
			return 0
		}
		return l.cf.CFRetain(observer)
	}
	stop, err = l.attach(api.AXObserverGetRunLoopSource(observer), func() {
		handlers.Delete(handler)
		held.Lock()
		defer held.Unlock()
		l.cf.CFRelease(observer)
		observer = 0
	})
	if err != nil {
		return nil, err
	}
	_, err = send(ctx, l, l.Application(pid), func(t *trip) (struct{}, error) {
		mine := t.own(retain())
		for _, name := range notifications {
			if mine == 0 || ctx.Err() != nil {
				break
			}
			code := api.AXObserverAddNotification(mine, t.element, t.text(name), handler)
			if errors.Is(code, ErrCannotComplete) || errors.Is(code, ErrDisabled) {
				return struct{}{}, code
			}
		}
		return struct{}{}, ctx.Err()
	})
	if err != nil {
		stop()
		return nil, err
	}
	return stop, nil
}
