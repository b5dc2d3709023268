package tools

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"deskhand/internal/desktop"
)

// files remembers the files that a client created, which are the only ones that
// it may overwrite.
type files struct {
	mu      sync.Mutex
	created map[string]fs.FileInfo
}

// path returns where an agent's path really leads, unless that is into deskhand's own folders.
func (c *call) path(given string) (string, error) {
	path := given
	if rest, ok := strings.CutPrefix(given, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", desktop.InvalidArguments.Errorf("%w. Give an absolute path", err)
		}
		path = filepath.Join(home, rest)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.Info.Dir, path)
	}
	if given == "" || !filepath.IsAbs(path) {
		return "", desktop.InvalidArguments.Errorf("%.200q is not a full path. Give an absolute one", given)
	}
	path = resolved(filepath.Clean(path), maxLinks)
	dirs := c.service.opts.Dirs
	for _, own := range []string{dirs.Config, dirs.Data, dirs.Runtime} {
		if own != "" && within(path, resolved(own, maxLinks)) {
			return "", desktop.Protected.Errorf("%.200q lies in deskhand's own folders. Choose another place", given)
		}
	}
	return path, nil
}

// within reports whether path is folder or lies in it. It also asks the file system,
// which may take another letter case or another mount for the same place.
func within(path, folder string) bool {
	if rel, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(rel) {
		return true
	}
	want, err := os.Stat(folder)
	for last := ""; err == nil && path != last; last, path = path, filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, want) {
			return true
		}
	}
	return false
}

// maxLinks ends a loop of links.
const maxLinks = 8

// resolved follows the links in path, also to what does not exist yet.
func resolved(path string, links int) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	parent = resolved(parent, links)
	path = filepath.Join(parent, filepath.Base(path))
	target, err := os.Readlink(path)
	if err != nil || links == 0 {
		return path
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(parent, target)
	}
	return resolved(filepath.Clean(target), links-1)
}

// outFile checks a path that the call will write, and returns the function that writes it.
func (c *call) outFile(given string) (path string, write func([]byte) error, err error) {
	if path, err = c.path(given); err != nil {
		return "", nil, err
	}
	if os.IsPathSeparator(given[len(given)-1]) {
		return "", nil, desktop.InvalidArguments.Errorf("%.200q names a folder. Add a file's name", given)
	}
	f := &c.state.files
	if _, err := f.ours(path); err != nil {
		return "", nil, err
	}
	return path, func(data []byte) error { return f.write(path, data) }, nil
}

// ours reports whether path exists, and refuses if it is not as this client left it.
func (f *files) ours(path string) (exists bool, err error) {
	now, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, cannotWrite(err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if was := f.created[path]; was == nil || !os.SameFile(was, now) || !was.ModTime().Equal(now.ModTime()) || was.Size() != now.Size() {
		return true, desktop.Protected.Errorf("%.200q exists and this client did not create it. Choose a new name", path)
	}
	return true, nil
}

func (f *files) write(path string, data []byte) error {
	exists, err := f.ours(path)
	if err != nil {
		return err
	}
	flags := os.O_WRONLY | os.O_CREATE | os.O_EXCL
	if exists {
		flags = os.O_WRONLY | os.O_TRUNC
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return cannotWrite(err)
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return cannotWrite(err)
	}
	_, err = file.Write(data)
	err = errors.Join(err, file.Close())
	info, statErr := os.Lstat(path)
	if err = errors.Join(err, statErr); err != nil {
		return cannotWrite(err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.created == nil {
		f.created = map[string]fs.FileInfo{}
	}
	f.created[path] = info
	return nil
}

func cannotWrite(err error) error {
	return desktop.InvalidArguments.Errorf("cannot write there: %w. Choose another path", err)
}
