package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
)

// hostSettings are the settings that the person wrote into a host's own file. Those
// that they left out are nil.
type hostSettings struct {
	Memory          *bool    `json:"memory"`
	IntervalSeconds *int     `json:"intervalSeconds"`
	RetentionDays   *int     `json:"retentionDays"`
	IgnoreApps      []string `json:"ignoreApps"`
	ExcludeApps     []string `json:"excludeApps"`
}

// Configure copies into config.toml what has changed in a host's settings since it
// last ran for that source, such as one of DSH's profiles. So a host that starts
// undoes nothing that the person chose elsewhere. To a running daemon this is an
// edit of the file, which needs their yes if it loosens a limit.
func Configure(dirs config.Dirs, source string, given []byte) error {
	var now, before hostSettings
	d := json.NewDecoder(bytes.NewReader(given))
	d.DisallowUnknownFields()
	if err := d.Decode(&now); err != nil {
		cause := strings.TrimPrefix(err.Error(), "json: ")
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			cause = wrong.Field + " cannot be this " + wrong.Value
		}
		return desktop.BadSettings.Errorf("the plugin's settings cannot be read: %s. Give memory as true or false, "+
			"intervalSeconds and retentionDays as whole numbers, and ignoreApps and excludeApps as lists", strings.TrimSpace(cause))
	}
	record := filepath.Join(dirs.Data, "hosts", "settings-"+config.ShortName(source)+".json")
	if text, err := os.ReadFile(record); err == nil {
		_ = json.Unmarshal(text, &before) // Without a record, everything is new.
	}
	if bytes.Equal(indented(now, "", ""), indented(before, "", "")) {
		return nil
	}
	err := config.Open(dirs).Update(func(s *config.Settings) {
		carry(&s.Memory, before.Memory, now.Memory)
		carry(&s.IntervalSeconds, before.IntervalSeconds, now.IntervalSeconds)
		carry(&s.RetentionDays, before.RetentionDays, now.RetentionDays)
		carryList(&s.IgnoreApps, before.IgnoreApps, now.IgnoreApps)
		carryList(&s.ExcludeApps, before.ExcludeApps, now.ExcludeApps)
	})
	if err != nil {
		return desktop.BadSettings.Errorf("the plugin's settings could not be applied: %w", desktop.AsRefusal(err).Cause)
	}
	return replace(record, indented(now, "", ""))
}

func carry[T comparable](setting, before, now *T) {
	if now != nil && (before == nil || *before != *now) {
		*setting = *now
	}
}

// carryList adds and removes single entries, and so keeps those that came from elsewhere.
func carryList(setting *[]string, before, now []string) {
	*setting = slices.DeleteFunc(*setting, func(entry string) bool { return lists(before, entry) && !lists(now, entry) })
	for _, entry := range now {
		if !lists(before, entry) && !lists(*setting, entry) {
			*setting = append(*setting, entry)
		}
	}
}

func lists(apps []string, app string) bool {
	return slices.ContainsFunc(apps, func(listed string) bool {
		return strings.EqualFold(strings.TrimSpace(listed), strings.TrimSpace(app))
	})
}
