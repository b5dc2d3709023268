//go:build unix

package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"deskhand/internal/config"
)

// maxSocketPath is below the size of sun_path on every Unix.
const maxSocketPath = 100

// socketPath lies beside the lock, unless that path is too long for a socket.
func socketPath(base string) string {
	if path := base + ".sock"; len(path) <= maxSocketPath {
		return path
	}
	// One home may be spelt in several ways.
	if dir, err := filepath.EvalSymlinks(filepath.Dir(base)); err == nil {
		base = filepath.Join(dir, filepath.Base(base))
	}
	return filepath.Join(config.RuntimeBase(), config.ShortName(base)+".sock")
}

// listen opens the endpoint for base, for this user alone. The caller holds its lock.
func listen(base string) (net.Listener, error) {
	path := socketPath(base)
	if err := config.MakePrivate(filepath.Dir(path)); err != nil {
		return nil, err
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	l, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// dial connects to the endpoint for base. It is [ErrNotRunning] if nobody listens.
func dial(ctx context.Context, base string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socketPath(base))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ENOTDIR) {
		return nil, ErrNotRunning
	}
	return conn, err
}

// peer returns the process at the other end, and an error if it is another user's.
func peer(conn net.Conn) (pid int, err error) {
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return 0, errors.New("not a socket")
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return 0, err
	}
	var uid int
	if failed := raw.Control(func(fd uintptr) { pid, uid, err = credentials(int(fd)) }); failed != nil {
		return 0, failed
	}
	if err == nil && uid != os.Getuid() {
		err = fmt.Errorf("the other end belongs to user %d", uid)
	}
	return pid, err
}

// detach makes cmd outlive this process and its terminal.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
