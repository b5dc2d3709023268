//go:build darwin || linux

package macos

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/macos/sys"
)

// same compares chords.
func same(a, b sys.HotKey) bool {
	mask := (sys.FlagShift | sys.FlagControl | sys.FlagOption | sys.FlagCommand | sys.FlagFn) &^ ownFlags(a.Code)
	return a.Code == b.Code && a.Flags&mask == b.Flags&mask
}

// systemChords are those that System Settings does not list: the app switcher,
// Force Quit, the lock screen and logging out.
var systemChords = []desktop.Chord{
	{Mods: desktop.Meta, Key: desktop.KeyTab},
	{Mods: desktop.Meta | desktop.Shift, Key: desktop.KeyTab},
	{Mods: desktop.Meta | desktop.Alt, Key: desktop.KeyEscape},
	{Mods: desktop.Meta | desktop.Alt | desktop.Shift, Key: desktop.KeyEscape},
	{Mods: desktop.Meta | desktop.Ctrl, Key: "q"},
	{Mods: desktop.Meta | desktop.Shift, Key: "q"},
	{Mods: desktop.Meta | desktop.Alt | desktop.Shift, Key: "q"},
}

// Reserved implements [desktop.Shortcuts].
func (m *mac) Reserved(_ context.Context, c desktop.Chord) (bool, error) {
	// With a character, fn opens Control Center, the Dock and the like.
	_, isRune := c.Key.Rune()
	if c.Mods.Has(desktop.Fn) && isRune || slices.Contains(systemChords, desktop.Chord{Mods: c.Mods &^ desktop.Fn, Key: c.Key}) {
		return true, nil
	}
	key, err := m.hotKey(c)
	if errors.Is(err, errNoKey) {
		return false, nil // No shortcut can lie on a key that does not exist.
	} else if err != nil {
		return false, err
	}
	taken, err := m.lib.HotKeys()
	return slices.ContainsFunc(taken, func(other sys.HotKey) bool { return same(key, other) }), err
}

// A grab waits for a chord.
type grab struct {
	key     sys.HotKey
	pressed func()
	stop    func() // nil until it listens
}

// grabs are the chords that are waited for. Listening without the Accessibility
// grant would make macOS ask for Input Monitoring, so they start once it is given.
type grabs struct {
	mu  sync.Mutex
	all map[*grab]bool
}

// Grab implements [desktop.Shortcuts]. The app in front gets the chord as well.
func (m *mac) Grab(_ context.Context, c desktop.Chord, pressed func()) (func(), error) {
	key, err := m.hotKey(c)
	if err != nil {
		return nil, err
	}
	g := &grab{key: key, pressed: pressed}
	m.grabs.mu.Lock()
	m.grabs.all[g] = true
	m.grabs.mu.Unlock()
	stop := func() {
		m.grabs.mu.Lock()
		defer m.grabs.mu.Unlock()
		if delete(m.grabs.all, g); g.stop != nil {
			g.stop()
		}
	}
	if err := m.listen(); err != nil && !errors.Is(err, sys.ErrDisabled) {
		stop()
		return nil, err
	}
	return stop, nil
}

// listen starts the grabs that have not started. It is [sys.ErrDisabled] while
// macOS does not allow that.
func (m *mac) listen() error {
	m.grabs.mu.Lock()
	defer m.grabs.mu.Unlock()
	for g := range m.grabs.all {
		if g.stop != nil {
			continue
		}
		trusted, err := m.lib.Trusted(false)
		if err != nil || !trusted {
			return cmp.Or(err, error(sys.ErrDisabled))
		}
		if g.stop, err = m.lib.ListenToKeys(func(code uint16, flags sys.Flags) {
			if same(g.key, sys.HotKey{Code: code, Flags: flags}) {
				go g.pressed() // It may call stop, which waits for this thread.
			}
		}); err != nil {
			return err
		}
	}
	return nil
}
