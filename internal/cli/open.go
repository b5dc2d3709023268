package cli

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"deskhand/internal/console"
	"deskhand/internal/daemon"
)

// openerPatience is how long an opener gets to fail. One that has started a new
// browser may run for as long as that does.
const openerPatience = 2 * time.Second

func newOpenCommand() *cobra.Command {
	var printOnly bool
	cmd := &cobra.Command{
		Use:   "open",
		Short: "Open the Computer page",
		Long: "Opens the Computer page in your browser: the switch, what agents are doing, the memory and the settings.\n" +
			"Its link works once, within five minutes.",
		GroupID: groupPerson,
		Args:    cobra.NoArgs,
		RunE: withPlace(func(cmd *cobra.Command, place daemon.Place, _ []string) error {
			link, err := pageLink(cmd.Context(), place)
			if err != nil {
				return err
			}
			if printOnly {
				fmt.Fprintln(cmd.OutOrStdout(), link)
			} else if err := openInBrowser(link); err != nil {
				return fmt.Errorf("no browser could be opened: %w. Run `deskhand open --print` and open that link yourself", err)
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&printOnly, "print", false, "print the link instead of opening it")
	return cmd
}

// pageLink asks the daemon of the person's own desktop, which a private desktop cannot start.
func pageLink(ctx context.Context, place daemon.Place) (string, error) {
	if !place.Private {
		conn, err := place.Start(ctx)
		if err != nil {
			return "", err
		}
		defer conn.Close()
		return console.Link(ctx, conn)
	}
	var found atomic.Pointer[string]
	err := place.Each(ctx, func(conn *daemon.Conn) error {
		if conn.Private {
			return nil
		}
		link, err := console.Link(ctx, conn)
		if err == nil {
			found.Store(&link)
		}
		return err
	})
	if link := found.Load(); link != nil {
		return *link, nil
	}
	return "", errors.Join(errors.New("this is a private desktop. Run `deskhand open` on your own desktop, whose page shows this one too"), err)
}

func openInBrowser(link string) error {
	opener := exec.Command("xdg-open", link)
	switch runtime.GOOS {
	case "darwin":
		opener = exec.Command("open", link)
	case "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", link)
	}
	ended := make(chan error, 1)
	if err := opener.Start(); err != nil {
		return err
	}
	go func() { ended <- opener.Wait() }()
	select {
	case err := <-ended:
		return err
	case <-time.After(openerPatience):
		return nil
	}
}
