package daemon

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
)

// pipeName is the same however the folder of base is spelt.
func pipeName(base string) string {
	if dir, err := filepath.EvalSymlinks(filepath.Dir(base)); err == nil {
		base = filepath.Join(dir, filepath.Base(base))
	}
	return `\\.\pipe\deskhand-` + config.ShortName(strings.ToLower(base))
}

type pipeAddr string

func (pipeAddr) Network() string  { return "pipe" }
func (a pipeAddr) String() string { return string(a) }

// A pipeConn is one end of a named pipe. Its handle is overlapped, so the file
// has deadlines and a read does not hold up a write.
type pipeConn struct {
	*os.File
	pid     int // of the other end
	foreign error
}

func (c *pipeConn) LocalAddr() net.Addr  { return pipeAddr(c.Name()) }
func (c *pipeConn) RemoteAddr() net.Addr { return pipeAddr(c.Name()) }

func newPipeConn(h windows.Handle, name string, otherEnd func(windows.Handle, *uint32) error) *pipeConn {
	var pid uint32
	err := errors.Join(otherEnd(h, &pid), checkOwner(h))
	return &pipeConn{File: os.NewFile(uintptr(h), name), pid: int(pid), foreign: err}
}

// checkOwner matters to a client: all users share the names of pipes, so another
// could have made ours first. Only this user can make one that this user owns.
func checkOwner(pipe windows.Handle) error {
	descriptor, err := windows.GetSecurityInfo(pipe, windows.SE_KERNEL_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return err
	}
	owner, _, err := descriptor.Owner()
	if err != nil {
		return err
	}
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err == nil && (owner == nil || !owner.Equals(user.User.Sid)) {
		err = fmt.Errorf("the other end belongs to user %s", owner)
	}
	return err
}

// A pipeListener always keeps one instance of the pipe waiting, so that its name
// is never free for another to take.
type pipeListener struct {
	name     string
	security *windows.SecurityAttributes
	closing  windows.Handle // an event
	close    sync.Once

	mu      sync.Mutex     // held by Accept
	waiting windows.Handle // zero once closed
}

// pipeSecurity admits this user alone. A daemon that runs as an administrator also
// shuts out the user's ordinary programs, which could gain its rights through it.
func pipeSecurity(elevated bool) (*windows.SECURITY_DESCRIPTOR, error) {
	descriptor, err := config.OwnerOnly()
	if err != nil || !elevated {
		return descriptor, err
	}
	return windows.SecurityDescriptorFromString(descriptor.String() + "S:(ML;;NWNR;;;HI)")
}

// listen opens the endpoint for base, for this user alone. The caller holds its lock.
func listen(base string) (net.Listener, error) {
	descriptor, err := pipeSecurity(windows.GetCurrentProcessToken().IsElevated())
	if err != nil {
		return nil, err
	}
	l := &pipeListener{name: pipeName(base), security: &windows.SecurityAttributes{SecurityDescriptor: descriptor}}
	l.security.Length = uint32(unsafe.Sizeof(*l.security))
	// Clients of the last daemon keep its pipe in being until they notice that it
	// has gone. So the pipe need not be new, but it must be this user's.
	if l.waiting, err = l.newInstance(); err != nil {
		return nil, fmt.Errorf("%s: %w", l.name, err)
	}
	if err = checkOwner(l.waiting); err == nil {
		l.closing, err = windows.CreateEvent(nil, 1, 0, nil)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", l.name, err), windows.CloseHandle(l.waiting))
	}
	return l, nil
}

func (l *pipeListener) newInstance() (windows.Handle, error) {
	const buffer = 1 << 16
	return windows.CreateNamedPipe(windows.StringToUTF16Ptr(l.name), windows.PIPE_ACCESS_DUPLEX|windows.FILE_FLAG_OVERLAPPED,
		windows.PIPE_TYPE_BYTE|windows.PIPE_REJECT_REMOTE_CLIENTS, windows.PIPE_UNLIMITED_INSTANCES, buffer, buffer, 0, l.security)
}

func (l *pipeListener) Accept() (net.Conn, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiting == 0 {
		return nil, net.ErrClosed
	}
	if err := l.awaitClient(); err != nil {
		return nil, err
	}
	next, err := l.newInstance()
	if err != nil {
		return nil, err
	}
	conn := newPipeConn(l.waiting, l.name, windows.GetNamedPipeClientProcessId)
	l.waiting = next
	return conn, nil
}

func (l *pipeListener) awaitClient() error {
	connected, err := windows.CreateEvent(nil, 1, 0, nil)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(connected) //nolint:errcheck // The handle is ours.
	// The system writes to this after the call has returned, so it must not move.
	overlapped := &windows.Overlapped{HEvent: connected}
	var pin runtime.Pinner
	pin.Pin(overlapped)
	defer pin.Unpin()
	err = windows.ConnectNamedPipe(l.waiting, overlapped)
	if errors.Is(err, windows.ERROR_IO_PENDING) {
		if which, _ := windows.WaitForMultipleObjects([]windows.Handle{connected, l.closing}, false, windows.INFINITE); which != windows.WAIT_OBJECT_0 {
			_ = windows.CancelIoEx(l.waiting, overlapped) // A client may just have come.
		}
		err = windows.GetOverlappedResult(l.waiting, overlapped, new(uint32), true)
	}
	switch {
	case errors.Is(err, windows.ERROR_OPERATION_ABORTED):
		return net.ErrClosed
	case errors.Is(err, windows.ERROR_PIPE_CONNECTED), errors.Is(err, windows.ERROR_NO_DATA):
		return nil // The client came first, and in the second case has left again.
	default:
		return err
	}
}

func (l *pipeListener) Close() (err error) {
	l.close.Do(func() {
		err = windows.SetEvent(l.closing)
		l.mu.Lock()
		defer l.mu.Unlock()
		err = errors.Join(err, windows.CloseHandle(l.waiting), windows.CloseHandle(l.closing))
		l.waiting = 0
	})
	return err
}

func (l *pipeListener) Addr() net.Addr { return pipeAddr(l.name) }

// busyLimit is how long every instance of a pipe may be taken before it counts
// as the remains of a daemon that has gone.
const busyLimit = time.Second

// dial connects to the endpoint for base. It is [ErrNotRunning] if nobody listens.
func dial(ctx context.Context, base string) (net.Conn, error) {
	// The other end may learn who we are, and may not act as us.
	const flags = windows.FILE_FLAG_OVERLAPPED | windows.SECURITY_SQOS_PRESENT | windows.SECURITY_IDENTIFICATION
	name := pipeName(base)
	for start := time.Now(); ; {
		h, err := windows.CreateFile(windows.StringToUTF16Ptr(name), windows.GENERIC_READ|windows.GENERIC_WRITE, 0, nil, windows.OPEN_EXISTING, flags, 0)
		busy := errors.Is(err, windows.ERROR_PIPE_BUSY)
		switch {
		case err == nil:
			return newPipeConn(h, name, windows.GetNamedPipeServerProcessId), nil
		case errors.Is(err, windows.ERROR_FILE_NOT_FOUND), busy && time.Since(start) > busyLimit:
			return nil, ErrNotRunning
		case errors.Is(err, windows.ERROR_ACCESS_DENIED):
			return nil, desktop.PermissionMissing.Errorf("the deskhand daemon runs as an administrator or as another user. Run `deskhand stop` with those rights")
		case !busy:
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		select {
		case <-time.After(lockInterval): // WaitNamedPipe cannot be cancelled either.
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// peer returns the process at the other end, and an error if it is another user's.
func peer(conn net.Conn) (pid int, err error) {
	pipe, ok := conn.(*pipeConn)
	if !ok {
		return 0, errors.New("not a pipe")
	}
	return pipe.pid, pipe.foreign
}

// detach makes cmd outlive this process and its terminal.
func detach(cmd *exec.Cmd) {
	var flags uint32 = windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP
	// A host may keep us in a job that ends with it. Asking to leave a job that
	// does not allow it would fail the start.
	job := new(windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION)
	var pin runtime.Pinner // The call takes its address as a number.
	pin.Pin(job)
	defer pin.Unpin()
	if windows.QueryInformationJobObject(0, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(job)), uint32(unsafe.Sizeof(*job)), nil) == nil &&
		job.BasicLimitInformation.LimitFlags&windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK != 0 {
		flags |= windows.CREATE_BREAKAWAY_FROM_JOB
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: flags}
}
