package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"deskhand/internal/config"
	"deskhand/internal/daemon"
)

func newStopCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "stop",
		Short: "End this desktop's daemon",
		Long: "Ends the daemon, which cancels its running calls and releases the desktop.\n" +
			"The next tool call starts it again. To keep agents out, use `deskhand off`.",
		GroupID: groupPerson,
		Args:    cobra.NoArgs,
		RunE: withPlace(func(cmd *cobra.Command, place daemon.Place, _ []string) error {
			before := place.InForce(cmd.Context())
			pid, err := place.Stop(cmd.Context())
			if errors.Is(err, daemon.ErrNotRunning) {
				fmt.Fprintln(cmd.OutOrStdout(), "No daemon is running.")
				return nil
			} else if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Stopped the daemon (pid %d).\n", pid)
			for _, c := range config.Diff(before, place.InForce(cmd.Context())) {
				fmt.Fprintf(cmd.OutOrStdout(), "This edit of the settings was pending and now applies: %v\n", c)
			}
			return nil
		}),
	}
}
