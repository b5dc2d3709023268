package input

import (
	"image"
	"testing"

	"deskhand/internal/sandbox"
	"deskhand/internal/testdesk"
)

// hitsTheDot clicks where the picture shows the probe's dot, and on an element.
// It returns the reply that had the picture.
func (s scene) hitsTheDot(p *testdesk.Probe) (read testdesk.Reply) {
	s.t.Helper()
	s.pad.Activate()
	seat, bounds, presses := s.Seat(), p.Bounds(), p.State().Presses
	var dot image.Rectangle
	testdesk.Eventually(s.t, "the dot where the app has it", func() bool {
		read = s.agent.Do("get_window_state", on(p))
		dot = reddest(read.Picture())
		return !dot.Empty()
	})
	p.Forget()
	s.agent.Do("click", on(p, "x", testdesk.Middle(dot).X, "y", testdesk.Middle(dot).Y))
	if e := p.Await("button_down", ""); e.Widget != "dot" {
		s.t.Errorf("the click in %v of the picture gave %+v", dot, e)
	}
	s.agent.Do("click", on(p, "role", "button", "name", "Press", "modifier", []string{"shift"})) // A modifier calls for the pointer.
	p.AwaitState("the press", func(got testdesk.State) bool { return got.Presses == presses+1 })
	s.keeps(seat)
	if p.Bounds() != bounds {
		s.t.Errorf("the window went from %v to %v", bounds, p.Bounds())
	}
	return read
}

func reddest(img image.Image) (area image.Rectangle) {
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			if r, g, b, _ := img.At(x, y).RGBA(); r > 0xf000 && g < 0x1000 && b < 0x1000 {
				area = area.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return area
}

func TestPictureBoundsAndClicksAgree(t *testing.T) {
	s := newScene(t, sandbox.Options{Size: image.Pt(1920, 1400)})
	s.run("GDK_SCALE", func(s scene) { s.hitsTheDot(s.behind(testdesk.GTK3, "GDK_SCALE=2")) })
	s.run("GDK_SCALE in GTK 4", func(s scene) { s.hitsTheDot(s.behind(testdesk.GTK4, "GDK_SCALE=2")) })
	s.run("QT_SCALE_FACTOR", func(s scene) { s.hitsTheDot(s.behind(testdesk.Qt6, "QT_SCALE_FACTOR=1.5")) })
	p := s.behind(testdesk.GTK3)
	s.run("OffScreen", func(s scene) {
		p.For(s.t).Move(image.Pt(-300, 1300))
		s.hitsTheDot(p.For(s.t))
	})
	s.run("TwoMonitors", func(s scene) {
		s.Output("xrandr", "--setmonitor", "left", "960/250x1400/370+0+0", "screen")
		s.Output("xrandr", "--setmonitor", "right", "960/250x1080/280+960+0", "none")
		p.For(s.t).Move(image.Pt(850, 300))
		s.hitsTheDot(p.For(s.t))
	})
}

func TestHugeWindowsGiveCappedPicturesThatMapBack(t *testing.T) {
	s := newScene(t)
	p := s.behind(testdesk.GTK3)
	for _, size := range []image.Point{{3840, 2160}, {800, 3000}} {
		p.Resize(size)
		read := s.hitsTheDot(p)
		if got := read.Picture().Bounds().Size(); max(got.X, got.Y) > 1568 || got.X*got.Y > 1_150_000 || len(read.Images[0]) > 1<<20 {
			t.Errorf("a window of %v gave a picture of %v in %d bytes", size, got, len(read.Images[0]))
		}
	}
}

func TestAShadowIsNoPartOfTheWindow(t *testing.T) {
	s := newScene(t, sandbox.Options{WindowManager: "xfwm4 --compositor=on --vblank=off"})
	p := s.Probe(testdesk.GTK4, testdesk.ProbeOptions{Rows: 10, Env: []string{"GTK_CSD=1"}})
	s.agent.Read(p.ID, `button "Press"`)
	if got, outer := s.hitsTheDot(p).Picture().Bounds().Size(), p.Bounds().Size(); got.X >= outer.X {
		t.Errorf("the picture is %v, and the window with its shadow %v", got, outer)
	}
}
