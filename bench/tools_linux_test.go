package bench

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"deskhand/bench/peer"
	"deskhand/e2e/mockdsh"
	"deskhand/internal/testdesk"
)

// A job is one use of a tool on a window.
type job struct {
	name, tool string
	acts       bool
	element    string // its line in the outline, from its role on
	args       testdesk.Args
	turns      []testdesk.Args // are added to args one after the other, so that each round changes something
	peerArgs   testdesk.Args   // if not nil, the peer's words for args
	windowless bool
	oursAlone  bool // the peer has no such tool
	// animation, if set, measures how long the app takes to draw the effect.
	animation func() time.Duration
	// prepare runs before each round, and returns what judges it: an action by the
	// app, and a read by its reply.
	prepare func() judge
}

type judge func(text string, pictures int) bool

// A subject is an app, and the jobs for it once it is open.
type subject struct {
	name string
	open func(*testdesk.Desk, *testdesk.Agent) (testdesk.Window, []job)
}

// A toolBench is a window, the four ways to reach it and the job at hand.
type toolBench struct {
	*testing.B
	job
	turn int

	window testdesk.Window
	pad    *testdesk.Probe
	hand   *testdesk.Deskhand
	agent  *testdesk.Agent
	plugin *mockdsh.Host
	rival  *peer.Driver
}

const (
	rounds = 3
	// thought stands for a model's time between two calls. By its end deskhand has
	// stopped reading the window at rest, which would take the app's time from the peer.
	thought = 600 * time.Millisecond
	// brief comes in its place before a call from the shell or the plugin.
	brief = 50 * time.Millisecond
)

// round times one call, which comes after a read and a pause as an agent's does.
// It fails if the call did not do its work.
func (t *toolBench) round(pause time.Duration, call func(testdesk.Args) (text string, pictures int, took time.Duration)) (time.Duration, error) {
	done := t.prepare()
	t.pad.Activate()
	args := testdesk.Args{}
	if !t.windowless {
		args["window_id"] = t.window.ID
		if read := t.agent.Do("get_window_state", testdesk.Args{"window_id": t.window.ID, "capture_mode": "ax"}); t.element != "" {
			args["element_index"] = read.Index(t.element)
		}
	}
	if maps.Copy(args, t.args); len(t.turns) > 0 {
		maps.Copy(args, t.turns[t.turn%len(t.turns)])
	}
	// A press that follows another sooner would have to wait, so as not to add to it.
	pause = max(pause, map[string]time.Duration{"click": thought, "drag": thought, "double_click": 850 * time.Millisecond}[t.tool])
	time.Sleep(pause)
	text, pictures, took := call(args)
	for end := time.Now().Add(500 * time.Millisecond); !done(text, pictures); time.Sleep(50 * time.Millisecond) {
		if !t.acts || time.Now().After(end) {
			return 0, fmt.Errorf("%s did not do its work: %s", t.name, text)
		}
	}
	t.turn++
	return took, nil
}

// ours returns the median of a route to deskhand.
func (t *toolBench) ours(pause time.Duration, call func(testdesk.Args) (string, int, time.Duration)) time.Duration {
	times := make([]time.Duration, rounds)
	for i := range times {
		var err error
		if times[i], err = t.round(pause, call); err != nil {
			t.Fatal(err)
		}
	}
	return median(times)
}

func (t *toolBench) fromShell(args testdesk.Args) (text string, pictures int, took time.Duration) {
	encoded, _ := json.Marshal(args) // They are plain values.
	took = timed(func() { text = t.hand.Run("call", t.tool, string(encoded)).Stdout })
	return text, strings.Count(text, "\npicture: "), took
}

// pluginAction returns computer_use's action for the job, or "" if it has none.
func (t *toolBench) pluginAction() string {
	if t.args["capture_mode"] != nil {
		return ""
	}
	return map[string]string{
		"list_windows": "windows", "get_window_state": "observe", "click": "click", "type_text": "type", "press_key": "key", "scroll": "scroll",
	}[t.tool]
}

func (t *toolBench) throughPlugin(args testdesk.Args) (text string, pictures int, took time.Duration) {
	const mostPixels = 640_000 // of a picture that DSH takes
	size := t.window.Bounds().Size()
	scale := min(1, math.Sqrt(mostPixels/float64(size.X*size.Y)))
	worded := testdesk.Args{"action": t.pluginAction()}
	for name, value := range args {
		switch number, _ := value.(int); name {
		case "window_id":
			worded["windowId"], worded["pid"] = value, t.window.PID()
		case "element_index":
			worded["elementToken"] = fmt.Sprint(value)
		case "x", "y":
			worded[name] = float64(number) * scale
		default:
			worded[name] = value
		}
	}
	var result mockdsh.Result
	took = timed(func() { result = t.plugin.Call("computer_use", worded) })
	return result.Text + result.Error, min(len(result.Picture), 1), took
}

// theirs returns a round of the peer. Once that has failed it does as its replies
// advise: it takes the foreground, or more time for a tree. The read that it needs for tokens and pixels is not timed.
func (t *toolBench) theirs() func() (time.Duration, error) {
	var read peer.Reply
	unhurried := testdesk.Args{"timeout_ms": 15_000, "max_elements": 5000}
	_, name, _ := strings.Cut(t.element, `"`)
	if name = `"` + name; t.tool == "zoom" || t.acts && (t.element != "" || !slices.Contains([]string{"press_key", "hotkey", "invoke_menu"}, t.tool)) {
		if read = t.rival.Call("get_window_state", t.window, nil); t.element != "" && read.Token(name) == "" {
			read = t.rival.Call("get_window_state", t.window, unhurried)
		}
	}
	var more testdesk.Args
	call := func(args testdesk.Args) (string, int, time.Duration) {
		if t.peerArgs != nil {
			args = maps.Clone(t.peerArgs)
			args["window_id"] = t.window.ID
		}
		if t.element != "" {
			delete(args, "element_index")
			args["element_token"] = read.Token(name)
		}
		if maps.Copy(args, more); !t.windowless {
			args["pid"] = t.window.PID()
		}
		reply := t.rival.Send(t.tool, args)
		return reply.Text + string(reply.Structured), len(reply.Images), reply.Took
	}
	return func() (time.Duration, error) {
		took, err := t.round(thought, call)
		switch {
		case err == nil || more != nil:
			return took, err
		case t.tool == "get_window_state":
			more = unhurried
		case t.acts && t.tool != "invoke_menu":
			more = testdesk.Args{"delivery_mode": "foreground"}
		}
		return t.round(thought, call)
	}
}

// race runs the job and adds its row.
func (t *toolBench) race(app string) race {
	watch := clock{b: t.B, hand: t.hand, agent: t.agent}
	if !t.windowless {
		watch.app = t.window.PID()
	}
	r := race{ours: t.ours(thought, func(args testdesk.Args) (string, int, time.Duration) {
		reply, took := watch.do(t.tool, args)
		return reply.Text, len(reply.Images), took
	})}
	others := "shell " + ms(t.ours(brief, t.fromShell))
	if t.pluginAction() != "" {
		others += ", DSH " + ms(t.ours(brief, t.throughPlugin))
	}
	if !t.oursAlone {
		r.theirs = t.peerMedian()
	}
	league := &observing
	if t.acts {
		league = &acting
	}
	if r = watch.judge(r); t.animation != nil {
		r.floor = min(max(r.floor, t.animation()), r.ours)
	}
	league.add(r)
	compare(t.B, t.name+": "+app, r, 3, 0)
	line := &table[len(table)-1]
	if line.ours += " (" + others + ")"; t.oursAlone {
		line.theirs = ""
	}
	return r
}

// peerMedian is zero if the peer fails in most rounds.
func (t *toolBench) peerMedian() time.Duration {
	var times []time.Duration
	for round, failures := t.theirs(), 0; len(times) < rounds; {
		took, err := round()
		if err == nil {
			times = append(times, took)
		} else if failures++; 2*failures > rounds {
			t.Logf("cua-driver failed: %.300v", err)
			return 0
		}
	}
	return median(times)
}

// BenchmarkTools times each tool that reads or acts, through MCP, from a shell and
// through the DSH plugin, while the person has the focus.
func BenchmarkTools(b *testing.B) {
	var informed []race // of actions, each with the read that the peer needs to see its effect
	for _, s := range append(probeSubjects(), appSubjects()...) {
		b.Run(s.name, func(b *testing.B) {
			desk := testdesk.Start(b)
			t := toolBench{hand: desk.Deskhand(), rival: peer.Start(b, desk)}
			t.agent, t.plugin = t.hand.Connect(), mockdsh.Start(b, t.hand, mockdsh.Options{})
			window, jobs := s.open(desk, t.agent)
			t.window, t.pad = window, desk.Pad()
			var peerRead time.Duration
			for _, j := range jobs {
				b.Run(strings.Trim(j.name, "`"), func(b *testing.B) {
					t := t
					t.B, t.job, t.agent, t.rival = b, j, t.agent.For(b), t.rival.For(b)
					switch r := t.race(s.name); {
					case j.args["capture_mode"] == "ax":
						peerRead = r.theirs
					case j.acts && r.theirs > 0 && peerRead > 0:
						informed = append(informed, race{ours: r.ours, theirs: r.theirs + peerRead})
					}
				})
			}
		})
	}
	summarize("These actions, if cua-driver then reads the outline to see their effect", informed, 10)
}
