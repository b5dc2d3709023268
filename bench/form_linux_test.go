package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"deskhand/bench/peer"
	"deskhand/internal/testdesk"
)

func openForm(b *testing.B, desk *testdesk.Desk, toolkit testdesk.Toolkit) testdesk.Window {
	b.Helper()
	folder := filepath.Join(testdesk.Module(), "bench", "testdata")
	if toolkit == testdesk.Chromium {
		page, err := os.ReadFile(filepath.Join(folder, "form.html"))
		if err != nil {
			b.Fatal(err)
		}
		desk.Chromium(desk.Serve(string(page)))
	} else {
		desk.Launch("/usr/bin/python3", filepath.Join(folder, "form.py"), string(toolkit))
	}
	return desk.AwaitWindow("Order form")
}

// order returns the steps that fill the form with new values and confirm it, and
// the title that the app then shows. fieldRole is a driver's word for a text field,
// and more is added to the arguments of the last step.
func order(serial int, fieldRole string, more testdesk.Args) (steps []any, title string) {
	title = "Saved"
	for _, letter := range "ABCDEFGHIJ" {
		value := fmt.Sprintf("value%c%d", letter, serial)
		title += " " + value
		steps = append(steps, testdesk.Args{"tool": "set_value", "args": testdesk.Args{"role": fieldRole, "name": fmt.Sprintf("Field %c", letter), "value": value}})
	}
	more["role"], more["name"] = "button", "Confirm"
	return append(steps,
		testdesk.Args{"tool": "click", "args": testdesk.Args{"role": "button", "name": "Submit"}},
		testdesk.Args{"tool": "click", "args": more},
	), title
}

// BenchmarkForm times one run_steps call that fills ten fields and answers a
// dialog. The peer may take the foreground where it must.
func BenchmarkForm(b *testing.B) {
	for _, toolkit := range []testdesk.Toolkit{testdesk.GTK3, testdesk.Qt6, testdesk.Chromium} {
		b.Run(string(toolkit), func(b *testing.B) {
			desk := testdesk.Start(b)
			form, pad := openForm(b, desk, toolkit), desk.Pad()
			hand := desk.Deskhand()
			agent, rival := hand.Connect(), peer.Start(b, desk)
			agent.Read(form.ID, "Field J")
			serial, watch := 0, clock{b: b, hand: hand, agent: agent, app: form.PID()}
			saved := func(title string) bool {
				time.Sleep(300 * time.Millisecond)
				defer pad.Activate()
				return strings.HasPrefix(form.Title(), title)
			}
			r := alternate(b, 3, func() time.Duration {
				serial++
				steps, title := order(serial, "textbox", testdesk.Args{})
				reply, took := watch.do("run_steps", testdesk.Args{"window_id": form.ID, "steps": steps})
				if !saved(title) {
					b.Fatalf("the form is titled %q after:\n%s", form.Title(), reply.Text)
				}
				return took
			}, func() (time.Duration, error) {
				serial++
				dialog := testdesk.Args{}
				if toolkit != testdesk.Chromium {
					dialog["window"] = "Order dialog"
				}
				steps, title := order(serial, "textfield", dialog)
				reply := rival.Call("run_steps", form, testdesk.Args{"steps": steps, "foreground_fallback": true, "observe": testdesk.Args{}})
				if !saved(title) {
					// A dialog that it left open would fail the next round.
					steps, _ = order(serial, "", testdesk.Args{})
					agent.Call("run_steps", testdesk.Args{"window_id": form.ID, "steps": steps[len(steps)-1:]})
					return 0, fmt.Errorf("the form was not saved: %s", reply.Text)
				}
				return reply.Took, nil
			})
			compare(b, "Ten fields and a dialog in one call: "+string(toolkit), acting.add(watch.judge(r)), 5, 0)
		})
	}
}
