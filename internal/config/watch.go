package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

// Watch makes the store notice edits of the file as they happen, until stop is
// called. It creates nothing, and uses no CPU while nothing changes.
func (s *Store) Watch() (stop func(), err error) {
	w, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("watching %s: %w", s.path, err)
	}
	if err := s.aim(w); err != nil {
		return nil, errors.Join(fmt.Errorf("watching %s: %w", s.path, err), w.Close())
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		for {
			s.do(func() {})
			if !s.awaitEdit(w) {
				return
			}
			_ = s.aim(w) // The earlier watches stay, and Current never depends on them.
		}
	}()
	return func() {
		// On Windows fsnotify never ends a Close that meets an error or an Add.
		go func() { _ = w.Close() }()
		select {
		case <-done:
		case <-time.After(time.Second):
		}
	}, nil
}

// aim watches folders, because editors replace the file. A folder that does not
// exist yet is awaited from the nearest one that does.
func (s *Store) aim(w *fsnotify.Watcher) error {
	wanted := map[string]bool{}
	for _, file := range []string{s.path, target(s.path)} {
		for dir := ""; dir != nearestFolder(file); {
			dir = nearestFolder(file)
			if err := w.Add(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		wanted[nearestFolder(file)] = true
	}
	for _, dir := range w.WatchList() {
		if !wanted[dir] {
			_ = w.Remove(dir)
		}
	}
	return nil
}

func nearestFolder(path string) string {
	for {
		dir := filepath.Dir(path)
		if _, err := os.Stat(dir); err == nil || dir == path {
			return dir
		}
		path = dir
	}
}

// awaitEdit returns at an event for the file or a folder above it, and false
// once w is closed.
func (s *Store) awaitEdit(w *fsnotify.Watcher) bool {
	linked := target(s.path)
	for {
		select {
		case event, ok := <-w.Events:
			if !ok {
				return false
			}
			rest, err := filepath.Rel(event.Name, s.path)
			if err == nil && filepath.IsLocal(rest) || filepath.Base(event.Name) == filepath.Base(linked) {
				return true
			}
		case _, ok := <-w.Errors: // Events may have been lost.
			return ok
		}
	}
}
