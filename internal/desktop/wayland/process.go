//go:build linux

package wayland

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// statOf returns the fields that follow a process's name in /proc, or none if it has ended.
func statOf(pid int) []string {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
}

// running reports whether a process's main thread has work to do.
func running(pid int) bool {
	fields := statOf(pid)
	return len(fields) > 0 && (fields[0] == "R" || fields[0] == "D")
}

// chromiumFile is mapped by every app that is built on Chromium.
const chromiumFile = "/resources.pak"

// loadsAny reports whether a process is known to have mapped a file with one of these in its path.
func loadsAny(pid int, names ...string) bool {
	files, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	return slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(files, []byte(name)) })
}

// startOf returns when a process started, or zero.
func startOf(pid int) time.Time {
	const startField, tick = 19, 10 * time.Millisecond
	fields := statOf(pid)
	var uptime unix.Timespec
	if len(fields) <= startField || unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) != nil {
		return time.Time{}
	}
	ticks, _ := strconv.Atoi(fields[startField])
	return time.Now().Add(time.Duration(ticks+1)*tick - time.Duration(uptime.Nano()))
}
