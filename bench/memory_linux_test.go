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

// BenchmarkScreenNow reads an editor and a page of 5,000 rows.
func BenchmarkScreenNow(b *testing.B) {
	desk := testdesk.Start(b)
	agent := desk.Deskhand().Connect()
	measure := func(what, text string, most float64) {
		agent.Await("screen_now", nil, text)
		var times []time.Duration
		for range 21 {
			times = append(times, timed(func() { agent.Await("screen_now", nil, text) }))
		}
		limit("`screen_now` on "+what, "%.1f ms", 1000*median(times).Seconds(), 0, most)
	}
	desk.Mousepad(desk.File("notes.txt", strings.Repeat("An ordinary line of notes.\n", 200)))
	measure("an editor", "ordinary line", 50)
	page := "<title>Ledger</title><table>"
	for n := range 5000 {
		page += fmt.Sprintf("<tr><td>Row %d<td>%d.50<td><a href=/>open</a>", n, 3*n)
	}
	desk.Chromium(desk.Serve(page + "</table><script>document.title='Loaded'</script>"))
	desk.AwaitWindow("Loaded")
	measure("a 5,000-row page", "Row 9", 300)
}

func storeBytes(home string) (total float64) {
	files, _ := filepath.Glob(filepath.Join(home, "memory", "*"))
	for _, name := range files {
		if info, err := os.Stat(name); err == nil {
			total += float64(info.Size())
		}
	}
	return total
}

// BenchmarkSampler has a person read in a browser and write in an editor by turns.
func BenchmarkSampler(b *testing.B) {
	const turn, turns, pageDown = 15 * time.Second, 4, 0xff56
	desk := testdesk.Start(b)
	hand := desk.Deskhand().Configure("memory = true")
	agent := hand.Connect()
	corpus := memorytest.NewCorpus(b)
	page := "<meta charset=utf-8><title>Article</title>"
	for n := range 300 {
		page += "<p>" + corpus.Words(n%3 == 0, 60)
	}
	editor := desk.Mousepad()
	agent.Await("screen_timeline", testdesk.Args{"last": "1h"}, "mousepad")
	desk.Chromium(desk.Serve(page))
	browser := desk.AwaitWindow("Article")
	agent.Await("screen_search", testdesk.Args{"query": "article 127.0.0.1"}, "[entry")

	pid, person := hand.DaemonPID(), desk.Person()
	work := func(window testdesk.Window, pace time.Duration, act func()) {
		window.Activate()
		for end := time.Now().Add(turn); time.Now().Before(end); time.Sleep(pace) {
			act()
		}
	}
	before := cpuTime(b, pid)
	took := timed(func() {
		for range turns / 2 {
			work(browser, 5*time.Second, func() { person.Press(pageDown) })
			work(editor.Window, time.Second, func() { person.Type(corpus.Words(false, 1) + " ") })
		}
	})
	limit("Daemon CPU while recording", "%.2f%% of a core", 100*float64(cpuTime(b, pid)-before)/float64(took), 0, 0.5)
	limit("Daemon resident while recording", "%.1f MB", resident(b, pid), 0, 60)
	if entries := strings.Count(hand.Run("memory", "export").Stdout, "\n"); entries < 2*turns {
		b.Fatalf("only %d screens were recorded", entries)
	}
}

// stallingApp is a window of 2,000 widgets that notes the longest turn of its main
// loop, in CPU time so that other programs do not count.
const stallingApp = `
import sys, time, gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk, GLib
window, box, grid, scroller = Gtk.Window(title="Large"), Gtk.VBox(), Gtk.Grid(), Gtk.ScrolledWindow()
for n in range(2000):
    grid.attach(Gtk.Label(label="Cell %d" % n), n % 16, n // 16, 1, 1)
scroller.add(grid); box.pack_start(Gtk.Entry(), False, False, 0); box.pack_start(scroller, True, True, 0)
window.add(box); window.set_default_size(1200, 800); window.show_all()
last, log = time.thread_time(), open(sys.argv[1], "a", buffering=1)
def tick():
    global last
    now = time.thread_time()
    if now - last > 0.002:
        print(1000 * (now - last), file=log)
    last = now
    return True
GLib.timeout_add(1, tick)
Gtk.main()
`

// BenchmarkStall measures what sampling adds to the longest stall of a large app
// while the person types.
func BenchmarkStall(b *testing.B) {
	desk := testdesk.Start(b)
	log := desk.File("stalls", "")
	desk.Launch("/usr/bin/python3", "-c", stallingApp, log).Activate()
	person := desk.Person()
	longest := func() (worst float64) {
		if err := os.Truncate(log, 0); err != nil {
			b.Fatal(err)
		}
		for range 80 {
			person.Type("x")
			time.Sleep(120 * time.Millisecond)
		}
		text, _ := os.ReadFile(log)
		for line := range strings.Lines(string(text)) {
			var stall float64
			_, _ = fmt.Sscan(line, &stall)
			worst = max(worst, stall)
		}
		return worst
	}
	longest() // The first keys load fonts.
	alone := longest()
	agent := desk.Deskhand().Configure("memory = true\ninterval_seconds = 2").Connect()
	agent.Await("screen_search", testdesk.Args{"query": "cell"}, "[entry")
	limit("Stall that sampling adds to a large app", "%.1f ms", max(longest()-alone, 0), 0, 16)
}

// BenchmarkRecall asks a month of working days through MCP.
func BenchmarkRecall(b *testing.B) { recall(b, 30, 20) }

// BenchmarkRecallYear asks 300 days, which take some minutes to make.
func BenchmarkRecallYear(b *testing.B) { recall(b, 300, 100) }

func recall(b *testing.B, days int, most float64) {
	b.Helper()
	hand := testdesk.Start(b).Deskhand().Configure("memory = true\nretention_days = 365")
	corpus := memorytest.NewCorpus(b)
	m := memory.New(config.In(hand.Home), nil)
	date := func(ago int) time.Time { return time.Now().AddDate(0, 0, -ago) }
	for d := range days {
		year, month, day := date(days - d).Date()
		corpus.Workday(time.Date(year, month, day, 9, 0, 0, 0, time.Local), func(s memory.Sample, start, stop time.Time) {
			if _, err := m.Add(b.Context(), s, start, stop); err != nil {
				b.Fatal(err)
			}
		})
		if d == 0 && days == 30 {
			limit("Store after its first 8 hours", "%.2f MB", storeBytes(hand.Home)/1e6, 0, 2.5)
		}
	}
	limit(fmt.Sprintf("Store growth per 8 hours, over %d days", days), "%.2f MB", storeBytes(hand.Home)/1e6/float64(days), 0, 2.5)
	if err := m.Close(); err != nil {
		b.Fatal(err)
	}

	agent := hand.Connect()
	measure := func(what, tool string, args func(round int) testdesk.Args) {
		var times []time.Duration
		for round := range 200 {
			times = append(times, timed(func() { agent.Do(tool, args(round)) }))
		}
		slices.Sort(times)
		limit(fmt.Sprintf("%s, %d days, p95", what, days), "%.1f ms", 1000*times[len(times)*95/100].Seconds(), 0, most)
	}
	for _, kind := range corpus.Queries() {
		measure("Search: "+kind.Name, "screen_search", func(int) testdesk.Args { return testdesk.Args{"query": kind.Next()} })
	}
	measure("Timeline", "screen_timeline", func(round int) testdesk.Args {
		return testdesk.Args{"day": date(1 + round%days).Format(time.DateOnly), "text": round%2 == 0}
	})
	took := timed(func() {
		if got := hand.Run("memory", "forget", "1000", "--yes"); got.Exit != 0 {
			b.Fatalf("%+v", got)
		}
	})
	table = append(table, row{what: fmt.Sprintf("Forget an entry, %d days", days), ours: ms(took)})
}
