package macos

import (
	"context"
	"encoding/json"
	"fmt"
	"image"
	"strings"
	"testing"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
	"deskhand/internal/tools"
)

// agent returns a way to call the real tools, through the driver, on a window of
// the fake Mac. The reply must contain want.
func (m *fakeMac) agent(t *testing.T) func(w *window, tool, args, want string) {
	dirs := config.In(t.TempDir())
	service := tools.NewService(tools.Options{
		Dirs: dirs, Settings: config.Open(dirs),
		Open: func(context.Context) (*desktop.Backend, error) { return open(m.system) },
	})
	client := service.Connect(tools.ClientInfo{Name: "test", Set: tools.All})
	t.Cleanup(func() {
		client.Close()
		must(t, service.Close())
	})
	return func(w *window, tool, args, want string) {
		t.Helper()
		args = strings.TrimSuffix(fmt.Sprintf(`{"window_id":%d,%s`, w.id, args), ",") + "}"
		if reply := client.Call(t.Context(), tool, json.RawMessage(args)); !strings.Contains(reply.Text, want) {
			t.Fatalf("%s %s does not say %q:\n%s", tool, args, want, reply.Text)
		}
	}
}

// These two tests run alone, so that the window list's budget is not missed for
// the load that the others cause.
func TestAgentWorksAnAppInTheBackground(t *testing.T) {
	m := bareMac(t)
	f := m.form(m.launch("Notes", "test.notes"), "Invoice")
	export := m.menuBar(f.app)
	person, call := m.person(), m.agent(t)
	m.do(func() { f.field.attrs["AXValue"], f.focus = "Dear ", nil })

	call(f.window, "get_window_state", "", `textbox "Name" = "Dear "`)
	call(f.window, "type_text", `"role":"textbox","name":"Name","text":"Ада 你好🙂"`, "confirmed")
	if got := locked(m, f.field.text); got != "Dear Ада 你好🙂" {
		t.Errorf("the field holds %q", got)
	}
	call(f.window, "set_value", `"role":"textbox","name":"Name","value":"Bo"`, "confirmed")
	call(f.window, "click", `"role":"button","name":"Save"`, "(background)")
	call(f.window, "click", `"x":100,"y":160`, "(background)") // These are pixels of a Retina picture.
	call(f.window, "invoke_menu", `"path":["File","Export…"]`, "Export…")
	m.do(func() { f.log = nil })
	call(f.window, "drag", `"from_x":100,"from_y":160,"to_x":300,"to_y":300`, "background_unavailable")
	call(f.window, "press_key", `"key":"cmd+space"`, "protected")
	m.got(f.window)
	m.got(person)
	m.do(func() {
		if f.button.presses != 2 || export.presses != 1 || f.field.text() != "Bo" || m.front != person.app || m.pointer != image.Pt(5, 5) {
			t.Errorf("%d and %d presses, %q, %s in front, the pointer at %v", f.button.presses, export.presses, f.field.text(), m.front.name, m.pointer)
		}
	})
}

func TestAgentNeedsTheForegroundForChromiumsKeys(t *testing.T) {
	m := bareMac(t)
	f := m.form(m.chromium(), "Chat")
	m.add(m.add(f.node, "AXWebArea", "Page", spot), "AXLink", "Inbox", spot)
	person, call := m.person(), m.agent(t)

	call(f.window, "type_text", `"role":"textbox","name":"Name","text":"hello"`, "confirmed")
	call(f.window, "press_key", `"key":"return"`, "background_unavailable")
	call(f.window, "press_key", `"key":"return","delivery_mode":"foreground"`, "(foreground)")
	m.got(f.window, `key 36 "\r" flags=0 held=0`)
	m.got(person)
	if locked(m, func() bool { return m.front != person.app || f.field.text() != "hello\r" }) {
		t.Error("the person did not get the focus back, or the text is wrong")
	}
}

func TestAgentSeesChangesOfWhichMacOSDoesNotTell(t *testing.T) {
	m := bareMac(t)
	f := m.form(m.launch("Notes", "test.notes"), "Sketch")
	m.add(f.node, "AXLayoutArea", "Sheet", image.Rect(200, 100, 400, 300))
	m.person()
	call := m.agent(t)

	// What changed before an action is not its effect.
	call(f.window, "get_window_state", "", `"Sheet"`)
	m.do(func() { f.button.attrs["AXEnabled"] = false })
	call(f.window, "click", `"x":40,"y":500`, "none_seen")

	m.do(func() { m.onEvent = func() { f.color.B = 0 } })
	call(f.window, "click", `"x":600,"y":400`, "seen in the picture")

	m.do(func() {
		reads := 0
		f.button.attrs["AXTitle"] = func() any { reads++; return map[bool]string{false: "Save", true: "Saved it"}[reads > 2] }
	})
	call(f.window, "wait_for", `"role":"button","name":"Saved it","timeout_ms":20000`, `button "Saved it"`)
}
