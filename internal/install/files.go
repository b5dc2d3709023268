package install

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/natefinch/atomic"
)

// Files are the contents of files, by their slash-separated paths in a folder.
type Files map[string][]byte

// ReadFiles returns all that lies below a folder of an embedded file system.
func ReadFiles(source fs.FS, dir string) (Files, error) {
	sub, err := fs.Sub(source, dir)
	if err != nil {
		return nil, err
	}
	files := Files{}
	return files, fs.WalkDir(sub, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path], err = fs.ReadFile(sub, path)
		}
		return err
	})
}

// Write puts files into a folder, unless it holds them already.
func (j *Job) Write(dir string, files Files) error {
	stale := Files{}
	for path, content := range files {
		if path = filepath.Join(dir, path); !holds(path, content) {
			stale[path] = content
		}
	}
	if len(stale) == 0 {
		return nil
	}
	return j.Do("write "+dir, func() error {
		for path, content := range stale {
			if err := replace(path, content); err != nil {
				return err
			}
		}
		return nil
	})
}

// Remove deletes a folder or a link that deskhand made, if it is there.
func (j *Job) Remove(path string) error {
	if !exists(path) {
		return nil
	}
	return j.Do("remove "+path, func() error { return os.RemoveAll(path) })
}

// linkProgram makes path run deskhand. A link follows upgrades, but Windows lets
// few users make one, so it gets a copy.
func (j *Job) linkProgram(path string) error {
	if runtime.GOOS != "windows" {
		return j.link(j.Program, path)
	}
	program, err := os.ReadFile(j.Program)
	if err != nil {
		return err
	}
	return j.Write(filepath.Dir(path), Files{filepath.Base(path): program})
}

func (j *Job) link(target, path string) error {
	if now, _ := os.Readlink(path); now == target || path == target {
		return nil
	}
	return j.Do("link "+path+" to "+target, func() error {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		_ = os.Remove(path) // What cannot be removed makes the link fail.
		return symlink(target, path)
	})
}

func holds(path string, content []byte) bool {
	now, err := os.ReadFile(path)
	return err == nil && bytes.Equal(now, content)
}

// replace writes a file in one step. It keeps its mode, and a new one is private.
func replace(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(content))
}
