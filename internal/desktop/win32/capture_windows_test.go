//go:build long

package win32

import (
	"image"
	"image/color"
	"image/draw"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/winapi"
	"deskhand/internal/testdesk"
)

func (r rig) picture() *image.RGBA {
	r.Helper()
	w := r.window()
	img, err := r.b.Pictures.Capture(r.Context(), w)
	if r.check(err); img.Rect != w.Area() {
		r.Fatalf("a window of %v gave a picture of %v", w.Bounds, img.Rect)
	}
	return img
}

func (r rig) shows(at image.Point, want color.RGBA) {
	r.Helper()
	testdesk.EventuallyEqual(r.T, "the picture's colour", want, func() color.RGBA { return r.picture().RGBAAt(at.X, at.Y) })
}

// screenOnly leaves the screen as the one route to pixels, on real Windows too.
func screenOnly(t *testing.T) {
	t.Helper()
	f := useFake(t)
	f.replace(&winapi.PrintWindow, "PrintWindowBlack")
	old := winapi.RoGetActivationFactory
	winapi.RoGetActivationFactory = &winapi.Proc{DLL: f.dll, Name: "missing"}
	t.Cleanup(func() { winapi.RoGetActivationFactory = old })
}

func TestAPrintedPictureLacksTheInvisibleBorder(t *testing.T) {
	f := useFake(t, &winapi.PrintWindow, &winapi.DwmGetWindowAttribute)
	f.proc("border").Call(7)
	defer f.proc("border").Call(0)
	r := newRig(t, testdesk.ProbeOptions{})
	r.person(testdesk.ProbeOptions{})
	if w := r.window(); w.Bounds != image.Rect(27, 27, 333, 533) {
		t.Errorf("the window lies at %v", w.Bounds)
	}
	r.shows(image.Pt(3, 20), color.RGBA{10, 27, 1, 0xFF})
	r.check(r.input(desktop.Background, func(in desktop.Input) error { return in.Pointer(t.Context(), click(r.onCanvas(5, 6))) }))
	r.probe.Expect("down 5,6", "up 5,6")
}

func TestABlackPrintFallsBackToGraphicsCapture(t *testing.T) {
	f := useFake(t, &winapi.RoGetActivationFactory, &winapi.D3D11CreateDevice, &winapi.CreateDirect3D11DeviceFromDXGIDevice)
	f.replace(&winapi.PrintWindow, "PrintWindowBlack")
	r := newRig(t, testdesk.ProbeOptions{})
	r.person(testdesk.ProbeOptions{})
	if got := r.picture().RGBAAt(200, 100); got != (color.RGBA{200, 100, 2, 0xFF}) {
		t.Errorf("the pixel is %v", got)
	}
	f.expect("pointer 0|start|unmap|close frame|close session|close pool")
}

func TestTheScreenServesOnlyWhereNothingCoversTheWindow(t *testing.T) {
	screenOnly(t)
	r := newRig(t, testdesk.ProbeOptions{})
	r.probe.Activate()
	r.shows(r.onCanvas(10, 10), red)

	r.person(testdesk.ProbeOptions{At: image.Pt(300, 100)})
	_, err := r.b.Pictures.Capture(t.Context(), r.window())
	r.refused(desktop.NotActionable, "another window covers it", err)

	r.probe.Ask("minimize")
	_, err = r.b.Pictures.Capture(t.Context(), r.await(func(w desktop.Window) bool { return w.ID == r.probe.ID && w.Minimized }))
	r.refused(desktop.NotActionable, "minimized", err)
	r.check(r.b.Activator.Activate(t.Context(), r.window()))
	r.shows(r.onCanvas(10, 10), red)
}

func TestOnlyTheAppsOwnPopupsAreInItsPicture(t *testing.T) {
	screenOnly(t)
	r := newRig(t, testdesk.ProbeOptions{})
	stranger := testdesk.StartProbe(t, beside)
	r.probe.Activate()
	r.probe.Ask("popup", r.probe.ID)
	r.shows(image.Pt(80, 220).Sub(r.window().Bounds.Min), green)

	stranger.Ask("popup", r.probe.ID)
	_, err := r.b.Pictures.Capture(t.Context(), r.window())
	r.refused(desktop.NotActionable, "another window covers it", err)
}

func TestTheOverlayShowsOnScreenAndNowhereElse(t *testing.T) {
	screenOnly(t)
	r := newRig(t, testdesk.ProbeOptions{})
	r.probe.Activate()
	sprite, at := image.NewRGBA(image.Rect(0, 0, 20, 20)), r.probe.Where("canvas").Add(image.Pt(10, 10))
	draw.Draw(sprite, sprite.Rect, image.NewUniform(green), image.Point{}, draw.Src)
	onScreen := func() color.RGBA {
		const withLayered = 0x40000000 // CAPTUREBLT
		c, err := newCanvas(image.Pt(1, 1))
		r.check(err)
		defer c.close()
		screen := winapi.GetDC.Call(0)
		defer winapi.ReleaseDC.Call(0, screen)
		r.check(winapi.BitBlt.Do(c.dc, 0, 0, 1, 1, screen, uintptr(at.X+5), uintptr(at.Y+5), winapi.SrcCopy|withLayered))
		return c.picture(image.Rect(0, 0, 1, 1)).RGBAAt(0, 0)
	}
	r.check(r.b.Overlay.ShowSprite(t.Context(), "cursor", sprite, at))
	testdesk.EventuallyEqual(t, "the screen", green, onScreen)
	r.shows(r.onCanvas(15, 15), red)
	if w, listed := r.listed(func(w desktop.Window) bool { return w.Bounds.Size() == sprite.Rect.Size() }); listed || !r.window().Active {
		t.Errorf("the sprite is listed or took the focus: %+v", w)
	}
	r.check(r.input(desktop.Foreground, func(in desktop.Input) error { return in.Pointer(t.Context(), click(r.onCanvas(15, 15))) }))
	r.probe.Expect("down 15,15", "up 15,15")
	r.check(r.b.Overlay.HideSprite(t.Context(), "cursor"))
	testdesk.EventuallyEqual(t, "the screen", red, onScreen)
}
