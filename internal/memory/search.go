package memory

import (
	"context"
	"database/sql"
	"slices"

	"deskhand/internal/desktop"
)

// The number of hits in one search.
const (
	DefaultLimit = 10
	MaxLimit     = 40
)

// A search walks the candidate blocks, newest first.
type search struct {
	*scope
	*matcher
	hits hitList
}

// Search finds the newest entries that hold every word of text in their title,
// URL or text. A limit of 0 means [DefaultLimit].
func (v View) Search(ctx context.Context, text string, f Filter, limit int) (Results, error) {
	q, err := parseQuery(text)
	if err != nil {
		return Results{}, err
	}
	if limit == 0 {
		limit = DefaultLimit
	}
	if limit < 1 || limit > MaxLimit {
		return Results{}, desktop.InvalidArguments.Errorf("limit %d is out of range. Give 1 to %d, and narrow by day or app to see older hits", limit, MaxLimit)
	}
	scope, err := v.scope(f)
	if err != nil {
		return Results{}, err
	}
	s := search{scope, newMatcher(q), hitList{view: v, query: q, limit: limit, Results: Results{Hits: []Hit{}}}}
	err = v.store.read(ctx, func(t *txn) error { return s.run(ctx, t, f) })
	return s.hits.Results, err
}

func (s *search) run(ctx context.Context, t *txn, f Filter) error {
	apps, narrowed, err := s.appGrams(ctx, t)
	if err != nil || len(apps) == 0 {
		return err
	}
	expression := matchExpression(s.query)
	if narrowed {
		expression += " AND " + anyOf(apps)
	}
	newest, err := t.blocks(ctx, `ORDER BY id DESC LIMIT 1`)
	if err != nil || len(newest) == 0 {
		return err
	}
	if !newest[0].sealed {
		if err := s.scan(ctx, t, newest[0]); err != nil || s.hits.More {
			return err
		}
	}
	first, last := int64(0), newest[0].final
	if f.Day != "" || f.Last != "" {
		if first, last, err = t.bounds(ctx, s.period); err != nil {
			return err
		}
	}
	var b block
	var filter sql.RawBytes
	return t.each(ctx, `SELECT id, final, bits FROM grams CROSS JOIN blocks ON id = grams.rowid CROSS JOIN sieves ON block = id
		WHERE grams MATCH ? AND grams.rowid BETWEEN ? AND ? AND stop >= ? ORDER BY grams.rowid DESC`,
		[]any{expression, first, last, s.period.from}, []any{&b.id, &b.final, &filter}, func() error {
			if s.passing(sieve(filter)) != s.query.all() {
				return nil
			}
			if err := s.scan(ctx, t, b); err != nil || !s.hits.More {
				return err
			}
			return errEnough
		})
}

// appGrams returns the grams of the apps in scope, and whether any app is not.
func (s *search) appGrams(ctx context.Context, t *txn) (grams []gram, narrowed bool, err error) {
	var p place
	err = t.each(ctx, `SELECT id, name, app_id FROM apps`, nil, []any{&p.app, &p.App, &p.AppID}, func() error {
		if s.admitsApp(p) {
			grams = append(grams, ofApp(p.app))
		} else {
			narrowed = true
		}
		return nil
	})
	return grams, narrowed, err
}

func (s *search) scan(ctx context.Context, t *txn, b block) error {
	records, err := t.records(ctx, b.id, b.final)
	if err != nil {
		return err
	}
	for _, r := range slices.Backward(records) {
		// Looking up an entry's app is worth it beforehand only if that rules out most.
		ok := s.period.touches(r.start, r.stop)
		if ok && len(s.app) > 0 {
			ok, err = s.admits(ctx, t, r)
		}
		if ok {
			ok, err = s.holdsAll(ctx, t, b.id, r)
		}
		if ok {
			ok, err = s.admits(ctx, t, r)
		}
		if ok {
			err = s.collect(ctx, t, r)
		}
		if err != nil || s.hits.More {
			return err
		}
	}
	return nil
}

func (s *search) collect(ctx context.Context, t *txn, r record) error {
	pieces, err := t.pieces(ctx, r.runs)
	if err != nil {
		return err
	}
	words, err := s.wordsOf(ctx, t, r.runs)
	if err == nil {
		s.hits.add(newScreen(r, t.places[r.place].Place, pieces, words))
	}
	return err
}
