package memory

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
)

// Status describes the recording and the store. In a process that does not
// sample, State is at best [Off].
func (m *Memory) Status(ctx context.Context) Status {
	m.mu.Lock()
	status := Status{State: m.state, Problem: m.problem, Folder: m.folder}
	m.mu.Unlock()
	if settings, err := m.settings.Current(); err != nil || !settings.Memory || !settings.Enabled {
		status.State, status.Problem = Off, ""
	} else if until, paused := m.paused(); paused {
		status.State, status.Problem, status.PausedUntil = Paused, "", until
	}
	err := m.store.read(ctx, func(t *txn) error {
		var first, last int64
		err := t.one(ctx, `SELECT (SELECT count(*) FROM entries), coalesce(min(start), 0), coalesce(max(stop), 0) FROM blocks`,
			nil, &status.Entries, &first, &last)
		if status.Entries > 0 {
			status.First, status.Last = time.UnixMilli(first), time.UnixMilli(last)
		}
		return err
	})
	if err != nil {
		status.State, status.Problem = Failing, desktop.AsRefusal(err).Cause.Error()
	}
	status.Bytes = m.store.size()
	return status
}

// Gap returns a line that says why nothing is being recorded although memory is
// on, or "".
func (m *Memory) Gap() string {
	if _, paused := m.paused(); paused {
		return "note: the person has paused memory"
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.state == Failing {
		return "note: memory is not recording: " + m.problem
	}
	return ""
}

func (m *Memory) report(state State, problem string) {
	m.mu.Lock()
	changed := m.state != state || m.problem != problem
	m.state, m.problem = state, problem
	m.mu.Unlock()
	if !changed {
		return
	}
	if problem != "" {
		slog.Warn("memory is not recording", "problem", problem)
	}
	m.notify()
}

// The pause is a file, so that it outlasts the daemon. It holds the time at
// which the pause ends, or nothing.
func (m *Memory) pauseFile() string { return filepath.Join(m.folder, "paused") }

// Pause stops recording for d, or with 0 until [Memory.Resume].
func (m *Memory) Pause(d time.Duration) error {
	if settings, _ := m.settings.Current(); !settings.Memory {
		return desktop.NotActionable.Errorf("memory is off, so there is nothing to pause")
	}
	var until []byte
	if d > 0 {
		until = time.Now().Add(d).AppendFormat(nil, time.RFC3339Nano)
	}
	if err := config.MakeDir(m.folder); err != nil {
		return err
	}
	defer m.notify()
	return os.WriteFile(m.pauseFile(), until, 0o600)
}

// Resume ends a pause.
func (m *Memory) Resume() error {
	defer m.notify()
	if err := os.Remove(m.pauseFile()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (m *Memory) paused() (until time.Time, paused bool) {
	text, err := os.ReadFile(m.pauseFile())
	if err != nil {
		return time.Time{}, false
	}
	until, err = time.Parse(time.RFC3339Nano, string(text))
	return until, err != nil || time.Now().Before(until)
}
