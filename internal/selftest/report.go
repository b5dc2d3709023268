package selftest

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"deskhand/internal/desktop"
)

// An Outcome says how the try of one ability ended.
type Outcome string

// The outcomes.
const (
	Passed Outcome = "ok"
	// Absent means that the back end refused, as it should where it lacks the ability.
	Absent Outcome = "absent"
	// Failed means an unexpected error, or a claim that the test window did not bear out.
	Failed Outcome = "FAILED"
)

// A Result is one line of a report.
type Result struct {
	Ability      string  `json:"ability"`
	Outcome      Outcome `json:"outcome"`
	Milliseconds int64   `json:"ms"`
	Detail       string  `json:"detail,omitempty"`
}

// A Report is fit for a public bug report: it holds nothing of the person's windows.
type Report struct {
	Version string `json:"version"` // for the caller to set
	// Checks are the back end's own account of what it found.
	Checks []desktop.Check `json:"checks"`

	System  string   `json:"system"`
	Backend string   `json:"backend"`
	Results []Result `json:"results"`
}

// OK reports whether nothing failed.
func (r Report) OK() bool {
	return !slices.ContainsFunc(r.Results, func(result Result) bool { return result.Outcome == Failed })
}

func (r Report) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Self-test of deskhand %s on %s, with the %s back end\n", r.Version, r.System, r.Backend)
	for _, c := range r.Checks {
		fmt.Fprintf(&b, "  %s: %s\n", c.Ability, strings.TrimSpace(c.Detail+" "+c.Fix))
	}
	counts := map[Outcome]int{}
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, result := range r.Results {
		counts[result.Outcome]++
		fmt.Fprintf(table, "%s\t%s\t%d ms", result.Outcome, result.Ability, result.Milliseconds)
		if result.Detail != "" {
			fmt.Fprint(table, "  ", strings.Join(strings.Fields(result.Detail), " "))
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush() // A builder takes everything.
	fmt.Fprintf(&b, "%d ok, %d absent, %d failed\n", counts[Passed], counts[Absent], counts[Failed])
	return b.String()
}
