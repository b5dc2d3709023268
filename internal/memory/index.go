package memory

import (
	"context"
	"maps"
)

// mergePages is how much of the index one transaction rewrites.
const mergePages = 128

// wholeBlock is the condition that a row of blocks has lost none of its entries.
const wholeBlock = `(SELECT count(*) FROM entries WHERE entries.id BETWEEN blocks.id AND final) = final - blocks.id + 1`

// digest returns what the index holds for a block of these records, and its sieve.
func (t *txn) digest(ctx context.Context, records []record) (gramSet, sieve, error) {
	grams := gramSet{}
	var shingles []shingle
	seen := map[string]bool{}
	for _, r := range records {
		p, err := t.place(ctx, r.place)
		if err != nil {
			return nil, nil, err
		}
		pieces, err := t.pieces(ctx, r.runs)
		if err != nil {
			return nil, nil, err
		}
		grams[ofApp(p.app)] = struct{}{}
		for _, text := range append(pieces, p.searchable()) {
			if !seen[text] {
				seen[text] = true
				folded := fold(nil, text)
				grams.addText(folded)
				eachShingle(folded, func(h shingle) { shingles = append(shingles, h) })
			}
		}
	}
	return grams, newSieve(shingles), nil
}

func (t *txn) index(ctx context.Context, block int64, records []record) error {
	grams, bits, err := t.digest(ctx, records)
	if err != nil {
		return err
	}
	return t.putIndex(ctx, block, grams, bits)
}

func (t *txn) putIndex(ctx context.Context, block int64, grams gramSet, bits sieve) error {
	if err := t.exec(ctx, `INSERT INTO sieves VALUES (?, ?)`, block, []byte(bits)); err != nil {
		return err
	}
	return t.exec(ctx, `INSERT INTO grams (rowid, tokens) VALUES (?, ?)`, block, grams.document())
}

// unindex takes out of the index what only the doomed records of a block show. With
// inPlace it tries to cut those grams out of their pages, which takes time for each
// gram. Otherwise it marks them for [store.mergeIndex], which takes time for the whole index.
func (t *txn) unindex(ctx context.Context, block int64, doomed, kept []record, inPlace bool) error {
	gone, _, err := t.digest(ctx, doomed)
	if err != nil {
		return err
	}
	staying, bits, err := t.digest(ctx, kept)
	if err != nil {
		return err
	}
	maps.DeleteFunc(gone, func(g gram, _ struct{}) bool { _, stays := staying[g]; return stays })
	if inPlace {
		if inPlace, err = t.canCut(ctx, block, gone); err != nil {
			return err
		}
	}
	// The option is set both ways, since FTS5 remembers it past a rollback.
	const secureDelete = `INSERT INTO grams (grams, rank) VALUES ('secure-delete', ?)`
	for _, step := range []struct {
		statement string
		args      []any
	}{
		{secureDelete, []any{inPlace}},
		{`INSERT INTO grams (grams, rowid, tokens) VALUES ('delete', ?, ?)`, []any{block, gone.document()}},
		{secureDelete, []any{false}},
		{`UPDATE meta SET unmerged = unmerged OR NOT ?`, []any{inPlace}},
		{`DELETE FROM sieves WHERE block = ?`, []any{block}},
	} {
		if err := t.exec(ctx, step.statement, step.args...); err != nil {
			return err
		}
	}
	if len(kept) == 0 {
		return nil
	}
	return t.putIndex(ctx, block, nil, bits) // A row without grams keeps FTS5's count of rows right.
}

// canCut reports whether FTS5 can remove grams of a block in place, without harm
// and without a trace.
func (t *txn) canCut(ctx context.Context, block int64, grams gramSet) (bool, error) {
	// With detail=none, SQLite corrupts the index when it cuts out a token that was once
	// deleted and inserted again. The first release did that to each block that lost an entry.
	whole, err := t.ids(ctx, `SELECT id FROM blocks WHERE id = ? AND `+wholeBlock, block)
	if err != nil || len(whole) == 0 {
		return false, err
	}
	// A page stays filed under the start of its first token when that token goes. A start
	// that lacks two digits or more fits over a thousand grams, and tells nothing.
	tokens := map[string]string{} // by their starts
	for g := range grams {
		token := g.String()
		tokens[token], tokens[token[:len(token)-1]] = token, token
	}
	var key string
	var keys []string
	err = t.each(ctx, `SELECT substr(term, 2) FROM grams_idx WHERE length(term) > 1`, nil, []any{&key}, func() error {
		if tokens[key] != "" {
			keys = append(keys, key)
		}
		return nil
	})
	for _, key := range keys {
		var others []int64
		for _, expression := range []string{tokens[key], key + "*"} { // The first is quicker.
			if err == nil && others == nil {
				others, err = t.ids(ctx, `SELECT rowid FROM grams WHERE grams MATCH ? AND rowid + 0 != ? LIMIT 1`, expression, block)
			}
		}
		if others == nil {
			return false, err
		}
	}
	return err == nil, err
}

// mergeIndex rewrites the index as one segment, which drops deleted tokens.
func (s *store) mergeIndex(ctx context.Context) error {
	if left, err := s.leftovers(ctx); err != nil || !left.unmerged {
		return err
	}
	return s.repeat(ctx, func(t *txn) (bool, error) {
		var before, after int
		if err := t.one(ctx, `SELECT total_changes()`, nil, &before); err != nil {
			return false, err
		}
		if err := t.exec(ctx, `INSERT INTO grams (grams, rank) VALUES ('merge', ?)`, -mergePages); err != nil {
			return false, err
		}
		// FTS5 documents fewer than two changes as the sign that nothing was left.
		if err := t.one(ctx, `SELECT total_changes()`, nil, &after); err != nil || after-before >= 2 {
			return true, err
		}
		return false, t.exec(ctx, `UPDATE meta SET unmerged = 0`)
	})
}
