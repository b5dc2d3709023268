package driver_test

import (
	"context"
	"image"
	"testing"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
	"deskhand/internal/driver"
)

// underCompositor makes the form's windows like those of Wayland, which tells of no place.
// It returns what opens a dialog that is listed, and has yet to be given the focus.
func (d *desk) underCompositor() (list func() *desktoptest.Window) {
	d.form.Update(func(w *desktop.Window) { w.Placed = false })
	return func() *desktoptest.Window {
		dialog := d.fake.Open(desktop.Window{
			PID: d.form.Info().PID, Owner: d.form.ID, Kind: desktop.DialogWindow, Bounds: image.Rect(0, 0, 300, 200), Minimized: true,
		}, desktoptest.Node(desktop.Frame, "Sure?"))
		dialog.Update(func(w *desktop.Window) { w.Minimized = false })
		return dialog
	}
}

func TestADialogThatTakesTheFocusAfterTheReplyGivesItBackOnce(t *testing.T) {
	for name, listedBeforeReply := range map[string]bool{"listed before the reply": true, "after another change": false} {
		t.Run(name, func(t *testing.T) {
			onDesk(t, func(d *desk) {
				list := d.underCompositor()
				var dialog *desktoptest.Window
				if listedBeforeReply {
					d.form.On("press Press", func() { dialog = list() })
				}
				d.act(named("Press"), click, driver.Changed)
				if !listedBeforeReply {
					dialog = list()
				}
				dialog.Activate()
				if time.Sleep(time.Second); !d.person.Info().Active {
					t.Error("the dialog kept the focus")
				}
				dialog.Activate()
				if time.Sleep(time.Second); !dialog.Info().Active {
					t.Error("the person could not turn to the dialog")
				}
			})
		})
	}
}

func TestADialogThatTheAgentBringsToTheFrontStaysThere(t *testing.T) {
	onDesk(t, func(d *desk) {
		list := d.underCompositor()
		var dialog *desktoptest.Window
		d.form.On("press Press", func() { dialog = list() })
		d.act(named("Press"), click, driver.Changed)
		_, err := d.BringToFront(context.Background(), d.client, driver.Target{WindowID: dialog.ID})
		d.must(err)
		if time.Sleep(time.Second); !dialog.Info().Active {
			t.Error("the dialog lost the focus")
		}
	})
}
