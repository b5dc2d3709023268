package bench

import (
	"bytes"
	"fmt"
	"image"
	"strings"
	"testing"
	"time"

	"deskhand/bench/peer"
	"deskhand/internal/testdesk"
)

// An app is a window to read. The person's keys must reach a text field or cell.
type app struct {
	name  string
	start func(*testdesk.Desk) testdesk.Window
	// landmark is in the peer's tree, which may lack the text that was typed.
	landmark string
	// enter replaces the field's text, or fills the next cell.
	enter func(*testdesk.Person, string)
}

func retype(p *testdesk.Person, text string) {
	p.Press(testdesk.KeyCtrl, 'a')
	p.Type(text)
}

func apps() []app {
	return []app{
		{"mousepad", func(d *testdesk.Desk) testdesk.Window { return d.Mousepad().Window }, "Search", retype},
		{"gtk3-widget-factory", func(d *testdesk.Desk) testdesk.Window { return d.Launch("gtk3-widget-factory").Window }, "togglebutton", retype},
		{"gnome-text-editor", func(d *testdesk.Desk) testdesk.Window { return d.Launch("gnome-text-editor", "--standalone").Window }, "Open", retype},
		{"featherpad", func(d *testdesk.Desk) testdesk.Window { return d.Featherpad().Window }, "Options", retype},
		{"Chromium", frontPage, "Story 1:", retype},
		{"Calc", sheet, "Format", func(p *testdesk.Person, text string) { p.Type(text + "\n") }},
	}
}

// frontPage opens a news page of 60 stories.
func frontPage(d *testdesk.Desk) testdesk.Window {
	var page strings.Builder
	page.WriteString(`<title>Front page</title><h1>News</h1><input aria-label="Search" autofocus><ol>`)
	for n := 1; n <= 60; n++ {
		fmt.Fprintf(&page, `<li><a href="/%[1]d">Story %[1]d: what happened next</a> <small>(example.test)</small><br>
			<small>%[2]d points by <a href="/u">reader%[1]d</a> | <a href="/c">%[1]d comments</a> <button>Save</button></small>`, n, 7*n)
	}
	d.Chromium(d.Serve(page.String()))
	return d.AwaitWindow("Front page")
}

func sheet(d *testdesk.Desk) testdesk.Window { return orders(d, 200) }

// orders opens rows of five cells in Calc.
func orders(d *testdesk.Desk, rows int) testdesk.Window {
	var csv strings.Builder
	for n := range rows {
		fmt.Fprintf(&csv, "Order number %d,Customer %d,%d,%d.50,paid\n", n, n%17, n%9, 3*n)
	}
	return d.Calc(d.File("orders.csv", csv.String())).Window
}

// change has the person enter a new word, and returns it once the window shows
// the change and has had time to finish with it.
func (a app) change(b *testing.B, desk *testdesk.Desk, serial *int) string {
	b.Helper()
	*serial++
	word, before := fmt.Sprintf("%dmark", *serial), desk.Screenshot()
	a.enter(desk.Person(), word)
	testdesk.Eventually(b, "the window to change", func() bool { return !bytes.Equal(before.Pix, desk.Screenshot().Pix) })
	time.Sleep(300 * time.Millisecond)
	return word
}

// A witness checks that each read brings a new picture of the whole window.
type witness struct {
	window testdesk.Window
	last   []byte
}

func (w *witness) check(text, want string, images [][]byte) error {
	if !strings.Contains(text, want) || len(images) != 1 {
		return fmt.Errorf("no %q, or %d pictures, in:\n%s", want, len(images), text)
	}
	picture, _, err := image.DecodeConfig(bytes.NewReader(images[0]))
	if err != nil {
		return err
	}
	if 2*picture.Width < w.window.Bounds().Dx() || bytes.Equal(images[0], w.last) {
		return fmt.Errorf("the picture of %dx%d is small or stale", picture.Width, picture.Height)
	}
	w.last = images[0]
	return nil
}

// BenchmarkRead times get_window_state, with tree and picture, on a window that
// has just changed.
func BenchmarkRead(b *testing.B) {
	var races []race
	for _, a := range apps() {
		b.Run(a.name, func(b *testing.B) {
			desk := testdesk.Start(b)
			window := a.start(desk)
			window.Activate()
			hand := desk.Deskhand()
			agent, rival := hand.Connect(), peer.Start(b, desk)
			agent.Read(window.ID, a.landmark)
			time.Sleep(time.Second) // Apps go on working for a moment after they show.
			serial, ours, theirs := 0, witness{window: window}, witness{window: window}
			watch := clock{b: b, hand: hand, agent: agent, app: window.PID()}
			r := alternate(b, 7, func() time.Duration {
				word := a.change(b, desk, &serial)
				reply, took := watch.do("get_window_state", testdesk.Args{"window_id": window.ID})
				if err := ours.check(reply.Text, word, reply.Images); err != nil {
					b.Fatal(err)
				}
				return took
			}, func() (time.Duration, error) {
				a.change(b, desk, &serial)
				reply := rival.Call("get_window_state", window, nil)
				return reply.Took, theirs.check(reply.Text, a.landmark, reply.Images)
			})
			r = observing.add(watch.judge(r))
			races = append(races, r)
			compare(b, "Tree and picture: "+a.name, r, 3, 30*time.Millisecond)
		})
	}
	summarize("Tree and picture", races, 6)
}
