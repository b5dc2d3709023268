package tools

import (
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
)

func TestAValueGoesToTheFieldOfThatName(t *testing.T) {
	onFake(t, func(r *rig) {
		r.add(desktoptest.Node(desktop.Column, "Size"), desktoptest.Node(desktop.Textbox, "Size:"), desktoptest.Node(desktop.Button, "Name"))
		r.do("set_value", `"window_id":$W,"name":"Size","value":"A4"`)
		r.holds("Size:", "A4")
		r.do("type_text", `"window_id":$W,"name":"Name","text":"Ada"`)
		r.holds("Name", "Ada")
		r.refused(r.call("click", `"window_id":$W,"name":"Name"`), desktop.InvalidArguments, "2 matches", `button "Name"`)
	})
}

func TestAValueMayBeANumberOrATruth(t *testing.T) {
	onFake(t, func(r *rig) {
		r.do("set_value", `"window_id":$W,"name":"Name","value":12.00`)
		r.holds("Name", "12.00")
		r.do("run_steps", `"window":"form","steps":[{"tool":"set_value","name":"Agree","value":true},{"tool":"wait_for","name":"Agree","value":true}]`)
		if !r.form.Element("Agree").State.Has(desktop.Checked) {
			t.Error("the box is not ticked")
		}
		r.refused(r.call("set_value", `"window_id":$W,"name":"Name","value":["a"]`), desktop.InvalidArguments, "a string")
	})
}

func TestAMenuBarOfButtonsIsWalked(t *testing.T) {
	onFake(t, func(r *rig) {
		r.add(desktoptest.Node(desktop.MenuBar, "", desktoptest.Node(desktop.Button, "File"), desktoptest.Node(desktop.Button, "Tools")))
		r.form.On("press Tools", func() { r.add(desktoptest.Node(desktop.Menu, "", desktoptest.Node(desktop.MenuItem, "Query Alt+Q"))) })
		r.refused(r.call("invoke_menu", `"window_id":$W,"path":["Press","Query"]`), desktop.NotFound, `"File" "Tools"`)
		r.nothingSent()
		r.do("invoke_menu", `"window_id":$W,"path":["Tools","Query"]`)
		r.got("press Query", 1)
	})
}
