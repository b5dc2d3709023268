package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"deskhand/internal/autostart"
	"deskhand/internal/config"
	"deskhand/internal/daemon"
	"deskhand/internal/desktop/native"
	"deskhand/internal/install"
)

func newInstallCommand() *cobra.Command {
	var snippet bool
	cmd := parent(&cobra.Command{
		Use:   "install",
		Short: "Set deskhand up in an agent host, or to start at login",
		Long: "Sets deskhand up with the host's own command where that is on PATH, and otherwise edits the\n" +
			"host's settings after a backup. It is safe to repeat.",
		Example: `  deskhand install claude
  deskhand install dsh --dry-run
  deskhand install --print       the entry for any other MCP host`,
		GroupID: groupSetup,
	}, append(targetCommands("Add", installTarget), newInstallAutostartCommand())...)
	cmd.RunE = withPlace(func(cmd *cobra.Command, place daemon.Place, _ []string) error {
		if !snippet {
			return cmd.Help()
		}
		job, err := newJob(cmd, place)
		if err == nil {
			fmt.Fprintln(cmd.OutOrStdout(), job.Snippet())
		}
		return err
	})
	cmd.Flags().BoolVar(&snippet, "print", false, "print the JSON that most MCP hosts take in their settings")
	cmd.PersistentFlags().Bool(dryRunFlag, false, "say what would change, and change nothing")
	return cmd
}

func newUninstallCommand() *cobra.Command {
	cmd := parent(&cobra.Command{
		Use:   "uninstall",
		Short: "Undo what install set up",
		Long: "Takes deskhand out of a host. After the last one it also ends the daemon and undoes what\n" +
			"deskhand changed on the desktop. Your settings and memory stay.",
		GroupID: groupSetup,
	}, append(targetCommands("Remove", uninstallTarget), newUninstallAutostartCommand(), newUninstallDesktopCommand())...)
	cmd.PersistentFlags().Bool(dryRunFlag, false, "say what would change, and change nothing")
	return cmd
}

const dryRunFlag = "dry-run"

func dryRun(cmd *cobra.Command) bool {
	dry, _ := cmd.Flags().GetBool(dryRunFlag) // Every command that asks has the flag.
	return dry
}

func newJob(cmd *cobra.Command, place daemon.Place) (*install.Job, error) {
	program, err := programPath()
	if err != nil {
		return nil, err
	}
	home, err := os.UserHomeDir()
	job := &install.Job{Program: program, Home: home, Data: place.Dirs.Data, DryRun: dryRun(cmd), Out: cmd.OutOrStdout()}
	if os.Getenv(config.HomeVariable) != "" {
		job.Env = map[string]string{config.HomeVariable: place.Dirs.Config}
	}
	return job, err
}

// targetCommands makes a command of each row of the table.
func targetCommands(verb string, run func(context.Context, daemon.Place, install.Target, *install.Job) error) (commands []*cobra.Command) {
	for _, target := range install.Targets() {
		commands = append(commands, &cobra.Command{
			Use:   target.Name,
			Short: verb + " " + target.Summary,
			Args:  cobra.NoArgs,
			RunE: withPlace(func(cmd *cobra.Command, place daemon.Place, _ []string) error {
				job, err := newJob(cmd, place)
				if err != nil {
					return err
				}
				return run(cmd.Context(), place, target, job)
			}),
		})
	}
	return commands
}

func installTarget(ctx context.Context, _ daemon.Place, target install.Target, job *install.Job) error {
	if err := target.Install(ctx, job); err != nil {
		return err
	}
	if job.Changes == 0 {
		fmt.Fprintf(job.Out, "deskhand is already set up for %s.\n", target.Name)
	} else if !job.DryRun {
		fmt.Fprintln(job.Out, strings.TrimSpace("Done. "+target.Next))
	}
	return nil
}

func uninstallTarget(ctx context.Context, place daemon.Place, target install.Target, job *install.Job) error {
	if err := target.Uninstall(ctx, job); err != nil {
		return err
	}
	if job.Changes == 0 {
		fmt.Fprintf(job.Out, "deskhand was not set up for %s.\n", target.Name)
		return nil
	}
	if target.Installed != nil {
		if err := leaveDesktop(ctx, place, job, target.Name); err != nil {
			return err
		}
	}
	if !job.DryRun {
		fmt.Fprintln(job.Out, "Done.")
	}
	return nil
}

// leaveDesktop undoes deskhand's changes to the desktop, if nothing but what was
// just removed was set up to use it.
func leaveDesktop(ctx context.Context, place daemon.Place, job *install.Job, removed string) error {
	if _, err := os.Stat(autostart.Path()); err == nil && removed != "autostart" || job.InUse(removed) {
		return nil
	}
	return restoreDesktop(ctx, place, job)
}

func restoreDesktop(ctx context.Context, place daemon.Place, job *install.Job) error {
	// The next daemon would put an edit in force that the person has not approved.
	if status, _ := place.Status(ctx); len(status.Pending) > 0 {
		fmt.Fprintln(job.Out, "The daemon goes on, since an edit of its settings waits for your yes. See `deskhand status`.")
		return nil
	}
	return job.Do("end the daemon and undo its changes to the desktop", func() error {
		if _, err := place.Stop(ctx); err != nil && !errors.Is(err, daemon.ErrNotRunning) {
			return err
		}
		return native.Restore(ctx)
	})
}

// programPath returns the lasting path of this program. A package manager's link
// outlives the versioned file behind it.
func programPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if link, err := exec.LookPath(os.Args[0]); err == nil {
		if target, err := filepath.EvalSymlinks(link); err == nil && target == self {
			return filepath.Abs(link)
		}
	}
	return self, nil
}

func newUninstallDesktopCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "desktop",
		Short: "End the daemon and undo its changes to the desktop, after a host that you set up yourself",
		Args:  cobra.NoArgs,
		RunE: withPlace(func(cmd *cobra.Command, place daemon.Place, _ []string) error {
			job, err := newJob(cmd, place)
			if err != nil {
				return err
			}
			return restoreDesktop(cmd.Context(), place, job)
		}),
	}
}
