package daemon

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
)

const (
	startTimeout = 20 * time.Second
	stopTimeout  = 10 * time.Second
	lockInterval = 2 * time.Millisecond // A file lock offers no wait that can be cancelled.
	maxLogSize   = 1 << 20
	attempts     = 5
)

// Ready is the line that a started daemon prints once its socket takes
// connections. Any other line is the reason why it gave up.
const Ready = "ready"

// Dial opens a control connection to a running daemon, or is [ErrNotRunning].
func (p Place) Dial(ctx context.Context) (*Conn, error) {
	return connect(ctx, p.base(), hello{Build: p.Build})
}

// Start opens a control connection, and first starts the daemon if none runs.
func (p Place) Start(ctx context.Context) (*Conn, error) {
	return p.start(ctx, hello{})
}

func (p Place) start(ctx context.Context, h hello) (*Conn, error) {
	h.Build, h.Replace = p.Build, true
	for attempt := range attempts {
		conn, err := connect(ctx, p.base(), h)
		if err == nil && attempt == 0 {
			conn, err = p.offerGrants(ctx, conn, h)
		}
		if !errors.Is(err, ErrNotRunning) {
			return conn, err
		}
		if err := p.spawn(ctx); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			return nil, desktop.NoDesktop.Errorf("the deskhand daemon could not start: %w. Run `deskhand doctor`", err)
		}
	}
	return nil, p.unsteady()
}

func (p Place) unsteady() error {
	return desktop.NoDesktop.Errorf("the deskhand daemon ends as soon as it starts. See %s", p.LogFile())
}

// spawn returns once a daemon listens. Of several that are started at once, one
// takes the lock and the others leave when it listens.
func (p Place) spawn(ctx context.Context) error {
	cmd, err := p.command()
	if err != nil {
		return err
	}
	log, err := p.openLog()
	if err != nil {
		return err
	}
	defer log.Close()
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	defer r.Close()
	cmd.Stdout, cmd.Stderr = w, log
	err = cmd.Start()
	_ = w.Close()
	if err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()

	said := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(r).ReadString('\n')
		said <- strings.TrimSpace(line)
	}()
	select {
	case line := <-said:
		switch line {
		case Ready:
			return nil
		case "":
			line = "it ended at once, see " + p.LogFile()
		}
		return errors.New(line)
	case <-time.After(startTimeout):
		return fmt.Errorf("it was not ready after %v, see %s", startTimeout, p.LogFile())
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p Place) command() (*exec.Cmd, error) {
	argv := p.Command
	if len(argv) == 0 {
		self, err := os.Executable()
		if err != nil {
			return nil, err
		}
		argv = []string{self, "daemon"}
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	// The daemon serves every client, so it keeps neither the folder nor the
	// overrides of the one that happens to start it.
	cmd.Dir = string(os.PathSeparator)
	cmd.Env = append(slices.Clone(p.Env), p.Dirs.Env()...)
	for name := range config.ReadOverrides(func(name string) string { return lookup(p.Env, name) }) {
		cmd.Env = append(cmd.Env, config.Variable(name)+"=")
	}
	detach(cmd)
	return cmd, nil
}

func (p Place) openLog() (*os.File, error) {
	if err := config.MakeDir(p.Dirs.Data); err != nil {
		return nil, err
	}
	if info, err := os.Stat(p.LogFile()); err == nil && info.Size() > maxLogSize {
		_ = os.Rename(p.LogFile(), p.LogFile()+".old") // Windows declines while another daemon has it open.
	}
	return os.OpenFile(p.LogFile(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
}

// Stop ends the daemon, by force if it does not answer, and returns its pid once
// it has let go of the desktop. It is [ErrNotRunning] if there is none.
func (p Place) Stop(ctx context.Context) (pid int, err error) {
	polite, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	conn, err := p.Dial(polite)
	if silent, ok := errors.AsType[silentError](err); ok {
		pid = silent.pid
	} else if err != nil {
		return 0, err
	} else {
		defer conn.Close()
		pid = conn.PID
		_ = conn.Ask(polite, askStop, nil, nil) // What counts is that it leaves.
		select {
		case <-conn.Done():
			return pid, nil
		case <-polite.Done():
		}
	}
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	return pid, p.kill(ctx, pid)
}

func (p Place) kill(ctx context.Context, pid int) error {
	if pid <= 0 {
		return errors.New("the daemon does not answer, and its process cannot be seen from here")
	}
	process, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	if err := process.Kill(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	lock := flock.New(p.base() + ".lock")
	if _, err := lock.TryLockContext(ctx, lockInterval); err != nil {
		return fmt.Errorf("waiting for pid %d to end: %w", pid, err)
	}
	return lock.Unlock()
}
