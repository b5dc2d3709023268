//go:build darwin || linux

package macos

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"deskhand/internal/desktop/macos/sys"
)

// A quirk is a way in which a kind of app departs from AppKit's behaviour.
type quirk uint8

const (
	// deaf apps drop most events that are posted to their process while they are
	// not active. Chromium, Electron and Catalyst do.
	deaf quirk = 1 << iota
	// asleep apps build the tree of a web page only once they are asked to.
	asleep
	// terminal apps accept a write to their text area and ignore it.
	terminal
)

func quirksOf(bundle string, info sys.Dict) quirk {
	var q quirk
	frameworks := filepath.Join(bundle, "Contents", "Frameworks")
	entries, _ := os.ReadDir(frameworks) // Most apps have none.
	for _, entry := range entries {
		// Every Chromium carries this file, whatever its framework is called.
		if _, err := os.Stat(filepath.Join(frameworks, entry.Name(), "Resources", "resources.pak")); err == nil {
			q |= deaf | asleep
		}
	}
	if _, err := os.Stat(filepath.Join(bundle, "Contents", "MacOS", "XUL")); err == nil { // Firefox and its kin
		q |= asleep
	}
	if info["UIDeviceFamily"] != nil {
		q |= deaf
	}
	switch info.Text("CFBundleIdentifier") {
	case "com.apple.Terminal", "com.googlecode.iterm2", "com.mitchellh.ghostty", "net.kovidgoyal.kitty",
		"org.alacritty", "com.github.wez.wezterm", "dev.warp.Warp-Stable":
		q |= terminal
	}
	return q
}

// An app is a process that has windows.
type app struct {
	pid      int
	path     string // as the kernel last gave it; appsMu guards it
	program  string
	bundleID string // or the program's file name
	quirks   quirk

	mu       sync.Mutex
	known    appState // its last answer
	inquiry  *inquiry // the latest one, finished or not
	wakeWith string   // the attribute that we set to wake it
}

func (a *app) state() appState {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.known
}

// program returns the file that a process was started from. The path that the
// kernel has now may be that of a hard link, as Chrome makes, and is empty once an
// update has replaced the file. An exclusion by bundle id must outlast both.
func (m *mac) program(pid int, p sys.Process) string {
	started, _ := m.lib.Started(pid)
	if target, err := filepath.EvalSymlinks(started); err == nil {
		started = target
	}
	if filepath.IsAbs(started) && bundleOf(started) != "" {
		return started
	}
	return p.Path
}

// bundleOf returns the bundle that a program is the main part of, or "".
func bundleOf(program string) string {
	folder := filepath.Dir(program)
	if bundle, ok := strings.CutSuffix(folder, "/Contents/MacOS"); ok {
		return bundle
	}
	if strings.HasSuffix(folder, ".app") { // Apps made for iOS are flat.
		return folder
	}
	return ""
}

// app returns what is known of a process. NSWorkspace is not used, since its
// answers freeze in a process that does not run AppKit's main loop.
func (m *mac) app(pid int) *app {
	process, _ := m.lib.Process(pid) // An unknown process is an app without a name.
	m.appsMu.Lock()
	defer m.appsMu.Unlock()
	old := m.apps[pid]
	if old != nil && (process.Path == "" || process.Path == old.path) {
		return old
	}
	program := m.program(pid, process)
	if old != nil {
		if old.path = process.Path; program == old.program {
			return old
		}
		m.lib.Forget(pid)
	}
	a := &app{pid: pid, path: process.Path, program: program, bundleID: programName(process)}
	if bundle := bundleOf(program); bundle != "" {
		info := m.lib.BundleInfo(bundle)
		a.bundleID, a.quirks = cmp.Or(info.Text("CFBundleIdentifier"), a.bundleID), quirksOf(bundle, info)
	}
	m.apps[pid] = a
	return a
}

func programName(p sys.Process) string {
	if p.Path == "" {
		return p.Command
	}
	return filepath.Base(p.Path)
}

// forgetApps drops the apps that have no window left.
func (m *mac) forgetApps(alive map[int][]sys.Surface) {
	m.appsMu.Lock()
	defer m.appsMu.Unlock()
	for pid := range m.apps {
		if alive[pid] == nil {
			delete(m.apps, pid)
			m.lib.Forget(pid)
		}
	}
}

// wake asks Chromium, Electron or Firefox to build its tree, and reports whether it had
// to. The app is asked each time, since it may turn the tree off again.
func (m *mac) wake(ctx context.Context, a *app) bool {
	if a.quirks&asleep == 0 {
		return false
	}
	// The second is VoiceOver's own switch, which also slows window managers down.
	switches := []string{"AXManualAccessibility", "AXEnhancedUserInterface"}
	root := m.lib.Application(a.pid)
	state, err := m.lib.Attributes(ctx, root, switches...)
	if err != nil || state.True(switches[0]) || state.True(switches[1]) {
		return false
	}
	used := switches[0]
	if sys.Set(ctx, m.lib, root, used, true) != nil {
		used = switches[1]
		_ = sys.Set(ctx, m.lib, root, used, true) // Chrome obeys and still reports an error.
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	first := a.wakeWith == ""
	a.wakeWith = used
	return first
}

// putToSleep undoes wake, because a tree costs the app time and memory.
func (m *mac) putToSleep() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	var wg sync.WaitGroup
	defer wg.Wait()
	m.appsMu.Lock()
	defer m.appsMu.Unlock()
	for _, a := range m.apps {
		a.mu.Lock()
		if used := a.wakeWith; used != "" {
			wg.Go(func() { _ = sys.Set(ctx, m.lib, m.lib.Application(a.pid), used, false) })
		}
		a.mu.Unlock()
	}
}
