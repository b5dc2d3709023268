// Package config reads, watches and saves the person's settings.
package config

// Settings is the content of config.toml.
type Settings struct {
	Enabled           bool     `toml:"enabled" json:"enabled"`
	MaxImageDimension int      `toml:"max_image_dimension" json:"max_image_dimension"`
	IdleTimeoutMS     int      `toml:"idle_timeout_ms" json:"idle_timeout_ms"`
	Memory            bool     `toml:"memory" json:"memory"`
	IntervalSeconds   int      `toml:"interval_seconds" json:"interval_seconds"`
	RetentionDays     int      `toml:"retention_days" json:"retention_days"`
	IgnoreApps        []string `toml:"ignore_apps" json:"ignore_apps"`
	ExcludeApps       []string `toml:"exclude_apps" json:"exclude_apps"`
	ExcludeSites      []string `toml:"exclude_sites" json:"exclude_sites"`
	OffChord          string   `toml:"off_chord" json:"off_chord"`
}

// Default returns the settings of a person who has changed nothing.
func Default() Settings {
	return Settings{
		Enabled:           true,
		MaxImageDimension: -1,
		IdleTimeoutMS:     300_000,
		IntervalSeconds:   5,
		RetentionDays:     30,
		IgnoreApps:        []string{"com.deepseek.harness*"},
		OffChord:          "ctrl+alt+shift+escape",
	}
}
