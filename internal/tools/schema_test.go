package tools

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"deskhand/internal/desktop"
)

func TestBadInputIsRefusedWithItsCauseAndNothingIsSent(t *testing.T) {
	const w = `"window_id":$W,`
	onFake(t, func(r *rig) {
		for _, c := range []struct{ tool, members, cause string }{
			{"clik", ``, `"clik"`},
			{"", ``, "list_windows"},
			{"click", w + `"label":"Press"`, `"label"`},
			{"click", w + `"Name":"Press"`, `"Name"`},
			{"list_apps", `"pid":1`, "takes none"},
			{"click", w + `"name":7`, "a string"},
			{"click", w + `"name":"Press","session":7`, "session"},
			{"click", `"window_id":"$W","name":"Press"`, "whole number"},
			{"click", `"window_id":-1,"name":"Press"`, "window_id"},
			{"click", `"window_id":1e30,"name":"Press"`, "window_id"},
			{"click", w + `"element_index":1.5`, "whole number"},
			{"click", w + `"element_index":0`, "1 or more"},
			{"click", w + `"name":"Press","button":"top"`, "left, right or middle"},
			{"click", w + `"name":"Press","count":4`, "from 1 to 3"},
			{"click", w + `"name":"Press","modifier":"ctrl"`, "a list"},
			{"click", w + `"name":"Press","modifier":["hyper"]`, `"hyper"`},
			{"click", w + `"name":"Press","element_index":1`, "only one"},
			{"click", w + `"name":"Press","x":1,"y":1`, "only one"},
			{"click", w + `"x":1`, "both x and y"},
			{"click", `"window_id":$W`, "nothing to click"},
			{"click", `"name":"Press"`, "no window"},
			{"click", w + `"pid":7,"name":"Press"`, "not 7"},
			{"click", w + `"x":640,"y":1`, "outside"},
			{"click", w + `"x":1,"y":-0.5`, "outside"},
			{"click", w + `"x":1e300,"y":1`, "outside"},
			{"click", w + `"x":1,"y":1,"from_zoom":true`, "zoom"},
			{"drag", w + `"from_x":300,"from_y":300,"to_x":1,"to_y":480`, "outside"},
			{"drag", w + `"from_x":300,"from_y":300,"to_x":1`, "to_y"},
			{"scroll", w + `"direction":"down","amount":51`, "from 1 to 50"},
			{"scroll", w + `"direction":"down","x":9000,"y":1`, "outside"},
			{"zoom", w + `"x1":700,"y1":0,"x2":800,"y2":9`, "outside"},
			{"zoom", w + `"x1":5,"y1":5,"x2":5,"y2":5`, "empty"},
			{"type_text", w + `"text":null`, "text"},
			{"type_text", w + `"text":""`, "empty"},
			{"type_text", w + `"text":"a\u001b"`, "U+001B"},
			{"type_text", w + `"text":"a","row":"Ada"`, "row"},
			{"type_text", w + `"text":"` + strings.Repeat("é", 20_001) + `"`, "20,000"},
			{"type_text", w + `"delay_ms":200,"text":"` + strings.Repeat("a", 400) + `"`, "60 s"},
			{"set_value", w + `"name":"Name","value":"` + strings.Repeat("a", 20_001) + `"`, "20,000"},
			{"set_value", w + `"value":"a"`, "no element"},
			{"set_value", w + `"name":"Agree","value":"perhaps"`, "true or false"},
			{"press_key", w + `"key":"retrun"`, `"retrun"`},
			{"hotkey", w + `"keys":["ctrl","shift"]`, "one other key"},
			{"hotkey", w + `"keys":["a","b"]`, "one other key"},
			{"invoke_menu", w + `"path":[]`, "path"},
			{"invoke_menu", w + `"path":["File"," "]`, "empty"},
			{"wait_for", `"window_id":$W`, "nothing to wait for"},
			{"wait_for", w + `"text":"a","timeout_ms":60001`, "60000"},
			{"get_window_state", w + `"changes":true,"query":"a"`, "changes"},
			{"launch_app", ``, "no app"},
			{"kill_app", `"pid":-1`, "pid"},
			{"page", w + `"action":"query_dom"`, "selector"},
			{"set_config", `"enabled":true`, `"enabled"`},
			{"set_config", `"exclude_apps":[]`, `"exclude_apps"`},
			{"set_agent_cursor_style", `"bloom_color":"blurple"`, "colour"},
		} {
			r.refused(r.call(c.tool, c.members), desktop.InvalidArguments, c.cause)
		}
		for _, raw := range []string{`[1]`, `"a"`, `{"window_id":`, `{} {}`} {
			r.refused(r.client.Call(r.Context(), "list_windows", []byte(raw)), desktop.InvalidArguments, "JSON object")
		}
		r.nothingSent()
		r.do("click", w+`"name":"Press"`)
		r.got("press Press", 1)
	})
}

func TestArgumentsAsModelsWriteThemAreTaken(t *testing.T) {
	onFake(t, func(r *rig) {
		for _, raw := range []string{``, `null`, ` {} `} {
			r.has(r.client.Call(r.Context(), "list_windows", []byte(raw)).Text, `"Invoice"`)
		}
		r.do("click", `"window_id":$W.0,"element_index":null,"x":null,"role":"Button","name":"press","count":1.0`)
		r.do("click", `"element_index":%d`, r.index("Press"))
		r.got("press Press", 2)
		long := strings.Repeat("é", 20_000)
		r.do("set_value", `"window_id":$W,"name":"Name","value":%q`, long)
		r.holds("Name", long)
	})
}

func TestBrokenSettingsRefuseEveryCall(t *testing.T) {
	onFake(t, func(r *rig) {
		r.must(os.MkdirAll(r.dirs.Config, 0o700))
		r.must(os.WriteFile(r.dirs.File(), []byte("enabled = yes\n"), 0o600))
		for _, name := range namesIn(All, true) {
			r.refused(r.call(name, ""), desktop.BadSettings, "config.toml")
		}
		r.must(os.Remove(r.dirs.File()))
		r.do("list_windows", "")
	})
}

func TestMissingDesktopIsNamedAndTriedAgain(t *testing.T) {
	onFake(t, func(r *rig) {
		missing := desktop.NoDesktop.Errorf("there is no display. Set DISPLAY")
		r.service = NewService(Options{Dirs: r.dirs, Settings: r.settings, Open: func(context.Context) (*desktop.Backend, error) { return r.fake.Backend(), missing }})
		r.connect(ClientInfo{})
		r.refused(r.call("list_windows", ""), desktop.NoDesktop, "DISPLAY")
		r.has(r.do("computer_use", `"action":"status"`), `"lastError":"no_desktop`)
		missing = nil
		r.has(r.do("list_windows", ""), `"Invoice"`)
	})
}

func FuzzArguments(f *testing.F) {
	for i := range table() {
		f.Add(uint8(i), []byte(`{"window_id":1,"x":1.5,"y":2}`))
	}
	for i, name := range namesIn(All, true) {
		if seed := map[string]string{
			"run_steps":    `{"window_id":1,"steps":[{"tool":"hotkey","args":{"keys":["ctrl","a"]}},{"tool":"wait_for","text":"a"}]}`,
			"computer_use": `{"action":"type","pid":1,"windowId":1,"elementToken":"4","text":"a\r\n"}`,
			"click":        `{"role":"button","name":"a","row":"b","action":"open","modifier":["alt"]}`,
		}[name]; seed != "" {
			f.Add(uint8(i), []byte(seed))
		}
	}
	f.Fuzz(func(t *testing.T, n uint8, raw []byte) {
		h, _, err := table()[int(n)%len(table())].parse(raw)
		if batch, ok := h.(*runSteps); ok && err == nil {
			for _, s := range batch.Steps {
				_, stepErr := batch.parse(s)
				err = errors.Join(err, stepErr)
			}
		}
		if err == nil {
			return
		}
		if text := Refuse(err).Text; !strings.HasPrefix(text, "invalid_arguments: ") || len(text) > 2000 || !causeAndNextStep.MatchString(text) {
			t.Errorf("the refusal is %q", text)
		}
	})
}
