package daemon

import (
	"testing"
	"time"

	"deskhand/internal/testdesk"
	"deskhand/internal/tools"
)

func TestAHostWithAnIdleTimerDecidesWhenTheDaemonLeaves(t *testing.T) {
	for name, c := range map[string]struct {
		idle       time.Duration
		otherAgent bool
	}{"alone": {time.Hour, false}, "sooner than usual": {time.Minute, false}, "beside another agent": {time.Minute, true}} {
		t.Run(name, func(t *testing.T) {
			l := serveWith(t, "")
			if c.otherAgent {
				expect(t, client(t, l.Place), "", "list_windows", "")
			}
			qwen := l.NewClient(tools.ClientInfo{Name: "qwen-code-computer-use"})
			expect(t, qwen, "", "list_windows", "")
			l.change(func() { l.idle.since = time.Now().Add(-c.idle) })
			if l.checkIdle(); l.left() {
				t.Fatal("the daemon left before the host's timer ran out")
			}
			qwen.Close()
			if !c.otherAgent {
				testdesk.Eventually(t, "the daemon to leave", l.left)
				return
			}
			testdesk.Eventually(t, "the host to be gone", func() bool { return len(l.Status().Agents) == 1 })
			if l.checkIdle(); l.left() {
				t.Error("the daemon left another agent")
			}
		})
	}
}
