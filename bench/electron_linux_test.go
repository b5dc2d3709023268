package bench

import (
	"slices"

	"deskhand/internal/testdesk"
)

// electronSubjects is the Electron probe, or nothing but a row that says why not.
func electronSubjects() []subject {
	if err := testdesk.NeedElectron(); err != nil {
		table = append(table, row{what: "Not measured, since " + err.Error()})
		return nil
	}
	return []subject{{"Electron", electron}}
}

func electron(desk *testdesk.Desk, agent *testdesk.Agent) (testdesk.Window, []job) {
	p := desk.Probe(testdesk.Electron, testdesk.ProbeOptions{Rows: 40})
	agent.Read(p.ID, `button "Press"`)
	presses := func() judge {
		before := p.State().Presses
		return func(string, int) bool { return p.State().Presses == before+1 }
	}
	chooses := func() judge {
		p.Forget()
		return func(string, int) bool {
			return slices.ContainsFunc(p.Events("menu"), func(e testdesk.Event) bool { return e.Value == "First" })
		}
	}
	text := job{name: "`page` text", tool: "page", args: testdesk.Args{"action": "get_text"}, prepare: replyHas("Agree", 0)}
	return p.Window, slices.Concat(probeReads(p), []job{text}, probeActions(p, agent), actions(
		job{tool: "click", element: `button "Press"`, prepare: presses},
		job{tool: "invoke_menu", args: testdesk.Args{"path": []string{"File", "Recent", "First"}}, prepare: chooses},
	))
}
