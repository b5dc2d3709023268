package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"

	"deskhand/internal/notify"
)

// A watcher follows the settings file. On Windows fsnotify hangs an Add, Remove or
// Close while its channels are not read, and a Close that meets an error or an Add.
// So one goroutine reads them, and another makes all those calls.
type watcher struct {
	*fsnotify.Watcher
	path   string
	linked atomic.Value // the name of the file that path links to
	edited notify.Alarm
}

// Watch makes the store notice edits of the file as they happen, until stop is
// called. It creates nothing, and uses no CPU while nothing changes.
func (s *Store) Watch() (stop func(), err error) {
	w := &watcher{path: s.path, edited: notify.NewAlarm()}
	if w.Watcher, err = fsnotify.NewWatcher(); err != nil {
		return nil, fmt.Errorf("watching %s: %w", s.path, err)
	}
	go w.listen()
	if err := w.aim(); err != nil {
		w.close()
		return nil, fmt.Errorf("watching %s: %w", s.path, err)
	}
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		defer w.close()
		for {
			s.do(func() {})
			select {
			case <-w.edited:
				_ = w.aim() // The earlier watches stay, and Current never depends on them.
			case <-quit:
				return
			}
		}
	}()
	return sync.OnceFunc(func() {
		close(quit)
		select {
		case <-done:
		case <-time.After(time.Second):
		}
	}), nil
}

// close first removes the watches, which are the source of errors.
func (w *watcher) close() {
	for _, dir := range w.WatchList() {
		_ = w.Remove(dir)
	}
	_ = w.Close()
}

// aim watches folders, because editors replace the file. A folder that does not
// exist yet is awaited from the nearest one that does.
func (w *watcher) aim() error {
	linked := target(w.path)
	w.linked.Store(filepath.Base(linked))
	wanted := map[string]bool{}
	for _, file := range []string{w.path, linked} {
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

// listen rings at each event for the file or a folder above it, until w is closed.
func (w *watcher) listen() {
	for {
		select {
		case event, ok := <-w.Events:
			if !ok {
				return
			}
			rest, err := filepath.Rel(event.Name, w.path)
			if err == nil && filepath.IsLocal(rest) || w.linked.Load() == filepath.Base(event.Name) {
				w.edited.Ring()
			}
		case _, ok := <-w.Errors:
			if !ok {
				return
			}
			w.edited.Ring() // Events may have been lost.
		}
	}
}
