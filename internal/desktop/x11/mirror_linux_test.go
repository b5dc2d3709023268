package x11_test

import (
	"bytes"
	"image"
	"image/draw"
	"testing"

	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/x11"
	"deskhand/internal/testdesk"
)

const keyMenuBar = 0xffc7 // F10

func TestAPictureThatWasHandedBackIsBroughtUpToDate(t *testing.T) {
	desk, ctx := testdesk.Start(t), t.Context()
	probe := desk.Probe(testdesk.GTK3, testdesk.ProbeOptions{Rows: 10})
	other := probe.Second()
	other.Move(probe.Bounds().Min)
	other.Resize(probe.Bounds().Size())
	pad := desk.Pad() // Without the focus, no caret blinks.
	var displays [2]*x11.Display
	for i := range displays {
		var err error
		if displays[i], err = x11.Open(ctx, x11.OptionsFromEnv(desk.Getenv)); err != nil {
			t.Fatal(err)
		}
		defer displays[i].Close()
	}
	capture := func(d *x11.Display, id desktop.WindowID) *image.RGBA {
		img, err := d.Capture(ctx, desktop.Window{ID: id})
		if err != nil {
			t.Fatal(err)
		}
		return img
	}
	thrifty, plain := displays[0], displays[1]
	press := func(key xproto.Keysym, menus int) {
		desk.Person().Press(key)
		testdesk.EventuallyEqual(t, "the open menus", menus, func() int { return len(plain.Menus(ctx, desktop.Window{ID: probe.ID})) })
	}
	var was []byte
	for _, step := range []struct {
		what   string
		window *testdesk.Probe
		do     func()
	}{
		{"at first", probe, func() {}},
		{"with a new text under a cover", probe, func() { probe.SetText("name", "Ada") }},
		{"with changes far apart", probe, func() { probe.SetText("name", "Grace"); probe.Relabel("button", "Push") }},
		{"of another window of that size", other, func() {}},
		{"of the first again", probe, func() {}},
		{"with an open menu", probe, func() { probe.Activate(); press(keyMenuBar, 1) }},
		{"after that has closed", probe, func() { press(testdesk.KeyEscape, 0); probe.SetText("notes", "Dear Ada"); pad.Activate() }},
		{"at another size", probe, func() { probe.Resize(probe.Bounds().Size().Add(image.Pt(30, 20))) }},
	} {
		step.do()
		testdesk.Eventually(t, "the picture "+step.what, func() bool {
			img, want := capture(thrifty, step.window.ID), capture(plain, step.window.ID)
			right := bytes.Equal(img.Pix, want.Pix) && !bytes.Equal(want.Pix, was)
			if right {
				was = want.Pix
			}
			corner := image.Rect(0, img.Rect.Dy()-20, 20, img.Rect.Dy())
			draw.Draw(img, corner, image.Black, image.Point{}, draw.Src)
			thrifty.Recycle(img, corner)
			return right
		})
	}
}
