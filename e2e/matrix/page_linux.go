package matrix

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"deskhand/internal/testdesk"
)

// A cell is one action by one driver on one app.
type cell struct{ desktop, app, action, driver string }

var (
	resultsDir = filepath.Join(testdesk.Module(), "e2e", "matrix", "results")
	pagePath   = filepath.Join(testdesk.Module(), "docs", "support.md")
)

var columns = []string{"GTK 3", "GTK 4", "Qt 5", "Qt 6", "Chromium", "Firefox", "LibreOffice", "xterm"}

// load reads the verdicts. Each desktop has a file, with a line for each cell.
func load() (map[cell]Verdict, error) {
	files, err := os.ReadDir(resultsDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	verdicts := map[cell]Verdict{}
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(resultsDir, file.Name()))
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(data)) {
			f := strings.Split(strings.TrimSpace(line), "\t")
			if len(f) != 4 {
				return nil, fmt.Errorf("%s has the line %q, and not four fields", file.Name(), line)
			}
			verdicts[cell{strings.TrimSuffix(file.Name(), ".tsv"), f[1], f[2], f[0]}] = Verdict(f[3])
		}
	}
	return verdicts, nil
}

// record returns the verdict that the page has for a cell, which is v if the page
// is being updated.
func record(at cell, v Verdict) (Verdict, error) {
	lock := flock.New(filepath.Join(testdesk.Module(), ".cache", "support.lock")) // Several runs may update the page at once.
	if err := errors.Join(os.MkdirAll(filepath.Dir(lock.Path()), 0o700), lock.Lock()); err != nil {
		return "", err
	}
	defer lock.Close()
	verdicts, err := load()
	if err != nil || os.Getenv("UPDATE_SUPPORT") == "" {
		return verdicts[at], err
	}
	verdicts[at] = v
	var lines []string
	for c, v := range verdicts {
		if c.desktop == at.desktop {
			lines = append(lines, strings.Join([]string{c.driver, c.app, c.action, string(v)}, "\t")+"\n")
		}
	}
	slices.Sort(lines)
	return v, errors.Join(
		os.WriteFile(filepath.Join(resultsDir, at.desktop+".tsv"), []byte(strings.Join(lines, "")), 0o644),
		os.WriteFile(pagePath, []byte(render(verdicts)), 0o644))
}

const introduction = `# What works in the background on Linux

The tests in ` + "`e2e/matrix`" + ` write this page: ` + "`UPDATE_SUPPORT=1 make test-long RUN=Matrix`" + `.

Each cell is one action, sent through the real binary to a window that is unfocused and covered. It passes only if the
app itself reports the input, the person's focus, stacking and pointer are as they were, no other window got anything,
and the person's next key and click reach their own window, also while the app has a menu or a dialog open.

| Mark | Meaning |
|---|---|
| ✓ | passed |
| refused | the reply said that it cannot be done; from deskhand that is ` + "`background_unavailable` or `unsupported`" + ` |
| missed | the reply said ok, and the app saw nothing or the wrong thing |
| disturbed | the person would have noticed |
| – | the app has no such thing, or it was not tried |

Where a cell has two marks, the second is that of cua-driver 0.37.0 in its background mode. The test desktop has no
` + "`/dev/uinput`" + `, which some of cua-driver's routes need; it may do better where it has access to one. Browsers are made to
build their accessibility tree before either product starts.
[Input on X11](linux.md) explains how deskhand does it.

On [Wayland](wayland.md) (GNOME, KWin, sway) the window is unfocused but not covered, and only the person's focus and
stray input are judged; sway has deskhand's second seat. A table marked "active" is for a window that has the focus, as
it has after ` + "`bring_to_front`" + `.
`

// render writes the page.
func render(verdicts map[cell]Verdict) string {
	apps := map[string]map[string]bool{}
	passed, tried := map[cell]int{}, map[cell]int{}
	for c, v := range verdicts {
		if apps[c.desktop] == nil {
			apps[c.desktop] = map[string]bool{}
		}
		apps[c.desktop][c.app] = true
		total := cell{desktop: c.desktop, driver: c.driver}
		if tried[total]++; v == Pass {
			passed[total]++
		}
	}
	desktops := slices.Sorted(maps.Keys(apps))
	var page strings.Builder
	fmt.Fprintf(&page, "%s\n| Cells passed | %s | %s |\n|---|--:|--:|\n", introduction, ourName, peerName)
	for _, name := range desktops {
		score := func(driver string) string {
			if total := (cell{desktop: name, driver: driver}); tried[total] > 0 {
				return fmt.Sprintf("%d of %d", passed[total], tried[total])
			}
			return "–"
		}
		fmt.Fprintf(&page, "| %s | %s | %s |\n", name, score(ourName), score(peerName))
	}
	for _, name := range desktops {
		writeTable(&page, verdicts, name, slices.DeleteFunc(slices.Clone(columns), func(app string) bool { return !apps[name][app] }))
	}
	return page.String()
}

func writeTable(page *strings.Builder, verdicts map[cell]Verdict, name string, apps []string) {
	fmt.Fprintf(page, "\n## %s\n\n| Action | %s |\n|---%s|\n", name, strings.Join(apps, " | "), strings.Repeat("|---", len(apps)))
	mark := strings.NewReplacer(string(Pass), "✓").Replace
	for _, action := range rows {
		fmt.Fprintf(page, "| %s |", action)
		for _, app := range apps {
			marks := "–"
			if v, ok := verdicts[cell{name, app, action, ourName}]; ok {
				marks = mark(string(v))
			}
			if v, ok := verdicts[cell{name, app, action, peerName}]; ok {
				marks += " / " + mark(string(v))
			}
			fmt.Fprintf(page, " %s |", marks)
		}
		page.WriteString("\n")
	}
}
