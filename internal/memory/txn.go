package memory

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
)

// maxCachedTexts bounds the memory of a transaction that reads the whole store.
const maxCachedTexts = 128

// A txn is a transaction that reads the store's records, and keeps its
// statements and what it has decoded.
type txn struct {
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	texts      map[int64][]string
	places     map[int64]place
	buffer     []byte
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

// The statements that begin a transaction.
const (
	beginReading = `BEGIN`
	beginWriting = `BEGIN IMMEDIATE`
)

// transact checks the context between statements. Handing it to the driver, or using
// [sql.Tx], would cost a goroutine for each.
func transact(ctx context.Context, db *sql.DB, begin string, f func(*txn) error) error {
	steady := context.WithoutCancel(ctx)
	conn, err := db.Conn(steady)
	if err != nil {
		return err
	}
	t := &txn{conn: conn, statements: map[string]*sql.Stmt{}, texts: map[int64][]string{}, places: map[int64]place{}}
	committed := false
	defer func() {
		for _, statement := range t.statements {
			_ = statement.Close()
		}
		if !committed {
			_, _ = conn.ExecContext(steady, `ROLLBACK`) // SQLite has often rolled back already.
		}
		_ = conn.Close()
	}()
	if _, err := conn.ExecContext(steady, begin); err != nil {
		return err
	}
	if err := f(t); err != nil {
		return err
	}
	_, err = conn.ExecContext(steady, `COMMIT`)
	committed = err == nil
	return err
}

func (t *txn) prepare(ctx context.Context, statement string) (*sql.Stmt, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if prepared, ok := t.statements[statement]; ok {
		return prepared, nil
	}
	prepared, err := t.conn.PrepareContext(context.WithoutCancel(ctx), statement)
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
	all := make([]record, 0, min(max(last-first+1, 0), blockEntries))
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
	err := t.withText(ctx, block, func(text []byte) { pieces = strings.Split(string(text), pieceSeparator) })
	if len(t.texts) >= maxCachedTexts {
		clear(t.texts)
	}
	t.texts[block] = pieces
	return pieces, err
}

// withText lends f the pieces of a block, joined by separators, if it has any.
func (t *txn) withText(ctx context.Context, block int64, f func([]byte)) error {
	var data sql.RawBytes
	return t.each(ctx, `SELECT pieces FROM texts WHERE block = ?`, []any{block}, []any{&data}, func() (err error) {
		if t.buffer, err = decompressor().DecodeAll(data, t.buffer[:0]); err != nil {
			return errBadRecord
		}
		f(t.buffer)
		return nil
	})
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

// searchable returns the part of a place that a search looks at.
func (p Place) searchable() string { return p.Title + "\n" + p.URL }

// noteChange tells every writer that what it remembers of the store is stale.
func (t *txn) noteChange(ctx context.Context) error {
	return t.exec(ctx, `UPDATE meta SET changes = changes + 1`)
}
