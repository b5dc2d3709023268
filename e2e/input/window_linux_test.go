package input

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

func TestInputReachesOneWindowOfAProcessExactly(t *testing.T) {
	newScene(t).each(toolkits, func(s scene, a *testdesk.Probe) {
		b := a.Second()
		b.Move(image.Pt(200, 200))
		b.Activate()
		s.pad.Activate()
		s.agent.Do("hotkey", on(a, "keys", []string{"ctrl", "a"}))
		s.agent.Do("type_text", on(a, "text", "abcdefghij"))
		want := append([]string{"ctrl+a"}, strings.Split("abcdefghij", "")...)
		if a.State(); !slices.Equal(a.Keys(), want) || len(a.Events("key_up")) != len(want) {
			s.t.Errorf("the window got %+v, want the keys %q", a.Input(), want)
		}

		// Now the person is in the other window, and the app has one focus for both.
		b.Activate()
		seat := s.Seat()
		s.agent.Do("type_text", on(a, "text", "k"))
		s.agent.Do("click", at(a, "button"))
		a.AwaitState("the text and the press", func(got testdesk.State) bool { return got.Name == "abcdefghijk" && got.Presses == 1 })
		s.keeps(seat)
		if strays := append(b.Input(), s.pad.Input()...); len(strays) > 0 {
			s.t.Errorf("other windows got %+v", strays)
		}
		s.Person().Type("mine")
		b.AwaitState("the person's text", func(got testdesk.State) bool { return got.Name == "mine" })
	})
}

// slowly starts a call and returns once its first key has arrived.
func (s scene) slowly(p *testdesk.Probe, tool string, args testdesk.Args) <-chan testdesk.Reply {
	s.t.Helper()
	p.Forget()
	ended := make(chan testdesk.Reply, 1)
	go func() {
		reply, err := s.agent.Try(s.t.Context(), tool, args)
		if err != nil {
			reply.Text = err.Error()
		}
		ended <- reply
	}()
	testdesk.Eventually(s.t, "the first input", func() bool { return len(p.Input()) > 0 })
	return ended
}

func TestForegroundTypingStopsWhenTheFocusMoves(t *testing.T) {
	newScene(t).each(toolkits, func(s scene, p *testdesk.Probe) {
		ended := s.slowly(p, "type_text", on(p, "text", strings.Repeat("a", 500), "delay_ms", 100, "delivery_mode", "foreground"))
		s.pad.Activate()
		reply := <-ended
		var landed int
		if _, err := fmt.Sscanf(reply.Text, string(desktop.Interrupted)+": %d of 500", &landed); err != nil {
			s.t.Fatal(reply.Text)
		}
		p.AwaitState(fmt.Sprint(landed, " characters"), func(got testdesk.State) bool { return len(got.Name) == landed })
		if strays := s.pad.Input(); len(strays) > 0 {
			s.t.Errorf("the person's window got %+v", strays)
		}
	})
}

func TestThePersonCanTurnToTheAppAfterOurInput(t *testing.T) {
	newScene(t).each(toolkits, func(s scene, p *testdesk.Probe) {
		s.agent.Do("type_text", on(p, "role", "textbox", "name", "Name", "text", "ours"))
		s.agent.Do("click", at(p, "dot"))
		person := s.Person()
		person.Click(p.OnScreen("notes"))
		testdesk.EventuallyEqual(s.t, "the focus", p.ID, s.Focus)
		p.AwaitState("the focus in the field", func(got testdesk.State) bool { return got.Focus == "notes" })
		person.Type("Theirs")
		p.AwaitState("both texts", func(got testdesk.State) bool { return got.Name == "ours" && got.Notes == "Theirs" })
	})
}
