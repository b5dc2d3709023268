package memory

import (
	"slices"
	"testing"
	"time"

	"deskhand/internal/config"
)

// filled returns a store of so many working days, the last of them yesterday.
func filled(b *testing.B, days int) (*fixture, *corpus) {
	b.Helper()
	f, c := newFixture(b), newCorpus(b)
	f.set(func(s *config.Settings) { s.RetentionDays = days + 1 })
	for d := range days {
		midnight := time.UnixMilli(must(parseDay("today", time.Now().AddDate(0, 0, d-days)))(b).from)
		c.workday(midnight.Add(9*time.Hour), func(s Sample, start, stop time.Time) {
			must(f.store.add(b.Context(), s, start, stop))(b)
		})
	}
	return f, c
}

// BenchmarkWorkday reports what eight hours of work cost in disk and time.
func BenchmarkWorkday(b *testing.B) {
	c := newCorpus(b)
	for b.Loop() {
		f := newFixture(b)
		c.workday(f.clock, func(s Sample, start, stop time.Time) { f.put(s, start, stop) })
		b.ReportMetric(float64(f.store.size())/1e6, "MB/8h")
	}
}

func percentile(b *testing.B, name string, ask func(b *testing.B, i int)) {
	b.Helper()
	b.Run(name, func(b *testing.B) {
		var times []time.Duration
		for b.Loop() {
			start := time.Now()
			ask(b, len(times))
			times = append(times, time.Since(start))
		}
		slices.Sort(times)
		b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
	})
}

func benchmarkQuestions(b *testing.B, days int) {
	f, c := filled(b, days)
	someDay := func() string { return time.Now().AddDate(0, 0, -1-c.rng.IntN(days)).Format(time.DateOnly) }
	between := func(words []string, from, to int) string { return words[from+c.rng.IntN(to-from)] }
	search := func(name string, words func() string, filter func() Filter) {
		percentile(b, name, func(b *testing.B, _ int) { must(f.Search(b.Context(), words(), filter(), 0))(b) })
	}
	anywhere := func() Filter { return Filter{} }
	common := func() string { return between(c.english, 0, 100) }
	rare := func() string { return between(c.english, 20_000, vocabulary) }
	search("common", common, anywhere)
	search("rare", rare, anywhere)
	search("absent", func() string { return between(c.english, 500, 3000) + between(c.english, 500, 3000) }, anywhere)
	search("fragment", func() string { w := rare() + "ing"; return w[1:min(len(w), 2+c.rng.IntN(4))] }, anywhere)
	search("two-words", func() string { return between(c.english, 100, 3000) + " " + between(c.english, 100, 3000) }, anywhere)
	search("chinese-common", func() string { return between(c.chinese, 0, 100) }, anywhere)
	search("chinese-rare", func() string { return between(c.chinese, 20_000, vocabulary) }, anywhere)
	search("one-day-one-app", common, func() Filter { return Filter{Day: someDay(), App: "app3"} })
	percentile(b, "timeline", func(b *testing.B, _ int) {
		must(f.Timeline(b.Context(), Filter{Day: someDay()}, TimelineOptions{MaxSpans: 150}))(b)
	})
	percentile(b, "timeline-text", func(b *testing.B, _ int) {
		must(f.Timeline(b.Context(), Filter{Day: someDay()}, TimelineOptions{MaxSpans: 40, Excerpts: true}))(b)
	})
	b.Run("size", func(b *testing.B) { b.ReportMetric(float64(f.store.size())/1e6/float64(days), "MB/8h") })
	b.Run("forget-entry", func(b *testing.B) {
		for id := int64(1000) + time.Now().Unix()%9000; b.Loop(); id += 97 {
			must(f.Forget(b.Context(), Selection{Entry: id}))(b)
		}
	})
}

func Benchmark30Days(b *testing.B)  { benchmarkQuestions(b, 30) }
func Benchmark300Days(b *testing.B) { benchmarkQuestions(b, 300) }
