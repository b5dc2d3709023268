// Package desktoptest holds an in-memory back end for unit tests, and the
// conformance suite that every back end must pass. It builds on every OS.
//
//	fake := desktoptest.New()
//	form := fake.OpenForm("Invoice")
//	use(fake.Backend())
//	got := form.Element("Name").Value
package desktoptest

import (
	"context"
	"fmt"
	"image"
	"slices"
	"sync"

	"deskhand/internal/desktop"
)

// A Fake is a desktop in memory. It is safe for concurrent use, and none of its
// locks is held while it calls the test's functions.
type Fake struct {
	lost chan struct{}

	mu        sync.Mutex
	windows   []*Window // from front to back
	serial    uint64    // the last id, ref or stamp that was given out
	watches   map[*watch]struct{}
	intercept func(ctx context.Context, method string) error
	calls     map[string]int
	inputs    int // that are open
	locked    bool
	pointer   image.Point
	stamps    [2]desktop.Stamp
	reserved  []desktop.Chord
	grabs     map[desktop.Chord]func()
	sprites   map[string]image.Rectangle
	apps      []installed
	processes map[int]desktop.Process
}

type watch struct {
	window desktop.WindowID
	notify func(desktop.Event)
	drawn  func(image.Rectangle)
}

// New returns a desktop without windows.
func New() *Fake {
	return &Fake{
		lost: make(chan struct{}), serial: 100,
		watches: map[*watch]struct{}{}, calls: map[string]int{}, grabs: map[desktop.Chord]func(){},
		sprites: map[string]image.Rectangle{}, processes: map[int]desktop.Process{},
	}
}

// Backend returns a back end with every ability. Clear a field to take one away.
func (f *Fake) Backend() *desktop.Backend {
	b := backend{f}
	f.mu.Lock()
	defer f.mu.Unlock()
	return &desktop.Backend{
		Name: "fake", Windows: b, Activator: b, Pictures: b, Trees: b, Actor: b, Input: b,
		Session: b, Screen: b, Clipboard: b, Shortcuts: b, Overlay: b, Apps: b, Processes: b,
		Watchers: []desktop.Watcher{b}, Pingers: []desktop.Pinger{b}, Checkers: []desktop.Checker{b},
		Lost: f.lost,
	}
}

// Disconnect closes Lost on the back ends that were handed out so far.
func (f *Fake) Disconnect() {
	f.mu.Lock()
	defer f.mu.Unlock()
	close(f.lost)
	f.lost = make(chan struct{})
}

// Intercept runs before each back-end method that takes a context, with a name
// such as "Tree" or "Pointer". Text calls it before each character. It may block
// or change the desktop, and an error that it returns is the method's result.
func (f *Fake) Intercept(before func(ctx context.Context, method string) error) {
	f.locking(func() { f.intercept = before })
}

// Calls returns how often a back-end method has been called.
func (f *Fake) Calls(method string) (n int) {
	f.locking(func() { n = f.calls[method] })
	return n
}

// Sent returns how many calls have been made that an app or the person would notice.
func (f *Fake) Sent() (n int) {
	for _, method := range []string{"Act", "Pointer", "Key", "Text", "Activate", "Launch"} {
		n += f.Calls(method)
	}
	return n
}

// Held returns how many watches, inputs and grabs have not been given back.
func (f *Fake) Held() (n int) {
	f.locking(func() { n = len(f.watches) + f.inputs + len(f.grabs) })
	return n
}

func (f *Fake) locking(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

func (f *Fake) next() uint64 {
	f.serial++
	return f.serial
}

// enter begins every back-end method.
func (f *Fake) enter(ctx context.Context, method string) error {
	f.mu.Lock()
	f.calls[method]++
	intercept := f.intercept
	f.mu.Unlock()
	if intercept != nil {
		if err := intercept(ctx, method); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// notify reports events to the watches of a window, or of the desktop for id 0.
func (f *Fake) notify(id desktop.WindowID, events ...desktop.Event) {
	for _, w := range f.watchesOf(id) {
		for _, event := range events {
			w.notify(event)
		}
	}
}

func (f *Fake) watchesOf(id desktop.WindowID) (watches []*watch) {
	f.locking(func() {
		for w := range f.watches {
			if w.window == id {
				watches = append(watches, w)
			}
		}
	})
	return watches
}

// backend implements the abilities, so that their methods stay out of the way
// of those that script a [Fake].
type backend struct{ *Fake }

// find begins a method that concerns a window.
func (b backend) find(ctx context.Context, method string, id desktop.WindowID) (*Window, error) {
	if err := b.enter(ctx, method); err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	i := slices.IndexFunc(b.windows, func(w *Window) bool { return w.ID == id })
	if i < 0 {
		return nil, desktop.WindowGone.Errorf("window %d has closed. List the windows again", id)
	}
	return b.windows[i], nil
}

// ask begins a method that needs an answer from a window's app.
func (b backend) ask(ctx context.Context, method string, id desktop.WindowID) (*Window, error) {
	w, err := b.find(ctx, method, id)
	if err != nil {
		return nil, err
	}
	var awake chan struct{}
	b.locking(func() { awake = w.awake })
	select {
	case <-awake:
		return w, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("%s: %w", method, ctx.Err())
	}
}

func (b backend) Windows(ctx context.Context) ([]desktop.Window, error) {
	if err := b.enter(ctx, "Windows"); err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	var list []desktop.Window
	for _, w := range b.windows {
		list = append(list, w.info)
	}
	return list, nil
}

func (b backend) Activate(ctx context.Context, target desktop.Window) error {
	w, err := b.find(ctx, "Activate", target.ID)
	if err == nil {
		w.Activate()
	}
	return err
}

func (b backend) Watch(ctx context.Context, target desktop.Window, notify func(desktop.Event)) (func(), error) {
	return b.WatchAreas(ctx, target, notify, func(image.Rectangle) { notify(desktop.Repainted) })
}

func (b backend) WatchAreas(ctx context.Context, target desktop.Window, notify func(desktop.Event), drawn func(image.Rectangle)) (func(), error) {
	if err := b.enter(ctx, "Watch"); err != nil {
		return nil, err
	}
	w := &watch{target.ID, notify, drawn}
	b.locking(func() { b.watches[w] = struct{}{} })
	return func() { b.locking(func() { delete(b.watches, w) }) }, nil
}

func (b backend) Ping(ctx context.Context, target desktop.Window) error {
	_, err := b.ask(ctx, "Ping", target.ID)
	return err
}
