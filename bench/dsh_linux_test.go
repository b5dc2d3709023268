package bench

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"deskhand/e2e/mockdsh"
	"deskhand/internal/testdesk"
)

// BenchmarkDSHPlugin times tools through the plugin in a stand-in for DSH, beside the
// same calls over plain MCP. The plugin's times include the trip to the stand-in.
func BenchmarkDSHPlugin(b *testing.B) {
	desk := testdesk.Start(b)
	probe := desk.Probe(testdesk.GTK3, testdesk.ProbeOptions{Rows: 10})
	desk.Pad()
	hand := desk.Deskhand()
	host, plain := mockdsh.Start(b, hand, mockdsh.Options{}), hand.ConnectAs("DeepSeek Harness", "--tools", "window")
	on := func(action string, more testdesk.Args) testdesk.Args {
		more["action"], more["pid"], more["windowId"] = action, probe.PID(), probe.ID
		return more
	}
	var seen struct {
		Elements []struct{ Token, Label string }
	}
	if err := json.Unmarshal([]byte(plain.Await("computer_use", on("observe", testdesk.Args{}), `"Press"`).Text), &seen); err != nil {
		b.Fatal(err)
	}
	tokens := map[string]string{}
	for _, e := range seen.Elements {
		tokens[e.Label] = e.Token
	}

	const rounds = 11
	for _, work := range []struct {
		what, tool string
		args       testdesk.Args
	}{
		{"list windows", "computer_use", testdesk.Args{"action": "windows"}},
		{"observe, with a picture", "computer_use", on("observe", testdesk.Args{})},
		{"click an element", "computer_use", on("click", testdesk.Args{"elementToken": tokens["Press"]})},
		{"type into an element", "computer_use", on("type", testdesk.Args{"elementToken": tokens["Name"], "text": "a"})},
		{"`screen_now`", "screen_now", testdesk.Args{}},
	} {
		var through, direct []time.Duration
		for range rounds {
			var result mockdsh.Result
			through = append(through, timed(func() { result = host.Call(work.tool, work.args) }))
			direct = append(direct, timed(func() { plain.Do(work.tool, work.args) }))
			if result.Error != "" {
				b.Fatal(result.Error)
			}
		}
		table = append(table, row{what: "DSH plugin: " + work.what, ours: ms(median(through)) + " (plain MCP " + ms(median(direct)) + ")"})
	}
	if state := probe.State(); state.Presses != 2*rounds || state.Name != strings.Repeat("a", 2*rounds) {
		b.Fatalf("the app got %d presses and %q", state.Presses, state.Name)
	}
}
