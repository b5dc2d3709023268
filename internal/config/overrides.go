package config

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"deskhand/internal/desktop"
)

// Overrides are one client's DESKHAND_<NAME> variables, by setting name.
type Overrides map[string]string

// Variable returns the name of the variable that overrides a setting.
func Variable(setting string) string { return "DESKHAND_" + strings.ToUpper(setting) }

// ReadOverrides collects the overrides that getenv knows. An empty variable
// counts as unset.
func ReadOverrides(getenv func(string) string) Overrides {
	o := Overrides{}
	for _, f := range fields() {
		if value := strings.TrimSpace(getenv(Variable(f.name))); value != "" {
			o[f.name] = value
		}
	}
	return o
}

// Check returns a bad_settings refusal if an override cannot be read.
func (o Overrides) Check() error {
	_, err := o.over(Default())
	return err
}

// With returns s as one client has it. Overrides replace preferences and can
// only tighten limits. One that fails [Overrides.Check] turns the switch off,
// since it may have been meant as a limit.
func (s Settings) With(o Overrides) Settings {
	if len(o) == 0 {
		return s
	}
	asked, err := o.over(s)
	if err != nil {
		s.Enabled = false
		return s
	}
	return asked.within(s)
}

// Ignored lists the variables that would loosen a limit of s, and so do nothing.
func (o Overrides) Ignored(s Settings) []string {
	asked, err := o.over(s)
	if err != nil {
		return nil
	}
	var names []string
	for _, c := range Diff(asked, asked.within(s)) {
		if !strings.HasPrefix(c.To, "[") { // A list adds to the file's.
			names = append(names, Variable(c.Name))
		}
	}
	return names
}

func (o Overrides) over(s Settings) (Settings, error) {
	for _, name := range slices.Sorted(maps.Keys(o)) {
		f, ok := fieldNamed(name)
		if !ok {
			return s, desktop.BadSettings.Errorf("%s names no setting. Unset it", Variable(name))
		}
		if err := f.set(&s, fromText(o[name], f.get(&s))); err != nil {
			return s, desktop.BadSettings.Errorf("%s %w. Correct or unset it", Variable(name), err)
		}
	}
	return s, nil
}

// fromText reads text as a value of like's type. Text that is none stays text,
// for the field to refuse.
func fromText(text string, like any) any {
	switch like.(type) {
	case bool:
		if on, err := strconv.ParseBool(text); err == nil {
			return on
		}
	case int64:
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return n
		}
	case []any:
		var items []any
		for item := range strings.SplitSeq(strings.Trim(text, "[]"), ",") {
			if item = strings.Trim(item, ` "'`); item != "" {
				items = append(items, item)
			}
		}
		return items
	}
	return text
}
