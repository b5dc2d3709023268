package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deskhand/internal/config"
	"deskhand/internal/daemon"
	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
	"deskhand/internal/tools"
)

// atThePage makes a call of the Computer page, as the person would, and returns its answer.
func atThePage(t *testing.T, desk *testdesk.Desk, hand *testdesk.Deskhand, method string, params testdesk.Args) (value json.RawMessage) {
	t.Helper()
	conn, err := daemon.At(config.In(hand.Home), desk.Env(), daemon.Build{}).Dial(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	var answer struct{ Value, Error json.RawMessage }
	if err := conn.Ask(t.Context(), "page", testdesk.Args{"method": method, "params": params}, &answer); err != nil || answer.Error != nil {
		t.Fatalf("%s: %v %s", method, err, answer.Error)
	}
	return answer.Value
}

func TestTheSwitchStopsAnActionReleasesItsKeysAndIsSaved(t *testing.T) {
	desk := testdesk.Start(t)
	probe := desk.Probe(testdesk.GTK3)
	desk.Pad()
	for name, turnOff := range map[string]func(*testing.T, *testdesk.Deskhand){
		"command": func(_ *testing.T, hand *testdesk.Deskhand) { hand.Run("off") },
		"page": func(t *testing.T, hand *testdesk.Deskhand) {
			atThePage(t, desk, hand, "settings", testdesk.Args{"enabled": false})
		},
		"chord": func(*testing.T, *testdesk.Deskhand) {
			desk.Person().Press(testdesk.KeyCtrl, testdesk.KeyAlt, testdesk.KeyShift, testdesk.KeyEscape)
		},
	} {
		t.Run(name, func(t *testing.T) {
			probe, hand := probe.For(t), desk.For(t).Deskhand()
			agent := hand.Connect()
			probe.SetText("name", "")
			probe.FocusWidget("name")
			agent.Read(probe.ID, `textbox "Name"`)

			ended := startSlowTyping(t, agent, probe)
			turnOff(t, hand)
			if reply := <-ended; reply.Code() != desktop.SwitchedOff || len(probe.State().Name) == 250 {
				t.Errorf("typing ended with: %s", reply.Text)
			}
			testdesk.Eventually(t, "the switch to be saved", func() bool {
				saved, _ := os.ReadFile(filepath.Join(hand.Home, "config.toml"))
				return string(saved) == "enabled = false\n"
			})
			hand.Run("stop")
			agent.Refused(desktop.SwitchedOff, "list_windows", nil)

			atThePage(t, desk, hand, "settings", testdesk.Args{"enabled": true})
			ended = startSlowDrag(t, agent, probe)
			turnOff(t, hand)
			if reply := <-ended; reply.Code() != desktop.SwitchedOff {
				t.Errorf("the drag ended with: %s", reply.Text)
			}
			probe.Await("button_up", "")

			atThePage(t, desk, hand, "settings", testdesk.Args{"enabled": true})
			probe.Forget()
			at := testdesk.Middle(probe.Where("canvas"))
			agent.Do("click", testdesk.Args{"window_id": probe.ID, "x": at.X, "y": at.Y})
			if down, seat := probe.Await("button_down", ""), desk.Seat(); down.Mods != "" || seat.Mask != 0 || len(seat.Held) > 0 {
				t.Errorf("a key stayed down: the next click is %+v, and the person has %+v", down, seat)
			}
		})
	}
}

// startSlowDrag returns once a long drag holds a key and a button down in the probe.
func startSlowDrag(t *testing.T, agent *testdesk.Agent, probe *testdesk.Probe) <-chan testdesk.Reply {
	t.Helper()
	agent.Read(probe.ID, `textbox "Name"`)
	probe.Forget()
	from := testdesk.Middle(probe.Where("canvas"))
	ended := startCall(t, agent, "drag", testdesk.Args{
		"window_id": probe.ID, "from_x": from.X, "from_y": from.Y, "to_x": from.X + 40, "to_y": from.Y,
		"modifier": []string{"shift"}, "duration_ms": 10_000,
	})
	if down := probe.Await("button_down", ""); down.Mods != "shift" {
		t.Fatalf("the drag began with %+v", down)
	}
	return ended
}

// answerWhileOff are the tools that tell nothing of the screen and do nothing to it.
var answerWhileOff = []string{
	"check_permissions", "check_for_update", "get_config", "set_config", "start_session", "end_session", "stop_recording", "get_recording_state",
	"get_agent_cursor_state", "set_agent_cursor_enabled", "set_agent_cursor_motion", "set_agent_cursor_style",
}

// plausibleArguments returns arguments with which a tool would do its work on the probe.
func plausibleArguments(spec tools.Spec, probe *testdesk.Probe, folder string) testdesk.Args {
	known := testdesk.Args{
		"window_id": probe.ID, "pid": probe.PID(), "x": 50, "y": 50, "x1": 0, "y1": 0, "x2": 90, "y2": 90,
		"from_x": 10, "from_y": 10, "to_x": 90, "to_y": 90, "direction": "down", "text": "x", "value": "x", "key": "x",
		"keys": []string{"ctrl", "a"}, "path": []string{"Edit", "Mark"}, "query": "press", "entry": 1, "dir": folder,
		"output_dir": folder + "-2", "session": "s", "enabled": true,
	}
	args := testdesk.Args{}
	for name := range spec.Schema.Properties {
		if value, ok := known[name]; ok && (name == "window_id" || slices.Contains(spec.Schema.Required, name)) {
			args[name] = value
		}
	}
	button := testdesk.Args{"role": "button", "name": "Press"}
	maps.Copy(args, map[string]testdesk.Args{
		"click": button, "double_click": button, "right_click": button, "wait_for": button,
		"set_value":    {"role": "textbox", "name": "Name"},
		"run_steps":    {"steps": []testdesk.Args{{"tool": "click", "args": button}}},
		"launch_app":   {"name": "mousepad"},
		"page":         {"action": "get_text"},
		"computer_use": {"action": "observe", "pid": probe.PID(), "windowId": probe.ID},
	}[spec.Name])
	return args
}

func TestWhileOffOrBrokenNoRouteReadsOrActs(t *testing.T) {
	t.Parallel()
	desk := testdesk.Start(t)
	probe, hand := desk.Probe(testdesk.GTK3), desk.Deskhand().Configure(remembering)
	agent := hand.Connect("--tools", "all")
	remote, _ := connectHTTP(t, hand)
	recollect(t, agent, "Presses")
	recording := filepath.Join(desk.Dir(), "run")
	agent.Do("start_recording", testdesk.Args{"output_dir": recording})
	agent.Do("click", testdesk.Args{"window_id": probe.ID, "role": "button", "name": "Press"})
	probe.Await("click", "button")
	agent.Do("stop_recording", nil)
	probe.Forget()

	everyRouteRefuses := func(code desktop.Code) {
		t.Helper()
		for _, spec := range tools.List(tools.All, true) {
			args := plausibleArguments(spec, probe, recording)
			for _, client := range []*testdesk.Agent{agent, remote} {
				reply := client.Call(spec.Name, args)
				if harmless := slices.Contains(answerWhileOff, spec.Name); reply.Code() != code && !harmless ||
					len(reply.Images) > 0 || strings.Contains(reply.Text, "Probe") {
					t.Errorf("%s %v, with %s due: %s", spec.Name, args, code, reply.Text)
				}
			}
		}
		for _, command := range [][]string{{"call", "screen_now"}, {"memory", "search", "presses"}, {"memory", "export"}} {
			if got := hand.Run(command...); got.Exit != 1 || !strings.Contains(got.Stdout+got.Stderr, string(code)) {
				t.Errorf("%v: %+v", command, got)
			}
		}
		if got := hand.Run("doctor"); strings.Contains(got.Stdout, "tree and picture") {
			t.Errorf("doctor read a window: %s", got.Stdout)
		}
		if frame := atThePage(t, desk, hand, "live", testdesk.Args{"window": probe.ID}); !strings.Contains(string(frame), string(code)) {
			t.Errorf("the live view has %.200s", frame)
		}
		if events := probe.Input(); len(events) > 0 || probe.State().Presses != 1 {
			t.Errorf("the app got %+v", events)
		}
	}
	hand.Configure(remembering + "exclude_apps = [")
	everyRouteRefuses(desktop.BadSettings)
	hand.Configure(remembering)
	agent.Do("list_windows", nil)

	hand.Run("off")
	probe.SetText("name", "while-off-marker")
	hand.Configure(remembering + "enabled = true") // An agent could do this in an editor.
	if reply := agent.Call("set_config", testdesk.Args{"enabled": true}); !reply.IsError {
		t.Errorf("set_config took the switch: %s", reply.Text)
	}
	everyRouteRefuses(desktop.SwitchedOff)
	passASample()

	probe.SetText("name", "afterwards")
	atThePage(t, desk, hand, "settings", testdesk.Args{"enabled": true})
	recollect(t, agent, "afterwards")
	if left := tracesOf(t, hand, "while-off-marker"); len(left) > 0 {
		t.Error("memory recorded while the switch was off")
	}
}
