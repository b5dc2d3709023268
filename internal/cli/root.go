// Package cli is the deskhand command line. Each command has a file of its own,
// and holds only argument handling and wording.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"deskhand/internal/daemon"
	"deskhand/internal/desktop/native"
)

// Version is the version of deskhand. A release sets it with -ldflags -X.
var Version = "0.5.0"

// The groups of commands in the help.
const (
	groupAgents = "agents"
	groupPerson = "person"
	groupSetup  = "setup"
)

func commands() []*cobra.Command {
	return []*cobra.Command{
		newMCPCommand(),
		newCallCommand(),
		newSandboxCommand(),
		newOpenCommand(),
		newOffCommand(),
		newOnCommand(),
		newMemoryCommand(),
		newStatusCommand(),
		newStopCommand(),
		newDoctorCommand(),
		newSelftestWindowCommand(),
		newDemoCommand(),
		newInstallCommand(),
		newUninstallCommand(),
		newPermissionsCommand(),
		newDaemonCommand(),
		newHostCommand(),
	}
}

// An exitCode ends the program with that status, once the reason has been printed.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// Main runs the command line and returns the exit status: 1 if the command
// failed or was refused, and 2 if it was not understood.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the program at once.

	understood := false
	root := newRoot()
	root.PersistentPreRun = func(*cobra.Command, []string) { understood = true }
	cmd, err := root.ExecuteContextC(ctx)
	if code, ok := errors.AsType[exitCode](err); ok || err == nil {
		return int(code)
	}
	fmt.Fprintln(os.Stderr, "deskhand:", err)
	if !understood {
		fmt.Fprintf(os.Stderr, "Run `%s --help` for usage.\n", cmd.CommandPath())
		return 2
	}
	return 1
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "deskhand",
		Short: "Let AI agents see and operate desktop windows in the background",
		Long: "deskhand lets an AI agent see and operate your desktop's windows in the background,\n" +
			"while you keep working and keep the off switch.",
		Example: `  deskhand doctor              see what works on this desktop
  deskhand call list_windows   try a tool
  deskhand mcp                 what an agent host runs
  deskhand off                 stop every agent at once`,
		Version:       Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("deskhand {{.Version}}\n")
	root.AddGroup(
		&cobra.Group{ID: groupAgents, Title: "For agents:"},
		&cobra.Group{ID: groupPerson, Title: "Staying in charge:"},
		&cobra.Group{ID: groupSetup, Title: "Setting up:"},
	)
	root.SetHelpCommandGroupID(groupSetup)
	root.SetCompletionCommandGroupID(groupSetup)
	root.AddCommand(commands()...)
	return root
}

// here returns the place of the daemon for this process's desktop.
func here() (daemon.Place, error) {
	place, err := daemon.Here(daemon.ThisBuild(Version))
	place.Grants = native.Grants
	return place, err
}

// withPlace makes a command's RunE of a function that needs [here].
func withPlace(run func(*cobra.Command, daemon.Place, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		place, err := here()
		if err != nil {
			return err
		}
		return run(cmd, place, args)
	}
}

func printJSON(w io.Writer, value any) error {
	e := json.NewEncoder(w)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	return e.Encode(value)
}

// surviveBrokenPipes turns a write to a closed standard output into an error, so
// that the program can clean up. Ignoring the signal would pass on to its children.
func surviveBrokenPipes() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// parent makes cmd a group of subcommands, which refuses any other name.
func parent(cmd *cobra.Command, children ...*cobra.Command) *cobra.Command {
	cmd.AddCommand(children...)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		var names []string
		for _, child := range cmd.Commands() {
			names = append(names, child.Name())
		}
		return fmt.Errorf("%s does not know %q. Give one of: %s", cmd.Name(), args[0], strings.Join(names, ", "))
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	return cmd
}
