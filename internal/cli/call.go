package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"deskhand/internal/config"
	"deskhand/internal/daemon"
	"deskhand/internal/tools"
)

const keptPictures = 32

// A callReport is the output of `deskhand call --json`.
type callReport struct {
	IsError bool   `json:"is_error"`
	Code    string `json:"code,omitempty"`
	Text    string `json:"text"`
	Picture string `json:"picture,omitempty"`
}

func newCallCommand() *cobra.Command {
	var asJSON bool
	var out string
	cmd := &cobra.Command{
		Use:   "call TOOL [JSON | -]",
		Short: "Run one tool from a shell",
		Long: `Runs a tool with a JSON object as its arguments, or with standard input for "-".
The reply is printed and a picture goes to a file. A refusal exits with status 1.
All shell calls are one client, so x and y refer to the picture of an earlier call.
"deskhand call TOOL --help" gives a tool's arguments.`,
		Example: `  deskhand call list_windows
  deskhand call get_window_state '{"window_id": 6291463}' --out window.png
  deskhand call click '{"window_id": 6291463, "role": "button", "name": "Save"}'
  deskhand call run_steps - < steps.json`,
		GroupID: groupAgents,
		Args: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) == 0:
				return errors.New("no tool is named")
			case len(args) > 2:
				return errors.New("a tool takes its arguments as one JSON object, in quotes")
			}
			return nil
		},
		ValidArgsFunction: completeTool,
		RunE: withPlace(func(cmd *cobra.Command, place daemon.Place, args []string) error {
			arguments, err := readArguments(args[1:], cmd.InOrStdin())
			if err != nil {
				return err
			}
			info := clientInfo("shell", tools.All)
			info.Key = "shell"
			client := place.NewClient(info)
			defer client.Close()
			reply := client.Call(cmd.Context(), args[0], arguments)

			report := callReport{IsError: reply.IsError, Text: reply.Text}
			if reply.IsError {
				report.Code, _, _ = strings.Cut(reply.Text, ":")
			}
			// The reply is printed even if its picture is lost, since the call had its effect.
			var unsaved error
			if len(reply.Image) > 0 {
				report.Picture, unsaved = savePicture(place.Dirs, out, reply)
			}
			if err := errors.Join(report.print(cmd.OutOrStdout(), asJSON), unsaved); err != nil || !reply.IsError {
				return err
			}
			return exitCode(1)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the reply as JSON")
	cmd.Flags().StringVarP(&out, "out", "o", "", "write the picture to this `file`")
	commandHelp := cmd.HelpFunc()
	cmd.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		if !describeTool(cmd.OutOrStdout(), cmd.Flags().Arg(0)) {
			commandHelp(cmd, args)
			listTools(cmd.OutOrStdout())
		}
	})
	return cmd
}

// listTools prints each tool with the first sentence of its description.
func listTools(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "\nTools:")
	for _, spec := range tools.List(tools.All, true) {
		fmt.Fprintf(table, "  %s\t%s\n", spec.Name, summary(spec))
	}
	_ = table.Flush() // As for any help text, nothing can be done if it is not taken.
}

func summary(spec tools.Spec) string {
	first, _, _ := strings.Cut(spec.Description, ". ")
	return strings.TrimSuffix(first, ".")
}

// describeTool prints a tool's description and arguments, if there is such a tool.
func describeTool(w io.Writer, name string) bool {
	specs := tools.List(tools.All, true)
	i := slices.IndexFunc(specs, func(s tools.Spec) bool { return s.Name == name })
	if i < 0 {
		return false
	}
	schema, table := specs[i].Schema, tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "%s\n\n", specs[i].Description)
	for _, argument := range schema.PropertyOrder {
		p := schema.Properties[argument]
		kind := p.Type
		if len(p.Enum) > 0 {
			kind = strings.ReplaceAll(strings.Trim(fmt.Sprint(p.Enum), "[]"), " ", "|")
		}
		if slices.Contains(schema.Required, argument) {
			kind += ", required"
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\n", argument, kind, p.Description)
	}
	_ = table.Flush() // As for any help text, nothing can be done if it is not taken.
	return true
}

// clientInfo describes this process to the daemon.
func clientInfo(name string, set tools.Set) tools.ClientInfo {
	dir, _ := os.Getwd() // Without one, only absolute paths work.
	return tools.ClientInfo{Name: name, Set: set, Dir: dir, Overrides: config.ReadOverrides(os.Getenv)}
}

func completeTool(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		for _, spec := range tools.List(tools.All, true) {
			names = append(names, cobra.CompletionWithDesc(spec.Name, summary(spec)))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// readArguments reads standard input only when asked to, because many programs
// start a command with a pipe that they never close.
func readArguments(args []string, stdin io.Reader) ([]byte, error) {
	if len(args) == 0 {
		return nil, nil
	}
	if args[0] != "-" {
		return []byte(args[0]), nil
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(stdin, unicode.BOMOverride(transform.Nop)), daemon.MaxRequest+1))
	if len(data) > daemon.MaxRequest {
		return data, err // It is refused as it is, never cut.
	}
	return bytes.TrimSpace(data), err
}

func (r callReport) print(w io.Writer, asJSON bool) error {
	if asJSON {
		return printJSON(w, r)
	}
	if r.Picture != "" {
		r.Text += "\npicture: " + r.Picture
	}
	_, err := fmt.Fprintln(w, r.Text)
	return err
}

func savePicture(dirs config.Dirs, path string, reply tools.Reply) (string, error) {
	if path == "" {
		dir := filepath.Join(dirs.Runtime, "pictures")
		if err := config.MakePrivate(dir); err != nil {
			return "", fmt.Errorf("saving the picture: %w", err)
		}
		// The names sort by time, and so does the listing.
		old, _ := os.ReadDir(dir)
		for _, file := range old[:max(0, len(old)-keptPictures+1)] {
			_ = os.Remove(filepath.Join(dir, file.Name())) // Another call may have been first.
		}
		path = filepath.Join(dir, fmt.Sprintf("%d.%s", time.Now().UnixMicro(), strings.TrimPrefix(reply.MIME, "image/")))
	}
	if err := os.WriteFile(path, reply.Image, 0o600); err != nil {
		return "", fmt.Errorf("saving the picture: %w", err)
	}
	return filepath.Abs(path)
}
