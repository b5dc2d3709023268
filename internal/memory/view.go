package memory

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"strings"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/policy"
)

// A View answers questions about the entries that one set of settings lets
// through: not expired, and of no excluded app or site.
type View struct {
	store  *store
	now    time.Time
	oldest int64
	rules  policy.Rules
}

// A scope is a view narrowed by a filter.
type scope struct {
	View
	period       period
	app          []byte         // folded
	apps, places map[int64]bool // whether each is let through
}

func (v View) scope(f Filter) (*scope, error) {
	p, err := f.period(v.now)
	p.from = max(p.from, v.oldest)
	return v.within(p, fold(nil, strings.TrimSpace(f.App))), err
}

func (v View) within(p period, app []byte) *scope {
	return &scope{v, p, app, map[int64]bool{}, map[int64]bool{}}
}

// inApp reports whether part, which is folded, occurs in p's app name or id.
func inApp(p Place, part []byte) bool {
	return len(part) == 0 || bytes.Contains(fold(nil, p.App), part) || bytes.Contains(fold(nil, p.AppID), part)
}

// admits reports whether r lies in the scope.
func (s *scope) admits(ctx context.Context, t *txn, r record) (bool, error) {
	if !s.period.touches(r.start, r.stop) {
		return false, nil
	}
	allowed, ok := s.places[r.place]
	if !ok {
		p, err := t.place(ctx, r.place)
		if err != nil {
			return false, err
		}
		allowed = s.admitsApp(p) && !s.rules.ExcludesURL(p.URL)
		s.places[r.place] = allowed
	}
	return allowed, nil
}

func (s *scope) admitsApp(p place) bool {
	allowed, ok := s.apps[p.app]
	if !ok {
		allowed = inApp(p.Place, s.app) && !s.rules.ExcludesApp(p.App, p.AppID)
		s.apps[p.app] = allowed
	}
	return allowed
}

func (v View) time(milliseconds int64) time.Time {
	return time.UnixMilli(milliseconds).In(v.now.Location())
}

// entries returns the whole entries from first to last that lie in the scope.
func (s *scope) entries(ctx context.Context, t *txn, first, last int64) ([]Entry, error) {
	records, err := t.records(ctx, first, last)
	var entries []Entry
	for _, r := range records {
		if ok, err := s.admits(ctx, t, r); err != nil {
			return nil, err
		} else if !ok {
			continue
		}
		pieces, err := t.pieces(ctx, r.runs)
		if err != nil {
			return nil, err
		}
		entries = append(entries, Entry{r.id, s.time(r.start), s.time(r.stop), t.places[r.place].Place, joinPieces(pieces)})
	}
	return entries, err
}

// Get returns one entry with its text.
func (v View) Get(ctx context.Context, id int64) (Entry, error) {
	s, err := v.scope(Filter{})
	if err != nil {
		return Entry{}, err
	}
	var found []Entry
	err = v.store.read(ctx, func(t *txn) (err error) {
		found, err = s.entries(ctx, t, id, id)
		return err
	})
	if err != nil {
		return Entry{}, err
	}
	if len(found) == 0 {
		return Entry{}, unknownEntry(id)
	}
	return found[0], nil
}

func unknownEntry(id int64) error {
	return desktop.NotFound.Errorf("there is no entry %d; it may have expired or been forgotten. Give the number N of an [entry N] from a search or a timeline", id)
}

// Export writes the entries that f lets through as JSON Lines, oldest first.
func (v View) Export(ctx context.Context, f Filter, w io.Writer) error {
	s, err := v.scope(f)
	if err != nil {
		return err
	}
	var first, last int64
	err = v.store.read(ctx, func(t *txn) (err error) {
		first, last, err = t.bounds(ctx, s.period)
		return err
	})
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	// No snapshot is held while writing, so a slow reader cannot hold up forgetting.
	const batch = 256
	for ; err == nil && first <= last; first += batch {
		var entries []Entry
		clear(s.apps)
		clear(s.places)
		err = v.store.read(ctx, func(t *txn) (err error) {
			entries, err = s.entries(ctx, t, first, min(first+batch-1, last))
			return err
		})
		for _, e := range entries {
			if err := out.Encode(e); err != nil {
				return err
			}
		}
	}
	return err
}
