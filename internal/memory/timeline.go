package memory

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// spanGap is the longest hole, in milliseconds, that still counts as one stay.
const spanGap = 1000

// A stay is a span being put together.
type stay struct {
	place       int64
	start, stop int64
	longest     record
	entries     int
}

// Timeline says where the time went. Without a day or a length it covers today.
func (v View) Timeline(ctx context.Context, f Filter, opts TimelineOptions) (Timeline, error) {
	if strings.TrimSpace(f.Day+f.Last) == "" {
		f.Day = "today"
	}
	asked, err := f.period(v.now)
	if err != nil {
		return Timeline{}, err
	}
	s, err := v.scope(f)
	if err != nil {
		return Timeline{}, err
	}
	line := Timeline{From: v.time(asked.from), To: v.time(asked.to), Apps: []AppTime{}, Spans: []Span{}}
	err = v.store.read(ctx, func(t *txn) error {
		stays, err := s.stays(ctx, t)
		if err != nil {
			return err
		}
		line.total(t, stays)
		if opts.MaxSpans > 0 {
			line.Earlier = max(len(stays)-opts.MaxSpans, 0)
		}
		for _, st := range stays[line.Earlier:] {
			span := Span{Start: v.time(st.start), End: v.time(st.stop), Place: t.places[st.place].Place, Entry: st.longest.id, Entries: st.entries}
			if opts.Excerpts {
				if span.Excerpt, err = t.opening(ctx, span.Entry); err != nil {
					return err
				}
			}
			line.Spans = append(line.Spans, span)
		}
		return nil
	})
	return line, err
}

// stays joins the scope's entries into stays, in the order they happened.
func (s *scope) stays(ctx context.Context, t *txn) ([]stay, error) {
	first, last, err := t.bounds(ctx, s.period)
	if err != nil {
		return nil, err
	}
	if err := t.loadPlaces(ctx, `WHERE places.id IN (SELECT place FROM entries WHERE id BETWEEN ? AND ?)`, first, last); err != nil {
		return nil, err
	}
	var stays []stay
	var r record
	err = t.each(ctx, `SELECT id, place, start, stop FROM entries WHERE id BETWEEN ? AND ? ORDER BY id`,
		[]any{first, last}, []any{&r.id, &r.place, &r.start, &r.stop}, func() error {
			if ok, err := s.admits(ctx, t, r); !ok {
				return err
			}
			r.start, r.stop = max(r.start, s.period.from), min(r.stop, s.period.to)
			if n := len(stays); n == 0 || !stays[n-1].continuesWith(r) {
				stays = append(stays, stay{place: r.place, start: r.start, stop: r.start, longest: r})
			}
			st := &stays[len(stays)-1]
			st.stop = r.stop
			st.entries++
			if r.stop-r.start >= st.longest.stop-st.longest.start {
				st.longest = r
			}
			return nil
		})
	return stays, err
}

func (st stay) continuesWith(r record) bool {
	return st.place == r.place && r.start >= st.stop && r.start-st.stop <= spanGap
}

func (line *Timeline) total(t *txn, stays []stay) {
	byApp := map[string]int64{}
	var all int64
	for _, st := range stays {
		byApp[t.places[st.place].App] += st.stop - st.start
		all += st.stop - st.start
	}
	line.Seconds = float64(all) / 1000
	for app, milliseconds := range byApp {
		line.Apps = append(line.Apps, AppTime{app, float64(milliseconds) / 1000})
	}
	slices.SortFunc(line.Apps, func(a, b AppTime) int {
		return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.App, b.App))
	})
}

// opening returns the start of an entry's prose. Menus and buttons come first in
// most windows, so it begins at the first long piece.
func (t *txn) opening(ctx context.Context, id int64) (string, error) {
	const prose = 40
	var pieces []string
	err := t.eachRecord(ctx, `WHERE id = ?`, []any{id}, func(r record) (err error) {
		pieces, err = t.pieces(ctx, r.runs)
		return err
	})
	var text strings.Builder
	for _, piece := range pieces[max(slices.IndexFunc(pieces, func(p string) bool { return len(p) >= prose }), 0):] {
		if text.WriteString(piece); text.Len() > 4*excerptRunes {
			break
		}
	}
	return query(nil).excerpt(text.String()), err
}
