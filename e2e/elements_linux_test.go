package e2e

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

// on returns a tool's arguments for a window; pairs are names and values.
func on(window desktop.WindowID, pairs ...any) testdesk.Args {
	args := testdesk.Args{"window_id": window}
	for i := 0; i < len(pairs); i += 2 {
		args[fmt.Sprint(pairs[i])] = pairs[i+1]
	}
	return args
}

// says fails the test unless the reply has every one of the texts.
func says(tb testing.TB, reply testdesk.Reply, texts ...string) {
	tb.Helper()
	for _, text := range texts {
		if !strings.Contains(reply.Text, text) {
			tb.Fatalf("the reply lacks %q:\n%s", text, reply.Text)
		}
	}
}

// omits fails the test if the reply has any of the texts.
func omits(tb testing.TB, reply testdesk.Reply, texts ...string) {
	tb.Helper()
	for _, text := range texts {
		if strings.Contains(reply.Text, text) {
			tb.Fatalf("the reply has %q:\n%s", text, reply.Text)
		}
	}
}

// untouched fails the test if the probe has had any input.
func untouched(tb testing.TB, probe *testdesk.Probe) {
	tb.Helper()
	if input, state := probe.Input(), probe.State(); len(input) > 0 || state.Presses > 0 {
		tb.Fatalf("the app got %v and %d presses", input, state.Presses)
	}
}

func TestAnIndexNamesTheSameControlOrIsStale(t *testing.T) {
	desk := testdesk.Start(t)
	hand := desk.Deskhand()
	agent := hand.Connect()
	for _, toolkit := range []testdesk.Toolkit{testdesk.GTK3, testdesk.Qt6, testdesk.Chromium} {
		t.Run(string(toolkit), func(t *testing.T) {
			probe, agent := desk.For(t).Probe(toolkit), agent.For(t)
			press := on(probe.ID, "element_index", agent.Read(probe.ID, `button "Press"`).Index(`button "Press"`))
			pressed := func(n int) {
				t.Helper()
				agent.Do("click", press)
				probe.AwaitState("a press", func(s testdesk.State) bool { return s.Presses == n })
			}

			probe.InsertSibling("Neighbour")
			if again := hand.Connect().For(t).Read(probe.ID, "Neighbour").Index(`button "Press"`); again != press["element_index"] {
				t.Fatalf("another client got index %d for %v", again, press)
			}
			pressed(1)
			probe.Move(image.Pt(300, 200))
			probe.Resize(probe.Bounds().Size().Add(image.Pt(120, 40)))
			agent.Read(probe.ID, "Presses: 1")
			pressed(2)

			probe.Relabel("button", "Delete all")
			renamed := agent.Read(probe.ID, "Delete all").Index(`button "Delete all"`)
			agent.Refused(desktop.StaleElement, "click", press)
			probe.Remove("button")
			agent.Do("wait_for", on(probe.ID, "name", "Delete all", "gone", true))
			agent.Refused(desktop.StaleElement, "click", on(probe.ID, "element_index", renamed))
			if s := probe.State(); s.Presses != 2 || len(probe.Events("click")) != 2 {
				t.Errorf("the app logged %v", probe.Events("click"))
			}
			probe.Kill()
			agent.Refused(desktop.WindowGone, "click", press)
		})
	}
}

func TestAnIndexDoesNotOutliveItsDaemon(t *testing.T) {
	desk := testdesk.Start(t)
	probe, hand := desk.Probe(testdesk.GTK3), desk.Deskhand()
	agent := hand.Connect()
	old := agent.Read(probe.ID, `button "Press"`).Index(`button "Press"`)
	hand.Run("stop")
	omits(t, agent.Read(probe.ID, `button "Press"`), fmt.Sprintf("[%d]", old))
	agent.Refused(desktop.StaleElement, "click", on(probe.ID, "element_index", old))
	untouched(t, probe)
}

func TestBadInputIsRefusedAndSendsNothing(t *testing.T) {
	desk := testdesk.Start(t)
	probe, hand := desk.Probe(testdesk.GTK3), desk.Deskhand()
	second := probe.Second()
	agent := hand.Connect()
	says(t, agent.Refused(desktop.AmbiguousWindow, "press_key", testdesk.Args{"pid": probe.PID(), "key": "a"}), fmt.Sprint(probe.ID), fmt.Sprint(second.ID))
	agent.Read(probe.ID, "Press")
	for cause, c := range map[string]struct {
		tool string
		args testdesk.Args
	}{
		"no tool":           {"clack", nil},
		`no argument "z"`:   {"click", on(probe.ID, "z", 1)},
		"a whole number":    {"click", on(probe.ID, "element_index", "one")},
		"outside":           {"click", on(probe.ID, "x", 9000, "y", 5)},
		"belongs to pid":    {"click", on(probe.ID, "pid", 1, "x", 5, "y", 5)},
		"not a key":         {"press_key", on(probe.ID, "key", "ctrl+banana")},
		"limit is 20,000":   {"type_text", on(probe.ID, "text", strings.Repeat("a", 20_001))},
		"because of step 2": {"run_steps", on(probe.ID, "steps", []any{testdesk.Step("click", "name", "Press"), testdesk.Step("click", "count", 9)})},
	} {
		says(t, agent.Refused(desktop.InvalidArguments, c.tool, c.args), cause)
	}
	untouched(t, probe)
	agent.Do("list_windows", nil)
}

func TestReadsCanBeNarrowed(t *testing.T) {
	desk := testdesk.Start(t)
	probe, hand := desk.Probe(testdesk.GTK3), desk.Deskhand()
	agent := hand.Connect()
	whole := agent.Read(probe.ID, "Item 1")
	omits(t, whole, "Item 150")

	says(t, agent.Do("get_window_state", on(probe.ID, "changes", true)), "nothing has changed")
	probe.SetText("name", "Ada")
	changes := agent.Do("get_window_state", on(probe.ID, "changes", true, "capture_mode", "ax"))
	says(t, changes, fmt.Sprintf(`~ [%d] textbox "Name" = "Ada"`, whole.Index(`textbox "Name"`)))
	omits(t, changes, "Press")
	if len(changes.Images) != 0 {
		t.Error("an outline alone came with a picture")
	}
	options := agent.Do("get_window_state", on(probe.ID, "element_index", whole.Index(`combobox "Colour"`)))
	says(t, options, "Green")
	omits(t, options, "Press")

	found := agent.Do("get_window_state", on(probe.ID, "query", "item 150"))
	agent.Do("click", on(probe.ID, "element_index", found.Index("Item 150")))
	probe.AwaitState("the far item selected", func(s testdesk.State) bool { return s.List == "Item 150" })

	file := filepath.Join(desk.Dir(), "shot.png")
	for range 2 {
		if saved := agent.Do("get_window_state", on(probe.ID, "screenshot_out_file", file)); len(saved.Images) > 0 {
			t.Error("a saved picture was also sent")
		}
	}
	if data, err := os.ReadFile(file); err != nil || !strings.HasPrefix(string(data), "\x89PNG") {
		t.Errorf("the file is no PNG: %v", err)
	}
	hand.Connect().Refused(desktop.Protected, "get_window_state", on(probe.ID, "screenshot_out_file", file))
	agent.Refused(desktop.Protected, "get_window_state", on(probe.ID, "screenshot_out_file", filepath.Join(hand.Home, "config.toml")))
}

// redDot returns the middle of the probe's dot in a picture.
func redDot(tb testing.TB, img image.Image) image.Point {
	tb.Helper()
	var dot image.Rectangle
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			if r, g, b, _ := img.At(x, y).RGBA(); r > 0xe000 && g < 0x3000 && b < 0x3000 {
				dot = dot.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	if dot.Empty() {
		tb.Fatal("the picture has no dot")
	}
	return testdesk.Middle(dot)
}

func TestPixelsOfASmallPictureAndOfAZoomHitWhatTheyShow(t *testing.T) {
	desk := testdesk.Start(t)
	probe := desk.Probe(testdesk.GTK3)
	agent := desk.Deskhand().Connect()
	hit := func(args testdesk.Args) {
		t.Helper()
		probe.Forget()
		agent.Do("click", args)
		probe.Await("button_down", "dot")
	}
	agent.Do("set_config", testdesk.Args{"max_image_dimension": 400})
	small := agent.Read(probe.ID, "Canvas").Picture()
	if size := small.Bounds().Size(); max(size.X, size.Y) != 400 {
		t.Fatalf("the picture is %v", size)
	}
	dot := redDot(t, small)
	zoomed := redDot(t, agent.Do("zoom", on(probe.ID, "x1", dot.X-10, "y1", dot.Y-20, "x2", dot.X+30, "y2", dot.Y+10)).Picture())
	hit(on(probe.ID, "x", zoomed.X, "y", zoomed.Y, "from_zoom", true))
	hit(on(probe.ID, "x", dot.X, "y", dot.Y))

	probe.Resize(probe.Bounds().Size().Add(image.Pt(50, 50)))
	agent.Refused(desktop.StaleElement, "click", on(probe.ID, "x", dot.X, "y", dot.Y))
}

func TestAWindowIDThatANewAppInheritsGetsNoInput(t *testing.T) {
	desk := testdesk.Start(t)
	agent := desk.Deskhand().Connect()
	agent.Do("list_windows", nil)
	var probe *testdesk.Probe
	known := map[desktop.WindowID]bool{}
	testdesk.Eventually(t, "the X server to use an id again", func() bool {
		if probe = desk.Probe(testdesk.GTK3); known[probe.ID] {
			return true
		}
		known[probe.ID] = true
		agent.Read(probe.ID, "Press")
		probe.Kill()
		return false
	})
	for range 2 {
		agent.Refused(desktop.WindowGone, "type_text", on(probe.ID, "text", "x"))
	}
	untouched(t, probe)
	agent.Do("list_windows", nil)
	agent.Do("press_key", on(probe.ID, "key", "f5"))
	probe.Await("key_down", "f5")
}
