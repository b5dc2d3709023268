package driver_test

import (
	"testing"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
	"deskhand/internal/driver"
)

func TestAPromptThatDropsOutOfTheTreeStillProtects(t *testing.T) {
	onDesk(t, func(d *desk) {
		d.form.Update(func(w *desktop.Window) { w.App, w.AppID = "firefox", "firefox" })
		ask := func() { d.add(desktoptest.Node(desktop.Alert, "Location", desktoptest.Node(desktop.Button, "Allow"))) }
		ask()
		d.refused(d.try(at(400, 400), click), desktop.Protected)
		d.form.Remove("Location")
		time.AfterFunc(300*time.Millisecond, ask)
		d.refused(d.try(at(400, 400), click), desktop.Protected)
		d.form.Remove("Location")
		d.act(at(400, 400), click, driver.NoneSeen)
	})
}
