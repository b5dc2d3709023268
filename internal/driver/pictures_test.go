package driver_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	_ "image/jpeg"
	_ "image/png"
	"slices"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
	"deskhand/internal/driver"
	"deskhand/internal/picture"
)

// paint gives the form a size, and pixels that are white but for a red part.
func (d *desk) paint(size image.Point, scale int, red image.Rectangle) {
	img := image.NewRGBA(image.Rectangle{Max: size.Mul(scale)})
	draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(img, image.Rectangle{red.Min.Mul(scale), red.Max.Mul(scale)}, image.NewUniform(color.RGBA{R: 255, A: 255}), image.Point{}, draw.Src)
	d.form.Update(func(w *desktop.Window) { w.Bounds.Max = w.Bounds.Min.Add(size) })
	d.form.SetPicture(img)
}

// redIn returns the red part of a picture, as a model would find it.
func (d *desk) redIn(p *picture.Picture) (red image.Rectangle) {
	img, _, err := image.Decode(bytes.NewReader(p.Data))
	d.must(err)
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			if r, g, _, _ := img.At(x, y).RGBA(); r > 0xc000 && g < 0x4000 {
				red = red.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return red
}

func middle(r image.Rectangle) driver.Pixel {
	return driver.Pixel{X: float64(r.Min.X+r.Max.X) / 2, Y: float64(r.Min.Y+r.Max.Y) / 2}
}

// hits checks that a click on a pixel lands in a part of the form.
func (d *desk) hits(p driver.Pixel, part image.Rectangle) {
	d.Helper()
	d.must(d.try(driver.Locator{Pixel: &p}, click))
	var got image.Point
	log := d.form.Log()
	if _, err := fmt.Sscanf(log[len(log)-1], "up left %d,%d", &got.X, &got.Y); err != nil || !got.In(part) {
		d.Errorf("a click on %+v gave %q, and not a point in %v", p, log[len(log)-1], part)
	}
}

func TestDotFoundInAPictureOrZoomIsHit(t *testing.T) {
	for _, c := range []struct {
		size           image.Point
		scale, maxSide int
	}{{image.Pt(640, 480), 1, 0}, {image.Pt(500, 400), 2, 0}, {image.Pt(640, 480), 2, 333}, {image.Pt(300, 3000), 1, -1}} {
		onDesk(t, func(d *desk) {
			dot := image.Rect(0, 0, 8, 8).Add(c.size.Sub(image.Pt(20, 31)))
			d.paint(c.size, c.scale, dot)
			d.client.MaxImageDimension = &c.maxSide
			found := middle(d.redIn(d.observe(driver.Look{Picture: true}).Picture))
			d.hits(found, dot)

			_, zoom, err := d.Zoom(context.Background(), d.client, d.target(), driver.Pixel{X: found.X + 90, Y: found.Y + 90}, driver.Pixel{X: found.X - 30, Y: found.Y - 20})
			d.must(err)
			zoomed := middle(d.redIn(zoom))
			zoomed.FromZoom = true
			d.hits(zoomed, dot.Inset(2))
			d.hits(found, dot)

			d.client.MaxImageDimension = new(100) // The picture that the client has still counts.
			d.hits(found, dot)
			d.client = &driver.Client{MaxImageDimension: &c.maxSide} // So does the one that it would get.
			d.hits(found, dot)
		})
	}
}

func TestPixelsOutliveAMoveButNotAResize(t *testing.T) {
	onDesk(t, func(d *desk) {
		d.observe(driver.Look{Picture: true})
		_, _, err := d.Zoom(context.Background(), d.client, d.target(), driver.Pixel{X: 300, Y: 300}, driver.Pixel{X: 400, Y: 400})
		d.must(err)
		d.form.Update(func(w *desktop.Window) { w.Bounds = w.Bounds.Add(image.Pt(-300, 50)) })
		d.hits(driver.Pixel{X: 639.9, Y: 479}, image.Rect(639, 479, 640, 480))
		d.form.Update(func(w *desktop.Window) { w.Bounds.Max.X++ })
		d.observe(driver.Look{Tree: true})
		d.refused(d.try(at(400, 400), click), desktop.StaleElement)
		d.observe(driver.Look{Picture: true})
		d.refused(d.try(driver.Locator{Pixel: &driver.Pixel{FromZoom: true}}, click), desktop.StaleElement)
		d.hits(driver.Pixel{X: 640, Y: 400}, image.Rect(640, 400, 641, 401))
		d.got("down", 2)
	})
}

func TestProtectedFieldIsInNoPicture(t *testing.T) {
	onDesk(t, func(d *desk) {
		d.add(desktoptest.Node(desktop.Textbox, "Card number"))
		d.paint(image.Pt(640, 480), 2, d.form.Element("Card number").Bounds)
		_, zoom, zoomErr := d.Zoom(context.Background(), d.client, d.target(), driver.Pixel{}, driver.Pixel{X: 500, Y: 500})
		d.must(zoomErr)
		pictures := []*picture.Picture{zoom, d.observe(driver.Look{Picture: true}).Picture, d.observe(driver.Look{Picture: true, Tree: true, Query: "press"}).Picture}
		d.must(d.Preview(context.Background(), d.form.ID, func(p *picture.Picture) bool {
			pictures = append(pictures, p)
			return false
		}))
		d.form.Activate()
		front, err := d.Front(context.Background(), d.client, driver.FrontOptions{Picture: true})
		d.must(err)
		for i, p := range append(pictures, front.Picture) {
			if red := d.redIn(p); !red.Empty() {
				t.Errorf("picture %d shows the field at %v", i, red)
			}
		}
	})
}

func TestNoZoomShowsEvenTheEdgeOfAProtectedField(t *testing.T) {
	onDesk(t, func(d *desk) {
		field := d.form.Element("Password").Bounds
		d.paint(image.Pt(640, 480), 2, field)
		d.observe(driver.Look{Picture: true})
		edge := 2 * float64(field.Max.Y)
		for top := edge - 2; top < edge+20; top++ { // Its margin of 10 pixels leaves the field bit by bit.
			_, zoom, err := d.Zoom(context.Background(), d.client, d.target(), driver.Pixel{Y: top}, driver.Pixel{X: 100, Y: top + 50})
			if d.must(err); !d.redIn(zoom).Empty() {
				t.Errorf("the zoom from y=%g shows the field at %v", top, d.redIn(zoom))
			}
		}
	})
}

func TestObservationGivesTheHalfThatExists(t *testing.T) {
	onDesk(t, func(d *desk) {
		both := driver.Look{Tree: true, Picture: true}
		d.form.Update(func(w *desktop.Window) { w.Minimized = true })
		if o := d.observe(both); o.Picture != nil || o.NoPicture == nil || !slices.ContainsFunc(o.Lines, labelled("Press")) {
			t.Errorf("a minimized window gave %+v", o)
		}
		d.form = d.fake.Open(desktop.Window{Title: "Game"}, nil)
		if o := d.observe(both); o.Picture == nil || o.NoTree == nil {
			t.Errorf("a window without a tree gave %+v", o)
		}
		d.act(at(5, 5), click, driver.NoneSeen)
		d.form.On("up left 6,6", func() { d.paint(image.Pt(640, 480), 1, image.Rect(0, 0, 1, 1)) })
		d.act(at(6, 6), click, driver.Changed)
	})
}
