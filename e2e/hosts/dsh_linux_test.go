//go:build long

package hosts

import (
	"image"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var headless = []string{"dsh", "--profile", "headless", "Write the note."}

// useDSH sets up DSH with a model that takes these kinds of input, and some more lines of settings.
func (u *user) useDSH(input, settings string) {
	u.give("dsh", "node", cache("node_modules/@deepseek-ai/dsh/lib/bin.js"))
	u.write(".dsh/settings.yaml", `llm-pi-ai:
  providers:
    mock: {apiKeyEnv: MOCK_KEY, api: openai-completions, baseURL: '`+u.model.url+`', models: [{id: m, input: [`+input+`]}]}
agent-default-model: {provider: mock, model: m}
`+settings)
	u.setenv("DSH_TELEMETRY_DISABLED=1", "MOCK_KEY=none")
}

func (u *user) givePNPM() { u.give("pnpm", cache("bin/pnpm")) }

// computerUse is an action on the window that the first result lists as the editor.
func computerUse(action string, more func(results []string) args) step {
	return func(results []string) (string, args) {
		arguments := more(results)
		arguments["action"] = action
		arguments["pid"] = number(results[0], `"pid":(\d+),"title":"[^"]*note\.txt`)
		arguments["windowId"] = number(results[0], `note\.txt[^}]*"windowId":(\d+)`)
		return "computer_use", arguments
	}
}

var listWindows = call("computer_use", args{"action": "windows"})

func TestDSHDoesATaskWithThePlugin(t *testing.T) {
	u := newUser(t)
	u.useDSH("text, image", "")
	u.givePNPM()
	u.has(u.deskhand("install", "dsh"), "run dsh plugin --profile web add", "run dsh plugin --profile headless add")
	u.has(u.deskhand("install", "dsh"), "already")
	task := u.newTask()
	observe := computerUse("observe", with(args{}))
	seen := u.converse(headless, listWindows, observe,
		computerUse("type", func(results []string) args {
			return args{"text": note, "elementToken": strconv.Itoa(number(results[1], `"token":"(\d+)","role":"textbox"`))}
		}),
		computerUse("key", with(args{"key": "ctrl+s"})),
	)
	task.done(seen, image.Pt(number(seen.results[1], `"width":(\d+)`), number(seen.results[1], `"height":(\d+)`)))
	if !slices.Contains(seen.tools, "screen_now") || slices.Contains(seen.tools, "screen_search") {
		t.Errorf("with memory off: %q", seen.tools)
	}

	u.useDSH("text", "")
	seen = u.converse(headless, listWindows, observe)
	if u.has(seen.results[1], note, "no picture"); len(seen.pictures) > 0 {
		t.Error("a model that reads only text got a picture")
	}

	u.has(u.deskhand("uninstall", "dsh"), "run dsh plugin --profile web remove")
	if slices.Contains(u.converse(headless).tools, "computer_use") {
		t.Error("the tools stay")
	}
}

func TestDSHTakesThePluginWithoutPNPMAndItsSettingsFromBothFiles(t *testing.T) {
	u := newUser(t)
	u.useDSH("text", "deskhand: {excludeApps: [mousepad]}\n")
	u.converse(headless) // This makes the profile.
	u.write(".dsh/profiles/headless/cordis.patch.yml", "- {id: deskhand, config: {memory: true, retentionDays: 3}}\n")
	u.has(u.deskhand("install", "dsh"), "edit ")
	task := u.newTask()
	seen := u.converse(headless, listWindows)
	if u.has(seen.results[0], task.pad.Title()); strings.Contains(seen.results[0], "note.txt") {
		t.Errorf("the excluded app is listed: %s", seen.results[0])
	}
	u.has(strings.Join(seen.tools, " "), "screen_search", "screen_timeline", "screen_get")
	u.has(u.deskhand("status"), "kept for 3 days")

	u.hand.Configure("memory = false\n")
	if slices.Contains(u.converse(headless).tools, "screen_search") {
		t.Error("starting DSH overwrote config.toml")
	}

	u.useDSH("text", "deskhand: [excludeApps]\n")
	u.has(u.converse(headless, listWindows).results[0], "bad_settings: ", "settings.yaml")
}
