//go:build long

package e2e

import (
	"encoding/json"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

// An installation is deskhand.exe with a home of its own.
type installation struct {
	*testing.T
	home string
}

func install(t *testing.T, settings string) installation {
	t.Helper()
	in := installation{t, t.TempDir()}
	if err := os.WriteFile(filepath.Join(in.home, "config.toml"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		pid := in.status().PID
		_ = in.command("stop").Run()
		if daemon, err := os.FindProcess(pid); pid != 0 && err == nil {
			_, _ = daemon.Wait() // Windows removes no file that is open.
		}
		if said, _ := os.ReadFile(filepath.Join(in.home, "daemon.log")); t.Failed() {
			t.Logf("daemon.log:\n%s", said)
		}
	})
	return in
}

func (in installation) command(args ...string) *exec.Cmd {
	cmd := exec.Command(testdesk.Built(in.T, "deskhand.exe"), args...)
	cmd.Env = append(os.Environ(), "DESKHAND_HOME="+in.home, "APPDATA="+in.home)
	return cmd
}

func (in installation) run(args ...string) string {
	in.Helper()
	out, err := in.command(args...).CombinedOutput()
	if err != nil {
		in.Fatalf("deskhand %v: %v\n%s", args, err, out)
	}
	return string(out)
}

func (in installation) status() (s struct {
	PID     int
	Enabled bool
}) {
	in.Helper()
	if err := json.Unmarshal([]byte(in.run("status", "--json")), &s); err != nil {
		in.Fatal(err)
	}
	return s
}

func (in installation) connect() *testdesk.Agent {
	in.Helper()
	return testdesk.Connect(in.T, "testdesk", in.command("mcp"))
}

// notepad opens a new file of this name and content.
func notepad(t *testing.T, agent *testdesk.Agent, name, content string) (path string, window desktop.WindowID) {
	t.Helper()
	path = filepath.Join(t.TempDir(), name+".txt")
	cmd := exec.Command("notepad.exe", path)
	if err := os.WriteFile(path, []byte("\uFEFF"+content), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return path, agent.Await("list_windows", nil, name).WindowID(name)
}

func saved(t *testing.T, path, want string) {
	t.Helper()
	testdesk.EventuallyEqual(t, filepath.Base(path), want, func() string {
		content, _ := os.ReadFile(path)
		return strings.TrimPrefix(string(content), "\uFEFF")
	})
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func TestNotepadIsReadTypedIntoAndSaved(t *testing.T) {
	agent := install(t, "").connect()
	path, window := notepad(t, agent, "letter", "Dear Ada,\r\n")
	do := func(tool string, args testdesk.Args) testdesk.Reply {
		t.Helper()
		args["window_id"] = window
		reply := agent.Do(tool, args)
		t.Logf("%s: %s", tool, reply.Text)
		return reply
	}
	do("bring_to_front", testdesk.Args{})
	state := agent.Read(window, "Dear Ada,")
	contains(t, state.Text, "app=notepad")
	size := state.Picture().Bounds().Size()

	// The person works in a window that covers Notepad's text.
	person := testdesk.StartProbe(t, testdesk.ProbeOptions{At: image.Pt(100, 60)})
	person.Activate()
	seat := person.Ask("seat")
	const text = "Grüße, Жук, 你好 🙂"
	do("click", testdesk.Args{"x": size.X / 2, "y": size.Y / 2})
	contains(t, do("type_text", testdesk.Args{"text": text}).Text, "(background): confirmed")
	do("press_key", testdesk.Args{"key": "ctrl+s"})
	saved(t, path, "Dear Ada,\r\n"+text)
	testdesk.EventuallyEqual(t, "the person's seat", seat, func() string { return person.Ask("seat") })

	do("press_key", testdesk.Args{"key": "ctrl+home", "delivery_mode": "foreground"})
	contains(t, do("type_text", testdesk.Args{"text": "é世 ", "delivery_mode": "foreground"}).Text, "(foreground): confirmed")
	do("press_key", testdesk.Args{"key": "ctrl+s", "delivery_mode": "foreground"})
	saved(t, path, "é世 Dear Ada,\r\n"+text)
	if active, strays := person.Number("active"), person.Number("inputs"); active != 1 || strays != 0 {
		t.Errorf("the person's window is active: %d, and got %d events", active, strays)
	}

	// The dialog is a window of its own.
	copyPath := filepath.Join(filepath.Dir(path), "copy.txt")
	// Wine shows a menu to no other process, so keys find the way there.
	do("bring_to_front", testdesk.Args{})
	do("press_key", testdesk.Args{"key": "alt+f"})
	do("press_key", testdesk.Args{"key": "a"})
	window = agent.Await("list_windows", nil, "Save As").WindowID("Save As")
	do("set_value", testdesk.Args{"role": "textbox", "name": "File name", "value": copyPath})
	do("click", testdesk.Args{"role": "button", "name": "Save"})
	saved(t, copyPath, "é世 Dear Ada,\r\n"+text)
}

func TestSecretsStayPutOnWindows(t *testing.T) {
	agent := install(t, "").connect()
	vault := testdesk.StartProbe(t, testdesk.ProbeOptions{Program: "KeePass.exe", At: image.Pt(500, 0)})
	form := testdesk.StartProbe(t, testdesk.ProbeOptions{})
	form.Ask("set password hunter2")
	if list := agent.Await("list_windows", nil, form.Title).Text; strings.Contains(list, vault.Title) {
		t.Errorf("the password manager is listed:\n%s", list)
	}
	agent.Refused(desktop.Protected, "get_window_state", testdesk.Args{"window_id": vault.ID})
	state := agent.Read(form.ID, "Password")
	agent.Refused(desktop.Protected, "type_text", testdesk.Args{"window_id": form.ID, "role": "textbox", "name": "Password", "text": "x"})
	if strings.Contains(state.Text, "hunter2") || form.Ask("text password") != "hunter2" {
		t.Errorf("the password was read or changed:\n%s", state.Text)
	}

	form.Ask("secure")
	locked := agent.Call("get_window_state", testdesk.Args{"window_id": form.ID})
	if form.Ask("return"); locked.Code() != desktop.Protected {
		t.Errorf("behind a security prompt it read:\n%s", locked.Text)
	}
}

func TestTheSwitchStopsEverythingOnWindows(t *testing.T) {
	for name, turnOff := range map[string]func(installation, *testdesk.Probe){
		"command": func(in installation, _ *testdesk.Probe) { in.run("off") },
		"chord":   func(_ installation, p *testdesk.Probe) { p.Activate(); p.Ask("offchord") },
	} {
		t.Run(name, func(t *testing.T) {
			in := install(t, "")
			agent, probe := in.connect(), testdesk.StartProbe(t, testdesk.ProbeOptions{})
			press := testdesk.Args{"window_id": probe.ID, "role": "button", "name": "Press"}
			agent.Do("click", press)
			probe.Expect("press")

			turnOff(in, probe)
			testdesk.Eventually(t, "the switch to be off", func() bool { return !in.status().Enabled })
			agent.Refused(desktop.SwitchedOff, "click", press)
			in.run("stop")
			agent.Refused(desktop.SwitchedOff, "list_windows", nil)
			if probe.Expect(); in.command("on").Run() == nil {
				t.Error("a script turned the switch on")
			}
		})
	}
}

func TestMemoryFindsWhatNotepadShowed(t *testing.T) {
	in := install(t, "memory = true\ninterval_seconds = 2\n")
	agent := in.connect()
	_, window := notepad(t, agent, "walrus", "Crème brûlée 部署Kubernetes\r\npaid with 4111 1111 1111 1111\r\n")
	agent.Do("bring_to_front", testdesk.Args{"window_id": window})
	agent.Await("screen_now", nil, "Kubernetes")
	agent.Await("screen_search", testdesk.Args{"query": "creme 署"}, "walrus")
	agent.Do("type_text", testdesk.Args{"window_id": window, "text": "narwhal "})
	agent.Await("screen_search", testdesk.Args{"query": "narwhal"}, "walrus")
	contains(t, in.run("memory", "export"), "paid with [masked]")

	in.run("off")
	in.run("memory", "forget", "--all", "--yes")
	files, _ := filepath.Glob(filepath.Join(in.home, "memory", "*"))
	for _, file := range files {
		if content, _ := os.ReadFile(file); strings.Contains(string(content), "walrus") {
			t.Errorf("%s still holds what was forgotten", file)
		}
	}
}

func TestDoctorAndAutostartOnWindows(t *testing.T) {
	in := install(t, "")
	contains(t, in.run("doctor", "--selftest"), "with the windows back end", " 0 failed")
	contains(t, in.run("doctor"), "classic controls", "SendInput")
	in.run("stop")

	in.run("install", "autostart")
	entries, _ := filepath.Glob(filepath.Join(in.home, `Microsoft\Windows\Start Menu\Programs\Startup\*`))
	if len(entries) != 1 {
		t.Fatalf("the Startup folder has %v", entries)
	}
	if err := exec.Command("cmd.exe", "/c", entries[0]).Run(); err != nil || in.status().PID == 0 {
		t.Errorf("the entry started no daemon for this home: %v", err)
	}
}
