//go:build windows

package win32

import (
	"context"
	"runtime"
	"unsafe"

	"golang.org/x/sys/windows"

	"deskhand/internal/desktop/win32/winapi"
)

// A pump is the one thread with a message loop. Event hooks, hot keys and
// sprites belong to the thread that made them, and end with it. It never waits
// for another app, so the off chord always gets through.
type pump struct {
	thread uint32
	jobs   chan func()
	ended  chan struct{}

	// Only the pump's thread uses these.
	hotkeys map[uintptr]func()
	atExit  map[any]func()
}

const wmQuit = 0x0012 // WM_QUIT

func startPump() *pump {
	p := &pump{jobs: make(chan func(), 64), ended: make(chan struct{}), hotkeys: map[uintptr]func(){}, atExit: map[any]func(){}}
	ready := make(chan struct{})
	go func() {
		// The thread stays locked, so it ends with the goroutine.
		runtime.LockOSThread()
		defer close(p.ended)
		var m winapi.Msg
		winapi.PeekMessage.Call(uintptr(unsafe.Pointer(&m)), 0, 0, 0, 0) // This makes the queue.
		p.thread = windows.GetCurrentThreadId()
		close(ready)
		for winapi.GetMessage.Int(uintptr(unsafe.Pointer(&m)), 0, 0, 0) > 0 {
			p.handle(&m)
		}
		for _, undo := range p.atExit {
			undo()
		}
	}()
	<-ready
	return p
}

func (p *pump) handle(m *winapi.Msg) {
	switch {
	case m.Window != 0:
		winapi.DispatchMessage.Call(uintptr(unsafe.Pointer(m)))
	case m.Message == winapi.WMHotkey && p.hotkeys[m.WParam] != nil:
		go p.hotkeys[m.WParam]()
	case m.Message == winapi.WMApp:
		select {
		case job := <-p.jobs:
			job()
		default:
		}
	}
}

// do runs f on the pump's thread, after the events that were raised before.
func (p *pump) do(f func() error) error {
	done := make(chan error, 1)
	select {
	case p.jobs <- func() { done <- f() }:
		winapi.PostThreadMessage.Call(uintptr(p.thread), winapi.WMApp, 0, 0)
	case <-p.ended:
	}
	select {
	case err := <-done:
		return err
	case <-p.ended:
		return errClosed()
	}
}

// hold runs begin on the pump's thread. What that returns is run there once,
// when stop is called or the pump closes.
func (p *pump) hold(ctx context.Context, begin func() (undo func(), err error)) (stop func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	key := new(byte)
	if err := p.do(func() error {
		undo, err := begin()
		if err == nil {
			p.atExit[key] = undo
		}
		return err
	}); err != nil {
		return nil, err
	}
	return func() {
		_ = p.do(func() error { // A closed pump has undone it already.
			if undo := p.atExit[key]; undo != nil {
				delete(p.atExit, key)
				undo()
			}
			return nil
		})
	}, nil
}

func (p *pump) Close() error {
	select {
	case <-p.ended:
	default:
		winapi.PostThreadMessage.Call(uintptr(p.thread), wmQuit, 0, 0)
		<-p.ended
	}
	return nil
}
