package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"deskhand/internal/testdesk"
)

// outlineTime returns the median time of a read without a picture that holds text.
func outlineTime(b *testing.B, agent *testdesk.Agent, window testdesk.Window, query, text string) time.Duration {
	b.Helper()
	args := testdesk.Args{"window_id": window.ID, "capture_mode": "ax", "query": query}
	agent.Await("get_window_state", args, text)
	times := make([]time.Duration, 3)
	for i := range times {
		times[i] = timed(func() {
			if reply := agent.Do("get_window_state", args); !strings.Contains(reply.Text, text) {
				b.Fatalf("no %q in:\n%s", text, reply.Text)
			}
		})
	}
	return median(times)
}

// BenchmarkLarge reads the same view of some content and of ten times as much, and
// searches a long page.
func BenchmarkLarge(b *testing.B) {
	grows := func(b *testing.B, what string, rows int, read func(b *testing.B, rows int) time.Duration) {
		b.Helper()
		var times [2]time.Duration
		for i, n := range []int{rows, 10 * rows} {
			b.Run(fmt.Sprint(n), func(b *testing.B) { times[i] = read(b, n) })
			table = append(table, row{what: fmt.Sprintf("Outline of %s of %d rows", what, n), ours: ms(times[i])})
		}
		limit("Cost of ten times the rows in "+what, "%.2fx", float64(times[1])/float64(times[0]), 0, 1.5)
	}
	b.Run("page", func(b *testing.B) {
		grows(b, "a page", 500, func(b *testing.B, rows int) time.Duration {
			b.Helper()
			desk := testdesk.Start(b)
			desk.Chromium(desk.Serve(testdesk.RowsPage(rows)))
			window, agent := desk.AwaitWindow("Rows"), desk.Deskhand().Connect()
			link := fmt.Sprint("open ", rows-10)
			search := outlineTime(b, agent, window, link, `link "`+link)
			limit(fmt.Sprintf("Query for a link near the end of %d rows", rows), "%.0f ms", 1000*search.Seconds(), 0, 2000)
			return outlineTime(b, agent, window, "", `link "open 1"`)
		})
	})
	b.Run("sheet", func(b *testing.B) {
		grows(b, "a sheet", 2000, func(b *testing.B, rows int) time.Duration {
			b.Helper()
			desk := testdesk.Start(b)
			return outlineTime(b, desk.Deskhand().Connect(), orders(desk, rows), "", `cell "A9" = "Order number 8"`)
		})
	})
}
