package macos

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/macos/sys"
)

// settles polls, because a loaded machine can make an app miss the list's budget.
func settles[T any](t *testing.T, want T, get func() T) {
	t.Helper()
	var got T
	if !eventually(patience, func() bool { got = get(); return fmt.Sprint(got) == fmt.Sprint(want) }) {
		t.Fatalf("got  %v\nwant %v", got, want)
	}
}

func (m *fakeMac) summary() (lines []string) {
	for _, w := range m.list() {
		line := w.AppID + " " + w.Title
		for i, on := range []bool{w.Active, w.Minimized, w.OtherSpace, w.Kind == desktop.DialogWindow, w.Kind == desktop.ShellWindow, w.Modal} {
			if on {
				line += " " + []string{"active", "minimized", "elsewhere", "dialog", "shell", "modal"}[i]
			}
		}
		lines = append(lines, line+";")
	}
	return lines
}

func TestListTellsWindowsFromOtherSurfaces(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	app := m.launch("Notes", "test.notes")
	away, closed, small, main := m.form(app, "Away"), m.form(app, "Closed"), m.form(app, "Small"), m.form(app, "Main")
	settles(t, "[test.notes Main active; test.notes Small; test.notes Closed; test.notes Away;]", func() string { return fmt.Sprint(m.summary()) })
	m.surface(m.launch("Game", "test.game"), "Bare", image.Rect(0, 0, 50, 50), 0)
	sheet := m.show(main.node, "AXSheet", "Sheet", image.Rect(150, 100, 450, 200))
	m.surface(app, "Menu", image.Rect(120, 100, 200, 200), menuLayer)
	m.surface(app, "Popover", image.Rect(120, 100, 200, 200), 0)
	m.surface(m.launch("Dock", "com.apple.dock"), "Dock", image.Rect(0, 0, 1440, 900), dockLayer)
	prompt := m.show(m.launch("SecurityAgent", "com.apple.SecurityAgent").root, "AXWindow", "Unlock", image.Rect(0, 0, 90, 90))
	m.do(func() {
		prompt.layer = 1000
		m.activate(main.window) // The app names the owner as focused, and not the sheet.
		m.raise(sheet)
		closed.close()
		away.offline, small.offline, small.node.attrs["AXMinimized"] = true, true, true
	})
	settles(t, []string{
		"com.apple.SecurityAgent Unlock shell;", "test.notes Sheet active dialog modal;", "test.notes Main;", "test.game Bare;",
		"test.notes Away elsewhere;", "test.notes Small minimized;",
	}, m.summary)
	if w := m.listed(sheet); int(w.Owner) != main.id || w.Bounds != sheet.bounds {
		t.Errorf("the sheet is %+v", w)
	}
	must(t, m.Activator.Activate(t.Context(), m.listed(small.window)))
	if locked(m, func() bool { return small.offline || app.key != small.window }) {
		t.Error("the minimized window was not restored")
	}
}

func TestFrozenAppHoldsOneThreadAndNobodyElse(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	hung, well := m.form(m.launch("Hung", "test.hung"), "Hung"), m.form(m.launch("Well", "test.well"), "Well")
	w := m.listed(hung.window)
	defer m.freeze(hung.app)()
	for range 50 {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
		_, err := m.Trees.Tree(ctx, w, desktop.TreeOptions{})
		cancel()
		refused(t, desktop.AsRefusal(err), desktop.NotResponding)
		if stuck := locked(m, func() int { return hung.app.stuck }); stuck > 1 || len(m.list()) != 2 {
			t.Fatalf("%d calls wait for the app, and the list is %v", stuck, m.summary())
		}
	}
	m.tree(well.window, desktop.TreeOptions{})
	// With no deadline, the messaging timeout ends the call.
	refused(t, m.Pingers[0].Ping(t.Context(), w), desktop.NotResponding, "Hung")
}

func TestTwinsAreNeverGuessed(t *testing.T) {
	t.Parallel()
	m := newMac(t, "_AXUIElementGetWindow")
	app := m.launch("Notes", "test.notes")
	first := m.form(app, "Untitled")
	m.form(app, "Untitled")
	_, err := m.Trees.Tree(t.Context(), m.listed(first.window), desktop.TreeOptions{})
	refused(t, err, desktop.Unsupported)
}

func TestElementsOfAnAppThatQuitAreReleased(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	f := m.form(m.launch("Notes", "test.notes"), "Form")
	w := m.listed(f.window)
	m.tree(f.window, desktop.TreeOptions{})
	m.do(func() { m.stack = nil; delete(m.procs, f.app.pid) })
	must(t, m.Pingers[0].Ping(t.Context(), w))
	settles(t, 0, func() int { m.list(); return m.lib.live(cElement) })
}

func TestElementTableDropsWhatGoesUnused(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	f := m.form(m.launch("Notes", "test.notes"), "Form")
	w, lib := m.listed(f.window), m.Windows.(*mac).lib
	unused, used := m.inspect(f.window, "Save").Ref, m.inspect(f.window, "Name").Ref
	m.do(func() {
		f.field.attrs["Crowd"] = func() any {
			crowd := make([]any, 51_000)
			for i := range crowd {
				crowd[i] = &node{id: m.next(), app: f.app}
			}
			return crowd
		}
	})
	for range 4 {
		_, err := lib.Attribute(t.Context(), elementOf(used), "Crowd")
		must(t, err)
	}
	_, err := m.Trees.Inspect(t.Context(), w, unused)
	refused(t, err, desktop.StaleElement)
	if held := m.lib.live(cElement); held > 150_000 || m.inspect(f.window, "Name").Ref != used {
		t.Errorf("%d elements are held, or the one in use got another ref", held)
	}
}

func TestWindowWatchSeesAMove(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	f := m.form(m.launch("Notes", "test.notes"), "Form")
	var changes atomic.Int32
	stop, err := m.Watchers[0].Watch(t.Context(), desktop.Window{}, func(desktop.Event) { changes.Add(1) })
	must(t, err)
	defer stop()
	m.do(func() { f.bounds = f.bounds.Add(image.Pt(1, 0)) })
	settles(t, 1, changes.Load)
}

func TestPictureHasItsDisplaysScaleAndOnlyItsOwnMenus(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	app := m.launch("Notes", "test.notes")
	back, front := m.form(app, "Back"), m.form(app, "Front")
	m.surface(m.launch("Vault", "test.vault"), "Secret", front.bounds, menuLayer)
	menu := m.surface(app, "", image.Rect(110, 90, 130, 100), menuLayer)
	m.do(func() { back.scale = 1 })
	img, err := m.Pictures.Capture(t.Context(), m.listed(front.window))
	must(t, err)
	got := []color.RGBA{img.RGBAAt(19, 19), img.RGBAAt(20, 20), img.RGBAAt(59, 39), img.RGBAAt(60, 40)}
	if img.Rect != image.Rect(0, 0, 800, 600) || !slices.Equal(got, []color.RGBA{front.color, menu.color, menu.color, front.color}) {
		t.Errorf("the front picture is %v with %v", img.Rect, got)
	}
	img, err = m.Pictures.Capture(t.Context(), m.listed(back.window))
	must(t, err)
	if img.Rect != image.Rect(0, 0, 400, 300) || img.RGBAAt(15, 15) != back.color {
		t.Errorf("the back picture is %v with %v", img.Rect, img.RGBAAt(15, 15))
	}
	w := m.listed(back.window)
	m.do(func() { back.offline = true })
	_, err = m.Pictures.Capture(t.Context(), w)
	refused(t, err, desktop.NotActionable, "minimized")
}

// plantPicture sets what the fake screencapture writes.
func (m *fakeMac) plantPicture(size image.Point) {
	img := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
	var encoded bytes.Buffer
	must(m.t, png.Encode(&encoded, img))
	must(m.t, os.WriteFile(m.system.screencapture+".png", encoded.Bytes(), 0o600))
}

func TestScreencaptureStandsInAndLeavesNoFile(t *testing.T) {
	t.Parallel()
	m := newMac(t, "CGWindowListCreateImage")
	f := m.form(m.launch("Notes", "test.notes"), "Form")
	m.plantPicture(image.Pt(800, 600))
	img, err := m.Pictures.Capture(t.Context(), m.listed(f.window))
	must(t, err)
	args := m.argumentsOf("screencapture")
	if _, err := os.Stat(args[len(args)-1]); err == nil || img.Rect.Dx() != 800 || !slices.Contains(args, "-l"+strconv.Itoa(f.id)) {
		t.Errorf("%q gave %v, and its file: %v", args, img.Rect, err)
	}
	m.plantPicture(image.Pt(800, 700)) // Clicks would not map back from this one.
	_, err = m.Pictures.Capture(t.Context(), m.listed(f.window))
	refused(t, err, desktop.NotActionable)
}

func TestThumbnailOfStageManagerIsNotTakenForItsWindow(t *testing.T) {
	t.Parallel()
	m, ctx := newMac(t), t.Context()
	f := m.form(m.launch("Notes", "test.notes"), "Form")
	m.person()
	m.do(func() { f.offStage, f.bounds = f.bounds, image.Rect(10, 400, 41, 497) })
	settles(t, "(100,80)-(500,380) true", func() string { w := m.listed(f.window); return fmt.Sprint(w.Bounds, w.Minimized) })
	if e := named(m.tree(f.window, desktop.TreeOptions{}), "Save"); e == nil || e.Bounds != f.button.bounds {
		t.Errorf("the button is %+v", e)
	}
	_, err := m.Pictures.Capture(ctx, m.listed(f.window))
	refused(t, err, desktop.NotActionable, "off stage")
	refused(t, m.input(f.window, desktop.Background).Pointer(ctx, click(image.Pt(20, 80))), desktop.BackgroundUnavailable)
	m.got(f.window)

	// A window that the person has made small is pictured at once.
	w := m.listed(f.window)
	m.do(func() { f.offStage, f.node.bounds = image.Rectangle{}, image.Rectangle{Max: f.bounds.Size()} })
	_, err = m.Pictures.Capture(ctx, w)
	must(t, err)
}

func TestAppStaysItselfWhenItsFileIsLinkedOrReplaced(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	f := m.form(m.launch("Chrome", "test.chrome"), "Form")
	ref := m.inspect(f.window, "Save").Ref
	m.do(func() {
		m.procs[f.app.pid] = sys.Process{UID: os.Getuid(), Path: "/private/var/clone/Chrome.app.bundle/Contents/MacOS/Chrome-bin"}
	})
	pid, err := m.Apps.Launch(t.Context(), desktop.App{Path: f.app.bundle}, desktop.LaunchOptions{})
	if w := m.listed(f.window); w.AppID != "test.chrome" || m.inspect(f.window, "Save").Ref != ref || pid != f.app.pid {
		t.Errorf("the window is %+v, or its elements were retired, or launching gave %d, %v", w, pid, err)
	}
	m.do(func() { m.updated = true })
	if w := m.listed(m.form(m.launch("Bank", "test.bank"), "Accounts").window); w.AppID != "test.bank" {
		t.Errorf("an exclusion by bundle id would miss %+v", w)
	}
	if got := m.Processes.(desktop.CommandLines).CommandLine(f.app.pid); got != "Chrome --flag=a b" {
		t.Errorf("the command line is %q", got)
	}
}
