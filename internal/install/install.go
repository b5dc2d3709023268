// Package install sets deskhand up in agent hosts, and takes it out again. It keeps
// no list of what it did: each target reads its host's own files.
package install

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// name is what deskhand is called in every host.
const name = "deskhand"

// hostTimeout bounds a host's own command.
const hostTimeout = 3 * time.Minute

// A Target is something that `deskhand install` sets up. Install and Uninstall
// make every change through [Job.Do], and none if there is nothing to change.
type Target struct {
	Name string
	// Summary follows "Add" or "Remove" in the help.
	Summary            string
	Install, Uninstall func(context.Context, *Job) error
	// Installed is set for an agent host, which uses the desktop for as long as it is true.
	Installed func(*Job) bool
	// Next tells the person what to do after a change.
	Next string
}

// Targets returns the table of targets.
func Targets() []Target {
	return []Target{dsh(), qwen(), qwenBuiltIn(), claude(), codex(), gnomeShell(), kde()}
}

// A Job is one run of a target's Install or Uninstall.
type Job struct {
	Program string            // the lasting path of deskhand
	Env     map[string]string // what a host must add to the program's environment
	Home    string            // the person's home folder
	Data    string            // deskhand's data folder
	DryRun  bool
	Out     io.Writer

	Changes int // how many were made, or would be
}

// Do tells of a change, as in "write FILE", and makes it unless this is a dry run.
func (j *Job) Do(what string, change func() error) error {
	j.Changes++
	if j.DryRun {
		fmt.Fprintln(j.Out, "would", what)
		return nil
	}
	if err := change(); err != nil {
		return fmt.Errorf("could not %s: %w", what, err)
	}
	fmt.Fprintln(j.Out, what)
	return nil
}

// Run runs a host's own command as a change. Its output is shown only if it fails.
func (j *Job) Run(ctx context.Context, command string, args ...string) error {
	return j.Do("run "+command+" "+strings.Join(args, " "), func() error {
		ctx, cancel := context.WithTimeout(ctx, hostTimeout)
		defer cancel()
		cmd := exec.CommandContext(ctx, command, args...)
		cmd.Dir, cmd.WaitDelay = j.Home, time.Second // No project's settings have a say.
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%w\n%s", err, bytes.TrimSpace(out))
		}
		return nil
	})
}

// InUse reports whether a host other than the one named is still set up.
func (j *Job) InUse(except string) bool {
	for _, t := range Targets() {
		if t.Name != except && t.Installed != nil && t.Installed(j) {
			return true
		}
	}
	return false
}

// folder returns the folder that a variable names, or else the one below home.
func (j *Job) folder(variable, usual string) string {
	path := strings.TrimSpace(os.Getenv(variable))
	if path == "" {
		return filepath.Join(j.Home, usual)
	}
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/"); ok {
		return filepath.Join(j.Home, rest)
	}
	return path
}

func onPath(command string) bool {
	_, err := exec.LookPath(command)
	return err == nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
