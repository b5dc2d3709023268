//go:build !windows

package install

import "os"

func symlink(target, path string) error { return os.Symlink(target, path) }
