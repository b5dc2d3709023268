package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"deskhand/internal/config"
	"deskhand/internal/daemon"
	"deskhand/internal/desktop"
	"deskhand/internal/sandbox"
	"deskhand/internal/tools"
)

// A doctorReport is the output of `deskhand doctor --json`.
type doctorReport struct {
	OK      bool             `json:"ok"` // every one of Checks is
	Version string           `json:"version"`
	Checks  []desktop.Check  `json:"checks"`
	Notes   []desktop.Check  `json:"notes,omitempty"` // the person's choices, and what is optional
	Apps    []tools.AppCheck `json:"apps,omitempty"`
	NoApps  string           `json:"no_apps,omitempty"`
}

func newDoctorCommand() *cobra.Command {
	var asJSON, selftest bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what works on this desktop, and how to fix what does not",
		Long: "Checks the settings, the daemon and each ability, and tries to read and picture each open app.\n" +
			"It sends no input. The exit status is 1 if an ability is missing.",
		GroupID: groupSetup,
		Args:    cobra.NoArgs,
		RunE: withPlace(func(cmd *cobra.Command, place daemon.Place, _ []string) error {
			if selftest {
				return runSelftest(cmd, place, asJSON)
			}
			r := examine(cmd.Context(), place)
			if !asJSON {
				r.print(cmd.OutOrStdout())
			} else if err := printJSON(cmd.OutOrStdout(), r); err != nil {
				return err
			}
			if !r.OK {
				return exitCode(1)
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&selftest, "selftest", false, "instead try each ability, input too, on two test windows, which take the focus for a few seconds")
	return cmd
}

func diagnose(ctx context.Context, place daemon.Place, appsFor *tools.ClientInfo) (daemon.Greeting, daemon.Diagnosis, error) {
	conn, err := place.Start(ctx)
	if err != nil {
		return daemon.Greeting{}, daemon.Diagnosis{}, err
	}
	defer conn.Close()
	found, err := conn.Diagnose(ctx, appsFor)
	return conn.Greeting, found, err
}

func examine(ctx context.Context, place daemon.Place) doctorReport {
	info := clientInfo("doctor", tools.All)
	info.PID = os.Getpid()
	greeting, found, err := diagnose(ctx, place, &info)
	r := doctorReport{Version: Version, Apps: found.Apps, NoApps: found.NoApps}

	quick, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	status, _ := place.Status(quick) // A daemon that does not answer is reported below.
	r.examineSettings(newStatusReport(place, status), info.Overrides.Ignored(status.Settings))

	switch {
	case err != nil:
		r.Checks = append(r.Checks, failed("daemon", strings.TrimSuffix(desktop.AsRefusal(err).Cause.Error(), ". Run `deskhand doctor`"),
			fmt.Sprintf("make sure that you own and can write %s and %s", place.Dirs.Runtime, place.Dirs.Data)))
	case found.NoDesktop != "":
		r.Checks = append(r.Checks, daemonCheck(place, greeting), failed("desktop", found.NoDesktop, "run deskhand inside a desktop session"))
	default:
		r.Checks = append(r.Checks, daemonCheck(place, greeting), desktop.Check{Ability: "desktop", OK: true, Detail: found.Backend + " " + place.Desktop})
		r.Checks = append(r.Checks, found.Checks...)
	}
	if runtime.GOOS == "linux" {
		if err := sandbox.Require("Xvfb", "dbus-daemon", "openbox"); err != nil {
			r.Notes = append(r.Notes, failed("private_desktop", desktop.AsRefusal(err).Cause.Error(), ""))
		}
	}
	r.OK = !slices.ContainsFunc(r.Checks, func(c desktop.Check) bool { return !c.OK })
	return r
}

func daemonCheck(place daemon.Place, g daemon.Greeting) desktop.Check {
	return desktop.Check{Ability: "daemon", OK: true, Detail: fmt.Sprintf("pid %d, version %s, log in %s", g.PID, g.Build.Version, place.LogFile())}
}

func (r *doctorReport) examineSettings(s statusReport, ignored []string) {
	if s.SettingsError != "" {
		cause := strings.TrimPrefix(s.SettingsError, string(desktop.BadSettings)+": ")
		check := failed("settings", cause, "")
		check.Fix = "correct it; until then every call is refused"
		r.Checks = append(r.Checks, check)
		return
	}
	r.Checks = append(r.Checks, desktop.Check{Ability: "settings", OK: true, Detail: s.SettingsFile})
	if !s.Enabled {
		r.Notes = append(r.Notes, failed("switch", "it is off", "run `deskhand on`, and unset "+config.Variable("enabled")+" if it is set"))
	}
	for _, c := range s.Pending {
		r.Notes = append(r.Notes, desktop.Check{Ability: "pending_edit", Detail: c.String(), Fix: "approve it with `deskhand on`, or undo it"})
	}
	for _, name := range ignored {
		r.Notes = append(r.Notes, failed("override", name+" would loosen a limit, so it does nothing", "set it in "+s.SettingsFile))
	}
}

// failed makes a check of a refusal's cause. Its last sentence, if it has
// several, is the next step and replaces fix.
func failed(ability, cause, fix string) desktop.Check {
	if before, last, several := strings.CutLast(cause, ". "); several {
		cause, fix = before, last
	}
	return desktop.Check{Ability: ability, Detail: cause, Fix: fix}
}

func (r doctorReport) print(w io.Writer) {
	line := func(c desktop.Check, bad string) {
		mark := bad
		if c.OK {
			mark, c.Fix = "ok", ""
		}
		fmt.Fprintln(w, strings.TrimSpace(fmt.Sprintf("%-5s %-18s %s", mark, c.Ability, c.Detail)))
		if c.Fix != "" {
			fmt.Fprintf(w, "%25sfix: %s\n", "", c.Fix)
		}
	}
	fmt.Fprintf(w, "deskhand %s on %s/%s\n\n", r.Version, runtime.GOOS, runtime.GOARCH)
	for _, c := range r.Checks {
		line(c, "FAIL")
	}
	for _, c := range r.Notes {
		line(c, "note")
	}
	if r.NoApps != "" {
		fmt.Fprintln(w, "\nThe open apps were not tried:", r.NoApps)
	} else if len(r.Apps) > 0 {
		fmt.Fprintln(w, "\nOpen apps:")
	}
	for _, app := range r.Apps {
		name := fmt.Sprintf("%q", cmp.Or(app.App, "unnamed")) // An app chooses its own name.
		if app.Tree.OK && app.Picture.OK {
			line(desktop.Check{Ability: name, OK: true, Detail: fmt.Sprintf("tree and picture (pid %d)", app.PID)}, "")
		}
		for _, c := range []desktop.Check{app.Tree, app.Picture} {
			if !c.OK {
				line(desktop.Check{Ability: name, Detail: fmt.Sprintf("no %s (pid %d): %s", c.Ability, app.PID, c.Detail), Fix: c.Fix}, "note")
			}
		}
	}
}
