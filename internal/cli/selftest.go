package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"deskhand/internal/daemon"
	"deskhand/internal/desktop"
	"deskhand/internal/desktop/native"
	"deskhand/internal/selftest"
)

const selftestWindowCommand = "selftest-window"

func newSelftestWindowCommand() *cobra.Command {
	return &cobra.Command{
		Use:    selftestWindowCommand,
		Short:  "Show one window of `doctor --selftest`",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE:   func(*cobra.Command, []string) error { return selftest.ShowWindow() },
	}
}

// runSelftest uses a back end of its own, so that it needs no daemon that works.
func runSelftest(cmd *cobra.Command, place daemon.Place, asJSON bool) error {
	ctx, out := cmd.Context(), cmd.OutOrStdout()
	quick, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	status, _ := place.Status(quick) // Without a daemon it holds what the file says.
	if !newStatusReport(place, status).Enabled {
		return desktop.SwitchedOff.Errorf("the self-test sends input, and the switch is off or the settings are broken. Run `deskhand status`")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	b, err := native.Open(ctx)
	if err != nil {
		return err
	}
	defer b.Close()
	report := selftest.Run(ctx, b, func() *exec.Cmd { return exec.Command(self, selftestWindowCommand) })
	report.Version = Version
	if !asJSON {
		fmt.Fprint(out, report)
	} else if err := printJSON(out, report); err != nil {
		return err
	}
	if !report.OK() {
		return exitCode(1)
	}
	return nil
}
