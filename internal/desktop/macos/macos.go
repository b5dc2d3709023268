//go:build darwin || linux

// Package macos is the back end for macOS 13 and later: the window server's
// list joined to the accessibility API, window pictures, and Quartz events.
//
// It has never run on a Mac. Its tests run the same code on Linux against a fake
// C library, which is why it builds there; no Linux program may import it.
package macos

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/macos/sys"
)

// A system says where macOS keeps what the back end uses.
type system struct {
	resolve       sys.Resolver
	open          string // the program that starts apps and opens URLs
	screencapture string
	appFolders    []string
}

func thisMac() system {
	s := system{
		resolve:       sys.Resolve,
		open:          "/usr/bin/open",
		screencapture: "/usr/sbin/screencapture",
		appFolders: []string{
			"/Applications", "/System/Applications", "/System/Library/CoreServices/Applications",
			"/System/Library/CoreServices/Finder.app",
		},
	}
	if home, err := os.UserHomeDir(); err == nil {
		s.appFolders = append(s.appFolders, filepath.Join(home, "Applications"))
	}
	return s
}

// A mac implements every ability of the back end.
type mac struct {
	system
	lib *sys.Lib

	appsMu sync.Mutex
	apps   map[int]*app

	windowWatch windowWatch
	quickShots  quickShots
	grabs       grabs
}

// Main runs program and returns its result. It must be called on the main
// goroutine, whose thread it keeps for the keyboard's calls.
func Main(program func() int) int { return sys.Main(program) }

// Open connects to the desktop of the login session. It needs no grant: each
// ability refuses by itself when it lacks one.
func Open(context.Context) (*desktop.Backend, error) { return open(thisMac()) }

func open(s system) (*desktop.Backend, error) {
	lib, err := sys.Load(s.resolve)
	if err != nil {
		return nil, err
	}
	// Outside a login session some of the frameworks abort the process.
	if _, err := lib.Session(); err != nil {
		return nil, err
	}
	m := &mac{system: s, lib: lib, apps: map[int]*app{}, grabs: grabs{all: map[*grab]bool{}}}
	// There is no Overlay: drawing a window needs AppKit on the main thread.
	return &desktop.Backend{
		Name:    "macos",
		Windows: m, Activator: m, Pictures: m, Trees: m, Actor: m, Input: m,
		Session: m, Screen: m, Clipboard: m, Shortcuts: m, Apps: m, Processes: m,
		Watchers: []desktop.Watcher{m},
		Pingers:  []desktop.Pinger{m},
		Checkers: []desktop.Checker{m},
		Closers:  []io.Closer{m},
		// No repaint is told, nor scrolling, nor a control that becomes enabled.
		PartialEvents: true,
	}, nil
}

// Close implements [io.Closer].
func (m *mac) Close() error {
	m.windowWatch.close()
	m.putToSleep()
	return m.lib.Close()
}

// refusal words an error of the accessibility API that concerns w's app.
func (m *mac) refusal(w desktop.Window, err error) error {
	code, ok := errors.AsType[sys.AXError](err)
	if !ok {
		return err
	}
	if _, _, err := m.surface(w); errors.Is(err, desktop.WindowGone) {
		return err
	}
	switch code {
	case sys.ErrDisabled:
		return m.lacks(accessibility)
	case sys.ErrCannotComplete:
		return desktop.NotResponding.Errorf("%q did not answer in time. Try again later", w.App)
	case sys.ErrInvalidElement:
		return desktop.ErrElementGone
	case sys.ErrNotImplemented:
		return errNoTree(w)
	default:
		return desktop.NotActionable.Errorf("%q declined (%w). Try a click or keys instead", w.App, code)
	}
}

// unreachable reports whether err concerns the whole app, not one of its elements.
func unreachable(err error) bool {
	code, ok := errors.AsType[sys.AXError](err)
	return err != nil && (!ok || code == sys.ErrCannotComplete || code == sys.ErrDisabled)
}

func errNoTree(w desktop.Window) error {
	return desktop.Unsupported.Errorf("%q offers no accessibility tree for this window. Use the picture and x, y", w.App)
}
