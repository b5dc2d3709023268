//go:build linux

package x11

import (
	"context"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"deskhand/internal/desktop"
)

const (
	guardVariable = "DESKHAND_X11_GUARD" // holds the name of the owner to clean up after
	guardName     = "deskhand-guard"
	guardPatience = 5 * time.Second
)

// The guard is this same program, started again. It must take over before main
// does, whichever program has the package built in.
func init() { //nolint:gochecknoinits // It only compares a string, unless this process is the guard.
	if len(os.Args) == 1 && os.Args[0] == guardName {
		os.Exit(runGuard(os.Getenv(guardVariable)))
	}
}

// A guard is a second process that sweeps when ours ends without having done so.
type guard struct {
	cmd  *exec.Cmd
	life io.Closer // the guard wakes when this closes, as it does when we die
}

func startGuard(opts Options, owner string) (*guard, error) {
	cmd := &exec.Cmd{Path: "/proc/self/exe", Args: []string{guardName}, Dir: "/"}
	cmd.Env = append(os.Environ(), guardVariable+"="+owner, "DISPLAY="+opts.Display, "XAUTHORITY="+opts.Authority, "GOMAXPROCS=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // It must outlive a kill of our process group.
	life, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &guard{cmd, life}, cmd.Start()
}

// dismiss ends a guard that has nothing left to do.
func (g *guard) dismiss() {
	_ = g.cmd.Process.Kill() // It may have been ended already.
	_ = g.cmd.Wait()
}

// release has the guard sweep now, and does not wait for that.
func (g *guard) release() {
	_ = g.life.Close()
	go func() { _ = g.cmd.Wait() }()
}

func runGuard(owner string) (status int) {
	signal.Ignore(syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM)
	_, _ = io.Copy(io.Discard, os.Stdin) // However it ends, the owner is gone.
	ctx, cancel := context.WithTimeout(context.Background(), guardPatience)
	defer cancel()
	c, err := connect(ctx, OptionsFromEnv(os.Getenv))
	if err != nil {
		return 1
	}
	if name, err := c.atom(ctx, owner); err == nil {
		j, _ := readJournal(ctx, c, name) // The sweep meets the same error.
		j.releasePerson(c)
		j.closeMenus(ctx, c)
	}
	for {
		// The server may learn of the owner's death later than we do.
		alive, err := sweep(ctx, c, owner)
		if err == nil && !alive[owner] {
			return 0
		}
		if err != nil || desktop.Pause(ctx, 5*time.Millisecond) != nil {
			return 1
		}
	}
}
