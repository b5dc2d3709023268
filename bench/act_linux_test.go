package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"deskhand/bench/peer"
	"deskhand/internal/testdesk"
)

// A stage is a probe that both sides work on while the person has the focus.
type stage struct {
	probe   *testdesk.Probe
	pad     *testdesk.Probe
	watch   *clock
	rival   *peer.Driver
	outline testdesk.Reply
}

func newStage(b *testing.B, toolkit testdesk.Toolkit) stage {
	b.Helper()
	desk := testdesk.Start(b)
	s := stage{probe: desk.Probe(toolkit, testdesk.ProbeOptions{Rows: 10}), pad: desk.Pad()}
	hand := desk.Deskhand()
	s.watch, s.rival = &clock{b: b, hand: hand, agent: hand.Connect(), app: s.probe.PID()}, peer.Start(b, desk)
	s.outline = s.watch.agent.Read(s.probe.ID, `button "Press"`)
	return s
}

// ours times a tool on an element.
func (s stage) ours(tool, element string, args testdesk.Args) (reply testdesk.Reply, took time.Duration) {
	args["window_id"], args["element_index"] = s.probe.ID, s.outline.Index(element)
	s.pause()
	return s.watch.do(tool, args)
}

// theirs times a tool of the peer on an element, and checks its outcome. The
// read that the peer needs first is not timed.
func (s stage) theirs(tool, element string, args testdesk.Args, done func(testdesk.State) bool) (time.Duration, error) {
	args["element_token"] = s.rival.Call("get_window_state", s.probe.Window, nil).Token(element)
	s.pause()
	reply := s.rival.Call(tool, s.probe.Window, args)
	time.Sleep(100 * time.Millisecond)
	if !done(s.probe.State()) {
		return 0, fmt.Errorf("the app saw nothing or the wrong thing: %s", reply.Text)
	}
	return reply.Took, nil
}

// pause stands for the time that a model takes between two calls.
func (s stage) pause() {
	s.pad.Activate()
	time.Sleep(500 * time.Millisecond)
}

// BenchmarkClick times an element click until deskhand has said what changed.
// The peer's reply does not say that.
func BenchmarkClick(b *testing.B) {
	for _, toolkit := range []testdesk.Toolkit{testdesk.GTK3, testdesk.GTK4, testdesk.Qt6, testdesk.Chromium} {
		b.Run(string(toolkit), func(b *testing.B) {
			s := newStage(b, toolkit)
			r := alternate(b, 7, func() time.Duration {
				want := s.probe.State().Presses + 1
				reply, took := s.ours("click", `button "Press"`, testdesk.Args{})
				if got := s.probe.State().Presses; got != want || !strings.Contains(reply.Text, fmt.Sprint("Presses: ", want)) {
					b.Fatalf("the app counts %d presses, want %d, after:\n%s", got, want, reply.Text)
				}
				return took
			}, func() (time.Duration, error) {
				want := s.probe.State().Presses + 1
				return s.theirs("click", `button "Press"`, testdesk.Args{}, func(got testdesk.State) bool { return got.Presses == want })
			})
			compare(b, "Element click: "+string(toolkit), acting.add(s.watch.judge(r)), 4, 0)
		})
	}
}

// BenchmarkType times 200 characters into Chromium. deskhand stays in the
// background, and the peer takes the foreground because it must.
func BenchmarkType(b *testing.B) {
	s := newStage(b, testdesk.Chromium)
	text := strings.Repeat("Pack my box with five dozen liquor jugs.", 5)
	r := alternate(b, 5, func() time.Duration {
		s.probe.SetText("notes", "")
		reply, took := s.ours("type_text", `textbox "Notes"`, testdesk.Args{"text": text})
		if got := s.probe.State().Notes; got != text {
			b.Fatalf("the field holds %q after:\n%s", got, reply.Text)
		}
		return took
	}, func() (time.Duration, error) {
		s.probe.SetText("notes", "")
		args := testdesk.Args{"text": text, "delivery_mode": "foreground"}
		return s.theirs("type_text", `"Notes"`, args, func(got testdesk.State) bool { return got.Notes == text })
	})
	compare(b, "Type 200 characters: Chromium", acting.add(s.watch.judge(r)), 8, 0)
}
