package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"deskhand/internal/config"
	"deskhand/internal/daemon"
	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
	"deskhand/internal/tools"
)

var update = flag.Bool("update", false, "write the answers into the transcripts")

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	initialize  = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"host","version":"1"}}}`
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	list        = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
)

func callLine(tool string) string {
	return `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"` + tool + `"}}`
}

// A standIn takes the daemon's place. Its tools are "picture", "refuse" and
// "hang"; any other says what it was given.
type standIn struct {
	picture                   []byte
	memory                    atomic.Bool
	changes                   chan struct{}
	connected, closed, hanged atomic.Int32
}

func newStandIn() *standIn {
	return &standIn{picture: []byte("\x89PNG"), changes: make(chan struct{})}
}

func (s *standIn) options() Options {
	settings := func(context.Context) config.Settings { return config.Settings{Memory: s.memory.Load()} }
	return Options{
		Version: "1.2.3", Set: tools.Core, Settings: settings,
		Connect: func(_ context.Context, host string) (Caller, error) {
			s.connected.Add(1)
			closed := make(chan struct{})
			return &standInCaller{s, host, closed, sync.OnceFunc(func() { s.closed.Add(1); close(closed) })}, nil
		},
		Follow: func(ctx context.Context, changed func(config.Settings)) error {
			for {
				changed(settings(ctx))
				select {
				case <-s.changes:
				case <-ctx.Done():
					return nil
				}
			}
		},
	}
}

type standInCaller struct {
	*standIn
	host  string
	gone  chan struct{}
	leave func()
}

func (c *standInCaller) Close() { c.leave() }

func (c *standInCaller) Call(ctx context.Context, name string, args json.RawMessage) tools.Reply {
	switch name {
	case "picture":
		return tools.Reply{Text: "window 1 \"<a> & 你好\"\n[1] button", Image: c.picture, MIME: "image/png"}
	case "refuse":
		return tools.Refuse(desktop.WindowGone.Errorf("it closed. Call list_windows"))
	case "hang":
		c.hanged.Add(1)
		defer c.hanged.Add(-1)
		select {
		case <-ctx.Done():
		case <-c.gone:
		}
		return tools.Refuse(context.Canceled)
	}
	return tools.Reply{Text: fmt.Sprintf("%s called %s with %.80s", c.host, name, args)}
}

// A host talks to a server through real pipes.
type host struct {
	*standIn
	t     testing.TB
	in    *os.File
	out   *bufio.Reader
	stop  context.CancelFunc
	ended chan error
}

func start(t testing.TB) *host {
	t.Helper()
	serverIn, in, err := os.Pipe()
	must(t, err)
	out, serverOut, err := os.Pipe()
	must(t, err)
	_ = out.SetReadDeadline(time.Now().Add(testdesk.Patience)) // Windows has none for pipes.
	ctx, stop := context.WithCancel(context.Background())
	h := &host{newStandIn(), t, in, bufio.NewReaderSize(out, 1<<20), stop, make(chan error, 1)}
	go func() {
		h.ended <- ServeStdio(ctx, serverIn, serverOut, h.options())
		close(h.ended)
		_ = serverOut.Close()
	}()
	t.Cleanup(func() {
		stop()
		_, _ = in.Close(), out.Close()
		for range h.ended { //nolint:revive // The tests that care how it ends have looked.
		}
		_ = serverIn.Close()
	})
	return h
}

func connected(t testing.TB) *host {
	t.Helper()
	h := start(t)
	h.ask(initialize)
	h.send(initialized)
	return h
}

func (h *host) send(line string) {
	h.t.Helper()
	_, err := io.WriteString(h.in, line+"\n")
	must(h.t, err)
}

func (h *host) next() string {
	h.t.Helper()
	line, err := h.out.ReadString('\n')
	must(h.t, err)
	return strings.TrimSuffix(line, "\n")
}

func (h *host) ask(line string) string {
	h.t.Helper()
	h.send(line)
	return h.next()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// In a transcript "> " is a line from the host and "< " the next from the server.
func TestTranscripts(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txt")
	if len(files) == 0 {
		t.Fatal("no transcripts")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			golden, err := os.ReadFile(file)
			must(t, err)
			h := start(t)
			lines := strings.Split(string(golden), "\n")
			for i, line := range lines {
				if sent, ok := strings.CutPrefix(line, "> "); ok {
					h.send(sent)
				} else if strings.HasPrefix(line, "<") {
					lines[i] = "< " + strings.Replace(h.next(), tools.Instructions, "INSTRUCTIONS", 1)
					if lines[i] != line && !*update {
						t.Errorf("line %d:\ngot  %s\nwant %s", i+1, lines[i], line)
					}
				}
			}
			if *update {
				must(t, os.WriteFile(file, []byte(strings.Join(lines, "\n")), 0o600))
			}
		})
	}
}

func TestTheListNeedsNoDaemonAndFollowsMemory(t *testing.T) {
	h := connected(t)
	if got := h.ask(list); strings.Contains(got, "screen_search") || !strings.Contains(got, `"name":"click"`) {
		t.Errorf("the list with memory off: %s", got)
	}
	for _, on := range []bool{true, false} {
		h.changes <- struct{}{} // Another setting changed, which is no news.
		h.memory.Store(on)
		h.changes <- struct{}{}
		if got := h.next(); !strings.Contains(got, `"notifications/tools/list_changed"`) {
			t.Fatalf("got %s", got)
		}
		if got := h.ask(list); strings.Contains(got, "screen_search") != on || len(got) > 15_000 {
			t.Errorf("with memory %v the list has %d bytes: %s", on, len(got), got)
		}
	}
	if h.connected.Load() != 0 {
		t.Error("the daemon was reached")
	}
}

func TestARequestOverTheLimitIsRefusedAndTheNextIsServed(t *testing.T) {
	h := connected(t)
	request := func(size int) string {
		const form = `{"method":"tools/call","params":{"name":"a","arguments":{"id":1,"text":"\"}%s"}},"jsonrpc":"2.0","id":"last"}`
		return fmt.Sprintf(form, strings.Repeat("x", size-len(form)+len("%s")))
	}
	for _, size := range []int{daemon.MaxRequest + 1, 20 << 20} {
		if got := h.ask(request(size)); !strings.Contains(got, `"id":"last","result"`) || !strings.Contains(got, "invalid_arguments: the request is over") {
			t.Errorf("%d bytes: %s", size, got)
		}
	}
	if got := h.ask(strings.Repeat("x", 2<<20)); !strings.Contains(got, `"id":null,"error"`) || h.connected.Load() != 0 {
		t.Errorf("a long line of nonsense: %s", got)
	}
	if got := h.ask(request(daemon.MaxRequest)); !strings.Contains(got, "host called a") {
		t.Errorf("at the limit: %s", got)
	}
}

func TestARunningCallEnds(t *testing.T) {
	for name, end := range map[string]func(*host){
		"when it is cancelled": func(h *host) {
			h.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}`)
		},
		"at a signal":             func(h *host) { h.stop(); must(h.t, <-h.ended) },
		"at the end of the input": func(h *host) { _ = h.in.Close(); must(h.t, <-h.ended) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := connected(t)
			h.send(callLine("hang"))
			testdesk.EventuallyEqual(t, "running calls", 1, h.hanged.Load)
			if got := h.ask(`{"jsonrpc":"2.0","id":3,"method":"ping"}`); !strings.Contains(got, `"id":3,"result"`) {
				t.Errorf("a ping beside it: %s", got)
			}
			end(h)
			testdesk.EventuallyEqual(t, "running calls", 0, h.hanged.Load)
		})
	}
}

func TestLinesPipedInGetTheirAnswers(t *testing.T) {
	var out bytes.Buffer
	s := newStandIn()
	in := "\uFEFF" + initialize + "\r\n\r\n" + initialized + "\r\n" + callLine("a")
	must(t, ServeStdio(t.Context(), strings.NewReader(in), &out, s.options()))
	if !strings.Contains(out.String(), "host called a") || s.closed.Load() != 1 {
		t.Errorf("closed %d callers, and wrote:\n%s", s.closed.Load(), &out)
	}
}

func TestTheEnvelopeKeepsTheIDWhateverTheArguments(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune(`{}[]"\, :é`)))
		id := text.Draw(t, "id")
		line, _ := json.Marshal(map[string]any{"a": rapid.MapOf(text, rapid.SliceOf(text)).Draw(t, "arguments"), "id": id})
		kept, size, _ := readLine(bufio.NewReaderSize(bytes.NewReader(line), 16), 5)
		want, _ := json.Marshal(map[string]any{"a": struct{}{}, "id": id})
		if size != len(line) || !bytes.Equal(kept, want) {
			t.Fatalf("%s became %s", line, kept)
		}
	})
}

func FuzzLine(f *testing.F) {
	f.Add([]byte(initialize + "\nnext"))
	f.Add([]byte(`]]}"\`))
	f.Fuzz(func(t *testing.T, data []byte) {
		first, _, _ := bytes.Cut(data, []byte("\n"))
		line, size, _ := readLine(bufio.NewReaderSize(bytes.NewReader(data), 16), 40)
		if size != len(first) || size <= 40 && !bytes.Equal(line, first) || len(line) > maxEnvelope {
			t.Fatalf("%q gave %q of size %d", first, line, size)
		}
	})
}

func BenchmarkReply(b *testing.B) {
	for name, size := range map[string]int{"text": 0, "300KB": 300_000} {
		b.Run(name, func(b *testing.B) {
			h := connected(b)
			h.picture = make([]byte, size)
			_, _ = rand.Read(h.picture)
			for b.Loop() {
				h.send(callLine("picture"))
				_, err := h.out.ReadSlice('\n')
				must(b, err)
			}
		})
	}
}
