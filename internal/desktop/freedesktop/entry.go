// Package freedesktop finds, starts and ends programs on a Linux desktop, under
// X11 and Wayland alike.
package freedesktop

import (
	"slices"
	"strings"
)

// An entry is the keys of a desktop file's main group.
type entry map[string]string

var unescape = []string{`\s`, " ", `\n`, "\n", `\t`, "\t", `\r`, "\r", `\\`, `\`}

func parseEntry(text string) entry {
	e, inMain := entry{}, false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			inMain = line == "[Desktop Entry]"
		} else if key, value, ok := strings.Cut(line, "="); ok && inMain && !strings.ContainsAny(key, "#[") {
			e[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
	}
	return e
}

// command splits Exec into its arguments, field codes included.
func (e entry) command() []string {
	var (
		args            []string
		arg             strings.Builder
		quoted, escaped bool
		started         bool
	)
	for _, r := range strings.NewReplacer(unescape...).Replace(e["Exec"]) + " " {
		switch {
		case escaped:
			arg.WriteRune(r)
			escaped = false
		case r == '\\':
			escaped, started = true, true
		case r == '"':
			quoted, started = !quoted, true
		case r != ' ' || quoted:
			arg.WriteRune(r)
			started = true
		case started:
			args, started = append(args, arg.String()), false
			arg.Reset()
		}
	}
	return args
}

// program returns the program that the entry runs, past any env prefix.
func (e entry) program() string {
	for _, arg := range e.command() {
		if arg != "env" && arg != "/usr/bin/env" && !strings.Contains(arg, "=") {
			return arg
		}
	}
	return ""
}

// expand returns the command with args and then open where its files go. Each
// stays one argument: no shell sees them.
func (e entry) expand(args, open []string) []string {
	var out []string
	rest := slices.Concat(args, open)
	for _, arg := range e.command() {
		switch arg {
		case "%f", "%F", "%u", "%U":
			out, rest = append(out, rest...), nil
		case "%i", "%c", "%k", "%d", "%D", "%n", "%N", "%v", "%m":
		default:
			out = append(out, strings.ReplaceAll(arg, "%%", "%"))
		}
	}
	return append(out, rest...)
}
