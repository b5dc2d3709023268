package memory

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"deskhand/internal/desktop"
)

const (
	sweepBatch = 64
	wipePages  = 2048
	lockRetry  = 20 * time.Millisecond
)

// leftovers says what deleted entries have left on the disk.
type leftovers struct{ unscrubbed, unmerged bool }

func (s *store) leftovers(ctx context.Context) (left leftovers, err error) {
	err = s.read(ctx, func(t *txn) error {
		return t.one(ctx, `SELECT unscrubbed, unmerged FROM meta`, nil, &left.unscrubbed, &left.unmerged)
	})
	return left, err
}

// thenScrub deletes entries and then removes from the disk what they left. One
// process does so at a time, or a sweep could spare what another just deleted.
func (s *store) thenScrub(ctx context.Context, deleteEntries func() error) error {
	usable := false
	if err := s.withWriter(ctx, false, func(*sql.DB) error { usable = true; return nil }); !usable {
		return err
	}
	lock := flock.New(s.path + "-forgetting")
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return s.explain(err)
	}
	defer lock.Close()
	for _, step := range []func(context.Context) error{
		func(context.Context) error { return deleteEntries() },
		s.sweep, s.mergeIndex, s.wipeGaps, s.flush,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return s.change(ctx, func(t *txn) error { return t.exec(ctx, `UPDATE meta SET unscrubbed = 0`) })
}

// A census records which pieces of some blocks are in use.
type census struct {
	used map[int64]map[int]bool
	next int64 // the first entry not yet counted
}

func (c *census) update(ctx context.Context, t *txn) error {
	return t.eachRecord(ctx, `WHERE id >= ? ORDER BY id`, []any{c.next}, func(r record) error {
		c.next = r.id + 1
		for _, run := range r.runs {
			if used, ok := c.used[run.block]; ok {
				for i := range run.count {
					used[run.index+i] = true
				}
			}
		}
		return nil
	})
}

// sweep blanks the pieces that no entry uses. The long count needs no write
// lock, and each batch catches up with the entries added since.
func (s *store) sweep(ctx context.Context) error {
	var blocks []int64
	c := census{used: map[int64]map[int]bool{}}
	err := s.read(ctx, func(t *txn) (err error) {
		if blocks, err = t.ids(ctx, `SELECT block FROM unswept ORDER BY block`); err != nil || len(blocks) == 0 {
			return err
		}
		for _, block := range blocks {
			c.used[block] = map[int]bool{}
		}
		c.next = blocks[0]
		return c.update(ctx, t)
	})
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(blocks, sweepBatch) {
		err := s.change(ctx, func(t *txn) error {
			if err := c.update(ctx, t); err != nil {
				return err
			}
			for _, block := range batch {
				if err := t.keepOnly(ctx, block, c.used[block]); err != nil {
					return err
				}
			}
			return t.noteChange(ctx)
		})
		if err != nil {
			return err
		}
	}
	return s.change(ctx, func(t *txn) error {
		return t.exec(ctx, `DELETE FROM apps WHERE id NOT IN (SELECT app FROM places)`)
	})
}

func (t *txn) keepOnly(ctx context.Context, block int64, used map[int]bool) error {
	if err := t.exec(ctx, `DELETE FROM unswept WHERE block = ?`, block); err != nil {
		return err
	}
	if len(used) == 0 {
		return t.exec(ctx, `DELETE FROM texts WHERE block = ?`, block)
	}
	pieces, err := t.text(ctx, block)
	if err != nil || len(used) == len(pieces) {
		return err
	}
	for i := range pieces {
		if !used[i] {
			pieces[i] = ""
		}
	}
	return t.putText(ctx, block, pieces)
}

// wipeGaps zeroes the unused middle of every page of rows. When SQLite moves rows
// between pages it leaves copies there, which secure_delete never reaches. Pages
// only move towards the start of the file, so walking that way misses none.
func (s *store) wipeGaps(ctx context.Context) error {
	last := int64(math.MaxInt64)
	return s.repeat(ctx, func(t *txn) (bool, error) {
		if err := t.one(ctx, `SELECT min(page_count, ?) FROM pragma_page_count`, []any{last}, &last); err != nil {
			return false, err
		}
		first := max(last-wipePages, 2) // The first page holds only the schema.
		wiped := map[int64][]byte{}
		var number int64
		var page sql.RawBytes
		err := t.each(ctx, `WITH RECURSIVE pages (n) AS (SELECT ? UNION ALL SELECT n + 1 FROM pages WHERE n < ?)
			SELECT n, data FROM pages CROSS JOIN sqlite_dbpage ON pgno = n`, []any{first, last}, []any{&number, &page}, func() error {
			if gap := leafGap(page); bytes.Count(gap, []byte{0}) < len(gap) {
				wiped[number] = bytes.Clone(page)
				clear(leafGap(wiped[number]))
			}
			return nil
		})
		for number, page := range wiped {
			if err == nil {
				err = t.exec(ctx, `UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?`, page, number)
			}
		}
		last = first - 1
		return last > 1, err
	})
}

// leafGap returns what lies between the cell pointers and the cells of a table
// leaf in SQLite's file format. Below 400 GB no other page starts with its mark.
func leafGap(page []byte) []byte {
	const tableLeaf, headerSize = 0x0d, 8
	if len(page) < headerSize || page[0] != tableLeaf {
		return nil
	}
	from, to := headerSize+2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	if from > to || to > len(page) {
		return nil
	}
	return page[from:to]
}

// repeat runs step in one transaction after another while it reports more to do.
func (s *store) repeat(ctx context.Context, step func(*txn) (more bool, err error)) error {
	for more := true; more; {
		more = false
		err := s.change(ctx, func(t *txn) (err error) {
			more, err = step(t)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// flush empties the write-ahead log, which holds earlier versions of pages.
func (s *store) flush(ctx context.Context) error {
	return s.withWriter(ctx, false, func(db *sql.DB) error {
		var busy bool
		var frames, moved int
		if err := db.QueryRowContext(ctx, `PRAGMA wal_checkpoint(truncate)`).Scan(&busy, &frames, &moved); err != nil || !busy {
			return err
		}
		return desktop.NotActionable.Errorf("the entries are deleted, but another program is reading %s, so their bytes are still in its log. Close that program and forget again", s.path)
	})
}
