package daemon

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/gofrs/flock"

	"deskhand/internal/config"
)

// claim waits for the lock while its holder is still starting or already leaving.
func (d *Daemon) claim(ctx context.Context) error {
	if err := config.MakePrivate(d.Dirs.Runtime); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	lock := flock.New(d.base() + ".lock")
	for {
		locked, err := lock.TryLock()
		if err != nil {
			return err
		} else if locked {
			break
		}
		if conn, err := dial(ctx, d.base()); err == nil {
			_ = conn.Close()
			return ErrRunning
		}
		select {
		case <-time.After(lockInterval):
		case <-ctx.Done():
			return fmt.Errorf("another daemon holds %s and does not listen", lock.Path())
		}
	}
	// The marker outlives only a daemon that had no chance to remove it.
	marker := d.base() + ".running"
	if old, err := os.ReadFile(marker); err == nil && string(old) == d.stamp {
		d.Recovered("started again after the last daemon ended abruptly")
	}
	_ = os.WriteFile(marker, []byte(d.stamp), 0o600) // It only serves that note.
	d.undo = append(d.undo, func() {
		_ = os.Remove(marker)
		_ = lock.Unlock()
	})
	return nil
}

// watchLock ends a daemon whose files were removed, as at logout. Nobody could
// reach it to turn it off, and a second one could start beside it.
func watchLock(d *Daemon) (func(), error) {
	w, err := fsnotify.NewWatcher()
	if err == nil {
		if err = w.Add(d.Dirs.Runtime); err != nil {
			_ = w.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("watching %s: %w", d.Dirs.Runtime, err)
	}
	own := []string{d.base() + ".lock", d.base() + ".sock", d.Dirs.Runtime}
	d.chores.Go(func() {
		defer w.Close()
		for {
			select {
			case event := <-w.Events:
				if event.Has(fsnotify.Remove|fsnotify.Rename) && slices.Contains(own, filepath.Clean(event.Name)) {
					d.Stop("its socket was removed")
				}
			case err := <-w.Errors:
				d.Log.Warn("watching its socket", "error", err)
			case <-d.leaving:
				return
			}
		}
	})
	return nil, nil
}
