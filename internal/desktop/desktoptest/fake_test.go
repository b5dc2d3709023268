package desktoptest_test

import (
	"image"
	"image/color"
	"slices"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
)

func TestFakeConforms(t *testing.T) {
	fake := desktoptest.New()
	form, other := fake.OpenForm("Subject"), fake.OpenForm("Other")
	form.Edit("Password", func(e *desktop.Element) { e.Value = "hunter2" })
	form.Edit("", func(e *desktop.Element) {
		e.Children = append(e.Children, &desktop.Element{Role: desktop.Link, Name: "Footer", State: desktop.Offscreen})
	})
	desktoptest.Run(t, fake.Backend(), desktoptest.Subject{
		Title: "Subject", PID: form.Info().PID, Field: "Name", Button: "Press", Far: "Footer",
		Password: "Password", Secret: "hunter2", Mark: color.White, MarkAt: image.Pt(400, 400),
		Text:    func(*testing.T) string { return form.Element("Name").Value },
		Presses: func(*testing.T) int { return form.Count("press Press") },
		SetText: func(_ *testing.T, text string) { form.Edit("Name", func(e *desktop.Element) { e.Value = text }) },
		Cover: func(*testing.T) func() int {
			other.Activate()
			return func() int { return other.Count("") }
		},
		Seat:         func(*testing.T) any { return other.Info() },
		Leave:        func(*testing.T) { other.Activate() },
		Freeze:       func(*testing.T) func() { return form.Freeze() },
		RemoveButton: func(*testing.T) { form.Remove("Press") },
		Close:        func(*testing.T) { form.Close() },
	})
	if n := fake.Held(); n != 0 {
		t.Errorf("the suite kept %d watches or inputs", n)
	}
}

func TestFakeAppReactsToKeys(t *testing.T) {
	fake := desktoptest.New()
	form := fake.OpenForm("Form")
	form.On("press Agree", func() { fake.OpenForm("Dialog") })
	in, err := fake.Backend().Input.OpenInput(t.Context(), form.Info(), desktop.Background)
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range []desktop.Key{"a", "b", "home", "delete", "tab", "tab", "space"} {
		if err := in.Key(t.Context(), desktop.Chord{Key: key}); err != nil {
			t.Fatal(err)
		}
	}
	if form.Element("Name").Value != "b" || !form.Element("Agree").State.Has(desktop.Checked) || form.Info().Active {
		t.Errorf("the form is %+v with %+v", form.Info(), form.Element("Name"))
	}
	if log := form.Log(); !slices.Equal(log[len(log)-2:], []string{"key space", "press Agree"}) {
		t.Errorf("the log is %q", log)
	}
}
