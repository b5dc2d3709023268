//go:build long

package win32

import (
	"context"
	"fmt"
	"image"
	"runtime"
	"strings"
	"testing"
	"time"
	"unsafe"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/winapi"
	"deskhand/internal/testdesk"
)

// automated shows the scene of testdata/fake/scene.h in a probe's window.
func automated(t *testing.T) (rig, fake) {
	t.Helper()
	f := useFake(t, &winapi.CoCreateInstance)
	return newRig(t, testdesk.ProbeOptions{}), f
}

func TestAutomationReadsAWindowInOneRequest(t *testing.T) {
	f := useFake(t, &winapi.CoCreateInstance)
	r := menus(t, f, 0)
	const want = `window Scene
  group
    button Close
  menubar
    menuitem File
  button Säve 🙂
  button Off
  button Old
  button Anonymous
  checkbox Paid
  radio Large
  slider Volume = 2.5
  textbox Name = Ada
  textbox Password
  textbox Notes = 🙂 one
  terminal Shell = C:\> dir
  combobox Colour = Red
  list Items
    listitem Near
  table Sheet
    row
      cell A1 = 1
      cell B1 = 2
    row
      cell A2 = 3
  document Page = https://example.test/a
    heading Title
    link More`
	root := r.tree(desktop.TreeOptions{})
	if got := sketch(root); got != want {
		t.Errorf("the tree is:\n%s", got)
	}
	f.expect("subtree|text of Notes|text of Shell")

	save := r.named(root, desktop.Button, "Säve 🙂")
	if place := image.Rect(100, 150, 180, 160).Sub(r.window().Bounds.Min); save.Bounds != place || save.Ref != "uia:42 -7 5" {
		t.Errorf("the button is %+v, want it at %v", save, place)
	}
	if list := r.named(root, desktop.List, "Items"); list.After != 1 {
		t.Errorf("the list leaves out %d", list.After)
	}
	if !r.named(root, desktop.Button, "Off").State.Has(desktop.Disabled) || !r.named(root, desktop.Textbox, "Notes").State.Has(desktop.Partial) {
		t.Error("a state is missing")
	}
}

func TestAutomationReadsTextAndSelectionsButNoPassword(t *testing.T) {
	r, _ := automated(t)
	root := r.tree(desktop.TreeOptions{Whole: true, Selection: true})
	if got := r.named(root, desktop.Document, "Page").Selection; got != "picked" {
		t.Errorf("the page's selection is %q", got)
	}
	if notes := r.inspect(desktop.Textbox, "Notes"); notes.Value != "🙂 one\ntwo three" || notes.Caret != 6 || notes.End != 9 {
		t.Errorf("the notes are %+v", notes)
	}
	password := r.inspect(desktop.Textbox, "Password")
	if all := sketch(root) + fmt.Sprintf("%+v", password); strings.Contains(all, "hunter2") || !password.State.Has(desktop.Password) {
		t.Errorf("the password shows in %s", all)
	}
}

func TestAutomationActsThroughTheRightPattern(t *testing.T) {
	r, f := automated(t)
	for _, c := range []struct {
		role        desktop.Role
		name        string
		action      desktop.Action
		text, noted string
		state       desktop.State
	}{
		{desktop.Button, "Säve 🙂", desktop.Press, "", "invoke", 0},
		{desktop.Button, "Anonymous", desktop.Press, "", "invoke", 0},
		{desktop.Button, "Old", desktop.Press, "", "default", 0},
		{desktop.Checkbox, "Paid", desktop.Press, "", "toggle", desktop.Checked},
		{desktop.Radio, "Large", desktop.Press, "", "select", desktop.Checked},
		{desktop.ListItem, "Near", desktop.Press, "", "select", desktop.Selected},
		{desktop.ListItem, "Far", desktop.Reveal, "", "reveal", 0},
		{desktop.Combobox, "Colour", desktop.Press, "", "expand", desktop.Expanded},
		{desktop.Combobox, "Colour", desktop.Press, "", "collapse", desktop.Collapsed},
		{desktop.Textbox, "Name", desktop.SetValue, "Жук 你好 🙂", "set", desktop.Editable},
		{desktop.Slider, "Volume", desktop.SetValue, "-7.25", "slide", 0},
	} {
		ref := r.inspect(c.role, c.name).Ref
		f.log()
		r.check(r.b.Actor.Act(t.Context(), r.window(), ref, c.action, c.text))
		f.expect(c.noted + " " + c.name)
		if e := r.inspect(c.role, c.name); e.State&c.state != c.state || c.text != "" && e.Value != c.text {
			t.Errorf("after %s it is %+v", c.noted, e)
		}
	}
	r.refused(desktop.NotActionable, "does not offer", r.act(desktop.Button, "Off", desktop.Press, ""))
	r.refused(desktop.InvalidArguments, "holds a number", r.act(desktop.Slider, "Volume", desktop.SetValue, "NaN"))
}

func TestAutomationMovesTheFocusOnlyInTheActiveWindow(t *testing.T) {
	r, f := automated(t)
	r.person(beside)
	r.refused(desktop.NotActionable, "does not offer", r.act(desktop.Textbox, "Name", desktop.Focus, ""))
	r.probe.Activate()
	r.check(r.act(desktop.Textbox, "Name", desktop.Focus, ""))
	if log := f.log(); strings.Count(log, "focus Name") != 1 {
		t.Errorf("the fake noted %s", log)
	}
}

func TestAutomationFailuresBecomeRefusalsOrAnotherSource(t *testing.T) {
	r, f := automated(t)
	paid, save := r.inspect(desktop.Checkbox, "Paid").Ref, r.inspect(desktop.Button, "Säve 🙂").Ref

	f.proc("decline").Call()
	r.refused(desktop.NotActionable, "disabled", r.b.Actor.Act(t.Context(), r.window(), save, desktop.Press, ""))

	f.proc("remove").Call(uintptr(unsafe.Pointer(winapi.Wide("Paid"))))
	r.refused(desktop.StaleElement, "", r.b.Actor.Act(t.Context(), r.window(), paid, desktop.Press, ""))

	f.proc("fail_in_passing").Call(1)
	r.named(r.tree(desktop.TreeOptions{}), desktop.Button, "Säve 🙂")

	f.proc("time_out").Call()
	_, err := r.b.Trees.Tree(t.Context(), r.window(), desktop.TreeOptions{})
	r.refused(desktop.NotResponding, "UI Automation", err)

	// Only the classic controls have this button.
	for _, failure := range []string{"fail_in_passing", "answer_with_nothing", "keep_title_bar_only"} {
		f.proc(failure).Call(2)
		r.named(r.tree(desktop.TreeOptions{}), desktop.Button, "Press")
	}
}

func TestTheFirstReadOfABrowserWaitsForItsPage(t *testing.T) {
	f := useFake(t, &winapi.CoCreateInstance)
	r := newRig(t, testdesk.ProbeOptions{Class: "Chrome_WidgetWin_1"})
	f.proc("sleep").Call()
	r.named(r.tree(desktop.TreeOptions{}), desktop.Document, "Page")
}

func TestAStuckRequestHoldsOneThreadAndNoOtherApp(t *testing.T) {
	r, f := automated(t)
	w, other := r.window(), rig{t, r.b, r.person(testdesk.ProbeOptions{Class: "SALFRAME", At: beside.At})}
	r.tree(desktop.TreeOptions{})
	f.log()
	f.proc("hang").Call()
	defer f.proc("wake").Call()
	ask := func(patience time.Duration) {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		if _, err := r.b.Trees.Tree(ctx, w, desktop.TreeOptions{}); err == nil || desktop.AsRefusal(err).Code != desktop.NotResponding {
			t.Fatalf("a stuck read gave %v", err)
		}
	}
	testdesk.Eventually(t, "a request to be stuck", func() bool { ask(100 * time.Millisecond); return f.log() == "subtree" })
	before := runtime.NumGoroutine()
	for range 50 {
		ask(time.Millisecond)
	}
	if after := runtime.NumGoroutine(); after > before+5 {
		t.Errorf("%d goroutines became %d", before, after)
	}
	// LibreOffice, whose class this is, is never asked for its subtree.
	other.named(other.tree(desktop.TreeOptions{}), desktop.Button, "Press")
	f.expect("")
}
