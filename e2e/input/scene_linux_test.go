package input

import (
	"image"
	"slices"
	"strings"
	"testing"

	"deskhand/internal/sandbox"
	"deskhand/internal/testdesk"
)

// A scene is a desktop with the person's pad and a connected agent.
type scene struct {
	*testdesk.Desk
	t     *testing.T
	hand  *testdesk.Deskhand
	agent *testdesk.Agent
	pad   *testdesk.Probe
}

func newScene(t *testing.T, options ...sandbox.Options) scene {
	t.Helper()
	desk := testdesk.Start(t, options...)
	hand := desk.Deskhand()
	return scene{desk, t, hand, hand.Connect(), desk.Pad()}
}

func (s scene) run(name string, test func(scene)) {
	s.t.Run(name, func(t *testing.T) { test(scene{s.For(t), t, s.hand, s.agent.For(t), s.pad.For(t)}) })
}

// each runs a test with a probe of each toolkit in turn.
func (s scene) each(toolkits []testdesk.Toolkit, test func(scene, *testdesk.Probe)) {
	for _, toolkit := range toolkits {
		s.run(string(toolkit), func(s scene) { test(s, s.behind(toolkit)) })
	}
}

// behind starts a probe and turns the person back to their pad.
func (s scene) behind(toolkit testdesk.Toolkit, env ...string) *testdesk.Probe {
	s.t.Helper()
	p := s.Probe(toolkit, testdesk.ProbeOptions{Rows: 10, Env: env})
	p.Move(image.Pt(60, 80))
	s.agent.Read(p.ID, `textbox "Notes"`)
	s.pad.Activate()
	s.pad.Forget()
	p.Forget()
	return p
}

// on returns the arguments for a probe's window; pairs are names and values.
func on(p *testdesk.Probe, pairs ...any) testdesk.Args {
	args := testdesk.Args{"window_id": p.ID}
	for pair := range slices.Chunk(pairs, 2) {
		args[pair[0].(string)] = pair[1]
	}
	return args
}

// at returns the arguments for the middle of a widget.
func at(p *testdesk.Probe, widget string, pairs ...any) testdesk.Args {
	spot := testdesk.Middle(p.Where(widget))
	return on(p, append(pairs, "x", spot.X, "y", spot.Y)...)
}

// types checks that text arrives exactly in the field "Notes", and is confirmed.
func (s scene) types(p *testdesk.Probe, text string) {
	s.t.Helper()
	p.SetText("notes", "")
	s.agent.Read(p.ID, `textbox "Notes" = ""`)
	reply := s.agent.Do("type_text", on(p, "role", "textbox", "name", "Notes", "text", text))
	if got := p.State().Notes; got != text || !strings.Contains(reply.Text, ": confirmed") {
		s.t.Fatalf("the field holds %q, want %q, after:\n%s", got, text, reply.Text)
	}
}

// personWorks checks that the person's keys and clicks reach their pad.
func (s scene) personWorks() {
	s.t.Helper()
	s.pad.SetText("notes", "")
	s.pad.Forget()
	person := s.Person()
	person.Type("Mine")
	testdesk.EventuallyEqual(s.t, "the person's text", "Mine", func() string { return s.pad.State().Notes })
	person.Click(testdesk.Middle(s.pad.Bounds()))
	s.pad.Await("button_up", "")
}

func (s scene) keeps(seat testdesk.Seat) {
	s.t.Helper()
	testdesk.EventuallyEqual(s.t, "the person's seat", seat, s.Seat)
}
