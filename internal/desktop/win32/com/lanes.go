//go:build windows

package com

import (
	"context"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"

	"deskhand/internal/desktop/win32/winapi"
)

// Lanes runs calls that cannot be cancelled. Calls with the same key take
// turns, so a frozen app holds one thread however often it is asked, and holds
// up no other app. The zero value is ready.
type Lanes struct {
	mu   sync.Mutex
	busy map[any]chan struct{} // closed when the key's call has ended
}

var keepApartment sync.Once

// Run calls f on a thread of the multithreaded apartment that owns no window.
// When ctx ends first, Run returns and leaves f to finish, so f must clean up
// after itself and share nothing unguarded with the caller.
func Run[T any](ctx context.Context, l *Lanes, key any, f func() (T, error)) (T, error) {
	var zero T
	leave, err := l.enter(ctx, key)
	if err != nil {
		return zero, err
	}
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		defer leave()
		var o outcome
		InApartment(func() { o.value, o.err = f() })
		done <- o
	}()
	select {
	case o := <-done:
		return o.value, o.err
	case <-ctx.Done():
		return zero, ctx.Err()
	}
}

// Do is [Run] for a function with no result.
func (l *Lanes) Do(ctx context.Context, key any, f func() error) error {
	_, err := Run(ctx, l, key, func() (struct{}, error) { return struct{}{}, f() })
	return err
}

// InApartment calls f with this goroutine's thread in the multithreaded apartment.
func InApartment(f func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// Objects that are kept between calls need the apartment to outlive its threads.
	keepApartment.Do(func() { winapi.CoIncrementMTAUsage.Call(uintptr(unsafe.Pointer(new(uintptr)))) })
	const alreadyIn = windows.Errno(windows.S_FALSE)
	if err := windows.CoInitializeEx(0, windows.COINIT_MULTITHREADED); err == nil || err == alreadyIn { //nolint:errorlint // It is a bare errno.
		defer windows.CoUninitialize()
	}
	f()
}

func (l *Lanes) enter(ctx context.Context, key any) (leave func(), err error) {
	for ctx.Err() == nil {
		l.mu.Lock()
		ended, taken := l.busy[key]
		if !taken {
			if l.busy == nil {
				l.busy = map[any]chan struct{}{}
			}
			ended = make(chan struct{})
			l.busy[key] = ended
			l.mu.Unlock()
			return func() {
				l.mu.Lock()
				defer l.mu.Unlock()
				delete(l.busy, key)
				close(ended)
			}, nil
		}
		l.mu.Unlock()
		select {
		case <-ended:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}
