package sandbox

import (
	_ "embed" // for the keeper's script
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// The keeper is a shell script so that it needs no hook in the owner's program,
// which may be a test binary, and survives that program being replaced.
//
//go:embed keeper.sh
var keeperScript string

// A keeper is the process that clears a desktop away.
type keeper struct {
	cmd      *exec.Cmd
	lifeline io.WriteCloser
}

// startKeeper starts the keeper of the desktop in dir. It has its own process
// group and a bare environment, so that whatever ends the owner spares it, be
// that a terminal or the keeper of an enclosing desktop.
func startKeeper(dir string) (*keeper, error) {
	cmd := exec.Command("/bin/sh", "-c", `eval "$SCRIPT"`, "deskhand-keeper", dir, dirVariable+"="+dir) // It must outlive us.
	cmd.Env = []string{"PATH=/usr/bin:/bin:/run/current-system/sw/bin", "SCRIPT=" + keeperScript}
	cmd.Dir = "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &keeper{cmd, lifeline}, cmd.Start()
}

// adopt tells the keeper the pid of the X server.
func (k *keeper) adopt(server int) error {
	_, err := fmt.Fprintln(k.lifeline, server)
	return err
}

// clear returns once the desktop is gone.
func (k *keeper) clear() error {
	_ = k.lifeline.Close()
	if err := k.cmd.Wait(); err != nil {
		return fmt.Errorf("clear the private desktop away: %w", err)
	}
	return nil
}
