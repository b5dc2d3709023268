package driver_test

import (
	"context"
	"fmt"
	"image"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
	"deskhand/internal/driver"
	"deskhand/internal/outline"
)

func TestEffectIsWhatTheAppDid(t *testing.T) {
	onDesk(t, func(d *desk) {
		d.add(desktoptest.Node(desktop.Button, "Dud"), &desktop.Element{Role: desktop.Slider, Name: "Volume", Value: "1"})
		d.act(named("Press"), click, driver.Changed)
		d.act(named("Dud"), click, driver.NoneSeen)
		d.act(at(400, 400), click, driver.NoneSeen)
		d.act(named("Name"), driver.Type{Text: "Ada 北京 🙂"}, driver.Confirmed)
		d.act(driver.Locator{}, driver.Key{Chord: desktop.Chord{Key: "f5"}}, driver.NoneSeen)
		d.act(driver.Locator{}, driver.Key{Chord: desktop.Chord{Key: desktop.KeyBackspace}}, driver.Changed)
		d.act(named("Volume"), driver.SetValue{Value: "0.5"}, driver.Confirmed)
		d.act(named("Colour"), driver.SetValue{Value: "green"}, driver.Confirmed)
		for range 2 {
			d.act(named("Agree"), driver.SetValue{Value: "true"}, driver.Confirmed)
		}
		d.holds("Name", "Ada 北京 ")
		d.holds("Volume", "0.5")
		d.holds("Colour", "Green")
		if d.got("press Agree", 1); len(d.person.Log()) > 0 || d.fake.Calls("Activate") > 0 {
			t.Errorf("the person was disturbed: %q", d.person.Log())
		}
	})
}

func TestTextThatDoesNotReadBackIsAMismatchAndIsNotSubmitted(t *testing.T) {
	onDesk(t, func(d *desk) {
		d.form.On("text b", func() { d.form.Edit("Name", func(e *desktop.Element) { e.Value = "ax" }) })
		d.refused(d.try(named("Name"), driver.Type{Text: "ab\n"}), desktop.Mismatch)
		d.got("key return", 0)
		d.form.On("set Name", func() { d.form.Edit("Name", func(e *desktop.Element) { e.Value = "" }) })
		d.refused(d.try(named("Name"), driver.SetValue{Value: "ab"}), desktop.Mismatch)
	})
}

func TestActionWaitsBrieflyAndALaterChangeComesWithTheNextReply(t *testing.T) {
	onDesk(t, func(d *desk) {
		for name, delay := range map[string]time.Duration{"Quick": 30 * time.Millisecond, "Slow": 3 * time.Second} {
			d.add(desktoptest.Node(desktop.Button, name))
			d.form.On("press "+name, func() { time.AfterFunc(delay, func() { d.add(desktoptest.Node(desktop.Text, name+" is done")) }) })
		}
		start := time.Now()
		d.act(named("Quick"), click, driver.Changed)
		d.act(named("Slow"), click, driver.NoneSeen)
		if took := time.Since(start); took != 70*time.Millisecond {
			t.Errorf("the two took %v, want 30 and 40 ms", took)
		}
		time.Sleep(time.Minute)
		report := d.act(named("Press"), click, driver.Changed).Report
		if len(report) != 1 || !slices.ContainsFunc(report[0].Changes, func(c outline.Change) bool { return c.Label == "Slow is done" }) {
			t.Errorf("the report is %+v", report)
		}
	})
}

func TestNewDialogIsReportedAndKeepsInputFromItsOwner(t *testing.T) {
	onDesk(t, func(d *desk) {
		d.form.On("press Press", func() {
			info := desktop.Window{Title: "Sure?", PID: d.form.Info().PID, Kind: desktop.DialogWindow, Owner: d.form.ID, Modal: true}
			d.fake.Open(info, desktoptest.Node(desktop.Dialog, "Sure?", desktoptest.Node(desktop.Button, "Yes")))
		})
		report := d.act(named("Press"), click, driver.Changed).Report
		if last := report[len(report)-1]; last.Kind != outline.Added || last.Window.Title != "Sure?" || !slices.ContainsFunc(last.Lines, labelled("Yes")) {
			t.Errorf("the report is %+v", report)
		}
		if !d.person.Info().Active {
			t.Error("the dialog kept the person's focus")
		}
		d.refused(d.try(named("Press"), click), desktop.NotActionable)
		d.got("press Press", 1)
	})
}

func TestElementIsNamedWhollyAndUnambiguously(t *testing.T) {
	onDesk(t, func(d *desk) {
		for _, row := range []string{"Ada", "Bob"} {
			d.add(desktoptest.Node(desktop.Row, "", desktoptest.Node(desktop.Cell, row), desktoptest.Node(desktop.Checkbox, "Paid")))
		}
		d.add(desktoptest.Node(desktop.Button, "Don't Save"), &desktop.Element{Role: desktop.Button, Name: "Send", State: desktop.Disabled},
			&desktop.Element{Role: desktop.Link, Name: "Footer", State: desktop.Offscreen})
		err := d.try(named("Paid"), click)
		if text := fmt.Sprint(err); !strings.Contains(text, `"Ada"`) || !strings.Contains(text, `"Bob"`) {
			t.Errorf("the candidates are not in %v", err)
		}
		d.refused(d.try(named("Save"), click), desktop.NotFound)
		d.refused(d.try(named("Send"), click), desktop.NotActionable)
		if d.fake.Sent() > 0 {
			d.Fatalf("the form got %q", d.form.Log())
		}
		d.act(driver.Locator{Name: "Paid", Row: "Bob"}, click, driver.Changed)
		d.must(d.try(named("Footer"), click))
		if d.got("press Footer", 1); d.form.Element("Paid").State.Has(desktop.Checked) || d.form.Element("Footer").State.Has(desktop.Offscreen) {
			t.Errorf("the form got %q", d.form.Log())
		}
	})
}

func TestProcessAloneMeansItsOnlyWindowOrTheOneLastObserved(t *testing.T) {
	onDesk(t, func(d *desk) {
		pid := driver.Target{PID: d.form.Info().PID}
		press := func(target driver.Target) error {
			_, err := d.Do(context.Background(), d.client, driver.Request{Target: target, On: named("Press"), Action: click})
			return err
		}
		d.must(press(pid))
		second := d.fake.Open(desktop.Window{Title: "Second", PID: pid.PID}, desktoptest.Node(desktop.Frame, "", desktoptest.Node(desktop.Button, "Press")))
		d.client = &driver.Client{View: new(driver.View)}
		err := press(pid)
		if d.refused(err, desktop.AmbiguousWindow); !strings.Contains(fmt.Sprint(err), `"Second"`) {
			t.Errorf("the choices are not in %v", err)
		}
		d.refused(press(driver.Target{WindowID: d.person.ID, PID: pid.PID}), desktop.InvalidArguments)
		d.refused(press(driver.Target{PID: 7}), desktop.NotFound)
		d.observe(driver.Look{Picture: true})
		d.must(press(pid))
		if d.got("press Press", 2); second.Count("") > 0 {
			t.Errorf("the second window got %q", second.Log())
		}
	})
}

func TestBackgroundNeverEscalatesAndForegroundGivesTheFocusBack(t *testing.T) {
	onDesk(t, func(d *desk) {
		d.form.RefuseBackground()
		d.refused(d.try(at(400, 400), click), desktop.BackgroundUnavailable)
		if d.got("down", 0); d.fake.Calls("Activate") > 0 {
			t.Error("the window was raised")
		}
		typing := driver.Request{Target: d.target(), Mode: desktop.Foreground, Action: driver.Type{Text: "abcdef"}}
		_, err := d.Do(context.Background(), d.client, typing)
		if d.must(err); !d.person.Info().Active {
			t.Error("the person did not get the focus back")
		}

		var third *desktoptest.Window
		d.form.On("text c", func() { third = d.fake.OpenForm("The person moved on") })
		_, err = d.Do(context.Background(), d.client, typing)
		d.refused(err, desktop.Interrupted)
		if d.holds("Name", "abcdefabc"); !strings.Contains(fmt.Sprint(err), "3 of 6") || !third.Info().Active || third.Count("") > 0 {
			t.Errorf("it gave %v, and the person's new window is %+v", err, third.Info())
		}
	})
}

func TestMissingAbilityIsUnsupportedAndLeavesTheRestWorking(t *testing.T) {
	onDesk(t, func(d *desk) {
		d.reduce = func(b *desktop.Backend) { *b = desktop.Backend{Windows: b.Windows} }
		for _, action := range []driver.Action{click, driver.Type{Text: "a"}, driver.Scroll{By: image.Pt(0, 1)}, driver.Menu{Path: []string{"File"}}} {
			d.refused(d.try(at(400, 400), action), desktop.Unsupported)
		}
		d.refused(d.try(named("Press"), click), desktop.Unsupported)
		_, observeErr := d.Observe(context.Background(), d.client, driver.Look{Target: d.target(), Tree: true, Picture: true})
		_, raiseErr := d.BringToFront(context.Background(), d.client, d.target())
		_, killErr := d.Kill(context.Background(), d.client, d.form.Info().PID)
		_, _, sizeErr := d.ScreenSize(context.Background(), d.client)
		for _, err := range []error{observeErr, raiseErr, killErr, sizeErr} {
			d.refused(err, desktop.Unsupported)
		}

		d.reduce = func(b *desktop.Backend) { b.Input, b.Pictures, b.Watchers = nil, nil, nil }
		d.restart()
		d.act(named("Press"), click, driver.Changed)
		d.act(named("Name"), driver.Type{Text: "Ada"}, driver.Confirmed)
		d.holds("Name", "Ada")
	})
}

func TestFrozenAppIsRefusedQuicklyAndHoldsUpNoOther(t *testing.T) {
	onDesk(t, func(d *desk) {
		button := d.indexed("Press")
		thaw := d.form.Freeze()
		var wg sync.WaitGroup
		wg.Go(func() { d.refused(d.try(button, click), desktop.NotResponding) })
		synctest.Wait()
		start := time.Now()
		_, err := d.Do(context.Background(), d.client, driver.Request{WindowID: d.person.ID, On: named("Press"), Action: click})
		if d.must(err); time.Since(start) > 0 {
			t.Errorf("another app's click took %v", time.Since(start))
		}
		wg.Wait()
		synctest.Wait()
		goroutines := runtime.NumGoroutine()
		for range 50 {
			_, err := d.Observe(context.Background(), d.client, driver.Look{Target: d.target(), Tree: true, Picture: true})
			d.refused(err, desktop.NotResponding)
		}
		if synctest.Wait(); time.Since(start) > 15*time.Second || runtime.NumGoroutine() > goroutines+5 {
			t.Errorf("after %v, %d goroutines have become %d", time.Since(start), goroutines, runtime.NumGoroutine())
		}
		thaw()
		d.act(button, click, driver.Changed)
		d.got("press Press", 1)
	})
}

func TestInputThatWasSentIsNeverRefusedOrRepeated(t *testing.T) {
	for name, then := range map[string]func(*desk){
		"the app freezes":   func(d *desk) { d.form.Freeze() },
		"the window closes": func(d *desk) { d.form.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			onDesk(t, func(d *desk) {
				d.form.On("press Agree", func() { then(d) })
				d.must(d.try(named("Agree"), click))
				time.Sleep(2 * time.Minute)
				d.got("press Agree", 1)
			})
		})
	}
}

func TestActionsTakeTurnsWhileReadsGoOn(t *testing.T) {
	onDesk(t, func(d *desk) {
		var wg sync.WaitGroup
		for _, letter := range []string{"a", "b", "c"} {
			wg.Go(func() {
				d.act(named("Name"), driver.Type{Text: strings.Repeat(letter, 3), Delay: time.Second}, driver.Confirmed)
			})
			synctest.Wait()
		}
		start := time.Now()
		if d.observe(driver.Look{Tree: true, Picture: true}); time.Since(start) > 0 {
			t.Errorf("the read took %v", time.Since(start))
		}
		wg.Wait()
		d.holds("Name", "aaabbbccc")
	})
}

func TestLockingTheScreenStopsTypingAndTheActionsThatWait(t *testing.T) {
	onDesk(t, func(d *desk) {
		var wg sync.WaitGroup
		for _, action := range []driver.Action{driver.Type{Text: "abcdef", Delay: time.Second}, driver.SetValue{Value: "x"}} {
			wg.Go(func() { d.refused(d.try(named("Name"), action), desktop.Protected) })
			synctest.Wait()
		}
		time.Sleep(1500 * time.Millisecond)
		d.fake.SetLocked(true)
		wg.Wait()
		d.holds("Name", "ab")
	})
}

// A call may be cancelled, or the back end may fail, at any of its requests.
func TestFailureAtAnyPointLeavesNothingHeld(t *testing.T) {
	for _, action := range []driver.Action{click, driver.Type{Text: "ab"}, driver.Drag{To: driver.Pixel{X: 9, Y: 400}, Steps: 2}} {
		for _, cancels := range []bool{true, false} {
			for n, reached := 1, true; reached; n++ {
				onDesk(t, func(d *desk) {
					ctx, cancel := context.WithCancel(context.Background())
					defer cancel()
					left := n
					d.fake.Intercept(func(context.Context, string) error {
						if left--; left == 0 && cancels {
							cancel()
						} else if left == 0 {
							return desktop.NoDesktop.Errorf("it broke. Try again")
						}
						return nil
					})
					_, _ = d.Do(ctx, d.client, driver.Request{Target: d.target(), On: at(20, 10), Mode: desktop.Foreground, Action: action})
					d.fake.Intercept(nil)
					if reached = left <= 0; cancels && !d.person.Info().Active {
						t.Errorf("%+v kept the focus when cancelled at request %d", action, n)
					}
					d.must(d.try(named("Press"), click))
				})
			}
		}
	}
}

func TestIdleDriverWatchesNothing(t *testing.T) {
	onDesk(t, func(d *desk) {
		d.act(d.indexed("Press"), click, driver.Changed)
		time.Sleep(2 * time.Minute)
		if synctest.Wait(); d.fake.Held() != 0 {
			t.Errorf("%d watches are held", d.fake.Held())
		}
		d.form.Edit("Name", func(e *desktop.Element) { e.State |= desktop.Password })
		d.refused(d.try(driver.Locator{}, driver.Type{Text: "a"}), desktop.Protected)
	})
}
