package bench

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"deskhand/internal/testdesk"
)

func replyHas(want string, pictures int) func() judge {
	return func() judge {
		return func(text string, got int) bool { return strings.Contains(text, want) && got >= pictures }
	}
}

// reads returns the reads of a window that shows the word, and in which stir changes a small
// part before each. The peer ignores capture_mode, and has its own arguments to leave out a half.
func reads(word string, stir func()) []job {
	const read = "get_window_state"
	has := func(want string, pictures int) func() judge {
		return func() judge { stir(); return replyHas(want, pictures)() }
	}
	return []job{
		{name: "Tree and picture", tool: read, prepare: has(word, 1)},
		{name: "Outline alone", tool: read, args: testdesk.Args{"capture_mode": "ax"}, peerArgs: testdesk.Args{"include_screenshot": false}, prepare: has(word, 0)},
		{name: "Picture alone", tool: read, args: testdesk.Args{"capture_mode": "vision"}, peerArgs: testdesk.Args{"include_accessibility_tree": false}, prepare: has("", 1)},
		{name: "Query", tool: read, args: testdesk.Args{"query": word}, prepare: has(word, 1)},
		{name: "`zoom`", tool: "zoom", args: testdesk.Args{"x1": 20, "y1": 20, "x2": 300, "y2": 200}, prepare: has("", 1)},
		{name: "`wait_for`", tool: "wait_for", args: testdesk.Args{"text": word}, oursAlone: true, prepare: has(word, 0)},
	}
}

func probeReads(p *testdesk.Probe) []job {
	return reads("Agree", func() { p.SetText("notes", time.Now().Format(time.StampMilli)) })
}

// desktopReads returns the reads that name no window, on a desktop that has w.
func desktopReads(w testdesk.Window) (jobs []job) {
	for _, tool := range [][2]string{
		{"list_windows", fmt.Sprint(w.ID)}, {"get_accessibility_tree", fmt.Sprint(w.PID())},
		{"list_apps", "Mousepad"}, {"get_screen_size", "1920"}, {"get_cursor_position", "x"},
	} {
		jobs = append(jobs, job{name: "`" + tool[0] + "`", tool: tool[0], windowless: true, prepare: replyHas(tool[1], 0)})
	}
	return jobs
}

// actions names and marks jobs that act.
func actions(jobs ...job) []job {
	for i, j := range jobs {
		jobs[i].acts, jobs[i].name = true, "`"+j.tool+"`"
		if j.tool == "click" {
			jobs[i].name = map[bool]string{true: "Pixel click", false: "Element click"}[j.element == ""]
		}
	}
	return jobs
}

func at(p image.Point) testdesk.Args { return testdesk.Args{"x": p.X, "y": p.Y} }

func between(from, to image.Point) testdesk.Args {
	return testdesk.Args{"from_x": from.X, "from_y": from.Y, "to_x": to.X, "to_y": to.Y}
}

// each returns a turn for each value of an argument.
func each(name string, values ...any) (turns []testdesk.Args) {
	for _, value := range values {
		turns = append(turns, testdesk.Args{name: value})
	}
	return turns
}

func scrolling(p image.Point, prepare func() judge) job {
	return job{tool: "scroll", args: testdesk.Args{"x": p.X, "y": p.Y, "amount": 1}, turns: each("direction", "down", "up"), prepare: prepare}
}

const twentyCharacters = "Ada Lovelace, London"

func probeSubjects() (subjects []subject) {
	for _, toolkit := range []testdesk.Toolkit{testdesk.GTK3, testdesk.Chromium, testdesk.Firefox} {
		subjects = append(subjects, subject{string(toolkit), func(desk *testdesk.Desk, agent *testdesk.Agent) (testdesk.Window, []job) {
			p := desk.Probe(toolkit, testdesk.ProbeOptions{Rows: 40})
			agent.Read(p.ID, `button "Press"`)
			own := []job{{name: "`page` text", tool: "page", args: testdesk.Args{"action": "get_text"}, prepare: replyHas("Agree", 0)}}
			if toolkit == testdesk.GTK3 {
				own = desktopReads(p.Window)
			}
			return p.Window, slices.Concat(probeReads(p), own, probeActions(p, agent))
		}})
	}
	return subjects
}

// glide returns how long the probe's list keeps moving after one notch of the wheel.
func glide(p *testdesk.Probe, agent *testdesk.Agent) time.Duration {
	args := at(testdesk.Middle(p.Where("list")))
	args["window_id"], args["amount"], args["direction"] = p.ID, 1, "down"
	time.Sleep(thought)
	var first, last time.Time
	place, done := p.State().Scroll, make(chan struct{})
	go func() {
		defer close(done)
		_, _ = agent.Try(context.Background(), "scroll", args) // Without it nothing moves, and the time is zero.
	}()
	for {
		select {
		case <-done:
			return last.Sub(first)
		case <-time.After(5 * time.Millisecond):
		}
		if now := p.State().Scroll; now != place {
			place, last = now, time.Now()
			first = cmp.Or(first, last)
		}
	}
}

// probeActions are judged by the probe's log and state.
func probeActions(p *testdesk.Probe, agent *testdesk.Agent) []job {
	fill := func(text string) {
		p.FocusWidget("name")
		p.SetText("name", "…") // A new text drops the selection.
		p.SetText("name", text)
	}
	logs := func(kind, subject string) func() judge {
		return func() judge {
			if p.Forget(); kind == "key_down" {
				fill("old")
			}
			return func(string, int) bool {
				p.State()
				return slices.ContainsFunc(p.Events(kind), func(e testdesk.Event) bool { return e.Widget == subject || e.Value == subject })
			}
		}
	}
	turns := func(from, to string) func() judge {
		return func() judge {
			fill(from)
			return func(string, int) bool { return p.State().Name == to }
		}
	}
	scrolls := func() judge {
		before := p.State().Scroll
		return func(string, int) bool { return p.State().Scroll != before }
	}
	const name = `textbox "Name"`
	canvas := p.Where("canvas").Min.Add(image.Pt(10, 10))
	scroll := scrolling(testdesk.Middle(p.Where("list")), scrolls)
	scroll.animation = func() time.Duration { return glide(p, agent) }
	jobs := []job{
		{tool: "click", args: at(testdesk.Middle(p.Where("button"))), prepare: logs("click", "button")},
		{tool: "double_click", args: at(canvas), prepare: logs("double_click", "canvas")},
		scroll,
		{tool: "drag", args: between(canvas, canvas.Add(image.Pt(40, 10))), prepare: logs("drag", "canvas")},
		{tool: "press_key", args: testdesk.Args{"key": "x"}, prepare: turns("", "x")},
		{tool: "hotkey", args: testdesk.Args{"keys": []string{"ctrl", "a"}}, prepare: logs("key_down", "a")},
		{tool: "type_text", element: name, args: testdesk.Args{"text": twentyCharacters}, prepare: turns("", twentyCharacters)},
		{tool: "set_value", element: name, args: testdesk.Args{"value": "new"}, prepare: turns("old", "new")},
	}
	if p.Toolkit == testdesk.Firefox { // BenchmarkClick has the others.
		jobs = append(jobs, job{tool: "click", element: `button "Press"`, prepare: logs("click", "button")})
	}
	if p.Toolkit == testdesk.GTK3 {
		jobs = append(jobs, job{tool: "invoke_menu", args: testdesk.Args{"path": []string{"File", "Recent", "First"}}, prepare: logs("menu", "First")})
	}
	return actions(jobs...)
}
