package memory

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
)

func TestSearchFindsEveryWordAsASubstring(t *testing.T) {
	f := newFixture(t)
	id := f.put(Sample{Place{App: "reader", Title: "Quarterly Report", URL: "https://example.org/ledger?page=7"}, strings.Join([]string{
		"我们用Kubernetes部署了服务", "東京のガス会社 ｶﾞｲﾄﾞ", "한국어 문서", "Crème Brûlée in der Straße, cafe\u0301 ＦＵＬＬ",
		"ПРИВЕТ Ёлка", "don’t use C++ or a->b; 100% e-mail 🎉", `NEAR AND "quoted" title:x`,
	}, "\n")}, f.clock, f.clock)
	for _, state := range []string{"open", "sealed"} {
		for _, words := range []string{
			"部", "部署", "部署了服务", "kubernetes", "用kube", "ernetes部", "東", "ガス", "ガイド", "국", "한국어",
			"CREME brulee", "strasse", "café", "full", "привет елка", "don't", "c++", "a->b", "->", "100%", "e-mail", "🎉", "u", "ub", "ube", "uber",
			`"quoted"`, "NEAR(", "AND", "title:x", "quoted*", "-quoted", "^quoted", "(quoted) |", "“部署”。", "quarter ledger 服务",
		} {
			if got := f.find(words, Filter{}); !slices.Equal(got, []int64{id}) {
				t.Errorf("%s block: %q found %v", state, words, got)
			}
		}
		for _, words := range []string{"署部", "カス", "하", "kubernetes missing", "quoted OR missing", "f#", "k%s", "'; DROP TABLE entries; --"} {
			if got := f.find(words, Filter{}); len(got) > 0 {
				t.Errorf("%s block: %q found %v", state, words, got)
			}
		}
		f.seal()
	}
}

func TestFoldingLowersOnlyTheCapitalsOfASCII(t *testing.T) {
	for c := range 128 {
		text := strings.Repeat(string(rune(c)), 9) + "@AZ[`az{"
		if got := string(fold(nil, text)); got != strings.ToLower(text) {
			t.Errorf("%q folds to %q", text, got)
		}
	}
}

func TestSearchNeedsItsWordsOnOneScreen(t *testing.T) {
	f := newFixture(t)
	f.show("a", "one", "alpha")
	f.show("a", "one", "beta")
	f.seal()
	if got := f.find("alpha beta", Filter{}); len(got) > 0 {
		t.Fatalf("found %v", got)
	}
}

func page(topic string, lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "line %d of the long page about %s\n", i, topic)
	}
	return text.String()
}

func TestSearchIsNewestFirstAndFoldsNearIdenticalScreens(t *testing.T) {
	f := newFixture(t)
	other := f.show("mail", "inbox", "a walrus wrote")
	first := f.show("editor", "notes", page("seals", 20)+"the walrus is")
	f.seal()
	last := f.show("editor", "*notes", page("seals", 20)+"the walrus is here")
	results := must(f.Search(t.Context(), "WALRUS", Filter{}, 0))(t)
	if len(results.Hits) != 2 || results.Hits[0].ID != last || !slices.Equal(results.Hits[0].Folded, []int64{first}) || results.Hits[1].ID != other || results.More {
		t.Fatalf("got %+v", results)
	}
	if got, want := results.Hits[1].Excerpt, []Segment{{"a ", false}, {"walrus", true}, {" wrote", false}}; !slices.Equal(got, want) {
		t.Errorf("excerpt %v, want %v", got, want)
	}
	if results := must(f.Search(t.Context(), "walrus", Filter{}, 1))(t); len(results.Hits) != 1 || !results.More {
		t.Errorf("with limit 1 got %+v", results)
	}
}

func TestSearchNarrowsByTimeAndApp(t *testing.T) {
	f := newFixture(t)
	old := time.Now().AddDate(0, 0, -3)
	earlier := f.put(Sample{Place{App: "Éditeur", AppID: "org.example.Writer"}, "walrus"}, old, old)
	f.seal()
	recent := f.show("mail", "inbox", "walrus")
	for filter, want := range map[Filter][]int64{
		{}:                               {recent, earlier},
		{Day: old.Format(time.DateOnly)}: {earlier},
		{Day: "2001-01-01", Last: "1d"}:  {recent},
		{App: "edit"}:                    {earlier},
		{App: "WRITER", Last: "1d"}:      nil,
		{App: "none"}:                    nil,
	} {
		if got := f.find("walrus", filter); !slices.Equal(got, want) {
			t.Errorf("%+v found %v, want %v", filter, got, want)
		}
	}
}

func TestExcludingLaterHidesPastEntries(t *testing.T) {
	f := newFixture(t)
	ids := []int64{
		f.show("diary", "walrus", "walrus"),
		f.put(Sample{Place{App: "firefox", URL: "https://www.bank.example/x"}, "walrus"}, f.clock, f.clock),
	}
	f.set(func(s *config.Settings) { s.ExcludeApps, s.ExcludeSites = []string{"diary"}, []string{"bank.example"} })
	var export bytes.Buffer
	must(inView(f.Memory, func(v View) (bool, error) { return true, v.Export(t.Context(), Filter{}, &export) }))(t)
	line := must(f.Timeline(t.Context(), Filter{Last: "2d"}, TimelineOptions{}))(t)
	if got := f.find("walrus", Filter{}); len(got) > 0 || export.Len() > 0 || len(line.Apps) > 0 {
		t.Fatalf("search %v, export %q, timeline %v", got, &export, line)
	}
	for _, id := range ids {
		_, err := f.Get(t.Context(), id)
		wantRefusal(t, err, desktop.NotFound, "no entry")
	}
	if n := must(f.Forget(t.Context(), Selection{App: "diary"}))(t); n != 1 {
		t.Errorf("forgot %d hidden entries, want 1", n)
	}
}

func TestBadQuestionsNameTheAcceptedForms(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct {
		words  string
		filter Filter
		limit  int
		want   string
	}{
		{" \u200b\x00", Filter{}, 0, "one or more words"},
		{strings.Repeat("a ", 33), Filter{}, 0, "limit is 32"},
		{strings.Repeat("a", 1001), Filter{}, 0, "limit is 1000"},
		{"a", Filter{}, 41, "1 to 40"},
		{"a", Filter{Day: "tuesday"}, 0, "today, yesterday or YYYY-MM-DD"},
		{"a", Filter{Day: "2026-02-30"}, 0, "YYYY-MM-DD"},
		{"a", Filter{Last: "3"}, 0, "30m, 2h or 7d"},
		{"a", Filter{Last: "-2h"}, 0, "30m, 2h or 7d"},
		{"a", Filter{Last: "99999999999999d"}, 0, "30m, 2h or 7d"},
	} {
		_, err := f.Search(t.Context(), c.words, c.filter, c.limit)
		wantRefusal(t, err, desktop.InvalidArguments, c.want)
	}
}

var letters = rapid.RuneFrom([]rune("abcdeABÉéß1,.)-+ 中文字，かが\u3099ｶﾞ한я🎉\u0301"))

// mayMatch evaluates the expression for one word against a set of grams.
func mayMatch(grams gramSet, word []byte) bool {
	tokens := strings.Fields(grams.document())
	for _, term := range wordTerms(bytes.Runes(word)) {
		if !slices.ContainsFunc(strings.Split(strings.Trim(term, "()"), " OR "), func(s string) bool { return slices.Contains(tokens, s) }) {
			return false
		}
	}
	return true
}

func shinglesOf(folded string) (all []shingle) {
	eachShingle([]byte(folded), func(h shingle) { all = append(all, h) })
	return all
}

func TestTheSieveStopsWordsWhosePartsAreAllThere(t *testing.T) {
	filter := newSieve(shinglesOf("the latitude and magnitudes of 部门 and 公署, in focus, were distilled by filling"))
	for _, word := range []string{"latitudes", "部署", "foci", "distilling"} {
		if filter.passes(shinglesOf(word)) {
			t.Errorf("%s passes", word)
		}
	}
}

func TestTheIndexMissesNoSubstring(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(letters, 1, 14, -1).Draw(t, "text")
		grams := gramSet{}
		grams.addText(fold(nil, text))
		filter := newSieve(shinglesOf(string(fold(nil, text))))
		for field := range bytes.FieldsSeq(fold(nil, text)) {
			word := bytes.Runes(field)
			for from := range word {
				for to := from + 1; to <= len(word); to++ {
					if part := string(word[from:to]); !mayMatch(grams, []byte(part)) || !filter.passes(shinglesOf(part)) {
						t.Fatalf("%q is not found", part)
					}
				}
			}
		}
	})
}

func FuzzQuery(f *testing.F) {
	f.Add("Crème 部署 Straße ｶﾞ", `"creme" 部 s カ`)
	f.Add("\u3099a\u0301ﬃ", "f \xff")
	f.Fuzz(func(t *testing.T, text, words string) {
		text = clean(text)
		var joined strings.Builder
		for _, segment := range Highlight(text, words) {
			joined.WriteString(segment.Text)
		}
		if joined.String() != text {
			t.Fatalf("the segments spell %q", &joined)
		}
		q, err := parseQuery(words)
		if err != nil {
			return
		}
		if expression := matchExpression(q); expression == "" || strings.Trim(expression, "0123456789abcdefghijklmnopqrstuvwxyz() ANDOR") != "" {
			t.Fatalf("expression %q", expression)
		}
		if excerpt := q.excerpt(text); strings.Contains(excerpt, "\n") {
			t.Fatalf("excerpt %q", excerpt)
		}
	})
}
