package driver_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
	"deskhand/internal/driver"
	"deskhand/internal/outline"
)

// The gate's refusals are tested in package tools, on every route.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A tester is what *testing.T and *rapid.T have in common.
type tester interface {
	Helper()
	Cleanup(func())
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// A desk is a driver on a fake desktop, where the person works in one window and a
// form lies behind it.
type desk struct {
	tester
	*driver.Driver
	fake         *desktoptest.Fake
	form, person *desktoptest.Window
	client       *driver.Client
	home         string
	reduce       func(*desktop.Backend) // takes abilities away
}

// onDesk runs a test on a clock of its own, so that waiting costs nothing and times are exact.
func onDesk(t *testing.T, test func(*desk)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(newDesk(t)) })
}

// newDesk fails the test if anything is still held at its end.
func newDesk(t tester) *desk {
	d := &desk{tester: t, fake: desktoptest.New(), client: &driver.Client{View: new(driver.View)}, reduce: func(*desktop.Backend) {}}
	var err error
	d.home, err = os.MkdirTemp("", "driver")
	d.must(err)
	d.form, d.person = d.fake.OpenForm("Invoice"), d.fake.OpenForm("Diary")
	d.restart()
	t.Cleanup(func() {
		d.must(errors.Join(d.Stop(), os.RemoveAll(d.home)))
		if n := d.fake.Held(); n != 0 {
			t.Errorf("%d watches or inputs are still held", n)
		}
	})
	return d
}

// restart replaces the driver, as a later daemon would.
func (d *desk) restart() {
	if d.Driver != nil {
		d.must(d.Stop())
	}
	d.Driver = driver.New(driver.Options{
		Settings: config.Open(config.In(d.home)), IndexFile: filepath.Join(d.home, "count"),
		Open: func(context.Context) (*desktop.Backend, error) {
			b := d.fake.Backend()
			d.reduce(b)
			return b, nil
		},
	})
}

func (d *desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatalf("%v", err)
	}
}

func (d *desk) refused(err error, code desktop.Code) {
	d.Helper()
	if err == nil || desktop.AsRefusal(err).Code != code {
		d.Errorf("want %s, got %v", code, err)
	}
}

func (d *desk) target() driver.Target { return driver.Target{WindowID: d.form.ID} }

func (d *desk) add(content ...*desktop.Element) {
	d.form.Edit("", func(e *desktop.Element) { e.Children = append(e.Children, content...) })
}

// observe looks at the form.
func (d *desk) observe(look driver.Look) *driver.Observation {
	d.Helper()
	look.Target = d.target()
	o, err := d.Observe(context.Background(), d.client, look)
	d.must(err)
	return o
}

// indexed reads the form, and names the last element with this label by its index.
func (d *desk) indexed(label string) driver.Locator {
	d.Helper()
	for _, l := range slices.Backward(d.observe(driver.Look{Tree: true}).Lines) {
		if l.Label == label && l.Index != 0 {
			return driver.Locator{Index: l.Index}
		}
	}
	d.Fatalf("the form has no %q", label)
	return driver.Locator{}
}

func named(name string) driver.Locator { return driver.Locator{Name: name} }

func at(x, y float64) driver.Locator { return driver.Locator{Pixel: &driver.Pixel{X: x, Y: y}} }

var click = driver.Click{Count: 1}

// try acts on the form.
func (d *desk) try(on driver.Locator, action driver.Action) error {
	_, err := d.Do(context.Background(), d.client, driver.Request{Target: d.target(), On: on, Action: action})
	return err
}

// act is try for what must have this effect.
func (d *desk) act(on driver.Locator, action driver.Action, want driver.Effect) *driver.Outcome {
	d.Helper()
	out, err := d.Do(context.Background(), d.client, driver.Request{Target: d.target(), On: on, Action: action})
	if d.must(err); out.Effect != want {
		d.Errorf("%+v on %v was %s, want %s", action, on, out.Effect, want)
	}
	return out
}

// got checks how many lines of the form's log start with prefix.
func (d *desk) got(prefix string, want int) {
	d.Helper()
	if d.form.Count(prefix) != want {
		d.Errorf("want %q %d times in %q", prefix, want, d.form.Log())
	}
}

func (d *desk) holds(name, want string) {
	d.Helper()
	if got := d.form.Element(name).Value; got != want {
		d.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func labelled(label string) func(outline.Line) bool {
	return func(l outline.Line) bool { return l.Label == label }
}
