//go:build linux

package wayland

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"deskhand/internal/desktop"
)

// reserved reads sway's config, since sway lists its bindings nowhere.
func (s *sway) reserved(ctx context.Context, c desktop.Chord) (bool, error) {
	var version struct {
		Config string `json:"loaded_config_file_name"`
	}
	if err := s.ask(ctx, ipcVersion, "", &version); err != nil {
		return false, err
	}
	if peer := s.conn.Peer(); !filepath.IsAbs(version.Config) && peer != nil {
		version.Config = fmt.Sprintf("/proc/%d/cwd/%s", peer.Pid, version.Config)
	}
	config := newSwayConfig()
	config.include(version.Config)
	return slices.Contains(config.bound, canonical(c)), nil
}

// A swayConfig is the chords that sway's default mode binds.
type swayConfig struct {
	variables map[string]string
	read      map[string]bool
	bound     []desktop.Chord
}

func newSwayConfig() *swayConfig {
	return &swayConfig{variables: map[string]string{}, read: map[string]bool{}}
}

func (c *swayConfig) include(pattern string) {
	paths, _ := filepath.Glob(pattern) // sway finds nothing by a bad pattern either.
	for _, path := range paths {
		if text, err := os.ReadFile(path); err == nil && !c.read[path] {
			c.read[path] = true
			c.parse(string(text), func(pattern string) { c.include(resolve(filepath.Dir(path), pattern)) })
		}
	}
}

func resolve(dir, pattern string) string {
	if rest, ok := strings.CutPrefix(pattern, "~"); ok {
		pattern = "$HOME" + rest
	}
	if pattern = os.ExpandEnv(pattern); filepath.IsAbs(pattern) {
		return pattern
	}
	return filepath.Join(dir, pattern)
}

// parse takes in one file. It calls include in turn, since the lines after that may use
// the other file's variables.
func (c *swayConfig) parse(text string, include func(pattern string)) {
	var blocks [][]string // A block puts its heading before each of its lines.
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", "")) {
		words := strings.Fields(strings.ReplaceAll(line, `"`, ""))
		switch {
		case len(words) == 0 || strings.HasPrefix(words[0], "#"):
			continue
		case words[0] == "}":
			blocks = blocks[:max(len(blocks)-1, 0)]
			continue
		case words[len(words)-1] == "{":
			blocks = append(blocks, words[:len(words)-1])
			continue
		}
		words = append(slices.Concat(blocks...), words...)
		if len(words) > 2 && words[0] == "mode" && words[1] == "default" {
			words = words[2:]
		}
		args := slices.DeleteFunc(words[1:], func(w string) bool { return strings.HasPrefix(w, "--") })
		switch {
		case len(args) == 0:
		case words[0] == "set":
			c.variables[args[0]] = c.expand(strings.Join(args[1:], " "))
		case words[0] == "include":
			include(c.expand(args[0]))
		case words[0] == "bindsym" || words[0] == "bindcode":
			if chord, ok := chordOf(strings.Split(c.expand(args[0]), "+"), words[0] == "bindcode"); ok {
				c.bound = append(c.bound, chord)
			}
		}
	}
}

func (c *swayConfig) expand(text string) string {
	var pairs []string
	for _, name := range slices.SortedFunc(maps.Keys(c.variables), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, name, c.variables[name])
	}
	const longest = 1 << 12 // Variables that are made of each other can grow without bound.
	text = strings.NewReplacer(pairs...).Replace(text)
	return text[:min(len(text), longest)]
}

// chordOf reads a binding's modifiers and its key, which is a keysym's name or an XKB code.
func chordOf(parts []string, byCode bool) (c desktop.Chord, ok bool) {
	for _, part := range parts[:len(parts)-1] {
		name := strings.ToLower(strings.TrimSpace(part))
		mod, err := desktop.ParseModifiers([]string{cmp.Or(map[string]string{"mod1": "alt", "mod4": "meta", "primary": "ctrl"}[name], name)})
		if err != nil {
			return c, false
		}
		c.Mods |= mod
	}
	name := parts[len(parts)-1]
	if !byCode {
		c.Key, ok = keyNamed(name)
		return canonical(c), ok
	}
	code, _ := strconv.Atoi(name)
	for key, named := range namedCodes {
		if named == code-8 {
			return desktop.Chord{Mods: c.Mods, Key: key}, true
		}
	}
	c.Key, ok = usKeyAt(code - 8)
	return c, ok
}
