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
	what, ours, theirs, ratio, target string
	met                               bool
}

var table []row

func TestMain(m *testing.M) {
	code := m.Run()
	if len(table) > 0 {
		load, _ := os.ReadFile("/proc/loadavg")
		fmt.Printf("\nMedians, on %d cores with a load of %.4s.\n\n", runtime.NumCPU(), load)
		fmt.Println("| Work | deskhand | cua-driver | Ratio | Target | Met |\n|---|--:|--:|--:|---|---|")
		for _, r := range table {
			verdict := map[bool]string{true: "yes", false: "**no**"}[r.met]
			if r.target == "" {
				verdict = ""
			}
			fmt.Println("|", strings.Join([]string{r.what, r.ours, r.theirs, r.ratio, r.target, verdict}, " | "), "|")
		}
	}
	os.Exit(code)
}

// A race holds the median times of both sides. theirs is zero if the peer did
// not do the work.
type race struct{ ours, theirs time.Duration }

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
	return race{median(ourTimes), median(theirTimes)}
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
	if r.theirs > 0 || within > 0 {
		line.target = fmt.Sprintf("%gx", ratio)
	}
	if within > 0 {
		line.target += fmt.Sprintf(" or %d ms", within.Milliseconds())
	}
	table = append(table, line)
}

// summarize adds the geometric mean of the ratios of the races that the peer finished.
func summarize(what string, races []race, target float64) {
	races = slices.DeleteFunc(races, func(r race) bool { return r.theirs == 0 })
	if len(races) < 2 {
		return
	}
	mean := 1.0
	for _, r := range races {
		mean *= math.Pow(r.ratio(), 1/float64(len(races)))
	}
	table = append(table, row{
		what:  fmt.Sprintf("**%s, geometric mean of %d**", what, len(races)),
		ratio: fmt.Sprintf("%.1fx", mean), target: fmt.Sprintf("%gx", target), met: mean >= target,
	})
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
