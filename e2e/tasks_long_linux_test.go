//go:build long

package e2e

import (
	"slices"
	"strings"
	"testing"

	"deskhand/e2e/matrix"
	"deskhand/internal/testdesk"
)

func TestOneCallSetsEachKindOfControlInOtherToolkits(t *testing.T) {
	setsControls(t, testdesk.Qt5, testdesk.Firefox)
}

func TestTheCalcTaskIsDoneInTheBackground(t *testing.T) { doesTasks(t, "Calc") }

func TestACellOutOfViewIsSetWithoutDisturbingThePerson(t *testing.T) {
	desk := testdesk.Start(t)
	tasks := testdesk.Tasks()
	job := tasks[slices.IndexFunc(tasks, func(task testdesk.Task) bool { return task.Name == "Calc" })].Start(desk)
	agent := desk.Deskhand().Connect()
	agent.Read(job.Window.ID, job.Ready) // Calc activates itself when it has loaded the file.
	person := matrix.Hide(desk, job.Window, matrix.Deskhand{Agent: agent})
	person.Resume(t, false)
	agent.Do("run_steps", on(job.Window.ID, "steps", []any{
		testdesk.Step("set_value", "name", "B900", "value", "7"),
		testdesk.Step("set_value", "name", "A1", "value", ""),
		testdesk.Step("invoke_menu", "path", []string{"File", "Save"}),
	}))
	testdesk.EventuallyEqual(t, "the file", ",Cost\nTeapot,30\n"+strings.Repeat(",\n", 897)+",7", job.Outcome)
	if err := person.Undisturbed(t); err != nil {
		t.Error(err)
	}
}

func TestALinkNearTheEndOfALongPageIsFoundAndClickedAmongThirtyTabs(t *testing.T) {
	desk := testdesk.Start(t)
	url := desk.Serve(testdesk.RowsPage(5000) + `<button onclick="document.title = 'Pressed'">Last</button>`)
	// The first address is the tab in front, and the last stands where a single one would.
	window := desk.Chromium("about:blank", append([]string{url}, strings.Fields(strings.Repeat("about:blank ", 28))...)...).Window
	desk.AwaitWindow("Rows")
	pad := desk.Pad()
	agent := desk.Deskhand().Connect()

	plain := agent.Read(window.ID, "4,9")
	says(t, plain, `link "open 1"`, "more rows below", `= "`+strings.TrimPrefix(url, "http://"))
	omits(t, plain, "open 100")
	if tabs := strings.Count(plain.Text, "] tab "); tabs != 30 {
		t.Errorf("%d tabs are shown:\n%s", tabs, plain.Text)
	}
	found := agent.Await("get_window_state", on(window.ID, "query", "open 4990", "capture_mode", "ax"), "Item 4990.")
	agent.Do("click", on(window.ID, "element_index", found.Index(`link "open 4990"`)))
	desk.AwaitWindow("#r4990")
	agent.Do("click", on(window.ID, "role", "button", "name", "Last"))
	desk.AwaitWindow("Pressed")
	if desk.Focus() != pad.ID {
		t.Error("the person lost the focus")
	}
}
