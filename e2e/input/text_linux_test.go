package input

import (
	"strings"
	"testing"

	"deskhand/internal/testdesk"
)

const mixed = "Hello, wORLD! yz @{[|~^`'\"€ äß é Жук 你好 🙂👍🏽"

func TestTextIsExactWhateverThePersonsKeyboard(t *testing.T) {
	const nextGroup = 0xfe08
	newScene(t).each(toolkits, func(s scene, p *testdesk.Probe) {
		for _, c := range []struct {
			name, layout string
			ends         string // the last event that prepare makes
			prepare      func(*testdesk.Person) (undo func())
		}{
			{"AltGr", "de", "", nil},
			{"NoLatin", "ru", "", nil},
			{"SecondGroup", "us,ru -option grp:caps_toggle", "key_up", func(person *testdesk.Person) func() {
				person.Press(nextGroup)
				return func() { person.Press(nextGroup) }
			}},
			{"CapsLock", "us", "key_up", func(person *testdesk.Person) func() {
				person.Press(testdesk.KeyCapsLock)
				return func() { person.Press(testdesk.KeyCapsLock) }
			}},
			{"HeldCtrl", "us", "key_down", func(person *testdesk.Person) func() { return person.Hold(testdesk.KeyCtrl) }},
		} {
			s.run(c.name, func(s scene) {
				s.Output("setxkbmap", append([]string{"-option", "", "-layout"}, strings.Fields(c.layout)...)...)
				if c.prepare != nil {
					var undo func()
					s.arrives(c.ends, func() { undo = c.prepare(s.Person()) })
					defer s.arrives("key_up", undo)
				}
				p, seat, keymap := p.For(s.t), s.Seat(), s.keymap()
				s.types(p, mixed)
				s.agent.Do("press_key", on(p, "key", "ctrl+a"))
				s.agent.Do("type_text", on(p, "text", "x"))
				p.AwaitState("the text to be replaced", func(got testdesk.State) bool { return got.Notes == "x" })
				s.keeps(seat)
				if s.keymap() != keymap {
					s.t.Error("the person's keymap has changed")
				}
			})
		}
		s.personWorks()
	})
}

// arrives returns once the person's window has an event of their input.
func (s scene) arrives(kind string, input func()) {
	s.t.Helper()
	s.pad.Forget()
	input()
	s.pad.Await(kind, "")
}

// keymap returns the symbols of the person's keys.
func (s scene) keymap() string { return s.Output("xmodmap", "-pke") }
