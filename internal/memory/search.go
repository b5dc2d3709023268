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
	*scanner
	ahead lookahead
	hits  hitList
}

// A scanner finds the screens of a block that a search is after. It serves one transaction.
type scanner struct {
	*scope
	*matcher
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
	s := search{scanner: &scanner{scope, newMatcher(q)}, hits: hitList{view: v, query: q, limit: limit, Results: Results{Hits: []Hit{}}}}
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
	s.ahead = newLookahead(0)
	if len(s.query) > 1 { // Most candidates hold the words in different entries, which only a scan shows.
		s.ahead = newLookahead(lookaheadBlocks)
		defer s.ahead.help(ctx, &scanner{s.within(s.period, s.app), newMatcher(s.query)})()
	}
	if !newest[0].sealed {
		s.ahead.push(newest[0])
	}
	if err := s.catchUp(ctx, t, s.ahead.depth); err != nil || s.hits.More {
		return err
	}
	first, last := int64(0), newest[0].final
	if f.Day != "" || f.Last != "" {
		if first, last, err = t.bounds(ctx, s.period); err != nil {
			return err
		}
	}
	var b block
	var filter sql.RawBytes
	err = t.each(ctx, `SELECT id, final, bits FROM grams CROSS JOIN blocks ON id = grams.rowid CROSS JOIN sieves ON block = id
		WHERE grams MATCH ? AND grams.rowid BETWEEN ? AND ? AND stop >= ? ORDER BY grams.rowid DESC`,
		[]any{expression, first, last, s.period.from}, []any{&b.id, &b.final, &filter}, func() error {
			if s.passing(sieve(filter)) == s.query.all() {
				s.ahead.push(b)
			}
			if err := s.catchUp(ctx, t, s.ahead.depth); err != nil || !s.hits.More {
				return err
			}
			return errEnough
		})
	if err != nil {
		return err
	}
	return s.catchUp(ctx, t, 0)
}

// catchUp makes hits of candidates until only so many are left, or there are hits enough.
func (s *search) catchUp(ctx context.Context, t *txn, left int) error {
	for len(s.ahead.queue) > left && !s.hits.More {
		screens, err := s.ahead.pop(ctx, t, s.scanner)
		if err != nil {
			return err
		}
		for _, found := range screens {
			if s.hits.add(found); s.hits.More {
				break
			}
		}
	}
	return nil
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

// scan returns the screens newest first.
func (s *scanner) scan(ctx context.Context, t *txn, b block) (screens []*screen, _ error) {
	records, err := t.records(ctx, b.id, b.final)
	if err != nil {
		return nil, err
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
			var found *screen
			found, err = s.screen(ctx, t, r)
			screens = append(screens, found)
		}
		if err != nil {
			return nil, err
		}
	}
	return screens, nil
}

func (s *scanner) screen(ctx context.Context, t *txn, r record) (*screen, error) {
	pieces, err := t.pieces(ctx, r.runs)
	if err != nil {
		return nil, err
	}
	words, err := s.wordsOf(ctx, t, r.runs)
	if err != nil {
		return nil, err
	}
	return newScreen(r, t.places[r.place].Place, pieces, words), nil
}
