package matrix

import (
	"fmt"
	"image"
	"slices"
	"testing"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

// An X11Person works in their pad on an X server, while a cover hides the app.
type X11Person struct {
	desk       *testdesk.Desk
	pad, cover *testdesk.Probe
	app        testdesk.Window
	patience   time.Duration
	seat       testdesk.Seat
	clicks     int
}

// Hide covers an app's window and gives the focus to the person's pad.
func Hide(desk *testdesk.Desk, app testdesk.Window, d Driver) *X11Person {
	p := &X11Person{desk: desk, app: app, pad: desk.Pad(), cover: desk.Cover(app.Bounds()), patience: max(d.Patience(), 5*time.Second)}
	p.pad.Activate()
	return p
}

// Resume implements [Bystander].
func (p *X11Person) Resume(t *testing.T, upset bool) {
	desk, pad := p.desk.For(t), p.pad.For(t)
	if upset {
		desk.Window(p.app.ID).Activate()
		for range 3 {
			desk.Person().Press(testdesk.KeyEscape)
			time.Sleep(100 * time.Millisecond) // A menu that is closing drops keys.
		}
		pad.Activate()
	}
	pad.Forget()
	p.cover.For(t).Forget()
	if p.seat = desk.Seat(); p.seat.Focus != pad.ID {
		t.Fatalf("window %d has the focus before the action, and not the person's", p.seat.Focus)
	}
}

// Undisturbed implements [Bystander]. The person's seat must be as it was, a new
// window must lie behind theirs, and their next key and click must reach it.
func (p *X11Person) Undisturbed(t *testing.T) error {
	desk, pad := p.desk.For(t), p.pad.For(t)
	if err := await(p.patience, "the person's seat", p.seat, func() testdesk.Seat {
		seat := desk.Seat()
		behind := seat.Stacking[:max(0, slices.Index(seat.Stacking, pad.ID))]
		seat.Stacking = slices.DeleteFunc(slices.Clone(seat.Stacking), func(w desktop.WindowID) bool {
			return slices.Contains(behind, w) && !slices.Contains(p.seat.Stacking, w)
		})
		return seat
	}); err != nil {
		return err
	}
	if strays := append(pad.Input(), p.cover.For(t).Input()...); len(strays) > 0 {
		return fmt.Errorf("other windows got %+v", strays)
	}
	person := desk.Person()
	p.clicks++ // A double click would select text, which the app could then be refused to paste.
	p.seat.Pointer = testdesk.Middle(pad.Bounds()).Add(image.Pt(p.clicks%4*25, 60))
	person.Type("k")
	person.Click(p.seat.Pointer)
	defer pad.Forget()
	return await(p.patience, "what the person's window got", []string{"button_down", "button_up", "key_down", "key_up"}, func() (kinds []string) {
		for _, e := range pad.Input() {
			kinds = append(kinds, e.Kind)
		}
		slices.Sort(kinds)
		return kinds
	})
}
