package trajectory

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"deskhand/internal/desktop"
	"deskhand/internal/driver"
	"deskhand/internal/picture"
)

const hostile = `</pre></small>"'><img src=x onerror=alert(1)><script>alert(1)</script>{{.}}é界`

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// sample returns a turn whose every text is hostile.
func sample() Turn {
	return Turn{
		Format: Format, Time: Moment{time.Unix(1e9, 0).UTC()}, Tool: hostile, Arguments: json.RawMessage(fmt.Sprintf(`{"text":%q}`, hostile)), Effect: hostile,
		Window: Window{ID: 7, App: hostile, Title: hostile, Width: 640, Height: 480}, Element: &Element{desktop.Button, hostile, hostile, 1, 2}, From: &Point{3, 4},
	}
}

// recorded writes a recording of n samples, the first of which has no picture.
func recorded(tb testing.TB, n int) *Recorder {
	r, err := Start(filepath.Join(tb.TempDir(), "new", "run"), "1.2.3", false)
	must(tb, err)
	var png []byte
	for range n {
		must(tb, r.Add(sample(), State{Reply: hostile, Outline: hostile, Point: &Point{5, 6}}, png))
		png = picture.Marked(image.NewGray(image.Rect(0, 0, 64, 48)))
	}
	return r
}

func stop(tb testing.TB, r *Recorder) (viewer string) {
	viewer, _, err := r.Stop(tb.Context())
	must(tb, err)
	return viewer
}

func load(dir string) ([]Turn, error) { return Load(dir, func(Turn) error { return nil }) }

func TestRecordingIsForItsOwnerAndLoadsStoppedOrNot(t *testing.T) {
	r := recorded(t, 2)
	for range 2 {
		turns, err := load(r.Dir)
		if err != nil || len(turns) != 2 || !reflect.DeepEqual(turns[1].Element, sample().Element) || turns[1].Window != sample().Window {
			t.Fatalf("it loads as %+v: %v", turns, err)
		}
		if !r.stopped {
			stop(t, r)
		}
	}
	must(t, filepath.Walk(filepath.Dir(r.Dir), func(path string, info fs.FileInfo, err error) error {
		if err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	}))
	if _, err := Start(r.Dir, "1.2.3", false); !errors.Is(err, desktop.Protected) || r.Add(sample(), State{}, nil) == nil {
		t.Errorf("the recording could be added to, or begun again: %v", err)
	}
}

func TestViewerNeedsNoOtherFileAndKeepsHostileTextAsText(t *testing.T) {
	data, err := os.ReadFile(stop(t, recorded(t, 2)))
	must(t, err)
	page := string(data)
	if strings.Contains(page, "<img") || strings.Contains(page, "<script") || strings.Contains(page, `"'>`) || !strings.Contains(page, "&lt;script&gt;") {
		t.Errorf("the text became markup in:\n%s", page)
	}
	if strings.Count(page, `href="`) != 1 || !strings.Contains(page, `href="data:image/png;base64,`) || !strings.Contains(page, "default-src 'none'") {
		t.Errorf("the page needs more than itself:\n%s", page)
	}
}

// edit changes a file of a recording, and removes it if change returns "gone".
func edit(t *testing.T, path string, change func(string) string) {
	data, err := os.ReadFile(path)
	must(t, err)
	if text := change(string(data)); text == "gone" {
		must(t, os.RemoveAll(filepath.Dir(path)))
	} else {
		must(t, os.WriteFile(path, []byte(text), 0o600))
	}
}

func replacing(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }

func TestARespeltTimeStopsNoReplay(t *testing.T) {
	r := recorded(t, 1)
	edit(t, filepath.Join(r.Dir, manifestFile), replacing("T", " "))
	edit(t, filepath.Join(r.Dir, "turn-00001", actionFile), replacing("2001-09-09T01:46:40Z", "09/09/2001 01:46"))
	if turns, err := load(r.Dir); err != nil || len(turns) != 1 || !turns[0].Time.IsZero() {
		t.Fatalf("it loads as %+v: %v", turns, err)
	}
}

func TestDamagedRecordingNamesTheFileAndTheCause(t *testing.T) {
	first, last := filepath.Join("turn-00001", actionFile), filepath.Join("turn-00002", actionFile)
	becoming := func(text string) func(string) string { return func(string) string { return text } }
	for _, c := range []struct {
		file   string
		change func(string) string
		cause  string
	}{
		{last, func(s string) string { return s[:len(s)/2] }, "not JSON"},
		{last, becoming(""), "not JSON"},
		{last, func(s string) string { return s + s }, "not JSON"},
		{last, replacing(`"format": 1,`, `"format": 1`), "line 3"},
		{last, becoming("[]"), "the file"},
		{last, becoming("null"), "no format"},
		{last, becoming(strings.Repeat(" ", maxFile+1)), "2 MiB"},
		{last, replacing("é界", "\xe9"), "UTF-8"},
		{last, replacing(`"format": 1`, `"format": 2, "novel": true`), "newer"},
		{last, replacing(`"element"`, `"elemnt"`), `"elemnt"`},
		{last, replacing(`"role": "button"`, `"role": ""`), "no role"},
		{last, replacing(`"nth": 1`, `"nth": 3`), "3 of 2"},
		{last, replacing(`"width": 640`, `"width": "640"`), "window.width"},
		{last, replacing(`"id": 7,`, ``), "id"},
		{last, becoming("gone"), ""},
		{first, becoming("gone"), ""},
		{manifestFile, replacing(`"format": 1`, `"format": 2`), "newer"},
		{manifestFile, becoming("{}"), "no format"},
		{manifestFile, replacing(`"turns": 2`, `"turns": 2000000000`), "turns"},
	} {
		r := recorded(t, 2)
		stop(t, r)
		path := filepath.Join(r.Dir, c.file)
		edit(t, path, c.change)
		turns, err := load(r.Dir)
		if _, cause, named := strings.Cut(fmt.Sprint(err), fmt.Sprintf("%q", path)); turns != nil || !errors.Is(err, desktop.InvalidArguments) || !named || !strings.Contains(cause, c.cause) {
			t.Errorf("want %s and %q, got %d turns and %v", c.file, c.cause, len(turns), err)
		}
	}
	for _, dir := range []string{t.TempDir(), filepath.Join(t.TempDir(), "missing")} {
		if _, err := load(dir); !errors.Is(err, desktop.NotFound) {
			t.Errorf("%s gave %v", dir, err)
		}
	}
}

func TestTurnIsReadAsEditorsSaveIt(t *testing.T) {
	for _, save := range []func(string) string{
		replacing("\n", "\r\n"),
		func(s string) string { return "\ufeff" + s },
		func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		},
	} {
		r := recorded(t, 1)
		edit(t, filepath.Join(r.Dir, turnName(1), actionFile), save)
		must(t, os.WriteFile(filepath.Join(r.Dir, ".DS_Store"), nil, 0o600))
		if turns, err := load(r.Dir); err != nil || *turns[0].Element != *sample().Element {
			t.Errorf("it loads as %+v: %v", turns, err)
		}
	}
}

func TestWindowIsFoundByItsTitleButNeverAnotherDocument(t *testing.T) {
	for _, c := range []struct {
		recorded, open string // open has titles between bars
		want           error  // or else the first one is found
	}{
		{"a.txt - Edit", "*a.txt - Edit|b.txt - Edit", nil},
		{"● a.txt - Edit", "a.txt - Edit", nil},
		{"Inbox (3) - Mail", "Inbox (1,204) - Mail", nil},
		{"Inbox - Mail", "(99+) Inbox - Mail", nil},
		{"a.txt", "a.txt|*a.txt", nil},
		{"a.txt", "a.txt|a.txt", desktop.AmbiguousWindow},
		{"tax-2024.ods", "tax-2025.ods", desktop.NotFound},
		{"scan (1).pdf", "scan (2).pdf", desktop.NotFound},
		{"Invoice 17", "Invoice 18", desktop.NotFound},
	} {
		open := []desktop.Window{{ID: 8, App: "other", Title: c.recorded}, {ID: 9, App: "app", Title: c.recorded, Kind: desktop.DialogWindow}}
		for i, title := range strings.Split(c.open, "|") {
			open = append(open, desktop.Window{ID: desktop.WindowID(1 + i), App: "app", Title: title})
		}
		var windows Windows
		w, err := windows.Find(Window{ID: 7, App: "app", Title: c.recorded}, open)
		if !errors.Is(err, c.want) || err == nil && w.ID != 1 {
			t.Errorf("%q among %q gave %+v and %v", c.recorded, c.open, w, err)
		}
		if again, _ := windows.Find(Window{ID: 7, App: "app", Title: "Saved as another"}, open); again != w {
			t.Errorf("the next turn went to %+v, not %+v", again, w)
		}
		open[2].App = "another that got the same id"
		if again, _ := windows.Find(Window{ID: 7, App: "app", Title: c.recorded}, open); again.ID == 1 {
			t.Errorf("the next turn went to %+v", again)
		}
	}
}

// A turn that loads gives a click a place, or is refused.
func FuzzTurn(f *testing.F) {
	data, err := json.Marshal(sample())
	must(f, err)
	f.Add(data)
	f.Add([]byte(`{"format":1,"window":{"id":1,"width":9,"height":9},"element":{}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var turn Turn
		if decodeJSON(data, &turn) != nil || turn.complete() != nil {
			return
		}
		for _, on := range []driver.Locator{{Index: 1}, {Pixel: &driver.Pixel{}}} {
			r := driver.Request{On: on, Action: driver.Click{}}
			if aimed, err := turn.Aim(r, desktop.Window{ID: 1}); turn.Fits(r) == nil && err == nil && !aimed.On.ByName() && aimed.On.Pixel == nil {
				t.Fatalf("%+v has no place", turn)
			}
		}
	})
}
