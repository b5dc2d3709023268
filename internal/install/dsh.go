package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"deskhand/integrations"
)

const dshPackage = "dsh-deskhand"

var (
	dshProfiles = []string{"web", "headless"}
	// dshRivals have tools of the same names as ours, and DSH does not boot with both.
	dshRivals = []string{"dsh-screen", "dsh-computer-use"}

	bundlesKey    = []string{"dsh", "profile", "bundles"}
	dependencyKey = []string{"dependencies", dshPackage}
)

func dsh() Target {
	return Target{
		Name: "dsh", Summary: "the plugin for DeepSeek Harness", Next: "Start DSH again. Its sidebar then has a Computer page.",
		Install: installDSH, Uninstall: uninstallDSH,
		Installed: func(j *Job) bool { using, _ := j.profilesWithPlugin(); return len(using) > 0 },
	}
}

func (j *Job) dshPlugin() string   { return filepath.Join(j.Data, "hosts", "dsh") }
func (j *Job) profilesDir() string { return filepath.Join(j.folder("DSH_HOME", ".dsh"), "profiles") }

// hasDSHCommand reports whether `dsh plugin` can run. DSH is often started through
// npx instead, and its command needs pnpm.
func hasDSHCommand() bool { return onPath("dsh") && onPath("pnpm") }

// A profile is the manifest of one of DSH's profiles.
type profile struct {
	*settings
	name string
}

func (j *Job) profile(name string) (profile, error) {
	s, err := openSettings(filepath.Join(j.profilesDir(), name, "package.json"), jsonSyntax{})
	return profile{s, name}, err
}

func (p profile) bundles() []any {
	bundles, _ := p.get(bundlesKey...).([]any)
	return slices.Clone(bundles)
}

func (p profile) hasPlugin() bool { return slices.Contains(p.bundles(), any(dshPackage)) }

func (p profile) module() string {
	return filepath.Join(filepath.Dir(p.path), "node_modules", dshPackage)
}

// runs reports whether the profile loads the plugin from this folder.
func (p profile) runs(plugin string) bool {
	loaded, err := os.Stat(p.module())
	ours, _ := os.Stat(plugin)
	return err == nil && os.SameFile(loaded, ours) && p.hasPlugin()
}

func (p profile) checkRivals() error {
	for _, bundle := range p.bundles() {
		if rival, _ := bundle.(string); slices.Contains(dshRivals, path.Base(rival)) {
			return fmt.Errorf("DSH's profile %s has the plugin %s, whose tools have the same names. Run `dsh plugin --profile %[1]s remove %[2]s` first", p.name, rival)
		}
	}
	return nil
}

// edit does to the manifest what `dsh plugin` would.
func (p profile) edit(j *Job, dependency any) error {
	bundles := slices.DeleteFunc(p.bundles(), func(bundle any) bool { return bundle == dshPackage })
	if dependency != nil {
		bundles = append(bundles, dshPackage)
	}
	if err := p.set(dependencyKey, dependency); err != nil {
		return err
	}
	if err := p.set(bundlesKey, bundles); err != nil {
		return err
	}
	return p.save(j)
}

func (j *Job) writePlugin() error {
	files, err := ReadFiles(integrations.DSH, "dsh")
	if err != nil {
		return err
	}
	if err := j.Write(j.dshPlugin(), files); err != nil {
		return err
	}
	program := filepath.Join(j.dshPlugin(), "bin", name)
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	return j.linkProgram(program)
}

func installDSH(ctx context.Context, j *Job) error {
	var profiles []profile
	for _, name := range dshProfiles {
		p, err := j.profile(name)
		if err == nil {
			err = p.checkRivals()
		}
		if err != nil {
			return err
		}
		if len(p.bundles()) > 0 || hasDSHCommand() { // Only DSH can make a profile.
			profiles = append(profiles, p)
		}
	}
	if len(profiles) == 0 {
		return fmt.Errorf("DSH has no profile in %s. Start DSH once, or put dsh and pnpm on PATH, and run this again", j.profilesDir())
	}
	if err := j.writePlugin(); err != nil {
		return err
	}
	for _, p := range profiles {
		var err error
		switch {
		case p.runs(j.dshPlugin()):
		case hasDSHCommand():
			err = j.Run(ctx, "dsh", "plugin", "--profile", p.name, "add", j.dshPlugin(), "--prefer-offline")
		default:
			// The link comes first, since DSH does not boot with a bundle that it cannot find.
			if err = j.link(j.dshPlugin(), p.module()); err == nil {
				err = p.edit(j, "link:"+filepath.ToSlash(j.dshPlugin()))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// profilesWithPlugin looks at every profile, since the person may have added the plugin to others.
func (j *Job) profilesWithPlugin() (using []profile, unread error) {
	entries, _ := os.ReadDir(j.profilesDir()) // Without the folder there are none.
	for _, entry := range entries {
		if !exists(filepath.Join(j.profilesDir(), entry.Name(), "package.json")) {
			continue
		}
		p, err := j.profile(entry.Name())
		if unread = errors.Join(unread, err); err == nil && p.hasPlugin() {
			using = append(using, p)
		}
	}
	return using, unread
}

func uninstallDSH(ctx context.Context, j *Job) error {
	using, err := j.profilesWithPlugin()
	if err != nil {
		return err
	}
	for _, p := range using {
		if hasDSHCommand() {
			err = j.Run(ctx, "dsh", "plugin", "--profile", p.name, "remove", dshPackage)
		} else if err = p.edit(j, nil); err == nil {
			err = j.Remove(p.module())
		}
		if err != nil {
			return err
		}
	}
	return j.Remove(j.dshPlugin())
}
