package testdesk

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
)

// An App is a running program and its first window.
type App struct {
	Window
	Cmd *exec.Cmd
}

// Launch starts a program and waits for its first window. The program ends with
// the test, and its output is shown if the test failed.
func (d *Desk) Launch(name string, args ...string) *App {
	d.tb.Helper()
	return d.LaunchCommand(d.Command(name, args...))
}

// LaunchCommand is [Desk.Launch] for a command from [Desk.Command] that the
// caller has adjusted.
func (d *Desk) LaunchCommand(cmd *exec.Cmd) *App {
	d.tb.Helper()
	log, err := os.Create(filepath.Join(d.Dir(), "output"))
	d.check(err)
	defer log.Close()
	cmd.Stderr = log
	if cmd.Stdout == nil {
		cmd.Stdout = log
	}
	if cmd.Dir == "" {
		cmd.Dir = d.Home()
	}
	if err := cmd.Start(); err != nil {
		d.tb.Fatalf("%v. `make deps` installs the apps that tests need", err)
	}
	app := &App{Cmd: cmd}
	d.tb.Cleanup(func() {
		app.Kill()
		if said, _ := os.ReadFile(log.Name()); d.tb.Failed() && len(said) > 0 {
			d.tb.Logf("%s said:\n%s", cmd.Args[0], said[max(0, len(said)-2000):])
		}
	})
	app.Window = d.awaitWindow("a window of "+cmd.Args[0], func(w Window) bool {
		return slices.Contains(Family(cmd.Process.Pid), w.PID())
	})
	return app
}

// Kill ends the app and its children by force, and waits for its window to go.
func (a *App) Kill() {
	if a.Cmd.ProcessState != nil {
		return
	}
	a.signal(syscall.SIGKILL)
	_ = a.Cmd.Wait()
	if a.desk != nil {
		a.awaitGone()
	}
}

// Freeze stops the app and its children until thaw is called.
func (a *App) Freeze() (thaw func()) {
	a.desk.tb.Helper()
	a.signal(syscall.SIGSTOP)
	Eventually(a.desk.tb, "the app to stop", func() bool { state, _ := status(a.Cmd.Process.Pid); return state == 'T' })
	return func() { a.signal(syscall.SIGCONT) }
}

func (a *App) signal(sig syscall.Signal) {
	for _, pid := range Family(a.Cmd.Process.Pid) {
		_ = syscall.Kill(pid, sig) // It may have just ended.
	}
}

// Family returns a process and its descendants.
func Family(pid int) []int {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if child, err := strconv.Atoi(entry.Name()); err == nil {
			_, parent := status(child)
			children[parent] = append(children[parent], child)
		}
	}
	family := []int{pid}
	for i := 0; i < len(family); i++ {
		family = append(family, children[family[i]]...)
	}
	return family
}

// status returns zeros for a process that is gone.
func status(pid int) (state rune, parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, _ = fmt.Sscanf(string(stat[bytes.LastIndexByte(stat, ')')+1:]), " %c %d", &state, &parent)
	return state, parent
}
