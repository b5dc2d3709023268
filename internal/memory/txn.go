package memory

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// maxCachedTexts bounds the memory of a transaction that reads the whole store.
const maxCachedTexts = 128

// A txn is a transaction that reads the store's records, and keeps its
// statements and what it has decoded.
type txn struct {
	tx         *sql.Tx
	statements map[string]*sql.Stmt
	texts      map[int64][]string
	places     map[int64]place
}

// A place is a row of places, with its app.
type place struct {
	Place
	app int64
}

// A block is a group of consecutive entries that is indexed as one.
type block struct {
	id, final int64
	sealed    bool
}

// A record is a row of entries.
type record struct {
	id, place   int64
	start, stop int64
	runs        []run
}

func transact(ctx context.Context, db *sql.DB, f func(*txn) error) error {
	// The context is checked between statements. Handing it to the driver would
	// cost a goroutine for each.
	tx, err := db.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	if err := f(&txn{tx, map[string]*sql.Stmt{}, map[int64][]string{}, map[int64]place{}}); err != nil {
		_ = tx.Rollback() // SQLite has often rolled back already.
		return err
	}
	return tx.Commit()
}

func (t *txn) prepare(ctx context.Context, statement string) (*sql.Stmt, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if prepared, ok := t.statements[statement]; ok {
		return prepared, nil
	}
	prepared, err := t.tx.PrepareContext(context.WithoutCancel(ctx), statement)
	if err == nil {
		t.statements[statement] = prepared
	}
	return prepared, err
}

func (t *txn) exec(ctx context.Context, statement string, args ...any) error {
	prepared, err := t.prepare(ctx, statement) //nolint:sqlclosecheck // The transaction closes it.
	if err == nil {
		_, err = prepared.ExecContext(context.WithoutCancel(ctx), args...)
	}
	return err
}

// errEnough ends a loop over rows early, and is not a failure.
var errEnough = errors.New("enough rows")

// each scans every row of a statement into columns and calls f.
func (t *txn) each(ctx context.Context, statement string, args, columns []any, f func() error) error {
	prepared, err := t.prepare(ctx, statement) //nolint:sqlclosecheck // The transaction closes it.
	if err != nil {
		return err
	}
	rows, err := prepared.QueryContext(context.WithoutCancel(ctx), args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return fmt.Errorf("%w: %w", errBadRecord, err)
		}
		if err := f(); errors.Is(err, errEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return rows.Err()
}

// one scans the row of a statement into columns, which stay as they are if there
// is none.
func (t *txn) one(ctx context.Context, statement string, args []any, columns ...any) error {
	return t.each(ctx, statement, args, columns, func() error { return nil })
}

// ids returns the only column of a statement.
func (t *txn) ids(ctx context.Context, statement string, args ...any) ([]int64, error) {
	var all []int64
	var id int64
	err := t.each(ctx, statement, args, []any{&id}, func() error {
		all = append(all, id)
		return nil
	})
	return all, err
}

func (t *txn) blocks(ctx context.Context, clauses string, args ...any) ([]block, error) {
	var all []block
	var b block
	err := t.each(ctx, `SELECT id, final, sealed FROM blocks `+clauses, args, []any{&b.id, &b.final, &b.sealed}, func() error {
		all = append(all, b)
		return nil
	})
	return all, err
}

// bounds returns entry ids between which all entries of p lie. The first is also
// a block's id. Clocks can be set back, so ids are not quite in order of time.
func (t *txn) bounds(ctx context.Context, p period) (first, last int64, err error) {
	err = t.one(ctx, `SELECT coalesce(min(id), 1), coalesce(max(final), 0) FROM blocks WHERE stop >= ? AND start < ?`,
		[]any{p.from, p.to}, &first, &last)
	return first, last, err
}

func (t *txn) eachRecord(ctx context.Context, clauses string, args []any, f func(record) error) error {
	var r record
	var runs sql.RawBytes
	columns := []any{&r.id, &r.place, &r.start, &r.stop, &runs}
	return t.each(ctx, `SELECT id, place, start, stop, runs FROM entries `+clauses, args, columns, func() (err error) {
		if r.runs, err = decodeRuns(r.id, runs); err != nil {
			return err
		}
		return f(r)
	})
}

// records returns the entries from first to last.
func (t *txn) records(ctx context.Context, first, last int64) ([]record, error) {
	var all []record
	err := t.eachRecord(ctx, `WHERE id BETWEEN ? AND ? ORDER BY id`, []any{first, last}, func(r record) error {
		all = append(all, r)
		return nil
	})
	return all, err
}

func (t *txn) loadPlaces(ctx context.Context, clauses string, args ...any) error {
	var id int64
	var p place
	return t.each(ctx, `SELECT places.id, app, name, app_id, title, url FROM places CROSS JOIN apps ON apps.id = app `+clauses,
		args, []any{&id, &p.app, &p.App, &p.AppID, &p.Title, &p.URL}, func() error {
			t.places[id] = p
			return nil
		})
}

func (t *txn) place(ctx context.Context, id int64) (place, error) {
	if p, ok := t.places[id]; ok {
		return p, nil
	}
	err := t.loadPlaces(ctx, `WHERE places.id = ?`, id)
	p, ok := t.places[id]
	if err == nil && !ok {
		err = errBadRecord
	}
	return p, err
}

// text returns the pieces that a block brought. Forgotten ones are empty.
func (t *txn) text(ctx context.Context, block int64) ([]string, error) {
	pieces, ok := t.texts[block]
	if ok {
		return pieces, nil
	}
	var data sql.RawBytes
	err := t.each(ctx, `SELECT pieces FROM texts WHERE block = ?`, []any{block}, []any{&data}, func() (err error) {
		pieces, err = unpackPieces(data)
		return err
	})
	if len(t.texts) >= maxCachedTexts {
		clear(t.texts)
	}
	t.texts[block] = pieces
	return pieces, err
}

func (t *txn) putText(ctx context.Context, block int64, pieces []string) error {
	delete(t.texts, block)
	return t.exec(ctx, `INSERT INTO texts VALUES (?, ?) ON CONFLICT DO UPDATE SET pieces = excluded.pieces`, block, packPieces(pieces))
}

// pieces returns the pieces that runs name.
func (t *txn) pieces(ctx context.Context, runs []run) ([]string, error) {
	var all []string
	for _, r := range runs {
		text, err := t.text(ctx, r.block)
		if err != nil {
			return nil, err
		}
		if r.index+r.count > len(text) {
			return nil, errBadRecord
		}
		all = append(all, text[r.index:r.index+r.count]...)
	}
	return all, nil
}

// document returns what the index holds for a block of these records, and its sieve.
func (t *txn) document(ctx context.Context, records []record) (string, sieve, error) {
	grams := gramSet{}
	var shingles []shingle
	seen := map[string]bool{}
	for _, r := range records {
		p, err := t.place(ctx, r.place)
		if err != nil {
			return "", nil, err
		}
		pieces, err := t.pieces(ctx, r.runs)
		if err != nil {
			return "", nil, err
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
	return grams.document(), newSieve(shingles), nil
}

// searchable returns the part of a place that a search looks at.
func (p Place) searchable() string { return p.Title + "\n" + p.URL }

func (t *txn) index(ctx context.Context, block int64, records []record) error {
	doc, bits, err := t.document(ctx, records)
	if err == nil {
		err = t.exec(ctx, `INSERT INTO sieves VALUES (?, ?)`, block, []byte(bits))
	}
	if err != nil {
		return err
	}
	return t.exec(ctx, `INSERT INTO grams (rowid, tokens) VALUES (?, ?)`, block, doc)
}

// noteChange tells every writer that what it remembers of the store is stale.
func (t *txn) noteChange(ctx context.Context) error {
	return t.exec(ctx, `UPDATE meta SET changes = changes + 1`)
}
