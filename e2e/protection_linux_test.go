package e2e

import (
	"encoding/json"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

// refusedOnEveryRoute sends one action over MCP, in a batch and from the shell.
func refusedOnEveryRoute(t *testing.T, hand *testdesk.Deskhand, agent *testdesk.Agent, code desktop.Code, tool string, args testdesk.Args) {
	t.Helper()
	agent.Refused(code, tool, args)
	agent.Refused(code, "run_steps", testdesk.Args{"steps": []any{testdesk.Args{"tool": tool, "args": args}}})
	text, err := json.Marshal(args)
	if r := hand.Run("call", tool, string(text)); err != nil || r.Exit != 1 || !strings.Contains(r.Stdout+r.Stderr, string(code)+":") {
		t.Errorf("from the shell, %s %s gave %+v", tool, text, r)
	}
}

func TestAPasswordFieldIsNeitherReadNorDriven(t *testing.T) {
	desk := testdesk.Start(t)
	pad, hand := desk.Pad(), desk.Deskhand()
	agent := hand.Connect()
	for _, toolkit := range []testdesk.Toolkit{testdesk.GTK3, testdesk.GTK4, testdesk.Qt6, testdesk.Chromium} {
		t.Run(string(toolkit), func(t *testing.T) {
			probe, agent := desk.For(t).Probe(toolkit), agent.For(t)
			probe.SetText("password", "hunter2")
			probe.FocusWidget("password")
			pad.Activate()
			field := agent.Read(probe.ID, "protected").Index("protected")
			at := testdesk.Middle(probe.Where("password"))
			for tool, args := range map[string]testdesk.Args{
				"set_value": on(probe.ID, "element_index", field, "value", "x"),
				"click":     on(probe.ID, "x", at.X, "y", at.Y),
				"drag":      on(probe.ID, "from_x", at.X, "from_y", at.Y, "to_x", 5, "to_y", 5),
				"type_text": on(probe.ID, "text", "x"),
				"press_key": on(probe.ID, "key", "backspace"),
			} {
				refusedOnEveryRoute(t, hand, agent, desktop.Protected, tool, args)
			}
			untouched(t, probe)

			agent.Do("set_value", on(probe.ID, "name", "Show password", "value", "true"))
			probe.AwaitState("the password shown", func(s testdesk.State) bool { return s.Show && s.Password == "hunter2" })
			shown := agent.Do("get_window_state", on(probe.ID))
			omits(t, shown, "hunter2")
			omits(t, agent.Do("get_window_state", on(probe.ID, "query", "hunter")), "hunter2", "protected")
			if !isPlain(shown.Picture(), probe.Where("password").Inset(10)) {
				t.Error("the picture shows the revealed password")
			}
			agent.Refused(desktop.Protected, "type_text", on(probe.ID, "element_index", shown.Index("protected"), "text", "x"))
		})
	}
}

func isPlain(img image.Image, area image.Rectangle) bool {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if img.At(x, y) != img.At(area.Min.X, area.Min.Y) {
				return false
			}
		}
	}
	return !area.Empty()
}

func TestBrowserSecretsAndPromptsAreProtected(t *testing.T) {
	desk := testdesk.Start(t)
	agent := desk.Deskhand().Connect()
	page := desk.Chromium(desk.Serve(`<title>Pay</title><input aria-label=User><input type=password id=p aria-label=Key>
		<input aria-label=Zip oninput="value.length > 4 && c.focus()"><input id=c name=cc_number aria-label=Digits value=4111>
		<input aria-label=Stored value="4111 1111 1111 1111">
		<button onclick="navigator.geolocation.getCurrentPosition(() => document.title = 'Allowed', () => document.title = 'Denied')">Locate</button>
		<button onclick="document.title = 'Holds ' + p.value + '|' + c.value + '|'">Tell</button>`))
	desk.Pad()
	omits(t, agent.Read(page.ID, "Locate"), "4111")
	says(t, agent.Refused(desktop.Protected, "type_text", on(page.ID, "name", "User", "text", "ada\tsecret")), "4 of 10")
	says(t, agent.Refused(desktop.Protected, "type_text", on(page.ID, "name", "Zip", "text", "123456789")), "5 of 9")
	agent.Refused(desktop.Protected, "set_value", on(page.ID, "name", "Digits", "value", "1"))
	agent.Do("click", on(page.ID, "name", "Tell"))
	desk.AwaitWindow("Holds |4111|")

	page.Activate() // Chromium asks only in the active window.
	agent.Do("click", on(page.ID, "name", "Locate"))
	prompt := agent.Read(page.ID, "Never allow")
	agent.Refused(desktop.Protected, "click", on(page.ID, "element_index", prompt.Index(`button "Allow`)))
	agent.Refused(desktop.Protected, "click", on(page.ID, "x", 300, "y", 200))
	agent.Refused(desktop.Protected, "press_key", on(page.ID, "key", "return"))
	if title := page.Title(); !strings.HasPrefix(title, "Holds") {
		t.Errorf("the prompt was answered: %s", title)
	}
}

func TestExcludedAppsSitesAndPromptsAreOutOfReach(t *testing.T) {
	desk := testdesk.Start(t)
	hand := desk.Deskhand().Configure("exclude_apps = [\"Mousepad\"]\nexclude_sites = [\"bank.test\"]\n")
	agent := hand.Connect()
	allowed := desk.Probe(testdesk.GTK3)
	pinentry := desk.Command("pinentry-gtk-2", "--no-global-grab")
	pinentry.Stdin = strings.NewReader("SETDESC marker\nGETPIN\n")
	site := strings.Replace(desk.Serve("<title>marker bank</title><p>marker"), "127.0.0.1", "www.bank.test", 1)
	hidden := []*testdesk.App{desk.Launch("keepassxc"), desk.Mousepad(desk.File("marker.txt", "marker")), desk.Chromium(site)}
	desk.AwaitWindow("marker bank")
	for _, app := range append(hidden, desk.LaunchCommand(pinentry)) {
		omits(t, agent.Refused(desktop.Protected, "get_window_state", on(app.ID)), "marker")
		agent.Refused(desktop.Protected, "zoom", on(app.ID, "x1", 0, "y1", 0, "x2", 50, "y2", 50))
		agent.Refused(desktop.Protected, "page", on(app.ID, "action", "get_text"))
		agent.Refused(desktop.Protected, "wait_for", on(app.ID, "text", "marker"))
		agent.Refused(desktop.Protected, "bring_to_front", on(app.ID))
		agent.Refused(desktop.Protected, "kill_app", testdesk.Args{"pid": app.PID()})
		refusedOnEveryRoute(t, hand, agent, desktop.Protected, "press_key", on(app.ID, "key", "escape"))
		app.Activate()
		agent.Refused(desktop.Protected, "screen_now", nil)
	}
	listed := agent.Do("list_windows", nil)
	says(t, listed, fmt.Sprint(allowed.ID))
	omits(t, listed, "marker", "KeePassXC")
	omits(t, agent.Do("list_apps", nil), "KeePassXC", "Mousepad")
	agent.Refused(desktop.NotFound, "wait_for", testdesk.Args{"title": "marker", "timeout_ms": 0})
	agent.Refused(desktop.Protected, "launch_app", testdesk.Args{"name": "chromium", "urls": []string{site}})
}

func TestOnlyWhatTheAgentCopiedCanBePasted(t *testing.T) {
	desk := testdesk.Start(t)
	file := desk.File("notes.txt", "mine")
	editor := desk.Mousepad(file)
	pad, person, hand := desk.Pad(), desk.Person(), desk.Deskhand()
	agent := hand.Connect()
	field := agent.Read(editor.ID, "mine").Index("textbox")
	agent.Do("press_key", on(editor.ID, "key", "ctrl+a"))
	agent.Do("press_key", on(editor.ID, "key", "ctrl+c"))
	agent.Do("press_key", on(editor.ID, "key", "end"))
	agent.Do("press_key", on(editor.ID, "key", "ctrl+v"))
	agent.Read(editor.ID, `"minemine"`)

	person.Type("secret")
	person.Press(testdesk.KeyCtrl, 'a')
	person.Press(testdesk.KeyCtrl, 'c')
	pad.AwaitState("the person's text", func(s testdesk.State) bool { return s.Notes == "secret" })
	testdesk.EventuallyEqual(t, "the clipboard", "secret", func() string { return desk.Output("xclip", "-o", "-selection", "clipboard") })
	refusedOnEveryRoute(t, hand, agent, desktop.Protected, "press_key", on(editor.ID, "key", "ctrl+v"))
	refusedOnEveryRoute(t, hand, agent, desktop.Protected, "hotkey", on(editor.ID, "keys", []string{"shift", "insert"}))
	refusedOnEveryRoute(t, hand, agent, desktop.Protected, "click", on(editor.ID, "element_index", field, "button", "middle"))
	refusedOnEveryRoute(t, hand, agent, desktop.Protected, "invoke_menu", on(editor.ID, "path", []string{"Edit", "Paste"}))
	agent.Do("click", on(editor.ID, "role", "menuitem", "name", "Edit"))
	agent.Read(editor.ID, `"Paste"`)
	agent.Refused(desktop.Protected, "press_key", on(editor.ID, "key", "p"))
	agent.Refused(desktop.Protected, "type_text", on(editor.ID, "text", "p"))
	agent.Do("press_key", on(editor.ID, "key", "escape"))
	agent.Do("press_key", on(editor.ID, "key", "ctrl+s"))
	testdesk.EventuallyEqual(t, "the saved file", "minemine", func() string {
		data, _ := os.ReadFile(file)
		return string(data)
	})
}

func TestTheDesktopAndTheAgentsHostGetNoInput(t *testing.T) {
	desk := testdesk.Start(t)
	probe, hand := desk.Probe(testdesk.GTK3), desk.Deskhand()
	agent := hand.Connect()
	agent.Read(probe.ID, "Press")
	for _, chord := range []string{"alt+f4", "alt+tab", "ctrl+alt+f2", "ctrl+alt+backspace"} {
		refusedOnEveryRoute(t, hand, agent, desktop.Protected, "press_key", on(probe.ID, "key", chord))
	}

	// A terminal in which the agent runs is its host.
	out := filepath.Join(desk.Dir(), "out")
	script := fmt.Sprintf(`export DESKHAND_HOME=%q; read go; %q call type_text "{\"window_id\":$WINDOWID,\"text\":\"y\"}" >%q 2>&1; read wait`, hand.Home, testdesk.Binary(t), out)
	host := desk.Xterm("sh", "-c", script)
	agent.Do("press_key", on(host.ID, "key", "return"))
	testdesk.Eventually(t, "the refusal in the host", func() bool {
		data, _ := os.ReadFile(out)
		return strings.Contains(string(data), "protected: this window belongs to the agent's own host")
	})

	desk.Output("xprop", "-id", strconv.Itoa(int(probe.ID)), "-f", "_NET_WM_WINDOW_TYPE", "32a", "-set", "_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_DOCK")
	refusedOnEveryRoute(t, hand, agent, desktop.Protected, "click", on(probe.ID, "name", "Press"))
	agent.Refused(desktop.Protected, "kill_app", testdesk.Args{"pid": probe.PID()})
	untouched(t, probe)
}

func TestALockedScreenRefusesUntilItIsUnlocked(t *testing.T) {
	desk := testdesk.Start(t)
	probe, hand := desk.Probe(testdesk.GTK3), desk.Deskhand()
	agent := hand.Connect()
	agent.Read(probe.ID, "Press")
	locker := desk.Command("i3lock", "--nofork", "--color", "0000ff")
	if err := locker.Start(); err != nil {
		t.Fatal(err)
	}
	testdesk.Eventually(t, "the locker", func() bool { return desk.Screenshot().RGBAAt(5, 5).B == 0xff })
	refusedOnEveryRoute(t, hand, agent, desktop.Protected, "click", on(probe.ID, "name", "Press"))
	for _, tool := range []string{"list_windows", "screen_now"} {
		says(t, agent.Refused(desktop.Protected, tool, nil), "locked")
	}
	untouched(t, probe)
	_ = locker.Process.Kill()
	_ = locker.Wait()
	agent.Read(probe.ID, "Press")
}

func TestWhileOffOnlyToolsThatTellNothingOfTheScreenAnswer(t *testing.T) {
	desk := testdesk.Start(t)
	probe, hand := desk.Probe(testdesk.GTK3), desk.Deskhand()
	agent := hand.Connect("--tools", "all")
	dir := filepath.Join(desk.Dir(), "run")
	agent.Read(probe.ID, "Press")
	agent.Do("start_recording", testdesk.Args{"output_dir": dir})
	agent.Do("click", on(probe.ID, "name", "Agree"))
	probe.Await("change", "check")
	probe.Forget()

	testdesk.Eventually(t, "the off chord", func() bool {
		desk.Person().Press(testdesk.KeyCtrl, testdesk.KeyAlt, testdesk.KeyShift, testdesk.KeyEscape)
		return agent.Call("list_windows", nil).Code() == desktop.SwitchedOff
	})
	probe.Forget()
	refusedOnEveryRoute(t, hand, agent, desktop.SwitchedOff, "click", on(probe.ID, "name", "Press"))
	for tool, args := range map[string]testdesk.Args{
		"get_window_state": on(probe.ID), "screen_now": nil, "list_apps": nil, "get_cursor_position": nil, "get_accessibility_tree": nil,
		"page": on(probe.ID, "action", "get_text"), "launch_app": {"name": "mousepad"}, "kill_app": {"pid": probe.PID()},
		"replay_trajectory": {"dir": dir}, "wait_for": {"title": "a"}, "move_cursor": {"x": 1, "y": 1},
	} {
		agent.Refused(desktop.SwitchedOff, tool, args)
	}
	agent.Refused(desktop.InvalidArguments, "set_config", testdesk.Args{"enabled": true})
	says(t, agent.Do("stop_recording", nil), "turns=1")
	agent.Do("check_permissions", nil)
	says(t, agent.Do("get_config", nil), "enabled=false")
	untouched(t, probe)
}

func TestAReplayStopsAtWhatHasBecomeProtected(t *testing.T) {
	desk := testdesk.Start(t)
	hand := desk.Deskhand()
	agent, dir := hand.Connect(), filepath.Join(desk.Dir(), "run")
	form := func(kind string) *testdesk.App {
		page := desk.Chromium(desk.Serve(`<title>Form</title><input aria-label=Code oninput="document.title = 'Typed'" type=` + kind + `>`))
		agent.Read(page.ID, `"Code"`)
		return page
	}
	page := form("text")
	agent.Do("start_recording", testdesk.Args{"output_dir": dir})
	agent.Do("type_text", on(page.ID, "name", "Code", "text", "1234"))
	agent.Do("stop_recording", nil)
	desk.AwaitWindow("Typed")
	page.Kill()

	page = form("password")
	says(t, agent.Refused(desktop.Protected, "replay_trajectory", testdesk.Args{"dir": dir}), "replayed 0 of 1")
	says(t, agent.Do("get_window_state", on(page.ID)), `"Form`)
}

func TestAWindowThatShowsTheComputerPageIsOutOfReach(t *testing.T) {
	desk := testdesk.Start(t)
	hand := desk.Deskhand()
	agent := hand.Connect()
	link := strings.TrimSpace(hand.Run("open", "--print").Stdout)
	page := desk.Chromium(link, "--remote-debugging-port=0")
	desk.AwaitWindow("Computer")
	agent.Refused(desktop.Protected, "get_window_state", on(page.ID))
	agent.Refused(desktop.Protected, "page", on(page.ID, "action", "execute_javascript", "javascript", "JSON.stringify(sessionStorage)"))
	agent.Refused(desktop.Protected, "kill_app", testdesk.Args{"pid": page.PID()})
	refusedOnEveryRoute(t, hand, agent, desktop.Protected, "click", on(page.ID, "role", "switch"))
	refusedOnEveryRoute(t, hand, agent, desktop.Protected, "click", on(page.ID, "x", 300, "y", 200))
	refusedOnEveryRoute(t, hand, agent, desktop.Protected, "press_key", on(page.ID, "key", "space"))
	omits(t, agent.Do("list_windows", nil), link[strings.IndexByte(link, '#')+1:])
	says(t, agent.Do("get_config", nil), "enabled=true")
}
