package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"deskhand/bench/peer"
	"deskhand/internal/testdesk"
)

// BenchmarkToolList weighs the default tool list, which is in every prompt.
func BenchmarkToolList(b *testing.B) {
	desk := testdesk.Start(b)
	ours, theirs := toolList(b, desk.Deskhand().Connect().Session), toolList(b, peer.Start(b, desk).Session)
	limit("Default tool list", "%.0f bytes", float64(ours), float64(theirs), 15_000)
}

// toolList returns the size of a server's tools as JSON.
func toolList(b *testing.B, session *mcp.ClientSession) int {
	b.Helper()
	list, err := session.ListTools(b.Context(), nil)
	if err != nil {
		b.Fatal(err)
	}
	text, err := json.Marshal(list.Tools)
	if err != nil {
		b.Fatal(err)
	}
	return len(text)
}

// BenchmarkStart times a new process until it has answered initialize, and its
// first call, which starts the daemon.
func BenchmarkStart(b *testing.B) {
	desk := testdesk.Start(b)
	editor := desk.Mousepad()
	var ready, first, theirs []time.Duration
	for range 9 {
		var agent *testdesk.Agent
		var reply testdesk.Reply
		hand := desk.Deskhand()
		ready = append(ready, timed(func() { agent = hand.Connect() }))
		first = append(first, timed(func() { reply = agent.Do("list_windows", nil) }))
		if reply.WindowID("Mousepad") != editor.ID {
			b.Fatalf("the editor is window %d, but: %s", editor.ID, reply.Text)
		}
		hand.Run("stop")
		theirs = append(theirs, timed(func() { peer.Start(b, desk) }))
	}
	limit("Start until `initialize` is answered", "%.1f ms", 1000*median(ready).Seconds(), 1000*median(theirs).Seconds(), 30)
	limit("First call, from cold", "%.1f ms", 1000*median(first).Seconds(), 0, 150)
}

// BenchmarkFootprint measures the daemon after 200 observations of a large
// window, and then at rest with its client still connected.
func BenchmarkFootprint(b *testing.B) {
	desk := testdesk.Start(b)
	window := desk.Launch("gtk3-widget-factory")
	hand := desk.Deskhand()
	agent := hand.Connect()
	for range 200 {
		agent.Read(window.ID, "togglebutton").Picture()
	}
	pid := hand.DaemonPID()
	limit("Daemon resident after 200 observations", "%.1f MB", resident(b, pid), 0, 50)

	const rest = 5 * time.Second
	time.Sleep(rest)
	before := cpuTime(b, pid)
	time.Sleep(rest)
	limit("Daemon CPU when idle", "%.3f%% of a core", 100*float64(cpuTime(b, pid)-before)/float64(rest), 0, 0.01)
}

// resident returns the memory of a process in millions of bytes.
func resident(b *testing.B, pid int) float64 {
	b.Helper()
	var size, pages int
	scan(b, fmt.Sprintf("/proc/%d/statm", pid), &size, &pages)
	return float64(pages*os.Getpagesize()) / 1e6
}

// cpuTime returns how long the threads of a process have run.
func cpuTime(b *testing.B, pid int) (total time.Duration) {
	b.Helper()
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	if len(threads) == 0 {
		b.Fatalf("the kernel has no run times for process %d", pid)
	}
	for _, thread := range threads {
		var ran time.Duration
		scan(b, thread, &ran)
		total += ran
	}
	return total
}

func scan(b *testing.B, path string, fields ...any) {
	b.Helper()
	text, err := os.ReadFile(path)
	if err == nil {
		_, err = fmt.Sscan(strings.TrimSpace(string(text)), fields...)
	}
	if err != nil {
		b.Fatal(err)
	}
}
