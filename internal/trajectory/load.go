package trajectory

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"
	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
)

// maxFile is the size of the largest JSON file that is read.
const maxFile = 2 << 20

func readJSON(path string, v any) error {
	if info, err := os.Stat(path); err != nil {
		return errors.Unwrap(err)
	} else if !info.Mode().IsRegular() || info.Size() > maxFile {
		return errors.New("it is no plain file of at most 2 MiB")
	}
	f, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer f.Close()
	return decodeJSON(f, v)
}

func decodeJSON(r io.Reader, v any) error {
	data, err := io.ReadAll(transform.NewReader(r, xunicode.BOMOverride(encoding.UTF8Validator)))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, v)
}

// Load reads a whole recording, passing each turn to check. If anything is wrong
// it names the file and returns no turn.
func Load(dir string, check func(Turn) error) ([]Turn, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, desktop.NotFound.Errorf("cannot read the recording: %w. Give the folder that start_recording wrote", err)
	}
	damaged := func(name string, err error) error {
		return desktop.InvalidArguments.Errorf("nothing was replayed, because %q is damaged: %w. Mend it, or record again", filepath.Join(dir, name), err)
	}
	var m manifest
	if err := readJSON(filepath.Join(dir, manifestFile), &m); errors.Is(err, fs.ErrNotExist) {
		return nil, desktop.NotFound.Errorf("%q is missing. Give the folder that start_recording wrote", filepath.Join(dir, manifestFile))
	} else if err = errors.Join(err, known(err, m.Format)); err != nil {
		return nil, damaged(manifestFile, err)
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
		if err = errors.Join(err, known(err, turns[i].Format)); err == nil {
			err = check(turns[i])
		}
		if err != nil {
			return nil, damaged(name, err)
		}
	}
	return turns, nil
}

// known checks the format of a file that was read without an error.
func known(readErr error, format int) error {
	if readErr != nil || format == Format {
		return nil
	}
	return fmt.Errorf("its format is %d and this deskhand reads %d, so it may need a newer one", format, Format)
}

// Windows finds the windows that stand for a recording's. The zero value is ready.
type Windows struct {
	chosen map[desktop.WindowID]desktop.WindowID
}

// Find returns the open window that stands for a recorded one: the one chosen
// before, or the app's only one with that title. Numbers and marks such as "*" may
// differ, since apps put them in titles; another document's name may not.
func (ws *Windows) Find(recorded Window, open []desktop.Window) (desktop.Window, error) {
	if i := slices.IndexFunc(open, func(w desktop.Window) bool { return w.ID == ws.chosen[recorded.ID] }); i >= 0 {
		return open[i], nil
	}
	letters := func(s string) string {
		return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) }), " ")
	}
	own := slices.DeleteFunc(slices.Clone(open), func(w desktop.Window) bool {
		return w.App != recorded.App || (w.Kind == desktop.DialogWindow) != recorded.Dialog
	})
	for _, plain := range []func(string) string{strings.TrimSpace, letters} {
		switch found := slices.DeleteFunc(slices.Clone(own), func(w desktop.Window) bool { return plain(w.Title) != plain(recorded.Title) }); len(found) {
		case 0:
		case 1:
			if ws.chosen == nil {
				ws.chosen = map[desktop.WindowID]desktop.WindowID{}
			}
			ws.chosen[recorded.ID] = found[0].ID
			return found[0], nil
		default:
			return desktop.Window{}, desktop.AmbiguousWindow.Errorf("%d windows are like %s. Close all but one", len(found), outline.Quote(recorded.Title, 200))
		}
	}
	others := ""
	for _, w := range own {
		others += "\n" + outline.Window(w)
	}
	return desktop.Window{}, desktop.NotFound.Errorf("%s has no window like %s. Open it first%s", outline.Quote(recorded.App, 60), outline.Quote(recorded.Title, 200), others)
}
