package freedesktop

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"deskhand/internal/desktop"
)

// Launcher starts the apps that have a desktop file. The zero value is ready, and
// safe for concurrent use.
type Launcher struct {
	mu    sync.Mutex
	files map[string]parsed // by path
}

// parsed is a desktop file as it was last read.
type parsed struct {
	entry
	info fs.FileInfo
}

// entryAt returns what a desktop file says now, or nil. It reads only one that has
// changed, since the translations of a desktop's apps come to megabytes.
func (l *Launcher) entryAt(path string) entry {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if old, ok := l.files[path]; ok && os.SameFile(old.info, info) && old.info.Size() == info.Size() && old.info.ModTime().Equal(info.ModTime()) {
		return old.entry
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	e := parseEntry(string(text))
	if time.Since(info.ModTime()) > timeStep {
		if l.files == nil {
			l.files = map[string]parsed{}
		}
		l.files[path] = parsed{e, info}
	}
	return e
}

// timeStep is how long a file may change again without getting a new time.
const timeStep = 2 * time.Second

func applicationDirs() []string {
	home, _ := os.UserHomeDir()
	dirs := filepath.SplitList(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local/share")) + ":" +
		cmp.Or(os.Getenv("XDG_DATA_DIRS"), "/usr/local/share:/usr/share:/var/lib/flatpak/exports/share:/var/lib/snapd/desktop"))
	for i, dir := range dirs {
		dirs[i] = filepath.Join(dir, "applications")
	}
	return dirs
}

// Installed implements [desktop.Launcher]. It lists what an app menu would.
func (l *Launcher) Installed(ctx context.Context) ([]desktop.App, error) {
	var apps []desktop.App
	seen := map[string]bool{}
	for _, dir := range applicationDirs() {
		_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, _ error) error { // Most folders do not exist.
			id, isEntry := strings.CutSuffix(strings.ReplaceAll(path, "/", "-"), ".desktop")
			if isEntry && !seen[id] {
				seen[id] = true
				if app, ok := l.appAt(id, filepath.Join(dir, path)); ok {
					apps = append(apps, app)
				}
			}
			return ctx.Err()
		})
	}
	return apps, ctx.Err()
}

func (l *Launcher) appAt(id, path string) (desktop.App, bool) {
	e := l.entryAt(path)
	if e["Type"] != "Application" || e["Hidden"] == "true" || e["NoDisplay"] == "true" || e["Terminal"] == "true" {
		return desktop.App{}, false
	}
	program := e.program()
	_, err := exec.LookPath(cmp.Or(e["TryExec"], program))
	aliases := slices.DeleteFunc([]string{filepath.Base(program), e["StartupWMClass"]}, func(s string) bool { return s == "" || s == "flatpak" })
	return desktop.App{ID: id, Name: e["Name"], Path: path, Aliases: aliases}, err == nil && program != ""
}

// Launch implements [desktop.Launcher].
func (l *Launcher) Launch(_ context.Context, app desktop.App, opts desktop.LaunchOptions) (int, error) {
	e := l.entryAt(app.Path)
	if e.program() == "" {
		return 0, desktop.NotFound.Errorf("%s says nothing to run. Call list_apps", app.Path)
	}
	argv := e.expand(opts.Args, opts.Open)
	cmd := exec.Command(argv[0], argv[1:]...) //nolint:noctx // The app outlives the call.
	home, _ := os.UserHomeDir()
	cmd.Dir = cmp.Or(e["Path"], home)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "NO_AT_BRIDGE=") || v == "GTK_A11Y=none" }),
		"ACCESSIBILITY_ENABLED=1", "GNOME_ACCESSIBILITY=1", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1",
		"GTK_MODULES="+strings.TrimPrefix(os.Getenv("GTK_MODULES")+":gail:atk-bridge", ":"), // GTK 2 has no tree without them.
		// A start long before the person's last input asks the window manager not to give the focus.
		fmt.Sprintf("DESKTOP_STARTUP_ID=deskhand-%d_TIME1", os.Getpid()))
	cmd.ExtraFiles = opts.Files
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return 0, desktop.NotActionable.Errorf("%s did not start: %w. Check its installation", app.Name, err)
	}
	go cmd.Wait() //nolint:errcheck // It only reaps the child.
	return cmd.Process.Pid, nil
}
