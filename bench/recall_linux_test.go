package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"deskhand/internal/config"
	"deskhand/internal/memory"
	"deskhand/internal/memory/memorytest"
	"deskhand/internal/testdesk"
)

// firstWorkday is fixed, so that a store that was made earlier holds the same days.
var firstWorkday = time.Date(time.Now().Year()-1, 1, 1, 9, 0, 0, 0, time.Local)

func workday(n int) string { return firstWorkday.AddDate(0, 0, n).Format(time.DateOnly) }

// closedSize returns the megabytes of a store, once its log is folded into it.
func closedSize(b *testing.B, m *memory.Memory, home string) float64 {
	b.Helper()
	if err := m.Close(); err != nil {
		b.Fatal(err)
	}
	info, err := os.Stat(filepath.Join(home, "memory", "memory.db"))
	if err != nil {
		b.Fatal(err)
	}
	return float64(info.Size()) / 1e6
}

// withWorkdays returns an installation whose memory holds so many working days.
// The store takes two seconds a day to make, so it is kept until `make clean`.
func withWorkdays(b *testing.B, desk *testdesk.Desk, days int) *testdesk.Deskhand {
	b.Helper()
	hand := desk.Deskhand().Configure("memory = true\nretention_days = 3650")
	kept := filepath.Join(testdesk.Module(), ".cache", fmt.Sprintf("memory-%d-days-%d", days, firstWorkday.Year()))
	if _, err := os.Stat(kept); err != nil {
		fmt.Fprintf(os.Stderr, "making %s, once: about %v\n", kept, time.Duration(2*days)*time.Second)
		making, corpus := kept+".tmp", memorytest.NewCorpus(b)
		m := memory.New(config.In(making), config.Open(config.In(making)))
		made := m.Status(b.Context()).Entries // by a run that was interrupted
		for d := range days {
			corpus.Workday(firstWorkday.AddDate(0, 0, d), func(s memory.Sample, start, stop time.Time) {
				if made--; made < 0 {
					_, err := m.Add(b.Context(), s, start, stop)
					check(b, err)
				}
			})
		}
		check(b, m.Close())
		check(b, os.Rename(making, kept))
	}
	check(b, os.CopyFS(hand.Home, os.DirFS(kept)))
	return hand
}

func check(b *testing.B, err error) {
	if err != nil {
		b.Helper()
		b.Fatal(err)
	}
}

// BenchmarkRecall asks a month and a year of working days through MCP.
func BenchmarkRecall(b *testing.B) {
	b.Run("30", func(b *testing.B) { recall(b, 30, 20) })
	b.Run("300", func(b *testing.B) { recall(b, 300, 100) })
}

func recall(b *testing.B, days int, most float64) {
	b.Helper()
	hand := withWorkdays(b, testdesk.Start(b), days)
	size := closedSize(b, memory.New(config.In(hand.Home), nil), hand.Home)
	limit(fmt.Sprintf("Store growth per 8 hours, %d days of made-up text", days), "%.2f MB", size/float64(days), 0, 2.5)

	agent := hand.Connect()
	// Most replies must hold want, or the store is not what the questions were made for.
	measure := func(what, tool, want string, args func(round int) testdesk.Args) {
		var times []time.Duration
		answered := 0
		for round := range 60 {
			given := args(round)
			var reply testdesk.Reply
			times = append(times, timed(func() { reply = agent.Do(tool, given) }))
			if strings.Contains(reply.Text, want) {
				answered++
			}
		}
		if 2*answered < len(times) {
			b.Fatalf("%s: only %d of %d replies hold %q", what, answered, len(times), want)
		}
		slices.Sort(times)
		limit(fmt.Sprintf("%s, %d days, p95", what, days), "%.1f ms", 1000*times[len(times)*95/100].Seconds(), 0, most)
	}
	agent.Await("screen_search", testdesk.Args{"query": "the", "day": workday(0)}, "[entry")
	for _, kind := range memorytest.NewCorpus(b).Queries() {
		want := "[entry"
		if kind.Absent {
			want = "No entry"
		}
		measure("Search: "+kind.Name, "screen_search", want, func(int) testdesk.Args { return testdesk.Args{"query": kind.Next()} })
	}
	measure("Timeline", "screen_timeline", "windows:", func(round int) testdesk.Args {
		return testdesk.Args{"day": workday(7 * round % days), "text": round%2 == 0}
	})
	if days != 30 {
		return
	}
	for _, c := range [][2]string{{"an entry", "1000"}, {"a day, which rewrites the index", "--day=" + workday(3)}} {
		took := timed(func() {
			if got := hand.Run("memory", "forget", c[1], "--yes"); got.Exit != 0 {
				b.Fatalf("%+v", got)
			}
		})
		table = append(table, row{what: "Forget " + c[0] + ", 30 days", ours: ms(took)})
	}
}
