package memory

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"
)

// Forgetting goes in short transactions, so that samples get their turn, and
// each leaves a note of what remains to do, so that the next run finishes one
// that was killed.

const (
	// Cutting one entry out of the index takes as long as rewriting that of cutCost entries.
	cutCost = 1000
	// fewEntries are quickly cut out of any index.
	fewEntries = 8
)

// A target says which entries to forget.
type target struct {
	period period
	wants  func(record, Place) bool
	ids    []int64 // if not empty, no other entry is looked at
}

// forget removes the target's entries and returns how many there were.
func (s *store) forget(ctx context.Context, what target) (count int, err error) {
	blocks, doomed, err := s.survey(ctx, what)
	if err != nil {
		return 0, err
	}
	if left, err := s.leftovers(ctx); err != nil || len(blocks) == 0 && !left.unscrubbed {
		return 0, err
	}
	var total int
	if err := s.read(ctx, func(t *txn) error { return t.one(ctx, `SELECT count(*) FROM entries`, nil, &total) }); err != nil {
		return 0, err
	}
	inPlace := doomed <= fewEntries+total/cutCost
	err = s.thenScrub(ctx, func() error {
		for _, b := range blocks {
			n := 0
			err := s.change(ctx, func(t *txn) (err error) {
				n, err = what.removeFrom(ctx, t, b.id, inPlace)
				return err
			})
			if err != nil {
				return err
			}
			count += n
		}
		return nil
	})
	return count, err
}

// survey returns the blocks that hold entries of the target, and counts those.
func (s *store) survey(ctx context.Context, what target) (blocks []block, count int, err error) {
	first, last := int64(0), int64(math.MaxInt64)
	if len(what.ids) > 0 {
		first, last = slices.Min(what.ids), slices.Max(what.ids)
	}
	err = s.read(ctx, func(t *txn) error {
		candidates, err := t.blocks(ctx, `WHERE stop >= ? AND start < ? AND final >= ? AND id <= ?`, what.period.from, what.period.to, first, last)
		for _, b := range candidates {
			doomed, _, err := what.split(ctx, t, b)
			if err != nil {
				return err
			}
			if len(doomed) > 0 {
				blocks, count = append(blocks, b), count+len(doomed)
			}
		}
		return err
	})
	return blocks, count, err
}

func (what target) split(ctx context.Context, t *txn, b block) (doomed, kept []record, err error) {
	records, err := t.records(ctx, b.id, b.final)
	for _, r := range records {
		p, err := t.place(ctx, r.place)
		if err != nil {
			return nil, nil, err
		}
		if what.wants(r, p.Place) && (len(what.ids) == 0 || slices.Contains(what.ids, r.id)) {
			doomed = append(doomed, r)
		} else {
			kept = append(kept, r)
		}
	}
	return doomed, kept, err
}

// removeFrom deletes the target's entries in one block.
func (what target) removeFrom(ctx context.Context, t *txn, id int64, inPlace bool) (int, error) {
	found, err := t.blocks(ctx, `WHERE id = ?`, id)
	if err != nil || len(found) == 0 {
		return 0, err
	}
	b := found[0]
	doomed, kept, err := what.split(ctx, t, b)
	if err != nil || len(doomed) == 0 {
		return 0, err
	}
	if b.sealed {
		if err := t.unindex(ctx, b.id, doomed, kept, inPlace); err != nil {
			return 0, err
		}
	}
	for _, r := range doomed {
		if err := t.remove(ctx, r); err != nil {
			return 0, err
		}
	}
	if len(kept) == 0 {
		err = t.exec(ctx, `DELETE FROM blocks WHERE id = ?`, b.id)
	} else {
		err = t.exec(ctx, `UPDATE blocks SET (start, stop) = (SELECT min(start), max(stop) FROM entries WHERE id BETWEEN ?1 AND ?2) WHERE id = ?1`, b.id, b.final)
	}
	if err != nil {
		return 0, err
	}
	return len(doomed), t.noteChange(ctx)
}

// remove deletes an entry, with its place and app if nothing else uses them.
func (t *txn) remove(ctx context.Context, r record) error {
	for _, run := range r.runs {
		if err := t.exec(ctx, `INSERT OR IGNORE INTO unswept VALUES (?)`, run.block); err != nil {
			return err
		}
	}
	if err := t.exec(ctx, `DELETE FROM entries WHERE id = ?`, r.id); err != nil {
		return err
	}
	if err := t.exec(ctx, `UPDATE meta SET unscrubbed = 1`); err != nil {
		return err
	}
	return t.exec(ctx, `DELETE FROM places WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM entries WHERE place = ?1)`, r.place)
}

// forgetAll empties the store. Entry ids go on counting.
func (s *store) forgetAll(ctx context.Context) (count int, err error) {
	empty := func(t *txn) error {
		if err := t.one(ctx, `SELECT count(*) FROM entries`, nil, &count); err != nil {
			return err
		}
		// Freed pages are about to be cut off the file. Zeroing them first would
		// need as much free disk as the store takes.
		return errors.Join(t.exec(ctx, `PRAGMA secure_delete=fast;
			DELETE FROM entries; DELETE FROM blocks; DELETE FROM texts; DELETE FROM sieves; DELETE FROM unswept; DELETE FROM places;
			INSERT INTO grams (grams) VALUES ('delete-all');
			UPDATE meta SET changes = changes + 1, unmerged = 0, unscrubbed = 1`),
			t.exec(context.WithoutCancel(ctx), `PRAGMA secure_delete=on`))
	}
	err = s.thenScrub(ctx, func() error { return s.change(ctx, empty) })
	return count, err
}

// expire forgets the entries that ended before a time.
func (s *store) expire(ctx context.Context, before time.Time) (int, error) {
	limit := before.UnixMilli()
	return s.forget(ctx, target{
		period: period{math.MinInt64, limit},
		wants:  func(r record, _ Place) bool { return r.stop < limit },
	})
}
