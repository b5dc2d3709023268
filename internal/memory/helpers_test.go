package memory

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
)

// failer is what testing.TB and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func must[T any](value T, err error) func(failer) T {
	return func(t failer) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func wantRefusal(t *testing.T, err error, code desktop.Code, text string) {
	t.Helper()
	if !errors.Is(err, code) || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want %s with %q", err, code, text)
	}
}

// A fixture is a memory in a folder of its own, with memory on.
type fixture struct {
	*Memory
	tb     testing.TB
	dirs   config.Dirs
	config *config.Store
	clock  time.Time // when the next entry starts
}

func newFixture(tb testing.TB) *fixture { return openFixture(tb, tb.TempDir()) }

func openFixture(tb testing.TB, home string) *fixture {
	tb.Helper()
	dirs := config.In(home)
	f := &fixture{tb: tb, dirs: dirs, config: config.Open(dirs), clock: time.Now().Add(-12 * time.Hour)}
	f.Memory = New(dirs, f.config)
	f.set(func(s *config.Settings) { s.Memory = true })
	tb.Cleanup(func() { check(tb, f.Close()) })
	return f
}

func (f *fixture) set(change func(*config.Settings)) { check(f.tb, f.config.Update(change)) }

func (f *fixture) put(s Sample, start, stop time.Time) int64 {
	f.tb.Helper()
	return must(f.Add(f.tb.Context(), s, start, stop))(f.tb)
}

// show stores a screen that stays for five seconds.
func (f *fixture) show(app, title, text string) int64 {
	f.tb.Helper()
	start := f.clock
	f.clock = start.Add(5 * time.Second)
	return f.put(Sample{Place{App: app, Title: title}, text}, start, f.clock)
}

// seal fills the open block, so that what came before is found through the index.
func (f *fixture) seal() {
	f.tb.Helper()
	for f.store.tail == nil || f.store.tail.block != 0 {
		f.show("_", "_", strings.Repeat("_", blockBytes+1))
	}
}

func (f *fixture) find(words string, filter Filter) []int64 {
	f.tb.Helper()
	var ids []int64
	for _, hit := range must(f.Search(f.tb.Context(), words, filter, MaxLimit))(f.tb).Hits {
		ids = append(ids, hit.ID)
	}
	return ids
}

func (f *fixture) number(statement string, args ...any) (n int64) {
	f.tb.Helper()
	ctx := f.tb.Context()
	check(f.tb, f.store.read(ctx, func(t *txn) error { return t.one(ctx, statement, args, &n) }))
	return n
}

// disk returns the bytes of every file of the store, and what each compressed
// frame in them unpacks to, even where no row owns it any more.
func (f *fixture) disk() []byte {
	f.tb.Helper()
	var raw []byte
	for _, name := range must(filepath.Glob(filepath.Join(f.folder, "*")))(f.tb) {
		// Closing the index of the log here would drop SQLite's locks on it.
		if !strings.HasSuffix(name, "-shm") {
			raw = append(raw, must(os.ReadFile(name))(f.tb)...)
		}
	}
	all := bytes.Clone(raw)
	for magic := []byte{0x28, 0xb5, 0x2f, 0xfd}; ; raw = raw[len(magic):] {
		i := bytes.Index(raw, magic)
		if i < 0 {
			return all
		}
		raw = raw[i:]
		text, _ := decompressor().DecodeAll(raw, nil) // Whatever follows the frame is an error.
		all = append(all, text...)
	}
}
