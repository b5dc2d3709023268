//go:build long

package hosts

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"deskhand/internal/testdesk"
)

// Each host must find deskhand, whether its own command or deskhand edited the file.
func TestClaudeCodeAndCodexListDeskhandUntilItIsUninstalled(t *testing.T) {
	for host, c := range map[string]struct {
		command            []string
		file, text, listed string
	}{
		"claude": {[]string{"node", cache("node_modules/@anthropic-ai/claude-code/cli-wrapper.cjs")}, ".claude.json", `{"mine": "kept"}`, "Connected"},
		"codex": {[]string{"node", cache("node_modules/@openai/codex/bin/codex.js")}, ".codex/config.toml",
			"# kept\ncheck_for_update_on_startup = false\n[analytics]\nenabled = false\n", "enabled"},
	} {
		for _, onPath := range []bool{true, false} {
			t.Run(fmt.Sprint(host, "/on PATH ", onPath), func(t *testing.T) {
				u := newUser(t)
				u.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1")
				u.write(c.file, c.text)
				if onPath {
					u.give(host, c.command...)
				}
				list := slices.Concat(c.command, []string{"mcp", "list"})
				u.has(u.deskhand("install", host), map[bool]string{true: "run " + host + " mcp add", false: "edit "}[onPath])
				u.has(u.run(list...), testdesk.Binary(t), c.listed)
				u.has(u.deskhand("install", host), "already")
				u.deskhand("uninstall", host)
				if u.has(u.read(c.file), "kept"); strings.Contains(u.run(list...), testdesk.Binary(t)) {
					t.Error("it is still listed")
				}
			})
		}
	}
}

func TestUninstallingTheLastHostRestoresTheDesktop(t *testing.T) {
	for _, personHadItOn := range []bool{false, true} {
		t.Run(fmt.Sprint(personHadItOn), func(t *testing.T) {
			u := newUser(t)
			bus := func(method string, more ...string) string {
				return u.run(append([]string{"dbus-send", "--session", "--print-reply", "--dest=org.a11y.Bus", "/org/a11y/bus",
					"org.freedesktop.DBus.Properties." + method, "string:org.a11y.Status", "string:IsEnabled"}, more...)...)
			}
			bus("Set", fmt.Sprint("variant:boolean:", personHadItOn))
			probe := u.desk.Probe(testdesk.GTK3)
			u.desk.Pad()
			devices := u.desk.Devices()
			u.deskhand("install", "qwen")
			u.deskhand("install", "codex")
			u.deskhand("call", "press_key", fmt.Sprintf(`{"window_id": %d, "key": "a"}`, probe.ID))

			u.deskhand("uninstall", "codex")
			if u.has(bus("Get"), "true"); u.hand.DaemonPID() == 0 {
				t.Error("the daemon ended while a host was left")
			}
			u.deskhand("uninstall", "qwen")
			if u.has(bus("Get"), fmt.Sprint(personHadItOn)); u.hand.DaemonPID() != 0 || !slices.Equal(u.desk.Devices(), devices) {
				t.Errorf("the daemon or its devices stay: %q", u.desk.Devices())
			}
			if _, err := os.Stat(u.home(".qwen/extensions/deskhand")); err == nil {
				t.Error("the extension stays")
			}
		})
	}
}
