package input

import (
	"fmt"
	"os"
	"syscall"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

func TestARestartedServerIsSurvived(t *testing.T) {
	desk := testdesk.Start(t)
	display := fmt.Sprint(":", 2000+os.Getpid()%20000) // Other desktops take the lowest numbers, so this one stays free.
	start := func(name string, args ...string) (stop func()) {
		cmd := desk.Command(name, args...)
		cmd.Env = append(cmd.Env, "DISPLAY="+display)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		stop = func() { _, _ = cmd.Process.Signal(syscall.SIGTERM), cmd.Wait() }
		t.Cleanup(stop)
		return stop
	}
	hand := desk.Deskhand()
	hand.Env = []string{"DISPLAY=" + display}
	agent, daemon := hand.Connect(), 0
	for _, text := range []string{"before", "после"} {
		stop := start("Xvfb", display, "-auth", desk.Getenv("XAUTHORITY"), "-nolisten", "tcp", "-noreset", "-screen", "0", "800x600x24")
		testdesk.Eventually(t, "the server", func() bool { return desk.Command("xprop", "-display", display, "-root").Run() == nil })
		file := desk.File("typed", "")
		start("xterm", "-u8", "-title", "Scribe", "-e", "sh", "-c", `cat >"$0"`, file)
		window := agent.Await("list_windows", nil, "Scribe").WindowID("Scribe")
		agent.Do("type_text", testdesk.Args{"window_id": window, "text": text + "\n"})
		testdesk.EventuallyEqual(t, "the terminal's input", text+"\n", func() string { data, _ := os.ReadFile(file); return string(data) })
		if daemon == 0 {
			daemon = hand.DaemonPID()
		} else if hand.DaemonPID() != daemon {
			t.Error("the daemon was replaced")
		}
		stop()
		agent.Refused(desktop.NoDesktop, "list_windows", nil)
	}
}
