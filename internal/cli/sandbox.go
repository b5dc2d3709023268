package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"deskhand/internal/daemon"
	"deskhand/internal/sandbox"
)

func newSandboxCommand() *cobra.Command {
	var opts sandbox.Options
	var size string
	cmd := &cobra.Command{
		Use:   "sandbox [flags] [-- COMMAND [ARGUMENT...]]",
		Short: "Run a command on a private desktop (Linux)",
		Long: `Starts a desktop without a screen, with a home folder of its own, and runs the
command on it. When the command ends, everything on the desktop is ended and that
home folder is deleted. The exit status is the command's.

Without a command, it prints the shell lines that lead to the desktop and keeps it
until interrupted.

A private desktop separates input and windows from yours. It does not separate files.`,
		Example: `  deskhand sandbox -- bash
  deskhand sandbox --size 1280x800 -- ./run-agent.sh
  deskhand sandbox > desktop.env`,
		GroupID: groupAgents,
		Args: func(*cobra.Command, []string) error {
			if _, err := fmt.Sscanf(size+"\n", "%dx%d\n", &opts.Size.X, &opts.Size.Y); err != nil || opts.Size.X < 1 {
				return fmt.Errorf("--size is WIDTHxHEIGHT, such as 1280x800, not %q", size)
			}
			return nil
		},
		RunE: withPlace(func(cmd *cobra.Command, home daemon.Place, args []string) error {
			desk, err := sandbox.Start(cmd.Context(), opts)
			if err != nil {
				return err
			}
			defer closePrivate(home, desk)
			if len(args) > 0 {
				return runInside(desk.Command(args[0], args[1:]...))
			}
			printEnvironment(cmd.OutOrStdout(), os.Environ(), desk.Env())
			fmt.Fprintln(cmd.ErrOrStderr(), "The private desktop is ready. Press Ctrl-C to end it.")
			<-cmd.Context().Done()
			return nil
		}),
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&size, "size", "1920x1080", "the screen's `size`")
	cmd.Flags().StringVar(&opts.WindowManager, "window-manager", "openbox", "the window manager's `command`, or none")
	return cmd
}

// closePrivate ends a private desktop. Its daemon is asked to leave first, so
// that it finishes any recording.
func closePrivate(home daemon.Place, desk *sandbox.Desktop) {
	_, err := daemon.At(home.Dirs, desk.Env(), home.Build).Stop(context.Background())
	if errors.Is(err, daemon.ErrNotRunning) {
		err = nil
	}
	if err = errors.Join(err, desk.Close()); err != nil {
		fmt.Fprintln(os.Stderr, "deskhand: closing the private desktop:", err)
	}
}

// runInside runs a command in our place: with our terminal, signals and exit status.
func runInside(child *exec.Cmd) error {
	child.Stdin, child.Stdout, child.Stderr, child.SysProcAttr = os.Stdin, os.Stdout, os.Stderr, nil
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	if err := child.Start(); err != nil {
		return err
	}
	ended := make(chan struct{})
	go func() {
		_ = child.Wait() // Its state says how it ended.
		close(ended)
	}()
	for {
		select {
		case sig := <-signals:
			// A terminal has sent its Ctrl-C to the command already.
			if sig != os.Interrupt || !atTerminal() {
				_ = child.Process.Signal(sig)
			}
		case <-ended:
			if status, ok := child.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signal() > 0 {
				return exitCode(128 + int(status.Signal()))
			}
			return exitCode(child.ProcessState.ExitCode())
		}
	}
}

// printEnvironment prints the shell lines that turn one environment into another.
func printEnvironment(w io.Writer, from, to []string) {
	for _, pair := range from {
		if name, _, _ := strings.Cut(pair, "="); !slices.Contains(to, pair) {
			fmt.Fprintln(w, "unset", shellQuote(name))
		}
	}
	for _, pair := range to {
		if !slices.Contains(from, pair) {
			fmt.Fprintln(w, "export", shellQuote(pair))
		}
	}
}

func shellQuote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
