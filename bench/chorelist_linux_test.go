package bench

import (
	"fmt"
	"image"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"deskhand/internal/testdesk"
)

// windowChores are judged by the probe and the X server.
func (t choreBench) windowChores(p *testdesk.Probe) []chore {
	on := func(more testdesk.Args) testdesk.Args {
		args := testdesk.Args{"pid": p.PID(), "window_id": p.ID}
		maps.Copy(args, more)
		return args
	}
	// The peer's clicks reach this app only from the foreground, and its pixels are those of its last picture.
	press := func(s side, widget string) testdesk.Args {
		args := on(at(testdesk.Middle(p.Where(widget))))
		if s.call("get_window_state", on(nil)); s.theirs {
			args["delivery_mode"] = "foreground"
		}
		return args
	}
	recordings := map[bool]string{}
	return []chore{
		{tool: "bring_to_front", app: p.PID(), awaited: true, prepare: func(side) (testdesk.Args, func(string) bool) {
			return on(nil), func(string) bool { return t.desk.Active() == p.ID }
		}},
		{tool: "right_click", app: p.PID(), prepare: func(s side) (testdesk.Args, func(string) bool) {
			args := press(s, "status")
			p.Forget()
			time.Sleep(thought) // A press that follows another sooner would have to wait.
			return args, func(string) bool {
				return slices.ContainsFunc(p.Input(), func(e testdesk.Event) bool { return e.Kind == "button_down" && e.Button == 3 })
			}
		}},
		{tool: "replay_trajectory", app: p.PID(), prepare: func(s side) (testdesk.Args, func(string) bool) {
			if recordings[s.theirs] == "" {
				recordings[s.theirs] = filepath.Join(t.desk.Dir(), "run")
				clicks := []testdesk.Args{press(s, "button"), press(s, "check"), press(s, "show")}
				s.call("start_recording", testdesk.Args{"output_dir": recordings[s.theirs]})
				for _, args := range clicks {
					s.call("click", args)
				}
				s.call("stop_recording", testdesk.Args{})
			}
			time.Sleep(thought)
			was := p.State()
			return testdesk.Args{"dir": recordings[s.theirs], "delay_ms": 0}, func(string) bool {
				now := p.State()
				return now.Presses == was.Presses+1 && now.Check != was.Check && now.Show != was.Show
			}
		}},
	}
}

// appChores start and end Mousepad. deskhand's reply to a launch has the app's outline
// too, and the peer's does not.
func (t choreBench) appChores() []chore {
	editor := func() (w testdesk.Window, open bool) {
		windows := t.desk.Windows()
		i := slices.IndexFunc(windows, func(w testdesk.Window) bool { return w.Showing() && strings.HasSuffix(w.Title(), "Mousepad") })
		if i < 0 {
			return w, false
		}
		return windows[i], true
	}
	pid := func() int { return t.desk.AwaitWindow("Mousepad").PID() }
	end := func() {
		for w, open := editor(); open; w, open = editor() {
			if pid := w.PID(); pid > 0 {
				_ = syscall.Kill(pid, syscall.SIGKILL) // It may have ended since.
			}
			time.Sleep(brief)
		}
	}
	launch := func() testdesk.Args { return testdesk.Args{"name": "mousepad"} }
	return []chore{
		{tool: "launch_app", awaited: true, starts: pid, prepare: func(side) (testdesk.Args, func(string) bool) {
			end()
			return launch(), func(string) bool { _, open := editor(); return open }
		}},
		{tool: "kill_app", awaited: true, prepare: func(s side) (testdesk.Args, func(string) bool) {
			end()
			s.call("launch_app", launch()) // The peer ends only what it has started.
			w := t.desk.AwaitWindow("Mousepad")
			time.Sleep(thought)
			return testdesk.Args{"pid": w.PID()}, func(string) bool { return !w.Showing() }
		}},
	}
}

// stateChores touch no window. They are judged by reading back, by the disk or by the screen.
func (t choreBench) stateChores() []chore {
	none, turn := testdesk.Args{}, 0
	// sets changes a setting to each of two values in turn, whatever the side had before.
	sets := func(getter, name string, a, b any) func(side) (testdesk.Args, func(string) bool) {
		return func(s side) (testdesk.Args, func(string) bool) {
			holds := func(value any) bool {
				return regexp.MustCompile(fmt.Sprintf(`%s"?[=:] ?"?%v\b`, name, value)).MatchString(s.call(getter, testdesk.Args{"session": "bench"}))
			}
			s.call("start_session", testdesk.Args{"session": "bench"})
			value := a
			if holds(a) {
				value = b
			}
			return testdesk.Args{"session": "bench", name: value}, func(string) bool { return holds(value) }
		}
	}
	session := func() testdesk.Args {
		turn++
		return testdesk.Args{"session": fmt.Sprint("run", turn)}
	}
	record := func() testdesk.Args { return testdesk.Args{"output_dir": filepath.Join(t.desk.Dir(), "run")} }
	recording := func(s side) bool {
		return regexp.MustCompile(`enabled"?[=:] ?true`).MatchString(s.call("get_recording_state", none))
	}
	return []chore{
		{tool: "check_permissions", reads: true, prepare: answers(none, "true")},
		{tool: "check_for_update", reads: true, oursAlone: true, prepare: answers(none, "deskhand")},
		{tool: "get_config", reads: true, prepare: answers(none, "max_image_dimension")},
		{tool: "get_recording_state", reads: true, prepare: answers(none, "enabled")},
		{tool: "set_config", prepare: sets("get_config", "max_image_dimension", 1200, 1400)},
		{tool: "start_session", prepare: func(s side) (testdesk.Args, func(string) bool) {
			args := session()
			return args, func(reply string) bool {
				s.call("end_session", args)
				return strings.Contains(reply, "is open") || strings.Contains(reply, `"active":true`)
			}
		}},
		{tool: "end_session", prepare: func(s side) (testdesk.Args, func(string) bool) {
			args := session()
			s.call("start_session", args)
			return args, func(reply string) bool {
				return strings.Contains(reply, "is closed") || strings.Contains(reply, `"active":false`)
			}
		}},
		{tool: "start_recording", prepare: func(s side) (testdesk.Args, func(string) bool) {
			s.call("stop_recording", none)
			args := record()
			return args, func(string) bool {
				_, err := os.Stat(fmt.Sprint(args["output_dir"]))
				return err == nil && recording(s)
			}
		}},
		{tool: "stop_recording", prepare: func(s side) (testdesk.Args, func(string) bool) {
			s.call("stop_recording", none)
			s.call("start_recording", record())
			was := recording(s)
			return none, func(string) bool { return was && !recording(s) }
		}},
		// Hosted as a library, the peer draws no cursor and keeps no change of one.
		{tool: "move_cursor", oursAlone: true, prepare: func(side) (testdesk.Args, func(string) bool) {
			turn++
			to := image.Pt(100+100*(turn%14), 900)
			drawn := changes(t.desk, image.Rect(-20, -20, 40, 40).Add(to), 50)
			return at(to), func(string) bool { return drawn() }
		}},
		{tool: "set_agent_cursor_enabled", oursAlone: true, prepare: sets("get_agent_cursor_state", "enabled", false, true)},
		{tool: "set_agent_cursor_motion", oursAlone: true, prepare: sets("get_agent_cursor_state", "glide_duration_ms", 100, 200)},
		{tool: "set_agent_cursor_style", oursAlone: true, prepare: sets("get_agent_cursor_state", "bloom_color", "#102030", "#302010")},
		{tool: "get_agent_cursor_state", reads: true, prepare: func(s side) (testdesk.Args, func(string) bool) {
			s.call("start_session", testdesk.Args{"session": "bench"})
			return answers(testdesk.Args{"session": "bench"}, "glide_duration_ms")(s)
		}},
	}
}
