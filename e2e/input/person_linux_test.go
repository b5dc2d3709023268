package input

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"deskhand/internal/testdesk"
)

// human is how long a quick person holds a button, or pauses in a double click.
const human = 50 * time.Millisecond

// received returns what a window has got: each key, and a pair of brackets for each click.
func received(p *testdesk.Probe) string {
	p.State()
	var got strings.Builder
	for _, e := range p.Events("key_down", "button_down", "button_up") {
		got.WriteString(cmp.Or(map[string]string{"button_down": "(", "button_up": ")"}[e.Kind], e.Value))
	}
	return got.String()
}

func TestAMenuStaysUnderTheWindowsThatCoverItsOwn(t *testing.T) {
	newScene(t).each(toolkits, func(s scene, p *testdesk.Probe) {
		cover := s.Cover(p.Bounds().Inset(-40))
		s.pad.Activate()
		under := image.Pt(0, p.Where("combo").Dy()) // The open list is there in every toolkit.
		onScreen, strip := p.OnScreen("combo").Add(under), p.Where("combo").Add(under)
		look := func(text string) (pixels []color.Color) {
			picture := s.agent.Read(p.ID, text).Picture()
			for i := range strip.Dx() * strip.Dy() {
				pixels = append(pixels, picture.At(strip.Min.X+i%strip.Dx(), strip.Min.Y+i/strip.Dx()))
			}
			return pixels
		}
		closed := look(`"Colour"`)
		s.agent.Do("click", at(p, "combo"))
		testdesk.Eventually(s.t, "the list in the picture", func() bool { return !slices.Equal(look(`"Blue"`), closed) })
		testdesk.EventuallyEqual(s.t, "the colour over the list", color.RGBA{255, 0, 255, 255}, func() color.RGBA {
			return s.Screenshot().RGBAAt(onScreen.X, onScreen.Y)
		})
		s.Person().Click(onScreen)
		cover.Await("button_up", "")
		s.agent.Do("click", on(p, "name", "Blue"))
		p.Await("change", "Blue")
	})
}

// pause stops a process until resume is called, or the test ends.
func pause(t *testing.T, pid int) (resume func()) {
	t.Helper()
	if err := syscall.Kill(pid, syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	resume = func() { _ = syscall.Kill(pid, syscall.SIGCONT) } // It may have ended since.
	t.Cleanup(resume)
	return resume
}

func TestThePersonsClicksOutlastAStall(t *testing.T) {
	s := newScene(t)
	p := s.behind(testdesk.GTK3)
	person, middle := s.Person().Unstoppable(), testdesk.Middle(s.pad.Bounds())
	s.slowly(p, "type_text", on(p, "text", strings.Repeat("a", 250), "delay_ms", 200))
	gets := func(s scene, want string) {
		testdesk.EventuallyEqual(s.t, "what the person's window got", want, func() string { return received(s.pad) })
		s.pad.Forget()
	}
	s.run("of the window manager", func(s scene) {
		var manager int
		if _, err := fmt.Sscanf(s.Output("xprop", "-root", "_OPENBOX_PID"), "_OPENBOX_PID(CARDINAL) = %d", &manager); err != nil {
			s.t.Fatal(err)
		}
		pause(s.t, manager)
		person.Click(middle)
		person.Type("1")
		gets(s, "()1")
	})
	s.run("of the daemon", func(s scene) {
		resume := pause(s.t, s.hand.DaemonPID())
		time.Sleep(human)
		person.Click(middle)
		person.Type("2")
		time.Sleep(human)
		release := person.HoldButton(middle, 1)
		resume()
		time.Sleep(human)
		release()
		gets(s, "()2()")
	})
}
