//go:build darwin || linux

package macos

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"deskhand/internal/desktop"
)

// Installed implements [desktop.Launcher].
func (m *mac) Installed(ctx context.Context) ([]desktop.App, error) {
	var apps []desktop.App
	var visit func(path string, depth int)
	visit = func(path string, depth int) {
		name, isBundle := strings.CutSuffix(filepath.Base(path), ".app")
		if isBundle {
			info := m.lib.BundleInfo(path)
			aliases := []string{info.Text("CFBundleDisplayName"), info.Text("CFBundleName"), info.Text("CFBundleExecutable")}
			aliases = slices.Compact(slices.DeleteFunc(aliases, func(alias string) bool { return alias == "" || alias == name }))
			if id := info.Text("CFBundleIdentifier"); id != "" {
				apps = append(apps, desktop.App{ID: id, Name: name, Path: path, Aliases: aliases})
			}
			return
		}
		if depth == 0 || ctx.Err() != nil {
			return
		}
		entries, _ := os.ReadDir(path) // A file, or a folder that is missing, holds no app.
		for _, entry := range entries {
			visit(filepath.Join(path, entry.Name()), depth-1)
		}
	}
	for _, folder := range m.appFolders {
		visit(folder, 2) // Utilities, and the folders of suites, lie one level down.
	}
	return apps, ctx.Err()
}

// Launch implements [desktop.Launcher]. The pid is 0 if it cannot be found.
func (m *mac) Launch(ctx context.Context, app desktop.App, opts desktop.LaunchOptions) (int, error) {
	for _, item := range opts.Open {
		if strings.HasPrefix(item, "-") {
			return 0, desktop.InvalidArguments.Errorf("%.60q is neither a URL nor a full path. Give one of those", item)
		}
	}
	if len(opts.Files) > 0 {
		return m.spawn(app, opts)
	}
	args := []string{"-g", "-a", app.Path} // -g leaves the app in the background.
	if opts.NewInstance {
		args = append(args, "-n")
	}
	args = append(args, opts.Open...)
	if len(opts.Args) > 0 {
		args = append(append(args, "--args"), opts.Args...)
	}
	if output, err := exec.CommandContext(ctx, m.open, args...).CombinedOutput(); err != nil {
		return 0, cmp.Or(ctx.Err(), desktop.NotActionable.Errorf("macOS did not start %q: %.200q (%w). Use list_apps",
			app.Name, bytes.TrimSpace(output), err))
	}
	program := m.lib.BundleInfo(app.Path).Text("CFBundleExecutable")
	for _, pid := range m.lib.PIDs() {
		process, _ := m.lib.Process(int(pid))
		// The bundle may run from another place than the one that it is listed in. The
		// kernel keeps the first bytes of a program's name.
		if process.UID == os.Getuid() && process.Command != "" && strings.HasPrefix(program, process.Command) &&
			filepath.Base(bundleOf(m.program(int(pid), process))) == filepath.Base(app.Path) {
			return int(pid), nil
		}
	}
	return 0, nil
}

// spawn starts an app's program itself, because Launch Services passes on no
// descriptors. Such an app may bring itself to the front.
func (m *mac) spawn(app desktop.App, opts desktop.LaunchOptions) (int, error) {
	program := app.Path
	if name := m.lib.BundleInfo(app.Path).Text("CFBundleExecutable"); name != "" {
		program = filepath.Join(app.Path, "Contents", "MacOS", name)
	}
	cmd := exec.Command(program, slices.Concat(opts.Args, opts.Open)...) // The app outlives the call.
	cmd.ExtraFiles, cmd.SysProcAttr = opts.Files, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return 0, desktop.NotActionable.Errorf("%q did not start (%w). Use list_apps", app.Name, err)
	}
	go func() { _ = cmd.Wait() }() // This only reaps it.
	return cmd.Process.Pid, nil
}

// Process implements [desktop.Processes].
func (m *mac) Process(pid int) (desktop.Process, error) {
	p, err := m.lib.Process(pid)
	if err != nil {
		return desktop.Process{}, err
	}
	return desktop.Process{PID: pid, Parent: p.Parent, Name: programName(p), Mine: p.UID == os.Getuid()}, nil
}

// CommandLine implements [desktop.CommandLines].
func (m *mac) CommandLine(pid int) string {
	_, args := m.lib.Started(pid)
	return strings.Join(args, " ")
}

// Kill implements [desktop.Processes].
func (m *mac) Kill(pid int) error {
	// This also keeps out zero and below, which would name whole groups.
	if _, err := m.lib.Process(pid); err != nil {
		return err
	}
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
		return desktop.NotActionable.Errorf("macOS did not end process %d (%w). Ask the person to quit it", pid, err)
	}
	return nil
}
