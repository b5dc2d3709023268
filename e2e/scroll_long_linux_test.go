//go:build long

package e2e

import (
	"testing"

	"deskhand/internal/testdesk"
)

func TestAScrollInABrowserRepliesWithTheRowsThatCameIntoView(t *testing.T) {
	for _, toolkit := range []testdesk.Toolkit{testdesk.Chromium, testdesk.Firefox} {
		t.Run(string(toolkit), func(t *testing.T) {
			desk := testdesk.Start(t)
			probe, agent := desk.Probe(toolkit), desk.Deskhand().Connect()
			omits(t, agent.Read(probe.ID, `"Item 2"`), `"Item 11"`)
			list := testdesk.Middle(probe.Where("list"))
			says(t, agent.Do("scroll", on(probe.ID, "x", list.X, "y", list.Y, "direction", "down", "amount", 1)), "changed", `"Item 11"`)
		})
	}
}
