//go:build windows

package winapi

import (
	"context"
	"errors"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"deskhand/internal/desktop"
)

// sendTimeout is the longest that one message waits for its app.
const sendTimeout = 10 * time.Second

// A Sender sends messages and waits for their answers. After the first failure
// that would repeat, it sends nothing more and every answer is zero.
type Sender struct {
	deadline time.Time
	ended    func() error
	err      error
}

// NewSender returns a Sender that works until ctx ends. It cannot break off a
// message that is under way, except at ctx's deadline.
func NewSender(ctx context.Context) *Sender {
	deadline, _ := ctx.Deadline()
	return &Sender{deadline: deadline, ended: ctx.Err}
}

// Err returns what stopped the Sender, if anything did.
func (s *Sender) Err() error {
	if s.err == nil {
		s.err = s.ended()
	}
	return s.err
}

// Send returns the answer to a message. Windows copies what the arguments of
// its own messages point to between the processes.
//
//go:uintptrescapes
func (s *Sender) Send(h HWND, message uint32, wParam, lParam uintptr) int {
	if s.Err() != nil {
		return 0
	}
	wait := sendTimeout
	if !s.deadline.IsZero() {
		wait = max(min(wait, time.Until(s.deadline)), 0) + time.Millisecond
	}
	var answer int
	ok, err := SendMessageTimeout.Try(uintptr(h), uintptr(message), wParam, lParam,
		SMTOAbortIfHung|SMTOErrorOnExit, uintptr(wait.Milliseconds()), uintptr(unsafe.Pointer(&answer)))
	if ok == 0 && h.Exists() {
		s.err = Refusal(err)
	}
	return int(int32(answer))
}

// Refusal words the failure of a message.
func Refusal(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, windows.ERROR_ACCESS_DENIED):
		return desktop.PermissionMissing.Errorf("Windows blocks messages to this app, which runs with more rights than deskhand. Ask the person to do this step")
	case errors.Is(err, windows.ERROR_INVALID_WINDOW_HANDLE):
		return desktop.ErrWindowClosed
	default:
		return desktop.NotResponding.Errorf("the app is not answering. Try again later")
	}
}
