package peer

import (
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

	"deskhand/internal/testdesk"
)

// A Driver is cua-driver in a Node.js process of its own. It takes one call at a time.
type Driver struct {
	Tools string // its tool list, as JSON
	Cmd   *exec.Cmd

	tb      testing.TB
	calls   io.Writer
	replies *json.Decoder
}

// A Reply is the result of one of the peer's tools.
type Reply struct {
	Text       string
	Images     [][]byte // encoded
	IsError    bool
	Structured json.RawMessage
	// Took is measured inside the peer's process, so it holds no transport.
	Took time.Duration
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
	calls, err := cmd.StdinPipe()
	if err != nil {
		tb.Fatal(err)
	}
	replies, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		tb.Fatal(err)
	}
	d := &Driver{Cmd: cmd, tb: tb, calls: calls, replies: json.NewDecoder(replies)}
	tb.Cleanup(func() {
		defer d.watchdog().Stop()
		_ = calls.Close()
		_ = cmd.Wait()
	})
	d.Tools = d.receive().Text
	return d
}

// For returns the same driver bound to another test, such as a subtest.
func (d *Driver) For(tb testing.TB) *Driver {
	view := *d
	view.tb = tb
	return &view
}

func (d *Driver) watchdog() *time.Timer {
	return time.AfterFunc(2*testdesk.Patience, func() { _ = d.Cmd.Process.Kill() })
}

func (d *Driver) receive() (reply Reply) {
	d.tb.Helper()
	defer d.watchdog().Stop()
	if err := d.replies.Decode(&reply); err != nil {
		d.tb.Fatalf("cua-driver gave no reply: %v", err)
	}
	return reply
}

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
	if err := json.NewEncoder(d.calls).Encode(map[string]any{"tool": tool, "args": args}); err != nil {
		d.tb.Fatal(err)
	}
	return d.receive()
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
