//go:build long

package hosts

import (
	"image"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"deskhand/internal/testdesk"
)

// useQwen sets up a release of Qwen Code, with some more lines of settings.
func (u *user) useQwen(release, settings string) {
	u.give("qwen", "node", cache("node_modules/qwen-"+release+"/cli-entry.js"))
	u.write(".qwen/settings.json", `{ // mine
  `+settings+`
  "general": {"enableAutoUpdate": false}, "privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false},
  "memory": {"enableManagedAutoMemory": false, "enableManagedAutoDream": false},
  "security": {"auth": {"selectedType": "openai"}}
}`)
	u.setenv("OPENAI_API_KEY=none", "OPENAI_BASE_URL="+u.model.url, "OPENAI_MODEL=qwen3-vl-plus")
}

// qwen returns the command for a prompt, for which the person has allowed these tools alone.
func qwen(prompt, prefix string, allowed ...string) []string {
	argv := []string{"qwen", "-p", prompt, "--approval-mode", "default"}
	for _, tool := range allowed {
		argv = append(argv, "--allowed-tools", prefix+tool)
	}
	return argv
}

// onEditor is a call for the window that the first result lists as the editor.
func onEditor(tool string, more func(results []string) args) step {
	return func(results []string) (string, args) {
		arguments := more(results)
		arguments["window_id"] = number(results[0], `window (\d+) .*note\.txt`)
		arguments["pid"] = number(results[0], `note\.txt.* pid=(\d+)`)
		return tool, arguments
	}
}

func with(arguments args) func([]string) args { return func([]string) args { return arguments } }

func pictureSize(result string) image.Point {
	return image.Pt(number(result, `picture=(\d+)x`), number(result, `picture=\d+x(\d+)`))
}

const (
	extension = "mcp__deskhand__"
	builtIn   = "computer_use__"
)

func TestQwenCodeDoesATaskWithTheExtension(t *testing.T) {
	u := newUser(t)
	u.useQwen("0.35", "")
	u.has(u.deskhand("install", "qwen"), "run qwen extensions install")
	u.has(u.deskhand("install", "qwen"), "already")
	task := u.newTask()
	seen := u.converse(qwen("Write the note.", extension, "list_windows", "get_window_state", "run_steps"),
		call(extension+"list_windows", args{}),
		onEditor(extension+"get_window_state", with(args{})),
		func(results []string) (string, args) {
			return extension + "run_steps", args{"window_id": task.editor.ID, "steps": []args{
				{"tool": "type_text", "element_index": number(results[1], `\[(\d+)\] textbox`), "text": note},
				{"tool": "press_key", "key": "ctrl+s"},
			}}
		},
		call(extension+"kill_app", args{"pid": task.editor.PID()}),
	)
	task.done(seen, pictureSize(seen.results[1]))
	if u.has(seen.results[3], "declined"); !task.editor.Showing() {
		t.Error("an action went past the host's approval")
	}
	u.has(strings.Join(seen.tools, " "), extension+"screen_now")
	u.has(seen.prompt, "Read or operate a desktop app")

	u.deskhand("off")
	u.has(u.converse([]string{"qwen", "-p", "/screen", "--approval-mode", "yolo"}).prompt, "Switch: off", "accessibility: yes", "Memory: off")

	u.has(u.deskhand("uninstall", "qwen"), "run qwen extensions uninstall")
	if slices.Contains(u.converse(qwen("Hello.", "")).tools, extension+"click") {
		t.Error("the tools stay")
	}
	u.has(u.read(".qwen/settings.json"), "// mine")
}

func TestQwenCodeLoadsAnExtensionThatWasInstalledWithoutItsCommand(t *testing.T) {
	for _, release := range []string{"0.21", "0.35"} {
		t.Run(release, func(t *testing.T) {
			u := newUser(t)
			u.deskhand("install", "qwen")
			u.useQwen(release, "")
			seen := u.converse(qwen("Look.", extension, "list_windows"), call(extension+"list_windows", args{}))
			if u.hand.DaemonPID() == 0 {
				t.Errorf("deskhand was not called: %q", seen.results)
			}
		})
	}
}

// Qwen Code shrinks a picture beyond its limits, after which the model's pixels are not ours.
func TestQwenCodeGetsNoPictureThatItWouldShrink(t *testing.T) {
	u := newUser(t)
	u.useQwen("0.35", "")
	u.deskhand("install", "qwen")
	u.hand.Configure("max_image_dimension = 0")
	probe := u.desk.Probe(testdesk.GTK3)
	probe.Resize(image.Pt(1800, 850))
	seen := u.converse(qwen("Look.", extension, "get_window_state"), call(extension+"get_window_state", args{"window_id": probe.ID}))
	if told := pictureSize(seen.results[0]); told.X < 1500 || !slices.Equal(seen.pictures, []image.Point{told}) {
		t.Errorf("the model was told of a picture of %v, and got %v", told, seen.pictures)
	}
}

func TestQwenCodesBuiltInToolsDoATaskOnDeskhand(t *testing.T) {
	u := newUser(t)
	u.useQwen("0.21", `"tools": {"computerUse": {"maxImageDimension": 900}},`)
	u.deskhand("install", "qwen-builtin")
	task := u.newTask()
	host := qwen("Write the note.", builtIn, "list_windows", "get_window_state", "type_text", "hotkey")
	look := []step{call(builtIn+"list_windows", args{}), onEditor(builtIn+"get_window_state", with(args{}))}
	seen := u.converse(host, append(look,
		onEditor(builtIn+"type_text", func(results []string) args {
			return args{"element_index": number(results[1], `\[element_index (\d+)\] textbox`), "text": note}
		}),
		onEditor(builtIn+"hotkey", with(args{"keys": []string{"ctrl", "s"}})),
	)...)
	if task.done(seen, pictureSize(seen.results[1])); pictureSize(seen.results[1]).X != 900 {
		t.Error("maxImageDimension had no effect")
	}

	u.setenv("QWEN_COMPUTER_USE_MAX_IMAGE_DIMENSION=500")
	if got := u.converse(host, look...).pictures; len(got) != 1 || got[0].X != 500 {
		t.Errorf("with the variable at 500: %v", got)
	}
}

func TestQwenCodesOwnSettingsDecideWhetherAndHowLongDeskhandRuns(t *testing.T) {
	u := newUser(t)
	u.deskhand("install", "qwen-builtin")
	host, list := qwen("Look.", builtIn, "list_windows"), call(builtIn+"list_windows", args{})
	pad := u.desk.Pad()

	u.useQwen("0.21", `"tools": {"computerUse": {"enabled": false}},`)
	if seen := u.converse(host, list); strings.Contains(seen.results[0], pad.Title()) || u.hand.DaemonPID() != 0 {
		t.Errorf("deskhand ran while it was not enabled: %q", seen.results)
	}

	u.useQwen("0.21", `"tools": {"computerUse": {"idleTimeoutMs": 1000}},`)
	seen := u.converse(host, list, func(results []string) (string, args) {
		for end := time.Now().Add(testdesk.Patience); u.hand.DaemonPID() != 0; time.Sleep(200 * time.Millisecond) {
			if time.Now().After(end) {
				t.Error("the daemon outlasts idleTimeoutMs")
				break
			}
		}
		return list(results)
	})
	u.has(seen.results[0], pad.Title())
	u.has(seen.results[1], pad.Title())
}

func TestQwenCodeDoesNotRepeatAnActionThatTheDaemonDiedIn(t *testing.T) {
	u := newUser(t)
	u.useQwen("0.21", "")
	u.deskhand("install", "qwen-builtin")
	probe := u.desk.Probe(testdesk.GTK3)
	target := args{"pid": probe.PID(), "window_id": probe.ID}
	seen := u.converse(qwen("Type.", builtIn, "get_window_state", "type_text"),
		call(builtIn+"get_window_state", target),
		func([]string) (string, args) {
			daemon := u.hand.DaemonPID()
			go func() {
				for probe.State().Name == "" {
					time.Sleep(10 * time.Millisecond)
				}
				_ = syscall.Kill(daemon, syscall.SIGKILL) // The result tells if it was too late.
			}()
			return builtIn + "type_text", args{"pid": probe.PID(), "window_id": probe.ID, "text": "a" + strings.Repeat("b", 100), "delay_ms": 200}
		},
	)
	u.has(seen.results[1], "interrupted: ")
	if typed := probe.State().Name; strings.Count(typed, "a") != 1 {
		t.Errorf("the app got %q", typed)
	}
}
