package matrix

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"strconv"
	"strings"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

// The rows of the page.
const (
	rowPicture       = "picture"
	rowText          = "text"
	rowKey           = "key"
	rowChord         = "chord"
	rowClick         = "pixel click"
	rowMiddle        = "pixel middle click"
	rowRight         = "pixel right click"
	rowDouble        = "pixel double click"
	rowTriple        = "pixel triple click"
	rowTwoClicks     = "two single clicks"
	rowModifier      = "click with modifiers"
	rowElement       = "element click"
	rowElementMiddle = "element middle click"
	rowElementRight  = "element right click"
	rowElementDouble = "element double click"
	rowElementTriple = "element triple click"
	rowScroll        = "scroll"
	rowDrag          = "drag"
	rowSetText       = "set a text"
	rowSetCheck      = "set a check box"
	rowSetSlider     = "set a slider"
	rowSetOption     = "set a drop-down"
	rowMenuPath      = "menu by path"
	rowMenu          = "menu by clicks"
	rowContextMenu   = "context menu"
	rowCombo         = "combo list by clicks"
	rowDialog        = "dialog"
)

var rows = []string{
	rowPicture, rowText, rowKey, rowChord, rowClick, rowMiddle, rowRight, rowDouble, rowTriple, rowTwoClicks, rowModifier,
	rowElement, rowElementMiddle, rowElementRight, rowElementDouble, rowElementTriple, rowScroll, rowDrag,
	rowSetText, rowSetCheck, rowSetSlider, rowSetOption, rowMenuPath, rowMenu, rowContextMenu, rowCombo, rowDialog,
}

const sample = "Ab 1@é Жук 你好 🙂"

// ToolkitName returns the column of a toolkit.
func ToolkitName(toolkit testdesk.Toolkit) string {
	return map[testdesk.Toolkit]string{
		testdesk.GTK3: "GTK 3", testdesk.GTK4: "GTK 4", testdesk.Qt5: "Qt 5", testdesk.Qt6: "Qt 6",
		testdesk.Chromium: "Chromium", testdesk.Firefox: "Firefox",
	}[toolkit]
}

// A probeTrial is a trial on the probe app.
type probeTrial struct {
	*trial
	probe *testdesk.Probe
	shift *image.Point // from the probe's own coordinates to those of the picture
}

// ProbeActions returns every row for a probe.
func ProbeActions(probe *testdesk.Probe) []Action {
	var actions []Action
	shift := new(image.Point)
	add := func(name string, try func(probeTrial)) {
		actions = append(actions, Action{name, func(c *trial) {
			p := probe.For(c.t)
			p.Forget()
			try(probeTrial{c, p, shift})
		}})
	}
	add(rowPicture, probeTrial.picture)
	add(rowText, probeTrial.text)
	add(rowKey, func(c probeTrial) { c.keys("press_key", testdesk.Args{"key": "end"}, "end") })
	add(rowChord, func(c probeTrial) { c.keys("hotkey", testdesk.Args{"keys": []string{"ctrl", "a"}}, "ctrl+a") })
	add(rowClick, func(c probeTrial) { c.pixelClick("left", 1) })
	add(rowMiddle, func(c probeTrial) { c.pixelClick("middle", 1) })
	add(rowRight, func(c probeTrial) { c.pixelClick("right", 1); c.dismiss() })
	add(rowDouble, func(c probeTrial) { c.pixelClick("left", 2) })
	add(rowTriple, func(c probeTrial) { c.pixelClick("left", 3) })
	add(rowTwoClicks, probeTrial.twoClicks)
	add(rowModifier, probeTrial.modifiers)
	add(rowElement, probeTrial.press)
	add(rowElementMiddle, func(c probeTrial) { c.elementClick("middle", 1) })
	add(rowElementRight, func(c probeTrial) { c.elementClick("right", 1); c.dismiss() })
	add(rowElementDouble, func(c probeTrial) { c.elementClick("left", 2) })
	add(rowElementTriple, func(c probeTrial) { c.elementClick("left", 3) })
	add(rowScroll, probeTrial.scroll)
	add(rowDrag, probeTrial.drags)
	add(rowSetText, func(c probeTrial) {
		c.set(Element{desktop.Textbox, "Notes"}, sample, func(s testdesk.State) any { return s.Notes })
	})
	add(rowSetCheck, func(c probeTrial) {
		c.set(Element{desktop.Checkbox, "Agree"}, strconv.FormatBool(!c.probe.State().Check), func(s testdesk.State) any { return s.Check })
	})
	add(rowSetSlider, func(c probeTrial) {
		c.set(Element{desktop.Slider, "Volume"}, "37", func(s testdesk.State) any { return s.Slider })
	})
	add(rowSetOption, func(c probeTrial) { c.set(c.combo(), "Blue", func(s testdesk.State) any { return s.Combo }) })
	add(rowMenuPath, func(c probeTrial) {
		c.call("invoke_menu", testdesk.Args{"path": []string{"File", "Recent", "Second"}})
		c.chose("Second")
	})
	add(rowMenu, func(c probeTrial) {
		c.on(Element{desktop.MenuItem, "Edit"}, "click", nil)
		c.choose("Mark")
	})
	add(rowContextMenu, func(c probeTrial) {
		c.at(c.spot("dot"), "click", testdesk.Args{"button": "right"})
		c.choose("Beta")
	})
	add(rowCombo, probeTrial.comboList)
	add(rowDialog, probeTrial.fillDialog)
	return actions
}

func (c probeTrial) spot(widget string) image.Point {
	return testdesk.Middle(c.probe.Where(widget)).Add(*c.shift)
}

// RedDot returns the area of the probe's dot in a picture.
func RedDot(img image.Image) (dot image.Rectangle) {
	if img == nil {
		return dot
	}
	area := img.Bounds()
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if isRed(img.At(x, y)) {
				dot = dot.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return dot
}

func isRed(c color.Color) bool {
	r, g, b, _ := c.RGBA()
	return r > 0xf800 && g < 0x800 && b < 0x800
}

func (c probeTrial) picture() {
	want := c.probe.Where("dot")
	var dot image.Rectangle
	sees(c.trial, "the size of the dot", want.Size(), func() image.Point {
		dot = RedDot(c.Driver.Picture(c.t, c.Window))
		return dot.Size()
	})
	if !c.over() {
		*c.shift = dot.Min.Sub(want.Min)
	}
}

func (c probeTrial) text() {
	c.probe.SetText("name", "")
	c.on(Element{desktop.Textbox, "Name"}, "type_text", testdesk.Args{"text": sample})
	sees(c.trial, "the field", sample, func() string { return c.probe.State().Name })
}

func (c probeTrial) keys(tool string, args testdesk.Args, want string) {
	c.call(tool, args)
	sees(c.trial, "the keys", []string{want}, func() []string { c.probe.State(); return c.probe.Keys() })
}

// presses describes the presses that the app saw, such as "dot 1 ctrl". Qt reports
// the second press of a double click under that name alone.
func (c probeTrial) presses() string {
	var seen []string
	for _, e := range c.probe.Input() {
		if e.Kind == "button_down" {
			seen = append(seen, strings.TrimSpace(fmt.Sprint(e.Widget, " ", e.Button, " ", e.Mods)))
		}
	}
	return strings.Join(seen, ", ")
}

func (c probeTrial) clicked(widget, button string, count int) {
	press := fmt.Sprint(widget, " ", slices.Index([]string{"", "left", "middle", "right"}, button))
	sees(c.trial, "the presses", strings.Join(slices.Repeat([]string{press}, count), ", "), c.presses)
	if c.probe.Toolkit != testdesk.Qt5 && c.probe.Toolkit != testdesk.Qt6 { // Qt finds double clicks after the probe has looked.
		sees(c.trial, "the number of double clicks", min(1, count-1), func() int { return len(c.probe.Events("double_click")) })
	}
}

func clickArgs(button string, count int) testdesk.Args {
	return testdesk.Args{"button": button, "count": count}
}

func (c probeTrial) pixelClick(button string, count int) {
	c.at(c.spot("dot"), "click", clickArgs(button, count))
	c.clicked("dot", button, count)
	sees(c.trial, "the distance from the dot's middle, beyond a pixel", 0, func() int {
		e, middle := c.probe.Events("button_down")[0], c.probe.Where("dot").Size().Div(2)
		return max(1, e.X-middle.X, middle.X-e.X, e.Y-middle.Y, middle.Y-e.Y) - 1
	})
}

func (c probeTrial) elementClick(button string, count int) {
	e, widget := Element{desktop.Textbox, "Name"}, "name"
	if button == "middle" { // That would paste into a field.
		e, widget = Element{desktop.Button, "Press"}, "button"
	}
	c.on(e, "click", clickArgs(button, count))
	c.clicked(widget, button, count)
}

func (c probeTrial) twoClicks() {
	for range 2 {
		c.at(c.spot("dot"), "click", testdesk.Args{})
	}
	sees(c.trial, "the presses", "dot 1, dot 1", c.presses)
	sees(c.trial, "the number of double clicks", 0, func() int { return len(c.probe.Events("double_click")) })
}

func (c probeTrial) modifiers() {
	c.at(c.spot("dot"), "click", testdesk.Args{"modifier": []string{"ctrl", "shift"}})
	sees(c.trial, "the presses", "dot 1 ctrl+shift", c.presses)
}

func (c probeTrial) press() {
	before := c.probe.State().Presses
	c.on(Element{desktop.Button, "Press"}, "click", nil)
	sees(c.trial, "the count of presses", before+1, func() int { return c.probe.State().Presses })
}

func (c probeTrial) scroll() {
	before := c.probe.State().Scroll
	c.at(c.spot("list"), "scroll", testdesk.Args{"direction": "down"})
	sees(c.trial, "whether the list has moved down", true, func() bool { return c.probe.State().Scroll > before })
}

func (c probeTrial) drags() {
	canvas := c.probe.Where("canvas")
	c.drag(canvas.Min.Add(image.Pt(20, 50)).Add(*c.shift), c.spot("dot"))
	sees(c.trial, "the drag", []string{"button_down canvas", "drag canvas", "button_up dot"}, func() (seen []string) {
		for _, e := range c.probe.Input() {
			if e.Kind != "drag" || e.Widget != "dot" {
				seen = append(seen, e.Kind+" "+e.Widget)
			}
		}
		return slices.Compact(seen)
	})
}

func (c probeTrial) set(e Element, value string, get func(testdesk.State) any) {
	c.on(e, "set_value", testdesk.Args{"value": value})
	sees(c.trial, "the value", value, func() string { return fmt.Sprint(get(c.probe.State())) })
}

func (c probeTrial) combo() Element {
	if c.probe.Toolkit == testdesk.Chromium || c.probe.Toolkit == testdesk.Firefox {
		return Element{desktop.Combobox, "Colour"} // The browser has others.
	}
	return Element{Role: desktop.Combobox}
}

// choose clicks an item of a menu that is open.
func (c probeTrial) choose(label string) {
	c.undisturbed()
	c.on(Element{desktop.MenuItem, label}, "click", nil)
	c.chose(label)
}

func (c probeTrial) chose(label string) {
	sees(c.trial, "the chosen items", []string{label}, func() (chosen []string) {
		c.probe.State()
		for _, e := range c.probe.Events("menu") {
			chosen = append(chosen, e.Value)
		}
		return chosen
	})
}

func (c probeTrial) comboList() {
	c.at(c.spot("combo"), "click", testdesk.Args{})
	c.undisturbed()
	c.on(Element{Name: "Green"}, "click", nil)
	sees(c.trial, "the option", "Green", func() string { return c.probe.State().Combo })
}

func (c probeTrial) fillDialog() {
	c.on(Element{desktop.Button, "Open dialog"}, "click", nil)
	sees(c.trial, "whether the dialog is open", true, func() bool { return c.probe.State().Dialog })
	dialog := c.Window
	if c.probe.Toolkit != testdesk.Chromium && c.probe.Toolkit != testdesk.Firefox {
		dialog = c.dialog("Probe dialog")
	}
	c.undisturbed()
	c.in(dialog, Element{desktop.Textbox, "Answer"}, "type_text", testdesk.Args{"text": sample})
	c.in(dialog, Element{desktop.Button, "OK"}, "click", nil)
	sees(c.trial, "the answer", "ok "+sample, func() (answer string) {
		c.probe.State()
		for _, e := range c.probe.Events("dialog_close") {
			answer += e.Widget + " " + e.Value
		}
		return answer
	})
}
