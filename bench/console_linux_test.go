package bench

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"deskhand/internal/console/consoletest"
	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

// BenchmarkSwitch times `deskhand off`, from its start until a running drag has
// let go of its key and button and has answered.
func BenchmarkSwitch(b *testing.B) {
	desk := testdesk.Start(b)
	probe := desk.Probe(testdesk.GTK3)
	desk.Pad()
	from := testdesk.Middle(probe.Where("canvas"))
	var slowest time.Duration
	for range 5 {
		hand := desk.Deskhand()
		agent := hand.Connect()
		agent.Read(probe.ID, "Press")
		probe.Forget()
		ended := make(chan testdesk.Reply)
		go func() {
			reply, _ := agent.Try(b.Context(), "drag", testdesk.Args{ // An error leaves no code in the reply.
				"window_id": probe.ID, "from_x": from.X, "from_y": from.Y, "to_x": from.X + 40, "to_y": from.Y,
				"modifier": []string{"shift"}, "duration_ms": 10_000,
			})
			ended <- reply
		}()
		probe.Await("button_down", "")
		off := hand.Command("off")
		slowest = max(slowest, timed(func() {
			check(b, off.Start())
			if reply := <-ended; reply.Code() != desktop.SwitchedOff {
				b.Fatal(reply.Text)
			}
		}))
		check(b, off.Wait())
		probe.Await("button_up", "")
		hand.Run("stop")
	}
	limit("`deskhand off` until the running action has stopped, slowest of 5", "%.1f ms", 1000*slowest.Seconds(), 0, 100)
}

// painted returns the time from a step in the page, or from its loading, until
// the frame in which a condition holds.
func painted(b *testing.B, p *consoletest.Tab, step, condition string) time.Duration {
	b.Helper()
	got := p.Eval(`new Promise((resolve, reject) => {
		const $ = (s) => document.querySelector("[data-deskhand]")?.shadowRoot.querySelector(s);
		const enter = (s, value, event) => { $(s).value = value; $(s).dispatchEvent(new Event(event)) };
		let start = performance.now();
		` + step + `;
		const look = () => (` + condition + `) ? setTimeout(() => resolve(performance.now() - start)) : requestAnimationFrame(look);
		requestAnimationFrame(look);
		setTimeout(reject, 60000) })`)
	took, err := strconv.ParseFloat(got, 64)
	if err != nil {
		b.Fatalf("waiting for %s: %s", condition, got)
	}
	return time.Duration(took * float64(time.Millisecond))
}

// BenchmarkPage times each view of the Computer page in Chromium, with full lists
// of actions and pictures, on a day of memory and on a month.
func BenchmarkPage(b *testing.B) {
	defer consoletest.CloseBrowser()
	desk := testdesk.Start(b)
	probe := desk.Probe(testdesk.GTK3)
	for _, days := range []int{1, 30} {
		hand := withWorkdays(b, desk, days)
		agent := hand.Connect()
		for range 24 {
			agent.Read(probe.ID, "Press")
		}
		p := consoletest.Open(b, consoletest.Link(b, hand))
		p.Shows(".hero", "Agents can use")
		views := []struct{ name, step, shown string }{
			{"open", `start = 0`, `$(".actions li") && $(".live img")?.naturalWidth && $(".thumbnails li:nth-child(8) img")?.naturalWidth`},
			{"enlarge a picture", `$(".thumbnails button").click()`, `$("dialog img")?.naturalWidth`},
			{"Settings tab", `$("dialog").close(); $("#tab-settings").click()`, `$("[name=off_chord]").checkVisibility()`},
			{"Memory tab", `$("#tab-memory").click()`, `$(".usage").textContent && $(".timeline .muted").textContent`},
			{"a day's timeline", `enter("[name=day]", "` + workday(days-1) + `", "change")`, `$(".spans li:nth-child(100)")`},
			{"search", `enter("[name=query]", "light", "input")`, `$(".hits mark")`},
			{"read an entry", `$(".hits button").click()`, `$("dialog.entry mark")`},
		}
		times := make([][]time.Duration, len(views))
		for range 3 {
			p.Do(chromedp.Reload())
			for i, view := range views {
				times[i] = append(times[i], painted(b, p, view.step, view.shown))
			}
		}
		for i, view := range views {
			table = append(table, row{what: fmt.Sprintf("Page: %s, %s", view.name, strings.Replace(fmt.Sprint(days, " days"), "1 days", "1 day", 1)), ours: ms(median(times[i]))})
		}
		p.Close()
		if days == 1 {
			closedPage(b, hand)
		}
		hand.Run("stop")
	}
}

// closedPage gives the daemon ten seconds to come to rest.
func closedPage(b *testing.B, hand *testdesk.Deskhand) {
	b.Helper()
	const rest, most = 2 * time.Second, 0.01
	hand.Configure("retention_days = 3650") // Memory is off.
	pid, percent := hand.DaemonPID(), 100.0
	for try := 0; try < 5 && percent > most; try++ {
		before := cpuTime(b, pid)
		time.Sleep(rest)
		percent = 100 * float64(cpuTime(b, pid)-before) / float64(rest)
	}
	limit("Daemon CPU once the page is closed", "%.2f%% of a core", percent, 0, most)
}
