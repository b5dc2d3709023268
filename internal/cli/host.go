package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"deskhand/internal/daemon"
	"deskhand/internal/desktop"
	"deskhand/internal/install"
	"deskhand/internal/memory"
)

// newHostCommand holds what the plugins run, so that they need no logic of their own.
func newHostCommand() *cobra.Command {
	return parent(&cobra.Command{Use: "host", Short: "Commands for the plugins of agent hosts", Hidden: true},
		&cobra.Command{
			Use:   "screen",
			Short: "Print the answer to /screen",
			Args:  cobra.NoArgs,
			RunE: withPlace(func(cmd *cobra.Command, place daemon.Place, _ []string) error {
				return printScreen(cmd.Context(), cmd.OutOrStdout(), place)
			}),
		},
		&cobra.Command{
			Use:   "configure SOURCE JSON",
			Short: "Copy into config.toml what has changed in a plugin's settings",
			Args:  cobra.ExactArgs(2),
			RunE: withPlace(func(_ *cobra.Command, place daemon.Place, args []string) error {
				return install.Configure(place.Dirs, args[0], []byte(args[1]))
			}),
		},
	)
}

// printScreen tells of the switch, the permissions and memory, and nothing of the screen.
func printScreen(ctx context.Context, w io.Writer, place daemon.Place) error {
	conn, err := place.Start(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	found, err := conn.Diagnose(ctx, nil)
	if err != nil {
		return err
	}
	status, err := conn.Status(ctx)
	if err != nil {
		return err
	}
	var stored struct{ Value memory.Status }
	if err := conn.Ask(ctx, "page", map[string]any{"method": "memory.status"}, &stored); err != nil {
		return err
	}

	r := newStatusReport(place, status)
	permissions := "all granted"
	if found.NoDesktop != "" || slices.ContainsFunc(found.Checks, func(c desktop.Check) bool { return !c.OK }) {
		permissions = "some are missing"
	}
	// A chat may show only the first line.
	fmt.Fprintf(w, "Switch: %s. Memory: %s. Permissions: %s.\n", onOff(r.Enabled), onOff(r.Memory), permissions)
	if !r.Enabled {
		fmt.Fprintln(w, "Agents can neither see nor operate any window, and nothing is recorded.")
	}
	if r.SettingsError != "" {
		fmt.Fprintln(w, "Every call is refused:", r.SettingsError)
	}
	for _, c := range r.Pending {
		fmt.Fprintf(w, "Waiting for your yes, on the Computer page or with `deskhand on`: %v\n", c)
	}
	fmt.Fprintln(w, "Desktop:", cmp.Or(found.NoDesktop, found.Backend))
	for _, c := range found.Checks {
		if c.OK {
			fmt.Fprintf(w, "  %s: yes\n", c.Ability)
		} else {
			fmt.Fprintf(w, "  %s: no (%s). Fix: %s\n", c.Ability, c.Detail, cmp.Or(c.Fix, "see `deskhand doctor`"))
		}
	}
	printMemory(w, r, stored.Value)
	fmt.Fprintf(w, "Settings: %s\nData: %s\n", r.SettingsFile, r.DataDir)
	return nil
}

func printMemory(w io.Writer, r statusReport, m memory.Status) {
	fmt.Fprintf(w, "Recorder: %s (a sample every %d s, kept for %d days)\n", m.State, r.Settings.IntervalSeconds, r.Settings.RetentionDays)
	if m.Problem != "" {
		fmt.Fprintln(w, " ", m.Problem)
	}
	if m.Entries > 0 {
		fmt.Fprintf(w, "  %s, from %s to %s\n", countEntries(m.Entries), m.First.Local().Format(time.DateTime), m.Last.Local().Format(time.DateTime))
	}
}
