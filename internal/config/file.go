package config

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileSize = 1 << 20
	lockTimeout = 5 * time.Second
)

// readFile returns the file as UTF-8. A missing file is an empty one.
func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Readlink(path); err == nil {
			return nil, errors.New("it is a link to a file that does not exist")
		}
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > maxFileSize:
		return nil, errors.New("it is not a plain file of at most 1 MiB")
	}
	var raw []byte
	err = whenFree(func() (err error) { raw, err = os.ReadFile(path); return err })
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	doc, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	return doc, err
}

// lockFile keeps other deskhand processes from saving until unlock is called.
func lockFile(path string) (unlock func(), err error) {
	dir := filepath.Dir(path)
	if err := MakeDir(dir); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	lock := flock.New(filepath.Join(dir, ".config.lock"))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return nil, fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	return func() { _ = lock.Unlock() }, nil
}

// target returns the file that path links to, as in a folder of dotfiles.
func target(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// writeFile replaces the file in one step, readable by its owner alone.
func writeFile(path string, doc []byte) error {
	path = target(path)
	f, err := os.CreateTemp(filepath.Dir(path), ".config-*.tmp")
	if err != nil {
		return err
	}
	_, err = f.Write(doc)
	if err = errors.Join(err, f.Sync(), f.Close()); err == nil {
		err = whenFree(func() error { return os.Rename(f.Name(), path) })
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}
