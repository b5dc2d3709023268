package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
	"deskhand/internal/notify"
	"deskhand/internal/testdesk"
	"deskhand/internal/tools"
)

// childArgument makes the test binary a daemon of the version that follows it.
const childArgument = "be-a-daemon"

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == childArgument {
		runChild(os.Args[2])
		return
	}
	goleak.VerifyTestMain(m)
}

// runChild serves a fake desktop. It writes "typing" to its log at the first
// character that it is asked to type, and then hangs.
func runChild(version string) {
	fake := desktoptest.New()
	fake.OpenForm("Invoice")
	fake.Intercept(func(ctx context.Context, method string) error {
		if method != "Text" {
			return nil
		}
		slog.Info("typing")
		<-ctx.Done()
		return ctx.Err()
	})
	dirs, _ := config.FindDirs()
	d, err := Open(context.Background(), Options{Place: At(dirs, os.Environ(), Build{Version: version}), Open: opener(fake)})
	if err != nil && !errors.Is(err, ErrRunning) {
		fmt.Println(err)
		return
	}
	fmt.Println(Ready)
	if err == nil {
		d.Serve(context.Background())
	}
}

func opener(fake *desktoptest.Fake) func(context.Context) (*desktop.Backend, error) {
	return func(context.Context) (*desktop.Backend, error) {
		b := fake.Backend()
		b.Actor = nil // Text then goes in key by key.
		return b, nil
	}
}

// placeIn returns a place whose daemon is the test binary, and is stopped with the test.
func placeIn(t testing.TB, home, version string, env ...string) Place {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	env = append([]string{"DISPLAY=nowhere:1", "WAYLAND_DISPLAY=", sandboxVariable + "="}, env...)
	p := At(config.In(home), append(os.Environ(), env...), Build{Version: version})
	p.Command = []string{self, childArgument, version}
	t.Cleanup(func() {
		if status, _ := p.Status(context.Background()); status.PID != os.Getpid() {
			_, _ = p.Stop(context.Background())
		}
	})
	return p
}

func privateIn(t testing.TB, home string) Place {
	return placeIn(t, home, "1.0.0", "DISPLAY=nowhere:2", sandboxVariable+"=1")
}

// A local is a daemon inside the test's own process.
type local struct {
	*Daemon
	fake  *desktoptest.Fake
	form  *desktoptest.Window
	ended chan struct{}
}

func serve(t testing.TB, p Place, parts ...Part) *local {
	t.Helper()
	l := &local{fake: desktoptest.New(), ended: make(chan struct{})}
	l.form = l.fake.OpenForm("Invoice")
	var err error
	l.Daemon, err = Open(context.Background(), Options{Place: p, Open: opener(l.fake), Parts: parts, Log: slog.New(slog.DiscardHandler)})
	must(t, err)
	go func() {
		defer close(l.ended)
		l.Serve(context.Background())
	}()
	t.Cleanup(func() {
		l.Stop("the test is over")
		<-l.ended
	})
	return l
}

// serveWith starts a local daemon in a new home with these settings.
func serveWith(t testing.TB, settings string, parts ...Part) *local {
	t.Helper()
	p := placeIn(t, t.TempDir(), "1.0.0")
	configure(t, p, settings)
	return serve(t, p, parts...)
}

func (l *local) left() bool {
	select {
	case <-l.leaving:
		return true
	default:
		return false
	}
}

// hang makes a back-end method wait for its context. The channel tells when it has begun.
func (l *local) hang(method string) <-chan struct{} {
	begun := notify.NewAlarm()
	l.fake.Intercept(func(ctx context.Context, called string) error {
		if called != method {
			return nil
		}
		begun.Ring()
		<-ctx.Done()
		return ctx.Err()
	})
	return begun
}

func configure(t testing.TB, p Place, settings string) {
	t.Helper()
	must(t, os.WriteFile(p.Dirs.File(), []byte(settings), 0o600))
}

func client(t testing.TB, p Place) *Client {
	c := p.NewClient(tools.ClientInfo{Name: "test"})
	t.Cleanup(c.Close)
	return c
}

func control(t testing.TB, p Place) *Conn {
	t.Helper()
	conn, err := p.Dial(t.Context())
	must(t, err)
	t.Cleanup(conn.Close)
	return conn
}

// expect calls a tool, and wants that refusal or, for "", none.
func expect(t testing.TB, c *Client, code desktop.Code, tool, args string) tools.Reply {
	t.Helper()
	return check(t, c.Call(t.Context(), tool, json.RawMessage(args)), code)
}

func check(t testing.TB, reply tools.Reply, code desktop.Code) tools.Reply {
	t.Helper()
	if reply.IsError != (code != "") || !strings.HasPrefix(reply.Text, string(code)) {
		t.Fatalf("want %q, got: %s", code, reply.Text)
	}
	// On these words Qwen Code sends the same call again.
	for _, words := range []string{"connection refused", "connection closed", "connection reset", "not connected", "broken pipe", "econn", "transport"} {
		if strings.Contains(strings.ToLower(reply.Text), words) {
			t.Errorf("the reply says %q: %s", words, reply.Text)
		}
	}
	return reply
}

// begin calls a tool in the background.
func begin(ctx context.Context, c *Client, tool, args string) <-chan tools.Reply {
	reply := make(chan tools.Reply, 1)
	go func() { reply <- c.Call(ctx, tool, json.RawMessage(args)) }()
	return reply
}

func receive[T any](t testing.TB, what string, c <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-c:
	case <-time.After(testdesk.Patience):
		t.Fatalf("waited in vain for %s", what)
	}
	return value
}

func pidAt(t testing.TB, p Place) int {
	t.Helper()
	s, err := p.Status(t.Context())
	must(t, err)
	return s.PID
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
