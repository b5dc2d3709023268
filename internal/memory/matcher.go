package memory

import (
	"bytes"
	"context"
	"database/sql"
)

// A mention is a piece of a block that holds words of a query.
type mention struct {
	index int
	words wordSet
}

// A matcher tells which words of a query an entry holds, and unpacks as little as
// it can to do so.
type matcher struct {
	query    query
	shingles [][]shingle // of each word

	mentions   map[int64][]mention // of the blocks that were unpacked
	textWords  map[int64]wordSet   // by block: those that its pieces may hold
	placeWords map[int64]wordSet
	buffer     []byte
}

func newMatcher(q query) *matcher {
	m := &matcher{
		query: q, shingles: make([][]shingle, len(q)),
		mentions: map[int64][]mention{}, textWords: map[int64]wordSet{}, placeWords: map[int64]wordSet{},
	}
	for i, word := range q {
		eachShingle(word, func(h shingle) { m.shingles[i] = append(m.shingles[i], h) })
	}
	return m
}

// passing returns the words that a sieve lets through.
func (m *matcher) passing(s sieve) wordSet {
	var words wordSet
	for i, shingles := range m.shingles {
		if s.passes(shingles) {
			words |= 1 << i
		}
	}
	return words
}

// holdsAll reports whether r, an entry of the given block, holds every word. Most
// entries of a candidate block lack one, and the sieves of the blocks that they
// borrow text from mostly show that it is not there either.
func (m *matcher) holdsAll(ctx context.Context, t *txn, block int64, r record) (bool, error) {
	found, err := m.inPlace(ctx, t, r.place)
	if err != nil {
		return false, err
	}
	possible := found
	for _, run := range r.runs {
		words, err := m.mayHold(ctx, t, run, run.block == block)
		if err != nil {
			return false, err
		}
		possible |= words
	}
	if possible != m.query.all() {
		return false, nil
	}
	for _, run := range r.runs {
		words, err := m.mayHold(ctx, t, run, false)
		if err == nil && words&^found != 0 {
			words, err = m.mayHold(ctx, t, run, true)
		}
		if err != nil {
			return false, err
		}
		found |= words
	}
	return found == m.query.all(), nil
}

func (m *matcher) inPlace(ctx context.Context, t *txn, id int64) (wordSet, error) {
	words, ok := m.placeWords[id]
	if ok {
		return words, nil
	}
	var text string
	err := t.one(ctx, `SELECT title || ' ' || url FROM places WHERE id = ?`, []any{id}, &text)
	m.placeWords[id] = m.query.wordsIn(fold(nil, text))
	return m.placeWords[id], err
}

// mayHold returns the words that r may hold, or with exactly those that it does.
func (m *matcher) mayHold(ctx context.Context, t *txn, r run, exactly bool) (words wordSet, err error) {
	if _, unpacked := m.mentions[r.block]; !unpacked && !exactly {
		return m.sift(ctx, t, r.block)
	}
	mentions, err := m.unpack(ctx, t, r.block)
	for _, piece := range mentions {
		if r.index <= piece.index && piece.index < r.index+r.count {
			words |= piece.words
		}
	}
	return words, err
}

// sift returns the words that the pieces of a block may hold. Its sieve tells only
// while the block is whole, since pieces outlive the entries that brought them.
func (m *matcher) sift(ctx context.Context, t *txn, block int64) (wordSet, error) {
	words, ok := m.textWords[block]
	if ok {
		return words, nil
	}
	words = m.query.all()
	var bits sql.RawBytes
	err := t.each(ctx, `SELECT bits FROM blocks CROSS JOIN sieves ON block = id WHERE id = ? AND `+wholeBlock, []any{block}, []any{&bits}, func() error {
		words = m.passing(sieve(bits))
		return nil
	})
	m.textWords[block] = words
	return words, err
}

// unpack finds the words in all pieces of a block at once, and keeps none of its text.
func (m *matcher) unpack(ctx context.Context, t *txn, block int64) (mentions []mention, err error) {
	if mentions, ok := m.mentions[block]; ok {
		return mentions, nil
	}
	m.buffer = m.buffer[:0]
	err = t.withText(ctx, block, func(text []byte) { m.buffer = fold(m.buffer, text) })
	for i, word := range m.query {
		for text, index := m.buffer, 0; ; index++ {
			before, after, found := bytes.Cut(text, word)
			if !found {
				break
			}
			index += bytes.Count(before, []byte(pieceSeparator))
			mentions = append(mentions, mention{index, 1 << i})
			_, text, _ = bytes.Cut(after, []byte(pieceSeparator))
		}
	}
	if len(m.mentions) >= maxCachedTexts {
		clear(m.mentions)
	}
	m.mentions[block] = mentions
	return mentions, err
}

// wordsOf returns the words in each piece of runs.
func (m *matcher) wordsOf(ctx context.Context, t *txn, runs []run) (all []wordSet, err error) {
	for _, r := range runs {
		mentions, err := m.unpack(ctx, t, r.block)
		if err != nil {
			return nil, err
		}
		words := make([]wordSet, r.count)
		for _, piece := range mentions {
			if i := piece.index - r.index; 0 <= i && i < r.count {
				words[i] |= piece.words
			}
		}
		all = append(all, words...)
	}
	return all, nil
}
