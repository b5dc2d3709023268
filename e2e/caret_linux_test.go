package e2e

import (
	"testing"

	"deskhand/internal/testdesk"
)

func TestAKeyThatMovesOnlyTheCaretSaysWhereTo(t *testing.T) {
	desk := testdesk.Start(t)
	probe, agent := desk.Probe(testdesk.GTK3), desk.Deskhand().Connect()
	agent.Read(probe.ID, `textbox "Name"`)
	agent.Do("type_text", on(probe.ID, "name", "Name", "text", "Adé"))
	says(t, agent.Do("press_key", on(probe.ID, "key", "left")), "changed", "the caret is after 2 of 3 characters")
	agent.Do("type_text", on(probe.ID, "text", "-"))
	testdesk.EventuallyEqual(t, "the field", "Ad-é", func() string { return probe.State().Name })
	says(t, agent.Do("press_key", on(probe.ID, "key", "ctrl+a")), "characters 1 to 4 of 4 are selected")
	says(t, agent.Do("press_key", on(probe.ID, "key", "ctrl+a")), "none_seen")
}
