package install

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"deskhand/internal/config"
)

const webProfile = `{
  "name": "dsh-profile-web",
  "dependencies": {},
  "dsh": {
    "profile": {
      "bundles": [
        "@deepseek-ai/dsh-base"
      ]
    }
  }
}
`

// filesIn returns what a folder holds, without backups.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(path, backupSuffix) {
			files[path] = read(t, path)
		}
		return err
	}))
	return files
}

func TestEveryHostIsSetUpOnceAndLeftAsItWas(t *testing.T) {
	for _, target := range Targets() {
		if _, _, err := driverLayout(runtime.GOOS, runtime.GOARCH); target.Installed == nil || err != nil && target.Name == "qwen-builtin" {
			continue
		}
		t.Run(target.Name, func(t *testing.T) {
			j := newJob(t)
			j.Program = filepath.Join(j.Home, "deskhand")
			must(t, j.Write(j.Home, Files{
				"deskhand": []byte("the program"), ".claude.json": []byte(`{"mcpServers": {}}`), ".codex/config.toml": []byte("a = 1\n"),
				".dsh/profiles/web/package.json": []byte(webProfile), ".qwen/computer-use/" + driverFolder + "/cua-driver": []byte("theirs"),
			}))
			before := filesIn(t, j.Home)
			changes := func(do func() error, dry bool) int {
				j.Changes, j.DryRun = 0, dry
				must(t, do())
				return j.Changes
			}
			install := func() error { return target.Install(t.Context(), j) }
			uninstall := func() error { return target.Uninstall(t.Context(), j) }

			planned := changes(install, true)
			if target.Installed(j) || !maps.Equal(filesIn(t, j.Home), before) {
				t.Fatal("a dry run changed something")
			}
			if made := changes(install, false); made != planned || !target.Installed(j) {
				t.Fatalf("%d changes of the %d planned", made, planned)
			}
			if changes(install, false) != 0 || !j.InUse("") || j.InUse(target.Name) {
				t.Error("it is not set up exactly once")
			}
			if changes(uninstall, true) == 0 || !target.Installed(j) {
				t.Error("a dry run of uninstall is wrong")
			}
			changes(uninstall, false)
			if after := filesIn(t, j.Home); !maps.Equal(after, before) || changes(uninstall, false) != 0 {
				t.Errorf("left behind: %q", after)
			}
		})
	}
}

func TestDSHIsLeftAloneWhereThePluginCouldNotRun(t *testing.T) {
	j := newJob(t)
	if err := dsh().Install(t.Context(), j); err == nil || !strings.Contains(err.Error(), "Start DSH once") {
		t.Errorf("without a profile: %v", err)
	}
	rival := strings.Replace(webProfile, "@deepseek-ai/dsh-base", "dsh-screen", 1)
	must(t, replace(filepath.Join(j.profilesDir(), "web", "package.json"), []byte(rival)))
	if err := dsh().Install(t.Context(), j); err == nil || !strings.Contains(err.Error(), "dsh plugin --profile web remove dsh-screen") {
		t.Errorf("beside a plugin with the same tools: %v", err)
	}
	if j.Changes != 0 {
		t.Error("something was changed")
	}
}

func TestTheDriverLiesWhereQwenCodeLooks(t *testing.T) {
	for system, want := range map[string]string{
		"linux/amd64":   "cua-driver",
		"linux/arm64":   "",
		"windows/amd64": "cua-driver-rs-0.5.2-windows-x86_64/cua-driver.exe",
		"darwin/arm64":  "cua-driver-rs-0.5.2-darwin-arm64/CuaDriver.app/Contents/MacOS/cua-driver",
	} {
		goos, goarch, _ := strings.Cut(system, "/")
		got, files, err := driverLayout(goos, goarch)
		if got != want || (err != nil) != (want == "") {
			t.Errorf("%s: %q, %v", system, got, err)
		}
		if bundle, _, ok := strings.Cut(want, "MacOS"); ok && files[bundle+"Info.plist"] == nil {
			t.Error("the app bundle has no Info.plist")
		}
	}
}

func TestTheQwenExtensionLeavesApprovalToTheHost(t *testing.T) {
	files, err := newJob(t).qwenFiles()
	must(t, err)
	if manifest := string(files[qwenManifest]); strings.Contains(manifest, "trust") || !strings.Contains(manifest, program) {
		t.Error(manifest)
	}
	if !strings.Contains(string(files[qwenCommand]), program) {
		t.Error("/screen relies on PATH")
	}
}

func TestAHostsSettingsUndoNothingThatThePersonChose(t *testing.T) {
	dirs := config.In(t.TempDir())
	must(t, os.WriteFile(dirs.File(), []byte("retention_days = 7 # mine\nexclude_apps = [\"signal\"]\n"), 0o600))
	want, err := config.Open(dirs).Current()
	must(t, err)
	start := func(source, given string) {
		t.Helper()
		must(t, Configure(dirs, source, []byte(given)))
		if got, _ := config.Open(dirs).Current(); !reflect.DeepEqual(got, want) {
			t.Fatalf("after %s:\ngot  %+v\nwant %+v", given, got, want)
		}
	}
	start("web", `{}`)
	want.Memory, want.ExcludeApps = true, []string{"signal", "slack"}
	start("web", `{"memory": true, "excludeApps": ["slack"]}`)

	must(t, config.Open(dirs).Update(func(s *config.Settings) { s.Memory = false }))
	want.Memory = false
	start("headless", `{}`)
	start("web", `{"memory": true, "excludeApps": ["slack"]}`)

	want.IntervalSeconds, want.ExcludeApps = 9, []string{"signal", "zoom"}
	start("web", `{"memory": true, "intervalSeconds": 9, "excludeApps": ["zoom"]}`)

	for given, cause := range map[string]string{
		`{"excludeApp": ["x"]}`: "excludeApp", `{"memory": "yes"}`: "memory cannot", `{"intervalSeconds": 1}`: "2 to 120",
	} {
		if err := Configure(dirs, "web", []byte(given)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v", given, err)
		}
	}
	if !strings.Contains(read(t, dirs.File()), "# mine") {
		t.Error("a comment was lost")
	}
}
