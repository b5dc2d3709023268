package tools

import (
	"testing"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
)

// launchPaint starts an app, and returns its first window and a way to open another.
func (r *rig) launchPaint() (splash *desktoptest.Window, another func() *desktoptest.Window) {
	r.fake.Install(desktop.App{ID: "paint"}, func(desktop.LaunchOptions) *desktoptest.Window {
		splash = r.open("paint", "Starting")
		return splash
	})
	r.do("launch_app", `"name":"paint"`)
	return splash, func() *desktoptest.Window {
		defer time.Sleep(time.Second)
		return r.fake.Open(desktop.Window{App: "paint", Title: "Untitled", PID: splash.Info().PID}, nil)
	}
}

func (r *rig) active(w *desktoptest.Window) {
	r.Helper()
	if !w.Info().Active {
		r.Errorf("%q does not have the focus", w.Info().Title)
	}
}

func TestTheWindowAfterASplashScreenDoesNotKeepTheFocus(t *testing.T) {
	onFake(t, func(r *rig) {
		start := time.Now()
		splash, another := r.launchPaint()
		if r.active(r.person); time.Since(start) > 0 {
			t.Errorf("the launch waited for %v", time.Since(start))
		}
		r.form.Activate() // The person moves on.
		time.Sleep(10 * time.Second)
		another()
		splash.Close()
		r.active(r.form)
		time.Sleep(time.Minute)
		r.active(another())
	})
}

func TestALaunchedAppKeepsAFocusThatItIsGiven(t *testing.T) {
	for name, give := range map[string]func(*rig, *desktoptest.Window){
		"by the person": func(_ *rig, w *desktoptest.Window) { time.Sleep(time.Second); w.Activate() },
		"by the agent":  func(r *rig, w *desktoptest.Window) { r.do("bring_to_front", `"window_id":%d`, w.ID) },
	} {
		each(t, name, func(r *rig) {
			splash, another := r.launchPaint()
			give(r, splash)
			time.Sleep(time.Second)
			r.active(splash)
			r.active(another())
		})
	}
}

func TestThePersonsOwnNewWindowOfARunningAppKeepsTheFocus(t *testing.T) {
	onFake(t, func(r *rig) {
		open := func(desktop.LaunchOptions) *desktoptest.Window {
			return r.fake.Open(desktop.Window{App: "notes", Title: "Untitled", PID: r.person.Info().PID}, nil)
		}
		r.fake.Install(desktop.App{ID: "notes"}, open)
		r.do("launch_app", `"name":"notes"`)
		r.active(r.person)
		time.Sleep(time.Second)
		own := open(desktop.LaunchOptions{})
		time.Sleep(time.Second)
		r.active(own)
	})
}

func TestALaunchMovesNoFocusOnceTheScreenIsLocked(t *testing.T) {
	onFake(t, func(r *rig) {
		_, another := r.launchPaint()
		r.fake.SetLocked(true)
		r.active(another())
	})
}
