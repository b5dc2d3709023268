//go:build windows

package win32

import (
	"errors"
	"math"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/winapi"
)

// inProcess calls f with the weakest handle of a running process.
func inProcess(pid int, f func(windows.Handle) error) error {
	if pid <= 0 || pid > math.MaxUint32 {
		return windows.ERROR_INVALID_PARAMETER
	}
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return err
	}
	defer windows.CloseHandle(process) //nolint:errcheck // The handle is ours.
	return f(process)
}

func inToken(pid int, f func(windows.Token) error) error {
	return inProcess(pid, func(process windows.Handle) error {
		var token windows.Token
		if err := windows.OpenProcessToken(process, windows.TOKEN_QUERY, &token); err != nil {
			return err
		}
		defer token.Close()
		return f(token)
	})
}

// programName returns the file name of a process's program, or "".
func programName(pid int) string {
	path := make([]uint16, 1024)
	size := uint32(len(path))
	if inProcess(pid, func(p windows.Handle) error { return windows.QueryFullProcessImageName(p, 0, &path[0], &size) }) == nil {
		return filepath.Base(windows.UTF16ToString(path))
	}
	// The system's own prompts cannot be opened, and must be known by name all the more.
	entry, _ := processEntry(pid)
	return windows.UTF16ToString(entry.ExeFile[:])
}

func processEntry(pid int) (windows.ProcessEntry32, bool) {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return windows.ProcessEntry32{}, false
	}
	defer windows.CloseHandle(snapshot) //nolint:errcheck // The handle is ours.
	entry := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
	for err = windows.Process32First(snapshot, &entry); err == nil; err = windows.Process32Next(snapshot, &entry) {
		if int(entry.ProcessID) == pid {
			return entry, true
		}
	}
	return windows.ProcessEntry32{}, false
}

// integrity returns a token's integrity level.
func integrity(token windows.Token) (uint32, error) {
	var info [16]uint64 // a TOKEN_MANDATORY_LABEL and its SID
	var size uint32
	if err := winapi.GetTokenInformation.Do(uintptr(token), windows.TokenIntegrityLevel, uintptr(unsafe.Pointer(&info)), unsafe.Sizeof(info), uintptr(unsafe.Pointer(&size))); err != nil {
		return 0, err
	}
	sid := (*windows.Tokenmandatorylabel)(unsafe.Pointer(&info)).Label.Sid
	return sid.SubAuthority(uint32(sid.SubAuthorityCount()) - 1), nil
}

// outranks reports whether a process has a higher integrity level than this one.
// Windows then drops input to it, and SendInput still reports success.
func outranks(pid int) bool {
	own, err := integrity(windows.GetCurrentProcessToken())
	if err != nil {
		return false
	}
	var other uint32
	err = inToken(pid, func(token windows.Token) (err error) {
		other, err = integrity(token)
		return err
	})
	return other > own || errors.Is(err, windows.ERROR_ACCESS_DENIED)
}

// reach is [handle] for a window that is to be read or driven.
func reach(w desktop.Window) (winapi.HWND, error) {
	h, err := handle(w)
	if err == nil && outranks(h.PID()) {
		return 0, desktop.PermissionMissing.Errorf("%s runs as an administrator or as another user, and Windows keeps deskhand's input and reads from it. "+
			"Ask the person to do this step, or to start the app without those rights", w.App)
	}
	return h, err
}

// started returns when a process began, or zero.
func started(pid int) int64 {
	var created, unused windows.Filetime
	if inProcess(pid, func(p windows.Handle) error { return windows.GetProcessTimes(p, &created, &unused, &unused, &unused) }) != nil {
		return 0
	}
	return created.Nanoseconds()
}

func (system) Process(pid int) (desktop.Process, error) {
	entry, ok := processEntry(pid)
	if !ok || pid == 0 {
		return desktop.Process{}, desktop.NotFound.Errorf("no process has pid %d. Call list_apps", pid)
	}
	p := desktop.Process{PID: pid, Parent: int(entry.ParentProcessID), Name: windows.UTF16ToString(entry.ExeFile[:])}
	// Windows keeps the pid of a parent that has ended, and gives it to a new process.
	if own := started(pid); own != 0 && started(p.Parent) > own {
		p.Parent = 0
	}
	_ = inToken(pid, func(token windows.Token) error { // A process that cannot be asked is not ours.
		theirs, err := token.GetTokenUser()
		if err != nil {
			return err
		}
		ours, err := windows.GetCurrentProcessToken().GetTokenUser()
		p.Mine = err == nil && ours.User.Sid.Equals(theirs.User.Sid)
		return err
	})
	return p, nil
}

func (s system) Kill(pid int) error {
	if _, err := s.Process(pid); err != nil {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_TERMINATE, false, uint32(pid))
	if err == nil {
		defer windows.CloseHandle(process) //nolint:errcheck // The handle is ours.
		err = windows.TerminateProcess(process, 1)
	}
	if err != nil {
		return desktop.PermissionMissing.Errorf("Windows would not end process %d (%w). Ask the person to close it", pid, err)
	}
	return nil
}
