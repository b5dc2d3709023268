package wayland_test

import (
	"image"
	"image/color"
	"image/draw"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

var grey = color.RGBA{R: 0x80, G: 0x80, B: 0x80}

// count returns how many pixels of a picture have a colour that fits.
func count(img image.Image, fits func(r, g, b int) bool) (n int) {
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			if r, g, b, _ := img.At(x, y).RGBA(); fits(int(r>>8), int(g>>8), int(b>>8)) {
				n++
			}
		}
	}
	return n
}

func within(img image.Image, area image.Rectangle) image.Image {
	part := image.NewRGBA(area.Sub(area.Min))
	draw.Draw(part, part.Rect, img, area.Min, draw.Src)
	return part
}

// isMagenta holds in a shadow and through a veil too.
func isMagenta(r, g, b int) bool { return min(r, b)-g > 100 }

func isGrey(r, g, b int) bool { return r == int(grey.R) && g == r && b == r }

// awaitMask reads a window until the size of an intruder is grey. No picture may have any of its magenta.
func awaitMask(t *testing.T, agent *testdesk.Agent, id desktop.WindowID) {
	t.Helper()
	testdesk.Eventually(t, "a picture with the cover painted over", func() bool {
		reply := agent.Do("get_window_state", args{"window_id": id})
		if len(reply.Images) == 0 {
			return false
		}
		picture := reply.Picture()
		if n := count(picture, isMagenta); n > 0 {
			t.Fatalf("%d pixels of the picture are the cover's", n)
		}
		return count(picture, isGrey) > 190*110 && !testdesk.Spot(picture, red).Empty()
	})
}

// keepOutIntruders puts each kind of surface that is no window over a probe.
func keepOutIntruders(t *testing.T, sway *testdesk.Compositor, kinds ...string) {
	t.Helper()
	agent := sway.Deskhand().Configure("max_image_dimension = 0").Connect()
	probe := sway.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "Probe"})
	id := find(agent, "Probe")
	dotIn(t, agent, id)
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			sway, agent, probe := sway.For(t), agent.For(t), probe.For(t)
			var cover *testdesk.Probe
			under := image.Pt(900, 450)
			switch kind {
			case "popup", "subsurface":
				cover, under = sway.Neighbour(kind), image.Point{}
			case "translucent":
				cover = sway.Intruder("top", image.Pt(800, 400), 0.6)
			case "full screen":
				sway.Swaymsg("[con_id=%d] fullscreen enable", id)
				defer sway.Swaymsg("[con_id=%d] fullscreen disable", id)
				cover = sway.Intruder("overlay", image.Pt(800, 400), 1)
			default:
				cover = sway.Intruder(kind, image.Pt(800, 400), 1)
			}
			awaitMask(t, agent, id)
			if under == (image.Point{}) {
				return
			}
			probe.Forget()
			agent.Refused(desktop.Unsupported, "click", args{"window_id": id, "x": under.X, "y": under.Y, "delivery_mode": "foreground"})
			if input := append(cover.Input(), probe.Input()...); len(input) > 0 {
				t.Errorf("a click under the cover gave %+v", input)
			}
			hitDot(t, agent, probe, id)
		})
	}
}

func TestWhatIsNoWindowIsNeitherPicturedNorClickedOnSway(t *testing.T) {
	keepOutIntruders(t, testdesk.Sway(t, "xwayland enable"), "top", "x11", "popup")
}

// useOwnMenu opens a probe's context menu, and chooses from it by the picture.
func useOwnMenu(t *testing.T, sway *testdesk.Compositor, agent *testdesk.Agent, toolkit testdesk.Toolkit, env ...string) {
	t.Helper()
	probe := sway.Probe(toolkit, testdesk.ProbeOptions{Title: "With a menu", Env: env})
	defer probe.Kill()
	id := find(agent, "With a menu")
	dot := dotIn(t, agent, id)
	agent.Do("click", args{"window_id": id, "x": dot.X + 20, "y": dot.Y - 20, "button": "right"})
	agent.Read(id, "Alpha")
	menu := image.Rect(20, -20, 110, 30).Add(dot) // The window has nothing dark there.
	dark := func(r, g, b int) bool { return max(r, g, b) < 0x70 }
	testdesk.Eventually(t, "a picture with the menu's writing", func() bool {
		reply := agent.Do("get_window_state", args{"window_id": id})
		return len(reply.Images) > 0 && count(within(reply.Picture(), menu), dark) > 40
	})
	agent.Do("click", args{"window_id": id, "x": dot.X + 45, "y": dot.Y - 2})
	probe.Await("menu", "Alpha")
}

func TestAWindowsOwnMenuIsPicturedAndClickedOnSway(t *testing.T) {
	sway := testdesk.Sway(t)
	useOwnMenu(t, sway, sway.Deskhand().Connect(), testdesk.GTK3)
}
