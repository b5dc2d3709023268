//go:build long

package win32

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync/atomic"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/winapi"
	"deskhand/internal/policy"
	"deskhand/internal/testdesk"
)

func TestEveryBoundFunctionIsInItsLibrary(t *testing.T) {
	source, err := os.ReadFile(filepath.Join("winapi", "proc.go"))
	bound := regexp.MustCompile(`DLL: "(\w+)", Name: "(\w+)"`).FindAllStringSubmatch(string(source), -1)
	if err != nil || len(bound) < 80 {
		t.Fatalf("%d functions, %v", len(bound), err)
	}
	for _, m := range bound {
		lacking := underWine() && m[2] == "CreateDirect3D11DeviceFromDXGIDevice"
		if err := (&winapi.Proc{DLL: m[1], Name: m[2]}).Find(); err != nil && !lacking {
			t.Error(err)
		}
	}
}

func TestPromptsAndPasswordManagersAreKnownForWhatTheyAre(t *testing.T) {
	for name, opts := range map[string]testdesk.ProbeOptions{
		"UAC":                           {Program: "consent.exe"},
		"the lock screen":               {Program: "LogonUI.exe"},
		"KeePass":                       {Program: "KeePass.exe"},
		"a credential prompt in an app": {Class: "Credential Dialog Xaml Host"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, opts)
			r.refused(desktop.Protected, "", policy.Rules{}.Read(r.window()))
		})
	}
}

func TestAGhostIsNotListedAndACloakedWindowIsElsewhere(t *testing.T) {
	f := useFake(t, &winapi.DwmGetWindowAttribute)
	defer f.proc("cloak").Call(0)
	r := newRig(t, testdesk.ProbeOptions{})
	ghost := testdesk.StartProbe(t, testdesk.ProbeOptions{Class: ghostClass})
	if w, listed := r.listed(func(w desktop.Window) bool { return w.ID == ghost.ID }); listed {
		t.Errorf("%+v is listed", w)
	}
	f.proc("cloak").Call(uintptr(r.probe.ID))
	if w := r.window(); !w.OtherSpace {
		t.Errorf("a cloaked window is %+v", w)
	}
}

func TestAFrameIsListedAsThePackagedAppInIt(t *testing.T) {
	r := newRig(t, testdesk.ProbeOptions{Class: frameClass, Program: "ApplicationFrameHost.exe"})
	if w, listed := r.listed(func(w desktop.Window) bool { return w.ID == r.probe.ID }); listed {
		t.Errorf("an empty frame is listed as %+v", w)
	}
	app := testdesk.StartProbe(t, testdesk.ProbeOptions{Class: coreClass, Program: "Calculator.exe"})
	app.Ask("enter", r.probe.ID)
	w := r.window()
	if w.App != "Calculator" || w.PID != app.PID {
		t.Errorf("the frame is %+v", w)
	}
	app.Ask("close")
	_, err := r.b.Input.OpenInput(t.Context(), w, desktop.Background)
	r.refused(desktop.WindowGone, "", err)
}

func TestAnAppOfHigherIntegrityIsRefusedByName(t *testing.T) {
	useFake(t, &winapi.GetTokenInformation)
	r := newRig(t, testdesk.ProbeOptions{})
	_, err := r.b.Trees.Tree(t.Context(), r.window(), desktop.TreeOptions{})
	r.refused(desktop.PermissionMissing, "probe runs as an administrator", err)
	for _, mode := range []desktop.Mode{desktop.Background, desktop.Foreground} {
		r.refused(desktop.PermissionMissing, "probe runs as an administrator", r.input(mode, nil))
	}
}

func TestALockedOrDisconnectedSessionIsLocked(t *testing.T) {
	f := useFake(t, &winapi.WTSQuerySessionInformation, &winapi.WTSFreeMemory)
	for state, want := range map[[2]uintptr]bool{{0, 1}: false, {1, 1}: true, {0, 0}: true} {
		f.proc("session").Call(state[0], state[1])
		if locked, err := (system{}).Locked(t.Context()); locked != want || err != nil {
			t.Errorf("locked and connected %v gave %v, %v", state, locked, err)
		}
		f.expect("free")
	}
}

// A UAC prompt is such a desktop.
func TestAnotherInputDesktopIsLocked(t *testing.T) {
	r := newRig(t, testdesk.ProbeOptions{})
	locked := func() bool { locked, _ := r.b.Session.Locked(t.Context()); return locked }
	r.probe.Ask("secure")
	if !locked() {
		t.Error("another desktop has the input, and the screen counts as unlocked")
	}
	if r.probe.Ask("return"); locked() {
		t.Error("the screen stays locked")
	}
}

func TestAGrabbedChordIsHeardAndReserved(t *testing.T) {
	r := newRig(t, testdesk.ProbeOptions{})
	chord := desktop.Chord{Mods: desktop.Ctrl | desktop.Alt | desktop.Shift, Key: desktop.KeyEscape}
	var presses atomic.Int32
	stop, err := r.b.Shortcuts.Grab(t.Context(), chord, func() { presses.Add(1) })
	r.check(err)
	defer stop()
	r.probe.Activate()
	r.probe.Ask("offchord")
	testdesk.EventuallyEqual(t, "the presses", 1, presses.Load)

	other := desktop.Chord{Mods: desktop.Ctrl | desktop.Shift, Key: "f9"}
	stopOther, err := r.b.Shortcuts.Grab(t.Context(), other, func() {})
	r.check(err)
	taken, _ := r.b.Shortcuts.Reserved(t.Context(), other)
	stopOther()
	if still, _ := r.b.Shortcuts.Reserved(t.Context(), other); !taken || still {
		t.Errorf("a chord is reserved %v while it is grabbed, and %v afterwards", taken, still)
	}
}

func TestTheClipboardsStampNamesWhoCopied(t *testing.T) {
	r := newRig(t, testdesk.ProbeOptions{})
	var stamps [2]desktop.Stamp
	for i := range stamps {
		r.probe.Ask("copy")
		stamps[i], _ = r.b.Clipboard.Stamp(t.Context(), desktop.ClipboardSelection)
	}
	if stamps[0].Serial == stamps[1].Serial || stamps[1].PID != r.probe.PID {
		t.Errorf("pid %d copied twice: %+v", r.probe.PID, stamps)
	}
}

func TestAShortcutIsListedLaunchedAndKilled(t *testing.T) {
	r := newRig(t, testdesk.ProbeOptions{})
	shortcut := r.probe.Ask("shortcut")
	defer os.Remove(shortcut)
	apps, err := r.b.Apps.Installed(t.Context())
	r.check(err)
	i := slices.IndexFunc(apps, func(app desktop.App) bool { return app.Name == "Probe Café" })
	if i < 0 {
		t.Fatalf("%s is not among %+v", shortcut, apps)
	}

	var changes atomic.Int32
	stop, err := r.b.Watchers[0].Watch(t.Context(), desktop.Window{}, func(desktop.Event) { changes.Add(1) })
	r.check(err)
	defer stop()
	r.probe.Activate()
	const title = `a "b" & 你好\`
	pid, err := r.b.Apps.Launch(t.Context(), apps[i], desktop.LaunchOptions{Args: []string{title, "Launched", "500", "20"}})
	r.check(err)
	if w := r.await(func(w desktop.Window) bool { return w.PID == pid }); w.Title != title || w.Active {
		t.Errorf("it started as %+v", w)
	}
	testdesk.Eventually(t, "a change of the list", func() bool { return changes.Load() > 0 })
	r.check(r.b.Processes.Kill(pid))
	testdesk.Eventually(t, "its end", func() bool {
		_, listed := r.listed(func(w desktop.Window) bool { return w.PID == pid })
		return !listed
	})

	script := filepath.Join(t.TempDir(), "a.cmd")
	r.check(os.WriteFile(script, nil, 0o600))
	_, err = r.b.Apps.Launch(t.Context(), desktop.App{Name: "a", Path: script}, desktop.LaunchOptions{})
	r.refused(desktop.NotActionable, "not a program", err)
}
