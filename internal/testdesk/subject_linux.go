package testdesk

import (
	"image/color"
	"testing"

	"deskhand/internal/desktop/desktoptest"
)

// Subject describes the probe for the conformance suite, and starts the
// person's pad beside it.
func (p *Probe) Subject() desktoptest.Subject {
	p.desk.tb.Helper()
	const secret = "correct horse"
	p.SetText("password", secret)
	pad := p.desk.Pad()
	return desktoptest.Subject{
		Title: p.Title(), PID: p.PID(), Field: "Name", Button: "Press", Far: "Item 190",
		Password: "Password", Secret: secret,
		Mark: color.RGBA{R: 0xff, A: 0xff}, MarkAt: Middle(p.Where("dot")),

		Text:    func(t *testing.T) string { return p.For(t).State().Name },
		Presses: func(t *testing.T) int { return p.For(t).State().Presses },
		SetText: func(t *testing.T, text string) { p.For(t).SetText("name", text) },
		Cover: func(t *testing.T) func() int {
			pad := pad.For(t)
			cover := pad.desk.Cover(p.For(t).Bounds())
			pad.Activate()
			pad.Forget()
			return func() int { return len(cover.Input()) + len(pad.Input()) }
		},
		Seat:         func(t *testing.T) any { return p.desk.For(t).Seat() },
		Leave:        func(t *testing.T) { pad.For(t).Activate() },
		Freeze:       func(t *testing.T) func() { return p.For(t).Freeze() },
		RemoveButton: func(t *testing.T) { p.For(t).Remove("button") },
		Close:        func(t *testing.T) { p.For(t).Close() },
	}
}
