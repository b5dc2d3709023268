//go:build long

package matrix

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

//go:embed calc.py
var calcOracle string

// A sheet is what Calc says it holds. Before each action A1 is selected, and the
// spot, C5, is red and holds "old".
type sheet struct {
	Selection, First, Spot, Sheet string
	Red, Bold                     bool
	Top                           int
}

type calc struct {
	questions io.Writer
	answers   *json.Decoder
	spot      image.Rectangle // in the picture
}

func (o *calc) ask(t *testing.T, question string) (s sheet) {
	t.Helper()
	fmt.Fprintln(o.questions, question)
	if err := o.answers.Decode(&s); err != nil {
		t.Fatal(err)
	}
	return s
}

func openCalc(t *testing.T, desk *testdesk.Desk) (testdesk.Window, []Action) {
	pipe := fmt.Sprint("matrix", os.Getpid())
	t.Cleanup(func() { _ = os.Remove(fmt.Sprintf("/tmp/OSL_PIPE_%d_%s", os.Getuid(), pipe)) })
	app := desk.Office("--calc", "--accept=pipe,name="+pipe+";urp;")
	desk.Output("wmctrl", "-i", "-r", fmt.Sprint(app.ID), "-b", "remove,maximized_vert,maximized_horz")
	app.Resize(image.Pt(1100, 700))
	cmd := desk.Command("/usr/bin/python3", "-c", calcOracle, pipe)
	cmd.Stderr = os.Stderr
	questions, inErr := cmd.StdinPipe()
	answers, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	o := &calc{questions: questions, answers: json.NewDecoder(answers)}
	o.ask(t, "reset")
	testdesk.Eventually(t, "the red cell", func() bool {
		o.spot = RedDot(desk.Screenshot().SubImage(app.Bounds().Inset(30).Add(image.Pt(0, 170)))).Sub(app.Bounds().Min)
		return o.spot.Dx() > 40 && o.spot.Dx() < 150
	})
	return app.Window, o.actions()
}

func (o *calc) actions() []Action {
	action := func(name string, done func(sheet) bool, try func(*trial)) Action {
		return Action{name, func(c *trial) {
			o.ask(c.t, "reset")
			try(c)
			sees(c, "the sheet", "as expected", func() string {
				if s := o.ask(c.t, ""); !done(s) {
					return fmt.Sprintf("%+v", s)
				}
				return "as expected"
			})
		}}
	}
	selected := func(cells string) func(sheet) bool { return func(s sheet) bool { return s.Selection == cells } }
	holds := func(text string) func(sheet) bool { return func(s sheet) bool { return s.Spot == text } }
	all := func(s sheet) bool { return strings.HasPrefix(s.Selection, "A1:") }
	spot, cell := testdesk.Middle(o.spot), Element{desktop.Cell, "C5"}
	enter := func(c *trial, text string) { c.call("type_text", testdesk.Args{"text": text + "\n"}) }
	return []Action{
		{rowPicture, func(c *trial) {
			sees(c, "whether the cell is red", true, func() bool {
				img := c.Driver.Picture(c.t, c.Window)
				return img != nil && isRed(img.At(o.spot.Max.X-3, spot.Y))
			})
		}},
		action(rowText, func(s sheet) bool { return s.First == sample }, func(c *trial) { enter(c, sample) }),
		action(rowKey, selected("A2"), func(c *trial) { c.key("down") }),
		action(rowChord, func(s sheet) bool { return s.Bold }, func(c *trial) { c.call("hotkey", testdesk.Args{"keys": []string{"ctrl", "b"}}) }),
		action(rowClick, selected("C5"), func(c *trial) { c.at(spot, "click", clickArgs("left", 1)) }),
		action(rowRight, selected("C5"), func(c *trial) { c.at(spot, "click", clickArgs("right", 1)); c.dismiss() }),
		action(rowDouble, holds("older"), func(c *trial) { c.at(spot, "click", clickArgs("left", 2)); enter(c, "er") }),
		action(rowTwoClicks, holds("New"), func(c *trial) {
			c.at(spot, "click", clickArgs("left", 1))
			c.at(spot, "click", clickArgs("left", 1))
			enter(c, "New")
		}),
		action(rowModifier, selected("A1:C5"), func(c *trial) { c.at(spot, "click", testdesk.Args{"modifier": []string{"shift"}}) }),
		action(rowElement, selected("C5"), func(c *trial) { c.on(cell, "click", nil) }),
		action(rowElementRight, selected("C5"), func(c *trial) { c.on(cell, "click", clickArgs("right", 1)); c.dismiss() }),
		action(rowElementDouble, holds("older"), func(c *trial) { c.on(cell, "click", clickArgs("left", 2)); enter(c, "er") }),
		action(rowScroll, func(s sheet) bool { return s.Top > 0 }, func(c *trial) { c.at(spot, "scroll", testdesk.Args{"direction": "down"}) }),
		action(rowDrag, selected("C5:D6"), func(c *trial) { c.drag(spot, spot.Add(o.spot.Size())) }),
		action(rowSetText, holds(sample), func(c *trial) { c.on(cell, "set_value", testdesk.Args{"value": sample}) }),
		action(rowMenuPath, all, func(c *trial) { c.call("invoke_menu", testdesk.Args{"path": []string{"Edit", "Select All"}}) }),
		action(rowMenu, all, func(c *trial) {
			c.on(Element{desktop.MenuItem, "Edit"}, "click", nil)
			c.undisturbed()
			c.on(Element{desktop.MenuItem, "Select All"}, "click", nil)
		}),
		action(rowContextMenu, func(s sheet) bool { return !s.Red }, func(c *trial) {
			c.at(spot, "click", clickArgs("right", 1))
			c.undisturbed()
			c.on(Element{desktop.MenuItem, "Clear Direct Formatting"}, "click", nil)
		}),
		action(rowDialog, func(s sheet) bool { return s.Sheet == "Жук" }, func(c *trial) {
			c.call("invoke_menu", testdesk.Args{"path": []string{"Sheet", "Rename Sheet..."}})
			dialog := c.dialog("Rename Sheet")
			c.undisturbed()
			c.in(dialog, Element{}, "type_text", testdesk.Args{"text": "Жук"})
			c.in(dialog, Element{desktop.Button, "OK"}, "click", nil)
		}),
	}
}
