package config

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"deskhand/internal/desktop"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// storeWith opens a store on a file with that content.
func storeWith(t testing.TB, content string) *Store {
	t.Helper()
	dirs := In(t.TempDir())
	write(t, dirs.File(), content)
	return Open(dirs)
}

func write(t testing.TB, path, content string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func content(t testing.TB, s *Store) string {
	t.Helper()
	data, err := os.ReadFile(s.Path())
	must(t, err)
	return string(data)
}

func current(t testing.TB, s *Store) Settings {
	t.Helper()
	settings, err := s.Current()
	must(t, err)
	return settings
}

func pendingNames(s *Store) string {
	var names []string
	for _, c := range s.Pending() {
		names = append(names, c.Name)
	}
	return strings.Join(names, " ")
}

func TestOpeningCreatesNothing(t *testing.T) {
	home := filepath.Join(t.TempDir(), "home")
	s := Open(In(home))
	stop, err := s.Watch()
	must(t, err)
	stop()
	if changes := Diff(Default(), current(t, s)); changes != nil {
		t.Errorf("without a file the settings differ from the defaults: %v", changes)
	}
	if _, err := os.Stat(home); err == nil {
		t.Error("the folder was created")
	}
}

func TestALooseningEditWaitsWhileItsTighteningPartsApply(t *testing.T) {
	s := storeWith(t, "enabled = false\nexclude_apps = ['a', 'b']\nexclude_sites = ['x.example']")
	write(t, s.Path(), `enabled = true
		memory = true
		retention_days = 90
		interval_seconds = 2
		ignore_apps = []
		exclude_apps = ['b', 'c']
		off_chord = ""
		max_image_dimension = 800`)

	want := Default()
	want.Enabled, want.MaxImageDimension = false, 800
	want.ExcludeApps, want.ExcludeSites = []string{"b", "c", "a"}, []string{"x.example"}
	if changes := Diff(want, current(t, s)); changes != nil {
		t.Errorf("in force before the yes: %v", changes)
	}
	if got := pendingNames(s); got != "enabled memory interval_seconds retention_days ignore_apps exclude_apps exclude_sites off_chord" {
		t.Errorf("pending: %s", got)
	}

	must(t, s.Approve(s.Pending()))
	if changes := Diff(current(t, Open(In(filepath.Dir(s.Path())))), current(t, s)); changes != nil || pendingNames(s) != "" {
		t.Errorf("after the yes the file is not in force: %v", changes)
	}
}

func TestUndoingATighteningEditIsALooseningOne(t *testing.T) {
	s := storeWith(t, "enabled = true")
	write(t, s.Path(), "enabled =false") // The same size, perhaps at the same time stamp.
	if current(t, s).Enabled {
		t.Fatal("the edit did not apply")
	}
	write(t, s.Path(), "enabled = true")
	if current(t, s).Enabled || pendingNames(s) != "enabled" {
		t.Error("an edit turned the switch on")
	}
}

func TestOnlyWhatWasShownIsApproved(t *testing.T) {
	s := storeWith(t, "exclude_apps = ['bank']")
	write(t, s.Path(), "exclude_apps = ['bank']\nmemory = true")
	shown := s.Pending()
	write(t, s.Path(), "memory = true")
	if err := s.Approve(shown); !errors.Is(err, desktop.Mismatch) {
		t.Errorf("Approve = %v", err)
	}
	if got := current(t, s); got.Memory || len(got.ExcludeApps) != 1 {
		t.Errorf("in force: %+v", got)
	}
}

func TestRejectingRestoresTheFile(t *testing.T) {
	s := storeWith(t, "exclude_apps = ['bank']\n")
	write(t, s.Path(), "memory = true # mine\n")
	must(t, s.Reject())
	if got := content(t, s); got != "memory = false # mine\nexclude_apps = [\"bank\"]\n" || pendingNames(s) != "" {
		t.Errorf("the file holds %q, pending %q", got, pendingNames(s))
	}
}

func TestAMissingFileLoosensNothingAndExpiresNothing(t *testing.T) {
	const original = "enabled = false\nmemory = true\nretention_days = 365\nexclude_apps = ['bank']"
	s := storeWith(t, original)
	before := current(t, s)
	must(t, os.Remove(s.Path()))
	if got := current(t, s); got.Enabled || got.RetentionDays != 365 || len(got.ExcludeApps) != 1 || pendingNames(s) != "enabled exclude_apps" {
		t.Errorf("without the file: %+v, pending %q", got, pendingNames(s))
	}
	write(t, s.Path(), original)
	if changes := Diff(before, current(t, s)); changes != nil || pendingNames(s) != "" {
		t.Errorf("an editor's way of saving changed %v, pending %q", changes, pendingNames(s))
	}
}

func TestABrokenFileKeepsTheLimits(t *testing.T) {
	s := storeWith(t, "exclude_apps = ['bank']")
	write(t, s.Path(), "\nexclude_apps = = 3")
	got, err := s.Current()
	if !errors.Is(err, desktop.BadSettings) || !strings.Contains(err.Error(), s.Path()+": line 2: ") {
		t.Errorf("error: %v", err)
	}
	if got.Enabled || !slices.Equal(got.ExcludeApps, []string{"bank"}) {
		t.Errorf("in force: %+v", got)
	}
	if err := s.Update(func(s *Settings) { s.Memory = true }); !errors.Is(err, desktop.BadSettings) {
		t.Errorf("Update = %v", err)
	}
	write(t, s.Path(), "# mended")
	if got := current(t, s); !got.Enabled || len(got.ExcludeApps) != 1 || pendingNames(s) != "exclude_apps" {
		t.Errorf("after mending: %+v, pending %q", got, pendingNames(s))
	}
}

func TestOffSurvivesTheMendingOfABrokenFile(t *testing.T) {
	for broken, want := range map[string]string{
		"oops\nenabled = true # mine\n": "oops\nenabled = false # mine\n",
		"oops\r\n":                      "enabled = false\r\noops\r\n",
	} {
		s := storeWith(t, broken)
		must(t, s.Update(func(s *Settings) { s.Enabled = false }))
		if got := content(t, s); got != want {
			t.Errorf("%q became %q", broken, got)
		}
		write(t, s.Path(), strings.Replace(want, "oops", "", 1))
		if current(t, s).Enabled {
			t.Errorf("%q: the switch is on", broken)
		}
	}
}

func TestOffHoldsWhenItCannotBeSaved(t *testing.T) {
	s := storeWith(t, "enabled = true")
	must(t, os.MkdirAll(filepath.Join(filepath.Dir(s.Path()), ".config.lock", "in the way"), 0o700))
	must(t, os.Remove(s.Path()))
	must(t, os.Mkdir(s.Path(), 0o700))
	if err := s.TurnOff(); !errors.Is(err, desktop.BadSettings) {
		t.Errorf("TurnOff = %v", err)
	}
	must(t, os.Remove(s.Path()))
	write(t, s.Path(), "enabled = true")
	if current(t, s).Enabled {
		t.Error("the switch is on")
	}
}

func TestSavingKeepsCommentsAndOtherPendingEdits(t *testing.T) {
	s := storeWith(t, "# first")
	write(t, s.Path(), "# Mine.\r\nenabled=true   # why\r\nretention_days = 90\r\nexclude_apps = [\r\n  'a', # the bank\r\n]")
	must(t, s.Update(func(s *Settings) {
		s.Enabled, s.Memory = false, true
		s.ExcludeApps = append(s.ExcludeApps, `b "c"`)
	}))
	want := "# Mine.\r\nenabled = false   # why\r\nretention_days = 90\r\n# the bank\r\nexclude_apps = [\"a\", \"b \\\"c\\\"\"]\r\nmemory = true\r\n"
	if got := content(t, s); got != want {
		t.Errorf("the file holds\n%q, want\n%q", got, want)
	}
	if got := current(t, s); !got.Memory || got.RetentionDays != 30 || pendingNames(s) != "retention_days" {
		t.Errorf("in force: %+v, pending %q", got, pendingNames(s))
	}
	if info, err := os.Stat(s.Path()); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v, %v", info, err)
	}
}

func TestAnUpdateOutOfRangeSavesNothing(t *testing.T) {
	s := storeWith(t, "# first")
	err := s.Update(func(s *Settings) { s.Memory, s.IntervalSeconds = true, 1 })
	if !errors.Is(err, desktop.InvalidArguments) || content(t, s) != "# first" || current(t, s).Memory {
		t.Errorf("Update = %v, and the file holds %q", err, content(t, s))
	}
}

func TestStoresThatSaveAtOnceLoseNothing(t *testing.T) {
	dirs := In(t.TempDir())
	var wg sync.WaitGroup
	for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
		s := Open(dirs)
		wg.Go(func() {
			if err := s.Update(func(s *Settings) { s.ExcludeApps = append(s.ExcludeApps, name) }); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if got := current(t, Open(dirs)).ExcludeApps; len(got) != 6 {
		t.Errorf("excluded: %v", got)
	}
}

func TestWatchTellsOfEditsInFoldersThatComeLater(t *testing.T) {
	dirs := In(filepath.Join(t.TempDir(), "not", "yet"))
	s := Open(dirs)
	seen := make(chan int, 100)
	s.Subscribe(func() {
		now, _ := s.Current()
		seen <- now.MaxImageDimension
	})
	await := func(want int) {
		t.Helper()
		for got := 0; got != want; {
			select {
			case got = <-seen:
			case <-time.After(20 * time.Second):
				t.Fatalf("never heard of %d", want)
			}
		}
	}
	stop, err := s.Watch()
	must(t, err)
	defer stop()

	must(t, os.MkdirAll(dirs.Config, 0o700))
	write(t, dirs.File(), "max_image_dimension = 100")
	await(100)
	must(t, writeFile(dirs.File(), []byte("max_image_dimension = 200")))
	await(200)
	if runtime.GOOS == "windows" {
		return // Links need a privilege there.
	}

	dotfile := filepath.Join(t.TempDir(), "dotfile")
	write(t, dotfile, "max_image_dimension = 300")
	must(t, os.Remove(dirs.File()))
	must(t, os.Symlink(dotfile, dirs.File()))
	await(300)
	write(t, dotfile, "max_image_dimension = 400")
	await(400)
	must(t, s.TurnOff())
	if data, _ := os.ReadFile(dotfile); !strings.Contains(string(data), "enabled = false") {
		t.Errorf("saving replaced the link, and left %q behind it", data)
	}
}

func BenchmarkCurrent(b *testing.B) {
	s := storeWith(b, "memory = true\nexclude_apps = ['a', 'b']\n")
	for b.Loop() {
		_, _ = s.Current()
	}
}

// The first release saved released.toml. It is never to be written again.
func TestReleasedSettingsOpenWholeAndUnchanged(t *testing.T) {
	doc, err := os.ReadFile("testdata/released.toml")
	must(t, err)
	s := storeWith(t, string(doc))
	got, err := s.Current()
	must(t, err)
	want := Settings{
		MaxImageDimension: 1024, Memory: true, IntervalSeconds: 10, RetentionDays: 7, OffChord: "f9",
		IgnoreApps: []string{"term*"}, ExcludeApps: []string{"signal", "微信"}, ExcludeSites: []string{"bank.example"},
	}
	if now, _ := os.ReadFile(s.Path()); Diff(want, got) != nil || !slices.Equal(now, doc) {
		t.Errorf("it differs by %v, and the file is now\n%s", Diff(want, got), now)
	}
}
