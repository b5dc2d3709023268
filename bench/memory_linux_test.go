package bench

import (
	"errors"
	"fmt"
	"html"
	"os"
	"strconv"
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
	var rows strings.Builder
	for n := range 5000 {
		fmt.Fprintf(&rows, "<tr><td>Row %d<td>%d.50<td><a href=/>open</a>", n, 3*n)
	}
	desk.Chromium(desk.Serve("<title>Ledger</title><table>" + rows.String() + "</table><script>document.title='Loaded'</script>"))
	desk.AwaitWindow("Loaded")
	measure("a 5,000-row page", "Row 9", 300)
}

// A workplace is a person who reads a book in a browser and writes in an editor.
type workplace struct {
	person          *testdesk.Person
	browser, editor testdesk.Window
	corpus          *memorytest.Corpus
	written         int
}

func openWorkplace(b *testing.B, desk *testdesk.Desk, agent *testdesk.Agent) *workplace {
	b.Helper()
	w := &workplace{person: desk.Person(), corpus: memorytest.NewCorpus(b), editor: desk.Mousepad().Window}
	agent.Await("screen_now", nil, "Mousepad")
	desk.Chromium(desk.Serve("<title>Opticks</title><p>"+strings.ReplaceAll(html.EscapeString(memorytest.Book(b)[:100_000]), "\n\n", "<p>")), "--disable-smooth-scrolling")
	w.browser = desk.AwaitWindow("Opticks")
	agent.Await("screen_now", nil, "TREATISE")
	return w
}

// scroll shows two more lines of the book, which is some 40 words.
func (w *workplace) scroll() {
	const down = 0xff54
	w.person.Press(down)
}

func (w *workplace) write(words int) {
	w.person.Type(w.corpus.Words(false, words) + " ")
	if w.written += words; w.written%12 == 0 {
		w.person.Press(testdesk.KeyReturn)
	}
}

// BenchmarkSampler measures the daemon while it records work in real apps, and then
// what the screens of such work add to a store.
func BenchmarkSampler(b *testing.B) {
	desk := testdesk.Start(b)
	hand := desk.Deskhand().Configure("memory = true")
	agent := hand.Connect()
	w := openWorkplace(b, desk, agent)
	agent.Await("screen_search", testdesk.Args{"query": "opticks"}, "[entry")
	entries := func() int { return strings.Count(hand.Run("memory", "export").Stdout, "\n") }

	work := func(window testdesk.Window, pace time.Duration, act func()) {
		window.Activate()
		for end := time.Now().Add(10 * time.Second); time.Now().Before(end); time.Sleep(pace) {
			act()
		}
	}
	pid, had := hand.DaemonPID(), entries()
	before := cpuTime(b, pid)
	took := timed(func() {
		work(w.editor, time.Second, func() { w.write(1) })
		work(w.browser, 2*time.Second, w.scroll)
	})
	limit("Daemon CPU while recording", "%.2f%% of a core", 100*float64(cpuTime(b, pid)-before)/float64(took), 0, 0.5)
	limit("Daemon resident while recording", "%.1f MB", resident(b, pid), 0, 60)
	if n := entries() - had; n < 3 {
		b.Fatalf("only %d screens were recorded", n)
	}
	limit("Store growth per 8 hours, screens of real apps", "%.2f MB", growthOf(b, w, agent), 0, 2.5)
}

// growthOf plays ten minutes of work faster than life: a new screen every ten
// seconds, at 240 words read or 36 typed in a minute. It returns the
// megabytes that eight hours of it would add to a store.
func growthOf(b *testing.B, w *workplace, agent *testdesk.Agent) float64 {
	b.Helper()
	const screens, pace = 60, 10 * time.Second
	home, at := b.TempDir(), time.Now().Add(-time.Hour)
	var last memory.Sample
	var first float64
	var changed int
	m := memory.New(config.In(home), nil)
	for n := range screens + 1 {
		window, act := w.browser, w.scroll
		if n/15%2 == 1 {
			window, act = w.editor, func() { w.write(6) }
		}
		if n%15 == 0 {
			window.Activate()
		}
		act()
		now := memory.Sample{App: "app", Title: window.Title(), Text: screenText(agent.Do("screen_now", nil).Text)}
		if now != last {
			_, err := m.Add(b.Context(), now, at, at.Add(pace))
			check(b, err)
			changed++
		}
		if last, at = now, at.Add(pace); n == 0 {
			first = closedSize(b, m, home)
		}
	}
	if changed < screens/2 {
		b.Fatalf("only %d screens differed", changed)
	}
	return (closedSize(b, m, home) - first) * float64(8*time.Hour/(screens*pace))
}

func screenText(reply string) string {
	var text strings.Builder
	for line := range strings.Lines(reply) {
		if plain, err := strconv.Unquote(strings.TrimSpace(line)); err == nil {
			text.WriteString(plain + "\n")
		}
	}
	return text.String()
}

// stallingApp is a window of 2,000 widgets that notes how long a redraw would
// have to wait, in CPU time so that other programs do not count.
const stallingApp = `
import sys, time, gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk, Gdk, GLib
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
GLib.timeout_add(1, tick, priority=Gdk.PRIORITY_REDRAW)
Gtk.main()
`

// BenchmarkStall measures what sampling adds to the longest stall of a large app
// while the person types.
func BenchmarkStall(b *testing.B) {
	desk := testdesk.Start(b)
	log := desk.File("stalls", "")
	desk.Launch("/usr/bin/python3", "-c", stallingApp, log).Activate()
	person := desk.Person()
	// longest types some keys, and returns the longest stall since its last call.
	longest := func(keys int) (worst float64) {
		for range keys {
			person.Type("x")
			time.Sleep(120 * time.Millisecond)
		}
		text, err := os.ReadFile(log)
		check(b, errors.Join(err, os.Truncate(log, 0)))
		for line := range strings.Lines(string(text)) {
			var stall float64
			_, _ = fmt.Sscan(line, &stall)
			worst = max(worst, stall)
		}
		return worst
	}
	longest(5) // The first keys load fonts.
	alone := longest(10)
	agent := desk.Deskhand().Configure("memory = true\ninterval_seconds = 2").Connect()
	agent.Await("screen_search", testdesk.Args{"query": "cell"}, "[entry")
	table = append(table, row{what: "Stall of an app of 2,000 widgets at first contact, once", ours: fmt.Sprintf("%.1f ms", longest(1))})
	added := longest(35) - alone
	agent.Await("screen_search", testdesk.Args{"query": "cell " + strings.Repeat("x", 25)}, "[entry")
	limit("Stall that sampling adds to an app of 2,000 widgets", "%.1f ms", max(added, longest(0)-alone, 0), 0, 16)
}
