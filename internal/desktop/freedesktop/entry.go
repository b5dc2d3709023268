// Package freedesktop finds, starts and ends programs on a Linux desktop, under
// X11 and Wayland alike.
package freedesktop

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// An entry is the keys of a desktop file's main group.
type entry map[string]string

var unescape = strings.NewReplacer(`\s`, " ", `\n`, "\n", `\t`, "\t", `\r`, "\r", `\\`, `\`)

func parseEntry(text string) entry {
	e, inMain := entry{}, false
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		key, value, ok := strings.Cut(line, "=")
		if ok && strings.HasSuffix(key, "]") {
			continue // Translations are nearly all of a file.
		}
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") {
			inMain = line == "[Desktop Entry]"
		} else if ok && inMain && !strings.ContainsAny(key, "#[") {
			e[strings.Clone(strings.TrimSpace(key))] = strings.Clone(unescape.Replace(strings.TrimSpace(value))) // They outlive the text.
		}
	}
	return e
}

// command splits Exec into its arguments, field codes included. It is nil if the
// line is malformed. Desktops take single quotes too, though the standard has none.
func (e entry) command() []string {
	var (
		args             []string
		arg              strings.Builder
		quote            rune
		escaped, started bool
	)
	for _, r := range e["Exec"] + " " {
		switch {
		case escaped:
			arg.WriteRune(r)
			escaped = false
		case r == '\\' && quote != '\'':
			escaped, started = true, true
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote, started = r, true
		case quote != 0 || r != ' ' && r != '\t':
			arg.WriteRune(r)
			started = true
		case started:
			args, started = append(args, arg.String()), false
			arg.Reset()
		}
	}
	if started || len(args) == 0 || strings.Contains(args[0], "%") {
		return nil
	}
	return args
}

// program returns the program that the entry runs, past any env prefix.
func (e entry) program() string {
	args := e.command()
	for i, arg := range args {
		unset := i > 0 && args[i-1] == "-u"
		if path.Base(arg) != "env" && !strings.Contains(arg, "=") && !strings.HasPrefix(arg, "-") && !unset {
			return arg
		}
	}
	return ""
}

var fieldCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%.`) })

// expand returns the command with args and then open where its files go, or nil if
// there is none. Each stays one argument: no shell sees them.
func (e entry) expand(args, open []string) []string {
	var out []string
	for _, arg := range e.command() {
		switch arg {
		case "@@", "@@u": // Flatpak takes all that follows for files.
			out, args = append(append(out, args...), arg), nil
		case "%f", "%F", "%u", "%U":
			out, args, open = slices.Concat(out, args, open), nil, nil
		case "%i":
			if e["Icon"] != "" {
				out = append(out, "--icon", e["Icon"])
			}
		case "%k", "%d", "%D", "%n", "%N", "%v", "%m":
		default:
			if filled, ok := e.fill(arg, &open); ok {
				out = append(out, filled)
			}
		}
	}
	if out == nil {
		return nil
	}
	return slices.Concat(out, args, open)
}

// fill replaces the field codes within an argument, taking files from open. It
// reports false if the argument needs a file and there is none.
func (e entry) fill(arg string, open *[]string) (filled string, ok bool) {
	ok, taken := true, false
	filled = fieldCode().ReplaceAllStringFunc(arg, func(code string) (text string) {
		switch code {
		case "%%":
			return "%"
		case "%c":
			return e["Name"]
		case "%f", "%u":
			if len(*open) > 0 {
				text, *open, taken = (*open)[0], (*open)[1:], true
			}
			ok = taken
			return text
		default:
			return code
		}
	})
	return filled, ok
}
