//go:build long

package input

import (
	"context"
	"fmt"
	"image"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"deskhand/internal/sandbox"
	"deskhand/internal/testdesk"
)

// toil types and clicks in the pad far faster than anyone could, until ctx ends.
func (s scene) toil(ctx context.Context) (keys string, clicks int) {
	person, middle, random := s.Person(), testdesk.Middle(s.pad.Bounds()), rand.New(rand.NewPCG(3, 4))
	var typed strings.Builder
	for ; ctx.Err() == nil; time.Sleep(15 * time.Millisecond) {
		if random.IntN(4) > 0 {
			key := string(rune('0' + random.IntN(10)))
			person.Type(key)
			typed.WriteString(key)
		} else {
			person.Click(middle.Add(image.Pt(clicks%5*25-50, 0)))
			clicks++
		}
	}
	return typed.String(), clicks
}

// rounds makes 1,080 actions, with six toolkits under two window managers.
const rounds = 9

// round performs ten actions, with menus and a dialog, and checks them.
func (s scene) round(p *testdesk.Probe) {
	s.t.Helper()
	p.Forget()
	p.SetText("name", "")
	s.agent.Read(p.ID, `textbox "Name" = ""`)
	s.agent.Do("type_text", on(p, "role", "textbox", "name", "Name", "text", "Ab Жук"))
	s.agent.Do("press_key", on(p, "key", "ctrl+a"))
	s.agent.Do("click", at(p, "button"))
	p.Await("click", "button")
	s.agent.Do("click", at(p, "dot", "button", "right"))
	s.agent.Do("click", on(p, "role", "menuitem", "name", "Beta"))
	p.Await("menu", "Beta")
	colour := map[bool]string{true: "Blue", false: "Green"}[p.State().Combo != "Blue"]
	s.agent.Do("click", at(p, "combo"))
	s.agent.Do("click", on(p, "name", colour))
	p.Await("change", colour)
	s.agent.Do("scroll", at(p, "list", "direction", "down"))
	s.agent.Do("click", on(p, "role", "button", "name", "Open dialog"))
	dialog := p.ID
	if p.Toolkit != testdesk.Chromium && p.Toolkit != testdesk.Firefox {
		dialog = s.agent.Await("list_windows", nil, "Probe dialog").WindowID("Probe dialog")
	}
	s.agent.Do("type_text", testdesk.Args{"window_id": dialog, "role": "textbox", "name": "Answer", "text": "yes\n"})
	p.Await("dialog_close", "yes")
	for _, key := range p.Keys() {
		if len(key) == 1 && strings.ContainsAny(key, "0123456789") {
			s.t.Fatalf("the person's key %q reached the app", key)
		}
	}
}

func TestABusyPersonLosesNothingInAThousandActions(t *testing.T) {
	for _, manager := range []string{testdesk.Openbox, testdesk.Xfwm} {
		t.Run(strings.Fields(manager)[0], func(t *testing.T) {
			newScene(t, sandbox.Options{WindowManager: manager}).each(toolkits, func(s scene, p *testdesk.Probe) {
				p.Move(s.pad.Bounds().Min.Sub(image.Pt(260, 0))) // A dialog then opens under the person's pointer.
				s.pad.SetText("notes", "")
				ctx, stop := context.WithCancel(s.t.Context())
				var keys string
				var clicks int
				done := make(chan struct{})
				go func() { defer close(done); keys, clicks = s.toil(ctx) }()
				defer func() { stop(); <-done }()
				for range rounds {
					s.round(p)
				}
				stop()
				<-done
				s.t.Logf("the person pressed %d keys and clicked %d times", len(keys), clicks)
				got := func() string {
					s.pad.State()
					return fmt.Sprint(len(s.pad.Keys()), " keys, ", len(s.pad.Events("button_down")), " presses, ", len(s.pad.Events("button_up")), " releases")
				}
				testdesk.EventuallyEqual(s.t, "what the person's window got", fmt.Sprint(len(keys), " keys, ", clicks, " presses, ", clicks, " releases"), got)
				if strings.Join(s.pad.Keys(), "") != keys {
					s.t.Error("the person's keys came in another order")
				}
			})
		})
	}
}
