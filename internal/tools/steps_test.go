package tools

import (
	"strings"
	"testing"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
)

const pressStep = `{"tool":"click","args":{"name":"Press"}}`

func TestMalformedStepChangesNothing(t *testing.T) {
	onFake(t, func(r *rig) {
		for _, bad := range []string{
			`{}`, `null`, `{"tool":7}`, `{"tool":"clik"}`, `{"tool":"kill_app","args":{"pid":1}}`, `{"tool":"run_steps","steps":[]}`,
			`{"tool":"click","args":[1]}`, `{"tool":"click","args":{"label":"Press"}}`, `{"tool":"click"}`,
			`{"tool":"press_key","key":"retrun"}`, `{"tool":"type_text","text":5}`, `{"tool":"wait_for"}`,
		} {
			r.refused(r.call("run_steps", `"window_id":$W,"steps":[%s,%s]`, pressStep, bad), desktop.InvalidArguments, "nothing was done", "step 2")
		}
		for _, windowless := range []string{pressStep, `{"tool":"wait_for","text":"Presses"}`} {
			r.refused(r.call("run_steps", `"steps":[{"tool":"click","window_id":$W,"name":"Press"},%s]`, windowless), desktop.InvalidArguments, "nothing was done", "step 2")
		}
		r.refused(r.call("run_steps", `"window_id":$W,"steps":[]`), desktop.InvalidArguments, "64")
		r.refused(r.call("run_steps", `"window_id":$W,"steps":[%s]`, strings.Repeat(pressStep+",", 64)+pressStep), desktop.InvalidArguments, "64")
		r.nothingSent()
		r.do("run_steps", `"window_id":$W,"steps":[%s]`, strings.Repeat(pressStep+",", 63)+pressStep)
		r.got("press Press", 64)
	})
}

func TestStepsCrossADialogAndReplyWithOneChange(t *testing.T) {
	onFake(t, func(r *rig) {
		r.form.On("press Press", func() {
			time.AfterFunc(2*time.Second, func() {
				dialog := r.dialog("Sure?", desktoptest.Node(desktop.Button, "Don't Save"), desktoptest.Node(desktop.Button, "Save"))
				dialog.On("press Save", func() {
					dialog.Close()
					r.add(desktoptest.Node(desktop.Text, "Saved"))
				})
			})
		})
		text := r.do("run_steps", `"window_id":$W,"steps":[
			{"tool":"type_text","args":{"name":"Name","text":"Ada","window_id":null,"pid":null}},
			{"tool":"set_value","arguments":{"name":"Colour","value":"blue"}},
			{"tool":"set_value","name":"Agree","value":"true"},
			%s,
			{"tool":"click","args":{"role":"button","name":"Save"}},
			{"tool":"wait_for","args":{"text":"Saved"}},
			{"tool":"type_text","args":{"name":"Name","text":" Lovelace"}}]`, pressStep)
		r.holds("Name", "Ada Lovelace")
		r.holds("Colour", "Blue")
		r.has(text, `= "Ada Lovelace"`, `"Saved"`, "checked", "\n7. ")
		r.lacks(text, `= "Ada"`)
	})
}

func TestStepsStopAtTheFirstFailureAndSayWhatWasDone(t *testing.T) {
	onFake(t, func(r *rig) {
		reply := r.call("run_steps", `"window_id":$W,"steps":[%s,{"tool":"click","name":"Nowhere"},%[1]s]`, pressStep)
		r.refused(reply, desktop.NotFound, "step 2 of 3", `"Nowhere"`, "1. clicked", "Presses: 1")
		r.got("press Press", 1)
	})
}

func TestAdviceAfterAStepDoesNotRepeatTheStepsBeforeIt(t *testing.T) {
	onFake(t, func(r *rig) {
		r.form.RefuseBackground()
		reply := r.call("run_steps", `"window_id":$W,"steps":[%s,{"tool":"press_key","key":"a"}]`, pressStep)
		first, _, _ := strings.Cut(reply.Text, "\n")
		r.refused(reply, desktop.BackgroundUnavailable)
		r.has(first, "foreground", "Send the steps from this one on")
		r.lacks(reply.Text, "Send it again")

		r.do("run_steps", `"window_id":$W,"delivery_mode":"foreground","steps":[{"tool":"press_key","key":"a"},{"tool":"wait_for","name":"Name","value":"a"}]`)
		if r.holds("Name", "a"); !r.person.Info().Active {
			r.Error("the person did not get the focus back")
		}
	})
}

func TestWaitEndsWithTheEventOrAtItsTimeout(t *testing.T) {
	const delay = 3 * time.Second
	for members, event := range map[string]func(*rig){
		`"window_id":$W,"text":"all DONE"`:             func(r *rig) { r.add(desktoptest.Node(desktop.Text, "All done.")) },
		`"window_id":$W,"role":"button","name":"Okay"`: func(r *rig) { r.dialog("Note", desktoptest.Node(desktop.Button, "Okay")) },
		`"window_id":$W,"name":"Press","gone":true`:    func(r *rig) { r.form.Remove("Press") },
		`"window_id":$W,"name":"Name","value":"7"`:     func(r *rig) { r.form.Edit("Name", func(e *desktop.Element) { e.Value = "7" }) },
		`"window_id":$W,"gone":true`:                   func(r *rig) { r.form.Close() },
		`"title":"report"`:                             func(r *rig) { r.open("viewer", "Report 9") },
		`"title":"Diary","gone":true`:                  func(r *rig) { r.person.Close() },
	} {
		each(t, members, func(r *rig) {
			start := time.Now()
			time.AfterFunc(delay, func() { event(r) })
			r.refused(r.call("wait_for", members+`,"timeout_ms":1000`), desktop.NotFound, "1000 ms")
			reads := r.fake.Calls("Tree")
			r.do("wait_for", members)
			if took, reads := time.Since(start), r.fake.Calls("Tree")-reads; took < delay || took > delay+50*time.Millisecond || reads > 10 {
				r.Errorf("it ended after %v and %d reads", took, reads)
			}
			r.nothingSent()
		})
	}
}
