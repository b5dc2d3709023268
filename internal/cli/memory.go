package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"deskhand/internal/config"
	"deskhand/internal/daemon"
	"deskhand/internal/desktop"
	"deskhand/internal/memory"
	"deskhand/internal/policy"
)

// remember is the part of the daemon that records the person's own desktop and
// enforces retention.
func remember(d *daemon.Daemon) (stop func(), err error) {
	if d.Private {
		return func() {}, nil
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { d.Tools.Memory.Record(ctx, memory.SourceOf(d.Tools.Driver)) })
	running.Go(func() { d.Tools.Memory.Retain(ctx) })
	return func() {
		cancel()
		running.Wait()
	}, nil
}

func newMemoryCommand() *cobra.Command {
	return parent(&cobra.Command{
		Use:   "memory",
		Short: "Search, read, export or forget what was on your screen",
		Example: `  deskhand memory search invoice march --last 7d
  deskhand memory timeline --day yesterday
  deskhand memory forget --last 15m`,
		GroupID: groupPerson,
	}, newSearchCommand(), newTimelineCommand(), newGetCommand(), newExportCommand(), newForgetCommand())
}

// inForce is the settings at the start of a command. An edit of the file that
// waits for the person's yes is not among them.
type inForce daemon.Status

func (s inForce) Current() (config.Settings, error) {
	if s.Broken != "" {
		return s.Settings, desktop.BadSettings.Errorf("%s", strings.TrimPrefix(s.Broken, string(desktop.BadSettings)+": "))
	}
	return s.Settings, nil
}

func (inForce) Subscribe(func()) (cancel func()) { return func() {} }

// withView makes a command's RunE of a question to memory. It reads the store
// itself, so no daemon starts, and passes the same gate as an agent.
func withView(ask func(*cobra.Command, memory.View, []string) error) func(*cobra.Command, []string) error {
	return withPlace(func(cmd *cobra.Command, place daemon.Place, args []string) (err error) {
		status, err := place.Status(cmd.Context())
		overrides := config.ReadOverrides(os.Getenv)
		if err := errors.Join(err, overrides.Check()); err != nil {
			return err
		}
		m := memory.New(place.Dirs, inForce(status))
		defer func() { err = errors.Join(err, m.Close()) }()
		if status.PID == 0 && !place.Private { // Otherwise the daemon sees to it.
			if err := m.Expire(cmd.Context()); err != nil {
				return err
			}
		}
		_, rules, leave, err := policy.NewGate(inForce(status)).Enter(cmd.Context(), overrides)
		if err != nil {
			return err
		}
		defer leave()
		if !rules.Memory {
			fmt.Fprintln(cmd.ErrOrStderr(), "Memory is off, so nothing new is recorded. Turn it on at the page of `deskhand open`.")
		}
		return ask(cmd, m.View(rules), args)
	})
}

func filterFlags(cmd *cobra.Command, f *memory.Filter) *cobra.Command {
	cmd.Flags().StringVar(&f.Day, "day", "", "only this `day`: today, yesterday or YYYY-MM-DD")
	cmd.Flags().StringVar(&f.Last, "last", "", "only this `length` of time up to now, such as 30m, 2h or 7d")
	cmd.Flags().StringVar(&f.App, "app", "", "only apps whose name or id holds this `text`")
	return cmd
}

// answers makes cmd print the answer to a question, as text or with --json.
func answers[T any](cmd *cobra.Command, ask func(context.Context, memory.View, []string) (T, error), render func(T) string) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = withView(func(cmd *cobra.Command, v memory.View, args []string) error {
		answer, err := ask(cmd.Context(), v, args)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), answer)
		}
		_, err = fmt.Fprint(cmd.OutOrStdout(), render(answer))
		return err
	})
	return cmd
}

func newSearchCommand() *cobra.Command {
	var f memory.Filter
	cmd := filterFlags(&cobra.Command{Use: "search WORD...", Short: "Find the screens that held every word, newest first"}, &f)
	limit := cmd.Flags().Int("limit", memory.DefaultLimit, "how many hits, at most 40")
	return answers(cmd, func(ctx context.Context, v memory.View, words []string) (memory.Results, error) {
		return v.Search(ctx, strings.Join(words, " "), f, *limit)
	}, func(r memory.Results) string { return r.Render(math.MaxInt) })
}

func newTimelineCommand() *cobra.Command {
	var f memory.Filter
	cmd := filterFlags(&cobra.Command{Use: "timeline", Short: "Show where the time went, today unless told otherwise", Args: cobra.NoArgs}, &f)
	byApp := cmd.Flags().Bool("by-app", false, "print only the totals")
	excerpts := cmd.Flags().Bool("text", false, "add an excerpt and an entry number to each window")
	return answers(cmd, func(ctx context.Context, v memory.View, _ []string) (memory.Timeline, error) {
		return v.Timeline(ctx, f, memory.TimelineOptions{Excerpts: *excerpts})
	}, func(line memory.Timeline) string { return line.Render(*byApp, math.MaxInt) })
}

func entryNumber(text string) (int64, error) {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil || id < 1 {
		return 0, desktop.InvalidArguments.Errorf("%.40q is not an entry. Give the number N of an [entry N] from a search or a timeline", text)
	}
	return id, nil
}

func newGetCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "get ENTRY", Short: "Print the whole text of an entry", Args: cobra.ExactArgs(1)}
	return answers(cmd, func(ctx context.Context, v memory.View, args []string) (memory.Entry, error) {
		id, err := entryNumber(args[0])
		if err != nil {
			return memory.Entry{}, err
		}
		return v.Get(ctx, id)
	}, func(e memory.Entry) string { return e.Render(0, math.MaxInt) })
}

func newExportCommand() *cobra.Command {
	var f memory.Filter
	return filterFlags(&cobra.Command{
		Use:   "export",
		Short: "Print entries as JSON Lines, oldest first",
		Args:  cobra.NoArgs,
		RunE: withView(func(cmd *cobra.Command, v memory.View, _ []string) error {
			out := bufio.NewWriter(cmd.OutOrStdout())
			return errors.Join(v.Export(cmd.Context(), f, out), out.Flush())
		}),
	}, &f)
}

func newForgetCommand() *cobra.Command {
	var s memory.Selection
	var entries []string
	var yes bool
	cmd := filterFlags(&cobra.Command{
		Use:   "forget [ENTRY...]",
		Short: "Remove entries from the disk for good",
		Long:  "Removes the entries of a range, an app or both, single entries, or all of them.\nIt works while the switch or memory is off.",
		RunE: withPlace(func(cmd *cobra.Command, place daemon.Place, args []string) error {
			for _, text := range append(entries, args...) {
				id, err := entryNumber(text)
				if err != nil {
					return err
				}
				if s.Entry != 0 {
					s.Also = append(s.Also, s.Entry)
				}
				s.Entry = id
			}
			for _, name := range []string{"day", "last", "app"} {
				// An unset shell variable must not widen what is removed.
				if flag := cmd.Flag(name); flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
					return desktop.InvalidArguments.Errorf("--%s is empty. Give it a value, or leave it out", name)
				}
			}
			m := memory.New(place.Dirs, config.Open(place.Dirs))
			return errors.Join(forget(cmd, m, s, yes), m.Close())
		}),
	}, &s.Filter)
	cmd.Flags().StringSliceVar(&entries, "entry", nil, "the entry with this `number`")
	cmd.Flags().BoolVar(&s.All, "all", false, "everything")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

func forget(cmd *cobra.Command, m *memory.Memory, s memory.Selection, yes bool) error {
	if !yes {
		n, err := m.Count(cmd.Context(), s)
		switch {
		case err != nil:
			return err
		case n == 0:
		case !atTerminal():
			return fmt.Errorf("this would remove %s for good. Add --yes to go ahead", countEntries(n))
		case !agreed(cmd, "Remove "+countEntries(n)+" for good?"):
			return errors.New("nothing was forgotten")
		}
	}
	n, err := m.Forget(cmd.Context(), s)
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "Forgot %s.\n", countEntries(n))
	}
	return err
}

func countEntries(n int) string {
	if n == 1 {
		return "1 entry"
	}
	return strconv.Itoa(n) + " entries"
}
