package testdesk

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A Deskhand is the real binary on one desktop, with a home of its own.
type Deskhand struct {
	Home string   // its DESKHAND_HOME
	Env  []string // NAME=value pairs for the commands that start from now on
	desk *Desk
}

// Deskhand returns an installation with default settings. Its daemon is stopped
// when the test ends.
func (d *Desk) Deskhand() *Deskhand {
	d.tb.Helper()
	Binary(d.tb)
	h := &Deskhand{Home: d.Dir(), desk: d}
	d.tb.Cleanup(func() {
		h.Run("stop")
		logs, _ := filepath.Glob(filepath.Join(h.Home, "*.log"))
		for _, log := range logs {
			if said, _ := os.ReadFile(log); d.tb.Failed() && len(said) > 0 {
				d.tb.Logf("%s:\n%s", filepath.Base(log), said[max(0, len(said)-4000):])
			}
		}
	})
	return h
}

// Configure writes config.toml.
func (h *Deskhand) Configure(toml string) *Deskhand {
	h.desk.tb.Helper()
	h.desk.write(filepath.Join(h.Home, "config.toml"), toml)
	return h
}

// Command prepares `deskhand args...`.
func (h *Deskhand) Command(args ...string) *exec.Cmd {
	cmd := h.desk.Command(Binary(h.desk.tb), args...)
	cmd.Env = append(append(cmd.Env, "DESKHAND_HOME="+h.Home), h.Env...)
	cmd.Dir = h.desk.Home()
	return cmd
}

// A Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Exit           int
}

// Run runs `deskhand args...` to its end.
func (h *Deskhand) Run(args ...string) Result {
	h.desk.tb.Helper()
	var stdout, stderr strings.Builder
	cmd := h.Command(args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, Patience
	h.desk.check(cmd.Start())
	defer time.AfterFunc(2*Patience, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait() // The exit code says it all.
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// DaemonPID returns the pid of the daemon, or 0 if none runs.
func (h *Deskhand) DaemonPID() int {
	h.desk.tb.Helper()
	var status struct{ PID int }
	h.desk.check(json.Unmarshal([]byte(h.Run("status", "--json").Stdout), &status))
	return status.PID
}

// Connect starts `deskhand mcp args...` and returns its initialized client.
func (h *Deskhand) Connect(args ...string) *Agent {
	h.desk.tb.Helper()
	return h.ConnectAs("testdesk", args...)
}

// ConnectAs is [Deskhand.Connect] for a client of the given name.
func (h *Deskhand) ConnectAs(client string, args ...string) *Agent {
	h.desk.tb.Helper()
	return Connect(h.desk.tb, client, h.Command(append([]string{"mcp"}, args...)...))
}
