package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"unicode/utf8"
)

const (
	backupSuffix  = ".deskhand-backup"
	byteOrderMark = "\uFEFF"
)

type object = map[string]any

// A syntax reads and edits one kind of settings file, and keeps its comments and layout.
type syntax interface {
	decode(text []byte) (object, error)
	// set gives a key a value, or removes it if the value is nil.
	set(text []byte, key []string, value any) ([]byte, error)
}

// A settings is a host's settings file, with the edits that are not saved yet.
type settings struct {
	path   string
	syntax syntax
	saved  []byte // nil if there is no file
	text   []byte // without a byte order mark
	values object
}

// openSettings reads a file. One that is missing is an empty one.
func openSettings(path string, syntax syntax) (*settings, error) {
	s := &settings{path: path, syntax: syntax}
	if err := s.read(); err != nil {
		return nil, s.leftAlone(err)
	}
	return s, nil
}

func (s *settings) leftAlone(cause error) error {
	if problem, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = problem.Err
	}
	return fmt.Errorf("%s was left alone: %w. Correct that, and run this again", s.path, cause)
}

func (s *settings) read() error {
	switch info, err := os.Stat(s.path); {
	case errors.Is(err, fs.ErrNotExist) && exists(s.path):
		return errors.New("it is a link to a file that does not exist")
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("it is not a plain file")
	default:
		if s.saved, err = os.ReadFile(s.path); err != nil {
			return err
		}
	}
	if !utf8.Valid(s.saved) || bytes.IndexByte(s.saved, 0) >= 0 {
		return errors.New("it is not saved as UTF-8")
	}
	s.text = bytes.TrimPrefix(s.saved, []byte(byteOrderMark))
	var err error
	s.values, err = s.syntax.decode(s.text)
	return err
}

// get returns the value of a key, or nil.
func (s *settings) get(key ...string) any {
	var value any = s.values
	for _, part := range key {
		parent, _ := value.(object)
		value = parent[part]
	}
	return value
}

// set edits the text. The value has the types that decoding gives, and nil removes
// the key. The result is read again, and refused if anything else differs.
func (s *settings) set(key []string, value any) error {
	if reflect.DeepEqual(s.get(key...), value) {
		return nil
	}
	parent := s.values
	for i, part := range key[:len(key)-1] {
		if _, ok := parent[part]; !ok {
			parent[part] = object{}
		}
		if parent, _ = parent[part].(object); parent == nil {
			return s.leftAlone(fmt.Errorf("%s does not hold names and values", strings.Join(key[:i+1], ".")))
		}
	}
	if parent[key[len(key)-1]] = value; value == nil {
		delete(parent, key[len(key)-1])
	}
	text, err := s.syntax.set(s.text, key, value)
	if err != nil {
		return s.leftAlone(err)
	}
	got, err := s.syntax.decode(text)
	if err != nil || !reflect.DeepEqual(pruned(got, key), pruned(s.values, key)) {
		return fmt.Errorf("%s was left alone: the way in which it writes %s cannot be edited safely. Edit it yourself; `deskhand install --print` shows the entry", s.path, key[0])
	}
	s.text, s.values = text, got
	return nil
}

// pruned drops key's outermost table if it is empty, since TOML then need not name it.
func pruned(values object, key []string) object {
	if table, ok := values[key[0]].(object); ok && len(table) == 0 {
		values = maps.Clone(values)
		delete(values, key[0])
	}
	return values
}

// backUp copies the file as it was read. The copy is private, since such files hold keys.
func (s *settings) backUp(j *Job) error {
	if len(s.saved) == 0 || holds(s.path+backupSuffix, s.saved) {
		return nil
	}
	return j.Do("copy "+s.path+" to "+filepath.Base(s.path)+backupSuffix, func() error { return replace(s.path+backupSuffix, s.saved) })
}

// save writes the edits after a backup, through a link if the file is one.
func (s *settings) save(j *Job) error {
	text := s.text
	if bytes.HasPrefix(s.saved, []byte(byteOrderMark)) {
		text = append([]byte(byteOrderMark), text...)
	}
	if bytes.Equal(text, s.saved) {
		return nil
	}
	if info, err := os.Stat(s.path); err == nil && info.Mode().Perm()&0o200 == 0 {
		return s.leftAlone(errors.New("it is read-only"))
	}
	if err := s.backUp(j); err != nil {
		return err
	}
	return j.Do("edit "+s.path, func() error {
		if s.saved == nil {
			return replace(s.path, text)
		}
		path, err := filepath.EvalSymlinks(s.path)
		if err != nil {
			return err
		}
		if !holds(path, s.saved) {
			return errors.New("another program has just changed it. Run this again")
		}
		return replace(path, text)
	})
}
