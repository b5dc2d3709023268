package config

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"

	"deskhand/internal/desktop"
)

// The variables that move deskhand's folders. The last two let a private
// desktop, which has a home of its own, keep to the person's folders.
const (
	HomeVariable   = "DESKHAND_HOME"
	configVariable = "DESKHAND_CONFIG_DIR"
	dataVariable   = "DESKHAND_DATA_DIR"
)

// Dirs are deskhand's own folders, as absolute paths. They may not exist yet.
type Dirs struct {
	Config  string // config.toml
	Data    string // memory and the log
	Runtime string // sockets and locks, for as long as the person is logged in
}

// FindDirs returns the folders that the environment names. It creates nothing.
func FindDirs() (Dirs, error) {
	if home := os.Getenv(HomeVariable); home != "" {
		abs, err := filepath.Abs(home)
		if err != nil {
			return Dirs{}, desktop.BadSettings.Errorf("%s=%q: %w. Give an absolute path", HomeVariable, home, err)
		}
		return In(abs), nil
	}
	// The environment may have been completed since the xdg package read it.
	xdg.Reload()
	d := Dirs{Config: os.Getenv(configVariable), Data: os.Getenv(dataVariable)}
	if !filepath.IsAbs(d.Config) {
		d.Config = filepath.Join(xdg.ConfigHome, "deskhand")
	}
	if !filepath.IsAbs(d.Data) {
		d.Data = filepath.Join(xdg.DataHome, "deskhand")
	}
	d.Runtime = filepath.Join(RuntimeBase(), ShortName(d.Config))
	return d, nil
}

// In returns the folders for a DESKHAND_HOME.
func In(home string) Dirs {
	return Dirs{Config: home, Data: home, Runtime: filepath.Join(home, "run")}
}

// File returns the path of config.toml.
func (d Dirs) File() string { return filepath.Join(d.Config, "config.toml") }

// Env returns the variables that lead a process with another home to d.
func (d Dirs) Env() []string {
	if d == In(d.Config) {
		return []string{HomeVariable + "=" + d.Config}
	}
	return []string{configVariable + "=" + d.Config, dataVariable + "=" + d.Data}
}

// ShortName returns a file name of twelve characters that stands for s.
func ShortName(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:6])
}
