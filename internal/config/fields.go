package config

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"deskhand/internal/desktop"
)

// A field is one setting: how it is read, written and made stricter.
type field struct {
	name string
	// set stores a value as TOML decodes it, or says what is wanted instead.
	set func(s *Settings, value any) error
	// get returns the value in the form that set takes.
	get func(s *Settings) any
	// limit makes s at least as strict as bound. It is nil for a preference.
	limit func(s, bound *Settings)
}

func fields() []field {
	return []field{
		flag("enabled", func(s *Settings) *bool { return &s.Enabled }),
		number("max_image_dimension", -1, 16384, nil, func(s *Settings) *int { return &s.MaxImageDimension }),
		number("idle_timeout_ms", 0, 1<<31-1, nil, func(s *Settings) *int { return &s.IdleTimeoutMS }),
		flag("memory", func(s *Settings) *bool { return &s.Memory }),
		number("interval_seconds", 2, 120, slices.Max, func(s *Settings) *int { return &s.IntervalSeconds }),
		number("retention_days", 1, 3650, slices.Min, func(s *Settings) *int { return &s.RetentionDays }),
		list("ignore_apps", appName, func(s *Settings) *[]string { return &s.IgnoreApps }),
		list("exclude_apps", appName, func(s *Settings) *[]string { return &s.ExcludeApps }),
		list("exclude_sites", hostName, func(s *Settings) *[]string { return &s.ExcludeSites }),
		{
			name:  "off_chord",
			set:   setChord,
			get:   func(s *Settings) any { return s.OffChord },
			limit: func(s, bound *Settings) { s.OffChord = bound.OffChord },
		},
	}
}

func fieldNamed(name string) (field, bool) {
	for _, f := range fields() {
		if f.name == name {
			return f, true
		}
	}
	return field{}, false
}

// text returns the field's value in s as TOML.
func (f field) text(s Settings) string { return literal(f.get(&s)) }

func literal(value any) string {
	switch v := value.(type) {
	case string:
		// Stored strings are printable, and for those Go and TOML quote alike.
		return strconv.Quote(v)
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = literal(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case map[string]any:
		return "a table"
	case float64:
		return strconv.FormatFloat(v, 'f', 1, 64)
	default:
		return fmt.Sprint(v)
	}
}

func wanted(what string, got any) error {
	return fmt.Errorf("must be %s, not %.60s", what, literal(got))
}

func flag(name string, at func(*Settings) *bool) field {
	return field{
		name: name,
		set: func(s *Settings, value any) error {
			on, ok := value.(bool)
			if !ok {
				return wanted("true or false", value)
			}
			*at(s) = on
			return nil
		},
		get:   func(s *Settings) any { return *at(s) },
		limit: func(s, bound *Settings) { *at(s) = *at(s) && *at(bound) },
	}
}

func number(name string, low, high int64, stricter func([]int) int, at func(*Settings) *int) field {
	f := field{
		name: name,
		set: func(s *Settings, value any) error {
			n, ok := value.(int64)
			if !ok || n < low || n > high {
				return wanted(fmt.Sprintf("a whole number from %d to %d", low, high), value)
			}
			*at(s) = int(n)
			return nil
		},
		get: func(s *Settings) any { return int64(*at(s)) },
	}
	if stricter != nil {
		f.limit = func(s, bound *Settings) { *at(s) = stricter([]int{*at(s), *at(bound)}) }
	}
	return f
}

func list(name string, clean func(string) (string, error), at func(*Settings) *[]string) field {
	return field{
		name: name,
		set: func(s *Settings, value any) error {
			items, ok := value.([]any)
			if !ok {
				return wanted(`a list such as ["one", "two"]`, value)
			}
			var names []string
			for _, item := range items {
				text, ok := item.(string)
				if !ok {
					return wanted("a list of quoted names", item)
				}
				entry, err := clean(text)
				if err != nil {
					return err
				}
				names = append(names, entry)
			}
			*at(s) = names
			return nil
		},
		get: func(s *Settings) any {
			var items []any
			for _, entry := range *at(s) {
				items = append(items, entry)
			}
			return items
		},
		limit: func(s, bound *Settings) {
			for _, entry := range *at(bound) {
				if !slices.Contains(*at(s), entry) {
					*at(s) = append(slices.Clip(*at(s)), entry)
				}
			}
		},
	}
}

func appName(text string) (string, error) {
	name := strings.TrimSpace(text)
	if name == "" {
		return "", errors.New("has an empty entry")
	}
	// An entry that lost a character in decoding would quietly match nothing.
	if strings.ContainsFunc(name, func(r rune) bool { return r == utf8.RuneError || !unicode.IsPrint(r) }) {
		return "", fmt.Errorf("has an unreadable character in %.60q", name)
	}
	return name, nil
}

// hostName reduces an address as people paste it to its host, since an entry
// that matched nothing would be a lost exclusion.
func hostName(text string) (string, error) {
	address, err := appName(text)
	if err != nil {
		return "", err
	}
	if strings.Count(address, ":") > 1 && !strings.ContainsAny(address, "[/") {
		address = "[" + address + "]"
	}
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	if u, err := url.Parse(address); err == nil {
		host := strings.ToLower(strings.Trim(strings.TrimPrefix(u.Hostname(), "*."), "."))
		if host != "" && !strings.ContainsFunc(host, outsideHost) && strings.Count(host, ":") != 1 {
			return host, nil
		}
	}
	return "", wanted(`a list of hosts such as "bank.example"`, text)
}

func outsideHost(r rune) bool {
	return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune(".-_:", r)
}

func setChord(s *Settings, value any) error {
	text, ok := value.(string)
	if ok && text != "" {
		// Without one of these, the chord would take a key that the person types.
		c, err := desktop.ParseChord(text)
		_, function := c.Key.Function()
		ok = err == nil && (function || c.Mods.Has(desktop.Ctrl|desktop.Alt|desktop.Meta))
		text = c.String()
	}
	if !ok {
		return wanted(`a chord with ctrl, alt or cmd such as "ctrl+alt+shift+escape", a function key, or ""`, value)
	}
	s.OffChord = text
	return nil
}

// within returns s with every limit at least as strict as in bound.
func (s Settings) within(bound Settings) Settings {
	for _, f := range fields() {
		if f.limit != nil {
			f.limit(&s, &bound)
		}
	}
	return s
}

// checked returns s as it would be read back from the file.
func (s Settings) checked() (Settings, error) {
	for _, f := range fields() {
		if err := f.set(&s, f.get(&s)); err != nil {
			return s, desktop.InvalidArguments.Errorf("%s %w", f.name, err)
		}
	}
	return s, nil
}

// A Change is a difference in one setting. The values are written as in TOML.
type Change struct {
	Name string `json:"name"`
	From string `json:"from"`
	To   string `json:"to"`
}

func (c Change) String() string { return c.Name + ": " + c.From + " -> " + c.To }

// Diff lists the settings that differ, in the order of the documentation.
func Diff(from, to Settings) []Change {
	var changes []Change
	for _, f := range fields() {
		if a, b := f.text(from), f.text(to); a != b {
			changes = append(changes, Change{f.name, a, b})
		}
	}
	return changes
}
