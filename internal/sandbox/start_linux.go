package sandbox

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"deskhand/internal/desktop"
)

// startTimeout allows for a first start on a slow, busy machine.
const startTimeout = time.Minute

// maxSide is the longest side of a screen that X11 can address.
const maxSide = 1<<15 - 1

// Start returns a desktop that is ready for apps. ctx bounds the start only: the
// desktop lives until [Desktop.Close] or the end of this process.
func Start(ctx context.Context, opts Options) (*Desktop, error) {
	size := cmp.Or(opts.Size, image.Pt(1920, 1080))
	if !size.In(image.Rect(1, 1, maxSide+1, maxSide+1)) {
		return nil, desktop.InvalidArguments.Errorf("a screen cannot be %dx%d. Give sides from 1 to %d", size.X, size.Y, maxSide)
	}
	manager := strings.Fields(cmp.Or(strings.TrimSpace(opts.WindowManager), "openbox"))
	programs := []string{"Xvfb", "dbus-daemon", manager[0]}
	if manager[0] == NoWindowManager {
		manager, programs = nil, programs[:2]
	}
	if err := Require(programs...); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "deskhand-")
	if err != nil {
		return nil, desktop.NoDesktop.Errorf("the private desktop has no folder: %w. Set TMPDIR to a writable one", err)
	}
	k, err := startKeeper(dir)
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	d := &Desktop{dir: dir}
	d.close = func() error {
		err := k.clear()
		for _, part := range d.parts {
			_ = part.Process.Kill() // The keeper has done so, unless it was killed itself.
			_ = part.Wait()
		}
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := d.boot(ctx, k, size, manager, opts); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *Desktop) boot(ctx context.Context, k *keeper, size image.Point, manager []string, opts Options) error {
	if err := d.furnish(opts.Env); err != nil {
		return err
	}
	if err := d.startServer(ctx, k, size); err != nil {
		return err
	}
	if err := d.startBus(ctx, opts.Services); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return d.startAccessibility(ctx, !opts.AccessibilityOff) })
	if manager != nil {
		group.Go(func() error { return d.startManager(ctx, manager) })
	}
	return group.Wait()
}

func (d *Desktop) processGroup() *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Setpgid: true}
	if d.server != nil {
		attr.Pgid = d.server.Process.Pid
	}
	return attr
}

// startPart starts one of the desktop's own programs, with its output in a log.
// It is not reaped before Close, so its pid cannot pass to another process.
func (d *Desktop) startPart(cmd *exec.Cmd) error {
	log, err := os.Create(d.logOf(cmd))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr, cmd.Dir = log, log, d.Home()
	if err := cmd.Start(); err != nil {
		return d.failed(cmd, err)
	}
	d.parts = append(d.parts, cmd)
	return nil
}

// startAnnouncing starts a part that writes its address to descriptor 3 when it
// is ready, and returns a function that waits for that line.
func (d *Desktop) startAnnouncing(cmd *exec.Cmd) (func(context.Context) (string, error), error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer w.Close()
	cmd.ExtraFiles = []*os.File{w}
	if err := d.startPart(cmd); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return func(ctx context.Context) (string, error) {
		defer r.Close()
		defer context.AfterFunc(ctx, func() { _ = r.Close() })()
		line, err := bufio.NewReader(r).ReadString('\n')
		if err != nil {
			return "", d.failed(cmd, cmp.Or(ctx.Err(), errExited))
		}
		return strings.TrimSpace(line), nil
	}, nil
}

var errExited = errors.New("it exited")

// exited reports whether a part has ended, without reaping it.
func exited(cmd *exec.Cmd) bool {
	var info unix.Siginfo
	err := unix.Waitid(unix.P_PID, cmd.Process.Pid, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil)
	return err == nil && info.Signo != 0
}

func (d *Desktop) logOf(cmd *exec.Cmd) string { return d.path("log", filepath.Base(cmd.Path)) }

// failed describes a part that did not start, with its last words.
func (d *Desktop) failed(cmd *exec.Cmd, cause error) error {
	if log, _ := os.ReadFile(d.logOf(cmd)); len(log) > 0 {
		cause = fmt.Errorf("%w, saying %q", cause, strings.TrimSpace(string(log[max(0, len(log)-600):])))
	}
	return desktop.NoDesktop.Errorf("the private desktop's %s did not start: %w. Check that it runs on this machine", cmd.Args[0], cause)
}
