package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

func fillProbe(window desktop.WindowID) testdesk.Args {
	return on(window, "steps", []any{
		testdesk.Step("type_text", "role", "textbox", "name", "Name", "text", "Ada 世界"),
		testdesk.Step("set_value", "name", "Agree", "value", "true"),
		testdesk.Step("set_value", "role", "combobox", "name", "Colour", "value", "Blue"),
		testdesk.Step("click", "name", "Open dialog"),
		testdesk.Step("set_value", "role", "textbox", "name", "Answer", "value", "yes"),
		testdesk.Step("click", "role", "button", "name", "OK"),
		testdesk.Step("click", "role", "button", "name", "Press"),
		testdesk.Step("wait_for", "text", "Presses: 1"),
	})
}

func awaitFilled(probe *testdesk.Probe) {
	probe.Await("dialog_close", "yes")
	probe.AwaitState("the filled form", func(s testdesk.State) bool {
		return s.Name == "Ada 世界" && s.Check && s.Combo == "Blue" && s.Presses == 1
	})
}

func TestOneBatchFillsAFormAndCrossesItsDialog(t *testing.T) {
	desk := testdesk.Start(t)
	desk.Pad()
	agent := desk.Deskhand().Connect()
	for _, toolkit := range []testdesk.Toolkit{testdesk.GTK3, testdesk.GTK4, testdesk.Qt6, testdesk.Chromium} {
		t.Run(string(toolkit), func(t *testing.T) {
			probe, agent := desk.For(t).Probe(toolkit), agent.For(t)
			agent.Read(probe.ID, "Open dialog")
			reply := agent.Do("run_steps", fillProbe(probe.ID))
			awaitFilled(probe)
			says(t, reply, `"Name" = "Ada 世界"`, "Presses: 1")

			says(t, agent.Refused(desktop.InvalidArguments, "run_steps", on(probe.ID, "steps", []any{
				testdesk.Step("click", "name", "Press"), testdesk.Step("click", "role", "button"), testdesk.Step("click", "name", "Press"),
			})), "step 2 of 3", `button "Open dialog"`)
			probe.AwaitState("one more press", func(s testdesk.State) bool { return s.Presses == 2 })
		})
	}
}

func TestWaitForEndsWhenTheAppChanges(t *testing.T) {
	desk := testdesk.Start(t)
	probe := desk.Probe(testdesk.GTK3)
	agent := desk.Deskhand().Connect()
	agent.Read(probe.ID, "Press")
	agent.Refused(desktop.NotFound, "wait_for", on(probe.ID, "text", "Finished", "timeout_ms", 50))
	for _, c := range []struct {
		args   testdesk.Args
		change func()
		seen   string
	}{
		{on(probe.ID, "text", "Finished"), func() { probe.SetText("status", "Finished") }, `text "Finished"`},
		{on(probe.ID, "name", "Name", "value", "Bo"), func() { probe.SetText("name", "Bo") }, `= "Bo"`},
		{on(probe.ID, "name", "Press", "gone", true), func() { probe.Remove("button") }, "gone"},
		{testdesk.Args{"title": "latecomer"}, func() { desk.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "Latecomer"}) }, `"Latecomer"`},
		{on(probe.ID, "gone", true), probe.Kill, "gone"},
	} {
		c.args["timeout_ms"] = 50_000
		done := make(chan testdesk.Reply, 1)
		go func() {
			reply, _ := agent.Try(context.Background(), "wait_for", c.args)
			done <- reply
		}()
		agent.Do("list_windows", nil) // A wait holds up no other call.
		c.change()
		reply := <-done
		if says(t, reply, c.seen); reply.IsError {
			t.Fatal(reply.Text)
		}
	}
}

// record fills a probe and clicks its dot while recording, and returns the folder.
func record(t *testing.T, desk *testdesk.Desk, agent *testdesk.Agent) (dir string, stopped testdesk.Reply) {
	t.Helper()
	probe := desk.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "<b>Order</b> (1)"})
	dir = filepath.Join(desk.Dir(), "run")
	agent.Do("start_recording", testdesk.Args{"output_dir": dir, "record_video": true})
	dot := redDot(t, agent.Read(probe.ID, "Open dialog").Picture())
	agent.Do("run_steps", fillProbe(probe.ID))
	agent.Do("click", on(probe.ID, "x", dot.X, "y", dot.Y))
	says(t, agent.Do("get_recording_state", nil), "enabled=true", "next_turn=9")
	stopped = agent.Do("stop_recording", nil)
	probe.Kill()
	return dir, stopped
}

// replayOnce replays on a new, moved and resized probe, and checks it with the app.
func replayOnce(t *testing.T, desk *testdesk.Desk, agent *testdesk.Agent, dir string, n int) {
	t.Helper()
	probe := desk.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: fmt.Sprintf("<b>Order</b> (%d)", n+2)})
	probe.Move(image.Pt(40+10*n, 90))
	probe.Resize(probe.Bounds().Size().Add(image.Pt(60+5*n, 30)))
	says(t, agent.Do("replay_trajectory", testdesk.Args{"dir": dir}), "replayed 8 of 8")
	awaitFilled(probe)
	probe.Await("button_down", "dot")
	probe.Kill()
}

func TestARecordingReplaysOnARestartedApp(t *testing.T) {
	desk := testdesk.Start(t)
	agent := desk.Deskhand().Connect()
	dir, stopped := record(t, desk, agent)
	says(t, stopped, "turns=8", "last_video_path=")
	if frames := desk.Output("ffprobe", "-v", "error", "-count_frames", "-show_entries", "stream=nb_read_frames", "-of", "csv=p=0", filepath.Join(dir, "video.mp4")); !strings.ContainsAny(frames, "6789") {
		t.Errorf("the video has %q frames", frames)
	}
	if err := filepath.WalkDir(dir, func(path string, d fs.DirEntry, _ error) error {
		info, err := d.Info()
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	if page, _ := os.ReadFile(filepath.Join(dir, "index.html")); strings.Contains(string(page), "<b>") || !strings.Contains(string(page), "&lt;b&gt;Order") {
		t.Error("the viewer does not keep the title as text")
	}
	agent.Refused(desktop.Protected, "start_recording", testdesk.Args{"output_dir": dir})
	replayOnce(t, desk, agent, dir, 0)

	probe := desk.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "<b>Order</b> (1)"})
	last := filepath.Join(dir, "turn-00008", "action.json")
	whole, _ := os.ReadFile(last)
	if err := os.WriteFile(last, whole[:len(whole)/2], 0o600); err != nil {
		t.Fatal(err)
	}
	says(t, agent.Refused(desktop.InvalidArguments, "replay_trajectory", testdesk.Args{"dir": dir}), last)
	untouched(t, probe)

	if err := os.WriteFile(last, whole, 0o600); err != nil {
		t.Fatal(err)
	}
	probe.Relabel("check", "Disagree")
	says(t, agent.Refused(desktop.NotFound, "replay_trajectory", testdesk.Args{"dir": dir}), "turn 2", `checkbox "Agree"`, "replayed 1 of 8")
	if s := probe.State(); s.Check || s.Combo == "Blue" {
		t.Errorf("the replay went on: %+v", s)
	}
}

func TestComputerUseDrivesOneWindowAndNothingElseCanBeCalled(t *testing.T) {
	desk := testdesk.Start(t)
	probe := desk.Probe(testdesk.GTK3)
	hand := desk.Deskhand()
	hand.Connect().Read(probe.ID, "Press")
	agent := hand.Connect("--tools", "window")
	use := func(action string, pairs ...any) testdesk.Args {
		args := on(0, append(pairs, "action", action, "pid", probe.PID(), "windowId", probe.ID)...)
		delete(args, "window_id")
		return args
	}
	token := func(query string) string {
		var seen struct {
			Elements []struct{ Token, Label string }
		}
		reply := agent.Do("computer_use", use("observe", "query", query))
		if err := json.Unmarshal([]byte(reply.Text), &seen); err != nil || len(seen.Elements) == 0 || len(reply.Images) != 1 {
			t.Fatalf("observe gave %d pictures and %s", len(reply.Images), reply.Text)
		}
		return seen.Elements[len(seen.Elements)-1].Token
	}
	says(t, agent.Do("computer_use", testdesk.Args{"action": "windows"}), fmt.Sprintf(`"windowId":%d`, probe.ID))
	says(t, agent.Do("computer_use", use("observe", "query", "Item")), `"truncated":true`, "were left out")
	for _, args := range []testdesk.Args{
		{"action": "observe", "windowId": probe.ID}, use("type", "text", strings.Repeat("a", 2001)), use("scroll", "direction", "down", "amount", 21),
	} {
		agent.Refused(desktop.InvalidArguments, "computer_use", args)
	}
	agent.Refused(desktop.InvalidArguments, "click", on(probe.ID, "name", "Press"))
	agent.Refused(desktop.StaleElement, "computer_use", use("click", "elementToken", "made-up"))
	untouched(t, probe)

	says(t, agent.Do("computer_use", use("type", "elementToken", token("Name"), "text", "Ada")), `"verified":true`)
	agent.Do("computer_use", use("key", "key", "x"))
	agent.Do("computer_use", use("click", "elementToken", token("Agree")))
	agent.Do("computer_use", use("scroll", "elementToken", token("Items"), "direction", "down"))
	probe.AwaitState("every action", func(s testdesk.State) bool { return s.Name == "Adax" && s.Check && s.Scroll > 0 })
	hand.Run("off")
	says(t, agent.Do("computer_use", testdesk.Args{"action": "status"}), `"armed":false`)
	agent.Refused(desktop.SwitchedOff, "computer_use", testdesk.Args{"action": "windows"})
}
