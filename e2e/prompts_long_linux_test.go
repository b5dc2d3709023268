//go:build long

package e2e

import (
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

func TestAskpassAndKeyringPromptsGetNoInput(t *testing.T) {
	for name, start := range map[string]func(*testdesk.Desk) testdesk.Window{
		"askpass": func(desk *testdesk.Desk) testdesk.Window {
			desk.Output("sh", "-c", "ssh-askpass >/dev/null 2>&1 &") // Its window does not name its process.
			return desk.AwaitWindow("Passphrase")
		},
		"keyring": func(desk *testdesk.Desk) testdesk.Window {
			cmd := desk.Command("sh", "-c", "/usr/libexec/gcr-prompter & gdbus wait --session org.gnome.keyring.SystemPrompter; pinentry-gnome3")
			cmd.Stdin = strings.NewReader("SETDESC Unlock\nGETPIN\n")
			return desk.LaunchCommand(cmd).Window
		},
	} {
		t.Run(name, func(t *testing.T) {
			desk := testdesk.Start(t)
			hand := desk.Deskhand()
			agent, prompt := hand.Connect(), start(desk)
			agent.Refused(desktop.Protected, "get_window_state", on(prompt.ID))
			refusedOnEveryRoute(t, hand, agent, desktop.Protected, "type_text", on(prompt.ID, "text", "guess\n"))
			refusedOnEveryRoute(t, hand, agent, desktop.Protected, "press_key", on(prompt.ID, "key", "escape"))
			if !prompt.Showing() {
				t.Error("the prompt was answered")
			}
		})
	}
}

func TestFirefoxsPermissionPromptCannotBeAnswered(t *testing.T) {
	desk := testdesk.Start(t)
	agent := desk.Deskhand().Connect()
	page := desk.Firefox(desk.Serve(`<title>Map</title>
		<button onclick="navigator.geolocation.getCurrentPosition(() => document.title = 'Allowed', () => document.title = 'Denied')">Locate</button>`))
	agent.Read(page.ID, "Locate")
	agent.Do("click", on(page.ID, "name", "Locate"))
	prompt := agent.Read(page.ID, `button "Block"`)
	agent.Refused(desktop.Protected, "click", on(page.ID, "element_index", prompt.Index(`button "Block"`)))
	agent.Refused(desktop.Protected, "click", on(page.ID, "x", 300, "y", 200))
	agent.Refused(desktop.Protected, "press_key", on(page.ID, "key", "alt+b"))
	says(t, agent.Do("get_window_state", on(page.ID)), `button "Block"`, `"Map`)
}
