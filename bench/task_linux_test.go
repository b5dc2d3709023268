package bench

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"deskhand/bench/peer"
	"deskhand/internal/testdesk"
)

// A bill is what work has put into a model's context.
type bill struct{ calls, text, pictures, done, toolList, fewest int }

// add returns the reply's text.
func (c *bill) add(text string, images [][]byte) string {
	c.calls, c.text, c.pictures = c.calls+1, c.text+len(text), c.pictures+len(images)
	return text
}

// screens cuts steps after each menu command, whose dialog an agent has yet to see.
func screens(steps []testdesk.Args) (all [][]testdesk.Args) {
	start := 0
	for i, step := range steps {
		if step["tool"] == "invoke_menu" || i == len(steps)-1 {
			all, start = append(all, steps[start:i+1]), i+1
		}
	}
	return all
}

// shows reports whether a reply has every element that the steps name. Menu
// commands and the addresses of cells count as common knowledge.
func shows(reply string, steps []testdesk.Args) bool {
	return !slices.ContainsFunc(steps, func(step testdesk.Args) bool {
		args, _ := step["args"].(testdesk.Args)
		name, _ := args["name"].(string)
		return name != "" && !cellAddress.MatchString(name) && !strings.Contains(reply, `"`+name)
	})
}

var cellAddress = regexp.MustCompile(`^[A-Z][0-9]$`)

// appOf returns the name that a person would call a task's app by.
func appOf(task testdesk.Task) string { return strings.ToLower(task.Name) }

// byUs reads the window by its app's name and sends a batch for each screen. It
// reads again only if the reply before has not shown what the batch names.
func (c *bill) byUs(b *testing.B, task testdesk.Task) {
	desk := testdesk.Start(b)
	job, agent := task.Start(desk), desk.Deskhand().Connect()
	agent.Read(job.Window.ID, job.Ready)
	c.toolList = toolList(b, agent.Session)
	call := func(tool string, args testdesk.Args) testdesk.Reply {
		reply := agent.Do(tool, args)
		c.add(reply.Text, reply.Images)
		return reply
	}
	last := call("get_window_state", testdesk.Args{"window": appOf(task)})
	window := last.WindowID("")
	c.fewest += 1 + len(screens(job.Steps))
	for i, steps := range screens(job.Steps) {
		if !shows(last.Text, steps) || i > 0 && !strings.Contains(last.Text, "+ window") {
			b.Logf("it takes one more call, since the dialog is not in:\n%s", last.Text)
			call("wait_for", testdesk.Args{"window_id": window, "role": "button", "name": "Cancel"})
		}
		last = call("run_steps", testdesk.Args{"window_id": window, "steps": steps})
	}
	testdesk.EventuallyEqual(b, "the outcome", job.Want, job.Outcome)
	c.done++
}

// byPeer does the same as the peer's descriptions say. A read needs a pid, so it
// starts with list_windows. A batch ends with observe, and may take the foreground.
func (c *bill) byPeer(b *testing.B, task testdesk.Task) {
	desk := testdesk.Start(b)
	job, rival := task.Start(desk), peer.Start(b, desk)
	desk.Deskhand().Connect().Read(job.Window.ID, job.Ready)
	c.toolList = toolList(b, rival.Session)
	call := func(tool string, args testdesk.Args) string {
		reply := rival.Send(tool, args)
		return c.add(reply.Text, reply.Images)
	}
	pid := job.Window.PID()
	call("list_windows", testdesk.Args{"app": appOf(task)})
	last, dialog := call("get_window_state", testdesk.Args{"pid": pid, "window_id": job.Window.ID}), ""
	for i, steps := range screens(job.Steps) {
		if i > 0 && (!shows(last, steps) || !strings.Contains(last, `"Cancel`)) {
			front := dialogOf(b, desk, job.Window)
			if !strings.Contains(last, fmt.Sprint(front.ID)) {
				call("list_windows", testdesk.Args{"pid": pid})
			}
			call("get_window_state", testdesk.Args{"pid": pid, "window_id": front.ID})
		}
		var worded []testdesk.Args
		worded, dialog = forPeer(task.Name, steps, dialog)
		last = call("run_steps", testdesk.Args{
			"pid": pid, "window_id": job.Window.ID, "steps": worded, "delivery_mode": "foreground", "delay_ms": 400, "observe": testdesk.Args{},
		})
	}
	for end := time.Now().Add(2 * time.Second); job.Outcome() != job.Want && time.Now().Before(end); {
		time.Sleep(50 * time.Millisecond)
	}
	if got := job.Outcome(); got != job.Want {
		b.Logf("cua-driver left %q, want %q:\n%.900s", got, job.Want, last)
		return
	}
	c.done++
}

func dialogOf(b *testing.B, desk *testdesk.Desk, owner testdesk.Window) testdesk.Window {
	b.Helper()
	var others []testdesk.Window
	testdesk.Eventually(b, "a dialog", func() bool {
		others = slices.DeleteFunc(desk.Windows(), func(w testdesk.Window) bool { return w.ID == owner.ID })
		return len(others) > 0
	})
	return others[0]
}

// BenchmarkTasks counts what the real tasks cost an agent that looks before it acts,
// and names only elements that a reply has shown. No driver can serve that agent
// with less than one read and a batch for each screen, which is the floor.
func BenchmarkTasks(b *testing.B) {
	var ours, theirs bill
	tasks := testdesk.Tasks()
	for _, task := range tasks {
		b.Run(task.Name+"/deskhand", func(b *testing.B) { ours.byUs(b, task) })
		b.Run(task.Name+"/peer", func(b *testing.B) { theirs.byPeer(b, task) })
	}
	share := func(what string, ours, theirs, target int) {
		line := row{what: "Real tasks: " + what, ours: fmt.Sprint(ours), theirs: fmt.Sprint(theirs), ratio: fmt.Sprintf("%.1fx", float64(theirs)/float64(ours))}
		if target > 0 {
			line.target, line.met = fmt.Sprintf("%dx", target), theirs >= target*ours
		}
		table = append(table, line)
	}
	table = append(table, row{what: fmt.Sprintf("Real tasks: done, of %d", len(tasks)), ours: fmt.Sprint(ours.done), theirs: fmt.Sprint(theirs.done)})
	share("calls", ours.calls, theirs.calls, 3)
	table[len(table)-1].floor = fmt.Sprintf("%d, %.1fx", ours.fewest, float64(theirs.calls)/float64(ours.fewest))
	share("pictures", ours.pictures, theirs.pictures, 0)
	share("bytes of replies", ours.text, theirs.text, 0)
	share("bytes of replies and one tool list", ours.text+ours.toolList, theirs.text+theirs.toolList, 5)
}

// forPeer words steps as the peer takes them, with shortcuts for menu commands, which
// its batches lack. dialog is the title of the one that is open, before and after.
func forPeer(task string, ours []testdesk.Args, dialog string) (steps []testdesk.Args, _ string) {
	shortcuts := map[string][]string{"Save As": {"ctrl", "shift", "s"}, "Save": {"ctrl", "s"}, "Rename": {"f2"}}
	for _, step := range ours {
		args, _ := step["args"].(testdesk.Args)
		args = maps.Clone(args)
		path, _ := args["path"].([]string)
		switch {
		case path != nil && len(shortcuts[path[1]]) == 1:
			steps, dialog = append(steps, testdesk.Step("press_key", "key", "return"), testdesk.Step("press_key", "key", shortcuts[path[1]][0])), path[1]
		case path != nil:
			steps, dialog = append(steps, testdesk.Step("hotkey", "keys", shortcuts[path[1]])), path[1]
		case task == "Calc": // It shows no cells, so the keyboard leads to them.
			steps = append(steps, testdesk.Step("hotkey", "keys", []string{"ctrl", "shift", "f5"}),
				testdesk.Step("type_text", "text", fmt.Sprint(args["name"], "\n", args["value"])),
				testdesk.Step("press_key", "key", "delete"), testdesk.Step("press_key", "key", "return"))
		case dialog != "" && step["tool"] == "click": // It does not always find a dialog's buttons.
			steps = append(steps, testdesk.Step("press_key", "key", "return", "window", dialog))
		case task == "mousepad" && step["tool"] == "set_value": // The file chooser takes a path only from keys.
			steps = append(steps, testdesk.Step("hotkey", "keys", []string{"ctrl", "a"}, "window", dialog),
				testdesk.Step("type_text", "text", args["value"], "window", dialog))
		case args["name"] == "Size": // Its set_value cannot choose this option.
			steps = append(steps, testdesk.Step("click", "role", "combobox", "name", "Size"),
				testdesk.Step("press_key", "key", "end"), testdesk.Step("press_key", "key", "return"))
		case args["value"] == "true":
			steps = append(steps, testdesk.Step("click", "role", "checkbox", "name", args["name"]))
		default:
			if args["role"] == "textbox" || args["name"] == "Customer" {
				args["role"] = "textfield"
			}
			if dialog != "" {
				args["window"] = dialog
			}
			steps = append(steps, testdesk.Args{"tool": step["tool"], "args": args})
		}
	}
	return steps, dialog
}
