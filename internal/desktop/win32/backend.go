//go:build windows

package win32

import (
	"context"
	"io"
	"sync"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/clicks"
	"deskhand/internal/desktop/win32/com"
	"deskhand/internal/desktop/win32/uia"
	"deskhand/internal/desktop/win32/winapi"
)

type backend struct {
	lanes   com.Lanes
	pump    *pump
	overlay *overlay
	focus   focusMemory
	clicks  clicks.History
	woken   sync.Map // the processes that were given time to build a page's tree

	// automation connects at the first read, which keeps Open quick.
	automation func() (*uia.Client, error)
}

// A lane is a kind of call into one app. Kinds do not wait for each other, so an
// action that is held up by its own dialog does not stop the dialog being read.
type lane struct {
	thread uint32
	kind   string
}

func laneOf(h winapi.HWND, kind string) lane { return lane{h.Thread(), kind} }

// Open connects to the desktop that this process runs on.
func Open(context.Context) (*desktop.Backend, error) {
	if err := checkInteractive(); err != nil {
		return nil, err
	}
	winapi.UsePixels()
	b := &backend{pump: startPump(), clicks: clicks.History{Limits: doubleClick}}
	b.overlay = &overlay{pump: b.pump, sprites: map[string]*sprite{}}
	client := new(lazyClient)
	b.automation = client.get
	return &desktop.Backend{
		Name: "windows", Windows: b, Activator: b, Pictures: b, Trees: b, Actor: b, Input: b,
		Session: system{}, Screen: system{}, Clipboard: system{}, Processes: system{},
		Shortcuts: shortcuts{b.pump}, Overlay: b.overlay, Apps: b,
		Watchers: []desktop.Watcher{b}, Pingers: []desktop.Pinger{b}, Checkers: []desktop.Checker{b},
		Closers: []io.Closer{b.pump, client},
		// No event tells of a repaint, and apps raise the others as they please.
		PartialEvents: true,
	}, nil
}

type lazyClient struct {
	once   sync.Once
	client *uia.Client
	err    error
}

func (l *lazyClient) get() (*uia.Client, error) {
	l.once.Do(func() { l.client, l.err = uia.Open() })
	return l.client, l.err
}

// Close does not wait, since a frozen app may hold a call for seconds more.
func (l *lazyClient) Close() error {
	go com.InApartment(func() {
		l.once.Do(func() { l.err = errClosed() })
		if l.client != nil {
			l.client.Close()
		}
	})
	return nil
}

func errClosed() error { return desktop.Interrupted.Errorf("deskhand is closing. Try again") }
