package testdesk

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
)

// A Task is a piece of real work in a real app.
type Task struct {
	Name  string
	Start func(*Desk) Job
}

// A Job is a task whose app is open.
type Job struct {
	Window Window
	Ready  string // is in the window's state once the app can be worked with
	Path   string // the file that the work makes, if any
	Steps  []Args // do the work as one run_steps call
	// Outcome is what the work has left, as told by the disk or the app, and Want
	// what that should be.
	Outcome func() string
	Want    string
}

// TaskText is what the tasks write.
const TaskText = "你好, world 😀"

// Step returns one step of run_steps; pairs are names and values.
func Step(tool string, pairs ...any) Args {
	args := Args{}
	for i := 0; i+1 < len(pairs); i += 2 {
		args[fmt.Sprint(pairs[i])] = pairs[i+1]
	}
	return Args{"tool": tool, "args": args}
}

// Tasks returns a task for each kind of app.
func Tasks() []Task {
	return []Task{
		{"mousepad", func(d *Desk) Job { return saveAs(d, d.Mousepad(), "Name") }},
		{"featherpad", func(d *Desk) Job { return saveAs(d, d.Featherpad(), "File name") }},
		{"Chromium", fillForm},
		{"Calc", sumCells},
		{"thunar", renameFile},
		{"xterm", runCommand},
	}
}

func content(path string) func() string {
	return func() string {
		text, err := os.ReadFile(path)
		if err != nil {
			return err.Error()
		}
		return strings.TrimSuffix(string(text), "\n")
	}
}

func saveAs(d *Desk, editor *App, field string) Job {
	// A name that starts like the new one brings up the dialog's list of completions.
	path := filepath.Join(filepath.Dir(d.File("笔记😀.txt.old", "")), "笔记😀.txt")
	return Job{editor.Window, "textbox", path, []Args{
		Step("type_text", "text", TaskText),
		Step("invoke_menu", "path", []string{"File", "Save As"}),
		Step("set_value", "role", "textbox", "name", field, "value", path),
		Step("click", "role", "button", "name", "Save"),
	}, content(path), TaskText}
}

func fillForm(d *Desk) Job {
	d.Chromium(d.Serve(`<title>Order</title>
		<form onsubmit="document.title = 'Got ' + [...new FormData(this).values()].join('|'); return false">
		<p><label>Customer <input name=customer></label>
		<p><label>Size <select name=size><option>Small<option>Medium<option>Large</select></label>
		<p><label><input type=checkbox name=wrap> Gift wrap</label>
		<p><button>Send</button></form>`))
	window := d.AwaitWindow("Order")
	return Job{window, "Send", "", []Args{
		Step("set_value", "name", "Customer", "value", TaskText),
		Step("set_value", "name", "Size", "value", "Large"),
		Step("set_value", "name", "Gift wrap", "value", "true"),
		Step("click", "name", "Send"),
	}, func() string {
		title, _, _ := strings.Cut(window.Title(), " - ")
		return title
	}, "Got " + TaskText + "|Large|on"}
}

func sumCells(d *Desk) Job {
	// Calc offers to complete "Tea" from the cell above.
	path := d.File("costs.csv", "Item,Cost\nTeapot,30\n")
	window := d.Calc(path).Window
	d.Output("wmctrl", "-ir", fmt.Sprint(window.ID), "-b", "remove,maximized_vert,maximized_horz")
	window.Resize(image.Pt(1200, 800))
	window.Move(image.Pt(40, 40))
	return Job{window, "Teapot", path, []Args{
		Step("set_value", "name", "A3", "value", "Tea"),
		Step("set_value", "name", "B3", "value", "12"),
		Step("set_value", "name", "B4", "value", "=SUM(B2:B3)"),
		Step("invoke_menu", "path", []string{"File", "Save"}),
	}, content(path), "Item,Cost\nTeapot,30\nTea,12\n,42"}
}

func renameFile(d *Desk) Job {
	dir := filepath.Dir(d.File("draft.txt", "the draft"))
	d.write(filepath.Join(dir, "budget.txt"), "another file")
	path := filepath.Join(dir, "报告.txt")
	return Job{d.Thunar(dir).Window, `"draft.txt"`, path, []Args{
		Step("type_text", "text", "draft.txt"),
		Step("invoke_menu", "path", []string{"Edit", "Rename"}),
		Step("set_value", "role", "textbox", "value", "报告.txt"),
		Step("click", "role", "button", "name", "Rename"),
	}, content(path), "the draft"}
}

func runCommand(d *Desk) Job {
	path := filepath.Join(d.Dir(), "out.txt")
	return Job{d.Xterm().Window, "picture=", path, []Args{
		Step("type_text", "text", fmt.Sprintf("echo $((6*7)) '%s' > %s\n", TaskText, path)),
	}, content(path), "42 " + TaskText}
}

// RowsPage returns a page that is one long table. Row 7 holds "7", "Item 7." and
// the link "open 7", which makes "#r7" the page's title.
func RowsPage(rows int) string {
	var page strings.Builder
	page.WriteString("<title>Rows</title><script>onhashchange = () => document.title = location.hash</script><table>")
	for n := 1; n <= rows; n++ {
		fmt.Fprintf(&page, "<tr><td>%[1]d<td>Item %[1]d.<td><a href=#r%[1]d>open %[1]d</a>", n)
	}
	return page.String() + "</table>"
}
