package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"deskhand/internal/config"
	"deskhand/internal/daemon"
	"deskhand/internal/desktop"
)

const statusTimeout = 5 * time.Second

// A statusReport is the output of `deskhand status --json`.
type statusReport struct {
	Enabled       bool              `json:"enabled"`
	Memory        bool              `json:"memory"`
	PID           int               `json:"pid,omitempty"`
	Started       time.Time         `json:"started,omitzero"`
	Goroutines    int               `json:"goroutines,omitempty"`
	Version       string            `json:"version"`
	Desktop       string            `json:"desktop"`
	Private       bool              `json:"private"`
	Grants        desktop.Grants    `json:"grants,omitzero"`
	SettingsFile  string            `json:"settings_file"`
	DataDir       string            `json:"data_dir"`
	Settings      config.Settings   `json:"settings"`
	SettingsError string            `json:"settings_error,omitempty"`
	Pending       []config.Change   `json:"pending,omitempty"`
	Agents        []daemon.Agent    `json:"agents,omitempty"`
	Holds         []string          `json:"holds,omitempty"`
	Privates      []string          `json:"private_desktops,omitempty"`
	Recoveries    []daemon.Recovery `json:"recoveries,omitempty"`
}

func newStatusCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show the switch, memory and the daemon, without starting anything",
		Example: "  deskhand status --json | jq .enabled",
		GroupID: groupPerson,
		Args:    cobra.NoArgs,
		RunE: withPlace(func(cmd *cobra.Command, place daemon.Place, _ []string) error {
			ctx, cancel := context.WithTimeout(cmd.Context(), statusTimeout)
			defer cancel()
			s, err := place.Status(ctx)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), newStatusReport(place, s))
			}
			return newStatusReport(place, s).print(cmd.OutOrStdout())
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func newStatusReport(place daemon.Place, s daemon.Status) statusReport {
	overrides := config.ReadOverrides(os.Getenv)
	if err := overrides.Check(); err != nil {
		s.Broken = cmp.Or(s.Broken, err.Error())
	}
	settings := s.Settings.With(overrides)
	return statusReport{
		Enabled: settings.Enabled, Memory: settings.Memory, PID: s.PID, Started: s.Started, Goroutines: s.Goroutines,
		Version: s.Build.Version, Desktop: s.Desktop, Private: s.Private, Grants: s.Grants,
		SettingsFile: place.Dirs.File(), DataDir: place.Dirs.Data, Settings: settings, SettingsError: s.Broken,
		Pending: s.Pending, Agents: s.Agents, Holds: s.Holds, Privates: s.Privates, Recoveries: s.Recoveries,
	}
}

func (r statusReport) print(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(name, format string, args ...any) { fmt.Fprintf(w, name+"\t"+format+"\n", args...) }
	row("switch", "%s", onOff(r.Enabled))
	if r.Memory {
		row("memory", "on, every %d s, kept for %d days", r.Settings.IntervalSeconds, r.Settings.RetentionDays)
	} else {
		row("memory", "off")
	}
	if r.Private {
		row("desktop", "%s (private)", r.Desktop)
	} else {
		row("desktop", "%s", cmp.Or(r.Desktop, "none found"))
	}
	if r.PID == 0 {
		row("daemon", "not running; it starts when it is needed")
	} else {
		row("daemon", "pid %d, version %s, up %v", r.PID, r.Version, time.Since(r.Started).Round(time.Second))
	}
	if g := r.Grants; len(g.Missing) > 0 {
		row("grants", "those of %q, which lacks %s (see `deskhand doctor`)", g.Holder, strings.Join(g.Missing, " and "))
	} else if g.Holder != "" {
		row("grants", "those of %q", g.Holder)
	}
	for _, a := range r.Agents {
		row("agent", "%q, pid %d", a.Name, a.PID)
	}
	if len(r.Holds) > 0 {
		row("kept up by", "%s", strings.Join(r.Holds, ", "))
	}
	if len(r.Privates) > 0 {
		row("private desktops", "%s", strings.Join(r.Privates, " "))
	}
	for _, recovery := range r.Recoveries {
		row("recovered", "%s %s", recovery.Time.Local().Format(time.DateTime), recovery.What)
	}
	row("settings", "%s", r.SettingsFile)
	if r.SettingsError != "" {
		row("problem", "%s", r.SettingsError)
	}
	for _, c := range r.Pending {
		row("pending", "%v (approve with `deskhand on`)", c)
	}
	row("data", "%s", r.DataDir)
	return w.Flush()
}

func onOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}
