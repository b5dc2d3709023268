package memory

import (
	"bufio"
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"deskhand/internal/desktop"
)

func TestNothingIsCreatedBeforeTheFirstSample(t *testing.T) {
	f := newFixture(t)
	f.find("walrus", Filter{})
	must(f.Timeline(t.Context(), Filter{}, TimelineOptions{}))(t)
	must(f.Forget(t.Context(), Selection{All: true}))(t)
	check(t, f.Expire(t.Context()))
	if _, err := os.Stat(f.folder); err == nil || f.Status(t.Context()).Bytes != 0 {
		t.Fatal("the folder exists")
	}
}

func TestFilesAreForTheirOwnerAlone(t *testing.T) {
	f := openFixture(t, filepath.Join(t.TempDir(), "odd name #1 100%"))
	must(f.Forget(t.Context(), Selection{Entry: f.show("a", "b", "c")}))(t)
	check(t, f.Pause(0))
	for _, name := range append(must(filepath.Glob(f.folder+"/*"))(t), f.folder, f.store.path) {
		if mode := must(os.Stat(name))(t).Mode(); mode&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", name, mode)
		}
	}
}

func TestRepeatedTextIsKeptOnce(t *testing.T) {
	f := newFixture(t)
	for i := range 300 {
		if i%100 == 0 {
			f = openFixture(t, f.dirs.Data) // as after a restart
		}
		f.show("a", fmt.Sprint("title ", i%7), page("walruses", 10+i%20)+fmt.Sprint("step ", i))
	}
	ctx, copies := t.Context(), 0
	check(t, f.store.read(ctx, func(x *txn) error {
		for _, block := range must(x.ids(ctx, `SELECT block FROM texts`))(t) {
			copies += strings.Count(joinPieces(must(x.text(ctx, block))(t)), "line 3 of")
		}
		return nil
	}))
	if copies != 1 {
		t.Fatalf("the line is kept %d times", copies)
	}
}

func TestAnOversizedScreenIsCutAndSaysSo(t *testing.T) {
	f := newFixture(t)
	got := must(f.Get(t.Context(), f.show("a", strings.Repeat("题", 5000), strings.Repeat("文", 400_000))))(t)
	if !strings.HasSuffix(got.Text, "文"+cutNotice) || !strings.HasSuffix(got.Title, "题…") {
		t.Fatalf("the text has %d bytes and the title %d", len(got.Text), len(got.Title))
	}
}

func TestADamagedOrNewerStoreIsReportedAndLeftUntouched(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func([]byte) []byte
		code  desktop.Code
		want  string
	}{
		"newer":      {func(b []byte) []byte { b[63] = 9; return b }, desktop.Unsupported, "format 9"},
		"foreign":    {func(b []byte) []byte { b[68] = 0; return b }, desktop.NotActionable, "damaged"},
		"not SQLite": {func([]byte) []byte { return bytes.Repeat([]byte("junk"), 999) }, desktop.NotActionable, "damaged"},
		"cut short":  {func(b []byte) []byte { return b[:len(b)/2] }, desktop.NotActionable, "damaged"},
		"a bad page": {func(b []byte) []byte { clear(b[len(b)-2048:]); return b }, desktop.NotActionable, "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.show("a", "b", "walrus")
			f.seal()
			check(t, f.Close())
			spoiled := c.spoil(must(os.ReadFile(f.store.path))(t))
			check(t, os.WriteFile(f.store.path, spoiled, 0o600))

			_, err := f.store.add(t.Context(), Sample{}, f.clock, f.clock)
			wantRefusal(t, err, c.code, c.want)
			_, err = f.Search(t.Context(), "walrus", Filter{}, 0)
			wantRefusal(t, err, c.code, c.want)
			_, err = f.Forget(t.Context(), Selection{All: true})
			wantRefusal(t, err, c.code, c.want)
			if status := f.Status(t.Context()); status.State != Failing || !strings.Contains(status.Problem, f.store.path) {
				t.Errorf("status %+v", status)
			}
			if !bytes.Equal(must(os.ReadFile(f.store.path))(t), spoiled) || len(must(os.ReadDir(f.folder))(t)) != 1 {
				t.Fatal("the store was touched")
			}
			check(t, os.Rename(f.store.path, f.store.path+".old"))
			if id := f.show("a", "b", "afresh"); id != 1 {
				t.Errorf("a new store begins with entry %d", id)
			}
		})
	}
}

func TestAFullDiskLosesOnlyTheSampleThatDidNotFit(t *testing.T) {
	m := &model{fixture: newFixture(t), rng: rand.New(rand.NewPCG(1, 2)), entries: map[int64]Sample{}}
	m.work(30)
	limit := func(pages int) {
		must(m.store.writers.ExecContext(t.Context(), fmt.Sprintf(`PRAGMA max_page_count=%d`, pages)))(t)
	}
	limit(1)
	var lost strings.Builder
	for range 3000 {
		fmt.Fprintln(&lost, m.rng.Uint32())
	}
	_, err := m.store.add(t.Context(), Sample{Text: lost.String()}, m.clock, m.clock)
	wantRefusal(t, err, desktop.NotActionable, "Free some space")
	m.verify(t)
	limit(1 << 30)
	m.work(30)
	m.entries[m.show("a", m.marker(), m.marker())] = Sample{Place{App: "a", Title: m.markers[len(m.markers)-2]}, m.markers[len(m.markers)-1]}
	m.verify(t)
}

const victimVariable = "MEMORY_TEST_VICTIM"

func TestAKilledWriterLosesNoStoredSample(t *testing.T) {
	text := func(id int64) string { return strings.TrimSpace(page(fmt.Sprint("topic", id, "x"), 60)) }
	if home := os.Getenv(victimVariable); home != "" {
		f := openFixture(t, home)
		for id := f.number(`SELECT coalesce(max(id), 0) FROM entries`) + 1; ; id++ {
			fmt.Fprintln(os.Stdout, f.show("a", "b", text(id)))
		}
	}
	t.Parallel()
	f := newFixture(t)
	var stored int64
	for round := range 6 {
		victim := exec.CommandContext(t.Context(), must(os.Executable())(t), "-test.run=^"+t.Name()+"$")
		victim.Env = append(os.Environ(), victimVariable+"="+f.dirs.Data)
		reports := bufio.NewReader(must(victim.StdoutPipe())(t))
		check(t, victim.Start())
		for range 5 + 3*round {
			must(fmt.Fscanln(reports, &stored))(t)
		}
		check(t, victim.Process.Kill())
		_ = victim.Wait()
	}
	for id := int64(1); id <= stored; id++ {
		if got := f.find(fmt.Sprint("topic", id, "x"), Filter{}); len(got) != 1 || must(f.Get(t.Context(), got[0]))(t).Text != text(id) {
			t.Fatalf("entry %d of %d: found %v", id, stored, got)
		}
	}
	f.show("a", "b", "it passes the check for damage")
}

func FuzzRuns(f *testing.F) {
	f.Add(encodeRuns(9, []ref{{1, 0}, {1, 1}, {9, 4}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		runs, _ := decodeRuns(9, data)
		for _, r := range runs {
			if r.index < 0 || r.count < 0 || r.block > 9 {
				t.Fatalf("got %+v", r)
			}
		}
	})
}
