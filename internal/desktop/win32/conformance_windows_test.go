//go:build long

package win32

import (
	"image/color"
	"strings"
	"testing"

	"deskhand/internal/desktop/desktoptest"
	"deskhand/internal/testdesk"
)

var red, green = color.RGBA{R: 0xFF, A: 0xFF}, color.RGBA{G: 0xFF, A: 0xFF}

func TestConforms(t *testing.T) {
	r := newRig(t, testdesk.ProbeOptions{})
	probe, person := r.probe, r.person(beside)
	const secret = "correct horse"
	probe.Ask("set password", secret)
	presses := 0
	desktoptest.Run(t, r.b, desktoptest.Subject{
		Title: probe.Title, PID: probe.PID, Field: "Name", Button: "Press", Far: "Item 190",
		Password: "Password", Secret: secret, Mark: red, MarkAt: r.onCanvas(10, 10),

		Text:    func(t *testing.T) string { return probe.For(t).Ask("text name") },
		SetText: func(t *testing.T, text string) { probe.For(t).Ask("set name", text) },
		Presses: func(t *testing.T) int {
			presses += strings.Count(probe.For(t).Ask("events"), "press|")
			return presses
		},
		Cover: func(t *testing.T) func() int {
			person := person.For(t)
			// Wine has no route to the pixels of a covered window, which other tests show.
			if !underWine() || !strings.HasSuffix(t.Name(), "/Picture") {
				person.Ask("move 20 20")
				t.Cleanup(func() { person.Ask("move 520 20") })
			}
			person.Activate()
			before := person.Number("inputs")
			return func() int { return person.Number("inputs") - before }
		},
		Seat:  func(t *testing.T) any { return person.For(t).Ask("seat") },
		Leave: func(t *testing.T) { person.For(t).Activate() },
		Freeze: func(t *testing.T) func() {
			probe.For(t).Ask("freeze")
			return func() { probe.For(t).Ask("thaw") }
		},
		RemoveButton: func(t *testing.T) { probe.For(t).Ask("remove") },
		Close:        func(t *testing.T) { probe.For(t).Ask("close") },
	})
}
