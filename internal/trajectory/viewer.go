package trajectory

import (
	"bufio"
	"bytes"
	"cmp"
	_ "embed" // for viewer.html
	"encoding/base64"
	"encoding/json"
	"errors"
	"html/template"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed viewer.html
var viewerSource string

// A slide is what the viewer shows of one turn.
type slide struct {
	Turn
	State
	N, Previous, Next int // 0 where there is none
	Picture           template.URL
	Width, Height     int
}

// Subject returns what tells the turn from its neighbours in the list.
func (s slide) Subject() string {
	var a struct {
		Key, Text, Direction string
		Keys, Path           []string
	}
	_ = json.Unmarshal(s.Arguments, &a) // It then has less to tell.
	e := cmp.Or(s.Element, &Element{})
	return cmp.Or(a.Key, strings.Join(a.Keys, "+"), strings.Join(a.Path, " › "), e.Name, a.Text, a.Direction, string(e.Role), s.Window.Title)
}

// Given returns the call's arguments, a line each.
func (s slide) Given() string {
	var arguments map[string]json.RawMessage
	_ = json.Unmarshal(s.Arguments, &arguments) // A turn that cannot be read has none.
	var text bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		text.WriteString(name + ": ")
		_ = json.Compact(&text, arguments[name])
		text.WriteByte('\n')
	}
	return text.String()
}

// writeViewer writes one self-contained page, a turn at a time.
func (r *Recorder) writeViewer() error {
	page, err := template.New("viewer").Parse(viewerSource)
	if err != nil {
		return err
	}
	f, err := r.create(viewerFile)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(f)
	slides := func(yield func(slide) bool) {
		for n := range r.manifest.Turns {
			if !yield(r.slide(n + 1)) {
				return
			}
		}
	}
	err = page.Execute(out, map[string]any{"Started": r.manifest.Started, "Turns": r.manifest.Turns, "Slides": slides})
	return errors.Join(err, out.Flush(), f.Close())
}

func (r *Recorder) slide(n int) slide {
	dir := filepath.Join(r.Dir, turnName(n))
	s := slide{N: n, Previous: n - 1, Next: (n + 1) % (r.manifest.Turns + 1)}
	if err := errors.Join(readJSON(filepath.Join(dir, actionFile), &s.Turn), readJSON(filepath.Join(dir, stateFile), &s.State)); err != nil {
		s.Reply = err.Error()
	}
	data, _ := os.ReadFile(filepath.Join(dir, pictureFile)) // A window that closed has none.
	if size, err := png.DecodeConfig(bytes.NewReader(data)); err == nil {
		s.Picture = template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(data)) //nolint:gosec // It is base64.
		s.Width, s.Height = size.Width, size.Height
	}
	return s
}
