package memory

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
)

const (
	storeName     = "memory.db"
	applicationID = 0x64686d6d // "dhmm"
	formatVersion = 1
)

//go:embed schema.sql
var schema string

// A store is the SQLite file. It is opened at first use and created by the
// first sample. Several processes may use it at once.
type store struct {
	path string

	mu      sync.Mutex
	file    fs.FileInfo // the file that is open, or that was refused
	refusal error       // why file is left untouched
	readers *sql.DB
	writers *sql.DB // one connection, opened once the file was checked

	writing sync.Mutex
	tail    *tail // guarded by writing; nil until needed
}

// errNoStore means that nothing was ever recorded.
var errNoStore = errors.New("no store")

func (s *store) connect(options string) (*sql.DB, error) {
	path := filepath.ToSlash(s.path)
	if !strings.HasPrefix(path, "/") {
		path = "/" + path // a Windows drive
	}
	options += "&_pragma=busy_timeout(10000)&_pragma=cache_size(-1024)&_pragma=temp_store(memory)"
	return sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String())
}

// find notices a file that was removed or replaced, and checks the format of
// one that is new to this process. The caller holds s.mu.
func (s *store) find(ctx context.Context) error {
	file, err := os.Stat(s.path)
	if s.file != nil && (err != nil || !os.SameFile(file, s.file) || s.refusal != nil && !file.ModTime().Equal(s.file.ModTime())) {
		_ = s.disconnect() // The file that it concerns is gone.
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errNoStore
	case err != nil:
		return err
	case s.file != nil:
		return s.refusal
	}
	if err := s.inspect(ctx, s.checkFormat); err != nil {
		return err
	}
	s.file = file
	s.readers, err = s.connect("mode=ro")
	return err
}

// inspect runs check on a connection that cannot change the file.
func (s *store) inspect(ctx context.Context, check func(context.Context, *sql.DB) error) error {
	options := "mode=ro"
	if _, err := os.Stat(s.path + "-wal"); err != nil {
		options += "&immutable=1" // No process has it open, and this makes no side files.
	}
	db, err := s.connect(options)
	if err != nil {
		return err
	}
	return errors.Join(check(ctx, db), db.Close())
}

func (s *store) checkFormat(ctx context.Context, db *sql.DB) error {
	var id, version, pages int
	err := db.QueryRowContext(ctx, `SELECT * FROM pragma_application_id, pragma_user_version, pragma_page_count`).Scan(&id, &version, &pages)
	switch {
	case err != nil:
		return err
	case pages <= 1 && id == 0 && version == 0:
		return errNoStore // Its creation was cut short.
	case version > formatVersion:
		return desktop.Unsupported.Errorf("the memory store %s has format %d, from a newer deskhand; this one reads format %d and left it untouched. Update deskhand, or move the file away to start afresh", s.path, version, formatVersion)
	case id != applicationID || version != formatVersion:
		return fmt.Errorf("%w: it is not deskhand's", errBadRecord)
	}
	return nil
}

// checkPages reads the whole file, so that a damaged one is never written to.
func checkPages(ctx context.Context, db *sql.DB) error {
	// Naming the tables spares FTS5's own check, which decodes the whole index.
	var verdict string
	err := db.QueryRowContext(ctx, `SELECT coalesce(min(quick_check), 'ok') FROM sqlite_schema, pragma_quick_check(name)
		WHERE type = 'table' AND rootpage > 0 AND quick_check != 'ok'`).Scan(&verdict)
	if err == nil && verdict != "ok" {
		err = fmt.Errorf("%w: %.100s", errBadRecord, strings.Join(strings.Fields(verdict), " "))
	}
	return err
}

func (s *store) reader(ctx context.Context) (*sql.DB, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.find(ctx); err != nil {
		return nil, err
	}
	return s.readers, nil
}

// writer returns the connection that writes. The caller holds s.writing.
func (s *store) writer(ctx context.Context, create bool) (*sql.DB, error) {
	s.mu.Lock()
	err := s.find(ctx)
	db := s.writers
	s.mu.Unlock()
	fresh := create && errors.Is(err, errNoStore)
	switch {
	case fresh:
		err = s.createFile()
	case err == nil && db != nil:
		return db, nil
	case err == nil:
		err = s.inspect(ctx, checkPages)
	}
	if err != nil {
		return nil, err
	}
	db, err = s.connect("mode=rw&_pragma=secure_delete(on)&_pragma=synchronous(normal)" +
		"&_pragma=wal_autocheckpoint(48)&_pragma=journal_size_limit(131072)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	s.mu.Lock()
	defer s.mu.Unlock()
	if fresh {
		err = createTables(ctx, db)
	}
	if err == nil {
		_, err = db.ExecContext(ctx, `PRAGMA journal_mode=wal`)
	}
	if err == nil {
		err = s.find(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s.writers, s.tail = db, nil
	return db, nil
}

// createFile makes an empty file for its owner alone. SQLite gives the side
// files the same mode.
func (s *store) createFile() error {
	if err := config.MakeDir(filepath.Dir(s.path)); err != nil {
		return err
	}
	f, err := os.OpenFile(s.path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return f.Close()
}

// createTables chooses small pages, which waste less around packed text.
func createTables(ctx context.Context, db *sql.DB) error {
	_, err := db.ExecContext(ctx, fmt.Sprintf(`PRAGMA page_size=2048; PRAGMA auto_vacuum=full; PRAGMA journal_mode=wal;
		BEGIN IMMEDIATE; %s PRAGMA application_id=%d; PRAGMA user_version=%d; COMMIT;
		PRAGMA wal_checkpoint(truncate)`, schema, applicationID, formatVersion))
	return err
}

// read runs f on one snapshot of the store. Without a store f is not run.
func (s *store) read(ctx context.Context, f func(*txn) error) error {
	db, err := s.reader(ctx)
	if err == nil {
		err = transact(ctx, db, beginReading, f)
	}
	return s.explain(err)
}

// change runs f in a transaction on a store that exists.
func (s *store) change(ctx context.Context, f func(*txn) error) error {
	return s.withWriter(ctx, false, func(db *sql.DB) error { return transact(ctx, db, beginWriting, f) })
}

func (s *store) withWriter(ctx context.Context, create bool, f func(*sql.DB) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	db, err := s.writer(ctx, create)
	if err == nil {
		err = f(db)
	}
	if err != nil {
		s.tail = nil
	}
	return s.explain(err)
}

// explain turns an error into a refusal. After damage, the file stays refused
// until it is replaced.
func (s *store) explain(err error) error {
	if err == nil || errors.Is(err, errNoStore) {
		return nil
	}
	if refusal, ok := errors.AsType[*desktop.Refusal](err); ok {
		return refusal
	}
	code := 0
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		code = e.Code() & 0xff
	}
	switch {
	case code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB || errors.Is(err, errBadRecord):
		err = desktop.NotActionable.Errorf("the memory store %s is damaged (%w) and was left untouched. Restore it from a backup, or move it away to start afresh", s.path, err)
		s.mu.Lock()
		defer s.mu.Unlock()
		if file, statErr := os.Stat(s.path); statErr == nil {
			s.file, s.refusal = file, err
		}
		return err
	case errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded):
		return desktop.Interrupted.Errorf("the memory store was still working (%w). Try again, or narrow the range", err)
	case code == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR:
		return desktop.NotActionable.Errorf("the disk that holds %s is full or failing (%w). Free some space; earlier entries are kept", s.path, err)
	default:
		return desktop.NotActionable.Errorf("the memory store %s cannot be used (%w). Check that its folder is writable, and try again", s.path, err)
	}
}

// size returns the bytes of the store and its side files.
func (s *store) size() int64 {
	var total int64
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if file, err := os.Stat(s.path + suffix); err == nil {
			total += file.Size()
		}
	}
	return total
}

// disconnect closes the writer last, which then removes the side files. The
// caller holds s.mu.
func (s *store) disconnect() error {
	var errs []error
	for _, db := range []*sql.DB{s.readers, s.writers} {
		if db != nil {
			errs = append(errs, db.Close())
		}
	}
	s.file, s.refusal, s.readers, s.writers = nil, nil, nil, nil
	return errors.Join(errs...)
}

func (s *store) close() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.disconnect()
}
