package daemon

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image/png"
	"log/slog"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
	"deskhand/internal/tools"
)

func (l *local) window() string { return fmt.Sprintf(`{"window_id": %d}`, l.form.ID) }

func (l *local) typing() string { return fmt.Sprintf(`{"window_id": %d, "text": "abc"}`, l.form.ID) }

func TestAReplyArrivesWithItsPicture(t *testing.T) {
	l := serveWith(t, "")
	reply := expect(t, client(t, l.Place), "", "get_window_state", l.window())
	if _, err := png.Decode(bytes.NewReader(reply.Image)); err != nil || !strings.Contains(reply.Text, `button "Press"`) {
		t.Errorf("picture: %v, text: %s", err, reply.Text)
	}
	if agents := l.Status().Agents; len(agents) != 1 || agents[0].PID != os.Getpid() || agents[0].Name != "test" {
		t.Errorf("agents: %+v", agents)
	}
}

func TestASlowCallHoldsUpNoOtherAndCanBeEnded(t *testing.T) {
	for name, end := range map[string]func(*testing.T, *local, *Client, context.CancelFunc) desktop.Code{
		"cancelled": func(_ *testing.T, _ *local, _ *Client, cancel context.CancelFunc) desktop.Code {
			cancel()
			return desktop.Interrupted
		},
		"the client leaves": func(_ *testing.T, _ *local, c *Client, _ context.CancelFunc) desktop.Code {
			c.Close()
			return desktop.Interrupted
		},
		"stopped": func(t *testing.T, l *local, _ *Client, _ context.CancelFunc) desktop.Code {
			_, err := l.Place.Stop(t.Context())
			must(t, err)
			return desktop.Interrupted
		},
		"switched off": func(t *testing.T, l *local, _ *Client, _ context.CancelFunc) desktop.Code {
			must(t, l.TurnOff(t.Context()))
			return desktop.SwitchedOff
		},
		"switched off in the file": func(t *testing.T, l *local, _ *Client, _ context.CancelFunc) desktop.Code {
			configure(t, l.Place, "enabled = false")
			return desktop.SwitchedOff
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := serveWith(t, "")
			c := client(t, l.Place)
			begun := l.hang("Text")
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			reply := begin(ctx, c, "type_text", l.typing())
			receive(t, "the typing", begun)
			expect(t, c, "", "list_windows", "")

			code := end(t, l, c, cancel)
			check(t, receive(t, "the reply", reply), code)
			testdesk.Eventually(t, "the call to end in the daemon", func() bool {
				l.mu.Lock()
				defer l.mu.Unlock()
				return l.idle.calls == 0
			})
			if n := l.form.Count("text"); n != 0 {
				t.Errorf("the app got %d characters", n)
			}
		})
	}
}

func TestAPanicIsARefusalAndTheDaemonLivesOn(t *testing.T) {
	l := serveWith(t, "")
	var log bytes.Buffer
	l.Log = slog.New(slog.NewTextHandler(&log, nil))
	c := client(t, l.Place)
	l.fake.Intercept(func(_ context.Context, method string) error {
		if method == "Text" {
			panic("while typing hunter2")
		}
		return nil
	})
	expect(t, c, desktop.Interrupted, "type_text", l.typing())
	if !strings.Contains(log.String(), "daemon_test.go") || strings.Contains(log.String(), "hunter2") {
		t.Errorf("the log needs the stack and no typed text:\n%s", &log)
	}
	if r := l.Status().Recoveries; len(r) != 1 || !strings.Contains(r[0].What, "type_text") {
		t.Errorf("recoveries: %v", r)
	}
	l.fake.Intercept(nil)
	expect(t, c, "", "type_text", l.typing())
	if got := l.form.Element("Name").Value; got != "abc" {
		t.Errorf("the field holds %q", got)
	}
}

func TestBadRequestsAreRefusedAndTheConnectionLivesOn(t *testing.T) {
	l := serveWith(t, "")
	c := client(t, l.Place)
	expect(t, c, desktop.InvalidArguments, "type_text", strings.Repeat(" ", MaxRequest+1))
	expect(t, c, desktop.InvalidArguments, strings.Repeat("<", MaxRequest/2), "")
	expect(t, c, desktop.InvalidArguments, "list_windows", "{")
	expect(t, c, "", "list_windows", "{}"+strings.Repeat(" ", MaxRequest-2))

	overridden := l.NewClient(tools.ClientInfo{Overrides: config.Overrides{"memory": "perhaps"}})
	defer overridden.Close()
	expect(t, overridden, desktop.BadSettings, "list_windows", "")
}

func TestAnAgentsConnectionCannotTurnTheSwitchOn(t *testing.T) {
	l := serveWith(t, "enabled = false")
	configure(t, l.Place, "enabled = true")
	c := client(t, l.Place)
	for _, name := range []string{"on", askAdopt} {
		expect(t, c, desktop.InvalidArguments, name, `{"enabled": true}`)
	}
	if err := c.conn.Ask(t.Context(), askAdopt, config.Default(), nil); !errors.Is(err, desktop.Protected) {
		t.Errorf("a control request from an agent: %v", err)
	}
	if err := control(t, l.Place).Ask(t.Context(), "on", nil, nil); !errors.Is(err, desktop.Unsupported) {
		t.Errorf("a bare on: %v", err)
	}
	expect(t, c, desktop.SwitchedOff, "list_windows", "")
}

func TestAnotherProtocolCanStillTurnOffAndStop(t *testing.T) {
	l := serveWith(t, "")
	exchange := func(h hello, then ...frame) (last frame) {
		socket, err := dial(t.Context(), l.base())
		must(t, err)
		defer socket.Close()
		body, _ := json.Marshal(h)
		for _, f := range append([]frame{{Kind: kindHello, body: body}}, then...) {
			must(t, writeFrame(socket, f))
			last, err = readFrame(socket, maxAnswer)
			must(t, err)
		}
		return last
	}
	if err := exchange(hello{Protocol: 99, Client: &tools.ClientInfo{}}).err(); !errors.Is(err, desktop.Unsupported) {
		t.Errorf("an agent of another protocol: %v", err)
	}
	must(t, exchange(hello{Protocol: 99}, frame{Kind: kindAsk, Name: "off"}, frame{Kind: kindAsk, Name: "stop"}).err())
	if l.Status().Settings.Enabled || !l.left() {
		t.Error("it is still on, or still there")
	}
}

func TestAPartAddsRequestsAndMayFail(t *testing.T) {
	var stopped atomic.Bool
	l := serveWith(t, "",
		func(*Daemon) (func(), error) { return nil, errors.New("no disk") },
		func(d *Daemon) (func(), error) {
			d.Handle("repeat", Typed(func(_ context.Context, n int) ([]byte, error) { return bytes.Repeat([]byte{0xff}, n), nil }))
			return func() { stopped.Store(true) }, nil
		})
	conn := control(t, l.Place)
	var raw []byte
	if err := conn.Ask(t.Context(), "repeat", 3<<20, &raw); err != nil || bytes.Count(raw, []byte{0xff}) != 3<<20 {
		t.Errorf("got %d bytes, %v", len(raw), err)
	}
	if err := conn.Ask(t.Context(), "repeat", "three", nil); !errors.Is(err, desktop.InvalidArguments) {
		t.Errorf("bad arguments: %v", err)
	}
	if r := l.Status().Recoveries; len(r) != 1 || !strings.Contains(r[0].What, "no disk") {
		t.Errorf("recoveries: %v", r)
	}
	_, err := l.Place.Stop(t.Context())
	if must(t, err); !stopped.Load() {
		t.Error("Stop returned before the part was stopped")
	}
}

func TestWhatKeepsAnIdleDaemon(t *testing.T) {
	const brief = "idle_timeout_ms = 1\n"
	for name, hold := range map[string]func(*testing.T, *local) (release func()){
		"a hold": func(t *testing.T, l *local) func() {
			release := l.Hold("a recording")
			configure(t, l.Place, brief)
			if holds := l.Status().Holds; !slices.Equal(holds, []string{"a recording"}) {
				t.Errorf("holds: %v", holds)
			}
			return release
		},
		"memory": func(t *testing.T, l *local) func() {
			must(t, l.Settings.Update(func(s *config.Settings) { s.Memory, s.IdleTimeoutMS = true, 1 }))
			return func() { configure(t, l.Place, brief) }
		},
		"a pending edit": func(t *testing.T, l *local) func() {
			configure(t, l.Place, brief+"retention_days = 90")
			return func() { must(t, l.Settings.Approve(l.Settings.Pending())) }
		},
		"a running call": func(t *testing.T, l *local) func() {
			begun := l.hang("Text")
			ctx, cancel := context.WithCancel(t.Context())
			begin(ctx, client(t, l.Place), "type_text", l.typing())
			receive(t, "the typing", begun)
			configure(t, l.Place, brief)
			return cancel
		},
		"a timeout of zero": func(t *testing.T, l *local) func() {
			configure(t, l.Place, "idle_timeout_ms = 0")
			return func() { configure(t, l.Place, brief) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := serveWith(t, "# nothing yet")
			expect(t, client(t, l.Place), "", "list_windows", "")
			release := hold(t, l)
			time.Sleep(20 * time.Millisecond) // Twenty timeouts.
			if l.checkIdle(); l.left() {
				t.Fatal("it left")
			}
			release()
			receive(t, "the daemon to leave", l.ended)
		})
	}
}

func BenchmarkRoundTrip(b *testing.B) {
	l := serveWith(b, "", func(d *Daemon) (func(), error) {
		picture := make([]byte, 300_000)
		d.Handle("picture", func(context.Context, json.RawMessage) (any, error) { return picture, nil })
		return nil, nil
	})
	b.Run("call", func(b *testing.B) {
		c := client(b, l.Place)
		for b.Loop() {
			c.Call(b.Context(), "get_config", nil)
		}
	})
	b.Run("300KB", func(b *testing.B) {
		conn := control(b, l.Place)
		for b.Loop() {
			must(b, conn.Ask(b.Context(), "picture", nil, nil))
		}
	})
}

func FuzzFrame(f *testing.F) {
	var seed bytes.Buffer
	must(f, writeFrame(&seed, replyFrame(7, tools.Reply{Text: "é\n", Image: []byte{0, 1}, MIME: "image/png"})))
	f.Add(seed.Bytes())
	f.Add([]byte("\xff\xff\xff\xff\x00\x00\x00\x01"))
	f.Fuzz(func(t *testing.T, data []byte) {
		first, err := readFrame(bytes.NewReader(data), 1<<12)
		if err != nil {
			return
		}
		var again bytes.Buffer
		must(t, writeFrame(&again, first))
		second, err := readFrame(&again, MaxRequest)
		if err != nil || !reflect.DeepEqual(first, second) {
			t.Fatalf("%+v came back as %+v, %v", first, second, err)
		}
	})
}
