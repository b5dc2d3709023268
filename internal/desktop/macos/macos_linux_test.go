package macos

import (
	"errors"
	"image"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
	"deskhand/internal/desktop/macos/sys"
)

type program func() int

func (p program) Run() int { return p() }

func TestMain(m *testing.M) { goleak.VerifyTestMain(program(func() int { return Main(m.Run) })) }

func refused(t *testing.T, err error, code desktop.Code, words ...string) {
	t.Helper()
	if !errors.Is(err, code) {
		t.Fatalf("got %v, want %s", err, code)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q does not say %q", err, word)
		}
	}
}

func TestConforms(t *testing.T) {
	t.Parallel()
	conform(t, newMac(t))
}

func TestConformsWithoutApplesPrivateCalls(t *testing.T) {
	t.Parallel()
	conform(t, newMac(t, "_AXUIElementGetWindow", "CGEventSetWindowLocation", "responsibility_get_pid_responsible_for_pid"), "BackgroundClick")
}

func conform(t *testing.T, m *fakeMac, lacks ...string) {
	f := m.form(m.launch("Notes", "test.notes"), "Subject")
	m.add(f.node, "AXTextField", "Password", image.Rect(10, 100, 210, 120), "AXSubrole", "AXSecureTextField", "AXValue", "hunter2")
	m.add(m.add(f.node, "AXScrollArea", "", image.Rect(10, 130, 390, 290)), "AXLink", "Footer", image.Rect(10, 900, 90, 920))
	person := m.person()
	m.do(func() { person.bounds = f.bounds.Inset(-20) })
	leave := func(*testing.T) { m.do(func() { m.activate(person) }) }
	desktoptest.Run(t, m.Backend, desktoptest.Subject{
		Title: "Subject", PID: f.app.pid, Field: "Name", Button: "Save", Password: "Password", Secret: "hunter2", Far: "Footer",
		Mark: f.color, MarkAt: image.Pt(300, 200), SelectAll: desktop.Chord{Mods: desktop.Shift, Key: desktop.KeyUp}, Lacks: lacks,
		Text:    func(*testing.T) string { return locked(m, f.field.text) },
		Presses: func(*testing.T) int { return locked(m, func() int { return f.button.presses }) },
		SetText: func(_ *testing.T, text string) { m.do(func() { m.setValue(f.field, text) }) },
		Cover: func(t *testing.T) func() int {
			leave(t)
			return func() int { return locked(m, func() int { return len(person.log) }) }
		},
		Seat: func(*testing.T) any {
			return locked(m, func() any { return []any{m.front.pid, m.stack[0].id, m.pointer, m.held} })
		},
		Leave:        leave,
		Freeze:       func(*testing.T) func() { return m.freeze(f.app) },
		RemoveButton: func(*testing.T) { m.do(f.button.remove) },
		Close:        func(*testing.T) { m.do(f.close) },
	})
}

// The other tests are worth something only if the fake library does notice.
func TestFakeLibraryNoticesMistakes(t *testing.T) {
	t.Parallel()
	for want, mistake := range map[string]func(object uintptr, release, count func(uintptr)){
		"1 objects leaked":            func(uintptr, func(uintptr), func(uintptr)) {},
		"already released":            func(object uintptr, release, _ func(uintptr)) { release(object); release(object) },
		"CFArrayGetCount: wrong type": func(object uintptr, release, count func(uintptr)) { count(object); release(object) },
		"CFRelease: NULL":             func(object uintptr, release, _ func(uintptr)) { release(0); release(object) },
	} {
		l := loadLibrary(t, nil)
		var release, count func(uintptr)
		l.bind("CFRelease", &release)
		l.bind("CFArrayGetCount", &count)
		mistake(l.object("text"), release, count)
		if err := l.audit(0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the audit gave %v, want %q", err, want)
		}
	}
}

// exercise uses every ability once, and returns the errors.
func exercise(m *fakeMac, f form) (errs []error) {
	ctx := m.t.Context()
	keep := func(err error) bool {
		if err != nil {
			errs = append(errs, err)
		}
		return err == nil
	}
	last := func(results ...any) error {
		err, _ := results[len(results)-1].(error)
		return err
	}
	w, chord := desktop.Window{ID: desktop.WindowID(f.id), PID: f.app.pid}, desktop.Chord{Mods: desktop.Ctrl, Key: "k"}
	m.Checkers[0].Checks(ctx, true)
	for _, err := range []error{
		last(m.Windows.Windows(ctx)), m.Activator.Activate(ctx, w), last(m.Pictures.Capture(ctx, w)), m.Pingers[0].Ping(ctx, w),
		last(m.Trees.Tree(ctx, w, desktop.TreeOptions{})), last(m.Session.Idle(ctx)), last(m.Screen.ScreenSize(ctx)),
		last(m.Screen.PointerPosition(ctx)), last(m.Clipboard.Stamp(ctx, desktop.ClipboardSelection)),
		last(m.Shortcuts.Reserved(ctx, chord)), last(m.Apps.Installed(ctx)), last(m.Processes.Process(w.PID)),
	} {
		keep(err)
	}
	// The watch and the grab are left for Close to end.
	keep(last(m.Watchers[0].Watch(ctx, w, func(desktop.Event) {})))
	keep(last(m.Shortcuts.Grab(ctx, chord, func() {})))
	if in, err := m.Input.OpenInput(ctx, w, desktop.Foreground); keep(err) {
		keep(in.Key(ctx, chord))
		keep(in.Pointer(ctx, click(image.Pt(20, 80))))
		keep(in.Close())
	}
	return errs
}

func TestAnyMissingSymbolIsARefusal(t *testing.T) {
	t.Parallel()
	m := bareMac(t)
	f := m.form(m.launch("Notes", "test.notes"), "Form")
	m.plantPicture(f.bounds.Size())
	var symbols []string
	run := func(missing string) []error {
		s := m.system
		s.resolve = func(library, symbol string) uintptr {
			if symbol == missing {
				return 0
			}
			if missing == "" {
				m.do(func() { symbols = append(symbols, symbol) })
			}
			return m.system.resolve(library, symbol)
		}
		var err error
		if m.Backend, err = open(s); err != nil {
			return []error{err}
		}
		defer m.Close()
		return exercise(m, f)
	}
	if errs := run(""); len(errs) > 0 || len(symbols) < 90 {
		t.Fatalf("with all of its %d symbols: %v", len(symbols), errs)
	}
	for _, symbol := range slices.Clone(symbols) {
		for _, err := range run(symbol) {
			refused(t, err, desktop.Unsupported, symbol)
		}
	}
}

func TestOutsideALoginSessionThereIsNoDesktop(t *testing.T) {
	t.Parallel()
	m := bareMac(t)
	m.session = nil
	_, err := open(m.system)
	refused(t, err, desktop.NoDesktop, "SSH")
	if grants := grantsOn(m.system); len(grants.Missing) != 2 {
		t.Errorf("a process that has no desktop claims %+v", grants)
	}
}

func TestLinuxProgramDoesNotLinkPurego(t *testing.T) {
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), "go", "list", "-deps", "deskhand/cmd/deskhand")
	cmd.Env = append(os.Environ(), "GOOS=linux")
	packages, err := cmd.Output()
	must(t, err)
	if !strings.Contains(string(packages), "deskhand/internal/desktop\n") || strings.Contains(string(packages), "purego") {
		t.Errorf("the program is made of:\n%s", packages)
	}
}

func TestMissingGrantsAreNamedWithTheirAppAndPane(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	f := m.form(m.launch("Notes", "test.notes"), "Form")
	ctx := t.Context()
	for i, want := range []struct{ ability, title, pane string }{
		{desktop.AbilityAccessibility, "Accessibility", "Privacy_Accessibility"},
		{desktop.AbilityScreenRecording, "Screen Recording", "Privacy_ScreenCapture"},
	} {
		m.do(func() { m.granted = [2]bool{i != 0, i != 1} })
		w := m.listed(f.window)
		_, treeErr := m.Trees.Tree(ctx, w, desktop.TreeOptions{})
		_, pictureErr := m.Pictures.Capture(ctx, w)
		errs := []error{treeErr, pictureErr}
		refused(t, errs[i], desktop.PermissionMissing, want.title, `"Terminal"`)
		must(t, errs[1-i])
		if w = m.listed(f.window); w.Title != "Form" {
			t.Errorf("without %s the window is %+v", want.title, w)
		}
		if g := grantsOn(m.system); g.Holder != "Terminal" || !slices.Equal(g.Missing, []string{want.ability}) {
			t.Errorf("the grants are %+v", g)
		}
		check := m.Checkers[0].Checks(ctx, false)[i]
		if check.OK || check.Ability != want.ability || !strings.Contains(check.Fix, "Terminal") || len(m.argumentsOf("open")) != i {
			t.Errorf("the quiet check is %+v, and opened %q", check, m.argumentsOf("open"))
		}
		m.Checkers[0].Checks(ctx, true)
		opened := m.argumentsOf("open")
		if len(opened) != i+1 || !strings.HasSuffix(opened[i], "?"+want.pane) || locked(m, func() int { return m.prompts[i] }) != 1 {
			t.Errorf("the prompt opened %q", opened)
		}
	}
}

func TestSessionScreenAndClipboard(t *testing.T) {
	t.Parallel()
	m, ctx := newMac(t), t.Context()
	for _, session := range []dict{{"kCGSSessionOnConsoleKey": true, "CGSSessionScreenIsLocked": true}, {"kCGSSessionOnConsoleKey": false}} {
		m.do(func() { m.session, m.pasteboard, m.pointer = session, 41, image.Pt(-30, 70) })
		if isLocked, err := m.Session.Locked(ctx); !isLocked || err != nil {
			t.Errorf("Locked gave %v, %v for %v", isLocked, err, session)
		}
	}
	idle, _ := m.Session.Idle(ctx)
	size, scale, _ := m.Screen.ScreenSize(ctx)
	at, _ := m.Screen.PointerPosition(ctx)
	stamp, _ := m.Clipboard.Stamp(ctx, desktop.ClipboardSelection)
	if idle.Seconds() != 12.5 || size != image.Pt(1440, 900) || scale != 2 || at != image.Pt(-30, 70) || stamp.Serial != 41 {
		t.Errorf("got %v, %v, %v, %v and %v", idle, size, scale, at, stamp)
	}
}

func TestAppsAreFoundAndOpenedInTheBackground(t *testing.T) {
	t.Parallel()
	m, ctx := newMac(t), t.Context()
	notes := m.launch("Notes", "test.notes")
	m.launch("Utilities/Console", "test.console")
	apps, err := m.Apps.Installed(ctx)
	must(t, err)
	if len(apps) != 2 || apps[0].ID != "test.notes" || apps[0].Aliases[0] != "Notes-bin" || apps[1].Name != "Console" {
		t.Fatalf("the apps are %+v", apps)
	}
	_, err = m.Apps.Launch(ctx, apps[0], desktop.LaunchOptions{Open: []string{"--args"}})
	refused(t, err, desktop.InvalidArguments)
	pid, err := m.Apps.Launch(ctx, apps[0], desktop.LaunchOptions{Open: []string{"/a b"}, Args: []string{"-x"}, NewInstance: true})
	must(t, err)
	if got := m.argumentsOf("open"); pid != notes.pid || !slices.Equal(got, []string{"-g", "-a", notes.bundle, "-n", "/a b", "--args", "-x"}) {
		t.Errorf("pid %d was started with %q", pid, got)
	}
}

func TestLaunchPassesDescriptorsOn(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	r, w, err := os.Pipe()
	must(t, err)
	defer r.Close()
	app := desktop.App{Path: m.script("app", `printf %s "$1" >&3`)}
	_, err = m.Apps.Launch(t.Context(), app, desktop.LaunchOptions{Args: []string{"hello"}, Files: []*os.File{w}})
	must(t, errors.Join(err, w.Close()))
	if got, _ := io.ReadAll(r); string(got) != "hello" {
		t.Errorf("the app wrote %q", got)
	}
}

func TestKillEndsOnlyAKnownProcess(t *testing.T) {
	t.Parallel()
	m := newMac(t)
	child := exec.CommandContext(t.Context(), "sleep", "60")
	must(t, child.Start())
	pid := child.Process.Pid
	refused(t, m.Processes.Kill(pid), desktop.NotFound)
	m.do(func() { m.procs[pid] = sys.Process{Path: "/bin/sleep"} })
	must(t, m.Processes.Kill(pid))
	if err := child.Wait(); err == nil || !strings.Contains(err.Error(), "killed") {
		t.Errorf("the process ended with %v", err)
	}
}
