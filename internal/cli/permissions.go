package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"deskhand/internal/daemon"
	"deskhand/internal/desktop"
)

func newPermissionsCommand() *cobra.Command {
	var asJSON bool
	status := &cobra.Command{
		Use:   "status",
		Short: "Say whether accessibility and screen recording are granted",
		Args:  cobra.NoArgs,
		RunE: withPlace(func(cmd *cobra.Command, place daemon.Place, _ []string) error {
			_, found, err := diagnose(cmd.Context(), place, nil)
			if err != nil {
				return err
			}
			granted := map[string]bool{}
			for _, ability := range []string{desktop.AbilityAccessibility, desktop.AbilityScreenRecording} {
				granted[ability] = slices.ContainsFunc(found.Checks, func(c desktop.Check) bool { return c.Ability == ability && c.OK })
				if !asJSON {
					fmt.Fprintf(cmd.OutOrStdout(), "%s: %t\n", ability, granted[ability])
				}
			}
			if found.NoDesktop != "" {
				fmt.Fprintln(cmd.ErrOrStderr(), "deskhand:", found.NoDesktop)
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), granted)
			}
			return nil
		}),
	}
	status.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return parent(&cobra.Command{
		Use:     "permissions",
		Short:   "Show what the system lets deskhand do",
		Example: "  deskhand permissions status --json",
		GroupID: groupSetup,
	}, status)
}
