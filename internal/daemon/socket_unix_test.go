//go:build unix

package daemon

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

func TestOnlyItsOwnerReachesTheSocket(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	p := placeIn(t, t.TempDir(), "1.0.0")
	expect(t, client(t, p), "", "list_windows", "")
	for _, path := range []string{socketPath(p.base()), filepath.Dir(socketPath(p.base())), p.LogFile()} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
}

func TestADaemonLeavesWhenItsFolderIsRemoved(t *testing.T) {
	l := serveWith(t, "idle_timeout_ms = 0")
	must(t, os.RemoveAll(l.Dirs.Runtime))
	receive(t, "the daemon to leave", l.ended)
}

func TestAFrozenDaemonIsNamedAndCanBeEnded(t *testing.T) {
	p := placeIn(t, t.TempDir(), "1.0.0")
	expect(t, client(t, p), "", "list_windows", "")
	pid := pidAt(t, p)
	if pid == 0 {
		t.Fatal("no daemon runs")
	}
	must(t, syscall.Kill(pid, syscall.SIGSTOP))
	var err error
	testdesk.Eventually(t, "the daemon to freeze", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		_, err = p.Status(ctx)
		return errors.Is(err, desktop.NotResponding)
	})
	if !strings.Contains(err.Error(), strconv.Itoa(pid)) {
		t.Errorf("the pid is missing: %v", err)
	}
	must(t, p.TurnOff(t.Context()))
	must(t, p.kill(t.Context(), pid))
	expect(t, client(t, p), desktop.SwitchedOff, "list_windows", "")
}
