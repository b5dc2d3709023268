package cli

import (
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
)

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

func newInstallCommand() *cobra.Command {
	return parent(&cobra.Command{Use: "install", Short: "Set deskhand up to start at login", GroupID: groupSetup},
		newInstallAutostartCommand(),
	)
}

func newUninstallCommand() *cobra.Command {
	return parent(&cobra.Command{Use: "uninstall", Short: "Undo what install set up", GroupID: groupSetup},
		newUninstallAutostartCommand(),
	)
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
		RunE: func(cmd *cobra.Command, _ []string) error {
			removed, err := autostart.Uninstall()
			if removed {
				fmt.Fprintf(cmd.OutOrStdout(), "Removed %s. A running daemon goes on until `deskhand stop`.\n", autostart.Path())
			} else if err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), "deskhand was not set to start at login.")
			}
			return err
		},
	}
}

func startDaemon(cmd *cobra.Command, place daemon.Place) error {
	conn, err := place.Start(cmd.Context())
	if err != nil {
		return err
	}
	conn.Close()
	return nil
}
