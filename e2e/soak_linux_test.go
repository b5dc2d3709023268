//go:build long

package e2e

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jezek/xgb/res"

	"deskhand/internal/sandbox"
	"deskhand/internal/testdesk"
)

// A footprint is what a process holds, and what the X server holds for all of its clients.
type footprint struct{ residentKB, goroutines, files, xResources int }

func procNumber(t *testing.T, pid int, file, label string) (n int) {
	t.Helper()
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	_, rest, _ := strings.Cut(string(data), label)
	if _, failed := fmt.Sscan(rest, &n); failed != nil {
		t.Fatal(err, failed)
	}
	return n
}

func footprintOf(t *testing.T, desk *testdesk.Desk, hand *testdesk.Deskhand) footprint {
	t.Helper()
	s := statusOf(t, hand)
	files, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", s.PID))
	f := footprint{residentKB: procNumber(t, s.PID, "status", "VmRSS:"), goroutines: s.Goroutines, files: len(files)}
	clients, err := res.QueryClients(desk.X).Reply()
	if err != nil {
		t.Fatal(err)
	}
	for _, client := range clients.Clients {
		if held, err := res.QueryClientResources(desk.X, client.ResourceBase).Reply(); err == nil { // A client may have left.
			for _, kind := range held.Types {
				f.xResources += int(kind.Count)
			}
		}
	}
	return f
}

// work makes ten calls a round: one of them presses the button, and one types an x.
func work(t *testing.T, agent *testdesk.Agent, probe *testdesk.Probe, rounds int) {
	id := probe.ID
	calls := []struct {
		tool string
		args testdesk.Args
	}{
		{"list_windows", nil},
		{"get_window_state", testdesk.Args{"window_id": id}},
		{"click", testdesk.Args{"window_id": id, "role": "button", "name": "Press"}},
		{"get_window_state", testdesk.Args{"window_id": id, "changes": true, "capture_mode": "ax"}},
		{"get_window_state", testdesk.Args{"window_id": id, "query": "Presses", "capture_mode": "ax"}},
		{"zoom", testdesk.Args{"window_id": id, "x1": 0, "y1": 0, "x2": 100, "y2": 100}},
		{"type_text", testdesk.Args{"window_id": id, "role": "textbox", "name": "Name", "text": "x"}},
		{"get_window_state", testdesk.Args{"window_id": id, "capture_mode": "vision"}},
		{"get_screen_size", nil},
		{"get_config", nil},
	}
	for range rounds {
		for _, c := range calls {
			if reply, err := agent.Try(t.Context(), c.tool, c.args); err != nil || reply.IsError {
				t.Errorf("%s: %v %s", c.tool, err, reply.Text)
				return
			}
		}
	}
}

func workTogether(t *testing.T, agents []*testdesk.Agent, probes []*testdesk.Probe, rounds int) {
	t.Helper()
	var wg sync.WaitGroup
	for i, agent := range agents {
		wg.Go(func() { work(t, agent, probes[i], rounds) })
	}
	if wg.Wait(); t.Failed() {
		t.FailNow()
	}
}

func checkWork(t *testing.T, probes []*testdesk.Probe, rounds int) {
	t.Helper()
	for i, probe := range probes {
		if s := probe.State(); s.Presses != rounds || s.Name != strings.Repeat("x", rounds) {
			t.Errorf("app %d got %d presses and %d characters, want %d", i, s.Presses, len(s.Name), rounds)
		}
	}
}

func TestFourClientsMakeTenThousandCallsAndNothingGrows(t *testing.T) {
	desk := testdesk.Start(t)
	if err := res.Init(desk.X); err != nil {
		t.Fatal(err)
	}
	hand := desk.Deskhand()
	var agents []*testdesk.Agent
	var probes []*testdesk.Probe
	for range 4 {
		agent, probe := hand.Connect(), desk.Probe(testdesk.GTK3)
		agent.Read(probe.ID, `button "Press"`)
		agents, probes = append(agents, agent), append(probes, probe)
	}
	pid := hand.DaemonPID()
	workTogether(t, agents, probes, 25)
	warm, warmServer := footprintOf(t, desk, hand), procNumber(t, agents[0].Cmd.Process.Pid, "status", "VmRSS:")
	workTogether(t, agents, probes, 225)
	end, endServer := footprintOf(t, desk, hand), procNumber(t, agents[0].Cmd.Process.Pid, "status", "VmRSS:")
	checkWork(t, probes, 250)

	t.Logf("after 1,000 calls %+v and a server of %d kB; after 10,000 %+v and %d kB", warm, warmServer, end, endServer)
	if hand.DaemonPID() != pid || end.residentKB > warm.residentKB+15_000 || endServer > warmServer+10_000 ||
		end.goroutines > warm.goroutines+10 || end.files > warm.files+5 || end.xResources > warm.xResources+40 {
		t.Error("something grew, or the daemon was replaced")
	}

	// The first field of schedstat is a thread's time on a CPU.
	busy := func() (total time.Duration) {
		threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
		for _, thread := range threads {
			total += time.Duration(procNumber(t, pid, "task/"+thread.Name()+"/schedstat", ""))
		}
		return total
	}
	testdesk.Eventually(t, "three seconds without CPU use", func() bool {
		before := busy()
		time.Sleep(3 * time.Second)
		t.Logf("CPU in three idle seconds: %v", busy()-before)
		return busy() == before
	})
}

func TestEightPrivateDesktopsWorkSideBySide(t *testing.T) {
	own := testdesk.Start(t).Deskhand()
	own.Connect().Do("list_windows", nil)
	var agents []*testdesk.Agent
	var probes []*testdesk.Probe
	for range 8 {
		desk := testdesk.Start(t, sandbox.Options{Env: []string{"DESKHAND_SANDBOX=1"}})
		hand, probe := desk.Deskhand(), desk.Probe(testdesk.GTK3)
		hand.Home = own.Home
		agent, _ := connectHTTP(t, hand)
		agent.Read(probe.ID, `button "Press"`)
		if text := agent.Do("list_windows", nil).Text; strings.Count(text, "Probe") != 1 {
			t.Errorf("one desktop lists:\n%s", text)
		}
		agents, probes = append(agents, agent), append(probes, probe)
	}
	workTogether(t, agents, probes, 10)
	checkWork(t, probes, 10)
	testdesk.EventuallyEqual(t, "the number of private desktops", 8, func() int { return len(statusOf(t, own).Privates) })

	own.Run("off")
	for _, agent := range agents {
		agent.Refused("switched_off", "list_windows", nil)
	}
}
