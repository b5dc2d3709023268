package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"deskhand/internal/autostart"
	"deskhand/internal/config"
	"deskhand/internal/daemon"
)

func newInstallAutostartCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "autostart",
		Short: "Start the daemon at login, so that memory records without an agent",
		Args:  cobra.NoArgs,
		RunE: withPlace(func(cmd *cobra.Command, place daemon.Place, _ []string) error {
			if place.Private {
				return errors.New("a private desktop has no login. Run this on your own desktop")
			}
			program, err := programPath()
			if err != nil {
				return err
			}
			var env []string
			if os.Getenv(config.HomeVariable) != "" {
				env = place.Dirs.Env()
			}
			if dryRun(cmd) {
				fmt.Fprintln(cmd.OutOrStdout(), "would write", autostart.Path())
				return nil
			}
			if err := autostart.Install(program, env); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "deskhand will start at login (%s).\n", autostart.Path())
			if !place.InForce(cmd.Context()).Memory {
				fmt.Fprintln(cmd.OutOrStdout(), "Memory is off, so nothing is recorded. Turn it on at the page of `deskhand open`.")
			} else if place.Desktop != "" {
				return startDaemon(cmd, place)
			}
			return nil
		}),
	}
}

func newUninstallAutostartCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "autostart",
		Short: "No longer start the daemon at login",
		Args:  cobra.NoArgs,
		RunE: withPlace(func(cmd *cobra.Command, place daemon.Place, _ []string) error {
			job, err := newJob(cmd, place)
			if err != nil {
				return err
			}
			if _, err := os.Lstat(autostart.Path()); err != nil {
				fmt.Fprintln(job.Out, "deskhand was not set to start at login.")
				return nil
			}
			if err := job.Remove(autostart.Path()); err != nil {
				return err
			}
			return leaveDesktop(cmd.Context(), place, job, "autostart")
		}),
	}
}
