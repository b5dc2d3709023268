package tools

import (
	"strings"
	"testing"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
)

// sibling opens another window of the form's process.
func (r *rig) sibling(title string, content ...*desktop.Element) {
	r.fake.Open(desktop.Window{App: "form", Title: title, PID: r.form.Info().PID}, desktoptest.Node(desktop.Frame, title, content...))
}

func TestAWaitGoesOnInTheWindowThatFollowsASplashScreen(t *testing.T) {
	for tool, members := range map[string][]string{
		"wait_for":  {`"window":"form","text":"Ready"`, `"pid":$P,"text":"Ready"`},
		"run_steps": {`"window_id":$W,"steps":[` + pressStep + `,{"tool":"wait_for","text":"Ready"}]`},
	} {
		for _, members := range members {
			each(t, members, func(r *rig) {
				time.AfterFunc(time.Second, r.form.Close)
				time.AfterFunc(3*time.Second, func() { r.sibling("Workbench", desktoptest.Node(desktop.Text, "Ready")) })
				r.has(r.do(tool, members), "seen after", `"Workbench"`)
			})
		}
	}
}

func TestAWaitDoesNotStrayIntoAnOlderWindow(t *testing.T) {
	onFake(t, func(r *rig) {
		r.sibling("Other document", desktoptest.Node(desktop.Text, "Ready"))
		time.AfterFunc(time.Second, r.form.Close)
		start := time.Now()
		if r.refused(r.call("wait_for", `"window_id":$W,"text":"Ready"`), desktop.WindowGone); time.Since(start) > 2*time.Second {
			t.Errorf("it took %v to say so", time.Since(start))
		}
	})
}

func TestAWaitInVainTellsWhatHappenedInstead(t *testing.T) {
	onFake(t, func(r *rig) {
		time.AfterFunc(time.Second, func() { r.dialog("Error", desktoptest.Node(desktop.Text, "The disk is full")) })
		r.refused(r.call("wait_for", `"window_id":$W,"text":"Saved"`), desktop.NotFound, "10000 ms", `"Error"`, "The disk is full")
	})
}

func TestADialogOfAnotherProcessIsReportedOnce(t *testing.T) {
	onFake(t, func(r *rig) {
		r.form.On("press Press", func() {
			info := desktop.Window{App: "plugin", Title: "Options", Kind: desktop.DialogWindow, Owner: r.form.ID}
			dialog := r.fake.Open(info, desktoptest.Node(desktop.Dialog, "Options", desktoptest.Node(desktop.Button, "Apply")))
			dialog.On("press Apply", func() { r.add(desktoptest.Node(desktop.Text, "Applied")) })
		})
		text := r.do("run_steps", `"window_id":$W,"steps":[%s,{"tool":"click","name":"Apply"}]`, pressStep)
		if strings.Count(text, `"Applied"`) != 1 || strings.Count(text, `dialog "Options"`) != 1 {
			t.Errorf("the reply is:\n%s", text)
		}
	})
}
