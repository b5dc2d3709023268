package macos

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/macos/sys"
)

// A fakeMac answers the fake library as the window server and the apps would, by
// our reading of Apple's documentation. Change it only inside do.
type fakeMac struct {
	*desktop.Backend
	t      testing.TB
	lib    *library
	system system
	folder string

	mu       sync.Mutex
	serial   int
	nodes    map[int]*node
	apps     []*fakeApp
	stack    []*window // from front to back
	front    *fakeApp
	keyThief *fakeApp // takes the keys without coming to the front, as Spotlight does
	bundles  map[string]dict
	procs    map[int]sys.Process
	started  map[int][]any
	updated  bool // the files of all running programs have been replaced
	pointer  image.Point
	presses  map[int]event // each button's latest event
	clicks   int           // the number of the last press
	held     sys.Flags     // the modifier keys that are down
	holds    []sys.Flags   // every value that it has had
	layout   []string
	heard    []string               // the layout as of the last turn of the main run loop
	withKeys map[int]map[int]string // what differs under Carbon's cmd (1) and shift (2)
	noTaps   bool

	granted     [2]bool // Accessibility and Screen Recording
	prompts     [2]int
	session     dict
	secureInput bool
	pasteboard  int
	onEvent     func() // runs after each delivered event
}

// A window is a surface of the window server.
type window struct {
	id       int
	app      *fakeApp
	node     *node // nil if the app does not describe it
	title    string
	bounds   image.Rectangle
	layer    int
	scale    int
	color    color.RGBA
	offStage image.Rectangle // its own bounds, while the window server has those of a thumbnail
	offline  bool            // not on screen
	focus    *node
	log      []string
}

// The fake pids lie above any that Linux gives out.
const terminalPID = 5_000_000

// newMac returns a Mac with both grants, and a back end on it that lacks the
// given symbols. When the test ends, every object must have been released.
func newMac(t testing.TB, missing ...string) *fakeMac {
	t.Helper()
	m := bareMac(t, missing...)
	var err error
	m.Backend, err = open(m.system)
	must(t, err)
	t.Cleanup(func() { must(t, m.Close()) })
	return m
}

func bareMac(t testing.TB, missing ...string) *fakeMac {
	t.Helper()
	m := &fakeMac{
		t: t, folder: t.TempDir(), serial: terminalPID, nodes: map[int]*node{}, bundles: map[string]dict{},
		started: map[int][]any{}, presses: map[int]event{}, clicks: 300, withKeys: map[int]map[int]string{2: {24: "+"}},
		granted: [2]bool{true, true}, session: dict{"kCGSSessionOnConsoleKey": true}, pointer: image.Pt(5, 5),
		layout: strings.Split("a s d f h g z x c v § b q w e r y t 1 2 3 4 6 5 = 9 7 - 8 0 ] o u [ i p \r l j ' k ; \\ , / n m . \t \u00a0 `", " "),
		procs:  map[int]sys.Process{terminalPID: {Parent: 1, Path: "/System/Applications/Utilities/Terminal.app/Contents/MacOS/Terminal"}},
	}
	m.layout[49] = " "
	m.lib = loadLibrary(t, m.answer)
	m.system = system{
		resolve: func(_, symbol string) uintptr {
			if slices.Contains(missing, symbol) {
				return 0
			}
			return sys.Resolve(m.lib.path, symbol)
		},
		open:          m.script("open", ""),
		screencapture: m.script("screencapture", `for last; do :; done; cp "$0.png" "$last"`),
		appFolders:    []string{filepath.Join(m.folder, "Applications")},
	}
	t.Cleanup(func() { must(t, m.lib.audit(patience)) })
	return m
}

// script makes a program that writes its arguments down, one a line. Forks are
// held off meanwhile, or one could keep the file open and so unfit to run.
func (m *fakeMac) script(name, body string) string {
	path := filepath.Join(m.folder, name)
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	must(m.t, os.WriteFile(path, []byte("#!/bin/sh\nprintf '%s\\n' \"$@\" >>\"$0.log\"\n"+body+"\n"), 0o700))
	return path
}

func (m *fakeMac) argumentsOf(name string) []string {
	log, _ := os.ReadFile(filepath.Join(m.folder, name+".log"))
	return strings.FieldsFunc(string(log), func(c rune) bool { return c == '\n' })
}

func (m *fakeMac) do(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
}

func locked[T any](m *fakeMac, get func() T) (v T) {
	m.do(func() { v = get() })
	return v
}

func (m *fakeMac) next() int {
	m.serial++
	return m.serial
}

func (m *fakeMac) answer(question string, args []any) (int, any) {
	number := func(i int) int { return int(args[i].(float64)) }
	m.mu.Lock()
	defer m.mu.Unlock()
	switch question {
	case "grant":
		m.prompts[number(0)] += number(1)
		return bit(m.granted[number(0)]), nil
	case "session":
		if m.session == nil {
			return 0, nil
		}
		return 0, maps.Clone(m.session)
	case "windows":
		return 0, m.windowInfo(number(0) != 0)
	case "picture":
		return 0, m.picture(number(0), image.Rect(number(1), number(2), number(1)+number(3), number(2)+number(4)))
	case "pointer":
		return 0, pointOf(m.pointer)
	case "layout":
		return 0, cmp.Or(m.withKeys[number(1)][number(0)], m.heard[number(0)])
	case "mainLoop":
		m.heard = slices.Clone(m.layout)
		return 0, nil
	case "presses": // The person has pressed each of the other two buttons 100 times.
		return 100 + (m.clicks-300)*bit(number(0) == 1), nil
	case "mayTap":
		return bit(m.granted[0] && !m.noTaps), nil
	case "started":
		if words := m.started[number(0)]; words != nil {
			return 0, words
		}
		return 0, nil
	case "post":
		m.post(args)
		return 0, nil
	case "bundle":
		if info := m.bundles[args[0].(string)]; info != nil {
			return 0, info
		}
		return 0, nil
	case "process":
		if p, ok := m.procs[number(0)]; ok && m.updated {
			return 0, replaced(p)
		} else if ok {
			return 0, p
		}
		return 0, nil
	case "pids":
		pids := []any{}
		for _, pid := range slices.Backward(slices.Sorted(maps.Keys(m.procs))) {
			pids = append(pids, pid)
		}
		return 0, pids
	case "responsible":
		return terminalPID, nil
	case "secureInput":
		return bit(m.secureInput), nil
	case "pasteboard":
		return m.pasteboard, nil
	case "hotKeys":
		key := func(code, modifiers int, on bool) dict {
			return dict{"kHISymbolicHotKeyCode": code, "kHISymbolicHotKeyModifiers": modifiers, "kHISymbolicHotKeyEnabled": on}
		}
		return 0, []any{key(49, 256, true), key(20, 256|512, true), key(126, 4096|1<<17, true), key(2, 256|2048, false)}
	default:
		return m.message(question, number(0), args[1].(float64), args[2:])
	}
}

func (m *fakeMac) windowInfo(onScreenOnly bool) []any {
	list := []any{}
	for _, w := range m.stack {
		info := dict{
			"kCGWindowNumber": w.id, "kCGWindowOwnerPID": w.app.pid, "kCGWindowOwnerName": w.app.name,
			"kCGWindowLayer": w.layer, "kCGWindowAlpha": 1,
			"kCGWindowBounds": dict{"X": w.bounds.Min.X, "Y": w.bounds.Min.Y, "Width": w.bounds.Dx(), "Height": w.bounds.Dy()},
		}
		if m.granted[1] {
			info["kCGWindowName"] = w.title
		}
		if !w.offline {
			info["kCGWindowIsOnscreen"] = true
		}
		if !w.offline || !onScreenOnly {
			list = append(list, info)
		}
	}
	if !onScreenOnly { // Only the on-screen list has an order.
		slices.Reverse(list)
	}
	return list
}

func (m *fakeMac) picture(id int, area image.Rectangle) any {
	w := m.windowByID(id)
	if w == nil || w.offline {
		return nil
	}
	img := image.NewRGBA(image.Rectangle{Max: area.Size().Mul(w.scale)})
	at := w.bounds.Sub(area.Min)
	draw.Draw(img, image.Rectangle{Min: at.Min.Mul(w.scale), Max: at.Max.Mul(w.scale)}, image.NewUniform(w.color), image.Point{}, draw.Src)
	return img
}

func (m *fakeMac) windowByID(id int) *window {
	for _, w := range m.stack {
		if w.id == id {
			return w
		}
	}
	return nil
}

// windowAt finds what takes a click. The Dock's surface over the screen takes none.
func (m *fakeMac) windowAt(at image.Point) *window {
	for _, w := range m.stack {
		if !w.offline && at.In(w.bounds) && w.layer != dockLayer {
			return w
		}
	}
	return nil
}

func (m *fakeMac) raise(w *window) {
	m.stack = slices.Insert(slices.DeleteFunc(m.stack, func(other *window) bool { return other == w }), 0, w)
	slices.SortStableFunc(m.stack, func(a, b *window) int { return b.layer - a.layer })
}

func (m *fakeMac) activate(w *window) {
	m.raise(w)
	m.front, w.app.key = w.app, w
}

// An event is what the back end posted.
type event struct {
	pid, kind, code, button, clicks, up, left, window, number, source int

	flags          sys.Flags
	text           string
	at, inside, by image.Point
}

// post routes an event: to a process if it names one, and else as a device's.
func (m *fakeMac) post(args []any) {
	n := func(i int) int { return int(args[i].(float64)) }
	text, _ := args[4].(string)
	e := event{
		pid: n(0), kind: n(1), flags: sys.Flags(n(2)), code: n(3), text: text, at: image.Pt(n(5), n(6)),
		button: n(7), clicks: n(8), up: n(9), left: n(10), window: n(11), inside: image.Pt(n(12), n(13)),
		number: n(14), by: image.Pt(n(15), n(16)), source: n(17),
	}
	m.pair(e)
	isKey := e.kind >= 10 && e.kind <= 12
	var w *window
	switch {
	case !m.granted[0]:
	case e.pid != 0:
		app := m.nodes[e.pid].app
		if w = m.windowByID(e.window); isKey {
			w = app.key
		}
		if w != nil && (w.app != app || app.deaf && app != m.front) {
			w = nil
		}
	case e.kind == 12:
		m.held, m.holds = e.flags, append(m.holds, e.flags)
	case isKey:
		w = cmp.Or(m.keyThief, m.front).key
	default:
		m.pointer = e.at
		if w = m.windowAt(e.at); w != nil {
			e.inside = e.at.Sub(w.bounds.Min)
		}
	}
	if w == nil {
		return
	}
	if isKey {
		m.key(w, e)
	} else {
		m.mouse(w, e)
	}
	if m.onEvent != nil {
		m.onEvent()
	}
}

// pair fails the test for a drag or release that macOS would not join to its press.
func (m *fakeMac) pair(e event) {
	switch press := m.presses[e.button]; e.kind {
	case 1, 3, 25:
		if m.presses[e.button] = e; e.number <= m.clicks {
			m.t.Errorf("press number %d comes after number %d", e.number, m.clicks)
		}
		m.clicks = e.number
	case 2, 4, 26, 6, 7, 27:
		if e.number != press.number || e.source != press.source || e.by != e.at.Sub(press.at) && e.kind == 6 {
			m.t.Errorf("%+v does not continue %+v", e, press)
		}
		m.presses[e.button] = e
	}
}

func (m *fakeMac) mouse(w *window, e event) {
	name := map[int]string{1: "down", 2: "up", 3: "right-down", 4: "right-up", 6: "drag", 25: "other-down", 26: "other-up"}[e.kind]
	switch e.kind {
	case 5:
		return
	case 22:
		w.log = append(w.log, fmt.Sprintf("wheel %v up=%d left=%d", e.inside, e.up, e.left))
		return
	}
	w.log = append(w.log, fmt.Sprintf("%s %v button=%d clicks=%d flags=%x", name, e.inside, e.button, e.clicks, e.flags))
	if hit := w.node.at(e.inside); hit != nil && e.kind == 2 {
		hit.presses++
	}
}

// key edits the focused field as AppKit would, as far as the tests need.
func (m *fakeMac) key(w *window, e event) {
	if e.kind != 10 {
		return
	}
	if e.text == "" && e.code < len(m.layout) {
		e.text = m.layout[e.code]
	}
	w.log = append(w.log, fmt.Sprintf("key %d %q flags=%x held=%x", e.code, e.text, e.flags, m.held))
	switch f := w.focus; {
	case f == nil:
	case e.code == 126 && e.flags == sys.FlagShift|sys.FlagFn|sys.FlagKeypad, e.text == "a" && e.flags == sys.FlagCommand:
		f.attrs["AXSelectedTextRange"] = sys.Range{Length: len(f.units())}
	case e.code == 51:
		f.attrs["AXSelectedTextRange"] = sys.Range{Start: len(f.units()) - 1, Length: 1}
		m.insert(f, "")
	case e.flags == 0:
		m.insert(f, e.text)
	}
}
