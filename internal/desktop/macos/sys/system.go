//go:build darwin || linux

package sys

import (
	"bytes"
	"encoding/binary"
	"math"
	"unsafe"

	"deskhand/internal/desktop"
)

type procAPI struct {
	Info func(pid, flavor int32, arg uint64, buffer *shortInfo, size int32) int32 `c:"proc_pidinfo"`
	Path func(pid int32, buffer []byte, size uint32) int32                        `c:"proc_pidpath"`
	List func(buffer []int32, size int32) int32                                   `c:"proc_listallpids"`

	Sysctl func(name []int32, count uint32, old []byte, size *uint, update uintptr, updateSize uint) int32 `c:"sysctl"`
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

	ctlKern       = 1       // CTL_KERN
	kernProcArgs2 = 49      // KERN_PROCARGS2
	maxArguments  = 1 << 20 // ARG_MAX
)

// A Process is a running program.
type Process struct {
	Parent, UID int
	Command     string // the first 16 bytes of its name
	Path        string // any of its file's names, or empty if that is gone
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

// Started returns the path that a process was started by, and its arguments. It
// tells nothing of another user's process.
func (l *Lib) Started(pid int) (path string, args []string) {
	api, err := l.procs()
	if err != nil || pid <= 0 || pid > math.MaxInt32 {
		return "", nil
	}
	// A buffer that is too small would get the end of the data, and no error.
	buffer, size := make([]byte, maxArguments), uint(maxArguments)
	if api.Sysctl([]int32{ctlKern, kernProcArgs2, int32(pid)}, 3, buffer, &size, 0, 0) != 0 {
		return "", nil
	}
	return parseArguments(buffer[:min(size, maxArguments)])
}

// parseArguments reads a count, the path, padding and that many arguments. The
// environment follows them, and is left alone.
func parseArguments(data []byte) (path string, args []string) {
	if len(data) < 4 {
		return "", nil
	}
	first, rest, _ := bytes.Cut(data[4:], []byte{0})
	rest = bytes.TrimLeft(rest, "\x00")
	for count := int(binary.NativeEndian.Uint32(data)); len(args) < count && len(rest) > 0; {
		var arg []byte
		arg, rest, _ = bytes.Cut(rest, []byte{0})
		args = append(args, string(arg))
	}
	return string(first), args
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
