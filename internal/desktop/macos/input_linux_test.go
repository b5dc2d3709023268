package macos

import (
	"image"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/macos/sys"
)

func click(at image.Point) []desktop.PointerEvent {
	return []desktop.PointerEvent{{Kind: desktop.Down, At: at, Count: 1}, {Kind: desktop.Up, At: at, Count: 1}}
}

func (m *fakeMac) input(w *window, mode desktop.Mode) desktop.Input {
	m.t.Helper()
	in, err := m.Input.OpenInput(m.t.Context(), m.listed(w), mode)
	must(m.t, err)
	m.t.Cleanup(func() { must(m.t, in.Close()) })
	return in
}

func (m *fakeMac) got(w *window, want ...string) {
	m.t.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	if !slices.Equal(w.log, want) {
		m.t.Errorf("%q got %q, want %q", w.title, w.log, want)
	}
	w.log = nil
}

func chord(t *testing.T, text string) desktop.Chord {
	t.Helper()
	c, err := desktop.ParseChord(text)
	must(t, err)
	return c
}

func TestBackgroundRefusesWhatWouldMiss(t *testing.T) {
	t.Parallel()
	m, ctx := newMac(t), t.Context()
	app := m.launch("Notes", "test.notes")
	back, front, chat := m.form(app, "Back"), m.form(app, "Front"), m.form(m.chromium(), "Chat")
	person, at := m.person(), image.Pt(20, 80)
	drag := slices.Insert(click(at), 1, desktop.PointerEvent{Kind: desktop.Move, At: image.Pt(90, 90)})
	for _, err := range []error{
		m.input(back.window, desktop.Background).Key(ctx, chord(t, "return")),
		m.input(front.window, desktop.Background).Key(ctx, chord(t, "cmd+s")),
		m.input(front.window, desktop.Background).Pointer(ctx, drag),
		m.input(chat.window, desktop.Background).Key(ctx, chord(t, "x")),
		m.input(chat.window, desktop.Background).Pointer(ctx, click(at)),
	} {
		refused(t, err, desktop.BackgroundUnavailable)
	}
	for _, w := range []*window{back.window, front.window, chat.window, person} {
		m.got(w)
	}
	must(t, m.input(front.window, desktop.Background).Key(ctx, chord(t, "cmd+down")))
	m.got(front.window, `key 125 "" flags=b00000 held=0`)
	must(t, m.Activator.Activate(ctx, m.listed(chat.window)))
	must(t, m.input(chat.window, desktop.Foreground).Key(ctx, chord(t, "x")))
	m.got(chat.window, `key 7 "x" flags=0 held=0`)
}

func TestTypingStopsWhenTheKeysGoElsewhere(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	person := m.person()
	app := m.launch("Notes", "test.notes")
	sibling, f := m.form(app, "Sibling"), m.form(app, "Form")
	for _, spoil := range []func(){
		func() { m.activate(person) },
		func() { m.activate(sibling.window) },
		func() { m.keyThief = person.app },
		func() { m.session["CGSSessionScreenIsLocked"] = true },
	} {
		m.do(func() {
			m.activate(f.window)
			m.keyThief, f.log = nil, nil
			m.onEvent = func() {
				if len(f.log) == 3 {
					spoil()
				}
			}
		})
		sent, err := m.input(f.window, desktop.Foreground).Text(t.Context(), "abcdef")
		if refused(t, err, desktop.Interrupted); sent != 3 {
			t.Errorf("%d characters were reported", sent)
		}
		m.got(person)
		m.got(sibling.window)
	}
}

func TestAppWithoutAccessibilityStillTakesInput(t *testing.T) {
	t.Parallel()
	m, ctx := newMac(t), t.Context()
	game := m.surface(m.launch("Game", "test.game"), "Game", image.Rect(100, 100, 500, 400), 0)
	m.do(func() {
		game.app.mute = true
		m.activate(game)
	})
	_, err := m.Trees.Tree(ctx, m.listed(game), desktop.TreeOptions{})
	refused(t, err, desktop.Unsupported, "picture")
	must(t, m.Pingers[0].Ping(ctx, m.listed(game)))
	must(t, m.input(game, desktop.Foreground).Key(ctx, chord(t, "x")))
	m.got(game, `key 7 "x" flags=0 held=0`)
}

func TestPopoverTakesKeysForItsWindow(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	f := m.form(m.launch("Notes", "test.notes"), "Form")
	popover := m.show(f.button, "AXPopover", "", image.Rect(110, 170, 300, 260))
	m.do(func() { popover.node.attrs["AXWindow"] = f.node })
	must(t, m.input(f.window, desktop.Foreground).Key(t.Context(), chord(t, "x")))
	m.got(popover, `key 7 "x" flags=0 held=0`)
}

func TestSecureInputOfTheTargetStopsKeys(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	person := m.person()
	f := m.form(m.launch("Terminal", "com.apple.Terminal"), "Form")
	in := m.input(f.window, desktop.Foreground)
	m.do(func() { m.secureInput, m.session["kCGSSessionSecureInputPID"] = true, f.app.pid })
	refused(t, in.Key(t.Context(), chord(t, "x")), desktop.Protected)
	m.got(f.window)
	m.do(func() { m.session["kCGSSessionSecureInputPID"] = person.app.pid })
	must(t, in.Key(t.Context(), chord(t, "x")))
}

func TestChordsFollowTheLayoutAndHoldRealModifiers(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	f := m.form(m.launch("Notes", "test.notes"), "Form")
	in := m.input(f.window, desktop.Foreground)
	for _, c := range []struct {
		layout      map[int]string
		chord, want string
	}{
		{nil, "cmd+shift+s", `key 1 "s" flags=120000 held=120000`},
		{nil, "cmd++", `key 24 "=" flags=120000 held=120000`},
		{nil, "alt+f5", `key 96 "" flags=880000 held=80000`},
		{nil, "é", `key 0 "é" flags=0 held=0`},
		{map[int]string{0: "q", 12: "a", 18: "&"}, "cmd+a", `key 12 "a" flags=100000 held=100000`},
		{nil, "cmd+1", `key 18 "&" flags=100000 held=100000`},
		{map[int]string{8: "с"}, "cmd+c", `key 8 "с" flags=100000 held=100000`},
	} {
		m.do(func() {
			for code, text := range c.layout {
				m.layout[code] = text
			}
		})
		must(t, in.Key(t.Context(), chord(t, c.chord)))
		m.got(f.window, c.want)
		if held := locked(m, func() sys.Flags { return m.held }); held != 0 {
			t.Errorf("%s left %x down", c.chord, held)
		}
	}
	// Under "Dvorak - QWERTY ⌘", the key that types x would give cmd+b.
	m.do(func() { m.layout[7], m.layout[11], m.withKeys[1] = "q", "x", map[int]string{7: "x", 11: "b"} })
	must(t, in.Key(t.Context(), chord(t, "cmd+x")))
	m.got(f.window, `key 7 "q" flags=100000 held=100000`)
	refused(t, in.Key(t.Context(), chord(t, "f24")), desktop.Unsupported)
}

func TestForegroundPointerIsGivenBack(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	f := m.form(m.launch("Notes", "test.notes"), "Form")
	m.surface(m.launch("Dock", "com.apple.dock"), "", image.Rect(0, 0, 1440, 900), dockLayer)
	in, at := m.input(f.window, desktop.Foreground), image.Pt(20, 200)
	must(t, in.Pointer(t.Context(), []desktop.PointerEvent{
		{Kind: desktop.Wheel, At: at, Notches: image.Pt(1, 2)},
		{Kind: desktop.Down, At: at, Button: desktop.MiddleButton, Count: 2, Mods: desktop.Shift},
		{Kind: desktop.Up, At: at, Button: desktop.MiddleButton, Count: 2, Mods: desktop.Shift},
		{Kind: desktop.Down, At: at, Count: 1},
		{Kind: desktop.Move, At: image.Pt(60, 210)},
	}))
	must(t, in.Close())
	m.got(f.window, "wheel (20,200) up=-6 left=-3",
		"other-down (20,200) button=2 clicks=2 flags=20000", "other-up (20,200) button=2 clicks=2 flags=20000",
		"down (20,200) button=0 clicks=1 flags=0", "drag (60,210) button=0 clicks=1 flags=0", "up (60,210) button=0 clicks=1 flags=0")
	if locked(m, func() bool { return m.pointer != image.Pt(5, 5) || m.held != 0 }) {
		t.Error("the pointer is not where it was, or a key is down")
	}
}

func TestModifierIsPressedOnceForAWholeDrag(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	f := m.form(m.launch("Notes", "test.notes"), "Form")
	in := m.input(f.window, desktop.Foreground)
	step := func(kind desktop.PointerKind, x int) desktop.PointerEvent {
		return desktop.PointerEvent{Kind: kind, At: image.Pt(x, 200), Count: 1, Mods: desktop.Alt}
	}
	for _, events := range [][]desktop.PointerEvent{{step(desktop.Move, 20), step(desktop.Down, 20)}, {step(desktop.Move, 60)}, {step(desktop.Up, 60)}} {
		must(t, in.Pointer(t.Context(), events))
	}
	must(t, in.Pointer(t.Context(), []desktop.PointerEvent{step(desktop.Down, 20)}))
	must(t, in.Close()) // As when the call is cancelled half-way.
	if got := locked(m, func() []sys.Flags { return m.holds }); !slices.Equal(got, []sys.Flags{sys.FlagOption, 0, sys.FlagOption, 0}) {
		t.Errorf("the modifiers went through %x", got)
	}
}

func TestClickNeverLandsOnAnotherWindow(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	person := m.person()
	f := m.form(m.launch("Notes", "test.notes"), "Form")
	cover := m.surface(person.app, "On top", image.Rect(100, 140, 200, 180), 3)
	in := m.input(f.window, desktop.Foreground)
	refused(t, in.Pointer(t.Context(), click(image.Pt(20, 80))), desktop.NotActionable, "covers")
	refused(t, in.Pointer(t.Context(), click(image.Pt(900, 80))), desktop.NotActionable, "outside")
	m.got(cover)
	m.got(person)
	menu := m.surface(f.app, "", image.Rect(480, 100, 600, 200), menuLayer)
	must(t, in.Pointer(t.Context(), click(image.Pt(450, 30))))
	m.got(menu, "down (70,10) button=0 clicks=1 flags=0", "up (70,10) button=0 clicks=1 flags=0")
}

func TestSystemShortcutsAreReserved(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	for text, want := range map[string]bool{
		"cmd+space": true, "cmd+shift+3": true, "ctrl+up": true, "cmd+tab": true, "cmd+alt+esc": true, "ctrl+cmd+q": true,
		"fn+c": true, "fn+cmd+tab": true, "fn+left": false,
		"cmd+alt+d": false, "cmd+3": false, "space": false, "cmd+q": false, "f24": false,
	} {
		if got, err := m.Shortcuts.Reserved(t.Context(), chord(t, text)); got != want || err != nil {
			t.Errorf("%s gave %v, %v", text, got, err)
		}
	}
}

func TestOffChordIsHeardAfterTheTapWasTurnedOff(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	var presses atomic.Int32
	stop, err := m.Shortcuts.Grab(t.Context(), chord(t, "ctrl+alt+k"), func() { presses.Add(1) })
	must(t, err)
	defer stop()
	const keyDown, k, flags, capsLock, timedOut = 10, 40, sys.FlagControl | sys.FlagOption, 0x10000, 0xFFFFFFFE
	m.lib.tap(keyDown, k+1, flags)
	m.lib.tap(keyDown, k, sys.FlagControl)
	for _, reason := range []uint32{timedOut, timedOut + 1} { // macOS turns a tap off when it is slow, and on some input.
		m.lib.tap(reason, 0, 0)
		m.Windows.(*mac).lib.Flush()
	}
	m.lib.tap(keyDown, k, flags|capsLock)
	settles(t, 1, presses.Load)
}

func TestOffChordIsHeardOnceTheGrantIsGiven(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	m.do(func() { m.granted[0], m.noTaps = false, true })
	var presses atomic.Int32
	stop, err := m.Shortcuts.Grab(t.Context(), chord(t, "ctrl+k"), func() { presses.Add(1) })
	must(t, err)
	defer stop()
	for _, pane := range []string{"Accessibility", "Input Monitoring"} {
		checks := m.Checkers[0].Checks(t.Context(), false)
		if c := checks[len(checks)-1]; c.Ability != "off_chord" || c.OK || !strings.HasSuffix(c.Fix, pane) {
			t.Errorf("without %s the last check is %+v", pane, c)
		}
		m.do(func() { m.granted[0] = true })
	}
	m.do(func() { m.noTaps = false })
	m.list()
	m.lib.tap(10, 40, sys.FlagControl)
	settles(t, 1, presses.Load)
}

func TestSavePanelTakesOnlyRealInput(t *testing.T) {
	t.Parallel()
	m, ctx := newMac(t), t.Context()
	service := m.launch("Panels", "com.apple.appkit.xpc.openAndSavePanelService")
	f := m.form(m.launch("Notes", "test.notes"), "Form")
	panel := m.show(f.node, "AXSheet", "Save", image.Rect(150, 100, 450, 300))
	content := m.surface(service, "", panel.bounds, 0)
	m.do(func() { panel.node.attrs["AXIdentifier"], service.key, m.keyThief = "save-panel", content, service })
	refused(t, m.input(panel, desktop.Background).Key(ctx, chord(t, "return")), desktop.BackgroundUnavailable, "Save")
	in := m.input(panel, desktop.Foreground)
	must(t, in.Key(ctx, chord(t, "x")))
	must(t, in.Pointer(ctx, click(image.Pt(9, 9))))
	m.got(content, `key 7 "x" flags=0 held=0`, "down (9,9) button=0 clicks=1 flags=0", "up (9,9) button=0 clicks=1 flags=0")
	refused(t, m.input(f.window, desktop.Foreground).Key(ctx, chord(t, "x")), desktop.Interrupted)
}
