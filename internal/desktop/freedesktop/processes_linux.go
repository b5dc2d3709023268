package freedesktop

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"deskhand/internal/desktop"
)

// Processes reaches running programs through /proc.
type Processes struct{}

// Process implements [desktop.Processes]. One that has ended but was not yet reaped does not run.
func (Processes) Process(pid int) (desktop.Process, error) {
	dir := "/proc/" + strconv.Itoa(pid)
	data, err := os.ReadFile(dir + "/stat")
	stat := string(data)
	start, end := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	fields := strings.Fields(stat[end+1:])
	var info unix.Stat_t
	if err != nil || start < 0 || len(fields) < 2 || fields[0] == "Z" || unix.Stat(dir, &info) != nil {
		return desktop.Process{}, desktop.NotFound.Errorf("no process has pid %d. Call list_apps", pid)
	}
	parent, err := strconv.Atoi(fields[1])
	return desktop.Process{PID: pid, Parent: parent, Name: stat[start+1 : end], Mine: int(info.Uid) == os.Getuid()}, err
}

// CommandLine implements [desktop.CommandLines].
func (Processes) CommandLine(pid int) string {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline") // A process that has ended has none.
	return strings.ReplaceAll(string(data), "\x00", " ")
}

// Kill implements [desktop.Processes].
func (Processes) Kill(pid int) error { return unix.Kill(pid, unix.SIGKILL) }
