package bench

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// A row is one line of the table.
type row struct {
	what, ours, theirs, ratio, floor, target string
	met                                      bool
}

var table []row

func TestMain(m *testing.M) {
	code := m.Run()
	observing.summarize("Observing the desktop")
	acting.summarize("Acting on the desktop")
	if len(readingState) > 0 {
		slices.Concat(observing, readingState).summarize("Observing, with the tools that touch no window")
		slices.Concat(acting, settingState).summarize("Acting, with the tools that touch no window")
	}
	if len(table) > 0 {
		load, _ := os.ReadFile("/proc/loadavg")
		fmt.Printf("\nMedians, on %d cores with a load of %.4s.\n\n", runtime.NumCPU(), load)
		fmt.Println("| Work | deskhand | cua-driver | Ratio | Floor | Target | Met |\n|---|--:|--:|--:|--:|---|---|")
		for _, r := range table {
			verdict := map[bool]string{true: "yes", false: "**no**"}[r.met]
			if r.target == "" {
				verdict = ""
			}
			fmt.Println("|", strings.Join([]string{r.what, r.ours, r.theirs, r.ratio, r.floor, r.target, verdict}, " | "), "|")
		}
	}
	os.Exit(code)
}

// A race holds the median times of both sides. theirs is zero if the peer did
// not do the work. floor, if it was measured, is the part of ours that no driver
// saves which asks the app the same over MCP; see [clock]. own is deskhand's CPU time.
type race struct{ ours, theirs, floor, own time.Duration }

// A league is all the races of one kind in this run.
type league []race

// Settings, sessions and the like are neither on the desktop nor slow, and have leagues of their own.
var observing, acting, readingState, settingState league

func (l *league) add(r race) race {
	*l = append(*l, r)
	return r
}

func (l league) summarize(what string) {
	if !summarize(what, l, 10) {
		return
	}
	var atFloor, withoutUs []race
	slow := 0
	for _, r := range l {
		withoutUs = append(withoutUs, race{ours: max(r.ours-r.own, r.floor), theirs: r.theirs})
		if atFloor = append(atFloor, race{ours: cmp.Or(r.floor, r.ours), theirs: r.theirs}); r.theirs > 0 && r.ratio() < 3 {
			slow++
		}
	}
	mean, _ := geometricMean(atFloor)
	table[len(table)-1].floor = fmt.Sprintf("%.1fx", mean)
	mean, _ = geometricMean(withoutUs)
	table = append(table, row{what: "… if deskhand took no CPU time", ratio: fmt.Sprintf("%.1fx", mean)})
	table = append(table, row{what: "… of which under 3x", ours: fmt.Sprint(slow), target: "none", met: slow == 0})
}

func (r race) ratio() float64 { return float64(r.theirs) / float64(r.ours) }

// alternate runs each side once to warm up and then for some rounds, in turn.
// A side returns the time of its work. The peer returns an error if it failed
// at it; such rounds do not count, and it has no time if they are the majority.
func alternate(b *testing.B, rounds int, ours func() time.Duration, theirs func() (time.Duration, error)) race {
	b.Helper()
	var ourTimes, theirTimes []time.Duration
	var failure error
	for round := range rounds + 1 {
		our := ours()
		their, err := theirs()
		if round == 0 {
			continue
		}
		ourTimes = append(ourTimes, our)
		if failure = cmp.Or(err, failure); err == nil {
			theirTimes = append(theirTimes, their)
		}
	}
	if failure != nil {
		b.Logf("cua-driver failed in %d of %d rounds: %.300v", rounds-len(theirTimes), rounds, failure)
	}
	if 2*len(theirTimes) < rounds {
		return race{ours: median(ourTimes)}
	}
	return race{ours: median(ourTimes), theirs: median(theirTimes)}
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// timed returns how long do takes.
func timed(do func()) time.Duration {
	start := time.Now()
	do()
	return time.Since(start)
}

func ms(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

// compare adds a row whose target is a ratio, or else a time if that is not zero.
func compare(b *testing.B, what string, r race, ratio float64, within time.Duration) {
	b.Helper()
	b.ReportMetric(float64(r.ours), "ns/op")
	line := row{what: what, ours: ms(r.ours), theirs: "failed", met: r.ratio() >= ratio || r.ours < within}
	if r.theirs > 0 {
		line.theirs, line.ratio = ms(r.theirs), fmt.Sprintf("%.1fx", r.ratio())
	}
	if r.floor > 0 {
		line.floor = ms(r.floor)
	}
	if r.floor > 0 && r.theirs > 0 {
		line.floor += fmt.Sprintf(", %.1fx", float64(r.theirs)/float64(r.floor))
	}
	if r.own > 0 {
		line.floor += "; own CPU " + ms(r.own)
	}
	if r.theirs > 0 || within > 0 {
		line.target = fmt.Sprintf("%gx", ratio)
	}
	if within > 0 {
		line.target += fmt.Sprintf(" or %d ms", within.Milliseconds())
	}
	table = append(table, line)
}

// geometricMean is that of the ratios of the n races that the peer finished.
func geometricMean(races []race) (mean float64, n int) {
	logs := 0.0
	for _, r := range races {
		if r.theirs > 0 {
			logs, n = logs+math.Log(r.ratio()), n+1
		}
	}
	return math.Exp(logs / float64(n)), n
}

// summarize adds the geometric mean, and reports whether there were races enough.
func summarize(what string, races []race, target float64) bool {
	mean, n := geometricMean(races)
	if n < 2 {
		return false
	}
	table = append(table, row{
		what:  fmt.Sprintf("**%s, geometric mean of %d**", what, n),
		ratio: fmt.Sprintf("%.1fx", mean), target: fmt.Sprintf("%gx", target), met: mean >= target,
	})
	return true
}

// limit adds a row whose target is an upper bound. format prints a figure with
// its unit, and a theirs of zero was not measured.
func limit(what, format string, ours, theirs, most float64) {
	line := row{what: what, ours: fmt.Sprintf(format, ours), target: "at most " + fmt.Sprintf(format, most), met: ours <= most}
	if theirs > 0 {
		line.theirs = fmt.Sprintf(format, theirs)
	}
	table = append(table, line)
}
