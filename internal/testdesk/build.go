package testdesk

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// startEnv is the environment before any test changed it, which the go command
// needs to find its caches.
var startEnv = os.Environ()

// Module returns the root folder of the source tree.
func Module() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Dir(filepath.Dir(filepath.Dir(file)))
}

// cacheDir returns a folder for what is slow to make and is kept between runs.
func cacheDir(tb testing.TB) string {
	tb.Helper()
	dir := filepath.Join(Module(), ".cache")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		tb.Fatal(err)
	}
	return dir
}

var binary struct {
	once sync.Once
	err  error
}

// Binary returns the path of deskhand, built from the present source. Packages
// share one build.
func Binary(tb testing.TB) string {
	tb.Helper()
	path := filepath.Join(cacheDir(tb), "deskhand")
	binary.once.Do(func() { binary.err = build(path) })
	if binary.err != nil {
		tb.Fatal(binary.err)
	}
	return path
}

func build(path string) error {
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	// The go command touches even a binary that is up to date. A daemon of another
	// package's test would take that for a newer build, and leave.
	staged := filepath.Join(filepath.Dir(path), "staged-"+filepath.Base(path))
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", staged, "./cmd/deskhand")
	cmd.Dir, cmd.Env = Module(), append([]string{}, startEnv...)
	cmd.Env = append(cmd.Env, "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build deskhand: %w\n%s", err, out)
	}
	fresh, err := os.ReadFile(staged)
	if old, _ := os.ReadFile(path); err != nil || bytes.Equal(old, fresh) {
		return err
	}
	_ = os.Remove(path) // One that is running cannot be written to.
	return os.WriteFile(path, fresh, 0o700)
}
