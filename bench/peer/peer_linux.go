package peer

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"deskhand/internal/testdesk"
)

// A Driver is an MCP client of cua-driver, which takes one call at a time.
type Driver struct {
	Session *mcp.ClientSession
	tb      testing.TB
}

// A Reply is the result of one of the peer's tools.
type Reply struct {
	Text       string
	Images     [][]byte // encoded
	IsError    bool
	Structured json.RawMessage
	Took       time.Duration // as the client saw it
}

func folder() string { return filepath.Join(testdesk.Module(), "bench", "peer") }

// install fetches the locked version, unless it is there.
var install = sync.OnceValue(func() error {
	if err := os.MkdirAll(filepath.Join(testdesk.Module(), ".cache"), 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(testdesk.Module(), ".cache", "peer.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if _, err := os.Stat(filepath.Join(folder(), "node_modules", ".package-lock.json")); err == nil {
		return nil
	}
	cmd := exec.Command("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
	cmd.Dir = folder()
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("install cua-driver: %w\n%s", err, out)
	}
	return nil
})

// Start runs the peer on a desktop until the test ends, with its telemetry off.
func Start(tb testing.TB, desk *testdesk.Desk) *Driver {
	tb.Helper()
	if err := install(); err != nil {
		tb.Fatal(err)
	}
	cmd := desk.Command("node", filepath.Join(folder(), "host.mjs"))
	cmd.Env = append(cmd.Env, "CUA_DRIVER_RS_TELEMETRY_ENABLED=0", "DO_NOT_TRACK=1")
	cmd.Stderr = io.Discard
	return &Driver{testdesk.Connect(tb, "bench", cmd).Session, tb}
}

// For returns the same driver bound to another test, such as a subtest.
func (d *Driver) For(tb testing.TB) *Driver { return &Driver{d.Session, tb} }

// Call calls a tool on a window, and returns the reply, which may be an error.
// It adds the pid and window_id that the peer wants.
func (d *Driver) Call(tool string, w testdesk.Window, args testdesk.Args) Reply {
	d.tb.Helper()
	all := testdesk.Args{"pid": w.PID(), "window_id": w.ID}
	maps.Copy(all, args)
	return d.Send(tool, all)
}

// Send calls a tool with exactly these arguments.
func (d *Driver) Send(tool string, args testdesk.Args) Reply {
	d.tb.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*testdesk.Patience)
	defer cancel()
	start := time.Now()
	result, err := d.Session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		d.tb.Fatalf("cua-driver gave no reply: %v", err)
	}
	reply := Reply{Took: time.Since(start), IsError: result.IsError}
	reply.Structured, _ = json.Marshal(result.StructuredContent) // It came as JSON.
	for _, block := range result.Content {
		switch block := block.(type) {
		case *mcp.TextContent:
			reply.Text += block.Text
		case *mcp.ImageContent:
			reply.Images = append(reply.Images, block.Data)
		}
	}
	return reply
}

// Token returns the element_token of the first numbered row that contains text,
// or "" if this read has none.
func (r Reply) Token(text string) string {
	var read struct {
		Snapshot string `json:"snapshot_id"`
	}
	_ = json.Unmarshal(r.Structured, &read)
	for line := range strings.Lines(r.Text) {
		var row int
		if _, err := fmt.Sscanf(strings.TrimSpace(line), "- [%d]", &row); err == nil && strings.Contains(line, text) {
			return fmt.Sprintf("%s:%d", read.Snapshot, row)
		}
	}
	return ""
}
