package atspi

import (
	"testing"

	"deskhand/internal/desktop"
)

func TestOnlyAFocusedFieldTakesTheMarkFromButtons(t *testing.T) {
	for _, state := range []desktop.State{0, desktop.Focused} {
		field, button := &desktop.Element{Role: desktop.Textbox, State: state}, &desktop.Element{Role: desktop.Button, State: desktop.Focused}
		bar := &desktop.Element{Role: desktop.Group, State: desktop.Focused, Children: []*desktop.Element{button}}
		dropProxyFocus(&desktop.Element{Children: []*desktop.Element{field, bar}})
		if want := desktop.Focused &^ state; field.State != state || button.State != want || bar.State != want {
			t.Errorf("beside a field that is %v, the button is %v and its bar %v", state, button.State, bar.State)
		}
	}
}
