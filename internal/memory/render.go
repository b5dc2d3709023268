package memory

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"deskhand/internal/outline"
)

// The tools and the command line share the wording in this file. Each Render
// keeps within about budget bytes, and says what it left out.

// MaxListedSpans is how many windows a timeline lists as text.
const MaxListedSpans = 150

const (
	maxListedApps = 15
	moment        = "Mon 2006-01-02 15:04:05"
)

func (p Place) describe(limit int) string {
	line := "app=" + outline.Quote(p.App, 60) + " title=" + outline.Quote(p.Title, limit)
	if p.URL != "" {
		line += " url=" + outline.Quote(p.URL, limit)
	}
	return line
}

func (e Entry) heading(limit int) string {
	return fmt.Sprintf("[entry %d] %s for %s %s", e.ID, e.Start.Format(moment), duration(e.End.Sub(e.Start).Seconds()), e.describe(limit))
}

// duration writes a length of time in its two largest units.
func duration(seconds float64) string {
	switch s := int(seconds + 0.5); {
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm%02ds", s/60, s%60)
	default:
		return fmt.Sprintf("%dh%02dm", s/3600, s%3600/60)
	}
}

// Render writes the entry, with its text from the given character on.
func (e Entry) Render(offset, budget int) string {
	const longestRow = 1000
	var b strings.Builder
	b.WriteString(outline.DataWarning + "\n" + e.heading(maxLabelBytes/2) + "\n")
	text := []rune(e.Text)
	if offset >= len(text) {
		fmt.Fprintf(&b, "no text from character %d on: the entry has %d\n", offset, len(text))
	}
	for offset < len(text) {
		row := text[offset:min(offset+longestRow, len(text))]
		if end := slices.Index(row, '\n'); end >= 0 {
			row = row[:end+1]
		}
		quoted := outline.Quote(strings.TrimSuffix(string(row), "\n"), longestRow)
		if b.Len()+len(quoted) > budget {
			fmt.Fprintf(&b, "… %s more characters: ask again with offset %d\n", outline.Count(len(text)-offset), offset)
			break
		}
		if offset += len(row); quoted != `""` {
			b.WriteString(quoted + "\n")
		}
	}
	return b.String()
}

// Render writes the hits, with shorter excerpts if there are many.
func (r Results) Render(budget int) string {
	if len(r.Hits) == 0 {
		return "No entry holds every word. Try fewer or shorter words, or a wider range.\n"
	}
	var b strings.Builder
	for limit := 2 * excerptRunes; limit > 4 && (b.Len() == 0 || b.Len() > budget); limit /= 2 {
		b.Reset()
		b.WriteString(outline.DataWarning + "\n")
		for _, hit := range r.Hits {
			b.WriteString(hit.heading(limit))
			if hit.Similar > 0 {
				fmt.Fprintf(&b, " (+%d similar)", hit.Similar)
			}
			if excerpt := shorten(hit.Excerpt, limit); excerpt != "" {
				b.WriteString("\n  " + outline.Quote(excerpt, 2*limit))
			}
			b.WriteString("\n")
		}
		if r.More {
			b.WriteString("… older hits exist: raise limit, add a word, or give day or app\n")
		}
	}
	return b.String()
}

// shorten joins an excerpt, and cuts what lies before its first match to half of limit.
func shorten(excerpt []Segment, limit int) string {
	var b strings.Builder
	for i, segment := range excerpt {
		if extra := utf8.RuneCountInString(segment.Text) - limit/2; i == 0 && len(excerpt) > 1 && !segment.Match && extra > 0 {
			segment.Text = "…" + string([]rune(segment.Text)[extra:])
		}
		b.WriteString(segment.Text)
	}
	return b.String()
}

// Render writes the totals and, unless byApp is set, the last windows that fit.
func (line Timeline) Render(byApp bool, budget int) string {
	const minute = "Mon 2006-01-02 15:04"
	period := line.From.Format(minute) + " to " + line.To.Format(minute+" MST")
	if len(line.Apps) == 0 {
		return "Nothing was recorded from " + period + ".\n"
	}
	var totals strings.Builder
	fmt.Fprintf(&totals, "%s\n%s at the screen from %s\nby app:\n", outline.DataWarning, duration(line.Seconds), period)
	for _, app := range line.Apps[:min(len(line.Apps), maxListedApps)] {
		fmt.Fprintf(&totals, "  %s %s\n", duration(app.Seconds), outline.Quote(app.App, 60))
	}
	if more := len(line.Apps) - maxListedApps; more > 0 {
		fmt.Fprintf(&totals, "  … %d more apps\n", more)
	}
	head := totals.String()
	if byApp {
		return head
	}
	layout := time.TimeOnly
	if line.From.YearDay() != line.To.Add(-time.Millisecond).YearDay() || line.To.Sub(line.From) > 2*day {
		layout = "01-02 " + layout
	}
	if _, offset := line.From.Zone(); offset != zoneOffset(line.To) {
		layout += " MST" // The clocks changed, so an hour may come twice.
	}
	var rows []string
	size := len(head)
	for _, span := range slices.Backward(line.Spans) {
		row := span.render(layout)
		if size += len(row); size > budget {
			break
		}
		rows = append(rows, row)
	}
	if earlier := line.Earlier + len(line.Spans) - len(rows); earlier > 0 {
		rows = append(rows, fmt.Sprintf("  … %s earlier windows: narrow by last or app\n", outline.Count(earlier)))
	}
	slices.Reverse(rows)
	return head + "windows:\n" + strings.Join(rows, "")
}

func zoneOffset(t time.Time) int {
	_, offset := t.Zone()
	return offset
}

func (s Span) render(layout string) string {
	row := fmt.Sprintf("  %s %s %s\n", s.Start.Format(layout), duration(s.End.Sub(s.Start).Seconds()), s.describe(120))
	if s.Excerpt != "" {
		row += fmt.Sprintf("    [entry %d] %s\n", s.Entry, outline.Quote(s.Excerpt, 2*excerptRunes))
	}
	return row
}
