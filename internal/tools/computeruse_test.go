package tools

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
)

type windowResult struct {
	OK, Armed, Daemon, DriverFound, Truncated, Verified bool
	Effect, Path, SnapshotID                            string
	ElementCount, LeftOut                               int
	Notes                                               []string
	Log                                                 []logEntry
	Elements                                            []struct {
		Token, Role, Label string
		Enabled            bool
	}
	Windows []struct {
		WindowID desktop.WindowID
		PID      int
		Title    string
	}
}

// use calls computer_use on the form.
func (r *rig) use(members string, args ...any) (result windowResult) {
	r.Helper()
	r.must(json.Unmarshal([]byte(r.do("computer_use", `"pid":$P,"windowId":$W,`+members, args...)), &result))
	if !result.OK {
		r.Errorf("the result is %+v", result)
	}
	return result
}

func TestComputerUseWorksAFormByTokensAndPixels(t *testing.T) {
	onFake(t, func(r *rig) {
		r.connect(ClientInfo{Set: Window})
		r.fake.Open(desktop.Window{App: "mail", Title: "Tucked away", Minimized: true}, nil)
		if list := r.use(`"action":"windows"`).Windows; len(list) != 2 || list[1].WindowID != r.form.ID || list[1].PID != r.form.Info().PID {
			r.Fatalf("the windows are %+v", list)
		}
		if reply := r.call("computer_use", `"action":"observe","pid":$P,"windowId":$W`); reply.MIME != "image/png" || len(reply.Image) == 0 {
			r.Errorf("observe gave no picture: %s", reply.Text)
		}
		tokens := map[string]string{}
		for _, e := range r.use(`"action":"observe"`).Elements {
			tokens[e.Label] = e.Token
		}
		if got := r.use(`"action":"type","elementToken":%q,"text":"Ada"`, tokens["Name"]); got.Effect != "confirmed" || !got.Verified || got.Path != "background" {
			r.Errorf("typing gave %+v", got)
		}
		r.use(`"action":"key","key":"backspace"`)
		r.holds("Name", "Ad")
		r.use(`"action":"click","elementToken":%q`, tokens["Press"])
		if got := r.use(`"action":"click","deliveryMode":"foreground",` + r.pixel("Press")); got.Effect != "changed" || got.Verified || got.Path != "foreground" {
			r.Errorf("clicking gave %+v", got)
		}
		r.got("press Press", 2)
		r.use(`"action":"click","x":300,"y":300,"button":"right"`)
		r.use(`"action":"scroll","direction":"up"`)
		r.use(`"action":"scroll","direction":"right","amount":20,"x":5,"y":6`)
		for _, line := range []string{"down right 300,300", "wheel 0,-3", "wheel 20,0 at 5,6"} {
			r.got(line, 1)
		}
	})
}

func TestComputerUseFiltersBeforeItsCapAndSaysWhatItLeftOut(t *testing.T) {
	onFake(t, func(r *rig) {
		for i := range 200 {
			r.add(desktoptest.Node(desktop.Button, fmt.Sprint("Button ", i)))
		}
		if got := r.use(`"action":"observe"`); len(got.Elements) != 80 || !got.Truncated || got.ElementCount != 205 || !strings.Contains(fmt.Sprint(got.Notes), "125 elements") {
			r.Errorf("%d elements of %d, and the notes %q", len(got.Elements), got.ElementCount, got.Notes)
		}
		if got := r.use(`"action":"observe","query":"button 199"`); len(got.Elements) != 1 || got.Truncated || got.Elements[0].Label != "Button 199" {
			r.Errorf("the query gave %+v", got)
		}
	})
}

func TestComputerUseStaysJSONWhateverTheScreenHolds(t *testing.T) {
	onFake(t, func(r *rig) {
		wide := strings.Repeat("\x01\"界", 200)
		var content []*desktop.Element
		for i := range 100 {
			content = append(content, desktoptest.Node(desktop.Text, wide), &desktop.Element{Role: desktop.Textbox, Name: fmt.Sprint(i, wide), Value: wide})
			r.fake.Open(desktop.Window{App: wide, Title: wide, Owner: r.form.ID}, nil)
		}
		r.form.Update(func(w *desktop.Window) { w.Title = wide })
		r.form.On("press Press", func() { r.add(content...) })
		r.use(`"action":"click","elementToken":"%d"`, r.index("Press"))
		r.use(`"action":"observe"`)
		if got := r.use(`"action":"windows"`); len(got.Windows)+got.LeftOut != 102 {
			r.Errorf("%d windows, and %d left out", len(got.Windows), got.LeftOut)
		}
	})
}

func TestComputerUseRefusesWhatIsOutOfBounds(t *testing.T) {
	const w = `"pid":$P,"windowId":$W,`
	onFake(t, func(r *rig) {
		for members, cause := range map[string]string{
			``:                                 "action",
			`"action":"launch"`:                "status, windows, observe",
			`"action":"observe","windowId":$W`: "pid and windowId",
			`"action":"click","pid":$P`:        "pid and windowId",
			w + `"action":"click"`:             "elementToken",
			w + `"action":"click","x":1`:       "x and y",
			w + `"action":"click","count":2`:   `"count"`,
			w + `"action":"key"`:               "key",
			w + `"action":"scroll"`:            "direction",
			w + `"action":"scroll","direction":"up","amount":0`:              "from 1 to 20",
			w + `"action":"scroll","direction":"up","amount":21`:             "from 1 to 20",
			w + `"action":"type","text":"` + strings.Repeat("a", 2001) + `"`: "2,000",
		} {
			r.refused(r.call("computer_use", members), desktop.InvalidArguments, cause)
		}
		r.refused(r.call("computer_use", w+`"action":"click","elementToken":"s1:4"`), desktop.StaleElement, "observe")
		r.nothingSent()
		r.use(`"action":"type","text":%q`, strings.Repeat("界", 2000))
		r.holds("Name", strings.Repeat("界", 2000))
	})
}

func TestComputerUseStatusAnswersWhileOffAndKeepsAShortLog(t *testing.T) {
	onFake(t, func(r *rig) {
		for range 30 {
			r.use(`"action":"type","text":"§"`)
		}
		r.must(r.settings.TurnOff())
		r.refused(r.call("computer_use", `"action":"windows"`), desktop.SwitchedOff)
		got := r.use(`"action":"status"`)
		failed := slices.IndexFunc(got.Log, func(e logEntry) bool { return !e.OK })
		if got.Armed || !got.Daemon || !got.DriverFound || len(got.Log) != 24 || failed != 23 {
			r.Errorf("the status is %+v", got)
		}
		r.lacks(r.do("computer_use", `"action":"status"`), "§", "Invoice")
	})
}
