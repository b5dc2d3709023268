package bench

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"deskhand/bench/peer"
	"deskhand/internal/testdesk"
)

// A bill is what work has put into a model's context.
type bill struct{ calls, text, pictures, done int }

func (c *bill) add(text string, images [][]byte) {
	c.calls, c.text, c.pictures = c.calls+1, c.text+len(text), c.pictures+len(images)
}

// BenchmarkTasks counts what the real tasks cost an agent that knows each app: it
// lists the windows, reads one, and sends one batch. The peer gets the same steps,
// with shortcuts for menus, which its batches lack, and with the foreground.
func BenchmarkTasks(b *testing.B) {
	var ours, theirs bill
	var ourList, theirList int
	tasks := testdesk.Tasks()
	for _, task := range tasks {
		b.Run(task.Name+"/deskhand", func(b *testing.B) {
			desk := testdesk.Start(b)
			job, agent := task.Start(desk), desk.Deskhand().Connect()
			agent.Read(job.Window.ID, job.Ready)
			ourList = toolList(b, agent.Session)
			for _, reply := range []testdesk.Reply{
				agent.Do("list_windows", nil),
				agent.Do("get_window_state", testdesk.Args{"window_id": job.Window.ID}),
				agent.Do("run_steps", testdesk.Args{"window_id": job.Window.ID, "steps": job.Steps}),
			} {
				ours.add(reply.Text, reply.Images)
			}
			testdesk.EventuallyEqual(b, "the outcome", job.Want, job.Outcome)
			ours.done++
		})
		b.Run(task.Name+"/peer", func(b *testing.B) {
			desk := testdesk.Start(b)
			job, rival := task.Start(desk), peer.Start(b, desk)
			desk.Deskhand().Connect().Read(job.Window.ID, job.Ready)
			theirList = toolList(b, rival.Session)
			var last peer.Reply
			for _, last = range []peer.Reply{
				rival.Call("list_windows", job.Window, testdesk.Args{"window_id": nil}),
				rival.Call("get_window_state", job.Window, nil),
				rival.Call("run_steps", job.Window, testdesk.Args{"steps": forPeer(task.Name, job), "delivery_mode": "foreground", "observe": testdesk.Args{}}),
			} {
				theirs.add(last.Text, last.Images)
			}
			for end := time.Now().Add(2 * time.Second); job.Outcome() != job.Want && time.Now().Before(end); {
				time.Sleep(50 * time.Millisecond)
			}
			if got := job.Outcome(); got != job.Want {
				b.Logf("cua-driver left %q, want %q:\n%.900s", got, job.Want, last.Text)
				return
			}
			theirs.done++
		})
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
	share("pictures", ours.pictures, theirs.pictures, 0)
	share("bytes of replies", ours.text, theirs.text, 0)
	share("bytes of replies and one tool list", ours.text+ourList, theirs.text+theirList, 5)
}

// forPeer words a job's steps as the peer takes them.
func forPeer(task string, job testdesk.Job) (steps []testdesk.Args) {
	shortcuts := map[string][]string{"Save As": {"ctrl", "shift", "s"}, "Save": {"ctrl", "s"}, "Rename": {"f2"}}
	dialog := ""
	for _, step := range job.Steps {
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
		case args["value"] == "true":
			steps = append(steps, testdesk.Step("click", "role", "checkbox", "name", args["name"]))
		default:
			if args["role"] == "textbox" || args["name"] == "Customer" {
				args["role"] = "textfield"
			} else if args["name"] == "Size" {
				args["role"] = "combobox"
			}
			if dialog != "" {
				args["window"] = dialog
			}
			steps = append(steps, testdesk.Args{"tool": step["tool"], "args": args})
		}
	}
	return steps
}
