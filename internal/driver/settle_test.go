package driver_test

import (
	"context"
	"testing"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
	"deskhand/internal/driver"
	"deskhand/internal/outline"
)

func TestTheWaitForAnEffectOutlastsAnAppThatIsWorkingOnIt(t *testing.T) {
	onDesk(t, func(d *desk) {
		d.add(desktoptest.Node(desktop.Button, "Build"))
		d.form.On("press Build", func() {
			time.AfterFunc(10*time.Millisecond, func() {
				time.AfterFunc(300*time.Millisecond, d.form.Freeze())
				time.AfterFunc(320*time.Millisecond, func() { d.add(desktoptest.Node(desktop.Text, "Built")) })
			})
		})
		d.act(named("Build"), click, driver.Changed)
	})
}

func TestAFieldThatDeclinesAnEditGetsKeys(t *testing.T) {
	onDesk(t, func(d *desk) {
		d.add(&desktop.Element{Role: desktop.Textbox, Name: "Notes", State: desktop.Multiline})
		d.act(named("Notes"), driver.Type{Text: "old"}, driver.Confirmed)
		d.fake.Intercept(func(_ context.Context, method string) error {
			if method == "Act" {
				return desktop.NotActionable.Errorf("the app declined the action. Use keys")
			}
			return nil
		})
		d.act(named("Notes"), driver.SetValue{Value: "new"}, driver.Confirmed)
		d.act(named("Notes"), driver.Type{Text: "\nline"}, driver.Confirmed)
		d.holds("Notes", "new\nline")
	})
}

func TestReturnInADialogWaitsForItToClose(t *testing.T) {
	for _, action := range []driver.Action{driver.Key{Chord: desktop.Chord{Key: desktop.KeyReturn}}, driver.Type{Text: "Done\n"}} {
		onDesk(t, func(d *desk) {
			d.form.Update(func(w *desktop.Window) { w.Kind = desktop.DialogWindow })
			time.AfterFunc(150*time.Millisecond, d.form.Close)
			if out := d.act(named("Name"), action, driver.Changed); len(out.Report) != 1 || out.Report[0].Kind != outline.Removed {
				t.Errorf("%+v reports %+v", action, out.Report)
			}
		})
	}
}

func TestAPagesButtonGetsTimeForItsScript(t *testing.T) {
	onDesk(t, func(d *desk) {
		d.add(&desktop.Element{Role: desktop.Document, URL: "https://example.test/", Children: []*desktop.Element{desktoptest.Node(desktop.Button, "Save")}})
		time.AfterFunc(120*time.Millisecond, func() { d.add(desktoptest.Node(desktop.Text, "Saved")) })
		d.act(named("Save"), click, driver.Changed)
	})
}
