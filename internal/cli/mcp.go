package cli

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"deskhand/internal/config"
	"deskhand/internal/daemon"
	"deskhand/internal/mcpserver"
	"deskhand/internal/sandbox"
	"deskhand/internal/tools"
)

const (
	tokenVariable  = "DESKHAND_HTTP_TOKEN"
	minTokenLength = 16
)

func newMCPCommand() *cobra.Command {
	sets := []string{"core", "all", "window", "screen"}
	var set, address string
	var private bool
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the tools to an agent host over MCP",
		Long: `Serves the tools over the Model Context Protocol, on standard input and output
unless --http is given. The daemon starts at the first tool call.

Tool sets:
  core     the everyday tools; the others can still be called
  all      every tool
  window   computer_use and the screen tools, and nothing else
  screen   the screen tools, which only read, and nothing else

With --http, every request needs the bearer token in ` + tokenVariable + `. If that
is not set, a token is made up and printed.`,
		Example: `  deskhand mcp
  deskhand mcp --tools screen
  deskhand mcp --sandbox --http 7801`,
		GroupID: groupAgents,
		Args: cobra.MatchAll(cobra.NoArgs, func(*cobra.Command, []string) error {
			_, err := tools.ParseSet(set)
			return err
		}),
		RunE: func(cmd *cobra.Command, _ []string) error {
			surviveBrokenPipes()
			token := os.Getenv(tokenVariable)
			_ = os.Unsetenv(tokenVariable) // No app that an agent launches inherits it.
			place, err := here()
			if err != nil {
				return err
			}
			route := &hostRoute{home: place, private: private, set: tools.Set(set), overrides: config.ReadOverrides(os.Getenv)}
			defer route.close()
			opts := mcpserver.Options{Version: Version, Set: route.set, Connect: route.connect, Settings: route.settings, Follow: route.follow}
			if cmd.Flags().Changed("http") {
				return serveHTTP(cmd, address, token, opts)
			}
			return mcpserver.ServeStdio(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), opts)
		},
	}
	cmd.Flags().StringVar(&set, "tools", sets[0], "the `set` of tools: "+strings.Join(sets, ", "))
	cmd.Flags().BoolVar(&private, "sandbox", false, "work on a private desktop that ends with this command (Linux)")
	cmd.Flags().StringVar(&address, "http", "", "serve Streamable HTTP at this `address`; a port alone means 127.0.0.1")
	_ = cmd.RegisterFlagCompletionFunc("tools", cobra.FixedCompletions(sets, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func serveHTTP(cmd *cobra.Command, address, token string, opts mcpserver.Options) error {
	if token != "" && len(token) < minTokenLength {
		return fmt.Errorf("%s must have at least %d characters. Unset it to have a token made up", tokenVariable, minTokenLength)
	}
	if port := strings.TrimPrefix(address, ":"); !strings.Contains(port, ":") {
		address = net.JoinHostPort("127.0.0.1", port)
	}
	l, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", address)
	if err != nil {
		return fmt.Errorf("%w. Give --http a free port, or HOST:PORT", err)
	}
	log := cmd.ErrOrStderr()
	if tcp, ok := l.Addr().(*net.TCPAddr); !ok || !tcp.IP.IsLoopback() {
		fmt.Fprintln(log, "warning: other machines can reach this address, and neither the token nor the screen is encrypted")
	}
	fmt.Fprintf(log, "url: http://%s/mcp\n", l.Addr())
	if token == "" {
		token = rand.Text()
		fmt.Fprintln(log, "token:", token)
	}
	return mcpserver.ServeHTTP(cmd.Context(), l, token, opts)
}

// A hostRoute leads the calls of one `deskhand mcp` to their desktop.
type hostRoute struct {
	home      daemon.Place
	private   bool
	set       tools.Set
	overrides config.Overrides

	mu      sync.Mutex
	desktop *sandbox.Desktop
}

func (r *hostRoute) connect(ctx context.Context, host string) (mcpserver.Caller, error) {
	place, err := r.place(ctx)
	if err != nil {
		return nil, err
	}
	return place.NewClient(clientInfo(host, r.set)), nil
}

// place starts the private desktop at first use, since hosts start servers that they never call.
func (r *hostRoute) place(ctx context.Context) (_ daemon.Place, err error) {
	if !r.private {
		return r.home, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.desktop == nil {
		if r.desktop, err = sandbox.Start(ctx, sandbox.Options{}); err != nil {
			return daemon.Place{}, err
		}
	}
	return daemon.At(r.home.Dirs, r.desktop.Env(), r.home.Build), nil
}

func (r *hostRoute) settings(ctx context.Context) config.Settings {
	return r.home.InForce(ctx).With(r.overrides)
}

// follow also starts the daemon when memory is on, because memory works between calls.
func (r *hostRoute) follow(ctx context.Context, changed func(config.Settings)) error {
	remembering := false
	return r.home.Follow(ctx, func(s config.Settings) {
		s = s.With(r.overrides)
		changed(s)
		if s.Memory && !remembering && !r.private && !r.home.Private {
			if conn, err := r.home.Start(ctx); err == nil { // The next call reports a failure.
				conn.Close()
			}
		}
		remembering = s.Memory
	})
}

func (r *hostRoute) close() {
	if r.desktop != nil {
		closePrivate(r.home, r.desktop)
	}
}
