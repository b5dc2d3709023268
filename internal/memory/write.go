package memory

import (
	"context"
	"database/sql"
	"hash/crc32"
	"hash/maphash"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

const (
	// A block is sealed once its later entries have shown this much text beyond
	// the first, or it has this many. Larger blocks make a smaller index and a
	// slower search.
	blockBytes   = 12 << 10
	blockEntries = 64

	// minBorrowed is the least text worth taking from an earlier block, which
	// every reader of the entry then has to unpack.
	minBorrowed = 128

	// maxKnown bounds each of the two generations of remembered pieces.
	maxKnown = 20_000

	maxTextBytes  = 128 << 10
	maxLabelBytes = 2 << 10
	cutNotice     = "\n[the rest was not kept]"
)

// A Sample is what the front window showed at one moment.
type Sample struct {
	Place
	Text string
}

// storable returns s as it may be written: clean, masked and of bounded size.
// Masking comes first, since half a secret is not recognised.
func (s Sample) storable() Sample {
	prepare := func(text string, limit int, notice string) string {
		text = Mask(strings.TrimSpace(clean(norm.NFC.String(text))))
		if len(text) > limit {
			return strings.ToValidUTF8(text[:limit], "") + notice
		}
		return text
	}
	for _, label := range []*string{&s.App, &s.AppID, &s.Title, &s.URL} {
		*label = prepare(*label, maxLabelBytes, "…")
	}
	s.Text = prepare(s.Text, maxTextBytes, cutNotice)
	return s
}

// A tail is what the writer remembers between samples: the open block, and where
// recent pieces are kept.
type tail struct {
	changes int64 // the store's count when this was last true

	block   int64 // the open block, or 0
	pieces  []string
	entries int
	shown   map[uint64]bool // the pieces that its entries show
	growth  int             // the bytes of those that its first entry does not

	place        int64 // of the last entry
	seed         maphash.Seed
	known, older map[uint64]ref
	learned      map[int64]bool // blocks whose pieces were put in known
}

func (w *tail) hash(piece string) uint64 { return maphash.String(w.seed, piece) }

func (w *tail) find(piece string) (ref, bool) {
	at, ok := w.known[w.hash(piece)]
	if !ok {
		at, ok = w.older[w.hash(piece)]
	}
	return at, ok
}

func (w *tail) remember(piece string, at ref) {
	if len(w.known) >= maxKnown {
		w.known, w.older, w.learned = map[uint64]ref{}, w.known, map[int64]bool{}
	}
	w.known[w.hash(piece)] = at
}

// learn remembers the pieces of the blocks that the chosen entries use.
func (w *tail) learn(ctx context.Context, t *txn, clauses string, args ...any) error {
	return t.eachRecord(ctx, clauses, args, func(r record) error {
		for _, run := range r.runs {
			if w.learned[run.block] {
				continue
			}
			w.learned[run.block] = true
			pieces, err := t.text(ctx, run.block)
			if err != nil {
				return err
			}
			for i, piece := range pieces {
				if _, ok := w.find(piece); !ok {
					w.remember(piece, ref{run.block, i})
				}
			}
		}
		return nil
	})
}

// show counts an entry towards the size of the open block.
func (w *tail) show(pieces []string) {
	for _, piece := range pieces {
		if h := w.hash(piece); !w.shown[h] {
			w.shown[h] = true
			if w.entries > 0 {
				w.growth += len(piece)
			}
		}
	}
	w.entries++
}

func loadTail(ctx context.Context, t *txn) (*tail, error) {
	w := &tail{seed: maphash.MakeSeed(), shown: map[uint64]bool{}, known: map[uint64]ref{}, learned: map[int64]bool{}}
	if err := w.learn(ctx, t, `ORDER BY id DESC LIMIT ?`, 4*blockEntries); err != nil {
		return nil, err
	}
	newest, err := t.blocks(ctx, `ORDER BY id DESC LIMIT 1`)
	if err != nil || len(newest) == 0 || newest[0].sealed {
		return w, err
	}
	w.block = newest[0].id
	if w.pieces, err = t.text(ctx, w.block); err != nil {
		return nil, err
	}
	return w, t.eachRecord(ctx, `WHERE id >= ? ORDER BY id`, []any{w.block}, func(r record) error {
		pieces, err := t.pieces(ctx, r.runs)
		w.show(pieces)
		return err
	})
}

// add stores a storable sample as a new entry and returns its id.
func (s *store) add(ctx context.Context, sample Sample, start, stop time.Time) (id int64, err error) {
	sealed := false
	err = s.withWriter(ctx, true, func(db *sql.DB) error {
		return transact(ctx, db, beginWriting, func(t *txn) error {
			var changes int64
			if err := t.one(ctx, `UPDATE meta SET changes = changes + 1 RETURNING changes`, nil, &changes); err != nil {
				return err
			}
			if s.tail == nil || s.tail.changes+1 != changes {
				if s.tail, err = loadTail(ctx, t); err != nil {
					return err
				}
			}
			s.tail.changes = changes
			id, err = s.tail.add(ctx, t, sample, start.UnixMilli(), stop.UnixMilli())
			sealed = s.tail.block == 0
			return err
		})
	})
	if err == nil && sealed {
		_ = s.flush(ctx) // Indexing swells the log, but the entry is safe either way.
	}
	return id, err
}

func (w *tail) add(ctx context.Context, t *txn, sample Sample, start, stop int64) (int64, error) {
	place, err := t.placeID(ctx, sample.Place)
	if err != nil {
		return 0, err
	}
	if place != w.place {
		w.place = place
		if err := w.learn(ctx, t, `WHERE place = ? ORDER BY id DESC LIMIT ?`, place, blockEntries); err != nil {
			return 0, err
		}
	}
	id := int64(1)
	if err := t.one(ctx, `SELECT seq + 1 FROM sqlite_sequence WHERE name = 'entries'`, nil, &id); err != nil {
		return 0, err
	}
	if w.block == 0 {
		w.block = id
	}
	pieces, had := splitPieces(sample.Text), len(w.pieces)
	if err := t.exec(ctx, `INSERT INTO entries VALUES (?, ?, ?, ?, ?)`, id, place, start, stop, encodeRuns(id, w.keep(pieces))); err != nil {
		return 0, err
	}
	if len(w.pieces) > had {
		if err := t.putText(ctx, w.block, w.pieces); err != nil {
			return 0, err
		}
	}
	w.show(pieces)
	full := w.growth >= blockBytes || w.entries >= blockEntries
	err = t.exec(ctx, `INSERT INTO blocks VALUES (?1, ?2, ?3, ?4, ?5)
		ON CONFLICT DO UPDATE SET final = ?2, start = min(start, ?3), stop = max(stop, ?4), sealed = ?5`, w.block, id, start, stop, full)
	if err != nil || !full {
		return id, err
	}
	return id, w.seal(ctx, t, id)
}

// keep returns where each piece is kept, adding the new ones to the open block.
func (w *tail) keep(pieces []string) []ref {
	borrowed := map[int64]int{}
	for _, piece := range pieces {
		if at, ok := w.find(piece); ok {
			borrowed[at.block] += len(piece)
		}
	}
	refs := make([]ref, len(pieces))
	for i, piece := range pieces {
		at, ok := w.find(piece)
		if !ok || at.block != w.block && borrowed[at.block] < minBorrowed {
			at = ref{w.block, len(w.pieces)}
			w.pieces = append(w.pieces, piece)
		}
		w.remember(piece, at)
		refs[i] = at
	}
	return refs
}

func (w *tail) seal(ctx context.Context, t *txn, final int64) error {
	records, err := t.records(ctx, w.block, final)
	if err != nil {
		return err
	}
	sealed := w.block
	w.block, w.pieces, w.entries, w.growth = 0, nil, 0, 0
	clear(w.shown)
	return t.index(ctx, sealed, records)
}

func (t *txn) placeID(ctx context.Context, p Place) (int64, error) {
	app, err := t.rowID(ctx, `SELECT id FROM apps WHERE name = ? AND app_id = ?`,
		`INSERT INTO apps VALUES (NULL, ?, ?) RETURNING id`, p.App, p.AppID)
	if err != nil {
		return 0, err
	}
	return t.rowID(ctx, `SELECT id FROM places WHERE hash = ? AND app = ? AND title = ? AND url = ?`,
		`INSERT INTO places VALUES (NULL, ?, ?, ?, ?) RETURNING id`, crc32.ChecksumIEEE([]byte(p.searchable()))>>9, app, p.Title, p.URL)
}

// rowID finds a row, or else inserts it.
func (t *txn) rowID(ctx context.Context, find, insert string, args ...any) (id int64, err error) {
	if err = t.one(ctx, find, args, &id); err == nil && id == 0 {
		err = t.one(ctx, insert, args, &id)
	}
	return id, err
}

// extend notes that an entry was still in front at stop. An entry that was
// forgotten meanwhile stays forgotten.
func (s *store) extend(ctx context.Context, id int64, stop time.Time) error {
	return s.change(ctx, func(t *txn) error {
		found, err := t.ids(ctx, `UPDATE entries SET stop = max(stop, ?) WHERE id = ? RETURNING id`, stop.UnixMilli(), id)
		if err != nil || len(found) == 0 {
			return err
		}
		return t.exec(ctx, `UPDATE blocks SET stop = max(stop, ?) WHERE id = (SELECT max(id) FROM blocks WHERE id <= ?)`, stop.UnixMilli(), id)
	})
}
