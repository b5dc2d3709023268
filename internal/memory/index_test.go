package memory

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"deskhand/internal/config"
)

// verifyIndex fails unless the index holds exactly the grams of the sealed entries.
func (f *fixture) verifyIndex() {
	f.tb.Helper()
	ctx := f.tb.Context()
	check(f.tb, f.store.change(ctx, func(x *txn) error {
		check(f.tb, x.exec(ctx, `INSERT INTO grams (grams) VALUES ('integrity-check')`))
		check(f.tb, x.exec(ctx, `CREATE VIRTUAL TABLE IF NOT EXISTS temp.postings USING fts5vocab (main, grams, instance)`))
		got, want := map[string]bool{}, map[string]bool{}
		for _, b := range must(x.blocks(ctx, `WHERE sealed`))(f.tb) {
			grams, _, err := x.digest(ctx, must(x.records(ctx, b.id, b.final))(f.tb))
			check(f.tb, err)
			for g := range grams {
				want[fmt.Sprintf("%v %d", g, b.id)] = true
			}
		}
		var posting string
		check(f.tb, x.each(ctx, `SELECT term || ' ' || doc FROM postings`, nil, []any{&posting}, func() error {
			got[posting] = true
			return nil
		}))
		if !maps.Equal(got, want) {
			f.tb.Fatalf("the index has %d postings, want %d", len(got), len(want))
		}
		return nil
	}))
}

func (f *fixture) segments() int64 {
	return f.number(`SELECT count(DISTINCT segid) FROM grams_idx`)
}

func TestForgettingOneEntryLeavesTheRestOfTheIndexInPlace(t *testing.T) {
	f := newFixture(t)
	f.show("diary", "", "🐧")
	f.seal()
	id := f.show("diary", "", "🦭")
	f.seal()
	token := []byte(single('🦭').String())[1:]
	if !bytes.Contains(f.disk(), token) {
		t.Fatal("the token was never there")
	}
	must(f.Forget(t.Context(), Selection{Entry: id}))(t)
	if n := f.segments(); n != 2 || bytes.Contains(f.disk(), token) {
		t.Errorf("the token stays, or the two segments became %d", n)
	}
	f.verifyIndex()
}

func TestForgettingLeavesNoTokenAsTheKeyOfAPage(t *testing.T) {
	f := newFixture(t)
	var text strings.Builder
	for r := rune(0x20000); r < 0x20000+2000; r++ {
		fmt.Fprintf(&text, "%c ", r)
	}
	id := f.show("diary", "", text.String())
	f.show("diary", "", "𤀀 𤀁")
	f.seal()
	const keys = `SELECT count(*) FROM grams_idx WHERE CAST(substr(term, 2) AS TEXT) BETWEEN ? AND ?`
	first, last := single(0x20000).String(), single(0x20000+2000).String()
	if f.number(keys, first, last) == 0 {
		t.Fatal("no page begins with such a token")
	}
	must(f.Forget(t.Context(), Selection{Entry: id}))(t)
	if n := f.number(keys, first, last); n > 0 {
		t.Errorf("%d keys stay", n)
	}
	f.verifyIndex()
}

func TestSearchFindsBorrowedTextAfterItsFirstEntryIsForgotten(t *testing.T) {
	f := newFixture(t)
	first := f.show("a", "one", page("walruses", 10))
	f.seal()
	later := f.show("a", "two", page("walruses", 10)+"narwhal")
	f.seal()
	must(f.Forget(t.Context(), Selection{Entry: first}))(t)
	if got := f.find("narwhal walruses", Filter{}); !slices.Equal(got, []int64{later}) {
		t.Fatalf("found %v", got)
	}
}

// The first release wrote format1.db, forgot entry 3, and exported format1.jsonl.
// Neither is ever to be written again.
func TestAReleasedStoreOpensWholeAndGoesOn(t *testing.T) {
	f := newFixture(t)
	check(t, config.MakeDir(f.folder))
	check(t, os.WriteFile(f.store.path, must(os.ReadFile("testdata/format1.db"))(t), 0o600))
	view := f.viewAt(time.Date(2026, 5, 3, 0, 0, 0, 0, time.UTC))
	var export bytes.Buffer
	check(t, view.Export(t.Context(), Filter{}, &export))
	if !bytes.Equal(export.Bytes(), must(os.ReadFile("testdata/format1.jsonl"))(t)) {
		t.Fatalf("the export is now\n%s", &export)
	}
	f.verifyIndex()
	find := func(words string) int64 {
		return append(must(view.Search(t.Context(), words, Filter{}, 0))(t).Hits, Hit{})[0].ID
	}
	// Entry 5 shares a block with the one that was forgotten, and 150 is not yet indexed.
	for id, words := range map[int64]string{5: "部署 STRASSE step4x", 70: "creme step69x", 71: "seals step70x", 150: "服务 step149x"} {
		if got := find(words); got != id {
			t.Errorf("%q found entry %d, want %d", words, got, id)
		}
		must(f.Forget(t.Context(), Selection{Entry: id}))(t)
		if find(words) != 0 || bytes.Contains(f.disk(), fmt.Appendf(nil, "step%dx", id-1)) {
			t.Errorf("entry %d stays", id)
		}
		f.verifyIndex()
	}
	if id := f.show("a", "b", "walrus"); id != 151 {
		t.Errorf("the next entry is %d", id)
	}
}
