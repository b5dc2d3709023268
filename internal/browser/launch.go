package browser

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
)

// debuggingFlags would open a port, or put the agent into a profile of the person's.
var debuggingFlags = []string{"remote-debugging-", "remote-allow-origins", "inspect", "start-debugger-server", "marionette", "user-data-dir"}

// WithoutDebugging returns args without the flags that set up debugging, and the names of those.
// Chromium ignores white space around a flag, and on Windows takes a slash for its dashes.
func WithoutDebugging(goos string, args []string) (kept, dropped []string) {
	marks := "-"
	if goos == "windows" {
		marks += "/"
	}
	for i := 0; i < len(args); i++ {
		flag, _, hasValue := strings.Cut(strings.TrimSpace(args[i]), "=")
		name := strings.ToLower(strings.TrimLeft(flag, marks))
		if strings.IndexAny(flag, marks) != 0 || !slices.ContainsFunc(debuggingFlags, func(f string) bool { return strings.HasPrefix(name, f) }) {
			kept = append(kept, args[i])
			continue
		}
		dropped = append(dropped, "--"+name)
		if !hasValue && i+1 < len(args) && (name == "user-data-dir" || strings.Trim(args[i+1], "0123456789") == "") {
			i++
		}
	}
	return kept, dropped
}

// Profiles is a folder with one browser profile for each app that deskhand launches.
type Profiles struct {
	Dir string

	turn turn
}

// Attach changes opts so that app starts on a profile of deskhand's, with a
// debugging pipe. The caller closes opts.Files after the launch. Where the OS
// allows no such pipe the error is [errors.ErrUnsupported], and opts is unchanged.
func (p *Profiles) Attach(app desktop.App, opts *desktop.LaunchOptions) error {
	profile := filepath.Join(p.Dir, config.ShortName(app.ID))
	if err := os.MkdirAll(profile, 0o700); err != nil {
		return err
	}
	var err error
	if opts.Files, err = browserEnds(profile); errors.Is(err, errors.ErrUnsupported) {
		return err
	} else if err != nil {
		return desktop.NotActionable.Errorf("cannot make the browser's debugging pipe: %w. Check deskhand's data folder", err)
	}
	flags := []string{"--user-data-dir=" + profile, "--remote-debugging-pipe", "--no-first-run", "--no-default-browser-check", "--hide-crash-restore-bubble"}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // Chromium does not start as root otherwise.
	}
	opts.Args, opts.NewInstance = append(flags, opts.Args...), true
	return nil
}
