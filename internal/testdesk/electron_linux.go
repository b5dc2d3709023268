package testdesk

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// Electron is the browsers' probe page in an Electron app, which has the probe's menus in
// a menu bar of its own too. It is not among [Toolkits], since Debian has no Electron.
const Electron Toolkit = "electron"

func electronPath() string { return filepath.Join(Module(), ".cache", "electron", "electron") }

// NeedElectron returns why [Electron] cannot be started, or nil.
func NeedElectron() error {
	if _, err := os.Stat(electronPath()); err != nil {
		return errors.New("there is no Electron: scripts/electron.sh installs it, and needs micromamba")
	}
	return nil
}

// ElectronCommand prepares the Electron app on any page. With PROBE_SPLASH in its
// environment, it first shows the window "Splash" for that many milliseconds, or until
// the button "Start" there is clicked.
func (d *Desk) ElectronCommand(url string, flags []string) *exec.Cmd {
	d.tb.Helper()
	d.check(NeedElectron())
	return d.Command(electronPath(), slices.Concat(ChromiumFlags(), []string{"--user-data-dir=" + d.Dir()}, flags, []string{url})...)
}
