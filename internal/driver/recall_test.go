package driver_test

import (
	"context"
	"image"
	"os"
	"path/filepath"
	"testing"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/driver"
)

func asItWas(*desktop.Element) {}

// readsBefore returns how often the tree was read from now until an action's input was sent.
func (d *desk) readsBefore(action func()) int {
	before, sent := d.fake.Calls("Tree"), -1
	d.fake.Intercept(func(_ context.Context, method string) error {
		if (method == "Act" || method == "Pointer") && sent < 0 {
			sent = d.fake.Calls("Tree")
		}
		return nil
	})
	action()
	return sent - before
}

func TestAnActionAfterAPauseNeedsNoReadFirstThoughACaretBlinks(t *testing.T) {
	onDesk(t, func(d *desk) {
		button := d.indexed("Press")
		d.act(button, click, driver.Changed)
		d.form.Redraw("Press", asItWas) // The effect is drawn after the reply.
		for range 20 {
			time.Sleep(600 * time.Millisecond)
			d.form.Redraw("Name", asItWas)
		}
		if n := d.readsBefore(func() { d.act(button, click, driver.Changed) }); n != 0 {
			t.Errorf("it read the tree %d times first", n)
		}
	})
}

func TestAChangeThatWasOnlyDrawnIsNotTakenForTheNextActionsEffect(t *testing.T) {
	for name, change := range map[string]func(*desktop.Element){
		"Agree": func(e *desktop.Element) { e.State |= desktop.Checked },
		"Name":  func(e *desktop.Element) { e.Value = "filled in by the app" },
	} {
		for _, pause := range []time.Duration{0, time.Second, 10 * time.Second} {
			onDesk(t, func(d *desk) {
				d.indexed("Press")
				time.Sleep(pause)
				d.form.Redraw("Name", asItWas)
				d.form.Redraw(name, change)
				d.act(at(400, 400), click, driver.NoneSeen)
			})
		}
	}
}

func TestAnEditorThatIsRedrawnWholeIsReadAgainOnlyIfItsViewHasChanged(t *testing.T) {
	for shown, want := range map[string]int{"one": 0, "one two": 1} {
		onDesk(t, func(d *desk) {
			d.form.Edit("Name", func(e *desktop.Element) {
				e.State |= desktop.Multiline | desktop.Partial
				e.Value, e.Bounds = "one", image.Rect(300, 0, 600, 300)
			})
			button := d.indexed("Press")
			time.Sleep(time.Second)
			d.form.Redraw("Name", func(e *desktop.Element) { e.Value = shown })
			const ofTheEditor = 1
			if n := d.readsBefore(func() { d.act(button, click, driver.Changed) }) - ofTheEditor; n != want {
				t.Errorf("with %q in view it read the window %d times first, want %d", shown, n, want)
			}
		})
	}
}

func TestAFieldThatSilentlyTurnsIntoAPasswordFieldIsProtected(t *testing.T) {
	onDesk(t, func(d *desk) {
		d.indexed("Name")
		field := d.form.Element("Name").Bounds
		d.form.Redraw("Name", func(e *desktop.Element) { e.State |= desktop.Password })
		d.refused(d.try(at(float64(field.Min.X+2), float64(field.Min.Y+2)), click), desktop.Protected)
	})
}

func TestAWindowIsReadAtRestOnlyIfThatIsAllowedAndDisturbsNobody(t *testing.T) {
	settings := func(text string) func(*desk) {
		return func(d *desk) { d.must(os.WriteFile(filepath.Join(d.home, "config.toml"), []byte(text), 0o600)) }
	}
	for name, c := range map[string]struct {
		meanwhile func(*desk)
		reads     int
	}{
		"allowed":  {func(*desk) {}, 1},
		"off":      {settings("enabled = false"), 0},
		"excluded": {settings(`exclude_apps = ["form"]`), 0},
		"locked":   {func(d *desk) { d.fake.SetLocked(true) }, 0},
		"in use":   {func(d *desk) { d.form.Activate() }, 0},
		"too late": {func(*desk) { time.Sleep(time.Second) }, 0},
	} {
		onDesk(t, func(d *desk) {
			d.act(named("Press"), click, driver.Changed)
			before := d.fake.Calls("Tree")
			c.meanwhile(d)
			d.form.Redraw("Press", asItWas)
			if time.Sleep(time.Minute); d.fake.Calls("Tree")-before != c.reads {
				t.Errorf("%s: %d reads, want %d", name, d.fake.Calls("Tree")-before, c.reads)
			}
		})
	}
}

func TestAWindowThatNeverRestsIsSoonLeftAlone(t *testing.T) {
	for _, part := range []string{"Press", "Name"} {
		for _, gap := range []time.Duration{20 * time.Millisecond, 110 * time.Millisecond} {
			onDesk(t, func(d *desk) {
				d.indexed("Press")
				for range 800 {
					time.Sleep(gap)
					d.form.Redraw(part, asItWas)
				}
				if reads, held := d.fake.Calls("Tree"), d.fake.Held(); reads > 4 || held != 0 {
					t.Errorf("%s drawn every %v: %d reads, and %d watches are left", part, gap, reads, held)
				}
			})
		}
	}
}
