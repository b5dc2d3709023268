package input

import (
	"context"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb/shape"
	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

func TestAFrozenAppIsRefusedAndHoldsUpNoOther(t *testing.T) {
	s := newScene(t)
	frozen, other := s.behind(testdesk.GTK3), s.behind(testdesk.GTK3)
	s.agent.Do("type_text", on(frozen, "text", "a"))
	frozen.Forget()
	click, before := at(frozen, "button"), s.goroutines()
	thaw := frozen.Freeze()
	s.agent.Refused(desktop.NotResponding, "click", click)
	s.agent.Refused(desktop.NotResponding, "type_text", on(frozen, "text", "stray"))
	codes := make(chan desktop.Code)
	for range 50 {
		go func() {
			reply, _ := s.agent.Try(t.Context(), "get_window_state", on(frozen))
			codes <- reply.Code()
		}()
	}
	s.types(other, "Still here")
	for range 50 {
		if code := <-codes; code != desktop.NotResponding {
			t.Errorf("a read of the frozen app gave %q", code)
		}
	}
	testdesk.Eventually(t, "the goroutines to end", func() bool { return s.goroutines() < before+15 })
	thaw()
	s.agent.Read(frozen.ID, "Presses: 0")
	if late := frozen.Input(); len(late) > 0 {
		t.Errorf("the app got %+v when it woke", late)
	}
}

func (s scene) goroutines() (n int) {
	s.t.Helper()
	_, rest, _ := strings.Cut(s.hand.Run("status", "--json").Stdout, `"goroutines":`)
	if _, err := fmt.Sscan(strings.ReplaceAll(rest, ",", " "), &n); err != nil {
		s.t.Fatal(err)
	}
	return n
}

func TestCancellingReleasesEveryKeyAndButton(t *testing.T) {
	s := newScene(t)
	p := s.behind(testdesk.GTK4)
	from := p.Where("canvas").Min.Add(image.Pt(10, 60))
	for _, mode := range []string{"background", "foreground"} {
		for tool, args := range map[string]testdesk.Args{
			"type_text": on(p, "role", "textbox", "name", "Notes", "text", strings.Repeat("Ж", 250), "delay_ms", 200),
			"drag":      on(p, "from_x", from.X, "from_y", from.Y, "to_x", from.X+200, "to_y", from.Y, "duration_ms", 10000, "modifier", []string{"ctrl"}),
		} {
			s.run(mode+" "+tool, func(s scene) {
				p, seat, keymap := p.For(s.t), s.Seat(), s.keymap()
				args["delivery_mode"] = mode
				p.Forget()
				ctx, cancel := context.WithCancel(s.t.Context())
				go func() { _, _ = s.agent.Try(ctx, tool, args) }()
				testdesk.Eventually(s.t, "the input to begin", func() bool { return len(p.Events("key_down", "drag")) > 0 })
				cancel()
				s.agent.Do("press_key", on(p, "key", "escape")) // It waits for its turn.
				testdesk.Eventually(s.t, "every key and button to be up", func() bool {
					return len(p.Events("key_down", "drag")) > 0 && len(p.Events("key_down")) == len(p.Events("key_up")) &&
						(tool != "drag" || len(p.Events("button_up")) == 1)
				})
				if n := len(p.Events("key_down", "drag")); n > 200 || s.keymap() != keymap {
					s.t.Errorf("%d events came, or the person's keymap has changed", n)
				}
				s.keeps(seat)
				s.personWorks()
			})
		}
	}
}

// traces describes all that deskhand changes on the server.
func (s scene) traces(windows ...*testdesk.Probe) string {
	s.t.Helper()
	traces := fmt.Sprint(s.Devices(), s.keymap(), strings.Count(s.Output("xprop", "-root"), "deskhand-"))
	for _, w := range windows {
		for id := xproto.Window(w.ID); id != s.Root; {
			tree, err := xproto.QueryTree(s.X, id).Reply()
			input, shapeErr := shape.GetRectangles(s.X, id, shape.SkInput).Reply()
			if err != nil || shapeErr != nil {
				s.t.Fatal(err, shapeErr)
			}
			traces, id = traces+fmt.Sprint(w.Bounds(), input.Rectangles), tree.Parent
		}
	}
	return traces
}

func TestAKilledDaemonLeavesNothingBehind(t *testing.T) {
	s := newScene(t)
	if err := shape.Init(s.X); err != nil {
		t.Fatal(err)
	}
	p := s.behind(testdesk.Qt6)
	cover := s.Cover(p.Bounds())
	s.pad.Activate()
	from := p.Where("canvas").Min.Add(image.Pt(10, 60))
	drag := func(mode string) testdesk.Args {
		return on(p, "from_x", from.X, "from_y", from.Y, "to_x", from.X+200, "to_y", from.Y, "duration_ms", 100,
			"modifier", []string{"shift"}, "delivery_mode", mode)
	}
	calls := []struct {
		tool string
		args testdesk.Args
	}{
		{"type_text", on(p, "role", "textbox", "name", "Name", "text", "Жук 你好", "delay_ms", 20)},
		{"drag", drag("background")},
		{"click", at(p, "dot", "button", "right")},
		{"drag", drag("foreground")},
	}
	random, traces := rand.New(rand.NewPCG(1, 2)), s.traces(p, cover)
	for i := range kills {
		c, pid := calls[i%len(calls)], s.hand.DaemonPID()
		killed := make(chan error)
		time.AfterFunc(time.Duration(random.IntN(120))*time.Millisecond, func() { killed <- syscall.Kill(pid, syscall.SIGKILL) })
		_, _ = s.agent.Try(t.Context(), c.tool, c.args)
		if err := <-killed; err != nil {
			t.Fatal(err)
		}
		if now := s.hand.DaemonPID(); now != 0 && now != pid { // It died before the call, which went to a new one.
			s.hand.Run("stop")
		}
		testdesk.EventuallyEqual(t, "the server after a killed "+c.tool, traces, func() string { return s.traces(p, cover) })
		if seat := s.Seat(); seat.Mask != 0 || len(seat.Held) > 0 {
			t.Fatalf("a killed %s left %+v", c.tool, seat)
		}
		if c.args["delivery_mode"] == "foreground" {
			s.pad.Activate()
		}
		s.personWorks()
		s.types(p, "Next")
	}
	if !slices.ContainsFunc(s.Devices(), func(name string) bool { return strings.HasPrefix(name, "deskhand") }) {
		t.Error("deskhand has no device while it works")
	}
	s.hand.Run("stop")
	if s.traces(p, cover) != traces {
		t.Errorf("stop left the devices %q, or something else", s.Devices())
	}
}
