package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"deskhand/internal/config"
	"deskhand/internal/daemon"
)

func newOffCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "off",
		Short: "Stop every agent from seeing or operating any desktop",
		Long: "Turns the switch off: an action in flight stops, every read and action is refused,\n" +
			"and memory pauses, on private desktops too. It stays off until you turn it on.",
		GroupID: groupPerson,
		Args:    cobra.NoArgs,
		RunE: withPlace(func(cmd *cobra.Command, place daemon.Place, _ []string) error {
			if err := place.TurnOff(cmd.Context()); err != nil {
				return fmt.Errorf("the switch is off only for as long as a running daemon lasts: %w", err)
			}
			fmt.Fprintln(cmd.OutOrStdout(), "deskhand is off. Turn it on with `deskhand on`.")
			return nil
		}),
	}
}

func newOnCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "on",
		Short: "Turn the switch on, and approve edits of the settings",
		Long: "Shows what would change and asks for a yes: the switch, and any edit of config.toml\n" +
			"that loosens a limit. It needs a terminal, so that a script cannot answer for you.",
		GroupID: groupPerson,
		Args:    cobra.NoArgs,
		RunE: withPlace(func(cmd *cobra.Command, place daemon.Place, _ []string) error {
			err := place.TurnOn(cmd.Context(), func(changes []config.Change) error {
				if !atTerminal() {
					return errors.New("only a person can turn deskhand on. Run `deskhand on` in a terminal, or use the page of `deskhand open`")
				}
				fmt.Fprintln(cmd.ErrOrStderr(), "Agents will be able to see and operate your windows, with these changes:")
				for _, c := range changes {
					fmt.Fprintln(cmd.ErrOrStderr(), " ", c)
				}
				if !agreed(cmd, "Go ahead?") {
					return errors.New("nothing was changed")
				}
				return nil
			})
			if err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), "deskhand is on.")
			}
			return err
		}),
	}
}

// atTerminal reports whether standard input is a terminal.
func atTerminal() bool {
	return isatty.IsTerminal(os.Stdin.Fd()) || isatty.IsCygwinTerminal(os.Stdin.Fd())
}

// agreed asks a question on standard error, and reports whether the answer is yes.
func agreed(cmd *cobra.Command, question string) bool {
	fmt.Fprint(cmd.ErrOrStderr(), question, " [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case line := <-answer:
		return line == "y" || line == "yes"
	case <-cmd.Context().Done():
		fmt.Fprintln(cmd.ErrOrStderr())
		return false
	}
}
