//go:build long

package e2e

import (
	"fmt"
	"os"
	"testing"
	"testing/fstest"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

func TestAnElectronAppIsWorkedInTheBackground(t *testing.T) {
	desk := testdesk.Start(t)
	probe, pad := desk.Probe(testdesk.Electron), desk.Pad()
	agent := desk.Deskhand().Connect()
	agent.Read(probe.ID, `button "Press"`)
	seat := desk.Seat()

	says(t, agent.Do("type_text", on(probe.ID, "name", "Name", "text", testdesk.TaskText)), "confirmed")
	at := testdesk.Middle(probe.Where("button"))
	agent.Do("click", on(probe.ID, "x", at.X, "y", at.Y))
	probe.AwaitState("the text and a press", func(s testdesk.State) bool { return s.Name == testdesk.TaskText && s.Presses == 1 })
	for _, path := range [][]string{{"File", "New"}, {"File", "Recent", "Second"}, {"Edit", "Mark"}} {
		agent.Do("invoke_menu", on(probe.ID, "path", path))
		probe.Await("menu", path[len(path)-1])
	}
	says(t, agent.Refused(desktop.NotFound, "invoke_menu", on(probe.ID, "path", []string{"File", "Old"})), `"Recent"`)
	omits(t, agent.Read(probe.ID, `button "Press"`), `"Recent"`)

	if now := desk.Seat(); now.Focus != seat.Focus || now.Pointer != seat.Pointer || len(pad.Input()) > 0 {
		t.Errorf("the person had %+v, and now has %+v and the input %v", seat, now, pad.Input())
	}
}

func TestAnAppThatIsSlowToStartLeavesTheFocusWithThePerson(t *testing.T) {
	desk := testdesk.Start(t)
	pad, hand, data := desk.Pad(), desk.Deskhand(), desk.Dir()
	command := desk.ElectronCommand(desk.Serve("<title>Workbench</title>"), nil).Args
	entry := "[Desktop Entry]\nType=Application\nName=Slow\nExec='" + command[0] + "'"
	if err := os.CopyFS(data, fstest.MapFS{"applications/slow.desktop": {Data: []byte(entry)}}); err != nil {
		t.Fatal(err)
	}
	hand.Env = append(hand.Env, "XDG_DATA_HOME="+data, "PROBE_SPLASH=6000")
	agent := hand.Connect()
	agent.Do("launch_app", testdesk.Args{"name": "Slow", "additional_arguments": command[1:]})
	main := desk.AwaitWindow("Workbench")
	agent.Read(main.ID, "document")
	testdesk.EventuallyEqual(t, "the person's focus", pad.ID, desk.Focus)
	agent.Do("kill_app", testdesk.Args{"pid": main.PID()})
}

func TestAWaitOutlastsTheSplashScreenOfAnElectronApp(t *testing.T) {
	desk := testdesk.Start(t)
	cmd := desk.ElectronCommand(desk.Serve("<title>Workbench</title><p>All loaded"), nil)
	cmd.Env = append(cmd.Env, "PROBE_SPLASH=60000")
	splash, agent := desk.LaunchCommand(cmd), desk.Deskhand().Connect()
	agent.Read(splash.ID, `button "Start"`)
	steps := []testdesk.Args{testdesk.Step("click", "name", "Start"), testdesk.Step("wait_for", "text", "All loaded", "timeout_ms", 50_000)}
	reply := agent.Do("run_steps", on(splash.ID, "steps", steps))
	says(t, reply, fmt.Sprint("ms: window ", desk.AwaitWindow("Workbench").ID))
}
