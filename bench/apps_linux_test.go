package bench

import (
	"fmt"
	"image"
	"strings"
	"time"

	"deskhand/internal/testdesk"
)

// appSubjects are large apps that no test uses. Their pixels are those of the
// versions in Debian 12, in a window of a fixed size.
func appSubjects() []subject {
	return append([]subject{{"GIMP", gimp}, {"Inkscape", inkscape}, {"KWrite", kwrite}}, electronSubjects()...)
}

// A realApp keeps no log, so an action is judged by what it shows afterwards.
type realApp struct {
	testdesk.Window
	desk  *testdesk.Desk
	agent *testdesk.Agent
}

func openApp(desk *testdesk.Desk, agent *testdesk.Agent, title, word string) realApp {
	w := desk.AwaitWindow(title)
	desk.Output("wmctrl", "-ir", fmt.Sprint(w.ID), "-b", "remove,maximized_vert,maximized_horz")
	w.Resize(image.Pt(1300, 850))
	w.Move(image.Pt(20, 40))
	agent.Read(w.ID, word)
	time.Sleep(2 * time.Second) // Apps go on working for a moment after they show.
	return realApp{w, desk, agent}
}

// stir returns an action with one argument, for [reads].
func (a realApp) stir(tool, name, value string) func() {
	return func() { a.agent.Do(tool, testdesk.Args{"window_id": a.ID, name: value}) }
}

// alters expects a change in the lines that have part, other than of the focus.
func (a realApp) alters(part string) func() judge {
	lines := func() (found string) {
		for line := range strings.Lines(a.agent.Do("get_window_state", testdesk.Args{"window_id": a.ID, "capture_mode": "ax"}).Text) {
			if strings.Contains(line, part) {
				found += strings.ReplaceAll(line, " focused", "")
			}
		}
		return found
	}
	return func() judge {
		before := lines()
		return func(string, int) bool { return lines() != before }
	}
}

// redraws expects the X server to show other pixels in an area of the window, and
// more of them than a caret has.
func (a realApp) redraws(area image.Rectangle) func() judge {
	const many = 200
	return func() judge {
		drawn := changes(a.desk, area.Add(a.Bounds().Min), many)
		return func(string, int) bool { return drawn() }
	}
}

// changes returns a test of whether over so many pixels of an area of the screen differ from now.
func changes(desk *testdesk.Desk, area image.Rectangle, many int) func() bool {
	before := desk.Screenshot()
	return func() bool {
		now, changed := desk.Screenshot(), 0
		for y := area.Min.Y; y < area.Max.Y; y++ {
			for x := area.Min.X; x < area.Max.X; x++ {
				if now.RGBAAt(x, y) != before.RGBAAt(x, y) {
					changed++
				}
			}
		}
		return changed > many
	}
}

func toAndFro(a, b image.Point) []testdesk.Args { return []testdesk.Args{between(a, b), between(b, a)} }

func gimp(desk *testdesk.Desk, agent *testdesk.Agent) (testdesk.Window, []job) {
	stripes := "P5 640 480 255\n" + strings.Repeat("0123456789abcdefghijklmnopqrstuv", 640*480/32)
	cmd := desk.Command("gimp", "--no-splash", "--new-instance", "--no-fonts", desk.File("picture.pgm", stripes))
	cmd.Env = append(cmd.Env, "GTK_MODULES=gail:atk-bridge") // As launch_app does.
	desk.LaunchCommand(cmd)
	a := openApp(desk, agent, "[picture]", "Allow growing")
	const dimming, ratio = `spinbutton "How much to dim everything outside selection"`, `textbox = "640:480`
	return a.Window, append(reads("Allow growing", a.stir("click", "name", "Expand from center")), actions(
		job{tool: "press_key", args: testdesk.Args{"key": "x"}, prepare: a.redraws(image.Rect(75, 140, 115, 180))}, // It swaps the colours.
		job{tool: "hotkey", args: testdesk.Args{"keys": []string{"shift", "q"}}, prepare: a.alters("Toggle Quick Mask")},
		job{tool: "invoke_menu", args: testdesk.Args{"path": []string{"Select", "Toggle Quick Mask"}}, prepare: a.alters("Toggle Quick Mask")},
		job{tool: "click", element: `checkbox "Current layer only"`, prepare: a.alters("Current layer only")},
		job{tool: "click", args: at(image.Pt(60, 305)), prepare: a.alters("Expand from center")},
		job{tool: "double_click", args: at(image.Pt(178, 519)), prepare: a.alters(dimming)},
		scrolling(image.Pt(1180, 200), a.redraws(image.Rect(1100, 95, 1270, 330))),
		job{tool: "drag", turns: toAndFro(image.Pt(1130, 463), image.Pt(1230, 463)), prepare: a.alters("spinbutton = ")},
		job{tool: "set_value", element: dimming, turns: each("value", "20", "30"), prepare: a.alters(dimming)},
		job{tool: "type_text", element: ratio, args: testdesk.Args{"text": strings.Repeat("+0", 10)}, prepare: a.alters(ratio)},
	)...)
}

func inkscape(desk *testdesk.Desk, agent *testdesk.Agent) (testdesk.Window, []job) {
	desk.Launch("inkscape", desk.File("drawing.svg",
		`<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300"><rect x="40" y="40" width="200" height="120" fill="teal"/></svg>`))
	a := openApp(desk, agent, "drawing.svg", "Select All")
	const lock, zoom, width = `button "Lock width and height"`, `spinbutton "Zoom"`, `spinbutton "Width of selection"`
	canvas := a.redraws(image.Rect(70, 100, 1220, 750))
	selected := func(prepare func() judge) func() judge {
		return func() judge {
			agent.Do("click", testdesk.Args{"window_id": a.ID, "role": "button", "name": "Select All"})
			agent.Await("get_window_state", testdesk.Args{"window_id": a.ID, "capture_mode": "ax"}, "Rectangle")
			return prepare()
		}
	}
	return a.Window, append(reads("Select All", a.stir("click", "name", "Lock width and height")), actions(
		scrolling(image.Pt(900, 600), canvas),
		job{tool: "drag", turns: toAndFro(image.Pt(400, 300), image.Pt(500, 330)), prepare: a.alters("Horizontal coordinate")},
		job{tool: "press_key", turns: each("key", "1", "2"), prepare: a.alters(zoom)},
		job{tool: "hotkey", args: testdesk.Args{"keys": []string{"ctrl", "r"}}, prepare: canvas}, // The rulers come and go.
		job{tool: "invoke_menu", turns: each("path", []string{"View", "Zoom", "Zoom in"}, []string{"View", "Zoom", "Zoom out"}), prepare: a.alters(zoom)},
		job{tool: "click", element: lock, prepare: a.alters(lock)},
		job{tool: "click", args: at(image.Pt(1241, 46)), prepare: a.alters("Toggle snapping")},
		job{tool: "double_click", turns: []testdesk.Args{at(image.Pt(1144, 832)), at(image.Pt(1120, 832))}, prepare: a.alters(zoom)},
		job{tool: "set_value", element: width, turns: each("value", "150", "160"), prepare: selected(a.alters(width))},
		job{tool: "type_text", element: width, args: testdesk.Args{"text": strings.Repeat("+0", 10)}, prepare: selected(a.alters(width))},
	)...)
}

func kwrite(desk *testdesk.Desk, agent *testdesk.Agent) (testdesk.Window, []job) {
	desk.Launch("kwrite", desk.File("notes.txt", strings.Repeat("Pack my box with five dozen liquor jugs.\n", 200)))
	a := openApp(desk, agent, "notes.txt", "Save As")
	const editor = `textbox "notes.txt"`
	text, caret := a.alters(editor), a.alters(`button "`) // A button tells the caret's place.
	edited := func() judge {
		agent.Do("type_text", testdesk.Args{"window_id": a.ID, "text": "a"})
		return caret()
	}
	words := []testdesk.Args{at(image.Pt(130, 123)), at(image.Pt(240, 213))}
	return a.Window, append(reads("Save As", a.stir("press_key", "key", "x")), actions(
		job{tool: "press_key", args: testdesk.Args{"key": "x"}, prepare: caret},
		job{tool: "type_text", args: testdesk.Args{"text": twentyCharacters}, prepare: caret},
		job{tool: "hotkey", args: testdesk.Args{"keys": []string{"ctrl", "right"}}, prepare: caret},
		job{tool: "invoke_menu", args: testdesk.Args{"path": []string{"Edit", "Undo"}}, prepare: edited},
		job{tool: "click", element: `button "Undo"`, prepare: edited},
		job{tool: "click", turns: words, prepare: caret},
		job{tool: "double_click", turns: []testdesk.Args{at(image.Pt(130, 153)), at(image.Pt(240, 243))}, prepare: caret},
		job{tool: "drag", turns: []testdesk.Args{between(image.Pt(100, 303), image.Pt(200, 333)), between(image.Pt(100, 453), image.Pt(200, 483))}, prepare: caret},
		scrolling(image.Pt(600, 400), a.redraws(image.Rect(5, 55, 55, 820))),
		job{tool: "set_value", element: editor, turns: each("value", "one", "two"), prepare: text},
	)...)
}
