//go:build long

package e2e

import (
	"testing"

	"deskhand/internal/testdesk"
)

func TestARecordingReplaysTwentyTimesOutOfTwenty(t *testing.T) {
	desk := testdesk.Start(t)
	agent := desk.Deskhand().Connect()
	dir, _ := record(t, desk, agent)
	for n := range 20 {
		replayOnce(t, desk, agent, dir, n)
	}
}
