//go:build long

package hosts

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"deskhand/internal/testdesk"
)

// runIn runs a command in a folder, in this test's own environment.
func runIn(t *testing.T, dir string, argv ...string) string {
	t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", argv, err, out)
	}
	return string(out)
}

// demonstrates checks a program that lies outside the checkout.
func demonstrates(t *testing.T, program string) {
	t.Helper()
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(home)
	if out := runIn(t, home, "env", "DESKHAND_HOME="+home, program, "demo"); !strings.Contains(out, "holds exactly the text") {
		t.Error(out)
	}
}

func TestACloneInstallsAndRunsTheDemo(t *testing.T) {
	dir := t.TempDir()
	runIn(t, dir, "git", "clone", "--quiet", "--depth=1", "file://"+testdesk.Module(), "clone")
	runIn(t, dir, "make", "-C", "clone", "install", "PREFIX="+filepath.Join(dir, "my tools"))
	runIn(t, dir, "rm", "-rf", "clone")
	demonstrates(t, filepath.Join(dir, "my tools", "bin", "deskhand"))
}

func TestThePackagesAreBuiltAndWork(t *testing.T) {
	runIn(t, testdesk.Module(), "scripts/dist.sh", "--parallelism=1", "--timeout=60m")
	dist := filepath.Join(testdesk.Module(), "dist")
	built := func(t *testing.T, pattern string) string {
		t.Helper()
		found, _ := filepath.Glob(filepath.Join(dist, pattern))
		if len(found) != 1 {
			t.Fatalf("%s: %q", pattern, found)
		}
		return found[0]
	}
	for _, system := range []string{"linux_%.tar.gz", "darwin_%.tar.gz", "windows_%.zip"} {
		for _, arch := range []string{"amd64", "arm64"} {
			built(t, "deskhand_*_"+strings.Replace(system, "%", arch, 1))
		}
	}
	runIn(t, dist, "sha256sum", "--check", "checksums.txt")

	t.Run("archive", func(t *testing.T) {
		dir := t.TempDir()
		runIn(t, dir, "tar", "--strip-components=1", "-xzf", built(t, "deskhand_*_linux_"+runtime.GOARCH+".tar.gz"))
		demonstrates(t, filepath.Join(dir, "deskhand"))
	})
	t.Run("deb", func(t *testing.T) {
		dir, deb := t.TempDir(), built(t, "deskhand_*_"+runtime.GOARCH+".deb")
		runIn(t, dir, "dpkg", "--root="+dir, "--log=/dev/null", "--force-not-root", "--force-bad-path", "--install", deb)
		demonstrates(t, filepath.Join(dir, "usr", "bin", "deskhand"))
	})
	t.Run("plugin", func(t *testing.T) {
		u := newUser(t)
		u.useDSH("text", "")
		u.givePNPM()
		u.run("dsh", "plugin", "--profile", "headless", "add", built(t, "dsh-deskhand-*.tgz"), "--offline")
		u.check(os.Symlink(testdesk.Binary(t), filepath.Join(u.bin, "deskhand")))
		pad := u.desk.Pad()
		u.has(u.converse(headless, listWindows).results[0], pad.Title())
	})
}
