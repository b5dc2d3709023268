package daemon

import (
	"fmt"

	"golang.org/x/sys/windows"
)

// RecoverSession does nothing here: a process reaches its desktop without variables.
func RecoverSession() {}

// desktopName tells one user's sessions apart, which share the names of pipes. A
// daemon that an SSH login started would otherwise answer for the real desktop.
func desktopName([]string) string {
	var session uint32
	_ = windows.ProcessIdToSessionId(windows.GetCurrentProcessId(), &session) // A process may always ask about itself.
	return fmt.Sprint("session ", session)
}

func desktopStamp(string) string { return "" }
