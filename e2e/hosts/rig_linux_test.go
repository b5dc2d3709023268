//go:build long

package hosts

import (
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"deskhand/internal/testdesk"
)

// cache returns a path below the folder that scripts/hosts.sh fills.
func cache(path string) string { return filepath.Join(testdesk.Module(), ".cache", "hosts", path) }

var installHosts = sync.OnceValues(func() ([]byte, error) {
	return exec.Command(filepath.Join(testdesk.Module(), "scripts", "hosts.sh")).CombinedOutput()
})

// A user has a desktop, deskhand, a model, and the commands that they were given.
type user struct {
	*testing.T
	desk  *testdesk.Desk
	hand  *testdesk.Deskhand
	model *model
	bin   string
}

func newUser(t *testing.T) *user {
	t.Helper()
	if out, err := installHosts(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	desk := testdesk.Start(t)
	u := &user{T: t, desk: desk, hand: desk.Deskhand(), model: newModel(t), bin: desk.Dir()}
	u.give("node", cache("bin/node"))
	// Whatever a host would send beyond this machine ends here.
	trap := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a host tried to reach %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(trap.Close)
	for _, variable := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		u.setenv(variable + "=" + trap.URL)
	}
	u.setenv("NO_PROXY=127.0.0.1,localhost", "no_proxy=127.0.0.1,localhost", "NODE_USE_ENV_PROXY=1", "NODE_NO_WARNINGS=1",
		"PATH="+u.bin+":/usr/bin:/bin", "DSH_HOME=", "QWEN_HOME=", "CODEX_HOME=", "CLAUDE_CONFIG_DIR=", "DESKHAND_BIN=",
		"npm_config_update_notifier=false", "npm_config_offline=true")
	return u
}

func (u *user) setenv(pairs ...string) { u.hand.Env = append(u.hand.Env, pairs...) }

func (u *user) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

// give puts a command on the user's PATH.
func (u *user) give(name string, command ...string) {
	u.check(os.WriteFile(filepath.Join(u.bin, name), fmt.Appendf(nil, "#!/bin/sh\nexec '%s' \"$@\"\n", strings.Join(command, "' '")), 0o700))
}

// home returns a path in the user's home folder.
func (u *user) home(path string) string { return filepath.Join(u.desk.Home(), path) }

func (u *user) write(path, text string) {
	u.check(os.MkdirAll(filepath.Dir(u.home(path)), 0o700))
	u.check(os.WriteFile(u.home(path), []byte(text), 0o600))
}

func (u *user) read(path string) string {
	text, err := os.ReadFile(u.home(path))
	u.check(err)
	return string(text)
}

// module copies a script of this folder to where it can import the hosts' packages, and returns its path.
func (u *user) module(name string) string {
	script, err := os.ReadFile(name)
	u.check(err)
	u.write("module/main.mjs", string(script))
	u.check(os.Symlink(cache("node_modules"), u.home("module/node_modules")))
	return u.home("module/main.mjs")
}

// command prepares a program on the user's desktop, found on their PATH.
func (u *user) command(argv ...string) *exec.Cmd {
	cmd := u.desk.Command("env", argv...)
	cmd.Env, cmd.Dir, cmd.WaitDelay = u.hand.Command().Env, u.desk.Home(), time.Second
	return cmd
}

// run runs a program that must succeed, and returns all that it printed.
func (u *user) run(argv ...string) string {
	u.Helper()
	var out strings.Builder
	cmd := u.command(argv...)
	cmd.Stdout, cmd.Stderr = &out, &out
	u.check(cmd.Start())
	defer time.AfterFunc(5*testdesk.Patience, func() { _ = cmd.Process.Kill() }).Stop()
	if _ = cmd.Wait(); !cmd.ProcessState.Success() {
		u.Fatalf("%q: %v\n%s", argv, cmd.ProcessState, &out)
	}
	return out.String()
}

func (u *user) deskhand(argv ...string) string {
	u.Helper()
	return u.run(append([]string{testdesk.Binary(u)}, argv...)...)
}

// converse runs a host to the end of a script, and returns what the model was sent last.
func (u *user) converse(host []string, steps ...step) transcript {
	u.Helper()
	u.model.script(steps...)
	out := u.run(host...)
	seen := u.model.seen()
	if !strings.Contains(out, finished) || len(seen.results) != len(steps) {
		u.Fatalf("the script did not end: %s\nresults: %q", out, seen.results)
	}
	return seen
}

func (u *user) has(text string, parts ...string) {
	u.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			u.Errorf("%q is missing from: %.3000s", part, text)
		}
	}
}

// number returns what the one group of a pattern finds in a result, or 0.
func number(result, pattern string) (n int) {
	if found := regexp.MustCompile(pattern).FindStringSubmatch(result); found != nil {
		n, _ = strconv.Atoi(found[1])
	}
	return n
}

const note = "Zoë paid 42 € in 上海"

// A task is to write a note in a real editor and save it, while the person works elsewhere.
type task struct {
	*user
	file   string
	editor *testdesk.App
	pad    *testdesk.Probe
}

func (u *user) newTask() task {
	t := task{user: u, file: u.desk.File("note.txt", "")}
	t.editor = u.desk.Mousepad(t.file)
	t.editor.Resize(image.Pt(1100, 700))
	t.pad = u.desk.Pad()
	return t
}

// done checks the saved file, and that the model got one picture of the size that it was told.
func (t task) done(seen transcript, told image.Point) {
	t.Helper()
	t.Logf("results: %.600q", seen.results)
	testdesk.EventuallyEqual(t, "the saved file", note, func() string { saved, _ := os.ReadFile(t.file); return string(saved) })
	if len(seen.pictures) != 1 || seen.pictures[0] != told {
		t.Errorf("the model was told of a picture of %v, and got %v", told, seen.pictures)
	}
	if t.desk.Focus() != t.pad.ID || len(t.pad.Keys()) > 0 {
		t.Error("the person was disturbed")
	}
}
