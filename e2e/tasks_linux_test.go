package e2e

import (
	"slices"
	"testing"

	"deskhand/e2e/matrix"
	"deskhand/internal/testdesk"
)

func TestRealTasksAreDoneInTheBackground(t *testing.T) {
	doesTasks(t, "mousepad", "featherpad", "Chromium", "thunar", "xterm")
}

func doesTasks(t *testing.T, names ...string) {
	t.Helper()
	for _, task := range testdesk.Tasks() {
		if !slices.Contains(names, task.Name) {
			continue
		}
		t.Run(task.Name, func(t *testing.T) {
			desk := testdesk.Start(t)
			job := task.Start(desk)
			agent := desk.Deskhand().Connect()
			agent.Read(job.Window.ID, job.Ready) // Calc activates itself when it has loaded the file.
			person := matrix.Hide(desk, job.Window, matrix.Deskhand{Agent: agent})
			person.Resume(t, false)
			t.Log(agent.Do("run_steps", on(job.Window.ID, "steps", job.Steps)).Text)
			testdesk.EventuallyEqual(t, "the outcome", job.Want, job.Outcome)
			if err := person.Undisturbed(t); err != nil {
				t.Errorf("%v; the focus is in %q", err, desk.Window(desk.Focus()).Title())
			}
		})
	}
}

func TestOneCallSetsEachKindOfControl(t *testing.T) {
	setsControls(t, testdesk.GTK3, testdesk.GTK4, testdesk.Qt6, testdesk.Chromium)
}

func setsControls(t *testing.T, toolkits ...testdesk.Toolkit) {
	desk := testdesk.Start(t)
	pad := desk.Pad()
	agent := desk.Deskhand().Connect()
	for _, toolkit := range toolkits {
		t.Run(string(toolkit), func(t *testing.T) {
			probe, agent := desk.For(t).Probe(toolkit), agent.For(t)
			pad.For(t).Activate()
			agent.Read(probe.ID, "Item 1")
			says(t, agent.Do("set_value", on(probe.ID, "name", "Colour", "value", "blue")), "confirmed")
			says(t, agent.Do("set_value", on(probe.ID, "name", "Volume", "value", "42")), "confirmed")
			says(t, agent.Do("set_value", on(probe.ID, "name", "Items", "value", "Item 150")), "confirmed")
			agent.Do("invoke_menu", on(probe.ID, "path", []string{"File", "Recent", "Second"}))
			probe.Await("menu", "Second")
			probe.AwaitState("the values", func(s testdesk.State) bool { return s.Combo == "Blue" && s.Slider == 42 && s.List == "Item 150" })
			if desk.For(t).Focus() != pad.ID {
				t.Error("the person lost the focus")
			}
		})
	}
}
