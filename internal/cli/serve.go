package cli

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"deskhand/internal/console"
	"deskhand/internal/daemon"
	"deskhand/internal/desktop/native"
)

// parts lists what lives in the daemon beside the tools.
func parts() []daemon.Part {
	return []daemon.Part{remember, console.Part}
}

func newDaemonCommand() *cobra.Command {
	var detach bool
	cmd := &cobra.Command{
		Use:   "daemon",
		Short: "Run the daemon in the foreground",
		Long: "Runs the process that owns the desktop, with its log on standard error.\n" +
			"It is started for you when it is needed, so this is for service managers and debugging.",
		GroupID: groupSetup,
		Args:    cobra.NoArgs,
		RunE: withPlace(func(cmd *cobra.Command, place daemon.Place, _ []string) error {
			if detach {
				return startDaemon(cmd, place)
			}
			surviveBrokenPipes()
			d, err := daemon.Open(cmd.Context(), daemon.Options{
				Place: place,
				Open:  native.Open,
				Parts: parts(),
				Log:   slog.Default(),
			})
			if err != nil && !errors.Is(err, daemon.ErrRunning) {
				fmt.Fprintln(cmd.OutOrStdout(), err)
				return exitCode(1)
			}
			fmt.Fprintln(cmd.OutOrStdout(), daemon.Ready)
			if err != nil {
				return err
			}
			d.Serve(cmd.Context())
			return nil
		}),
	}
	cmd.Flags().BoolVar(&detach, "detach", false, "start it in the background and return")
	return cmd
}

func startDaemon(cmd *cobra.Command, place daemon.Place) error {
	conn, err := place.Start(cmd.Context())
	if err != nil {
		return err
	}
	conn.Close()
	return nil
}
