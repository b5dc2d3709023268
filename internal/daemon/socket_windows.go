package daemon

import (
	"context"
	"net"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"

	"deskhand/internal/desktop"
)

func noPipe() error { return desktop.Unsupported.Errorf("this build has no named pipe for the daemon") }

// listen opens the endpoint for base, for this user alone. The caller holds its lock.
func listen(string) (net.Listener, error) { return nil, noPipe() }

// dial connects to the endpoint for base. It is [ErrNotRunning] if nobody listens.
func dial(context.Context, string) (net.Conn, error) { return nil, noPipe() }

// peer returns the process at the other end, and an error if it is another user's.
func peer(net.Conn) (pid int, err error) { return 0, noPipe() }

// detach makes cmd outlive this process and its terminal.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
