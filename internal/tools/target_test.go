package tools

import (
	"strings"
	"testing"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
)

func TestWindowIsNamedByAppOrTitle(t *testing.T) {
	onFake(t, func(r *rig) {
		r.open("browser", "All about form", desktoptest.Node(desktop.Button, "Press"))
		r.has(r.do("get_window_state", `"window":"INVO"`), `"Invoice"`, `button "Press"`)
		r.has(r.do("click", `"window":"Form","name":"Press"`), "in window", `"Invoice"`)
		r.got("press Press", 1)
		r.open("paint-2.10", "New", desktoptest.Node(desktop.Button, "Brush"))
		r.has(r.do("get_window_state", `"window":"paint"`), `button "Brush"`)
		r.dialog("Sure?", desktoptest.Node(desktop.Button, "Yes"))
		r.has(r.do("get_window_state", `"window":"form"`), `button "Press"`, `"Sure?"`)
		r.has(r.do("get_window_state", `"window":"sure"`), `button "Yes"`)
	})
}

func TestUnclearWindowNameListsTheChoicesAndSendsNothing(t *testing.T) {
	onFake(t, func(r *rig) {
		r.open("viewer", "Invoice 2", desktoptest.Node(desktop.Button, "Press"))
		r.open("keepassxc", "Bank logins")
		r.refused(r.call("click", `"window":"invoice","name":"Press"`), desktop.AmbiguousWindow, `"Invoice"`, `"Invoice 2"`)
		r.refused(r.call("click", `"window":"form","window_id":$W,"name":"Press"`), desktop.InvalidArguments, "only one")
		r.refused(r.call("run_steps", `"window_id":$W,"steps":[%s,{"tool":"click","window":"form","pid":$P,"name":"Press"}]`, pressStep), desktop.InvalidArguments, "step 2")
		for _, name := range []string{"nowhere", "*", "keepassxc", "Bank"} {
			reply := r.call("click", `"window":%q,"name":"Press"`, name)
			r.refused(reply, desktop.NotFound, `"Diary"`)
			r.lacks(reply.Text, "logins")
		}
		r.nothingSent()
	})
}

func TestStepsKeepTheirNamedWindowAndWaitForAnother(t *testing.T) {
	onFake(t, func(r *rig) {
		r.form.On("press Press", func() {
			time.AfterFunc(2*time.Second, func() { r.open("viewer", "Invoice printed", desktoptest.Node(desktop.Button, "Done")) })
		})
		r.has(r.do("run_steps", `"window":"invoice","steps":[%s,{"tool":"click","window":"printed","name":"Done"},{"tool":"type_text","name":"Name","text":"Ada"}]`, pressStep), `"Invoice printed"`)
		r.holds("Name", "Ada")
	})
}

func TestLaunchRepliesWithIndexesThatWork(t *testing.T) {
	onFake(t, func(r *rig) {
		var paint *desktoptest.Window
		r.fake.Install(desktop.App{ID: "paint"}, func(desktop.LaunchOptions) *desktoptest.Window {
			paint = r.open("paint", "New", desktoptest.Node(desktop.Button, "Brush"))
			return paint
		})
		text, _, _ := strings.Cut(r.do("launch_app", `"name":"paint"`), `] button "Brush"`)
		if r.do("click", `"element_index":%s`, text[strings.LastIndexByte(text, '[')+1:]); paint.Count("press Brush") != 1 {
			r.Errorf("the app got %q", paint.Log())
		}
	})
}
