package memory

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
)

// A model is what the store should hold. Every line and title that it makes up
// has a marker of its own.
type model struct {
	*fixture
	rng     *rand.Rand
	markers []string
	entries map[int64]Sample
}

func (m *model) marker() string {
	m.markers = append(m.markers, fmt.Sprintf("zq%08xqz", m.rng.Uint32()))
	return m.markers[len(m.markers)-1]
}

// work adds screens that scroll, change and repeat.
func (m *model) work(screens int) {
	var s Sample
	var lines []string
	for i := range screens {
		if i == 0 || m.rng.IntN(3) == 0 {
			s.Place = Place{App: fmt.Sprint("app", m.rng.IntN(4)), Title: m.marker() + strings.Repeat("t", m.rng.IntN(200))}
		}
		lines = lines[min(m.rng.IntN(6), len(lines)):]
		for len(lines) < 6 {
			lines = append(lines, m.marker()+strings.Repeat(" filler", m.rng.IntN(90)))
		}
		s.Text = strings.Join(lines, "\n")
		m.entries[m.show(s.App, s.Title, s.Text)] = s
	}
}

func (m *model) verify(t *testing.T) {
	t.Helper()
	live := map[string]int64{}
	for _, id := range slices.Sorted(maps.Keys(m.entries)) {
		s := m.entries[id]
		if got := must(m.Get(t.Context(), id))(t); got.Place != s.Place || got.Text != s.Text {
			t.Fatalf("entry %d is %+v, want %+v", id, got, s)
		}
		for line := range strings.Lines(s.Title + "\n" + s.Text) {
			live[line[:len(m.markers[0])]] = id
		}
	}
	disk := m.disk()
	for i, marker := range m.markers {
		if live[marker] == 0 && bytes.Contains(disk, []byte(marker)) {
			t.Fatalf("the forgotten %s is still on disk", marker)
		}
		if i%25 != 0 {
			continue
		}
		if got := append(m.find(marker, Filter{}), 0); got[0] != live[marker] {
			t.Fatalf("%s found %v, want %d first", marker, got, live[marker])
		}
	}
	if n := m.Status(t.Context()).Entries; n != len(m.entries) {
		t.Fatalf("%d entries, want %d", n, len(m.entries))
	}
}

func TestForgettingRemovesItsBytesAndNothingElse(t *testing.T) {
	t.Parallel()
	m := &model{fixture: newFixture(t), rng: rand.New(rand.NewPCG(5, 6)), entries: map[int64]Sample{}}
	other := openFixture(t, m.dirs.Data) // It stands for the command line.
	forget := func(s Selection, doomed func(int64, Sample) bool) {
		before := len(m.entries)
		maps.DeleteFunc(m.entries, doomed)
		if n := must(other.Forget(t.Context(), s))(t); n != before-len(m.entries) {
			t.Fatalf("%+v forgot %d, want %d", s, n, before-len(m.entries))
		}
		m.verify(t)
		m.verifyIndex()
	}
	for round := range 4 {
		m.work(150)
		ids := slices.Sorted(maps.Keys(m.entries))
		some := ids[m.rng.IntN(len(ids)-8):][:8]
		forget(Selection{Entry: some[0], Also: some[1:]}, func(id int64, _ Sample) bool { return slices.Contains(some, id) })
		app := fmt.Sprint("app", round)
		forget(Selection{App: app}, func(_ int64, s Sample) bool { return s.App == app })
	}
	last := m.show("a", "b", "c")
	m.entries[last] = Sample{}
	forget(Selection{All: true}, func(int64, Sample) bool { return true })
	if next := m.show("a", "b", "c"); next <= last {
		t.Errorf("entry %d was used again", next)
	}
}

func TestForgettingLeavesNoTokenInTheIndex(t *testing.T) {
	for _, blocks := range []int{1, 20} {
		f := newFixture(t)
		for range blocks {
			f.show("diary", "", "🦭")
			f.seal()
		}
		// FTS5 leaves out a start that a token shares with the one before it.
		token := []byte(single('🦭').String())[1:]
		if !bytes.Contains(f.disk(), token) {
			t.Fatal("the token was never there")
		}
		must(f.Forget(t.Context(), Selection{App: "diary"}))(t)
		if disk := f.disk(); bytes.Contains(disk, token) || bytes.Contains(disk, []byte("diary")) {
			t.Errorf("with %d blocks a trace stays", blocks)
		}
	}
}

func TestForgettingLeavesNoSieveOfWhatWasForgotten(t *testing.T) {
	f := newFixture(t)
	id := f.show("diary", "", "a long confession about walruses and narwhals")
	f.seal()
	var old []byte
	if err := f.store.read(t.Context(), func(x *txn) error { return x.one(t.Context(), `SELECT bits FROM sieves`, nil, &old) }); err != nil {
		t.Fatal(err)
	}
	if len(old) < 16 || !bytes.Contains(f.disk(), old) {
		t.Fatalf("the sieve %x was never there", old)
	}
	if must(f.Forget(t.Context(), Selection{Entry: id}))(t); bytes.Contains(f.disk(), old) {
		t.Error("the sieve stays")
	}
}

func TestForgettingThatWasCutShortIsFinishedLater(t *testing.T) {
	f := newFixture(t)
	id := f.show("a", "b", "walrus")
	what := must(Selection{Entry: id}.target())(t)
	check(t, f.store.change(t.Context(), func(x *txn) error {
		_, err := what.removeFrom(t.Context(), x, id, false)
		return err
	}))
	if !bytes.Contains(f.disk(), []byte("walrus")) {
		t.Fatal("the text went with the first step")
	}
	check(t, f.Expire(t.Context()))
	if bytes.Contains(f.disk(), []byte("walrus")) {
		t.Fatal("the text stays")
	}
}

func TestForgetRefusesAnUnclearSelection(t *testing.T) {
	f := newFixture(t)
	f.show("a", "b", "c")
	for want, s := range map[string]Selection{
		"nothing was named": {Filter: Filter{App: " ", Day: " "}},
		"one or the other":  {All: true, Entry: 1},
		"YYYY-MM-DD":        {Filter: Filter{Day: "soon"}},
	} {
		_, err := f.Forget(t.Context(), s)
		wantRefusal(t, err, desktop.InvalidArguments, want)
	}
	_, err := f.Forget(t.Context(), Selection{Entry: 2})
	wantRefusal(t, err, desktop.NotFound, "no entry 2")
	if n := f.Status(t.Context()).Entries; n != 1 {
		t.Fatalf("%d entries are left", n)
	}
}

func TestExpiryAfterALongTimeOffKeepsTextThatLaterEntriesShow(t *testing.T) {
	f := newFixture(t)
	shared := page("seals", 10)
	f.clock = time.Now().AddDate(0, 0, -40)
	old := f.show("a", "ancient", shared+"walrus")
	f.seal()
	f.clock = time.Now().AddDate(0, 0, -29)
	kept := f.show("a", "recent", shared)
	f.set(func(s *config.Settings) { s.Memory, s.Enabled = false, false })
	_, err := f.Get(t.Context(), old)
	wantRefusal(t, err, desktop.NotFound, "expired")
	check(t, f.Expire(t.Context()))
	if disk := f.disk(); bytes.Contains(disk, []byte("walrus")) || bytes.Contains(disk, []byte("ancient")) {
		t.Error("expired text stays on disk")
	}
	if got := must(f.Get(t.Context(), kept))(t).Text; got != strings.TrimSpace(shared) {
		t.Errorf("the later entry reads %q", got)
	}
}

func TestExpiringADayGivesItsSpaceBackWhileSamplesGoOn(t *testing.T) {
	t.Parallel()
	m := &model{fixture: newFixture(t), rng: rand.New(rand.NewPCG(7, 8)), entries: map[int64]Sample{}}
	m.clock = time.Now().AddDate(0, 0, -31)
	m.work(600)
	clear(m.entries)
	m.clock = time.Now().Add(-time.Hour)
	m.work(20)
	before := m.store.size()
	expired := make(chan error, 1)
	go func() { expired <- m.Expire(context.WithoutCancel(t.Context())) }()
	between := 0
	for len(expired) == 0 {
		m.entries[m.show("a", "b", "c")] = Sample{}
		if n := m.number(`SELECT count(*) FROM entries WHERE id <= 600`); 0 < n && n < 600 {
			between++
		} else if between > 0 {
			break
		}
	}
	check(t, <-expired)
	if between == 0 {
		t.Error("no sample was stored while the day was expiring")
	}
	must(m.Forget(t.Context(), Selection{App: "a", Also: slices.Collect(maps.Keys(m.entries))}))(t)
	if after := m.store.size(); after >= before*2/3 {
		t.Errorf("the store went from %d to %d bytes", before, after)
	}
}
