package install

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"deskhand/integrations/gnome"
)

func (j *Job) dataHome() string { return j.folder("XDG_DATA_HOME", ".local/share") }

func gnomeShell() Target {
	dir := func(j *Job) string { return filepath.Join(j.dataHome(), "gnome-shell", "extensions", gnome.UUID) }
	return Target{
		Name: "gnome", Summary: "the GNOME Shell extension for windows and pictures on Wayland",
		Next: "Log out and in again, so that GNOME loads the extension.",
		Install: func(ctx context.Context, j *Job) error {
			if _, err := shellSetting(ctx, "enabled-extensions"); err != nil {
				return err
			}
			files, err := ReadFiles(gnome.Files, "extension")
			if err == nil {
				err = j.Write(dir(j), files)
			}
			if err == nil {
				err = errors.Join(j.listExtension(ctx, "enabled-extensions", true), j.listExtension(ctx, "disabled-extensions", false))
			}
			if off, _ := shellSetting(ctx, "disable-user-extensions"); err == nil && off == "true" {
				return errors.New("the extension is in place, but GNOME has all extensions switched off. Switch them on in the Extensions app")
			}
			return err
		},
		Uninstall: func(ctx context.Context, j *Job) error {
			if !exists(dir(j)) {
				return nil
			}
			return errors.Join(j.listExtension(ctx, "enabled-extensions", false), j.Remove(dir(j)))
		},
	}
}

func shellSetting(ctx context.Context, key string) (string, error) {
	out, err := exec.CommandContext(ctx, "gsettings", "get", "org.gnome.shell", key).Output()
	if err != nil {
		return "", fmt.Errorf("GNOME Shell's settings cannot be read (gsettings: %w). Run this in a GNOME session", err)
	}
	return strings.TrimSpace(string(out)), nil
}

// quoted matches one string of a list as gsettings prints it.
var quoted = regexp.MustCompile(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`)

// listExtension puts the extension into one of the shell's lists, or takes it out.
// GNOME's own command for that knows only the extensions that it found at login.
func (j *Job) listExtension(ctx context.Context, key string, listed bool) error {
	value, err := shellSetting(ctx, key)
	names, ours := quoted.FindAllString(value, -1), "'"+gnome.UUID+"'"
	if err != nil || slices.Contains(names, ours) == listed {
		return err
	}
	if names = slices.DeleteFunc(names, func(name string) bool { return name == ours }); listed {
		names = append(names, ours)
	}
	return j.Run(ctx, "gsettings", "set", "org.gnome.shell", key, "["+strings.Join(names, ", ")+"]")
}

// kdeEntry is how KWin learns that the person lets a program use its restricted interfaces.
const kdeEntry = `[Desktop Entry]
Type=Application
Name=deskhand
Exec="%s"
NoDisplay=true
X-KDE-DBUS-Restricted-Interfaces=org.kde.KWin.ScreenShot2
X-KDE-Wayland-Interfaces=org_kde_kwin_fake_input,org_kde_kwin_keystate
`

func kde() Target {
	const file = name + ".desktop"
	dir := func(j *Job) string { return filepath.Join(j.dataHome(), "applications") }
	return Target{
		Name: "kde", Summary: "the permission to take pictures and send input under KDE Plasma on Wayland",
		Next: "KWin allows it within a few seconds.",
		Install: func(_ context.Context, j *Job) error {
			if strings.ContainsAny(j.Program, "\"`$\\%\n") {
				return fmt.Errorf("KDE cannot name the program %q in an entry. Move it to a path without quotes, $, %% or backslashes", j.Program)
			}
			return j.Write(dir(j), Files{file: fmt.Appendf(nil, kdeEntry, j.Program)})
		},
		Uninstall: func(_ context.Context, j *Job) error { return j.Remove(filepath.Join(dir(j), file)) },
	}
}
