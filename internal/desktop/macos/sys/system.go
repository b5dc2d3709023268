//go:build darwin || linux

package sys

import (
	"bytes"
	"math"
	"unsafe"

	"deskhand/internal/desktop"
)

type procAPI struct {
	Info func(pid, flavor int32, arg uint64, buffer *shortInfo, size int32) int32 `c:"proc_pidinfo"`
	Path func(pid int32, buffer []byte, size uint32) int32                        `c:"proc_pidpath"`
	List func(buffer []int32, size int32) int32                                   `c:"proc_listallpids"`
}

// shortInfo is a struct proc_bsdshortinfo, which any user may read of any process.
type shortInfo struct {
	_       uint32 // pid
	parent  uint32
	_       uint32 // process group
	status  uint32
	command [16]byte
	_       uint32 // flags
	uid     uint32
	_       [6]uint32
}

const (
	flavorShortInfo = 13   // PROC_PIDT_SHORTBSDINFO
	statusZombie    = 5    // SZOMB
	maxPath         = 4096 // PROC_PIDPATHINFO_MAXSIZE
)

// A Process is a running program.
type Process struct {
	Parent, UID int
	Command     string // the first 16 bytes of its name
	Path        string // empty if its file is gone
}

// Process describes a process, and is [desktop.NotFound] if it does not run.
func (l *Lib) Process(pid int) (Process, error) {
	api, err := l.procs()
	if err != nil {
		return Process{}, err
	}
	var info shortInfo
	const size = int32(unsafe.Sizeof(info))
	if pid <= 0 || pid > math.MaxInt32 || api.Info(int32(pid), flavorShortInfo, 0, &info, size) != size || info.status == statusZombie {
		return Process{}, desktop.NotFound.Errorf("no process %d is running. Use list_apps", pid)
	}
	path := make([]byte, maxPath)
	length := api.Path(int32(pid), path, maxPath)
	command, _, _ := bytes.Cut(info.command[:], []byte{0})
	return Process{Parent: int(info.parent), UID: int(info.uid), Command: string(command), Path: string(path[:max(length, 0)])}, nil
}

// PIDs lists the running processes, newest first.
func (l *Lib) PIDs() []int32 {
	api, err := l.procs()
	if err != nil {
		return nil
	}
	const room = 16384
	pids := make([]int32, room)
	return pids[:min(max(api.List(pids, 4*room), 0), room)]
}

// holderAPI is private to Apple, and callers can do without it.
type holderAPI struct {
	Responsible func(pid int32) int32 `c:"responsibility_get_pid_responsible_for_pid"`
}

// Responsible returns the process whose privacy grants count for pid, or 0.
func (l *Lib) Responsible(pid int) int {
	api, err := l.holder()
	if err != nil {
		return 0
	}
	return max(int(api.Responsible(int32(pid))), 0)
}

type toolboxAPI struct {
	IsSecureEventInputEnabled func() bool
	CopySymbolicHotKeys       func(array *ref) int32
}

// SecureInput reports whether any process has turned secure input on.
func (l *Lib) SecureInput() (bool, error) {
	api, err := l.toolbox()
	if err != nil {
		return false, err
	}
	l.toolboxMu.Lock()
	defer l.toolboxMu.Unlock()
	return api.IsSecureEventInputEnabled(), nil
}

// A HotKey is a key code with its modifiers.
type HotKey struct {
	Code  uint16
	Flags Flags
}

// HotKeys lists the system shortcuts that are turned on in System Settings.
func (l *Lib) HotKeys() ([]HotKey, error) {
	api, err := l.toolbox()
	if err != nil {
		return nil, err
	}
	l.toolboxMu.Lock()
	defer l.toolboxMu.Unlock()
	var array ref
	if status := api.CopySymbolicHotKeys(&array); status != 0 {
		return nil, desktop.Unsupported.Errorf("macOS did not list its keyboard shortcuts (status %d). Use invoke_menu", status)
	}
	// These are Carbon's cmdKey, shiftKey, optionKey, controlKey and kEventKeyModifierFnMask.
	bits := map[int]Flags{1 << 8: FlagCommand, 1 << 9: FlagShift, 1 << 11: FlagOption, 1 << 12: FlagControl, 1 << 17: FlagFn}
	var keys []HotKey
	for _, d := range only[Dict](l.take(nil, array)) {
		if !d.True("kHISymbolicHotKeyEnabled") {
			continue
		}
		key := HotKey{Code: uint16(d.Int("kHISymbolicHotKeyCode"))}
		for bit, flag := range bits {
			if d.Int("kHISymbolicHotKeyModifiers")&bit != 0 {
				key.Flags |= flag
			}
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// objcAPI sends messages that take no argument and return a pointer or an integer.
type objcAPI struct {
	Class    func(name string) uintptr              `c:"objc_getClass"`
	Selector func(name string) uintptr              `c:"sel_registerName"`
	Send     func(object, selector uintptr) uintptr `c:"objc_msgSend"`
	PushPool func() uintptr                         `c:"objc_autoreleasePoolPush"`
	PopPool  func(pool uintptr)                     `c:"objc_autoreleasePoolPop"`
}

// PasteboardChanges returns how often the clipboard has been filled. It reads
// none of the content, so macOS shows no paste alert.
func (l *Lib) PasteboardChanges() (uint64, error) {
	api, err := l.objc()
	if err != nil {
		return 0, err
	}
	// Looking up one of AppKit's symbols loads it, and so its classes.
	if l.resolve(appKit, "NSPasteboardTypeString") == 0 {
		return 0, missing("NSPasteboardTypeString", appKit)
	}
	defer l.begin().end()
	// A message to nil returns nil.
	board := api.Send(api.Class("NSPasteboard"), api.Selector("generalPasteboard"))
	if board == 0 {
		return 0, errNoSession()
	}
	return uint64(api.Send(board, api.Selector("changeCount"))), nil
}
