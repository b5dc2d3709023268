package trajectory

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"deskhand/internal/desktop"
)

// maxFile is the size of the largest JSON file that is read.
const maxFile = 2 << 20

func readJSON(path string, v any) error {
	if info, err := os.Stat(path); err != nil {
		return errors.Unwrap(err)
	} else if !info.Mode().IsRegular() || info.Size() > maxFile {
		return errors.New("it is no plain file of at most 2 MiB")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	return decodeJSON(data, v)
}

// decodeJSON refuses a key that it does not know: a point whose element is misspelt
// would be clicked in another place.
func decodeJSON(data []byte, v any) error {
	data, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), data)
	if err != nil {
		return errors.New("it is not UTF-8 text")
	}
	var head struct{ Format *int }
	err = json.Unmarshal(data, &head)
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not JSON: %w", 1+bytes.Count(data[:bad.Offset], []byte("\n")), err)
	}
	if err == nil && head.Format != nil && *head.Format != Format {
		return fmt.Errorf("its format is %d and this deskhand reads %d, so it may need a newer one", *head.Format, Format)
	}
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	err = strict.Decode(v)
	if bad, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %.40s", cmp.Or(bad.Field, "the file"), bad.Value)
	}
	return err
}

var errNoFormat = errors.New("it has no format")

// complete returns an error if the turn lacks something that every replay needs.
func (t Turn) complete() error {
	switch e := t.Element; {
	case t.Format == 0:
		return errNoFormat
	case t.Window.ID == 0 || t.Window.Width <= 0 || t.Window.Height <= 0:
		return errors.New("its window needs an id, a width and a height")
	case e != nil && e.Role == "":
		return errors.New("its element has no role")
	case e != nil && (e.Nth < 0 || e.Nth > e.Of || e.Nth == 0 && e.Of != 0):
		return fmt.Errorf("its element cannot be number %d of %d", e.Nth, e.Of)
	}
	return nil
}

// Load reads a whole recording, passing each turn to check. If anything is wrong
// it names the file and returns no turn.
func Load(dir string, check func(Turn) error) ([]Turn, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, desktop.NotFound.Errorf("cannot read the recording: %w. Give the folder that start_recording wrote", err)
	}
	damaged := func(name string, err error) error {
		return desktop.InvalidArguments.Errorf("nothing was replayed, because %q is damaged: %.500v. Mend it, or record again", filepath.Join(dir, name), err)
	}
	var m manifest
	if err := readJSON(filepath.Join(dir, manifestFile), &m); errors.Is(err, fs.ErrNotExist) {
		return nil, desktop.NotFound.Errorf("%q is missing. Give the folder that start_recording wrote", filepath.Join(dir, manifestFile))
	} else if err != nil || m.Format == 0 {
		return nil, damaged(manifestFile, cmp.Or(err, errNoFormat))
	}
	folders := slices.DeleteFunc(entries, func(e os.DirEntry) bool { return !strings.HasPrefix(e.Name(), "turn-") })
	count := max(len(folders), m.Turns)
	if count > MaxTurns {
		return nil, damaged(manifestFile, fmt.Errorf("it has more than %d turns", MaxTurns))
	}
	turns := make([]Turn, count)
	for i := range turns {
		name := filepath.Join(turnName(i+1), actionFile)
		err := readJSON(filepath.Join(dir, name), &turns[i])
		if err = cmp.Or(err, turns[i].complete()); err == nil {
			err = check(turns[i])
		}
		if err != nil {
			return nil, damaged(name, err)
		}
	}
	return turns, nil
}
