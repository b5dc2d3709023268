package bench

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"deskhand/bench/peer"
	"deskhand/internal/testdesk"
)

// A side is one way to call the tools: deskhand over MCP or from a shell, or the peer.
type side struct {
	call   func(tool string, args testdesk.Args) string                  // it returns the reply's text
	timed  func(tool string, args testdesk.Args) (string, time.Duration) // if set, it makes the call that counts
	theirs bool
}

// A chore is a use of a tool that needs more preparation than a [job] can have, such as
// an app to end, or a recording of the side's own.
type chore struct {
	tool      string
	reads     bool
	oursAlone bool
	// awaited counts the time until the X server shows the outcome, if a side replies before that.
	awaited bool
	// app is the process that the call asks, if any. Its time is in the floor.
	app int
	// starts, if set, returns the process that the call started, whose time is in the floor.
	starts func() int
	// prepare runs before each round, and returns the arguments and what judges the round.
	prepare func(side) (testdesk.Args, func(reply string) bool)
}

// A choreBench is a desktop on which the person has the focus, and its sides.
type choreBench struct {
	desk  *testdesk.Desk
	pad   *testdesk.Probe
	hand  *testdesk.Deskhand
	agent *testdesk.Agent
	rival *peer.Driver
}

func newChoreBench(b *testing.B, settings string) choreBench {
	b.Helper()
	desk := testdesk.Start(b)
	hand := desk.Deskhand().Configure(settings)
	return choreBench{desk, desk.Pad(), hand, hand.Connect(), peer.Start(b, desk)}
}

func (t choreBench) mcp() side {
	return side{call: func(tool string, args testdesk.Args) string { return t.agent.Call(tool, args).Text }}
}

func (t choreBench) shell() side {
	return side{call: func(tool string, args testdesk.Args) string {
		encoded, _ := json.Marshal(args) // They are plain values.
		return t.hand.Run("call", tool, string(encoded)).Stdout
	}}
}

func (t choreBench) peer() side {
	return side{theirs: true, call: func(tool string, args testdesk.Args) string {
		reply := t.rival.Send(tool, args)
		return reply.Text + string(reply.Structured)
	}}
}

// round times one call by a side, and fails if it did not do its work.
func (t choreBench) round(c chore, s side) (time.Duration, error) {
	const lateness = 3 * time.Second
	args, done := c.prepare(s)
	if t.desk.Active() != t.pad.ID {
		t.pad.Activate()
	}
	time.Sleep(brief)
	var text string
	var took time.Duration
	if s.timed != nil {
		text, took = s.timed(c.tool, args)
	} else {
		took = timed(func() { text = s.call(c.tool, args) })
	}
	start := time.Now().Add(-took)
	for end := time.Now().Add(lateness); !done(text); {
		if c.reads || time.Now().After(end) {
			return 0, fmt.Errorf("%s did not do its work: %s", c.tool, text)
		}
		if time.Sleep(time.Millisecond); c.awaited {
			took = time.Since(start)
		}
	}
	return took, nil
}

// race runs a chore and adds its row, and its race to one of two leagues.
func (t choreBench) race(b *testing.B, c chore, reads, acts *league) (r race) {
	b.Helper()
	b.Run(c.tool, func(b *testing.B) {
		t.agent, t.rival = t.agent.For(b), t.rival.For(b)
		ours := func(s side) time.Duration {
			took, err := t.round(c, s)
			if err != nil {
				b.Fatal(err)
			}
			return took
		}
		watch := clock{b: b, hand: t.hand, agent: t.agent, app: c.app}
		var shell []time.Duration
		r = alternate(b, rounds, func() time.Duration {
			shell = append(shell, ours(t.shell()))
			mcp := t.mcp()
			mcp.timed = func(tool string, args testdesk.Args) (string, time.Duration) {
				reply, took := watch.do(tool, args)
				return reply.Text, took
			}
			took := ours(mcp)
			if c.starts != nil {
				last := &watch.floors[len(watch.floors)-1]
				*last = min(*last+watch.mainTime(c.starts()), took)
			}
			return took
		}, func() (time.Duration, error) {
			if c.oursAlone {
				return 0, nil
			}
			return t.round(c, t.peer())
		})
		league := acts
		if r = watch.judge(r); c.reads {
			league = reads
		}
		compare(b, "`"+c.tool+"`", league.add(r), 3, 0)
		line := &table[len(table)-1]
		if line.ours += " (shell " + ms(median(shell[1:])) + ")"; c.oursAlone {
			line.theirs = ""
		}
	})
	return r
}

// BenchmarkChores times the tools that [BenchmarkTools] and the memory's benchmarks leave out.
func BenchmarkChores(b *testing.B) {
	b.Run("desktop", func(b *testing.B) {
		t := newChoreBench(b, "")
		probe := t.desk.Probe(testdesk.GTK3, testdesk.ProbeOptions{Rows: 10})
		t.agent.Read(probe.ID, `button "Press"`)
		for _, c := range append(t.windowChores(probe), t.appChores()...) {
			t.race(b, c, &observing, &acting)
		}
	})
	b.Run("state", func(b *testing.B) {
		t := newChoreBench(b, "")
		var races []race
		for _, c := range t.stateChores() {
			races = append(races, t.race(b, c, &readingState, &settingState))
		}
		summarize("Tools that touch no window", races, 10)
	})
	b.Run("memory", func(b *testing.B) {
		t := newChoreBench(b, "memory = true\ninterval_seconds = 2")
		const words = "Pack my box with five dozen liquor jugs"
		t.pad.SetText("notes", words)
		_, rest, _ := strings.Cut(t.agent.Await("screen_search", testdesk.Args{"query": "liquor"}, "[entry ").Text, "[entry ")
		entry, _, _ := strings.Cut(rest, "]")
		t.race(b, chore{tool: "screen_get", reads: true, oursAlone: true, prepare: answers(testdesk.Args{"entry": json.Number(entry)}, words)}, &readingState, nil)
	})
}

// answers prepares a call whose reply must have a text.
func answers(args testdesk.Args, want string) func(side) (testdesk.Args, func(string) bool) {
	return func(side) (testdesk.Args, func(string) bool) {
		return args, func(reply string) bool { return strings.Contains(reply, want) }
	}
}
