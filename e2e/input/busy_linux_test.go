//go:build long

package input

import (
	"context"
	"fmt"
	"image"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"deskhand/internal/sandbox"
	"deskhand/internal/testdesk"
)

// toil types and clicks all over the pad, faster than anyone could, until ctx ends.
// It returns what it did: each key, and a pair of brackets for each click.
func toil(ctx context.Context, person *testdesk.Person, area image.Rectangle) string {
	const beat = 20 * time.Millisecond
	random := rand.New(rand.NewPCG(3, 4))
	var done strings.Builder
	for ; ctx.Err() == nil; time.Sleep(beat) {
		if random.IntN(3) > 0 {
			key := string(rune('0' + random.IntN(10)))
			person.Type(key)
			done.WriteString(key)
			continue
		}
		release := person.HoldButton(area.Min.Add(image.Pt(random.IntN(area.Dx()), random.IntN(area.Dy()))), 1)
		time.Sleep(beat + time.Duration(random.Int64N(int64(beat))))
		release()
		done.WriteString("()")
	}
	return done.String()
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

// busily runs rounds on a window that lies under the pad, with its menus and dialogs,
// while the person toils there.
func (s scene) busily(p *testdesk.Probe, rounds int) {
	s.t.Helper()
	s.pad.Resize(p.Bounds().Size())
	s.pad.Move(p.Bounds().Min.Add(image.Pt(5, 5)))
	s.pad.SetText("notes", "")
	s.personWorks()
	s.pad.Forget()
	ctx, stop := context.WithCancel(s.t.Context())
	person, area := s.Person().Unstoppable(), s.pad.Bounds().Inset(30)
	did := make(chan string, 1)
	go func() { did <- toil(ctx, person, area) }()
	defer func() { // A stray click of theirs may be why a round has failed.
		stop()
		want := <-did
		clicks := strings.Count(want, "(")
		s.t.Logf("the person pressed %d keys and clicked %d times", len(want)-2*clicks, clicks)
		testdesk.EventuallyEqual(s.t, "where the person's window differs from what they did", "", func() string {
			return difference(received(s.pad), want)
		})
	}()
	for range rounds {
		s.round(p)
	}
}

// difference shows where two texts part, or nothing if they are equal.
func difference(got, want string) string {
	if got == want {
		return ""
	}
	i := 0
	for i < min(len(got), len(want)) && got[i] == want[i] {
		i++
	}
	i = max(0, i-8)
	return fmt.Sprintf("%d events for %d; from number %d on, %.30s for %.30s", len(got), len(want), i, got[i:], want[i:])
}

func TestABusyPersonLosesNothingInAThousandActions(t *testing.T) {
	for _, manager := range []string{testdesk.Openbox, testdesk.Xfwm} {
		t.Run(strings.Fields(manager)[0], func(t *testing.T) {
			newScene(t, sandbox.Options{WindowManager: manager}).each(toolkits, func(s scene, p *testdesk.Probe) { s.busily(p, rounds) })
		})
	}
}

func TestThePersonsGesturesWorkWhileWeTypeIntoAGreedyApp(t *testing.T) {
	s := newScene(t)
	target := s.behind(testdesk.Qt6)
	target.Move(image.Pt(1300, 400))
	s.each(toolkits, func(s scene, own *testdesk.Probe) {
		ctx, stop := context.WithCancel(s.t.Context())
		var typing sync.WaitGroup
		defer typing.Wait()
		defer stop()
		target.For(s.t).Forget()
		typing.Go(func() {
			for ctx.Err() == nil {
				_, _ = s.agent.Try(ctx, "press_key", on(target, "key", "left"))
			}
		})
		testdesk.Eventually(s.t, "our keys", func() bool { return len(target.Keys()) > 0 })

		person, dot := s.Person().Unstoppable(), own.OnScreen("dot")
		click := func(at image.Point, button byte) {
			defer person.HoldButton(at, button)()
			time.Sleep(human)
		}
		click(own.OnScreen("notes"), 1)
		testdesk.EventuallyEqual(s.t, "the focus", own.ID, s.Focus)
		time.Sleep(10 * human)
		click(dot, 1)
		time.Sleep(human)
		click(dot, 1)
		own.Await("double_click", "")
		release := person.HoldButton(dot.Sub(image.Pt(100, 0)), 1)
		person.Move(dot.Sub(image.Pt(50, 0)))
		own.Await("drag", "")
		release()
		click(own.OnScreen("combo"), 1)
		s.agent.Read(own.ID, `"Blue"`)
		time.Sleep(10 * human)
		person.Press(testdesk.KeyDown)
		person.Press(testdesk.KeyReturn)
		own.Await("change", "Green")
		time.Sleep(10 * human)
		defer person.HoldButton(dot, 3)()
		s.agent.Read(own.ID, `menuitem "Beta"`)
	})
}
