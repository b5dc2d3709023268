//go:build unix

package config

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
)

// RuntimeBase returns a short path for this user's sockets. It reads no
// variable, because hosts strip XDG_RUNTIME_DIR and TMPDIR and private desktops
// replace them.
func RuntimeBase() string {
	uid := strconv.Itoa(os.Getuid())
	if session := filepath.Join("/run/user", uid); ownedDir(session) == nil {
		return filepath.Join(session, "deskhand")
	}
	if runtime.GOOS == "darwin" { // macOS clears /tmp of files that lie unused for three days.
		return "/var/tmp/deskhand-" + uid
	}
	return "/tmp/deskhand-" + uid
}

// MakeDir creates dir and its missing parents for their owner alone. A folder
// that exists is left as it is.
func MakeDir(dir string) error { return os.MkdirAll(dir, 0o700) }

// MakePrivate creates dir for its owner alone. It refuses a folder that another
// user could have planted, as anyone can under /tmp.
func MakePrivate(dir string) error {
	if base := RuntimeBase(); filepath.Dir(dir) == base {
		if err := MakePrivate(base); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := ownedDir(dir); err != nil {
		return err
	}
	return os.Chmod(dir, 0o700) //nolint:gosec // A folder needs its search bit.
}

func ownedDir(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || !info.IsDir() || int(stat.Uid) != os.Getuid() {
		return fmt.Errorf("%s is not a folder of this user", dir)
	}
	return nil
}

// whenFree just calls use: here an open file holds nobody up.
func whenFree(use func() error) error { return use() }
