package freedesktop

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"deskhand/internal/desktop"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhatAMenuListsIsInstalledAndStartsWithItsArguments(t *testing.T) {
	root := t.TempDir()
	t.Setenv("XDG_DATA_HOME", root+"/own")
	t.Setenv("XDG_DATA_DIRS", root+"/missing:"+root+"/system")
	t.Setenv("NO_AT_BRIDGE", "1")
	for path, keys := range map[string]string{
		"own/applications/kde/echo.desktop":    `Exec=sh -c 'printf "[%%s]" "$NO_AT_BRIDGE" "$ACCESSIBILITY_ENABLED" "$@" >&3' sh %U`,
		"system/applications/kde-echo.desktop": "Exec=false",
		"own/applications/removed.desktop":     "Hidden=true",
		"system/applications/removed.desktop":  "Exec=true",
		"system/applications/helper.desktop":   "Exec=true\nNoDisplay=true",
		"system/applications/console.desktop":  "Exec=true\nTerminal=true",
		"system/applications/absent.desktop":   "Exec=true\nTryExec=" + root + "/absent",
		"system/applications/empty.desktop":    "Exec=%U\nTryExec=true",
	} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, path)), 0o700))
		must(t, os.WriteFile(filepath.Join(root, path), []byte(header+keys), 0o600))
	}
	apps, err := new(Launcher).Installed(t.Context())
	if err != nil || len(apps) != 1 || apps[0].ID != "kde-echo" || apps[0].Name != "My App" {
		t.Fatalf("the apps are %+v: %v", apps, err)
	}

	r, w, err := os.Pipe()
	must(t, err)
	defer r.Close()
	_, err = new(Launcher).Launch(t.Context(), apps[0], desktop.LaunchOptions{Args: []string{"-n"}, Open: []string{"/a b; $HOME"}, Files: []*os.File{w}})
	must(t, errors.Join(err, w.Close()))
	if got, err := io.ReadAll(r); err != nil || string(got) != "[][1][-n][/a b; $HOME]" {
		t.Errorf("the app got %q: %v", got, err)
	}
}

func TestAnEditedOrRemovedDesktopFileShowsAtOnce(t *testing.T) {
	root := t.TempDir()
	t.Setenv("XDG_DATA_HOME", root)
	t.Setenv("XDG_DATA_DIRS", root+"/missing")
	path := filepath.Join(root, "applications", "app.desktop")
	must(t, os.Mkdir(filepath.Dir(path), 0o700))
	var launcher Launcher
	for i, name := range []string{"One", "Two", "Six", "Ten"} {
		must(t, os.WriteFile(path, []byte(header+"Exec=true\nName="+name), 0o600))
		if i < 2 {
			must(t, os.Chtimes(path, time.Time{}, time.Unix(int64(1e9+i), 0)))
		}
		for range 2 {
			if apps, err := launcher.Installed(t.Context()); err != nil || len(apps) != 1 || apps[0].Name != name {
				t.Fatalf("want %s, got %+v: %v", name, apps, err)
			}
		}
	}
	must(t, os.Remove(path))
	if apps, err := launcher.Installed(t.Context()); err != nil || len(apps) != 0 {
		t.Errorf("the apps are %+v: %v", apps, err)
	}
}

func TestProcessIsKnownUntilItIsKilled(t *testing.T) {
	shell, err := exec.LookPath("sh")
	must(t, err)
	odd := filepath.Join(t.TempDir(), "a) Z 1 (b")
	must(t, os.Symlink(shell, odd))
	cmd := exec.CommandContext(t.Context(), odd, "-c", "echo; read -r line")
	_, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	must(t, errors.Join(inErr, outErr, cmd.Start()))
	defer cmd.Wait() //nolint:errcheck // It was killed.
	_, err = out.Read(make([]byte, 1))
	must(t, err)

	pid, procs := cmd.Process.Pid, Processes{}
	if p, err := procs.Process(pid); err != nil || p != (desktop.Process{PID: pid, Parent: os.Getpid(), Name: "a) Z 1 (b", Mine: true}) {
		t.Errorf("the process is %+v: %v", p, err)
	}
	if line := procs.CommandLine(pid); !strings.Contains(line, " -c echo") {
		t.Errorf("its command line is %q", line)
	}
	must(t, procs.Kill(pid))
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil)
	}
	if _, err := procs.Process(pid); !errors.Is(err, desktop.NotFound) {
		t.Errorf("once killed it gave %v", err)
	}
}
