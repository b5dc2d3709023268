package daemon

import (
	"os"
	"runtime/debug"
	"time"

	"golang.org/x/mod/semver"
)

// A Build identifies a deskhand binary.
type Build struct {
	Version string    `json:"version"`
	Time    time.Time `json:"time"`
}

// ThisBuild describes the running binary. Its time is that of its commit, so
// that two copies are equal, or else that of the file.
func ThisBuild(version string) Build {
	b := Build{Version: version}
	if info, ok := debug.ReadBuildInfo(); ok {
		vcs := map[string]string{}
		for _, s := range info.Settings {
			vcs[s.Key] = s.Value
		}
		if t, err := time.Parse(time.RFC3339, vcs["vcs.time"]); err == nil && vcs["vcs.modified"] == "false" {
			b.Time = t
			return b
		}
	}
	if path, err := os.Executable(); err == nil {
		if info, err := os.Stat(path); err == nil {
			b.Time = info.ModTime().UTC()
		}
	}
	return b
}

func (b Build) newerThan(other Build) bool {
	if order := semver.Compare("v"+b.Version, "v"+other.Version); order != 0 {
		return order > 0
	}
	return b.Time.After(other.Time)
}
