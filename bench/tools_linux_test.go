package bench

import (
	"encoding/json"
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"deskhand/bench/peer"
	"deskhand/internal/testdesk"
)

// A job is one use of a tool on a probe.
type job struct {
	name, tool string
	element    string // its line in the outline, from its role on
	args       testdesk.Args
	windowless bool
	oursAlone  bool // the peer has no such tool
	prepare    func()
	// done judges an action by the app, and a read by its reply.
	done func(text string, pictures int) bool
}

// A toolBench is a probe and the three ways to reach it.
type toolBench struct {
	*testing.B
	probe, pad *testdesk.Probe
	hand       *testdesk.Deskhand
	agent      *testdesk.Agent
	rival      *peer.Driver
	outline    testdesk.Reply
	acting     bool
}

func (t toolBench) ready(j job) testdesk.Args {
	if j.prepare != nil {
		j.prepare()
	}
	t.pad.Activate()
	t.probe.Forget()
	if time.Sleep(100 * time.Millisecond); t.acting {
		time.Sleep(400 * time.Millisecond) // A click that follows another sooner would have to wait, so as not to be a double click.
	}
	args := testdesk.Args{}
	if !j.windowless {
		args["window_id"] = t.probe.ID
	}
	maps.Copy(args, j.args)
	return args
}

func (t toolBench) ours(j job, call func(testdesk.Args) (text string, pictures int)) time.Duration {
	args := t.ready(j)
	if j.element != "" {
		args["element_index"] = t.outline.Index(j.element)
	}
	var text string
	var pictures int
	took := timed(func() { text, pictures = call(args) })
	if !j.done(text, pictures) {
		t.Fatalf("%s did not do its work: %s\nThe app logged %v", j.name, text, t.probe.Events())
	}
	return took
}

func (t toolBench) overMCP(j job) time.Duration {
	return t.ours(j, func(args testdesk.Args) (string, int) {
		reply := t.agent.Do(j.tool, args)
		return reply.Text, len(reply.Images)
	})
}

func (t toolBench) fromShell(j job) time.Duration {
	return t.ours(j, func(args testdesk.Args) (string, int) {
		text, _ := json.Marshal(args) // They are plain values.
		out := t.hand.Run("call", j.tool, string(text)).Stdout
		return out, strings.Count(out, "\npicture: ")
	})
}

// theirs lets the peer take the foreground if it cannot do the job without.
func (t toolBench) theirs(j job, foreground *bool) (time.Duration, error) {
	var read peer.Reply
	if j.element != "" || j.tool == "zoom" || t.acting {
		read = t.rival.Call("get_window_state", t.probe.Window, nil)
	}
	args := t.ready(j)
	if _, name, ok := strings.Cut(j.element, " "); ok {
		args["element_token"] = read.Token(name)
	}
	if *foreground {
		args["delivery_mode"] = "foreground"
	}
	if !j.windowless {
		args["pid"] = t.probe.PID()
	}
	reply := t.rival.Send(j.tool, args)
	time.Sleep(50 * time.Millisecond)
	if !reply.IsError && j.done(reply.Text+string(reply.Structured), len(reply.Images)) {
		return reply.Took, nil
	}
	*foreground = t.acting
	return 0, fmt.Errorf("%s: %s", j.name, reply.Text)
}

// race adds a row for each job, and returns the races of those that the peer has.
func (t toolBench) race(jobs []job) (races []race) {
	const rounds = 3
	for _, j := range jobs {
		var shell []time.Duration
		foreground := false
		r := alternate(t.B, rounds, func() time.Duration {
			shell = append(shell, t.fromShell(j))
			return t.overMCP(j)
		}, func() (time.Duration, error) {
			if j.oursAlone {
				return 0, nil
			}
			return t.theirs(j, &foreground)
		})
		compare(t.B, fmt.Sprintf("%s: %s", j.name, t.probe.Toolkit), r, 3, 0)
		line := &table[len(table)-1]
		if line.ours += " (shell " + ms(median(shell[1:])) + ")"; j.oursAlone {
			line.theirs = ""
		}
		races = append(races, r)
	}
	return races
}

func (t toolBench) reads() []job {
	has := func(want string) func(string, int) bool {
		return func(text string, _ int) bool { return strings.Contains(text, want) }
	}
	pictured := func(_ string, pictures int) bool { return pictures == 1 }
	jobs := []job{
		{name: "Outline alone", tool: "get_window_state", args: testdesk.Args{"capture_mode": "ax"}, done: has("Agree")},
		{name: "Picture alone", tool: "get_window_state", args: testdesk.Args{"capture_mode": "vision"}, done: pictured},
		{name: "Query", tool: "get_window_state", args: testdesk.Args{"query": "Agree"}, done: has("Agree")},
		{name: "`zoom`", tool: "zoom", args: testdesk.Args{"x1": 20, "y1": 20, "x2": 300, "y2": 200}, done: pictured},
		{name: "`wait_for`", tool: "wait_for", args: testdesk.Args{"text": "Agree"}, oursAlone: true, done: has("Agree")},
	}
	if t.probe.Toolkit == testdesk.Chromium {
		return append(jobs, job{name: "`page` text", tool: "page", args: testdesk.Args{"action": "get_text"}, done: has("Agree")})
	}
	for _, tool := range [][2]string{
		{"list_windows", fmt.Sprint(t.probe.ID)}, {"get_accessibility_tree", fmt.Sprint(t.probe.PID())},
		{"list_apps", "Mousepad"}, {"get_screen_size", "1920"}, {"get_cursor_position", "x"},
	} {
		jobs = append(jobs, job{name: "`" + tool[0] + "`", tool: tool[0], windowless: true, done: has(tool[1])})
	}
	return jobs
}

func (t toolBench) actions() []job {
	p := t.probe
	logged := func(kind, subject string) func(string, int) bool {
		return func(string, int) bool {
			p.State()
			return slices.ContainsFunc(p.Events(kind), func(e testdesk.Event) bool { return e.Widget == subject || e.Value == subject })
		}
	}
	named := func(want string) func(string, int) bool {
		return func(string, int) bool { return p.State().Name == want }
	}
	fill := func(text string) func() {
		return func() { p.SetText("name", text); p.FocusWidget("name") }
	}
	button, canvas, list := testdesk.Middle(p.Where("button")), p.Where("canvas").Min.Add(image.Pt(10, 10)), testdesk.Middle(p.Where("list"))
	scrolled, wheel := 0, testdesk.Args{"x": list.X, "y": list.Y, "amount": 1}
	toAndFro := func() {
		scrolled = p.State().Scroll
		wheel["direction"] = map[bool]string{true: "up", false: "down"}[scrolled > 0]
	}
	const name = `textbox "Name"`
	jobs := []job{
		{name: "Pixel click", tool: "click", args: testdesk.Args{"x": button.X, "y": button.Y}, done: logged("click", "button")},
		{name: "`double_click`", tool: "double_click", args: testdesk.Args{"x": canvas.X, "y": canvas.Y},
			prepare: func() { time.Sleep(400 * time.Millisecond) }, done: logged("double_click", "canvas")},
		{name: "`press_key`", tool: "press_key", args: testdesk.Args{"key": "x"}, prepare: fill(""), done: named("x")},
		{name: "`hotkey`", tool: "hotkey", args: testdesk.Args{"keys": []string{"ctrl", "a"}}, prepare: fill("old"), done: logged("key_down", "a")},
		{name: "`type_text`, 20 characters", tool: "type_text", element: name, args: testdesk.Args{"text": "Ada Lovelace, London"}, prepare: fill(""), done: named("Ada Lovelace, London")},
		{name: "`set_value`", tool: "set_value", element: name, args: testdesk.Args{"value": "new"}, prepare: fill("old"), done: named("new")},
		{name: "`scroll`", tool: "scroll", args: wheel, prepare: toAndFro, done: func(string, int) bool { return p.State().Scroll != scrolled }},
		{name: "`drag`", tool: "drag", args: testdesk.Args{"from_x": canvas.X, "from_y": canvas.Y, "to_x": canvas.X + 40, "to_y": canvas.Y + 10}, done: logged("drag", "canvas")},
	}
	if p.Toolkit != testdesk.Chromium {
		jobs = append(jobs, job{name: "`invoke_menu`", tool: "invoke_menu", args: testdesk.Args{"path": []string{"File", "Recent", "First"}}, done: logged("menu", "First")})
	}
	return jobs
}

// BenchmarkTools times the other tools that read or act, through MCP and from a
// shell, while the person has the focus.
func BenchmarkTools(b *testing.B) {
	var reads, actions []race
	for _, toolkit := range []testdesk.Toolkit{testdesk.GTK3, testdesk.Chromium} {
		b.Run(string(toolkit), func(b *testing.B) {
			desk := testdesk.Start(b)
			t := toolBench{B: b, probe: desk.Probe(toolkit, testdesk.ProbeOptions{Rows: 40}), pad: desk.Pad(), hand: desk.Deskhand(), rival: peer.Start(b, desk)}
			t.agent = t.hand.Connect()
			t.outline = t.agent.Read(t.probe.ID, `button "Press"`)
			reads = append(reads, t.race(t.reads())...)
			t.acting = true
			actions = append(actions, t.race(t.actions())...)
		})
	}
	summarize("Other reads", reads, 10)
	summarize("Other actions", actions, 10)
}
