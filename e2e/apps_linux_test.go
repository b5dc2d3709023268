package e2e

import (
	"fmt"
	"image"
	"os"
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

func TestAnAppIsLaunchedBehindThePersonAndKilled(t *testing.T) {
	desk := testdesk.Start(t)
	pad, person := desk.Pad(), desk.Person()
	person.Type("a")
	agent := desk.Deskhand().Connect()
	says(t, agent.Do("list_apps", nil), `app "FeatherPad"`)
	agent.Refused(desktop.NotFound, "launch_app", testdesk.Args{"name": "sh"})
	agent.Refused(desktop.Protected, "launch_app", testdesk.Args{"name": "KeePassXC"})

	for _, name := range []string{"mousepad", "FeatherPad"} {
		file := desk.File("a file; $(with) spaces.txt", "opened by "+name)
		window := desk.Window(agent.Do("launch_app", testdesk.Args{"name": name, "urls": []string{file}}).WindowID("app="))
		agent.Read(window.ID, "opened by "+name)
		testdesk.EventuallyEqual(t, "the person's focus", pad.ID, desk.Focus)
		says(t, agent.Do("list_apps", nil), fmt.Sprintf("running pid=%d", window.PID()))
		says(t, agent.Do("get_accessibility_tree", nil), fmt.Sprint(window.ID))

		agent.Do("bring_to_front", testdesk.Args{"pid": window.PID()})
		testdesk.EventuallyEqual(t, "the active window", window.ID, desk.Active)
		pad.Activate()
		agent.Do("kill_app", testdesk.Args{"pid": window.PID()})
		if window.Showing() {
			t.Errorf("%s is still showing", name)
		}
	}
	agent.Refused(desktop.Protected, "kill_app", testdesk.Args{"pid": os.Getpid()})
	agent.Refused(desktop.Protected, "kill_app", testdesk.Args{"pid": 1})

	person.Move(image.Pt(1700, 333))
	says(t, agent.Do("get_cursor_position", nil), "x=1700 y=333")
	says(t, agent.Do("get_screen_size", nil), "1920x1080")
	says(t, agent.Do("check_permissions", nil), "accessibility=true", "screen_recording=true")
	says(t, agent.Do("check_for_update", nil), "never goes online")
}

const shopPage = `<title>Shop</title><h1>Shop</h1><a id=more href="#more" class=x>More "things"</a>
<button onclick="document.title='Bought '+(++this.dataset.n)" data-n=0>Buy</button><button disabled id=sold>Sold</button>
<div style="height:3000px"></div><p>The small print</p>`

func TestPageWorksThroughAPrivatePipeThatOutlivesTheDaemon(t *testing.T) {
	desk := testdesk.Start(t)
	hand := desk.Deskhand()
	agent := hand.Connect()
	launch := func(url string) testdesk.Reply {
		flags := append(testdesk.ChromiumFlags(), "--remote-debugging-port=9333", "--new-window")
		return agent.Do("launch_app", testdesk.Args{"name": "chromium", "urls": []string{url}, "additional_arguments": flags})
	}
	url := desk.Serve(shopPage)
	says(t, launch(url), "profile of deskhand's own", "--remote-debugging-port")
	first := desk.AwaitWindow("Shop")
	if line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", first.PID())); strings.Contains(string(line), "debugging-port") {
		t.Errorf("the browser was given a port: %s", line)
	}
	agent.Read(first.ID, "Buy")
	says(t, agent.Do("page", on(first.ID, "action", "get_text")), `"The small print"`)
	says(t, agent.Do("page", on(first.ID, "action", "query_dom", "css_selector", "a.x", "attributes", []string{"href"})), `a "More \"things\"" href="#more"`)
	agent.Refused(desktop.InvalidArguments, "page", on(first.ID, "action", "click_element", "selector", "button"))
	agent.Refused(desktop.InvalidArguments, "page", on(first.ID, "action", "query_dom", "selector", `"); alert(1); ("`))
	agent.Refused(desktop.NotActionable, "page", on(first.ID, "action", "click_element", "selector", "#sold"))
	says(t, agent.Refused(desktop.InvalidArguments, "page", on(first.ID, "action", "execute_javascript", "javascript", "nope()")), "nope is not defined")

	hand.Run("stop")
	agent.Do("page", on(first.ID, "action", "click_element", "selector", "[data-n]"))
	desk.AwaitWindow("Bought 1")
	says(t, agent.Refused(desktop.NotResponding, "page", on(first.ID, "action", "execute_javascript", "javascript", "for (;;) {}")), "stopped")
	says(t, agent.Do("page", on(first.ID, "action", "execute_javascript", "javascript", "return {n: await Promise.resolve(6 * 7)}")), `result = {"n":42}`)

	launch(url)
	second := desk.AwaitWindow("Shop")
	second.Move(first.Bounds().Min.Add(image.Pt(400, 0)))
	agent.Read(second.ID, "Buy")
	agent.Do("page", on(first.ID, "action", "execute_javascript", "javascript", "document.title = 'Only the first'"))
	if desk.AwaitWindow("Only the first").ID != first.ID {
		t.Error("the script ran in the other window")
	}

	launch(desk.Serve(`<title>Login</title><input id=u value=ada><input type=password value=hunter2><input value="4111 1111 1111 1111">`))
	login := desk.AwaitWindow("Login")
	agent.Read(login.ID, "ada")
	agent.Refused(desktop.Protected, "page", on(login.ID, "action", "execute_javascript", "javascript", "1"))
	agent.Refused(desktop.Protected, "page", on(login.ID, "action", "query_dom", "selector", "body:has([value^=h])"))
	agent.Refused(desktop.Protected, "page", on(login.ID, "action", "click_element", "selector", "[type=password]"))
	fields := agent.Do("page", on(login.ID, "action", "query_dom", "selector", "input"))
	says(t, fields, `value="ada"`, "input protected")
	omits(t, fields, "hunter2", "4111")
}

func TestPageUsesThePersonsPortOrElseTheTree(t *testing.T) {
	desk := testdesk.Start(t)
	agent := desk.Deskhand().Connect()
	plain := desk.Chromium(desk.Serve(shopPage))
	agent.Read(plain.ID, "Buy")
	says(t, agent.Do("page", on(plain.ID, "action", "get_text")), "accessibility tree", `"The small print"`)
	says(t, agent.Do("page", on(plain.ID, "action", "query_dom", "selector", "button")), `button "Buy"`)
	says(t, agent.Refused(desktop.Unsupported, "page", on(plain.ID, "action", "execute_javascript", "javascript", "1")), "launch_app")
	plain.Kill()

	open := desk.Chromium(desk.Serve(shopPage), "--remote-debugging-port=0")
	agent.Read(open.ID, "Buy")
	agent.Do("page", on(open.ID, "action", "click_element", "selector", "[data-n]"))
	desk.AwaitWindow("Bought 1")
}

func TestTheCursorShowsToThePersonAloneAndEndsWithItsSession(t *testing.T) {
	desk := testdesk.Start(t)
	probe := desk.Probe(testdesk.GTK3)
	agent := desk.Deskhand().Connect()
	agent.Read(probe.ID, "Press")
	green := func(img image.Image) (area image.Rectangle) {
		for y := 0; y < img.Bounds().Dy(); y += 2 {
			for x := 0; x < img.Bounds().Dx(); x += 2 {
				if r, g, b, _ := img.At(x, y).RGBA(); r == 0 && g == 0xffff && b == 0 {
					area = area.Union(image.Rect(x, y, x+1, y+1))
				}
			}
		}
		return area
	}
	near := func(at image.Point) func() bool {
		return func() bool { return green(desk.Screenshot()).Min.In(image.Rectangle{at, at}.Inset(-12)) }
	}
	session := testdesk.Args{"session": "tour"}
	agent.Do("start_session", session)
	says(t, agent.Do("set_agent_cursor_motion", testdesk.Args{"cursor_id": "tour", "idle_hide_ms": 0, "glide_duration_ms": 50, "spring": 1}), "no effect here: spring")
	agent.Do("set_agent_cursor_style", testdesk.Args{"cursor_id": "tour", "gradient_colors": []string{"#00ff00"}})
	agent.Do("click", on(probe.ID, "name", "Press", "session", "tour"))
	testdesk.Eventually(t, "the cursor on the button", near(probe.OnScreen("button")))
	if !green(agent.Read(probe.ID, "Presses: 1").Picture()).Empty() {
		t.Error("the cursor is in the agent's picture")
	}
	desk.Person().Click(probe.OnScreen("button").Add(image.Pt(3, 6)))
	probe.AwaitState("a click through the cursor", func(s testdesk.State) bool { return s.Presses == 2 })

	pointer := desk.Seat().Pointer
	agent.Do("move_cursor", testdesk.Args{"x": 1500, "y": 900, "session": "tour"})
	testdesk.Eventually(t, "the cursor moved", near(image.Pt(1500, 900)))
	says(t, agent.Do("get_agent_cursor_state", testdesk.Args{"cursor_id": "tour"}), "showing=true x=1500 y=900")
	says(t, agent.Do("set_agent_cursor_enabled", testdesk.Args{"enabled": false}), "enabled=false")
	if desk.Seat().Pointer != pointer {
		t.Error("the person's pointer moved")
	}

	agent.Do("set_config", testdesk.Args{"session": "tour", "capture_mode": "ax"})
	says(t, agent.Do("get_config", session), "capture_mode=ax")
	says(t, agent.Do("get_config", nil), "capture_mode=som")
	agent.Do("end_session", session)
	agent.Do("end_session", session)
	testdesk.Eventually(t, "the cursor gone", func() bool { return green(desk.Screenshot()).Empty() })
	agent.Do("get_window_state", on(probe.ID, "session", "tour")).Picture()
}
