package bench

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

// BenchmarkSway times get_window_state, with tree and picture, on the same window
// under sway and under X11, each time just after it has changed.
func BenchmarkSway(b *testing.B) {
	const frame = time.Second / 60
	reader := func(probe *testdesk.Probe, agent *testdesk.Agent, window desktop.WindowID) func() time.Duration {
		agent.Read(window, `button "Press"`)
		var last []byte
		serial := 0
		return func() time.Duration {
			serial++
			word := fmt.Sprintf("%dmark", serial)
			probe.SetText("name", word)
			time.Sleep(300*time.Millisecond + rand.N(frame)) // A read may come at any moment of a frame.
			var reply testdesk.Reply
			took := timed(func() { reply = agent.Do("get_window_state", testdesk.Args{"window_id": window}) })
			if !strings.Contains(reply.Text, word) || len(reply.Images) != 1 || bytes.Equal(reply.Images[0], last) {
				b.Fatalf("no %q, or no new picture, in:\n%s", word, reply.Text)
			}
			last = reply.Images[0]
			return took
		}
	}
	desk := testdesk.Start(b)
	probe := desk.Probe(testdesk.GTK3)
	onX11 := reader(probe, desk.Deskhand().Connect(), probe.ID)
	sway := testdesk.Sway(b, "for_window [app_id=.*] floating enable")
	onSway := reader(sway.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "Probe"}), sway.Deskhand().Connect(), sway.Find("Probe").ID)
	r := alternate(b, 31, onSway, func() (time.Duration, error) { return onX11(), nil })
	limit("Tree and picture on sway, against twice our time on X11", "%.1f ms", r.ours.Seconds()*1000, 0, 2*r.theirs.Seconds()*1000)
}
