package config

import (
	"os"
	"path/filepath"

	"github.com/adrg/xdg"
)

// RuntimeBase returns the folder for this user's locks.
func RuntimeBase() string { return filepath.Join(xdg.DataHome, "deskhand", "run") }

// MakePrivate creates dir, which inherits the access list of the user's profile.
func MakePrivate(dir string) error { return os.MkdirAll(dir, 0o700) }
