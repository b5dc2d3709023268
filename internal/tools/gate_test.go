package tools

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
	"deskhand/internal/policy"
)

const secret = "hunter2"

// A route is a tool and its arguments.
type route struct{ tool, members string }

// inputsTo returns every way of sending input to one element of the form, which
// must have been recorded into "run" for the last of them.
func (r *rig) inputsTo(name string) (routes []route) {
	index, pixel := r.index(name), r.pixel(name)
	for _, target := range []string{`"window_id":$W,`, `"pid":$P,"delivery_mode":"foreground",`} {
		for _, place := range []string{fmt.Sprint(`"element_index":`, index), fmt.Sprintf(`"name":%q`, name)} {
			for tool, more := range map[string]string{"click": "", "double_click": "", "type_text": `,"text":"a"`, "press_key": `,"key":"a"`, "hotkey": `,"keys":["ctrl","a"]`, "set_value": `,"value":"a"`} {
				routes = append(routes, route{tool, target + place + more}, route{"run_steps", fmt.Sprintf(`%s"steps":[{"tool":%q,%s}]`, target, tool, place+more)})
			}
		}
		routes = append(routes, route{"click", target + pixel}, route{"right_click", target + pixel},
			route{"drag", target + `"from_x":400,"from_y":400,` + strings.NewReplacer(`"x"`, `"to_x"`, `"y"`, `"to_y"`).Replace(pixel)})
	}
	for _, place := range []string{fmt.Sprintf(`"elementToken":"%d"`, index), pixel} {
		for _, action := range []string{`"click"`, `"type","text":"a"`, `"key","key":"a"`} {
			routes = append(routes, route{"computer_use", `"pid":$P,"windowId":$W,` + place + `,"action":` + action})
		}
	}
	return append(routes, route{"click", fmt.Sprint(`"element_index":`, index)}, route{"replay_trajectory", `"dir":"run"`})
}

// The routes that drive the form as a whole, and those that read it.
var (
	windowInputs = []route{
		{"type_text", `"window_id":$W,"text":"a"`},
		{"press_key", `"pid":$P,"key":"return"`},
		{"scroll", `"window_id":$W,"direction":"down"`},
		{"invoke_menu", `"window_id":$W,"path":["File"]`},
		{"page", `"window_id":$W,"action":"execute_javascript","javascript":"1"`},
		{"page", `"window_id":$W,"action":"click_element","selector":"a"`},
		{"bring_to_front", `"window_id":$W`},
		{"kill_app", `"pid":$P`},
	}
	windowReads = []route{
		{"get_window_state", `"window_id":$W`},
		{"get_window_state", `"pid":$P,"capture_mode":"vision"`},
		{"get_window_state", `"window_id":$W,"query":"e"`},
		{"get_window_state", `"window_id":$W,"changes":true`},
		{"zoom", `"window_id":$W,"x1":0,"y1":0,"x2":99,"y2":99`},
		{"wait_for", `"window_id":$W,"text":"Presses"`},
		{"run_steps", `"window_id":$W,"steps":[{"tool":"wait_for","text":"Presses"}]`},
		{"page", `"window_id":$W,"action":"get_text"`},
		{"computer_use", `"action":"observe","pid":$P,"windowId":$W`},
	}
)

// recordOne records one call into "run".
func (r *rig) recordOne(tool, members string) {
	r.Helper()
	r.do("start_recording", `"output_dir":"run"`)
	r.do(tool, members)
	r.do("stop_recording", "")
}

// refusesAll checks that each route is refused, and that no app notices it.
func (r *rig) refusesAll(routes []route, codes ...desktop.Code) {
	r.Helper()
	for _, c := range routes {
		sent, reply := r.fake.Sent()-r.fake.Calls("Activate"), r.call(c.tool, c.members)
		refused := slices.ContainsFunc(codes, func(code desktop.Code) bool { return strings.HasPrefix(reply.Text, string(code)+": ") })
		if !refused || !reply.IsError || reply.Image != nil || r.fake.Sent()-r.fake.Calls("Activate") != sent || strings.Contains(reply.Text, secret) {
			r.Errorf("%s {%s} gave %.300q, and the form's log ends in %q", c.tool, c.members, reply.Text, r.form.Log()[max(0, len(r.form.Log())-2):])
		}
	}
}

func (r *rig) become(app, title string) {
	r.form.Update(func(w *desktop.Window) { w.App, w.AppID, w.Title = app, app, title })
}

func TestProtectedWindowIsRefusedOnEveryRoute(t *testing.T) {
	page := func(address string) func(*rig) {
		return func(r *rig) { r.add(&desktop.Element{Role: desktop.Document, Name: "Page", URL: address}) }
	}
	for name, c := range map[string]struct {
		app, title       string
		then             func(*rig)
		readable, listed bool
	}{
		"password manager":  {app: "KeePassXC"},
		"excluded app":      {app: "org.example.Ledger"},
		"excluded site":     {app: "firefox", then: page("https://www.bank.example/login")},
		"unknown site":      {app: "chromium"},
		"credential prompt": {app: "pinentry-gtk-2", listed: true},
		"our page by title": {app: "viewer", title: policy.PageMarker + " - Viewer", listed: true},
		"our page mounted": {app: "chromium", then: func(r *rig) {
			page("http://localhost/")(r)
			r.add(desktoptest.Node(desktop.Group, policy.PageMarker))
		}},
		"our page in an app": {app: "viewer", listed: true, then: func(r *rig) { r.add(desktoptest.Node(desktop.Group, policy.PageMarker)) }},
		"shell":              {app: "xfce4-panel", readable: true, listed: true},
		"panel":              {app: "bar", readable: true, listed: true, then: func(r *rig) { r.form.Update(func(w *desktop.Window) { w.Kind = desktop.ShellWindow }) }},
		"agent's host": {app: "terminal", readable: true, listed: true, then: func(r *rig) {
			r.fake.SetProcess(desktop.Process{PID: 8, Parent: r.form.Info().PID})
			r.fake.SetProcess(desktop.Process{PID: 9, Parent: 8})
			r.connect(ClientInfo{PID: 9})
		}},
	} {
		each(t, name, func(r *rig) {
			r.recordOne("click", `"window_id":$W,"name":"Press"`)
			inputs := slices.Concat(r.inputsTo("Name"), windowInputs)
			r.write("run/turn-00001/action.json", strings.NewReplacer(`"form"`, `"`+c.app+`"`, `"Invoice"`, `"`+c.title+`"`).Replace(r.read("run/turn-00001/action.json")))
			r.change(func(s *config.Settings) { s.ExcludeApps, s.ExcludeSites = []string{"ledger"}, []string{"bank.example"} })
			if r.become(c.app, c.title); c.then != nil {
				c.then(r)
			}
			isReplay := func(c route) bool { return c.tool == "replay_trajectory" }
			if !c.listed { // Replay looks for its window in the list.
				r.refusesAll(inputs[slices.IndexFunc(inputs, isReplay):][:1], desktop.NotFound)
				inputs = slices.DeleteFunc(inputs, isReplay)
				r.lacks(r.do("list_windows", "")+r.do("computer_use", `"action":"windows"`)+r.do("list_apps", ""), c.app)
			}
			if r.refusesAll(inputs, desktop.Protected); r.fake.Calls("Activate") > 0 {
				r.Error("the window was raised")
			}
			if c.readable {
				r.has(r.do("get_window_state", `"window_id":$W`), "Presses: 1")
				return
			}
			r.refusesAll(windowReads, desktop.Protected)
			r.form.Activate()
			r.lacks(r.call("screen_now", `"shot":true`).Text, "Presses")
		})
	}
}

func TestASearchDoesNotReachAnExcludedFrameThatIsOutOfView(t *testing.T) {
	onFake(t, func(r *rig) {
		r.change(func(s *config.Settings) { s.ExcludeSites = []string{"bank.example"} })
		balance := &desktop.Element{Role: desktop.Text, Name: "Balance " + secret, State: desktop.Offscreen}
		r.add(&desktop.Element{Role: desktop.Document, URL: "https://bank.example/", State: desktop.Offscreen, Children: []*desktop.Element{balance}})
		r.lacks(r.do("get_window_state", `"window_id":$W`), secret)
		r.refusesAll([]route{{"get_window_state", `"window_id":$W,"query":"Balance"`}}, desktop.Protected)
	})
}

func TestNothingOfTheScreenIsToldWhileOffOrLocked(t *testing.T) {
	for code, shut := range map[desktop.Code]func(*rig){
		desktop.SwitchedOff: func(r *rig) { r.must(r.settings.TurnOff()) },
		desktop.Protected:   func(r *rig) { r.fake.SetLocked(true) },
	} {
		each(t, string(code), func(r *rig) {
			r.recordOne("click", `"window_id":$W,"name":"Press"`)
			routes := slices.Concat(r.inputsTo("Name"), windowInputs, windowReads, []route{
				{"list_windows", ""}, {"list_apps", ""}, {"launch_app", `"name":"paint"`}, {"screen_now", ""}, {"wait_for", `"title":"Invoice"`},
				{"get_accessibility_tree", ""}, {"get_screen_size", ""}, {"get_cursor_position", ""}, {"move_cursor", `"x":1,"y":1`},
			})
			shut(r)
			asked := r.fake.Calls("Windows") + r.fake.Calls("Tree") + r.fake.Calls("Capture")
			r.refusesAll(routes, code)
			if code == desktop.SwitchedOff {
				r.refusesAll([]route{{"screen_timeline", ""}, {"screen_search", `"query":"a"`}, {"screen_get", `"entry":1`}, {"start_recording", `"output_dir":"new"`}}, code)
			}
			for _, tool := range []string{"get_config", "set_config", "check_permissions", "check_for_update", "stop_recording", "get_recording_state"} {
				r.lacks(r.do(tool, ""), "Invoice")
			}
			r.refusesAll(routes[:1], code)
			if r.fake.Calls("Windows")+r.fake.Calls("Tree")+r.fake.Calls("Capture") != asked {
				r.Error("the desktop was read")
			}
		})
	}
}

func TestSwitchStopsACallInFlight(t *testing.T) {
	for _, c := range []route{
		{"type_text", `"window_id":$W,"delay_ms":100,"text":"` + strings.Repeat("a", 200) + `"`},
		{"type_text", `"window_id":$W,"delivery_mode":"foreground","text":"` + strings.Repeat("a", 400) + `"`},
		{"drag", `"window_id":$W,"from_x":300,"from_y":300,"to_x":400,"to_y":400,"duration_ms":10000`},
		{"run_steps", `"window_id":$W,"steps":[{"tool":"wait_for","text":"never"},` + pressStep + `]`},
		{"wait_for", `"title":"never"`},
	} {
		each(t, c.tool, func(r *rig) {
			r.fake.Intercept(func(_ context.Context, method string) error {
				if method == "Text" {
					time.Sleep(7 * time.Millisecond)
				}
				return nil
			})
			const offAt = 1234 * time.Millisecond
			start, logged := time.Now(), make(chan int, 1)
			time.AfterFunc(offAt, func() {
				chord, _ := desktop.ParseChord(config.Default().OffChord)
				logged <- len(r.form.Log())
				r.fake.PressShortcut(chord)
			})
			reply := r.call(c.tool, c.members)
			r.refused(reply, desktop.SwitchedOff)
			if late, more := time.Since(start)-offAt, len(r.form.Log())-<-logged; late > 100*time.Millisecond || more > 0 || !r.person.Info().Active {
				r.Errorf("it stopped %v late, after %d more events; the person's window is %+v", late, more, r.person.Info())
			}
			if c.tool == "type_text" {
				r.has(reply.Text, fmt.Sprint(" ", len(r.form.Element("Name").Value), " of "))
			}
			synctest.Wait()
			if saved, err := config.Open(r.dirs).Current(); err != nil || saved.Enabled {
				r.Errorf("the switch was not saved: %v", err)
			}
		})
	}
}

// secretFields turn the form's field Name into one that is protected.
var secretFields = map[string]func(*rig){
	"password": func(r *rig) { r.form.Edit("Name", func(e *desktop.Element) { e.State |= desktop.Password }) },
	"card":     func(r *rig) { r.form.Edit("Name", func(e *desktop.Element) { e.Hint = "cc-number" }) },
	"password after its show toggle": func(r *rig) {
		r.form.Edit("Name", func(e *desktop.Element) { e.State |= desktop.Password })
		r.index("Name")
		r.form.Edit("Name", func(e *desktop.Element) { e.State &^= desktop.Password })
	},
}

func TestProtectedFieldIsNeitherDrivenNorReadOnAnyRoute(t *testing.T) {
	for _, kind := range slices.Sorted(maps.Keys(secretFields)) {
		each(t, kind, func(r *rig) {
			r.recordOne("type_text", `"window_id":$W,"name":"Name","text":"a"`)
			secretFields[kind](r)
			r.form.Edit("Name", func(e *desktop.Element) { e.Value, e.Caret, e.End = secret, 0, len(secret) })
			r.refusesAll(slices.Concat(r.inputsTo("Name"), windowInputs[:2]), desktop.Protected)
			r.holds("Name", secret)

			r.do("start_recording", `"output_dir":"more"`)
			r.form.Activate()
			for _, c := range append([]route{{"screen_now", ""}, {"click", `"window_id":$W,"name":"Press"`}, {"stop_recording", ""}}, windowReads...) {
				r.lacks(r.do(c.tool, c.members), secret)
			}
			r.lacks(r.read("more/index.html"), secret)
			r.lacks(r.do("get_window_state", `"window_id":$W,"query":"hunt"`), `"Name"`)
			r.refused(r.call("wait_for", `"window_id":$W,"name":"Name","value":%q`, secret), desktop.NotFound)
			r.refused(r.call("wait_for", `"window_id":$W,"text":"hunt"`), desktop.NotFound)
		})
	}
}

func TestTypingStopsAtAProtectedField(t *testing.T) {
	each(t, "a tab in the text", func(r *rig) {
		r.refused(r.call("type_text", `"window_id":$W,"text":"Ada\tsecret"`), desktop.Protected, "4 of 10")
		r.holds("Name", "Ada")
		r.holds("Password", "")
	})
	each(t, "the form moves the focus on", func(r *rig) {
		r.form.On("text 2", func() {
			r.form.Edit("Name", func(e *desktop.Element) { e.State &^= desktop.Focused })
			r.form.Edit("Password", func(e *desktop.Element) { e.State |= desktop.Focused })
		})
		r.refused(r.call("type_text", `"window_id":$W,"text":"1234"`), desktop.Protected, "2 of 4")
		r.holds("Password", "")
	})
	each(t, "the window does not say where its focus is", func(r *rig) {
		r.form.Edit("Name", func(e *desktop.Element) { e.State &^= desktop.Focused })
		r.refusesAll(windowInputs[:2], desktop.Protected)
	})
}

func TestBrowsersPermissionPromptIsLeftToThePerson(t *testing.T) {
	onFake(t, func(r *rig) {
		r.become("chromium", "Invoice")
		r.add(desktoptest.Node(desktop.Alert, "Use your camera?", desktoptest.Node(desktop.Button, "Allow")))
		r.recordOne("wait_for", `"title":"Invoice"`)
		routes := r.inputsTo("Allow")
		r.refusesAll(slices.Concat(routes[:len(routes)-1], windowInputs[:2]), desktop.Protected)
	})
}

func TestChordThatTheDesktopTakesIsRefused(t *testing.T) {
	onFake(t, func(r *rig) {
		r.fake.Reserve(desktop.Chord{Mods: desktop.Alt, Key: "f2"})
		r.refusesAll([]route{
			{"press_key", `"window_id":$W,"key":"Alt+F2"`},
			{"hotkey", `"window_id":$W,"keys":["option","f2"],"delivery_mode":"foreground"`},
			{"computer_use", `"action":"key","pid":$P,"windowId":$W,"key":"alt+f2"`},
			{"run_steps", `"window_id":$W,"steps":[{"tool":"press_key","key":"f2","modifiers":["alt"]}]`},
		}, desktop.Protected)
	})
}

func TestOnlyWhatTheAgentCopiedIsPasted(t *testing.T) {
	const w = `"window_id":$W,`
	focus := func(r *rig, name string) {
		r.form.Edit("Name", func(e *desktop.Element) { e.State &^= desktop.Focused })
		r.form.Edit(name, func(e *desktop.Element) { e.State |= desktop.Focused })
	}
	for name, routes := range map[string]func(*rig) []route{
		"chord": func(*rig) []route {
			return []route{{"press_key", w + `"key":"ctrl+v"`}, {"hotkey", w + `"keys":["cmd","shift","v"]`}, {"press_key", w + `"key":"shift+insert"`}}
		},
		"middle click": func(r *rig) []route {
			return []route{{"click", w + `"button":"middle","name":"Name"`}, {"click", w + `"button":"middle",` + r.pixel("Name")}}
		},
		"button": func(r *rig) []route {
			r.add(desktoptest.Node(desktop.Button, "Paste"))
			focus(r, "Paste")
			return []route{
				{"click", w + `"name":"Paste"`}, {"click", w + r.pixel("Paste")},
				{"press_key", w + `"key":"space"`}, {"type_text", w + `"text":" "`}, {"type_text", w + `"text":"\n"`},
			}
		},
		"menu bar": func(r *rig) []route {
			r.add(desktoptest.Node(desktop.MenuBar, "", desktoptest.Node(desktop.MenuItem, "Edit", &desktop.Element{Role: desktop.MenuItem, Name: "Paste Special…", State: desktop.Offscreen})))
			return []route{{"invoke_menu", w + `"path":["Edit","Paste Special"]`}, {"click", w + `"role":"menuitem","name":"Paste Special"`}}
		},
		"open menu": func(r *rig) []route {
			r.add(desktoptest.Node(desktop.Menu, "", &desktop.Element{Role: desktop.MenuItem, Name: "Paste", Actions: desktop.Press | desktop.PressBlocks}))
			focus(r, "Paste")
			return []route{{"invoke_menu", w + `"path":["Paste"]`}, {"press_key", w + `"key":"p"`}, {"type_text", w + `"text":"p"`}, {"type_text", w + `"text":"\n"`}}
		},
	} {
		each(t, name, func(r *rig) {
			r.fake.Fill(desktop.ClipboardSelection, r.person.Info().PID)
			r.fake.Fill(desktop.PrimarySelection, r.person.Info().PID)
			r.refusesAll(routes(r), desktop.Protected)
		})
	}
	each(t, "its own copy", func(r *rig) {
		r.do("press_key", w+`"key":"ctrl+c"`)
		r.do("press_key", w+`"key":"ctrl+v"`)
		r.fake.Fill(desktop.ClipboardSelection, r.form.Info().PID)
		r.refused(r.call("press_key", w+`"key":"ctrl+v"`), desktop.Protected)
		r.got("key ctrl+v", 1)
	})
}

func TestOnlyThePersonsOwnAppsAreStartedAndEnded(t *testing.T) {
	onFake(t, func(r *rig) {
		r.change(func(s *config.Settings) { s.ExcludeSites = []string{"bank.example"} })
		for _, id := range []string{"org.keepassxc.KeePassXC", "firefox"} {
			r.fake.Install(desktop.App{ID: id, Name: id}, func(desktop.LaunchOptions) *desktoptest.Window { return r.open(id, "New") })
		}
		r.fake.SetProcess(desktop.Process{PID: 7, Mine: true})
		r.fake.SetProcess(desktop.Process{PID: r.form.Info().PID})
		r.refusesAll([]route{
			{"launch_app", `"name":"keepassxc"`}, {"launch_app", `"name":"firefox","urls":["https://BANK.example/"]`},
			{"kill_app", `"pid":7`}, {"kill_app", `"pid":$P`},
		}, desktop.Protected)
		r.lacks(r.do("list_apps", ""), "KeePass")
		r.has(r.do("list_windows", ""), "Invoice")
	})
}

func TestRecordsHoldNoTypedTextAndNoProtectedWindow(t *testing.T) {
	onFake(t, func(r *rig) {
		var records []Record
		defer r.service.Subscribe(func(record Record) { records = append(records, record) })()
		r.do("run_steps", `"window_id":$W,"steps":[{"tool":"type_text","text":%q},{"tool":"set_value","name":"Name","value":%[1]q},{"tool":"press_key","key":"§"}]`, secret)
		r.become("bitwarden", "Vault")
		r.call("click", `"window_id":$W,"name":"Press"`)
		if len(records) != 4 || records[0].Typed != len(secret) || records[3].Refusal != desktop.Protected {
			r.Errorf("the records are %+v", records)
		}
		r.lacks(fmt.Sprintf("%+v", records), secret, "§", "Vault")
	})
}
