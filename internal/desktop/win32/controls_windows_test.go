//go:build long

package win32

import (
	"image"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/winapi"
	"deskhand/internal/testdesk"
)

func TestClassicControlsAreDrivenWithoutTheFocus(t *testing.T) {
	r := newRig(t, testdesk.ProbeOptions{})
	person := r.person(testdesk.ProbeOptions{})
	seat := person.Ask("seat")
	for _, c := range []struct {
		role        desktop.Role
		name        string
		action      desktop.Action
		text, event string
	}{
		{desktop.Checkbox, "Paid", desktop.Press, "", "paid 1"},
		{desktop.Checkbox, "Paid", desktop.Press, "", "paid 0"},
		{desktop.Radio, "Large", desktop.Press, "", "size 01"},
		{desktop.Option, "Grün", desktop.Select, "", "colour 1"},
		{desktop.ListItem, "Item 150", desktop.Select, "", "item 150"},
		{desktop.Slider, "Volume", desktop.SetValue, "70", "volume 70"},
	} {
		r.check(r.act(c.role, c.name, c.action, c.text))
		r.probe.Expect(c.event)
	}
	r.refused(desktop.NotActionable, "does not offer", r.act(desktop.Button, "Off", desktop.Press, ""))
	r.refused(desktop.InvalidArguments, "from 0 to 100", r.act(desktop.Slider, "Volume", desktop.SetValue, "101"))

	r.check(r.act(desktop.Textbox, "Notes", desktop.SetValue, "🙂 one\ntwo"))
	r.check(r.act(desktop.Textbox, "Notes", desktop.Insert, "!"))
	if got, e := r.probe.Ask("text notes"), r.inspect(desktop.Textbox, "Notes"); got != "🙂 one\r\ntwo!" || e.Value != "🙂 one\ntwo!" || e.Caret != 10 {
		t.Errorf("the notes hold %q, and read as %+v", got, e)
	}
	if r.probe.Expect(); person.Ask("seat") != seat {
		t.Error("the person's focus, pointer or stacking changed")
	}
}

// menus returns a rig for the window of testdata/fake/menu.c.
func menus(t *testing.T, f fake, byPosition uintptr) rig {
	t.Helper()
	r := newRig(t, testdesk.ProbeOptions{})
	f.proc("open_menus").Call(byPosition)
	t.Cleanup(func() { f.proc("close_menus").Call() })
	r.probe = &testdesk.Probe{ID: r.await(func(w desktop.Window) bool { return w.Title == "Menus" }).ID}
	return r
}

func TestAnItemOfAClosedMenuIsChosen(t *testing.T) {
	for byPosition, want := range []string{"deep", "deep by position"} {
		t.Run(want, func(t *testing.T) {
			f := useFake(t)
			r := menus(t, f, uintptr(byPosition))
			const all = "menubar\n  menuitem File\n    menuitem Save & go\n    menuitem Greyed\n    menuitem More\n      menuitem Deep"
			if got := sketch(r.named(r.tree(desktop.TreeOptions{Whole: true}), desktop.MenuBar, "")); got != all {
				t.Errorf("the menus are:\n%s", got)
			}
			r.refused(desktop.NotActionable, "does not offer", r.act(desktop.MenuItem, "Greyed", desktop.Press, ""))
			r.check(r.act(desktop.MenuItem, "Deep", desktop.Press, ""))
			testdesk.EventuallyEqual(t, "what was chosen", want, f.log)
		})
	}
}

func TestWhatAWindowDrawsItselfIsReachedThroughMSAA(t *testing.T) {
	f := useFake(t, &winapi.AccessibleObjectFromWindow)
	r := newRig(t, testdesk.ProbeOptions{Class: "SALFRAME"}) // That class is never read through UI Automation.
	const want = "toolbar Drawn\n  checkbox Bold\n  textbox Font = Serif\n  textbox Key\n  listitem Entry"
	if got := sketch(r.named(r.tree(desktop.TreeOptions{}), desktop.Toolbar, "Drawn")); got != want {
		t.Errorf("the tree is:\n%s", got)
	}
	if bold := r.inspect(desktop.Checkbox, "Bold"); !bold.State.Has(desktop.Checked) || bold.Bounds.Add(r.window().Bounds.Min) != image.Rect(130, 60, 160, 80) {
		t.Errorf("the checkbox is %+v", bold)
	}
	r.check(r.act(desktop.Checkbox, "Bold", desktop.Press, ""))
	r.check(r.act(desktop.Textbox, "Font", desktop.SetValue, "宋体"))
	r.check(r.act(desktop.ListItem, "Entry", desktop.Select, ""))
	f.expect("default Bold|set Font to 宋体|select Entry")
}

func TestADialogIsItsOwnWindowAndBlocksItsOwner(t *testing.T) {
	r := newRig(t, testdesk.ProbeOptions{})
	r.probe.Ask("dialog")
	dialog := r.await(func(w desktop.Window) bool { return w.Title == "Probe question" })
	if dialog.Kind != desktop.DialogWindow || dialog.Owner != r.probe.ID || !dialog.Modal {
		t.Errorf("the dialog is %+v", dialog)
	}
	r.refused(desktop.NotActionable, "does not offer", r.act(desktop.Button, "Press", desktop.Press, ""))
	r.refused(desktop.NotActionable, "dialog is open", r.input(desktop.Background, nil))

	root, err := r.b.Trees.Tree(t.Context(), dialog, desktop.TreeOptions{})
	r.check(err)
	r.named(root, desktop.Text, "Really?")
	r.check(r.b.Actor.Act(t.Context(), dialog, r.named(root, desktop.Button, "No").Ref, desktop.Press, ""))
	r.probe.Expect("answer 7") // IDNO
}
