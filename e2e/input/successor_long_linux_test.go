//go:build long

package input

import (
	"fmt"
	"os/exec"
	"testing"

	"deskhand/internal/sandbox"
	"deskhand/internal/testdesk"
)

// An app gets the client number of the last one that quit, so its first window is taken
// for that one's for a moment. The focus seldom comes in that moment, unless the machine is busy.
func TestTheWindowManagerKeepsTrackOfAnAppThatFollowsOneOfOurs(t *testing.T) {
	load := exec.CommandContext(t.Context(), "sh", "-c", "while :; do :; done")
	if err := load.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = load.Wait() }) // It is killed.
	s := newScene(t, sandbox.Options{WindowManager: testdesk.Xfwm})
	for round := range 40 {
		s.run(fmt.Sprint("ours ", round), func(s scene) { s.agent.Do("press_key", on(s.behind(testdesk.GTK4), "key", "a")) })
		s.run(fmt.Sprint("next ", round), func(s scene) { s.behind(testdesk.Qt5); s.personWorks() })
	}
}
