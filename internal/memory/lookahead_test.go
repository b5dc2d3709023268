package memory

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"deskhand/internal/policy"
)

// everyScreen returns the entries newest first, with no words found yet.
func (f *fixture) everyScreen() (all []*screen) {
	ctx := f.tb.Context()
	check(f.tb, f.store.read(ctx, func(x *txn) error {
		for _, r := range slices.Backward(must(x.records(ctx, 1, math.MaxInt32))(f.tb)) {
			all = append(all, &screen{record: r, Place: must(x.place(ctx, r.place))(f.tb).Place, pieces: must(x.pieces(ctx, r.runs))(f.tb)})
		}
		return nil
	}))
	return all
}

// searchPlainly uses no index, no sieve and one core.
func searchPlainly(v View, all []*screen, q query, app string, limit int) Results {
	hits := hitList{view: v, query: q, limit: limit, Hits: []Hit{}}
	for _, s := range all {
		found := q.wordsIn(fold(nil, s.searchable()))
		words := make([]wordSet, len(s.pieces))
		for i, piece := range s.pieces {
			words[i] = q.wordsIn(fold(nil, piece))
			found |= words[i]
		}
		if found == q.all() && strings.Contains(s.App, app) && !hits.More {
			hits.add(newScreen(s.record, s.Place, s.pieces, words))
		}
	}
	return hits.Results
}

func TestSearchGivesWhatReadingEveryEntryGives(t *testing.T) {
	t.Parallel()
	f, rng := newFixture(t), rand.New(rand.NewPCG(9, 10))
	word := func() string { return fmt.Sprintf([]string{"Word%d", "é%dx", "部%d"}[rng.IntN(3)], rng.IntN(200)) }
	type paper struct {
		title string
		lines []string
	}
	papers := make([]paper, 3)
	var doomed []int64
	for i := range 400 {
		app := rng.IntN(len(papers))
		p := &papers[app]
		if p.title == "" || rng.IntN(8) == 0 {
			p.title = word()
		}
		for p.lines = p.lines[min(rng.IntN(7), len(p.lines)):]; len(p.lines) < 8; {
			p.lines = append(p.lines, word()+" "+word()+strings.Repeat(" -", 150))
		}
		if id := f.show(fmt.Sprint("app", app), p.title, strings.Join(p.lines, "\n")); i%40 == 0 {
			doomed = append(doomed, id)
		}
	}
	must(f.Forget(t.Context(), Selection{Also: doomed}))(t)
	if n := f.number(`SELECT count(*) FROM blocks`); n < 3*lookaheadBlocks {
		t.Fatalf("%d blocks are too few to look ahead in", n)
	}
	view, all := f.View(policy.Rules{Settings: must(f.config.Current())(t)}), f.everyScreen()
	outcomes := map[string]int{}
	for range 200 {
		var words []string
		for range 1 + rng.IntN(3) {
			w := []rune(word())
			words = append(words, string(w[rng.IntN(2):len(w)-rng.IntN(2)])+" ")
		}
		text, app, limit := strings.Join(words, ""), []string{"", "", "app1"}[rng.IntN(3)], 1+rng.IntN(MaxLimit)
		q, err := parseQuery(text)
		if err != nil {
			continue
		}
		got, want := must(view.Search(t.Context(), text, Filter{App: app}, limit))(t), searchPlainly(view, all, q, app, limit)
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%q in %q, limit %d:\ngot  %+v\nwant %+v", text, app, limit, got, want)
		}
		outcomes[fmt.Sprint(len(q) > 1, len(got.Hits) > 0, got.More)]++
	}
	for _, several := range []string{"true false false", "true true false", "true true true"} {
		if outcomes[several] < 5 {
			t.Errorf("the queries lack variety: %v", outcomes)
		}
	}
}
