// Package testdesk is the rig for tests and benchmarks on Linux: a private
// desktop, real apps, a probe app that says what it received, a simulated
// person, oracles that ask the X server, and the deskhand binary behind a real
// MCP client.
//
//	desk := testdesk.Start(t)
//	probe := desk.Probe(testdesk.GTK3)
//	agent := desk.Deskhand().Connect()
//	outline := agent.Do("get_window_state", testdesk.Args{"window_id": probe.ID})
//	agent.Do("click", testdesk.Args{"window_id": probe.ID, "element_index": outline.Index(`button "Press"`)})
//	probe.Await("click", "button")
//
// Everything is bound to the test that made it: a failure ends that test, and
// the end of the test clears everything away.
package testdesk
