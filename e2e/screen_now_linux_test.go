package e2e

import (
	"os"
	"strings"
	"testing"

	"deskhand/internal/testdesk"
)

const (
	storyPage = `<title>Story</title><h1>first walrus</h1><p>second <b>bold</b> and <a href="/x">linked</a> narwhal</p>
		<script>getSelection().selectAllChildren(document.querySelector("h1"))</script>`
	storyText = "first walrus\nsecond bold and linked narwhal\n"
)

// screenNowReads checks the reading of an app that shows the story.
func screenNowReads(t *testing.T, start func(*testdesk.Desk), fields ...string) {
	t.Helper()
	desk := testdesk.Start(t)
	agent := desk.Deskhand().Connect()
	agent.Call("list_windows", nil) // This turns accessibility on before the app starts.
	start(desk)
	for _, want := range append(fields, "narwhal") {
		agent.Await("screen_now", nil, want)
	}
	reply := agent.Do("screen_now", testdesk.Args{"shot": true})
	if !strings.Contains(reply.Text, "\n\"first walrus\"\n\"second bold and linked narwhal\"") || reply.Picture().Bounds().Empty() {
		t.Errorf("the text is not in reading order: %s", reply.Text)
	}
}

func TestScreenNowReadsChromium(t *testing.T) {
	screenNowReads(t, func(d *testdesk.Desk) { d.Chromium(d.Serve(storyPage)) }, `url="http://127.0.0.1`, `selection="first walrus`)
}

func TestScreenNowReadsAnEditor(t *testing.T) {
	screenNowReads(t, func(d *testdesk.Desk) {
		d.Mousepad(d.File("a.txt", storyText)).Activate()
		d.Person().Press(testdesk.KeyCtrl, 'a')
	}, `selection="first walrus`)
}

func TestScreenNowReadsATerminal(t *testing.T) {
	screenNowReads(t, func(d *testdesk.Desk) {
		d.Launch("xfce4-terminal", "--disable-server", "--hold", "-x", "cat", d.File("a.txt", storyText))
	})
}

func TestScreenNowReadsTheWindowBehindAnIgnoredOneAndItsHost(t *testing.T) {
	desk := testdesk.Start(t)
	probe, hand := desk.Probe(testdesk.GTK3), desk.Deskhand()
	hand.Connect().Read(probe.ID, "Presses")
	// The terminal is the host of the call that it runs.
	answer := desk.File("answer", "")
	host := desk.Command("xterm", "-e", "sh", "-c", `read line; "$0" call screen_now > "$1"; cat`, testdesk.Binary(t), answer)
	host.Env = append(host.Env, "DESKHAND_HOME="+hand.Home)
	desk.LaunchCommand(host).Activate()
	desk.Person().Press(testdesk.KeyReturn)
	testdesk.Eventually(t, "the host's call reads the probe", func() bool {
		said, _ := os.ReadFile(answer)
		return strings.Contains(string(said), "Presses: 0") && strings.Contains(strings.ToLower(string(said)), `skipped="xterm"`)
	})

	agent := hand.Connect()
	if text := agent.Do("screen_now", nil).Text; strings.Contains(text, "Presses") {
		t.Errorf("for another agent the terminal is in front, but: %s", text)
	}
	hand.Configure(`ignore_apps = ["com.deepseek.harness*", "xter*"]`)
	if text := agent.Do("screen_now", nil).Text; !strings.Contains(text, "Presses: 0") {
		t.Errorf("behind the ignored terminal: %s", text)
	}
}
