package testdesk

import (
	"bytes"
	"context"
	"image"
	_ "image/jpeg" // for zooms
	_ "image/png"  // for pictures
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"deskhand/internal/desktop"
)

// Args are the arguments of a tool.
type Args = map[string]any

// An Agent is a real MCP client of deskhand.
type Agent struct {
	Session *mcp.ClientSession
	Cmd     *exec.Cmd // the server's process
	tb      testing.TB
}

// Connect starts an MCP server on stdio, and disconnects when the test ends.
func Connect(tb testing.TB, client string, cmd *exec.Cmd) *Agent {
	tb.Helper()
	if cmd.Stderr == nil {
		cmd.Stderr = os.Stderr
	}
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	session, err := mcp.NewClient(&mcp.Implementation{Name: client, Version: "1"}, nil).Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		tb.Fatalf("connect to %q: %v", cmd.Args, err)
	}
	tb.Cleanup(func() { _ = session.Close() })
	return &Agent{session, cmd, tb}
}

// For returns the same client bound to another test, such as a subtest.
func (a *Agent) For(tb testing.TB) *Agent { return &Agent{a.Session, a.Cmd, tb} }

// Try calls a tool. It fails no test, so any goroutine may use it. A refusal is
// a reply and not an error.
func (a *Agent) Try(ctx context.Context, tool string, args Args) (Reply, error) {
	result, err := a.Session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		return Reply{}, err
	}
	reply := Reply{IsError: result.IsError, tb: a.tb}
	var texts []string
	for _, block := range result.Content {
		switch block := block.(type) {
		case *mcp.TextContent:
			texts = append(texts, block.Text)
		case *mcp.ImageContent:
			reply.Images = append(reply.Images, block.Data)
		}
	}
	reply.Text = strings.Join(texts, "\n")
	return reply, nil
}

// Call calls a tool and returns its reply, which may be a refusal.
func (a *Agent) Call(tool string, args Args) Reply {
	a.tb.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*Patience)
	defer cancel()
	reply, err := a.Try(ctx, tool, args)
	if err != nil {
		a.tb.Fatalf("%s: %v", tool, err)
	}
	return reply
}

// Do calls a tool that must not refuse.
func (a *Agent) Do(tool string, args Args) Reply {
	a.tb.Helper()
	reply := a.Call(tool, args)
	if reply.IsError {
		a.tb.Fatalf("%s %v refused: %s", tool, args, reply.Text)
	}
	return reply
}

// Refused calls a tool that must refuse with the given code.
func (a *Agent) Refused(code desktop.Code, tool string, args Args) Reply {
	a.tb.Helper()
	reply := a.Call(tool, args)
	if reply.Code() != code {
		a.tb.Fatalf("%s %v: want %s, got: %s", tool, args, code, reply.Text)
	}
	return reply
}

// Await repeats a read until its reply is no refusal and contains text.
func (a *Agent) Await(tool string, args Args, text string) (reply Reply) {
	a.tb.Helper()
	if !poll(func() bool { reply = a.Call(tool, args); return !reply.IsError && strings.Contains(reply.Text, text) }) {
		a.tb.Fatalf("%s %v never said %q. Its last reply:\n%s", tool, args, text, reply.Text)
	}
	return reply
}

// Read returns the state of a window once it shows text. Trees take a moment to
// appear after an app starts.
func (a *Agent) Read(window desktop.WindowID, text string) Reply {
	a.tb.Helper()
	return a.Await("get_window_state", Args{"window_id": window}, text)
}

// A Reply is the result of a tool.
type Reply struct {
	Text    string
	Images  [][]byte // encoded
	IsError bool
	tb      testing.TB
}

// Code returns the code of a refusal, and "" for any other reply.
func (r Reply) Code() desktop.Code {
	if !r.IsError {
		return ""
	}
	code, _, _ := strings.Cut(r.Text, ":")
	return desktop.Code(code)
}

var (
	elementLine = regexp.MustCompile(`^[\s+~-]*\[(?:element_index )?(\d+)\] `)
	windowLine  = regexp.MustCompile(`^[\s+~-]*window (\d+) `)
)

// Index returns the index of the first element whose line contains text, such
// as `button "Save"`.
func (r Reply) Index(text string) int {
	r.tb.Helper()
	return int(r.number(elementLine, text))
}

// WindowID returns the id of the first window whose line contains text.
func (r Reply) WindowID(text string) desktop.WindowID {
	r.tb.Helper()
	return desktop.WindowID(r.number(windowLine, text))
}

func (r Reply) number(pattern *regexp.Regexp, text string) uint64 {
	r.tb.Helper()
	for line := range strings.Lines(r.Text) {
		if match := pattern.FindStringSubmatch(line); match != nil && strings.Contains(line, text) {
			if n, err := strconv.ParseUint(match[1], 10, 64); err == nil {
				return n
			}
		}
	}
	r.tb.Fatalf("no numbered line has %s in:\n%s", text, r.Text)
	return 0
}

// Picture decodes the reply's first image.
func (r Reply) Picture() image.Image {
	r.tb.Helper()
	if len(r.Images) == 0 {
		r.tb.Fatalf("no picture came with:\n%s", r.Text)
	}
	img, _, err := image.Decode(bytes.NewReader(r.Images[0]))
	if err != nil {
		r.tb.Fatal(err)
	}
	return img
}
