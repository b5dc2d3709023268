package memory

import (
	"context"
	"database/sql"
	"math/bits"
	"slices"
	"strings"
	"time"

	"deskhand/internal/desktop"
)

// The number of hits in one search.
const (
	DefaultLimit = 10
	MaxLimit     = 40
)

const (
	// Screens of one document are near-identical if they share this much of their text.
	nearIdenticalPercent = 80
	// sittingGap is the longest break within one sitting at a document.
	sittingGap = 30 * time.Minute
)

// unread stands for the words of a piece that was not yet looked at.
const unread = ^wordSet(0)

// A search walks the candidate blocks, newest first.
type search struct {
	*scope
	query query
	limit int

	pieceWords map[int64][]wordSet // by block
	placeWords map[int64]wordSet
	buffer     []byte

	groups  []*group
	results Results
}

// A group is a hit and the screens that were folded into it.
type group struct {
	place   place
	pieces  map[string]bool
	size    int
	matched map[string]bool // the pieces that hold words of the query
	start   int64           // of the hit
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
	s := search{query: q, limit: limit, pieceWords: map[int64][]wordSet{}, placeWords: map[int64]wordSet{}, results: Results{Hits: []Hit{}}}
	if s.scope, err = v.scope(f); err != nil {
		return Results{}, err
	}
	err = v.store.read(ctx, func(t *txn) error { return s.run(ctx, t, f) })
	return s.results, err
}

func (s *search) run(ctx context.Context, t *txn, f Filter) error {
	apps, narrowed, err := s.apps(ctx, t)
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
		if err := s.scan(ctx, t, newest[0]); err != nil || s.results.More {
			return err
		}
	}
	first, last := int64(0), newest[0].final
	if f.Day != "" || f.Last != "" {
		if first, last, err = t.bounds(ctx, s.period); err != nil {
			return err
		}
	}
	var shingles []shingle
	for _, word := range s.query {
		eachShingle(word, func(h shingle) { shingles = append(shingles, h) })
	}
	var b block
	var filter sql.RawBytes
	return t.each(ctx, `SELECT id, final, bits FROM grams CROSS JOIN blocks ON id = grams.rowid CROSS JOIN sieves ON block = id
		WHERE grams MATCH ? AND grams.rowid BETWEEN ? AND ? AND stop >= ? ORDER BY grams.rowid DESC`,
		[]any{expression, first, last, s.period.from}, []any{&b.id, &b.final, &filter}, func() error {
			if !sieve(filter).passes(shingles) {
				return nil
			}
			if err := s.scan(ctx, t, b); err != nil || !s.results.More {
				return err
			}
			return errEnough
		})
}

// apps returns the grams of the apps in scope, and whether any app is not.
func (s *search) apps(ctx context.Context, t *txn) (grams []gram, narrowed bool, err error) {
	var id int64
	var p Place
	err = t.each(ctx, `SELECT id, name, app_id FROM apps`, nil, []any{&id, &p.App, &p.AppID}, func() error {
		if inApp(p, s.app) && !s.hidden(p) {
			grams = append(grams, ofApp(id))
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
		ok, err := s.admits(ctx, t, r)
		if ok {
			ok, err = s.holdsAll(ctx, t, r)
		}
		if ok {
			err = s.collect(ctx, t, r)
		}
		if err != nil || s.results.More {
			return err
		}
	}
	return nil
}

func (s *search) holdsAll(ctx context.Context, t *txn, r record) (bool, error) {
	found, ok := s.placeWords[r.place]
	if !ok {
		found = s.wordsIn(t.places[r.place].searchable())
		s.placeWords[r.place] = found
	}
	for _, run := range r.runs {
		words, err := s.wordsOf(ctx, t, run)
		if err != nil {
			return false, err
		}
		for _, w := range words {
			found |= w
		}
	}
	return found == s.query.all(), nil
}

func (s *search) wordsIn(text string) wordSet {
	s.buffer = fold(s.buffer[:0], text)
	return s.query.wordsIn(s.buffer)
}

// wordsOf returns the words in each piece of r.
func (s *search) wordsOf(ctx context.Context, t *txn, r run) ([]wordSet, error) {
	pieces, err := t.text(ctx, r.block)
	if err != nil {
		return nil, err
	}
	if r.index+r.count > len(pieces) {
		return nil, errBadRecord
	}
	if s.pieceWords[r.block] == nil {
		if len(s.pieceWords) >= maxCachedTexts {
			clear(s.pieceWords)
		}
		s.pieceWords[r.block] = slices.Repeat([]wordSet{unread}, len(pieces))
	}
	words := s.pieceWords[r.block][r.index : r.index+r.count]
	for i := range words {
		if words[i] == unread {
			words[i] = s.wordsIn(pieces[r.index+i])
		}
	}
	return words, nil
}

// collect folds a matching entry into an earlier hit, or makes it a new one.
func (s *search) collect(ctx context.Context, t *txn, r record) error {
	pieces, err := t.pieces(ctx, r.runs)
	if err != nil {
		return err
	}
	g := &group{place: t.places[r.place], pieces: make(map[string]bool, len(pieces)), matched: map[string]bool{}, start: r.start}
	best, most, at := 0, 0, 0
	for _, run := range r.runs {
		words, err := s.wordsOf(ctx, t, run)
		if err != nil {
			return err
		}
		for i, w := range words {
			if n := bits.OnesCount64(uint64(w)); n > 0 {
				g.matched[pieces[at+i]] = true
				if n > most {
					best, most = at+i, n
				}
			}
		}
		at += run.count
	}
	for _, piece := range pieces {
		if !g.pieces[piece] {
			g.pieces[piece] = true
			g.size += len(piece)
		}
	}
	if i := slices.IndexFunc(s.groups, g.foldsInto); i >= 0 {
		hit := &s.results.Hits[i]
		hit.Similar++
		hit.Folded = append(hit.Folded, r.id)
		return nil
	}
	if s.results.More = len(s.groups) == s.limit; s.results.More {
		return nil
	}
	s.groups = append(s.groups, g)
	s.results.Hits = append(s.results.Hits, Hit{
		Entry:   Entry{ID: r.id, Start: s.time(r.start), End: s.time(r.stop), Place: g.place.Place},
		Excerpt: s.query.highlight(s.excerpt(pieces, best)),
	})
	return nil
}

// excerpt prefers the neighbourhood of the piece that holds the most words.
func (s *search) excerpt(pieces []string, best int) string {
	from, to := best, best
	for size := 0; from > 0 && size < 2*excerptRunes; size += len(pieces[from]) {
		from--
	}
	for size := 0; to < len(pieces) && (to <= best+1 || size < 4*excerptRunes); to++ {
		size += len(pieces[to])
	}
	if len(s.query) > 1 && s.wordsIn(pieces[best]) != s.query.all() {
		from, to = 0, len(pieces)
	}
	return s.query.excerpt(strings.Join(pieces[from:to], ""))
}

// foldsInto reports whether g adds nothing to a newer hit: it is nearly the same
// screen, or the same passage of the same document in one sitting.
func (g *group) foldsInto(hit *group) bool {
	if g.place.app != hit.place.app || g.place.URL != hit.place.URL || !sameTitle(g.place.Title, hit.place.Title) {
		return false
	}
	samePassage := hit.start-g.start < sittingGap.Milliseconds() && (len(g.matched) > 0 || len(hit.matched) == 0)
	for piece := range g.matched {
		samePassage = samePassage && hit.matched[piece]
	}
	if samePassage {
		return true
	}
	shared := 0
	for piece := range g.pieces {
		if hit.pieces[piece] {
			shared += len(piece)
		}
	}
	return shared*100 >= max(g.size, hit.size)*nearIdenticalPercent
}

// sameTitle ignores the marks that editors add for unsaved changes.
func sameTitle(a, b string) bool {
	const marks = "*•● "
	return strings.Trim(a, marks) == strings.Trim(b, marks)
}
