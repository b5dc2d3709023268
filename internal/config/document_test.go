package config

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"deskhand/internal/desktop"
)

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	for doc, want := range map[string]string{
		"\nexclude_app = ['a']":            `line 2: "exclude_app" is not a setting (there are enabled, `,
		"Enabled = false":                  `line 1: "Enabled" is not a setting`,
		"[deskhand]\nenabled = false":      `line 1: "deskhand" is not a setting`,
		"memory.on = true":                 "line 1: memory must be true or false, not a table",
		"enabled = 'no'":                   `line 1: enabled must be true or false, not "no"`,
		"enabled = False":                  "line 1: ",
		"memory = true\nmemory = false":    "line 2: ",
		"#\n#\ninterval_seconds = 1":       "line 3: interval_seconds must be a whole number from 2 to 120, not 1",
		"retention_days = 30.0":            "from 1 to 3650, not 30.0",
		"max_image_dimension = -2":         "from -1 to 16384",
		"idle_timeout_ms = 99999999999999": "from 0 to",
		"exclude_apps = 'bank'":            "exclude_apps must be a list",
		"exclude_apps = [1]":               "a list of quoted names, not 1",
		"exclude_apps = ['']":              "has an empty entry",
		"exclude_apps = ['caf\xe9']":       "line 1: ",
		"exclude_sites = ['a.org, b.org']": "a list of hosts",
		"exclude_sites = ['*bank*']":       "a list of hosts",
		"#\nenabled =\u00a0false":          "line 2: U+00A0 cannot stand here",
		"exclude_apps = [“bank”]":          "line 1: U+201C '“' cannot stand here",
		"off_chord = 'a'":                  "off_chord must be a chord",
		"off_chord = 'ctrl+nothing'":       "off_chord must be a chord",
	} {
		if _, err := storeWith(t, doc).Current(); !errors.Is(err, desktop.BadSettings) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", doc, err, want)
		}
	}
}

func TestFilesAreReadAsEditorsSaveThem(t *testing.T) {
	const doc = "# Réglages\r\nexclude_apps = [ \"微信\" ]\r\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(doc)
	must(t, err)
	for _, saved := range []string{doc, "\uFEFF" + doc, wide} {
		s := storeWith(t, saved)
		must(t, s.TurnOff())
		if got := current(t, s); !slices.Equal(got.ExcludeApps, []string{"微信"}) || content(t, s) != doc+"enabled = false\r\n" {
			t.Errorf("%q gave %+v and was saved as %q", saved, got, content(t, s))
		}
	}
}

func TestPastedAddressesBecomeHosts(t *testing.T) {
	s := storeWith(t, `exclude_sites = ["https://Bank.Example/login?a=b", "*.mail.example", "localhost:8080", "::1", "例え.jp."]`)
	want := []string{"bank.example", "mail.example", "localhost", "::1", "例え.jp"}
	if got := current(t, s).ExcludeSites; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestOverridesOnlyTighten(t *testing.T) {
	env := map[string]string{
		"DESKHAND_ENABLED": "false", "DESKHAND_MEMORY": "1", "DESKHAND_RETENTION_DAYS": "90", "DESKHAND_OFF_CHORD": "f9",
		"DESKHAND_EXCLUDE_APPS": "b, c d", "DESKHAND_MAX_IMAGE_DIMENSION": "0", "DESKHAND_IDLE_TIMEOUT_MS": "",
	}
	o := ReadOverrides(func(name string) string { return env[name] })
	must(t, o.Check())
	file := Default()
	file.ExcludeApps = []string{"a"}
	want := file
	want.Enabled, want.MaxImageDimension, want.ExcludeApps = false, 0, []string{"b", "c d", "a"}
	if changes := Diff(want, file.With(o)); changes != nil {
		t.Errorf("unexpected: %v", changes)
	}
	if got := strings.Join(o.Ignored(file), " "); got != "DESKHAND_MEMORY DESKHAND_RETENTION_DAYS DESKHAND_OFF_CHORD" {
		t.Errorf("ignored: %s", got)
	}

	bad := Overrides{"enabled": "nope"}
	if err := bad.Check(); !errors.Is(err, desktop.BadSettings) || !strings.Contains(err.Error(), "DESKHAND_ENABLED must be true or false") {
		t.Errorf("Check = %v", err)
	}
	if file.With(bad).Enabled {
		t.Error("an override that cannot be read left the switch on")
	}
}

func anySettings(t *rapid.T) Settings {
	names := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", `q"\#`, "微信"}), 0, 3)
	return Settings{
		Enabled:           rapid.Bool().Draw(t, "enabled"),
		Memory:            rapid.Bool().Draw(t, "memory"),
		MaxImageDimension: rapid.IntRange(-1, 4000).Draw(t, "dimension"),
		IntervalSeconds:   rapid.IntRange(2, 120).Draw(t, "interval"),
		RetentionDays:     rapid.IntRange(1, 3650).Draw(t, "retention"),
		IgnoreApps:        names.Draw(t, "ignored"),
		ExcludeApps:       names.Draw(t, "excluded"),
		OffChord:          rapid.SampledFrom([]string{"", "f9", "ctrl++"}).Draw(t, "chord"),
	}
}

func TestNoRunOfEditsLoosensALimit(t *testing.T) {
	s := storeWith(t, "")
	rapid.Check(t, func(r *rapid.T) {
		doc := []byte("# mine")
		written := Default()
		save := func() {
			next := anySettings(r)
			for _, c := range Diff(written, next) {
				doc = edit(doc, c)
			}
			write(t, s.Path(), string(doc))
			written = next
		}
		save()
		must(t, s.Approve(s.Pending()))
		if changes := Diff(written, current(t, s)); changes != nil {
			r.Fatalf("%q does not read back: %v", doc, changes)
		}
		for range 3 {
			before := current(t, s)
			save()
			now := current(t, s)
			dropped := slices.ContainsFunc(before.ExcludeApps, func(app string) bool { return !slices.Contains(now.ExcludeApps, app) })
			if now.Enabled && !before.Enabled || now.Memory && !before.Memory || now.RetentionDays > before.RetentionDays || dropped || now.OffChord != before.OffChord {
				r.Fatalf("%+v became %+v", before, now)
			}
		}
	})
}

func FuzzDocument(f *testing.F) {
	f.Add([]byte("enabled = true # c\nexclude_apps = [\n'a', # d\n]\n\"memory\"=true"))
	f.Add([]byte("exclude_sites = ['https://[::1]:80/x']\n[t]\nenabled = 1"))
	f.Fuzz(func(t *testing.T, doc []byte) {
		want, err := parse(doc)
		if err != nil {
			if got, err := parse(forceOff(doc)); err == nil && got.Enabled {
				t.Fatal("forcing the switch off left it on")
			}
			return
		}
		want.Enabled, want.ExcludeApps = false, []string{"x"}
		got, err := parse(edit(edit(doc, Change{Name: "enabled", To: "false"}), Change{Name: "exclude_apps", To: `["x"]`}))
		if err != nil || Diff(want, got) != nil {
			t.Fatalf("after editing: %v, %v", Diff(want, got), err)
		}
	})
}

func FuzzOverrides(f *testing.F) {
	for i, text := range []string{"true", "512", "0", "1", "2", "3650", "[]", `["a", 'b']`, "https://[::1]:80/x,*.b.example", "ctrl+q"} {
		f.Add(uint8(i), text)
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		file := Default()
		file.ExcludeApps, file.ExcludeSites = []string{"signal"}, []string{"bank.example"}
		o := Overrides{fields()[int(which)%len(fields())].name: text}
		got := file.With(o)
		if loosened := Diff(got, got.within(file)); loosened != nil || o.Check() != nil && got.Enabled {
			t.Fatalf("%v gave %+v", o, got)
		}
	})
}
